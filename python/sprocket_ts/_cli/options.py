"""The commands and their options."""

import argparse
from collections.abc import Sequence
from typing import NoReturn

from .. import _core
from .models import MODELS, SAVED_MODELS

_DATA_HELP = "a .ts or ARFF file, a table, a folder of tables, or - for standard input"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see --help)\n")


def parse_options(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = _Parser(prog="sprocket-ts", description="Fast time-series classification and regression.")
    version = f"sprocket-ts {_core.VERSION} ({_core.simd_level()})"
    parser.add_argument("--version", action="version", version=version)
    commands = parser.add_subparsers(required=True, metavar="COMMAND", dest="command")

    fit = commands.add_parser("fit", help="train a model and save it")
    fit.add_argument("train", metavar="TRAIN", help=_DATA_HELP)
    fit.add_argument("-o", "--output", metavar="MODEL", required=True, help="the model file to write")
    _add_model_options(fit, list(SAVED_MODELS))

    predict = commands.add_parser("predict", help="print a CSV of labels and probabilities, or a timeline")
    predict.add_argument("model", metavar="MODEL", help="a saved model")
    predict.add_argument("data", metavar="DATA", help=_DATA_HELP)

    evaluate = commands.add_parser("evaluate", help="test a new or a saved model, and print the results")
    train_help = "training data or a saved model; without it, cylinder-bell-funnel is generated"
    evaluate.add_argument("train", metavar="TRAIN", nargs="?", help=train_help)
    evaluate.add_argument("test", metavar="TEST", nargs="?", help=_DATA_HELP)
    evaluate.add_argument("--cv", type=int, metavar="FOLDS", help="cross-validate on TRAIN, with no TEST")
    evaluate.add_argument("--json", action="store_true", help="print the results as JSON")
    _add_model_options(evaluate, list(MODELS))

    for command in (fit, predict, evaluate):
        command.add_argument("--jobs", type=int, default=-1, help="threads; default: all cores")
        _add_table_options(command)
    return parser.parse_args(arguments)


def _add_model_options(command: argparse.ArgumentParser, models: list[str]) -> None:
    group = command.add_argument_group("the model")
    group.add_argument("--model", choices=models, help="default: committee")
    group.add_argument("--regression", action="store_true", help="take the labels as numbers to predict")
    group.add_argument(
        "--class-weight", choices=["balanced"], help="let rare classes count as much as others"
    )
    group.add_argument("--seed", type=int, help="default: 0")
    group.add_argument("--lengths", choices=["own", "pad", "resample"], help="accept series of any length")
    group.add_argument("--max-memory", type=float, metavar="BYTES", help="such as 8e9; default: 4 GiB")

    group = command.add_argument_group("continuous recordings, whose label may change from step to step")
    group.add_argument("--width", type=int, metavar="STEPS", help="learn from windows of this many steps")
    group.add_argument(
        "--step", type=int, metavar="STEPS", help="how far apart they start; default: half a width"
    )


def _add_table_options(command: argparse.ArgumentParser) -> None:
    group = command.add_argument_group("tables")
    group.add_argument("--label", metavar="COLUMN", help="the labels: a name, first, last or none")
    group.add_argument("--id", metavar="COLUMN", help="what names each series: a name, first, last or none")
    group.add_argument(
        "--group", metavar="COLUMN", help="its person or machine, whose series are left out together"
    )
    group.add_argument("--sep", type=_separator, help=r"the column separator, such as ';' or '\t'")
    group.add_argument(
        "--decimal", choices=[".", ","], default=".", metavar="MARK", help="'.' (default) or ','"
    )

    group = command.add_argument_group("long tables, with one row for each time step")
    group.add_argument("--time", metavar="COLUMN", help="its time, or none if the rows are in order")
    group.add_argument(
        "--channels",
        metavar="COLUMN",
        nargs="+",
        help="default: the model's, or all that vary and are no clock",
    )


def _separator(text: str) -> str:
    """A tab is hard to type in a shell, so it has two other spellings."""
    if text in (r"\t", "tab"):
        return "\t"
    return text
