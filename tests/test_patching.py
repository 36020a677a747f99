"""The effects of `Prober.patch`, against hooks on plain transformers."""

import numpy as np
import pandas as pd
import pytest
import torch
import transformers
from hooks import Hooked
from small_models import small
from support import ROOT, warning

from treeprobe import Prober, TreeprobeError
from treeprobe._internal.models import embedder
from treeprobe._internal.models.network import Network
from treeprobe._internal.models.resuming import Resumer
from treeprobe._internal.probes.probe import Probe
from treeprobe._internal.storage.encoding import Encoding

# With pairs of unequal length, and with sites and continuations of several pieces.
STIMULI = pd.DataFrame(
    [
        (1, "one", "The [subject: dog] near the [noun: cars]", "is"),
        (1, "many", "The [subject: dogs] near the [noun: cars]", "are"),
        (2, "one", 'A very old [subject: hippopotamus], "Rex", by the [noun: jacuzzi]', "wallows"),
        (2, "many", "Some [subject: hippopotami] by the [noun: jacuzzi]", "luxuriate"),
        (3, "one", "I know [subject: what] the chef [noun: devoured]", "."),
        (3, "many", "I know [subject: that] the old chef [noun: devoured]", "zucchini"),
    ],
    columns=["item", "condition", "sentence", "next"],
)
WHOLE = STIMULI.assign(sentence=STIMULI["sentence"] + " [end: sat quietly unobserved] there.")
AGREEMENT = pd.read_csv(ROOT / "studies/patch-agreement/items.csv")
BOTH_WAYS = [("one", "many"), ("many", "one")]
PLACE = ["item", "base", "layer", "site", "part", "draw"]


def assert_as_hooks(table, stimuli, hooked, outcome, tolerance=0.01, **options):
    """`outcome` takes a marked sentence, and the base's and the source's continuation."""
    cells = stimuli.set_index(["item", "condition"])
    for row in table.itertuples():
        base, source = cells.loc[row.item, row.base], cells.loc[row.item, row.source]
        expected = hooked.effect(
            base.sentence, source.sentence, row.layer, row.site,
            lambda text, own=base.next, other=source.next: outcome(text, own, other), **options,
        )  # fmt: skip
        assert (row.effect, row.total) == pytest.approx(expected, abs=tolerance), row
    assert table["effect"].abs().max() > 10 * tolerance


def odds_in(hooked):
    return lambda text, own, other: hooked.odds(text, other, own)


@pytest.fixture(scope="module")
def pythia():
    return Prober("pythia-70m")


@pytest.fixture(scope="module")
def hooked_pythia(hub_model):
    return Hooked(hub_model("pythia-70m")[0])


@pytest.fixture(scope="module")
def tokenizer(tmp_path_factory):
    """A small one of the usual kind, so that the heads are small too."""
    from tokenizers import ByteLevelBPETokenizer, Tokenizer

    core = ByteLevelBPETokenizer()
    core.train_from_iterator([*WHOLE["sentence"], " is are"] * 2, 330, special_tokens=["<s>"])
    wrapped = transformers.PreTrainedTokenizerFast(
        tokenizer_object=Tokenizer.from_str(core.to_str()), bos_token="<s>"
    )
    wrapped.save_pretrained(folder := tmp_path_factory.mktemp("tokenizer"))
    return folder


GROUPED = {"num_key_value_heads": 2, "head_dim": 8}
FAMILIES = {
    "gpt2": ("gpt2", {}, (True, True)),
    "llama": ("llama", GROUPED, (True, True)),
    "a window": ("mistral", GROUPED | {"sliding_window": 5}, (True, False)),
    "gpt_neox": ("gpt_neox", {}, (True, True)),
    "qwen3": ("qwen3", GROUPED, (True, True)),
    "gemma2": ("gemma2", GROUPED, (True, False)),
    "gemma3": ("gemma3_text", GROUPED, (True, True)),
    "olmo2": ("olmo2", {"num_key_value_heads": 2}, (True, True)),
    "phi3": ("phi3", {"num_key_value_heads": 2, "pad_token_id": 0}, (True, True)),
    "mixtral": ("mixtral", GROUPED | {"num_local_experts": 3}, (True, True)),
    "bloom": ("bloom", {}, (True, False)),
}


