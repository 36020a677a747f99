"""treeprobe init: a new project, with a study and the profiles."""

import shlex
from pathlib import Path
from textwrap import indent
from typing import Any

from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.language.languages import stated_language
from treeprobe._internal.project.paths import WORKFLOW

CONFIG = """\
# Folders under studies/. The studies that ship with treeprobe can be listed too.
studies: [{name}]

# auto takes an NVIDIA GPU when there is one, else the CPU. Also: cpu, cuda, mps.
device: auto
"""


def main(
    folder: Path, source: Path | None = None, language: str | None = None, **flags: Any
) -> int:
    """The `flags` say how to read the `source`, if it is a table."""
    name, files, made = "example", dict[Path, bytes](), "an example study"
    if source:
        from treeprobe._internal.cli.init.first_study import study_from
        from treeprobe._internal.cli.init.sheet_flags import Flags

        command: tuple[str, ...] = "treeprobe", "init", str(folder), "--from", str(source)
        command += ("--language", language) if language else ()
        name, own, shown = study_from(source, Flags(**flags), command, stated_language(language))
        files = {Path("studies", name, file): content for file, content in own.items()}
        made = (
            f"the study {name}, whose study.yaml is:\n\n{indent(own['study.yaml'].decode(), '  ')}"
        )
        made += (
            "\nIt finds these words in the sentences. The model reads them with your own spacing."
            f"\n\n{indent(shown, '  ')}\n\nIf anything is wrong, edit the files in studies/{name}"
        )
    elif flags or language:
        flag = min(flags, default="language").replace("_", "-")
        raise TreeprobeError(f"--{flag} needs a table: add --from FILE.")
    files[Path("config.yaml")] = CONFIG.format(name=name).encode()
    for part in ("profiles",) if source else ("studies/example", "profiles"):
        originals = [path for path in (WORKFLOW / part).rglob("*") if path.is_file()]
        files |= {path.relative_to(WORKFLOW): path.read_bytes() for path in originals}
    if taken := sorted(path for path in files if (folder / path).exists()):
        raise TreeprobeError(
            f"{folder / taken[0]} exists, so nothing was written. Use a new folder. To add the "
            "new study to this project, then move its folder into studies/ here."
        )
    if not (folder / ".gitignore").exists():
        files[Path(".gitignore")] = b"/results/\n/.snakemake/\n"
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
    print(f"Made a project with {made}. Next:\n\n  cd {shlex.quote(str(folder))}")
    print(f"  treeprobe check studies/{name}\n  treeprobe run")
    return 0
