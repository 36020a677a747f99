"""Verdicts and controls, on simulated studies whose truth is known."""

import numpy as np
import pandas as pd
import pytest

from treeprobe._project.config import load_config
from treeprobe._project.study import Study
from treeprobe.core._design.study import AnalysisPlan
from treeprobe.core._stored.distances import ProbeOrigin
from treeprobe.core._stored.encoding import Encoding
from treeprobe.core.errors import TreeprobeError
from treeprobe.stats._analysis import analyse_table

CLAIM = {"pair": "p", "condition": "B", "baseline": "A", "sign": 1}


def rows(effect=0.0, seed=0):
    """Two conditions with four matrix verbs each, crossed with 12 verbs and 3 distances."""
    frame = pd.MultiIndex.from_product(
        [["A", "B"], range(4), range(12), [4, 5, 6]],
        names=["condition", "item", "verb", "linear_distance"],
    ).to_frame(index=False)
    draw = np.random.default_rng(seed)
    noise = draw.normal(0, 0.1, 12)[frame["verb"]] + draw.normal(0, 0.1, len(frame))
    return frame.assign(
        matrix=frame["condition"].str.lower() + frame.pop("item").astype(str),
        squared_distance=1 + effect * (frame["condition"] == "B") + noise,
        placebo_squared_distance=draw.normal(1, 0.1, len(frame)),
        first_pieces=1, second_pieces=draw.integers(1, 3, len(frame)),
        in_mst=draw.random(len(frame)) < 0.8, pair="p", model="m", rank=8, seed=0,
    )  # fmt: skip


def shifted(frame, where, by=0.3, column="squared_distance"):
    return frame.assign(**{column: frame[column] + by * where})


@pytest.fixture
def study():
    """The fits of a study whose probes, by layer, have the given rows. The first is the main."""

    def run(by_layer, claim=CLAIM, **settings):
        by_layer = by_layer if isinstance(by_layer, dict) else {5: by_layer}
        frame = pd.concat(own.assign(probe=f"L{n}", layer=n) for n, own in by_layer.items())
        probes = {f"L{n}": ProbeOrigin(encoding=Encoding("m", layer=n)) for n in by_layer}
        formula = "squared_distance ~ condition + linear_distance + (1 | verb)"
        plan = AnalysisPlan(
            conditions=["A", "B"], hypotheses=[claim], **{"formula": formula} | settings
        )
        fits = analyse_table(frame.reset_index(drop=True), plan, probes)
        main = fits.main[0]
        held = {control.name: control.rows[0].holds for control in main.applied_controls}
        outcomes = {
            "survived": {name for name in held if held[name]},
            "failed": {name for name in held if not held[name]},
        }
        return main.plain() | main.claims[0].plain() | outcomes | {"fits": fits.plain()}

    return run


def test_a_real_effect_is_supported_and_survives_everything(study):
    found = study({5: rows(0.3), 0: rows(0, seed=1)})
    assert (found["verdict"], found["survives"], found["controls"]) == ("supported", 6, 6)
    assert found["survived"] == {"filter", "items", "left_out", "pieces", "placebo", "layer0"}
    assert found["lower"] < 0.3 < found["upper"]
    assert found["effect_size"] == pytest.approx(0.3 / 0.02**0.5, rel=0.3)
    assert [row["probe"] for row in found["fits"]["robustness"]] == [
        "L5"
    ]  # a null is no replication


@pytest.mark.parametrize(
    ("effect", "sign", "verdict"),
    [(-0.3, 1, "contradicted"), (-0.3, -1, "supported"), (0, 1, "undecided")],
)
def test_the_sign_and_the_corrected_p_decide(study, effect, sign, verdict):
    assert study(rows(effect), CLAIM | {"sign": sign})["verdict"] == verdict


@pytest.mark.parametrize(
    ("keep", "why"),
    [
        (lambda r: r.index % 6 == 0, "B has only 24 rows"),
        (lambda r: r["verb"] < 3, "B has only 3 of its 12 levels of verb"),
    ],
)
def test_a_handful_of_rows_is_undecided_however_large_the_effect(study, keep, why):
    frame = rows(5)
    found = study(frame.assign(in_mst=(frame["condition"] == "A") | keep(frame)))
    assert found["p_holm"] < 1e-9
    assert (found["verdict"], found["weakness"]) == ("undecided", why)


def test_an_effect_of_one_item_fails_both_item_controls(study):
    found = study(shifted(frame := rows(), frame["matrix"] == "b2", 1))
    assert (found["verdict"], found["failed"]) == ("supported", {"items", "left_out"})


def test_an_effect_made_by_the_filter_fails_unfiltered(study):
    frame = rows()
    is_b = frame["condition"] == "B"
    found = study(frame.assign(in_mst=~is_b | (frame["placebo_squared_distance"] > 1)).pipe(
        lambda r: shifted(r, is_b * np.where(r["in_mst"], 1, -1), 0.2)
    ))  # fmt: skip
    assert found["verdict"] == "supported"
    assert "filter" in found["failed"]
    assert "A is left out, as the path is always recovered in it." in found["recovery"]["notes"]


def test_an_effect_of_piece_counts_fails_that_control(study):
    frame = rows()
    chance = np.where(frame["condition"] == "B", 0.8, 0.2)
    frame["second_pieces"] = 1 + (np.random.default_rng(1).random(len(frame)) < chance)
    assert study(shifted(frame, frame["second_pieces"], 0.5))["failed"] == {"pieces"}


