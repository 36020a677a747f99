"""Probes and vectors in the formats of Hewitt and Manning's code."""

from collections import OrderedDict

import h5py
import numpy as np
import pandas as pd
import pytest
import torch
import transformers

from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.inputs.markup import parse_sentence
from treeprobe._internal.inputs.treebank import read_treebank
from treeprobe._internal.language.dependency_trees import tree_depths
from treeprobe._internal.probes.imported import import_vectors
from treeprobe._internal.storage.encoding import Encoding

IMPORT = ("--task", "distance", "--layer", "0", "--model", "bert-tiny")


@pytest.mark.slow
def test_an_imported_probe_scores_a_study_by_the_originals_conventions(project, hub_model, cli):
    matrix = torch.randn(128, 32, generator=torch.manual_seed(0)) / 20
    params = project.folder / "predictor.params"
    torch.save(OrderedDict(proj=matrix), params, _use_new_zipfile_serialization=False)
    cli("import-probe", params, project.folder / "studies/toy/old.safetensors", *IMPORT)
    project.study(probes=[{"file": "old.safetensors"}], conditions=["Near"])
    project.write("studies/toy/Near.yaml", 'text: "the [subject: chef\'s] dog [verb: barks]"')
    project.run("results/studies/toy/distances.parquet")

    folder = hub_model("bert-tiny")[0]
    tokens = ["[CLS]", "the", "chef", "##'", "##s", "dog", "bark", "##s", "[SEP]"]
    ids = torch.tensor(
        [transformers.AutoTokenizer.from_pretrained(folder).convert_tokens_to_ids(tokens)]
    )
    model = transformers.AutoModel.from_pretrained(folder)
    first_block = model(
        ids, token_type_ids=torch.ones_like(ids), output_hidden_states=True
    ).hidden_states[1][0]
    expected = ((first_block[2:5].mean(0) - first_block[6:8].mean(0)) @ matrix).square().sum()
    [row] = project.table().itertuples()
    assert (row.layer, row.squared_distance) == (1, pytest.approx(expected.item(), rel=1e-4))


def test_a_params_file_cannot_run_code(tmp_path, cli):
    class Payload:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    torch.save({"proj": Payload()}, tmp_path / "p")
    assert "plain tensors" in cli(
        "import-probe", tmp_path / "p", tmp_path / "o", *IMPORT, fails=True
    )
    assert [path.name for path in tmp_path.iterdir()] == ["p"]


@pytest.mark.thorough
@pytest.mark.slow
def test_hdf5_vectors_can_be_swept(project):
    draw = np.random.default_rng(0)
    for split in ("train", "dev"):
        with h5py.File(project.folder / f"{split}.hdf5", "w") as file:
            for index, sentence in enumerate(read_treebank(project.folder / f"{split}.conllu")):
                vectors = draw.normal(size=(2, len(sentence.words), 8))
                vectors[1, :, 0] = np.sqrt(tree_depths(sentence.heads))  # only layer 1 knows
                file[str(index)] = vectors
    project.config(
        models={"elmo": {"hdf5": {"toy/train": "train.hdf5", "toy/dev": "dev.hdf5"}}},
        sweeps={"s": {"models": "elmo", "treebank": "toy", "ranks": 4, "tasks": "depth"}},
    )
    project.run()
    scores = pd.read_csv(project.folder / "results/sweeps/s/tables/scores.csv")
    by_layer = scores.set_index("layer")["root_accuracy"]
    assert by_layer[0] < 0.5 < 0.95 < by_layer[1]


def test_hdf5_vectors_of_pieces_are_refused(tmp_path):
    with h5py.File(tmp_path / "v.hdf5", "w") as file:
        file["0"] = np.zeros((3, 5, 8))
    sentences = [parse_sentence("dogs bark", "line 1")]
    with pytest.raises(TreeprobeError, match=r"dataset 0: expected the shape \(3, 2, 8\)"):
        import_vectors(tmp_path / "v.hdf5", sentences, Encoding("e", ""), "float32", tmp_path / "o")
