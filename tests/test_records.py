"""A misspelt field, or one of another step, is an error."""

import subprocess
import sys

import numpy as np
import pytest
from pydantic import ValidationError
from support import ROOT

from treeprobe._internal.findings.differences import Decision, Difference
from treeprobe._internal.records import replace

SIDES = {"condition": "A", "baseline": "B"}


@pytest.mark.parametrize("change", [{"verdcit": 1}, {"verdict": "proven"}, {"p": "small"}], ids=str)
def test_a_wrong_name_or_value_is_refused(change):
    with pytest.raises(ValidationError):
        replace(Decision(**SIDES), **change)
    with pytest.raises(ValidationError):
        Decision(**SIDES, **change)


def test_an_estimate_cannot_be_given_a_verdict_but_by_the_rule():
    with pytest.raises(ValidationError):
        Difference(**SIDES).verdict = "supported"


def test_a_copy_leaves_its_original_alone_and_stores_only_what_was_set():
    first = Difference(**SIDES)
    assert replace(first, p=np.float64(0.5)).plain() == SIDES | {"p": 0.5}
    assert first.plain() == SIDES


@pytest.mark.slow
def test_mypy_sees_a_misspelt_field(tmp_path):
    code = """
from treeprobe._internal.findings.differences import Decision
from treeprobe._internal.records import replace
replace(Decision(condition="A", baseline="B"), verdcit="supported")
"""
    (file := tmp_path / "mistake.py").write_text(code)
    done = subprocess.run([sys.executable, "-m", "mypy", file], cwd=ROOT, capture_output=True)
    assert b'Unexpected keyword argument "verdcit"' in done.stdout
