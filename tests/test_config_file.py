"""config.yaml is read as safely as a study file, by plain Snakemake too."""

import sys

import pytest
from support import ROOT, Project

from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.project.config import read_config_file

ALIASES = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("storage: float32\nstorage: float16\n", "line 2: 'storage' appears twice"),
        (ALIASES, "over 100,000 values"),
        ("a: &a [*a]\n", "refers to itself"),
        ("# padding\n" * 40_000, "may have 300,000 bytes"),
        ("studies: [a\n", "config.yaml, line 2"),
    ],
    ids=["duplicate", "aliases", "cycle", "large", "unclosed"],
)
def test_a_faulty_config_is_refused(tmp_path, text, message):
    (tmp_path / "config.yaml").write_text(text)
    with pytest.raises(TreeprobeError, match=message):
        read_config_file(tmp_path / "config.yaml")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16"])
def test_any_editors_encoding_is_read(tmp_path, encoding):
    (tmp_path / "config.yaml").write_text("studies: [étude]\r\n", encoding=encoding)
    assert read_config_file(tmp_path / "config.yaml") == {"studies": ["étude"]}


@pytest.mark.slow
def test_plain_snakemake_reads_it_so_and_the_command_line_still_wins(tmp_path):
    project = Project.create(tmp_path)
    project.command = (sys.executable, "-m", "snakemake", "--snakefile", ROOT / "Snakefile")
    project.config(storage="float16")
    output = project.run("--dry-run", "--printshellcmds", "--config", "storage=float32")
    assert '"storage": "float32"' in output
    project.write("config.yaml", ALIASES)
    assert "over 100,000 values" in project.run("--dry-run", fails=True)