@pytest.mark.parametrize(
    "family",
    [n if at < 3 else pytest.param(n, marks=pytest.mark.slow) for at, n in enumerate(FAMILIES)],
)
def test_effects_equal_those_of_hooks_in_each_family(family, tokenizer, tmp_path):
    kind, options, shortcuts = FAMILIES[family]
    options = options | {"bos_token_id": 0, "eos_token_id": 0}
    folder = small(tmp_path, tokenizer, kind, transformers.AutoModelForCausalLM, **options)
    prober, hooked = Prober(folder), Hooked(folder)
    table = prober.patch(STIMULI, [("one", "many")], continuation="next")
    assert len(table) == 3 * 4 * 2
    assert_as_hooks(table, STIMULI, hooked, odds_in(hooked), 1e-3)
    table = prober.patch(WHOLE, [("many", "one")], ["subject", "noun", "end"], [1, 3], region="end")
    assert_as_hooks(table, WHOLE, hooked, lambda text, *_: hooked.surprisal(text, "end"), 1e-3)
    network = Network(folder, Encoding("random", ""), torch.device("cpu"))
    resumer = Resumer(network, network.depth)
    assert (resumer.skips_blocks, resumer.skips_pieces) == shortcuts


@pytest.mark.slow
@pytest.mark.parametrize(("name", "layers"), [("gpt2", [0, 7, 12]), ("smollm2-135m", [3, 30])])
def test_real_decoders_give_the_effects_of_hooks(name, layers, hub_model):
    prober, hooked = Prober(name), Hooked(hub_model(name)[0])
    table = prober.patch(STIMULI, [("one", "many")], layers=layers, continuation="next")
    assert_as_hooks(table.iloc[[*range(0, len(table), 3), -1]], STIMULI, hooked, odds_in(hooked))


@pytest.mark.slow
@pytest.mark.parametrize(("name", "layers"), [("bert-base-cased", [0, 5]), ("pythia-70m", [1, 3])])
def test_the_distance_of_a_pair_is_that_of_hooks_and_of_measure(name, layers, hub_model):
    prober, pair = Prober(name), ("subject", "noun")
    hooked = Hooked(hub_model(name)[0], is_decoder="bert" not in name)
    probe = Probe.load(next((ROOT / "probes").glob(f"{name}.ewt.distance-*.safetensors")))
    # For a distance, no piece spans two words. Pythia's own tokenizer makes one piece of `",`.
    whole = WHOLE.replace({"sentence": {'"': ""}}, regex=True)
    table = prober.patch(whole, [("one", "many")], ["subject", "end"], layers, pair=pair)
    assert_as_hooks(table, whole, hooked, lambda text, *_: hooked.distance(text, pair, probe), 2e-3)
    measured = prober.measure(whole.query("condition == 'one'"), [pair])["squared_distance"]
    assert table.groupby("item")["unpatched"].first().tolist() == pytest.approx(
        measured.tolist(), 2e-3
    )
    # Only an encoder lets a later word act on the pair.
    assert table.query("site == 'end'")["effect"].any() == ("bert" in name)


def test_the_probes_subspace_and_the_rest_are_those_of_hooks(pythia, hooked_pythia):
    probe = Probe.load(ROOT / "probes/pythia-70m.ewt.distance-layer4-rank128-seed0.safetensors")
    axes = torch.linalg.eigh(torch.tensor(probe.projection @ probe.projection.T).double())[1]
    inside = (axes[:, -40:] @ axes[:, -40:].T).float()
    table = pythia.patch(
        STIMULI[:2], None, "subject", 2, ["probe", "rest"], continuation="next", rank=40
    )
    for name, matrix in (("probe", inside), ("rest", torch.eye(512) - inside)):
        own, outcome = table[table["part"] == name], odds_in(hooked_pythia)
        assert_as_hooks(own, STIMULI, hooked_pythia, outcome, part=matrix.mv)


