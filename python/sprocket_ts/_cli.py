"""The `sprocket-ts` command."""

import argparse
import csv
import io
import json
import os
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from . import _core
from ._baselines import NearestNeighborClassifier, QuantClassifier
from ._cli_data import Data, read_data
from ._cli_report import as_text, measure
from ._ensemble import EnsembleClassifier, EnsembleRegressor
from ._files import load
from ._models import Classifier, Model
from ._named import NAMED
from ._transformers import BY_METHOD
from .datasets import make_cbf

_SAVED: dict[str, Any] = {cls._method: cls for cls in NAMED if issubclass(cls, Classifier)}
_SAVED["ensemble"] = EnsembleClassifier
_MODELS = {**_SAVED, "quant": QuantClassifier, "nearest": NearestNeighborClassifier}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see --help)\n")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="sprocket-ts", description="Fast time-series classification and regression.")
    parser.add_argument(
        "--version", action="version", version=f"sprocket-ts {_core.VERSION} ({_core.simd_level()})"
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    fit = commands.add_parser("fit", help="train a model and save it")
    fit.add_argument("train", metavar="TRAIN", help="a .ts, ARFF or UCR file, or a long CSV")
    fit.add_argument("-o", "--output", metavar="MODEL", required=True, help="the model file to write")
    predict = commands.add_parser("predict", help="print a CSV of ids, labels and probabilities")
    predict.add_argument("model", metavar="MODEL", help="a saved model")
    predict.add_argument("data", metavar="DATA", help="a .ts, ARFF or UCR file, or a long CSV")
    evaluate = commands.add_parser("evaluate", help="train, test and print the results")
    evaluate.add_argument(
        "train", metavar="TRAIN", nargs="?", help="without files, cylinder-bell-funnel is generated"
    )
    evaluate.add_argument("test", metavar="TEST", nargs="?")
    evaluate.add_argument("--json", action="store_true", help="print the results as JSON")
    for command, models in ((fit, _SAVED), (evaluate, _MODELS)):
        group = command.add_argument_group("the model")
        group.add_argument("--model", choices=list(models), default="sprocket", help="default: sprocket")
        group.add_argument("--regression", action="store_true", help="take the labels as numbers to predict")
        group.add_argument("--seed", type=int, default=0, help="default: 0")
        group.add_argument("--lengths", choices=["pad", "resample"], help="accept series of any length")
        group.add_argument("--max-memory", type=float, metavar="BYTES", help="such as 8e9; default: 4 GiB")
    for command, run in ((fit, _fit), (predict, _predict), (evaluate, _evaluate)):
        command.set_defaults(run=run)
        group = command.add_argument_group("long CSV, with one row for each time step")
        group.add_argument("--id", metavar="COLUMN", help="which series a row belongs to")
        group.add_argument("--time", metavar="COLUMN", help="its time: a number or an ISO 8601 date")
        group.add_argument("--label", metavar="COLUMN", help="its series' label")
        group.add_argument(
            "--channels", metavar="COLUMN", nargs="+", help="default: the model's, or all others that vary"
        )
        group = command.add_argument_group("any table")
        group.add_argument("--sep", help=r"the column separator, such as ';' or '\t'")
        group.add_argument(
            "--decimal", choices=[".", ","], default=".", metavar="MARK", help="'.' (default) or ','"
        )
    return parser


def _labelled(path: str, args: argparse.Namespace, channels: list[str] | None = None) -> Data:
    if args.id and not args.label:
        raise ValueError("name the column of labels with --label")
    data = read_data(path, args, channels)
    if data.y is None:
        raise ValueError(f"{path} has no labels")
    return data


def _train(args: argparse.Namespace, data: Data) -> Any:
    model = _MODELS[args.model]()
    if data.y.dtype.kind == "f":
        if args.model not in _SAVED:
            raise ValueError(f"the targets are real numbers, and --model {args.model} only classifies")
        model = EnsembleRegressor(BY_METHOD[args.model]() if args.model in BY_METHOD else None)
    given = {"lengths": args.lengths, "max_memory": args.max_memory}
    for name, value in given.items():
        if value is not None and name not in model.get_params():
            raise ValueError(f"--model {args.model} takes no --{name.replace('_', '-')}")
    given.update(random_state=args.seed, verbose=sys.stderr.isatty())
    model.set_params(
        **{name: value for name, value in given.items() if value is not None and name in model.get_params()}
    )
    with data.naming_cases():
        return model.fit(data.X, data.y)


def _fit(args: argparse.Namespace) -> None:
    output = Path(args.output)
    if not output.parent.is_dir():
        raise ValueError(f"there is no folder {output.parent} to save the model in")
    if output.exists() and output.samefile(args.train):
        raise ValueError("the model would overwrite the training data; give -o another path")
    data = _labelled(args.train, args)
    model = _train(args, data).set_params(verbose=False)
    model.save(output, channel_names=data.channels)
    kind = f"{len(model.classes_)} classes" if isinstance(model, Classifier) else "regression"
    channels = ", ".join(data.channels) if data.channels else model.n_channels_
    print(f"saved {output}: {args.model}, {len(data.ids)} cases, {kind}, channels: {channels}")
    if data.unused:
        print("columns not used:", ", ".join(data.unused))


def _cell(value: Any) -> str:
    """Users' text, with an apostrophe before it where a spreadsheet would run it as a formula."""
    text = str(value)
    is_number = text.removeprefix("-").replace(".", "", 1).isdigit()
    return f"'{text}" if text.lstrip().startswith(tuple("=+-@")) and not is_number else text


def _predict(args: argparse.Namespace) -> None:
    model = load(args.model)
    if not isinstance(model, Model):
        raise ValueError(f"{args.model} holds a transformer, which does not predict")
    args.label = None
    data = read_data(args.data, args, model.channel_names_)
    if data.channels and model.n_channels_ > 1 and not (model.channel_names_ or args.channels):
        raise ValueError(f"{args.model} has no channel names; list the columns in its order with --channels")
    model.set_params(verbose=sys.stderr.isatty())
    with data.naming_cases():
        values = model.predict_proba(data.X) if isinstance(model, Classifier) else model.predict(data.X)
    if isinstance(model, Classifier):
        names, labels = (
            ["label", *(f"p_{label}" for label in model.classes_)],
            model.classes_[values.argmax(axis=1)],
        )
        rows = [[_cell(label), *(f"{p:.6g}" for p in row)] for label, row in zip(labels, values, strict=True)]
    else:
        rows = values.reshape(len(values), -1).tolist()
        names = ["value"] if len(rows[0]) == 1 else [f"value_{target}" for target in range(len(rows[0]))]
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["id", *names])
    writer.writerows([_cell(name), *row] for name, row in zip(data.ids, rows, strict=True))


