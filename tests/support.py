"""Small corpora, and a small project that the workflow tests run as a user would."""

import io
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, redirect_stderr
from dataclasses import dataclass, field
from http.server import ThreadingHTTPServer
from pathlib import Path

import pandas as pd
import pytest
import yaml

ROOT = Path(__file__).parents[1]
TREEBANKS = ROOT.parent / "shared" / "treebanks"
NOUNS = "chef teacher student dog cat doctor child farmer".split()
VERBS = "sees likes helps follows finds calls".split()


def need(available, what):
    """Skip without `what`, except in CI, which installs it."""
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def rscript(folder, *arguments):
    need(shutil.which("Rscript"), "Debian's r-cran-lmertest and r-cran-emmeans")
    done = subprocess.run(["Rscript", *arguments], cwd=folder, capture_output=True, text=True)
    assert not done.returncode, done.stderr
    return done.stdout


@contextmanager
def serving(handler):
    """The address of an HTTP server on loopback."""
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@contextmanager
def warning(pattern):
    with redirect_stderr(io.StringIO()) as printed:
        yield
    assert re.search(f"Warning: .*{pattern}", printed.getvalue()), printed.getvalue()


def shared_treebank(name):
    found = list(TREEBANKS.glob(f"*/{name}.conllu"))
    return found[0] if found else pytest.skip(f"needs ../shared/treebanks/*/{name}.conllu")


def row(index, word, head, upos="NOUN", xpos="_", relation="dep", misc="_"):
    return f"{index}\t{word}\t_\t{upos}\t{xpos}\t_\t{head}\t{relation}\t_\t{misc}\n"


def toy_treebank(count, seed):
    """CoNLL-U from a model-written grammar: noun phrase, verb, noun phrase, full stop."""
    draw, text = random.Random(seed), ""

    def phrase(start, head, relation):
        noun = start + 1 + (has_adjective := draw.random() < 0.5)
        words = [("the", noun, "DET", "det"), ("old", noun, "ADJ", "amod")][: 1 + has_adjective]
        words.append((draw.choice(NOUNS), head, "NOUN", relation))
        if draw.random() < 0.4:
            words += [("near", noun + 3, "ADP", "case"), ("the", noun + 3, "DET", "det")]
            words.append((draw.choice(NOUNS), noun, "NOUN", "nmod"))
        return words

    for _ in range(count):
        words = phrase(1, None, "nsubj")
        verb = len(words) + 1
        words += [(draw.choice(VERBS), 0, "VERB", "root"), *phrase(verb + 1, None, "obj")]
        for index, (word, head, tag, relation) in enumerate(
            [*words, (".", None, "PUNCT", "punct")]
        ):
            text += row(index + 1, word, verb if head is None else head, tag, relation=relation)
        text += "\n"
    return text


def random_heads(draw, size):
    order = draw.permutation(size).tolist()
    heads = [-1] * size
    for position, word in enumerate(order[1:], start=1):
        heads[word] = order[draw.integers(position)]
    return heads


def condition_file(between, nouns=NOUNS):
    return (
        f'text: "The [subject: {{noun}}] {between} [verb: {{verb}}] the [object: cat]."\n'
        f"slots:\n  noun: [{', '.join(nouns)}]\n  verb: [{', '.join(VERBS)}]\n"
    )


@dataclass
class Project:
    folder: Path
    environment: dict = field(default_factory=dict)
    command: tuple = (sys.executable, "-m", "treeprobe", "run")

    @classmethod
    def create(cls, folder):
        project = cls(folder)
        project.write("train.conllu", toy_treebank(200, 0))
        project.write("dev.conllu", toy_treebank(40, 1))
        config = {
            "studies": ["toy"],
            "treebanks": {"toy": {"train": "train.conllu", "dev": "dev.conllu"}},
            "training": {"epochs": 10, "learning_rate": 0.01},
        }
        study = {
            "conditions": ["Near", "Behind"],
            "pairs": {"subject-verb": {"words": ["subject", "verb"]}},
            "probes": [{"model": "bert-tiny", "layers": [1], "treebank": "toy", "rank": 16}],
            "analysis": {"formula": "squared_distance ~ condition + (1 | verb)", "filter": False},
        }
        project.write("config.yaml", yaml.safe_dump(config))
        project.write("studies/toy/study.yaml", yaml.safe_dump(study, sort_keys=False))
        project.write("studies/toy/Near.yaml", condition_file("near the dog"))
        project.write("studies/toy/Behind.yaml", condition_file("behind the dog"))
        return project

    def copy(self, folder):
        subprocess.run(["cp", "-a", self.folder, folder], check=True)  # with dates and links
        return Project(folder)

    def use_checkout(self, folder):
        """Run with a copy of treeprobe's own code, which the test may change."""
        for part in ("treeprobe", "scripts", "rules", "envs", "profiles"):
            shutil.copytree(ROOT / part, folder / part, copy_function=shutil.copy)
        shutil.copy(ROOT / "Snakefile", folder)
        self.environment = {"PYTHONPATH": str(folder)}
        return folder

    def use_as_module(self, options=""):
        self.write(
            "Snakefile",
            'from treeprobe.plan.paths import WORKFLOW\nconfigfile: "config.yaml"\n'
            'rule mine:\n    input: "results/studies/toy/coefficients.parquet"\n'
            '    output: "copy"\n    shell: "cp {input} {output}"\n'
            'module treeprobe:\n    snakefile: str(WORKFLOW / "Snakefile")\n    config: config\n'
            f"{options}use rule * from treeprobe as treeprobe_*\n",
        )
        self.command = (sys.executable, "-m", "snakemake", "--cores=2")

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text, encoding="utf-8")

    def update(self, name, **values):
        content = yaml.safe_load((self.folder / name).read_text(encoding="utf-8"))
        self.write(name, yaml.safe_dump(content | values, sort_keys=False))

    def study(self, **values):
        self.update("studies/toy/study.yaml", **values)

    def config(self, **values):
        self.update("config.yaml", **values)

    def start(self, *arguments):
        return subprocess.Popen(
            [*self.command, *arguments], cwd=self.folder, env=os.environ | self.environment,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, start_new_session=True,
        )  # fmt: skip

    def run(self, *arguments, fails=False):
        process = self.start(*arguments)
        output = process.communicate()[0]
        assert bool(process.returncode) == fails, output
        assert "Traceback" not in output, output
        return output

    def table(self, name="distances", study="toy"):
        return pd.read_parquet(self.folder / f"results/studies/{study}/{name}.parquet")


def jobs_in(output):
    """The jobs that a run or a dry run lists, each named by its log."""
    return set(re.findall(r"^\s+log: results/logs/(.+)\.log$", output, re.MULTILINE))


def assert_same_tables(first, second, added=None, **tolerance):
    """`added` has, by table, the columns that only the first project has."""
    for name in ("distances", "coefficients"):
        options = tolerance or {"check_exact": True}
        shared = first.table(name).drop(columns=(added or {}).get(name, []))
        pd.testing.assert_frame_equal(shared, second.table(name), **options)


def shared_fault(name):
    path = ROOT.parent / "shared" / "faults" / name
    return path if path.exists() else pytest.skip("needs ../shared/faults")


def kill_when(project, has_happened):
    process, deadline = project.start(), time.monotonic() + 180
    while not has_happened():
        assert process.poll() is None
        assert time.monotonic() < deadline
        time.sleep(0.002)
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
