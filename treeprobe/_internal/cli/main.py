"""The `treeprobe` command. A subcommand's module is imported only when it runs."""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from treeprobe import __version__
from treeprobe._internal.design import defaults
from treeprobe._internal.design.objectives import Loss, Task
from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.running.job_log import explain_os_error
from treeprobe._internal.storage.encoding import Device, Precision


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="treeprobe",
        description="Test whether a language model is sensitive to a syntactic contrast.",
    )
    parser.add_argument("--version", action="version", version=f"treeprobe {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def add(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary)

    init = add("init", "Make a project with an example study, or one from your materials.")
    init.add_argument("folder", type=Path, metavar="DIR")
    init.add_argument(
        "--from", dest="source", type=Path, metavar="FILE",
        help="a table, a SyntaxGym suite or a BLiMP file; or a suite in the catalog",
    )  # fmt: skip
    layout = init.add_argument_group(
        "how to read a table",
        "Try without these first. If the layout is in doubt, init shows the flags that settle it.",
        argument_default=argparse.SUPPRESS,
    )
    for flag, text in (
        ("--sentence", "the column that holds each row's sentence"),
        ("--condition", "the column that names each row's condition"),
        ("--item", "the column that says which rows belong together; '' if none does"),
    ):
        layout.add_argument(flag, metavar="COLUMN", help=text)
    for flag, text in (
        ("--regions", "the columns that make up each row's sentence, in order"),
        ("--factors", "the columns whose combinations are the conditions"),
        ("--fill-down", "the columns in which an empty cell means the one above it"),
        ("--conditions", "the columns that each hold one condition's sentence; "
         "NAME=COLUMN+COLUMN puts a condition's sentence together from several"),
    ):  # fmt: skip
        layout.add_argument(flag, action="extend", nargs="+", metavar="COLUMN", help=text)
    layout.add_argument("--subitems", action="store_true", help="take 1a and 1b as item 1")
    layout.add_argument(
        "--leave-out", action="append", metavar="COLUMN=VALUE",
        help="leave out these rows, such as condition=filler; COLUMN= means an empty cell. "
        "It may be repeated.",
    )  # fmt: skip

    add("run", "Run the studies of the project in this folder, and print their verdicts.")

    check = add("check", "Check a study, a stimulus file, a suite or a treebank, without a model.")
    check.add_argument("path", type=Path, metavar="PATH")

    fit = add("fit", "Fit a mixed model to a CSV, TSV, xlsx, Parquet or Ibex table.")
    fit.set_defaults(sheet="")
    fit.add_argument("table", type=Path, metavar="TABLE")
    fit.add_argument("--formula", required=True, help="in lme4 syntax")
    fit.add_argument(
        "--reference", action="append", default=[], metavar="COLUMN=LEVEL",
        help="a factor's reference level, or a binomial response's failure (default: the first "
        "in alphabetical order); it makes a column of numbers a factor",
    )  # fmt: skip
    fit.add_argument(
        "--where", action="append", default=[], metavar="CONDITION",
        help="fit only these rows: pair=wh-verb, or in R's syntax, 'rt < 2000 & group != \"a\"'",
    )  # fmt: skip
    fit.add_argument(
        "--missing", action="append", default=[], metavar="CODE",
        help="a code for a missing value, such as null or -99; once for each code",
    )  # fmt: skip
    fit.add_argument("--family", choices=("gaussian", "binomial"), default="gaussian")
    fit.add_argument("--coding", choices=("simple", "treatment", "sum"), default=defaults.CODING)
    fit.add_argument("--ml", action="store_true", help="fit by maximum likelihood, not REML")
    fit.add_argument(
        "--against", default="", metavar="FORMULA",
        help="compare with this model, by AIC and a likelihood-ratio test",
    )  # fmt: skip
    fit.add_argument(
        "--means", default="", metavar="FACTOR",
        help="give this factor's marginal means and their pairwise differences",
    )  # fmt: skip
    fit.add_argument(
        "--at", action="append", default=[], metavar="COLUMN=VALUE",
        help="where to take the means (default: numbers at their mean, factors averaged)",
    )  # fmt: skip
    fit.add_argument(
        "--slopes", default="", metavar="COLUMN",
        help="give this number's slope at each level of the --means factor",
    )  # fmt: skip
    for command in (check, fit):
        command.add_argument("--json", dest="as_json", action="store_true", help="print JSON")
        command.set_defaults(decimal="auto")
    for options in (layout, fit):
        options.add_argument("--sheet", metavar="NAME", help="which sheet of a workbook")
    for options in (layout, check, fit):
        options.add_argument(
            "--decimal", choices=("auto", "point", "comma"),
            help="a table's decimal mark, where it is ambiguous",
        )  # fmt: skip

    parse = add("parse", "Parse sentences, one per line.")
    parse.add_argument("file", type=Path, nargs="?", metavar="FILE", help="default: standard input")
    formats = parse.add_mutually_exclusive_group()
    for name, text in (("json", "JSON"), ("conllu", "CoNLL-U"), ("latex", "tikz-dependency")):
        formats.add_argument(
            f"--{name}", dest="style", action="store_const", const=name, help=f"print {text}"
        )
    parse.add_argument("--pictures", type=Path, metavar="DIR", help="save PDF and PNG figures here")
    parse.add_argument("--model", help=f"default: {defaults.MODEL}, or that of the given probes")
    parse.add_argument(
        "--distance-probe", type=Path, metavar="FILE", help="or a shipped one's name"
    )
    parse.add_argument("--depth-probe", type=Path, metavar="FILE")
    parse.add_argument("--label-probe", type=Path, metavar="FILE")
    parse.add_argument("--device", choices=get_args(Device), default="auto")

    train = add("train", "Find a model's best layer, and train a probe there.")
    train.add_argument("model", metavar="MODEL", help="a hub id, a name such as gpt2, or a folder")
    train.add_argument(
        "--treebank", metavar="NAME",
        help="or a folder or file in CoNLL-U (default: ewt, or one that suits --language)",
    )  # fmt: skip
    train.add_argument("--dev", type=Path, metavar="FILE", help="default: a tenth of the treebank")
    train.add_argument("--test", type=Path, metavar="FILE")
    train.add_argument(
        "--layers", type=int, nargs="+", metavar="N", help="those to choose from (default: all)"
    )
    train.add_argument("--loss", choices=get_args(Loss), help="default: l1, the paper's")
    train.add_argument(
        "--tasks", choices=get_args(Task), nargs="+", default=[],
        help="the probes to train besides the distance probe",
    )  # fmt: skip
    train.add_argument("--rank", type=int, help=f"default: {defaults.RANK}")
    train.add_argument("--seed", type=int, help="default: 0")
    train.add_argument("--device", choices=get_args(Device))
    train.add_argument("--precision", choices=get_args(Precision))
    train.add_argument(
        "--output", type=Path, default=Path(), metavar="FILE",
        help="where to save the probe (default: this folder)",
    )  # fmt: skip
    train.add_argument("--figure", type=Path, metavar="FILE", help="draw the layers' scores here")
    for command in (init, parse, train):
        command.add_argument("--language", metavar="CODE", help="an ISO 639 code, such as de")

    gpu = add("check-gpu", "Test a GPU against the CPU and time it, with no network or model.")
    gpu.add_argument("--device", choices=get_args(Device), default="cuda")
    gpu.add_argument("--small", action="store_true", help="narrow models of few layers, in seconds")

    convert = add("import-probe", "Convert a .params probe from Hewitt and Manning's code.")
    convert.add_argument("source", type=Path, metavar="PARAMS")
    convert.add_argument("output", type=Path, metavar="OUTPUT")
    convert.add_argument("--task", choices=("distance", "depth"), required=True)
    convert.add_argument("--layer", type=int, required=True, help="as the original code counts")
    convert.add_argument("--model", default=defaults.MODEL, help="default: %(default)s")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for a terminal that lacks a letter
    words = list(sys.argv[1:] if argv is None else argv)
    if words[:1] == ["run"]:
        options = {"command": "run", "arguments": words[1:]}
    else:
        options = vars(build_parser().parse_args(words))
    name = str(options.pop("command")).replace("-", "_")
    try:
        return int(importlib.import_module(f"treeprobe._internal.cli.{name}").main(**options))
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except TreeprobeError as error:
        print(f"Error: {error}", file=sys.stderr)
    except OSError as error:
        print(f"Error: {explain_os_error(error)}", file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    return 1