def test_a_direction_is_learnt_from_other_items_with_other_words(pythia, hooked_pythia):
    stimuli = AGREEMENT[:12].copy()
    stimuli["sentence"] = stimuli["sentence"].str.replace("pilot", "author")  # as in item 1
    table = pythia.patch(stimuli, BOTH_WAYS, "subject", 3, "direction", continuation="next")
    tested = set(table["item"])
    assert len(tested) == 3 and (1 in tested) == (2 in tested)
    learning = stimuli[~stimuli["item"].isin(tested)]
    vectors = torch.stack(
        [hooked_pythia.vector(text, 3, "subject") for text in learning["sentence"]]
    )
    direction = torch.nn.functional.normalize((vectors[1::2] - vectors[::2]).mean(0), dim=0)
    part = torch.outer(direction, direction).mv
    assert_as_hooks(table[:2], stimuli, hooked_pythia, odds_in(hooked_pythia), part=part)

    # The same, with those items named as another construction in each of two ways.
    own = stimuli[stimuli["item"].isin(tested)]
    renamed = pd.concat([own, learning.assign(condition=learning["condition"] + " too")])
    for given, other in ((own, learning), (renamed, ("many too", "one too"))):
        options = {"continuation": "next", "learn_from": other}
        again = pythia.patch(given, BOTH_WAYS, "subject", 3, "direction", **options)
        assert again["effect"].tolist() == pytest.approx(table["effect"].tolist(), abs=0.01)


def test_known_answers(pythia):
    table = pythia.patch(AGREEMENT[:8], [("one", "one"), *BOTH_WAYS], continuation="next")
    assert not table.query("base == source")[["effect", "total"]].any(axis=None)
    first = table.query("base != source and item == 1").set_index(["layer", "site", "base"])
    first = first.sort_index()
    for place in ((6, "noun"), (0, "subject")):
        assert first["effect"][place].tolist() == pytest.approx(
            first["total"][place].tolist(), abs=0.01
        )
    assert not first["effect"][6, "subject"].any() and not first["effect"][0, "noun"].any()
    assert (first["total"] > 1).all()


def test_a_region_can_be_the_continuation_and_its_total_is_that_of_surprisal(pythia):
    marked = STIMULI[:4].assign(
        sentence=STIMULI["sentence"] + " [next: " + STIMULI["next"] + "] in."
    )
    options = {"layers": 2, "continuation": "next"}
    found, expected = (
        pythia.patch(t, **options) for t in (marked.drop(columns="next"), STIMULI[:4])
    )
    pd.testing.assert_frame_equal(found, expected)
    words = pythia.surprisal(marked.drop(columns="next"), boundaries=False)
    one, many = words[words["region"] == "next"]["surprisal"][:2]
    table = pythia.patch(marked, [("one", "many")], "noun", 2, region="next")
    assert table["total"][0] == pytest.approx(many - one, abs=0.01)


@pytest.mark.parametrize("ending", [' "Stop"', " (again)", " ¿no", "'s", ", too", '" twice'])
def test_a_continuation_in_a_column_is_spaced_as_in_a_sentence(pythia, hooked_pythia, ending):
    stimuli = STIMULI[:2].assign(next=[ending.strip(), "are"])
    table = pythia.patch(stimuli, [("one", "many")], "noun", 2, continuation="next")
    expected = hooked_pythia.odds(stimuli["sentence"][0], " are", ending)
    assert table["unpatched"][0] == pytest.approx(expected, abs=0.01)


def test_neither_order_nor_batches_change_a_result(tokenizer, tmp_path, monkeypatch):
    folder = small(tmp_path, tokenizer, "llama", transformers.AutoModelForCausalLM, bos_token_id=0)
    options = {"layers": 1, "part": ["whole", "direction", "random"], "continuation": "next"}
    stimuli, sites = AGREEMENT[:8], ["article"]
    expected = Prober(folder).patch(stimuli, BOTH_WAYS, sites, **options)
    monkeypatch.setattr(embedder, "CPU_BATCH_PIECES", 400)
    found = Prober(folder).patch(stimuli[::-1], BOTH_WAYS[::-1], sites, **options)
    expected, found = (each.set_index(PLACE)["effect"].sort_index() for each in (expected, found))
    pd.testing.assert_series_equal(found, expected, atol=1e-4)
    assert len(found) == 2 * (4 + 2 * 401) and found.nunique() > 1000


