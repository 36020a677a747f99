"""The README, the concepts and the tutorials, run as they are printed.

A page's listings run in order, in a folder that has the files that it asks for:

- `sh` goes to bash, and `python` to one interpreter.
- `yaml` starts with a comment: `# PATH` is the whole file, and `# In PATH` changes its keys.
- `text` is what the listing before it prints.
"""

import io
import os
import re
import shutil
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path

import pytest
import yaml
from support import ROOT, rscript, shared_treebank

from treeprobe._internal.storage.hashes import file_digest

TUTORIALS = ROOT / "docs/tutorials"
PAGES = [ROOT / "README.md", ROOT / "docs/concepts.md", *sorted(TUTORIALS.glob("*.md"))]
SAP = ROOT.parent / "shared/stimuli/sap"
NUMBER = r"\d+(?:\.\d+)?"
# The README's first two commands are the whole replication, and these tests.
SHORTENED = {"./run": f"{ROOT}/run --dry-run", "tests/run": f"test -x {ROOT}/tests/run"}


class Reader:
    """Follows one page."""

    def __init__(self, folder):
        self.start = self.folder = folder
        self.names, self.printed = {}, ""

    def sh(self, listing):
        for command, shorter in SHORTENED.items():
            listing = re.sub(rf"(?m)^{re.escape(command)}(?= +#|$)", shorter, listing)
        note = self.start / ".folder"
        done = subprocess.run(
            ["bash", "-ec", f"{listing}\npwd > '{note}'"],
            cwd=self.folder,
            env=os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert not done.returncode, done.stdout
        self.printed, self.folder = done.stdout, Path(note.read_text().strip())

    def python(self, listing):
        with chdir(self.start), redirect_stdout(io.StringIO()) as out, redirect_stderr(out):
            exec(listing, self.names)
        self.printed = out.getvalue()

    def yaml(self, listing):
        is_change, name = re.match(r"# (In )?(\S+\.yaml)\n", listing).groups()
        file = self.folder / name
        if is_change:
            keys = yaml.safe_load(file.read_text(encoding="utf-8")) | yaml.safe_load(listing)
            listing = yaml.safe_dump(keys, sort_keys=False)
        file.write_text(listing, encoding="utf-8")

    def text(self, listing):
        assert is_printed(listing, self.printed), f"{listing}\nis not in\n{self.printed[-6000:]}"


def is_printed(listing, output):
    """Line breaks and the length of a bar do not count. A number may be 3% off, or 2 in its
    last digit, as on another processor."""
    listing, output = (" ".join(re.sub("#+", "#", text).split()) for text in (listing, output))
    pattern = f"({NUMBER})".join(map(re.escape, re.split(NUMBER, listing)))
    return any(
        all(map(is_near, re.findall(NUMBER, listing), found.groups()))
        for found in re.finditer(pattern, output)
    )


def is_near(printed, found):
    digit = 10.0 ** -len(printed.partition(".")[2]) * ("." in printed)
    return float(found) == pytest.approx(float(printed), rel=0.03, abs=2.01 * digit)


def fetch_sap(folder):
    if not SAP.is_dir():
        pytest.skip("needs ../shared/stimuli/sap")
    shutil.copy(SAP / "items_ClassicGP.pivot.csv", folder)
    rscript(folder, "-e", f'saveRDS(read.csv("{SAP}/human-effects-by-item.csv"), "by_item.rds")')


def download_ewt(cache):
    for split in ("train", "dev", "test"):
        file = shared_treebank(f"en_ewt-ud-{split}")
        kept = cache / "treebanks" / f"{file_digest(file)}.conllu"
        kept.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, kept)


@pytest.mark.slow
@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=page.stem, marks=[pytest.mark.thorough] * (page.stem == "new-model"))
        for page in PAGES
    ],
)
def test_the_page_runs_as_printed(page, tmp_path, cache):
    text = page.read_text(encoding="utf-8")
    for name in re.findall(r"\]\((\S+\.csv)\)", text):
        shutil.copy(page.parent / name, tmp_path)
    (tmp_path / ".venv").symlink_to(sys.prefix)
    if page.stem == "garden-paths":
        fetch_sap(tmp_path)
    if page.stem == "new-model":
        download_ewt(cache)
    listings = re.findall(r"(?ms)^```(\w*)\n(.*?)^```", text)
    assert {"sh", "python"} & {language for language, _ in listings}
    reader = Reader(tmp_path)
    for language, listing in listings:
        if language:
            getattr(reader, language)(listing)


def test_a_printed_output_must_have_the_same_words_and_nearly_the_same_numbers():
    output = "1. A > B\n   Supported. It is larger\n   by 0.247, in 24 items."
    assert is_printed("Supported. It is larger by 0.246, in 24 items.", output)
    assert not is_printed("Supported. It is larger by 0.260, in 24 items.", output)
    assert not is_printed("Supported. It is larger by 0.246, in 22 items.", output)
    assert not is_printed("Undecided. It is larger by 0.246, in 24 items.", output)
