"""`treeprobe train` beside a bare forward pass, and how often each probe finds a long wh-edge."""

import os

import material
from baselines import CutModel
from measuring import Options, command, seconds, show

from treeprobe import Prober
from treeprobe._internal.api.training import treebank_files
from treeprobe._internal.inputs.stimuli import stimuli_of
from treeprobe._internal.inputs.treebank_selection import read_split
from treeprobe._internal.language.constructions import fronted_wh_edges
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.project.config import SPLITS
from treeprobe._internal.project.probes import read_header, shipped_probes
from treeprobe._internal.project.project import Project
from treeprobe._internal.project.stage_settings import reading_of

WH_QUESTIONS = 600
Edges = list[tuple[Sentence, tuple[int, int]]]


def train(options: Options) -> None:
    files = [material.ewt_file(options, split) for split in SPLITS]
    treebank = [
        word
        for flag, file in zip(("--treebank", "--dev", "--test"), files, strict=True)
        for word in (flag, file)
    ]
    sentences = [each for split in SPLITS for each in material.ewt(options, split)]
    os.environ["TREEPROBE_CACHE"] = str(options.scratch / "cache")
    for name in ("gpt2", "bert-base-cased"):
        folder, encoding = material.model(name)
        output = options.scratch / f"{name}.safetensors"
        call = "train", name, *treebank, "--device", options.device, "--output", output
        (first, peak), (second, _) = command(*call), command(*call)
        header = read_header(output)
        layer, uuas = header["encoding"].layer, header["dev_score"]["uuas"]
        plain = CutModel(folder, layer, options.device, bool(encoding.start_token))
        bare = seconds(lambda: plain.states(sentences))  # noqa: B023
        show(f"{name}: its layer, and its dev UUAS", f"{layer}, {uuas:.1%}")
        show("  the whole call; transformers to that layer", f"{first:.0f} s; {bare:.0f} s")
        show("  their ratio", f"{first / bare:.2f}", "2")
        show("  peak memory", f"{peak:.1f} GB", "4 GB")
        show("  the same call again", f"{second:.1f} s")


def marked(sentence: Sentence) -> str:
    """A mark around each word keeps the treebank's word breaks."""
    words = enumerate(zip(sentence.words, sentence.spaced, strict=True))
    return "".join(f"{' ' * gap}[w{at}: {word}]" for at, (word, gap) in words)


def wh_edges(options: Options) -> None:
    project = Project({})
    study, questions = project.study("filler-gap"), project.treebank("childes-questions").parts[0]
    gaps = stimuli_of(study.sources["what_gap"], reading_of(study), "what_gap").expand()
    held_out = [
        each
        for split in SPLITS[1:]
        for each in read_split(treebank_files(questions, split), questions.reading(split))[0]
    ]
    sets: dict[str, Edges] = {
        "CHILDES": [
            (each, (word, head))
            for each in held_out
            for word, head, clauses in fronted_wh_edges(each)
            if clauses
        ],
        "wh-complements": [
            (each, (each.targets["wh"], each.targets["verb"]))
            for each in material.sample(material.wh_sentences(), WH_QUESTIONS)
        ],
        "filler-gap": [(each, (each.targets["comp"], each.targets["verb"])) for each in gaps],
    }
    print("  " + "; ".join(f"{name}: {len(own)} edges" for name, own in sets.items()))
    for path, header in shipped_probes().items():
        is_english = header["treebank"]["name"].startswith("ewt")
        if header["task"] == "distance" and is_english and not header["seed"]:
            prober, shares = Prober(probe=path, device=options.device), []
            for own in sets.values():
                parses = prober.parse([marked(sentence) for sentence, _ in own])
                found = [edge in parse.edges for (_, edge), parse in zip(own, parses, strict=True)]
                shares.append(f"{sum(found) / len(found):.0%}")
            show(path.stem.partition("-rank")[0], "; ".join(shares))
