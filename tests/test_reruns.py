"""Each change reruns exactly the jobs that depend on it."""

import re

import pytest
from jobs import (
    BOTH,
    CHECK,
    EVALUATION,
    FIT,
    REPORT,
    SUMMARIES,
    condition,
    edit_condition,
    embedding,
    scoring,
    training,
)
from support import NOUNS, Project, assert_same_tables, condition_file, jobs_in, toy_treebank

PROBE = {"model": "bert-tiny", "layers": [1], "treebank": "toy", "rank": 16}


def touch_and_comment(project):
    for path in [*project.folder.glob("studies/*/*"), *project.folder.glob("*.*")]:
        path.touch()
    project.write("studies/toy/Near.yaml", "# A comment.\n" + condition_file("near the dog"))
    project.config(layers_per_job=1, device="cpu")


def add_condition(project):
    project.write("studies/toy/By.yaml", condition_file("by the old dog"))
    project.study(conditions=[*BOTH, "By"])


def add_model(project):
    project.config(
        models={"last": {"source": "google/bert_uncased_L-2_H-128_A-2", "pooling": "last"}}
    )
    project.study(probes=[PROBE, PROBE | {"model": "last"}])


CHANGES = {
    "nothing": (lambda project: None, set()),
    "dates, comments and placement": (touch_and_comment, set()),
    "a condition edited": (edit_condition, condition("Near")),
    "a condition added": (add_condition, condition("By")),
    "a condition removed": (lambda p: p.study(conditions=["Near"]), CHECK | SUMMARIES),
    "a layer added": (
        lambda p: p.study(probes=[PROBE | {"layers": [1, 2]}]),
        CHECK | embedding(layer=2),
    ),
    "a seed added": (
        lambda p: p.study(probes=[PROBE | {"seeds": [0, 1]}]),
        CHECK | training(seed=1),
    ),
    "a model added": (add_model, CHECK | {"fetch_model/last"} | embedding("last")),
    "the formula": (lambda p: p.study(analysis={"filter": False}), CHECK | FIT),
    "the pairs": (
        lambda p: p.study(pairs={"vo": {"words": ["verb", "object"]}}),
        CHECK | scoring(),
    ),
    "the hypotheses": (lambda p: p.study(hypotheses=["Near > Behind"]), FIT),
    "the precision": (lambda p: p.config(precision="int8"), embedding() | EVALUATION),
    "the title": (lambda p: p.study(title="New"), REPORT),
    "pooling": (
        lambda p: p.config(models={"bert-tiny": {"pooling": "first"}}),
        embedding() | EVALUATION,
    ),
    "the revision": (
        lambda p: p.config(models={"bert-tiny": {"revision": "main"}}),
        {"fetch_model/bert-tiny"} | embedding() | EVALUATION,
    ),
    "the treebank": (
        lambda p: p.write("train.conllu", toy_treebank(200, 2)),
        {"read_treebank/toy/train", "embed/bert-tiny/treebanks/toy/train/1"}
        | training()
        | EVALUATION,
    ),
}


USUAL = "nothing", "a condition edited", "a layer added", "the hypotheses"


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.slow] * (name not in USUAL)) for name in CHANGES]
)
def test_a_change_plans_exactly_its_jobs(project, name):
    change, expected = CHANGES[name]
    change(project)
    assert jobs_in(project.run("--dry-run", "--cores", "1")) == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "addition", "expected"),
    [
        ("treeprobe/_internal/models/embedder.py", "# A comment.", set()),
        ("treeprobe/_internal/report/wording.py", "NEW = 1", REPORT),
        ("treeprobe/_internal/report/templates/base.html", "<p>", REPORT),
        ("treeprobe/_internal/mixed/likelihood.py", "NEW = 1", FIT),
        ("treeprobe/_internal/measures/distance/pairs.py", "NEW = 1", scoring()),
        ("treeprobe/_internal/measures/distance/analysis.py", "NEW = 1", FIT),
        ("treeprobe/_internal/measures/distance/report/templates/body.html", "<p>", REPORT),
        ("treeprobe/_internal/probes/kinds/__init__.py", "NEW = 1", scoring() | EVALUATION),
        ("treeprobe/_internal/probes/training.py", "NEW = 1", set()),
        ("treeprobe/_internal/models/pieces.py", "NEW = 1", set()),
    ],
)
def test_code_reruns_the_stages_that_use_it(project, tmp_path, file, addition, expected):
    with (project.use_checkout(tmp_path / "checkout") / file).open("a") as code:
        code.write(f"\n{addition}\n")
    assert jobs_in(project.run("--dry-run")) == expected


