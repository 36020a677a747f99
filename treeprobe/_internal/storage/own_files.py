"""Replaces and removes only the files that treeprobe wrote.

A page or a probe says so itself. A figure or a table cannot, so its folder has a hidden list.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.running.warnings import listed
from treeprobe._internal.storage.atomic import atomic_path, write_text
from treeprobe._internal.storage.unlisted_files import TIMESTAMP, unlisted_files

LIST = ".treeprobe-files"
_PAGES = (".html", ".htm")
_SIGNATURE = b'<p class="aside">Made by treeprobe '  # ends every page
_STAMP = b'"__metadata__":{"treeprobe":'  # of a safetensors file
_HEAD_BYTES = 4096

_held: ContextVar[dict[Path, bytes] | None] = ContextVar("held", default=None)


def own_files(folder: Path) -> set[Path]:
    """The figures and tables that treeprobe wrote into a folder."""
    if not (folder / LIST).is_file():
        return unlisted_files(folder)
    names = set((folder / LIST).read_text(encoding="utf-8", errors="replace").splitlines())
    return {path for path in folder.iterdir() if path.name in names and path.is_file()}


def require_own(paths: Iterable[Path]) -> None:
    """Refuse if writing these would replace anything that treeprobe did not write."""
    taken = [path for path in paths if path.exists() or path.is_symlink()]
    own = {path for folder in {path.parent for path in taken} for path in own_files(folder)}
    refuse_to_replace([path for path in taken if path not in own and not _says_so(path)])


def refuse_to_replace(paths: Iterable[Path]) -> None:
    if others := list(map(str, paths)):
        is_one = len(others) == 1
        raise TreeprobeError(
            f"{listed(others)} already exist{'s' * is_one}, and treeprobe did not write "
            f"{'it' if is_one else 'them'}. Nothing was written, so that nothing of yours is lost. "
            f"Choose another place to write to, or move {'that file' if is_one else 'those files'}."
        )


def write_own(path: Path, content: bytes) -> None:
    if (held := _held.get()) is None:
        _write({path: content}, ())
    else:
        held[path] = content


@contextmanager
def replacing(*folders: Path) -> Iterator[None]:
    """Hold back the block's `write_own` calls, so that a refusal comes before any file is written.

    The files that were written into `folders` before then go, as they would pass for new ones.
    """
    files: dict[Path, bytes] = {}
    token = _held.set(files)
    try:
        yield
    finally:
        _held.reset(token)
    _write(files, folders)


def remove_own(folders: Iterable[Path]) -> bool:
    """True if they had any. Each folder goes too, unless the user has put more in it."""
    files = {folder: own_files(folder) for folder in folders if folder.is_dir()}
    for folder, own in files.items():
        for path in (*own, folder / LIST, folder / TIMESTAMP):
            path.unlink(missing_ok=True)
        with suppress(OSError):
            folder.rmdir()
    return any(files.values())


def _write(files: Mapping[Path, bytes], replaced: tuple[Path, ...]) -> None:
    require_own(files)
    plain = [path for path in files if path.suffix.lower() not in _PAGES]
    earlier = {folder: own_files(folder) for folder in (*replaced, *{p.parent for p in plain})}
    for folder in earlier:
        if blocked := [each for each in (folder, *folder.parents) if each.is_file()]:
            raise TreeprobeError(
                f"{blocked[0]} is a file, and treeprobe needs a folder of that name. Nothing was "
                "written. Choose another place to write to, or move that file."
            )
    for folder, own in earlier.items():
        for path in own if folder in replaced else ():
            path.unlink()
        # The list comes first, so that the files of a killed job are known to the next.
        names = {path.name for path in own if path.exists()}
        names |= {path.name for path in plain if path.parent == folder}
        write_text(folder / LIST, "".join(f"{name}\n" for name in sorted(names)))
    for path, content in files.items():
        with atomic_path(path) as partial:
            partial.write_bytes(content)


def _says_so(path: Path) -> bool:
    """An empty file has nothing to lose, and is what a caller's temporary file starts as."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        if path.suffix.lower() in _PAGES:
            return not (text := file.read()) or _SIGNATURE in text
        return not (head := file.read(_HEAD_BYTES)) or _STAMP in head
