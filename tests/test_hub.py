"""Downloads by the real client at its default settings, whatever this machine has set."""

import os
import socket
import subprocess
import sys

import pytest
from hub import COMMIT, FILES, LARGE, SHARDS, Hub
from support import ROOT, serving

# Only Xet's own transport is replaced. The client reads its settings on import.
CLIENT = """
import pathlib, sys
import huggingface_hub.file_download
from hub import FILES, LARGE

def transfer(*, incomplete_path, **_):
    print("by Xet")
    pathlib.Path(incomplete_path).write_bytes(FILES[LARGE])

huggingface_hub.file_download.xet_get = transfer
if sys.argv[1] == "hf":
    from huggingface_hub.cli.hf import main
    sys.argv.pop(0)
    sys.exit(main())

from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.models.fetch import download_model
try:
    download_model(*sys.argv[1:])
except TreeprobeError as error:
    print(error)
"""


@pytest.fixture
def download(tmp_path):
    def run(*arguments, **settings):
        plain = {key: value for key, value in os.environ.items() if not key.startswith("HF_")}
        own = {"HF_ENDPOINT": address, "HF_HOME": str(tmp_path), "PYTHONPATH": str(ROOT / "tests")}
        own["HF_HUB_DISABLE_UPDATE_CHECK"] = "1"
        command = [sys.executable, "-c", CLIENT, *arguments]
        done = subprocess.run(command, env=plain | own | settings, capture_output=True, text=True)
        assert not done.returncode, done.stderr
        return done.stdout + done.stderr

    with serving(Hub) as address:
        yield run


def test_a_model_arrives_once_and_nothing_is_ever_deleted(download, tmp_path):
    first, second = download("lab/open", COMMIT), download("lab/open", COMMIT)
    assert ("by Xet" in first, "by Xet" in second, "Warning: /" in first + second) == (
        True,
        False,
        False,
    )
    weights = tmp_path / "hub/models--lab--open/snapshots" / COMMIT / LARGE
    assert weights.read_bytes() == FILES[LARGE]


@pytest.mark.parametrize(
    ("model", "weights"), [("sharded", set(SHARDS)), ("pickled", {"pytorch_model.bin"})]
)
def test_the_weights_arrive_in_one_form_only(download, tmp_path, model, weights):
    assert "The model" not in download(f"lab/{model}", "")
    folder = tmp_path / f"hub/models--lab--{model}/snapshots" / COMMIT
    assert {path.name for path in folder.iterdir() if path.suffix != ".json"} == weights
    assert "The model" not in download(f"lab/{model}", "", HF_HUB_OFFLINE="1")


@pytest.mark.parametrize(
    ("model", "revision", "mend"),
    [
        ("lab/gated", "", "is gated. Accept its terms"),
        ("lab/open", "v9", "has no revision 'v9'"),
        ("lab/open", "d" * 40, "has no revision 'ddd"),
        ("lab/native", "", "has no PyTorch weights"),
        ("lab/opne", "", "no model named 'lab/opne'"),
    ],
)
def test_each_refusal_has_its_own_mend(download, model, revision, mend):
    assert mend in download(model, revision)


def test_with_no_network_a_cached_model_serves_and_another_says_so(download):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        nowhere = f"http://127.0.0.1:{unheard.getsockname()[1]}"
        assert "cannot be reached" in download("lab/open", "", HF_ENDPOINT=nowhere)
        assert "HF_HUB_OFFLINE forbids" in download("lab/open", "", HF_HUB_OFFLINE="1")
        download("lab/open", "")
        assert "The model" not in download("lab/open", "", HF_ENDPOINT=nowhere)
