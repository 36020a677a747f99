"""Small model-written materials in the published formats."""

import json

import pytest
from support import NOUNS, ROOT

STIMULI = ROOT.parent / "shared" / "stimuli"
PLURALS = "chefs teachers students dogs cats doctors children farmers".split()


def shared_stimuli():
    return STIMULI if STIMULI.is_dir() else pytest.skip("needs ../shared/stimuli")


def suite(formulas=("(3;%match%) < (3;%mismatch%)",)):
    def condition(name, noun, verb):
        cells = [f"The {noun}", "near the store", verb, "", "late."]
        regions = [{"region_number": n, "content": c} for n, c in enumerate(cells, start=1)]
        return {"condition_name": name, "regions": regions}

    return {
        "meta": {"name": "toy agreement", "metric": "sum"},
        "region_meta": {"1": "Subject", "2": "PP", "3": "verb", "4": "adverb", "5": "end"},
        "predictions": [{"type": "formula", "formula": formula} for formula in formulas],
        "items": [
            {
                "item_number": number,
                "conditions": [condition("match", noun, "are"), condition("mismatch", noun, "is")],
            }
            for number, noun in enumerate(PLURALS, start=1)
        ],
    }


def minimal_pairs():
    lines = (
        {"sentence_good": f"The {noun} has left.", "sentence_bad": f"The {noun} have left."}
        | {"UID": "toy", "pairID": str(number)}
        for number, noun in enumerate(NOUNS)
    )
    return "".join(json.dumps(line) + "\n" for line in lines)