@pytest.mark.slow
def test_rewording_errors_reruns_nothing_and_only_a_version_reruns_a_costly_job(project, tmp_path):
    library = project.use_checkout(tmp_path / "checkout") / "treeprobe/_internal"

    def change(file, old, new):
        text = (library / file).read_text()
        assert old in text
        (library / file).write_text(text.replace(old, new))

    change("models/embedder.py", "cannot be used", "is of no use")
    change("inputs/sheets.py", "raise TreeprobeError(", "raise TreeprobeError('', ")
    change("storage/stamps.py", "Upgrade treeprobe", "Take a newer one")
    assert jobs_in(project.run("--dry-run")) == set()
    change("design/columns.py", "REGION = ", "NEW = 'new'\nREGION = ")
    assert not [job for job in jobs_in(project.run("--dry-run")) if "train" in job]
    change("storage/versions.py", "TRAINING_VERSION = ", "TRAINING_VERSION = 1 + ")
    assert jobs_in(project.run("--dry-run")) >= training()
    change("storage/versions.py", "EMBEDDING_VERSION = ", "EMBEDDING_VERSION = 1 + ")
    assert jobs_in(project.run("--dry-run")) >= embedding()


@pytest.mark.slow
def test_other_code_before_the_model_only_relinks_the_vectors(project, tmp_path):
    with (project.use_checkout(tmp_path / "checkout") / "scripts/make_stimuli.py").open(
        "a"
    ) as code:
        code.write("NEW = 1\n")
    target = "results/vectors/bert-tiny/studies/toy/Near/layer-1.safetensors"
    assert "0 of 48 sentences went through" in project.run(target)
    assert jobs_in(project.run("--dry-run", target)) == set()


@pytest.mark.slow
def test_in_a_shared_table_only_the_edited_condition_reruns(project):
    rows = [f"{name},The [subject: dog] {name} it [verb: barks]." for name in BOTH]
    project.write("studies/toy/s.csv", "\n".join(["condition,sentence", *rows]))
    project.study(stimuli="s.csv")
    targets = [f"results/sentences/studies/toy/{name}/sentences.parquet" for name in BOTH]
    project.run(*targets)
    project.write("studies/toy/s.csv", "\n".join(["condition,sentence", rows[0] + "..", rows[1]]))
    output = project.run("--dry-run", *targets)
    assert jobs_in(output) == {"make_stimuli/toy/Near"}
    assert re.search(r"input: studies/toy/s.csv.*Updated input files: [^\n]*s.csv", output, re.S)


@pytest.mark.slow
def test_only_changed_sentences_pass_through_the_model(project):
    edit_condition(project)
    output = project.run()
    assert jobs_in(output) == condition("Near")
    assert re.findall(r"(\d+ of \d+) sentences went through", output) == ["6 of 48"]
    assert set(project.table().query("condition == 'Near'")["noun"]) == {*NOUNS[1:], "pilot"}


@pytest.mark.thorough
@pytest.mark.slow
@pytest.mark.parametrize(
    "names",
    [
        ["a condition edited", "a condition added", "a layer added", "the pairs", "the formula"],
        ["the treebank", "pooling", "a seed added", "a condition removed"],
    ],
)
def test_reruns_end_with_the_tables_of_a_run_from_scratch(project, tmp_path, names):
    scratch = Project.create(tmp_path / "scratch")
    for name in names:
        for each in (project, scratch):
            CHANGES[name][0](each)
        planned = jobs_in(project.run("--dry-run"))
        assert jobs_in(project.run()) == planned
    scratch.run()
    assert_same_tables(project, scratch, rtol=1e-4)
