"""A measure: one number for each sentence and site, such as a distance or a surprisal.

Each measure is a folder. Its `__init__.py` has the `MEASURE`, and these files have the rest:

- `planning.py`: its keys in study.yaml, its rules, and its jobs with their costs
- `analysis.py`: any controls of its own
- `results.py`: what those add to fits.json
- `report.py`: any figures and text of its own

Only the first is needed. A stage imports just its own file, as each has other packages installed.
"""

import importlib
import importlib.util
import inspect
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from treeprobe._internal.design.columns import PAIR, REGION
from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.records import Record, replace

Part = TypeVar("Part")
Files = Mapping[str, Sequence[Path]]  # a job's inputs, by name

BUILT_IN_MEASURES = ("distance", "surprisal")  # a study reports its measures in this order
_LIBRARY = Path(__file__).parents[1]


class Measure(Record):
    name: str  # that of its folder, and what a hypothesis gives as its `measure`
    column: str  # of its table
    label: str  # for prose and axes
    unit: str = ""
    site: str = REGION  # the column that says where it was taken
    source: str = "model"  # the column that says what gave it
    is_computed: bool = True  # a model gives a sentence one value, and people do not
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
        """The subclass of `base` in the measure's file of this name, or else `base` itself."""
        package = _package(self.name, self.folder)
        if not importlib.util.find_spec(f"{package}.{name}"):
            return base
        module = importlib.import_module(f"{package}.{name}")
        classes = (own for _, own in inspect.getmembers(module, inspect.isclass))
        own = (each for each in classes if each.__module__ == module.__name__)
        return next((each for each in own if issubclass(each, base)), base)


def known_measures(folders: Iterable[Path] = ()) -> list[Measure]:
    """Those that are built in, and those in the `folders`."""
    measures = [sys.modules[_package(name, None)].MEASURE for name in BUILT_IN_MEASURES]
    for folder in folders:
        place = f"config.yaml, key measures: {folder}"
        if not all((folder / file).is_file() for file in ("__init__.py", "planning.py")):
            raise TreeprobeError(f"{place} needs an __init__.py and a planning.py.")
        if any(each.name == folder.name for each in measures):
            raise TreeprobeError(f"{place} has the name of another measure. Rename the folder.")
        found = getattr(sys.modules[_package(folder.name, folder)], "MEASURE", None)
        if not isinstance(found, Measure) or found.name != folder.name:
            raise TreeprobeError(
                f'{place}/__init__.py must set MEASURE = Measure(name="{folder.name}", ...).'
            )
        measures.append(replace(found, folder=folder))
    return measures


def _package(name: str, folder: Path | None) -> str:
    """Imports a measure's folder, and gives its name as a package."""
    if not folder:
        return importlib.import_module(f"treeprobe._internal.measures.{name}").__name__
    if (package := f"treeprobe_measure_{name}") not in sys.modules:
        spec = importlib.util.spec_from_file_location(package, folder.resolve() / "__init__.py")
        assert spec and spec.loader
        sys.modules[package] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[package])
    return package