def _evaluate(args: argparse.Namespace) -> None:
    if args.train is None:
        train, test = (
            Data("cylinder-bell-funnel", *make_cbf(n, random_state=n), np.arange(n)) for n in (60, 900)
        )
    elif args.test is None:
        raise ValueError("give both TRAIN and TEST, or neither")
    else:
        train = _labelled(args.train, args)
        args.regression = train.y.dtype.kind == "f"
        test = _labelled(args.test, args, train.channels)
        if test.y.dtype.kind == "f" and not args.regression:
            raise ValueError(
                f"{args.train} has classes, but {args.test} has real targets; pass --regression if both do"
            )
        if not args.regression and not np.isin(test.y, train.y).any():
            raise ValueError(f"no label of {args.test}, such as {str(test.y[0])!r}, is in {args.train}")
        if test.channels and len(test.channels) > 1 and not (train.channels or args.channels):
            raise ValueError(
                f"{args.train} has no channel names; list the columns in its order with --channels"
            )
    start = time.perf_counter()
    model = _train(args, train)
    fitted = time.perf_counter()
    with test.naming_cases():
        output = model.predict_proba(test.X) if hasattr(model, "classes_") else model.predict(test.X)
    seconds = {"fit_seconds": fitted - start, "predict_seconds": time.perf_counter() - fitted}
    sizes = {"train_cases": len(train.ids), "test_cases": len(test.ids)}
    results = {"data": train.name, "model": args.model, "simd": _core.simd_level(), **sizes, **seconds}
    results.update(measure(test.y, output, getattr(model, "classes_", None)))
    print(json.dumps(results, indent=2) if args.json else as_text(results))


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command, and returns its exit status."""
    args = _parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as head, has what it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    except (MemoryError, OSError, TypeError, ValueError, csv.Error) as error:
        message = (
            f"{error.filename}: {error.strerror}"
            if isinstance(error, OSError) and error.filename
            else str(error)
        )
        print("sprocket-ts:", " ".join(message.splitlines()), file=sys.stderr)
        return 1
    return 0