def test_shaped_subspaces_lie_along_the_data_and_isotropic_ones_do_not():
    from treeprobe._internal.measures.patching.subspaces import covariance_root, random_basis

    vectors = np.random.default_rng(0).normal(size=(500, 40)) * np.r_[30, np.ones(39)] + 100
    root = covariance_root(np.split(vectors, 5))
    assert root @ root == pytest.approx(np.cov(vectors.T, ddof=0), abs=1e-2)
    shaped, isotropic = (
        np.mean([np.square(random_basis(40, 4, draw, own)[0]).sum() for draw in range(200)])
        for own in (root, None)
    )
    assert shaped > 0.95 and isotropic == pytest.approx(4 / 40, abs=0.015)


def edited(row, **cells):
    table = STIMULI.copy()
    table.loc[row, list(cells)] = list(cells.values())
    return table


@pytest.mark.parametrize(
    ("stimuli", "options", "message"),
    [
        (STIMULI.drop(3), {}, "Row 2: item 2 has no sentence in the condition many"),
        (edited(2, item=1), {}, "Row 2: item 1 has a second sentence .* first is at Row 0"),
        (edited(1, sentence="The dogs by [noun: us]"), {}, "Row 1: item 1 has no 'subject'"),
        (edited(1, sentence="The [subject: ] dogs"), {}, "Row 1: item 1 has no word in 'subject'"),
        (edited(1, next=" is"), {}, "Row 0 and Row 1: item 1 has the continuation 'is' in both"),
        (edited(1, next=None), {}, "Row 1: item 1 has no continuation"),
        (edited(1, item=None), {}, "Row 1: it has no item"),
        (edited(1, condition=None), {}, "Row 1: it has no condition"),
        (STIMULI, {"swaps": [("one", "mony")]}, "no condition 'mony'. Did you mean 'many'"),
        (STIMULI, {"sites": "subjet"}, "Did you mean 'subject'"),
        (STIMULI, {"continuation": "nxt"}, "Did you mean 'next'"),
        (STIMULI, {"region": "noun"}, "give one outcome"),
        (STIMULI, {"layers": [7]}, "no layer 7"),
        (STIMULI, {"layers": [6]}, "no patch at these layers and sites can reach"),
        (WHOLE, {"continuation": None, "region": "subject"}, "can reach the surprisal of subject"),
        (STIMULI, {"part": "probe", "rank": 129}, "the probe has only 128"),
        (STIMULI, {"part": ["probe", "random"]}, "too few to shape random subspaces of rank 128"),
        (STIMULI[4:], {"part": "direction"}, "circular .* cannot be split"),
        (STIMULI, {"part": "direction", "learn_from": STIMULI[:2]}, "circular .* dog; dogs"),
        (
            STIMULI,
            {"continuation": None, "pair": ("subject", "noun"), "part": "probe", "layers": 4},
            "at layer 4 is circular",
        ),
    ],
)
def test_bad_input_is_refused_before_any_model_time(pythia, monkeypatch, stimuli, options, message):
    monkeypatch.setattr(Resumer, "first_pass", None)
    usual = {"swaps": BOTH_WAYS, "sites": "subject", "continuation": "next"}
    with pytest.raises(TreeprobeError, match=message):
        pythia.patch(stimuli, **usual | options)


@pytest.mark.parametrize(
    ("stimuli", "options", "message"),
    [
        (WHOLE[:2], {"continuation": "next"}, "has ended before its continuation"),
        (edited(1, next="*is")[:2], {"continuation": "next"}, "Remove any mark or judgement"),
        (
            STIMULI[:2].replace("dogs] near the .noun: cars", "dogs] by [noun: us", regex=True),
            {"region": "noun"},
            "has other words",
        ),
    ],
)
def test_an_outcome_that_may_not_be_meant_gets_a_warning(pythia, stimuli, options, message):
    with warning(message):
        pythia.patch(stimuli, BOTH_WAYS, "subject", 5, **options)


def test_headings_ids_and_own_columns_as_people_have_them(pythia):
    given = STIMULI[:2].assign(item=[1.0, 1], source="ours", length=[4, 5], next=[" is ", "are"])
    given = given.rename(columns=lambda name: f" {name.title()}").set_index(" Length")
    table = pythia.patch(given, ("one", "many"), "Subject", np.int64(3), continuation="Next")
    expected = pythia.patch(STIMULI[:2], [("one", "many")], ["subject"], [3], continuation="next")
    assert table["effect"][0] == expected["effect"][0]
    assert table["my_Source"][0] == "ours" and table["source"][0] == "many"
