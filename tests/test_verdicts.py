"""Verdicts and controls, on simulated studies whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from designs import analyse_table, probed_rows
from treeprobe.plan.study import Study

from treeprobe import judge
from treeprobe._internal.design.plans import AnalysisPlan
from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.findings.probes import ProbeOrigin
from treeprobe._internal.project.config import load_config
from treeprobe._internal.project.stage_settings import plans_of
from treeprobe._internal.storage.encoding import UNTRAINED, Encoding

VARIANTS = {"": "pretrained", "original": "pretrained"}
PLAIN = "squared_distance ~ condition"
CLAIM = {"pair": "p", "condition": "B", "baseline": "A", "sign": 1}


def shifted(frame, where, by=0.3, column="squared_distance"):
    return frame.assign(**{column: frame[column] + by * where})


@pytest.fixture
def study():
    """The fits of a study whose probes, by layer or by (column, value), have the given rows."""

    def run(by_layer, claim=CLAIM, rotated=None, **settings):
        by_layer = by_layer if isinstance(by_layer, dict) else {5: by_layer}
        frames, probes = [], {}
        for key, own in by_layer.items():
            labels = {"layer": key} if isinstance(key, int) else {"layer": 5} | dict([key])
            name = f"{labels.get('model', 'm')}-L{labels['layer']}-seed{labels.get('seed', 0)}"
            model, _, variant = labels.get("model", "m").partition("+")
            encoding = Encoding(
                model, layer=labels["layer"], variant=VARIANTS.get(variant, variant)
            )
            frames.append(own.assign(probe=name, **labels))
            probes[name] = ProbeOrigin(encoding=encoding)
        formula = "squared_distance ~ condition + linear_distance + (1 | verb)"
        plan = AnalysisPlan(
            conditions=["A", "B"], hypotheses=[claim], **{"formula": formula} | settings
        )
        fits = analyse_table(pd.concat(frames), plan, probes, rotated)
        main = fits.main[0]
        held = {control.name: control.rows[0].holds for control in main.applied_controls}
        outcomes = {
            "survived": {name for name in held if held[name]},
            "skipped": {control.name: getattr(control, "skipped", "") for control in main.controls},
            "controls_run": main.plain()["controls"],
            "failed": {name for name in held if not held[name]},
        }
        return main.plain() | main.claims[0].plain() | outcomes | {"fits": fits.plain()}

    return run


def test_a_real_effect_is_supported_and_survives_everything(study):
    found = study({5: probed_rows(0.3), 0: probed_rows(0, seed=1)})
    assert (found["verdict"], found["survives"], found["controls"]) == ("supported", 5, 5)
    assert found["survived"] == {"filter", "left_out", "pieces", "placebo", "layer0"}
    assert found["lower"] < 0.3 < found["upper"]
    assert found["effect_size"] == pytest.approx(0.3 / 0.02**0.5, rel=0.3)
    assert [row["layer"] for row in found["fits"]["robustness"]] == [5]  # a null is no replication
    assert "unavailable" in found["skipped"]["rotations"]


@pytest.mark.parametrize(
    ("effect", "sign", "verdict"),
    [(-0.3, 1, "contradicted"), (-0.3, -1, "supported"), (0, 1, "undecided")],
)
def test_the_sign_and_the_corrected_p_decide(study, effect, sign, verdict):
    assert study(probed_rows(effect), CLAIM | {"sign": sign})["verdict"] == verdict


def test_an_effect_that_the_filter_leaves_to_one_item_is_untestable(study):
    frame = probed_rows(5)
    found = study(frame.assign(in_mst=frame["matrix"].isin(["a0", "b0"])))
    assert (found["reason"], found["obstacle"]) == ("untestable", "too few groups")
    assert "all sentences: supported" in found["disagreement"]


def test_an_effect_of_one_item_is_undecided_unless_the_model_is_overridden(study):
    frame = shifted(frame := probed_rows(), frame["matrix"] == "b2", 1)
    found = study(frame)
    assert (found["reason"], found["limited_by"]) == ("too uncertain", "matrix")
    assert found["df"] == pytest.approx(3, abs=0.2)
    assert found["fit"]["fixed_effects"][1]["p"] < 1e-6  # the study's own formula is still shown
    found = study(frame, model="squared_distance ~ condition + (1 | verb)")
    assert (found["verdict"], found["failed"]) == ("supported", {"items", "left_out"})
    assert found["derived"]["source"] == "formula"


def test_an_effect_made_by_the_filter_depends_on_it(study):
    frame = probed_rows()
    is_b = frame["condition"] == "B"
    found = study(frame.assign(in_mst=~is_b | (frame["placebo_squared_distance"] > 1)).pipe(
        lambda r: shifted(r, is_b * np.where(r["in_mst"], 1, -1), 0.2)
    ))  # fmt: skip
    assert (found["verdict"], found["reason"]) == ("undecided", "depends on the filter")
    assert found["p_holm"] < 0.001
    assert found["contrasts"][0]["verdict"] == "undecided"
    assert "A is left out, as the path is always recovered in it." in found["recovery"]["notes"]


def test_an_effect_of_piece_counts_fails_that_control(study):
    frame = probed_rows()
    chance = np.where(frame["condition"] == "B", 0.8, 0.2)
    frame["second_pieces"] = 1 + (np.random.default_rng(1).random(len(frame)) < chance)
    assert study(shifted(frame, frame["second_pieces"], 0.5))["failed"] == {"pieces"}


def test_an_effect_that_the_nulls_share_fails_them(study):
    frame = probed_rows(0.3)
    frame = shifted(frame, frame["condition"] == "B", column="placebo_squared_distance")
    assert study({5: frame, 0: probed_rows(0.3, seed=1)})["failed"] == {"placebo", "layer0"}
    assert (
        "layer0"
        in study({5: probed_rows(0.3), 0: probed_rows().assign(squared_distance=2.0)})["survived"]
    )


def placebo_of(found):
    [control] = [each for each in found["controls_run"] if each["name"] == "placebo"]
    return control | control["rows"][0]


def test_the_placebo_is_tested_by_each_rows_difference_from_the_target(study):
    frame = probed_rows(0.3).drop(columns="in_mst")
    frame["placebo_squared_distance"] = 2 - frame["squared_distance"] + frame["second_pieces"] / 9
    placebo = placebo_of(study(frame, filter=False))
    apart = study(
        frame.eval("squared_distance = squared_distance - placebo_squared_distance"), filter=False
    )
    assert (placebo["excess"], placebo["excess_p"]) == pytest.approx(
        (apart["estimate"], apart["p"])
    )
    assert placebo["holds"] and "moves the other way" in placebo["cautions"][0]


def test_a_difference_exceeds_its_placebo_though_another_layer_opposes_it(study):
    def rows(effect):
        frame = probed_rows(effect).drop(columns="in_mst")
        return frame.assign(placebo_squared_distance=1 + frame["second_pieces"] / 9)

    found = study({5: rows(0.3), 6: rows(-0.3)}, filter=False)
    assert found["reason"] == "depends on the layer" and placebo_of(found)["holds"]
    # An undecided claim counts the controls under which it holds, not those of its opposite.
    found = study({5: rows(-0.3), 6: rows(0.3)}, filter=False)
    assert found["reason"] == "depends on the layer" and found["survives"] == 0


def test_the_placebos_words_are_named_and_flagged_if_they_differ(study):
    frame = probed_rows(0.3)
    same = placebo_of(study(frame.assign(placebo_words="What … did")))
    assert (same["words"], same["cautions"]) == ("'What … did'", [])
    other = frame.assign(placebo_words=frame["condition"].map({"A": "本 … が", "B": "本 … を"}))
    assert "'本 … が' in A; '本 … を' in B" in placebo_of(study(other))["cautions"][0]


def test_judge_runs_the_controls_that_the_workflow_does(study):
    by_layer = {5: probed_rows(0.3), 0: probed_rows(0, seed=1)}
    table = pd.concat(own.assign(layer=layer) for layer, own in by_layer.items())
    ours = judge(table, "B > A", "matrix").controls.dropna(subset="claim")
    found = study(by_layer, filter=False, units=["matrix"], items="matrix", formula=PLAIN)
    theirs = {c["name"]: c["rows"][0] for c in found["controls_run"] if c.get("rows")}
    assert {"layer0", "left_out"} < set(theirs) == set(ours["control"])
    assert ours["holds"].tolist() == [row["holds"] for row in theirs.values()]
    assert ours["estimate"].tolist() == pytest.approx([row["estimate"] for row in theirs.values()])


def test_under_the_filter_a_verdict_detects_no_less_than_either_analysis(study):
    frame = probed_rows()
    frame = shifted(frame, ~frame["in_mst"] & (frame["matrix"] == "b1"), 2)
    apart = (study(rows, filter=False)["detectable"] for rows in (frame[frame["in_mst"]], frame))
    kept, every = apart
    assert study(frame)["detectable"] == pytest.approx(every) and every > 2 * kept


def test_the_recovery_model_finds_the_planted_log_odds(study):
    frame = probed_rows()
    chance = np.where(frame["condition"] == "B", 0.2, 0.8)
    found = study(frame.assign(in_mst=np.random.default_rng(1).random(len(frame)) < chance))
    [contrast] = found["recovery"]["contrasts"]
    assert contrast["lower"] < -2 * np.log(4) < contrast["upper"] < 0
    [shares] = found["recovery"]["shares"]
    assert shares["lower"] < -0.6 < shares["upper"] < 0


def test_the_true_explanation_has_the_lowest_aic(study):
    frame = probed_rows().assign(node_count=lambda r: r["matrix"].str[1].astype(int))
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
    frame = probed_rows(0.3).assign(finite=lambda r: r["condition"].map({"A": "no", "B": "yes"}))
    found = study(frame, formula="squared_distance ~ finite + (1 | verb)", predictors=["finite"])
    assert found["verdict"] == "supported"
    [contrast] = found["formula_contrasts"]
    assert contrast["estimate"] == pytest.approx(found["fit"]["fixed_effects"][1]["estimate"])


def test_few_conditions_cannot_tell_explanations_apart(study):
    frame = probed_rows(0.3).assign(
        finite=lambda r: r["condition"], size=lambda r: r["condition"] == "B"
    )
    notes = study(frame, predictors=["finite", "size"])["explanation_notes"]
    assert "2 conditions are too few to tell finite from size" in " ".join(notes)


@pytest.mark.parametrize(
    ("other", "effect", "reason"),
    [
        (6, -0.3, "depends on the layer"),
        (("model", "n"), -0.3, "depends on the model"),
        (("model", "m+original"), -0.3, "depends on the variant"),
        (6, 0, ""),
        (0, -0.3, ""),
    ],
)
def test_another_probe_undoes_a_verdict_only_by_deciding_the_opposite(study, other, effect, reason):
    found = study({5: probed_rows(0.3), other: probed_rows(effect, seed=1)})
    assert (found["verdict"], found["reason"]) == ("undecided" if reason else "supported", reason)
    assert found["p_holm"] == study(probed_rows(0.3))["p_holm"]


def test_seeds_are_pooled_and_their_variation_widens_the_interval(study):
    def pooled(*effects):
        return study({("seed", n): probed_rows(e) for n, e in enumerate(effects)}, filter=False)

    alone, alike, apart = pooled(0.3), pooled(0.3, 0.3, 0.3), pooled(0.9, 0.1, -0.1)
    assert (alike["se"], alike["df"]) == pytest.approx((alone["se"], alone["df"]))
    assert apart["estimate"] == pytest.approx(alone["estimate"])
    between = np.var([0.9, 0.1, -0.1], ddof=1) / 3
    assert apart["se"] == pytest.approx((alone["se"] ** 2 + between) ** 0.5, rel=1e-4)
    assert (apart["reason"], apart["limited_by"]) == ("too uncertain", "seed")
    assert len(apart["fits"]["analyses"]) == 3 and len(apart["fits"]["robustness"]) == 1


def test_an_untrained_null_needs_five_of_the_studys_own_architecture(study):
    def with_untrained(effects, model="m", scale=50):
        names = [f"{model}+{variant}" for variant in UNTRAINED]
        nulls = {
            ("model", name): probed_rows(effect, seed).eval(
                f"squared_distance = squared_distance * {scale}"
            )
            for seed, (name, effect) in enumerate(zip(names, effects, strict=False), start=1)
        }
        return study({5: probed_rows(0.3)} | nulls, filter=False)

    assert "untrained" in with_untrained([0.02, -0.02, 0.01, 0, -0.01])["survived"]
    assert "untrained" in with_untrained([0.3, -0.2, 0.1, 0.2, -0.3], scale=0.1)["failed"]
    for found in (with_untrained([0] * 4), with_untrained([0], model="other")):
        assert found["skipped"]["untrained"].startswith("uninformative")
        assert (found["verdict"], found["failed"]) == ("supported", set())


def test_an_effect_is_set_among_those_of_the_rotations(study):
    frame, draw = probed_rows(0.3), np.random.default_rng(0)
    is_b = (frame["condition"] == "B").to_numpy()[:, None]
    for spread, outcome in ((0.5, "survived"), (3, "failed")):
        effects = draw.normal(0, spread, 200)
        rotated = 20 + 3 * (is_b * effects + draw.normal(size=(len(frame), 200)))
        found = study(frame, rotated=rotated)
        [draws] = found["fits"]["analyses"][0]["controls"][-2]["draws"]
        assert draws == pytest.approx(effects, abs=0.9)
        assert "rotations" in found[outcome]


def test_a_tick_against_the_rotations_allows_for_the_sampling_of_items(study):
    frame, draw = probed_rows(), np.random.default_rng(0)
    frame = shifted(frame, frame["matrix"] == "b2", 1)
    found = study(frame, rotated=draw.normal(20, 3, (len(frame), 200)))
    [row] = found["controls_run"][-2]["rows"]
    assert row["effect_size"] > row["null_upper"] and row["percentile"] > 99
    assert not row["holds"]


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
        *[("bert-large-cased", 17)] * 7, ("bert-large-cased", 0),
        *((f"bert-large-cased+untrained{number}", 17) for number in ("", 2, 3, 4, 5)),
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
        plans_of(load(tmp_path, text if "extends" in text else f"extends: wh-complements\n{text}"))


def test_rounding_noise_and_repeated_sentences_never_give_a_verdict(study):
    frame = probed_rows()
    noise = np.random.default_rng(0).normal(0, 1e-6, len(frame))
    flat = frame.assign(squared_distance=1 + (frame["condition"] == "B") + noise)
    repeated = probed_rows(effect=1).assign(sentence=frame["condition"] + frame["verb"].astype(str))
    own = {"model": "squared_distance ~ condition + (1 | verb)"}
    for table, cause, options in (
        (flat, "but for rounding", {}),
        (flat, "but for rounding", own),
        (repeated, "only 12 distinct sentences", own),
    ):
        analysis = study(table, **options)["fits"]["analyses"][0]
        [claim] = analysis["claims"]
        assert (claim["verdict"], claim.get("effect_size")) == ("undecided", None)
        assert cause in claim["weakness"]
        assert analysis["contrasts"][0]["verdict"] == "undecided"


def test_a_response_that_may_fall_with_distance_is_named(study):
    for response, is_noted in (("1/squared_distance", True), ("log(squared_distance)", False)):
        analysis = study(probed_rows(effect=0.5), formula=f"{response} ~ condition + (1 | verb)")
        assert analysis["claims"][0]["verdict"] == ("contradicted" if is_noted else "supported")
        assert any(f"about {response}" in note for note in analysis["notes"]) == is_noted