def test_an_effect_that_the_nulls_share_fails_them(study):
    frame = rows(0.3)
    frame = shifted(frame, frame["condition"] == "B", column="placebo_squared_distance")
    assert study({5: frame, 0: rows(0.3, seed=1)})["failed"] == {"placebo", "layer0"}
    assert "layer0" in study({5: rows(0.3), 0: rows().assign(squared_distance=2.0)})["survived"]


def test_the_recovery_model_finds_the_planted_log_odds(study):
    frame = rows()
    chance = np.where(frame["condition"] == "B", 0.2, 0.8)
    found = study(frame.assign(in_mst=np.random.default_rng(1).random(len(frame)) < chance))
    [contrast] = found["recovery"]["contrasts"]
    assert contrast["lower"] < -2 * np.log(4) < contrast["upper"] < 0


def test_the_true_explanation_has_the_lowest_aic(study):
    frame = rows().assign(node_count=lambda r: r["matrix"].str[1].astype(int))
    frame = shifted(frame.assign(finite=frame["condition"]), frame["node_count"], 0.1)
    best, *others = study(frame, predictors=["finite"])["explanations"]
    assert (best["explanation"], best["delta_aic"]) == ("node_count", 0)
    assert best["estimate"] == pytest.approx(0.1, abs=0.02)
    assert {row["explanation"] for row in others} == {
        "condition",
        "finite",
        "linear distance alone",
    }


def test_a_model_without_condition_compares_by_the_predictors(study):
    frame = rows(0.3).assign(finite=lambda r: r["condition"].map({"A": "no", "B": "yes"}))
    found = study(frame, formula="squared_distance ~ finite + (1 | verb)", predictors=["finite"])
    assert found["estimate"] == pytest.approx(found["fit"]["fixed_effects"][1]["estimate"])


def test_probes_are_corrected_as_one_family(study):
    fits = study({n: rows(0.03, seed=n) for n in range(1, 7)})["fits"]
    assert [row["condition_rows"] for row in fits["robustness_unfiltered"]] == [144] * 6
    across = fits["robustness"]
    smallest = min(across, key=lambda row: row["p"])
    assert smallest["p_holm"] == pytest.approx(6 * smallest["p"])
    for row in across:
        assert (row["joint_lower"] > 0) == (6 * row["p"] < 0.05)


def load(tmp_path, text, **config):
    (folder := tmp_path / "mine").mkdir(exist_ok=True)
    (folder / "study.yaml").write_text(text)
    return Study(folder / "study.yaml", load_config(config))


def test_a_study_extends_another_and_chains_its_claims(tmp_path):
    text = "extends: wh-complements\nhypotheses: BareVP < SingTP<SingCP\n"
    own = load(tmp_path, text, controls="full")
    assert [(h["condition"], h["sign"], h["baseline"]) for h in own.hypotheses] == [
        ("BareVP", -1, "SingTP"), ("SingTP", -1, "SingCP"),
    ]  # fmt: skip
    assert [(p.model, p.layer) for p in own.probes.values()] == [
        ("bert-large-cased", 17), ("bert-large-cased", 0), ("bert-large-cased+untrained", 17),
    ]  # fmt: skip
    (tmp_path / "mine/BareVP.csv").write_text("sentence\n[wh: What] did he [verb: eat]?\n")
    sources = load(tmp_path, text).sources
    assert [sources[name].path.parent.name for name in ("BareVP", "SingTP")] == [
        "mine", "wh-complements",
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("hypotheses: [SingCP > BareVp]", r"hypotheses\[1\]: there is no condition 'BareVp'. Did"),
        ("hypotheses: [SingCP = BareVP]", "expected two conditions around '>' or '<'"),
        ("hypotheses: [SingCP >= BareVP]", "there is no condition '= BareVP'"),
        ("hypotheses: [SingCP > BareVP, BareVP > SingCP]", "already compared"),
        ("hypotheses: [(SingCP - BareVP) > SingTP]", "compare a difference with a difference"),
        ("hypotheses: [(SingCP - Bare) > (DoubCP - DoubTP)]", "no condition 'Bare'. Did you"),
        ("hypotheses: {claim: SingCP > BareVP, pair: x}", "there is no pair 'x'"),
        ("extends: mine", "leads back to this study"),
        ("extends: wh-complement", "there is no study 'wh-complement'. Did you mean"),
    ],
)
def test_faulty_claims_and_bases_are_named(tmp_path, text, said):
    with pytest.raises(TreeprobeError, match=said):
        _ = load(
            tmp_path, text if "extends" in text else f"extends: wh-complements\n{text}"
        ).hypotheses


def test_rounding_noise_and_repeated_sentences_never_give_a_verdict(study):
    frame = rows()
    noise = np.random.default_rng(0).normal(0, 1e-6, len(frame))
    flat = frame.assign(squared_distance=1 + (frame["condition"] == "B") + noise)
    repeated = rows(effect=1).assign(sentence=frame["condition"] + frame["verb"].astype(str))
    for table, cause in ((flat, "but for rounding"), (repeated, "only 12 distinct sentences")):
        analysis = study(table)["fits"]["analyses"][0]
        [claim] = analysis["claims"]
        assert (claim["verdict"], claim.get("effect_size")) == ("undecided", None)
        assert cause in claim["weakness"]
        assert analysis["contrasts"][0]["verdict"] == "undecided"


def test_a_response_that_may_fall_with_distance_is_named(study):
    for response, is_noted in (("1/squared_distance", True), ("log(squared_distance)", False)):
        analysis = study(rows(effect=0.5), formula=f"{response} ~ condition + (1 | verb)")
        assert analysis["claims"][0]["verdict"] == ("contradicted" if is_noted else "supported")
        assert any(f"about {response}" in note for note in analysis["notes"]) == is_noted
