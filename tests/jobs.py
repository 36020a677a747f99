"""The jobs of the small project, as a dry run lists them."""

from support import NOUNS, condition_file

CHECK = {"check_design/toy"}
REPORT = {"report_study/toy"}
FIT = {"fit_models/toy"} | REPORT
SUMMARIES = {"collect_distances/toy"} | FIT
BOTH = ("Near", "Behind")


def scoring(conditions=BOTH, model="bert-tiny", layer=1, seed=0):
    name = f"{model}.toy.distance-layer{layer}-rank16-seed{seed}"
    is_first = (model, layer, seed) == ("bert-tiny", 1, 0)
    rule, name = ("score_pairs", name) if is_first else ("score_model", model)
    return {f"{rule}/toy/{condition}/{name}" for condition in conditions} | SUMMARIES


def training(model="bert-tiny", layer=1, seed=0):
    return {f"train_probe/{model}/toy/distance/{layer}/16/{seed}"} | scoring(
        BOTH, model, layer, seed
    )


def embedding(model="bert-tiny", layer=1):
    corpora = ["treebanks/toy/train", "treebanks/toy/dev", *(f"studies/toy/{c}" for c in BOTH)]
    return {f"embed/{model}/{corpus}/{layer}" for corpus in corpora} | training(model, layer)


def condition(name):
    return (
        {f"make_stimuli/toy/{name}", f"embed/bert-tiny/studies/toy/{name}/1"}
        | scoring([name])
        | CHECK
    )


EVALUATION = {"evaluate_probe/toy/bert-tiny/toy/distance/1/16/0"}


def edit_condition(project):
    project.write("studies/toy/Near.yaml", condition_file("near the dog", [*NOUNS[1:], "pilot"]))
