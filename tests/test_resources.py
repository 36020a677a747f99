from treeprobe._internal.project.project import Project
from treeprobe._internal.workflow.costs import needs, scaled


def request(model="bert-base-cased", split="dev", layer=6):
    wildcards = {"model": model, "corpus": f"treebanks/ewt/{split}", "layer": str(layer)}
    return needs(Project({}), "embed", wildcards)


def test_requests_grow_with_model_corpus_layer_and_attempt():
    memory, minutes = request()
    for larger in (request(model="bert-large-cased"), request(split="train")):
        assert larger[0] > memory
        assert larger[1] > minutes
    assert request(layer=12)[1] > minutes
    assert [scaled(1000, attempt) for attempt in (1, 2, 3)] == [1000, 2000, 4000]


def test_layers_share_passes_in_groups():
    project = Project({"sweeps": {"s": {"models": "gpt2", "layers": [2, 4, 6, 8, 10]}}})
    shared = [project.layers_in_pass("gpt2", "treebanks/ewt/dev", 6, n) for n in (None, 1, 2)]
    assert shared == [[2, 4, 6, 8, 10], [6], [6, 8]]
