"""A bad probe says so."""

import numpy as np
import pandas as pd
import pytest

import treeprobe
from treeprobe._internal.measures.distance.report.sections import attachments
from treeprobe._internal.storage.encoding import Encoding


def measured(uuas, found=(0.5, 0.5), **origin):
    """As from `Prober.measure`, with these shares of A's and B's edges found."""
    table = pd.DataFrame({"condition": np.repeat(["A", "B"], 20), "item": [*range(20)] * 2})
    table["squared_distance"] = np.random.default_rng(0).normal(2, 0.1, 40)
    table["in_mst"] = table["item"] < 20 * np.repeat(found, 20)
    table = table.assign(probe="mine", model="toy", layer=3, rank=8, seed=0)
    origin |= {"encoding": Encoding("toy", "1", 3), "treebank": {"name": "bank"}}
    origin |= {"dev_score": {"uuas": uuas, "chain_uuas": 0.43}} if uuas else {}
    table.attrs["treeprobe"] = {"probes": {"mine": origin}}
    return treeprobe.judge(table, "A > B", "item")


@pytest.mark.parametrize(
    ("uuas", "found", "expected"),
    [
        (0.8, (0.2, 0.9), []),
        (None, (0.5, 0.5), []),
        (0.43, (0.5, 0.5), ["dev UUAS is 43.0, and that chain's 43.0"]),
        (0.8, (0.9, 0.15), ["seldom links the two words as expected: only in 15.0% of B."]),
    ],
)
def test_the_notes_open_with_a_bad_probe(uuas, found, expected):
    notes = [note for note in measured(uuas, found).notes if note.startswith("The probe")]
    assert len(notes) == len(expected)
    assert all(part in note for part, note in zip(expected, notes, strict=True))


def test_it_is_warned_of_above_the_verdicts_and_in_the_terminal(tmp_path, capsys):
    page = measured(0.3).report(tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.index("no better than joining") < page.index('id="answers"')
    opening = page.partition('id="probe">')[2].partition("</p>")[0]
    assert "<b>30.0%</b>" in opening and "<b>43.0%</b>" in opening
    assert "Warning: The probe (toy, layer 3, rank 8, bank) is no better" in capsys.readouterr().err


def test_the_first_word_attached_to_its_neighbour_on_the_way_to_the_second():
    words = ["What", "did", "you", "see", "him", "eat"]
    trees = [[-1, 0, 3, 0, 3, 3]] * 3 + [[-1, 0, 1, 2, 3, 4], [-1, 0, 3, 5, 3, 0]]
    rows = pd.DataFrame({"tree": list(map(np.array, trees)), "in_mst": [False] * 4 + [True]})
    rows = rows.assign(words=[words] * 5, condition="A", matrix="see")
    found = attachments(rows.assign(first_position=0, second_position=5), ["A", "B"])
    assert [(a.word, a.slot, a.share) for a in found] == [
        ("see", "matrix", 0.75),
        ("did", "", 0.25),
    ]
    found = attachments(rows.assign(first_position=5, second_position=0), ["A"])
    assert [each.word for each in found] == ["see", "him"]
