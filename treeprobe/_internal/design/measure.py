"""A measure: one number for each sentence and site, such as a distance or a surprisal.

Each measure is a folder. Its `__init__.py` has the `MEASURE`, and these files have the rest:

- `planning.py`: its keys in study.yaml, its rules, and its jobs with their costs
- `checks.py`: the faults that it can find in the sentences
- `analysis.py`: any controls of its own
- `results.py`: what those add to fits.json
- `wording.py`: any words of its own for its claims
- `report.py`: any figures and text of its own

Only the first is needed. A stage imports just its own file, as each has other packages installed.
"""

import importlib
import importlib.util
import inspect
import sys
import traceback
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import TypeVar

from treeprobe._internal.design.columns import PAIR, REGION
from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.records import Record, replace

Part = TypeVar("Part")
Files = Mapping[str, Sequence[Path]]  # a job's inputs, by name

BUILT_IN_MEASURES = (
    "distance",
    "surprisal",
    "patching",
    "people",
)  # a study reports its measures in this order
_LIBRARY = Path(__file__).parents[1]


class Measure(Record):
    name: str  # that of its folder, and what a hypothesis gives as its `measure`
    column: str  # of its table
    label: str  # for prose and axes
    unit: str = ""
    site: str = REGION  # the column that says where it was taken
    source: str = "model"  # the column that says what gave it
    is_computed: bool = True  # a model gives a sentence one value, and people do not
    compares_conditions: bool = True  # so that other measures can test the same contrasts
    other_columns: tuple[str, ...] = ()  # those that it fills in, and a formula may use
    text_columns: tuple[str, ...] = ()  # any more that it fills in
    digits: int = 2  # in the report
    folder: Path | None = None  # set for one that config.yaml adds

    @property
    def label_with_unit(self) -> str:
        return f"{self.label} in {self.unit}" if self.unit else self.label

    @property
    def columns(self) -> list[str]:
        return [self.column, *self.other_columns]

    @property
    def home(self) -> Path:
        return self.folder or _LIBRARY / "measures" / self.name

    def at(self, site: str) -> str:
        """What to call a site among those of several measures. Only distance has word pairs."""
        return site if self.site == PAIR else f"{self.name} at {site}"

    def part(self, name: str, base: type[Part]) -> type[Part]:
        """The subclass of `base` in the measure's file of this name; with no such file, `base`."""
        if not importlib.util.find_spec(f"{_package(self.name, self.folder).__name__}.{name}"):
            return base
        module = module_in(self.name, self.folder, name)
        for _, each in inspect.getmembers(module, inspect.isclass):
            if each.__module__ == module.__name__ and issubclass(each, base):
                return each
        raise TreeprobeError(f"{module.__file__}: it needs a subclass of {base.__name__}.")


def known_measures(folders: Iterable[Path] = ()) -> list[Measure]:
    """Those that are built in, and those in the `folders`."""
    measures = [_package(name, None).MEASURE for name in BUILT_IN_MEASURES]
    for folder in folders:
        place = f"config.yaml, key measures: {folder}"
        if not folder.is_dir():
            raise TreeprobeError(f"{place} is no folder here.")
        if not all((folder / file).is_file() for file in ("__init__.py", "planning.py")):
            raise TreeprobeError(f"{place} needs an __init__.py and a planning.py.")
        if any(each.name == folder.name for each in measures):
            raise TreeprobeError(f"{place} has the name of another measure. Rename the folder.")
        found = getattr(_package(folder.name, folder), "MEASURE", None)
        if not isinstance(found, Measure) or found.name != folder.name:
            raise TreeprobeError(
                f'{place}/__init__.py must set MEASURE = Measure(name="{folder.name}", ...).'
            )
        measures.append(replace(found, folder=folder))
    return measures


def module_in(measure: str, folder: Path | None, name: str) -> ModuleType:
    """One of a measure's files, which can import the others as in `from .words import ...`."""
    package = _package(measure, folder).__name__
    with _naming_faults_in(folder):
        return importlib.import_module(f"{package}.{name}")


def _package(name: str, folder: Path | None) -> ModuleType:
    if not folder:
        return importlib.import_module(f"treeprobe._internal.measures.{name}")
    if (package := f"treeprobe_measure_{name}") not in sys.modules:
        spec = importlib.util.spec_from_file_location(package, folder.resolve() / "__init__.py")
        assert spec and spec.loader
        sys.modules[package] = importlib.util.module_from_spec(spec)
        with _naming_faults_in(folder):
            spec.loader.exec_module(sys.modules[package])
    return sys.modules[package]


@contextmanager
def _naming_faults_in(folder: Path | None) -> Iterator[None]:
    """A user's code gets its own lines of the traceback, without ours."""
    try:
        yield
    except Exception as error:
        if not folder:
            raise
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if folder.resolve() in Path(frame.filename).parents]
        lines = [*traceback.format_list(own), *traceback.format_exception_only(error)]
        raise TreeprobeError(f"The measure in {folder} does not load:\n{''.join(lines)}") from error
