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
from ._baselines import NearestNeighborClassifier
from ._cli_data import Data, read_data
from ._cli_errors import OPTIONS, CommandError, one_line
from ._cli_report import as_text, measure_classes, measure_values, print_classes, print_values
from ._committee import CommitteeClassifier, CommitteeRegressor
from ._ensemble import EnsembleClassifier, EnsembleRegressor
from ._files import load
from ._models import Classifier, Model
from ._named import named_models
from ._transformer_base import transformer_class
from .datasets import make_cbf

# The choices of --model: those that can be saved, and all.
_SAVED: dict[str, Any] = {
    "committee": CommitteeClassifier,
    "ensemble": EnsembleClassifier,
    **named_models(Classifier),
}
_MODELS = {**_SAVED, "nearest": NearestNeighborClassifier}

_DATA_HELP = "a .ts, ARFF or UCR file, or a long CSV"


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
    except (CommandError, MemoryError, OSError, TypeError, ValueError, csv.Error) as error:
        print("sprocket-ts:", one_line(error), file=sys.stderr)
        return 1
    return 0


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see --help)\n")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="sprocket-ts", description="Fast time-series classification and regression.")
    version = f"sprocket-ts {_core.VERSION} ({_core.simd_level()})"
    parser.add_argument("--version", action="version", version=version)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    fit = commands.add_parser("fit", help="train a model and save it")
    fit.set_defaults(run=_fit)
    fit.add_argument("train", metavar="TRAIN", help=_DATA_HELP)
    fit.add_argument("-o", "--output", metavar="MODEL", required=True, help="the model file to write")
    _add_model_options(fit, list(_SAVED))
    _add_table_options(fit)

    predict = commands.add_parser("predict", help="print a CSV of ids, labels and probabilities")
    predict.set_defaults(run=_predict)
    predict.add_argument("model", metavar="MODEL", help="a saved model")
    predict.add_argument("data", metavar="DATA", help=_DATA_HELP)
    _add_table_options(predict)

    evaluate = commands.add_parser("evaluate", help="train, test and print the results")
    evaluate.set_defaults(run=_evaluate)
    evaluate.add_argument(
        "train", metavar="TRAIN", nargs="?", help="without files, cylinder-bell-funnel is generated"
    )
    evaluate.add_argument("test", metavar="TEST", nargs="?")
    evaluate.add_argument("--json", action="store_true", help="print the results as JSON")
    _add_model_options(evaluate, list(_MODELS))
    _add_table_options(evaluate)
    return parser


def _add_model_options(command: argparse.ArgumentParser, models: list[str]) -> None:
    group = command.add_argument_group("the model")
    group.add_argument("--model", choices=models, default="committee", help="default: committee")
    group.add_argument("--regression", action="store_true", help="take the labels as numbers to predict")
    group.add_argument("--seed", type=int, default=0, help="default: 0")
    group.add_argument("--lengths", choices=["own", "pad", "resample"], help="accept series of any length")
    group.add_argument("--max-memory", type=float, metavar="BYTES", help="such as 8e9; default: 4 GiB")


def _add_table_options(command: argparse.ArgumentParser) -> None:
    group = command.add_argument_group("long CSV, with one row for each time step")
    group.add_argument("--id", metavar="COLUMN", help="which series a row belongs to")
    group.add_argument("--time", metavar="COLUMN", help="its time: a number or an ISO 8601 date")
    group.add_argument("--label", metavar="COLUMN", help="its series' label")
    group.add_argument(
        "--channels", metavar="COLUMN", nargs="+", help="default: the model's, or all others that vary"
    )
    group = command.add_argument_group("any table")
    group.add_argument("--sep", type=_separator, help=r"the column separator, such as ';' or '\t'")
    group.add_argument(
        "--decimal", choices=[".", ","], default=".", metavar="MARK", help="'.' (default) or ','"
    )


def _separator(text: str) -> str:
    """A tab is hard to type in a shell, so it has two other spellings."""
    if text in (r"\t", "tab"):
        return "\t"
    return text


def _read_labelled(path: str, args: argparse.Namespace, model_channels: list[str] | None = None) -> Data:
    if args.id and not args.label:
        raise CommandError("name the column of labels with --label")
    data = read_data(path, args, model_channels)
    if data.y is None:
        raise CommandError(f"{path} has no labels")
    return data


def _check_channel_order(data: Data, known: list[str] | None, source: str, args: argparse.Namespace) -> None:
    """Refuses to guess the order of a long table's channels when `source` has no names for them."""
    has_several = data.channels is not None and len(data.channels) > 1
    if has_several and not known and not args.channels:
        raise CommandError(f"{source} has no channel names; list the columns in its order with --channels")


def _new_model(name: str, regression: bool) -> Any:
    if not regression:
        return _MODELS[name]()
    if name in ("quant", "nearest"):
        raise CommandError(f"the targets are real numbers, and --model {name} only classifies")
    if name == "committee":
        return CommitteeRegressor()
    if name == "ensemble":
        return EnsembleRegressor()
    return EnsembleRegressor(transformer_class(name)())


def _train(args: argparse.Namespace, data: Data) -> Any:
    model = _new_model(args.model, data.has_real_targets())
    known = model.get_params(deep=False)
    for name in ("lengths", "max_memory"):
        value = getattr(args, name)
        if value is None:
            continue
        if name not in known:
            raise CommandError(f"--model {args.model} takes no {OPTIONS[name]}")
        model.set_params(**{name: value})
    if "random_state" in known:
        model.set_params(random_state=args.seed)
    model.set_params(verbose=sys.stderr.isatty())
    with data.naming_cases():
        return model.fit(data.X, data.y)


def _fit(args: argparse.Namespace) -> None:
    output = Path(args.output)
    if not output.parent.is_dir():
        raise CommandError(f"there is no folder {output.parent} to save the model in")
    if output.exists() and output.samefile(args.train):
        raise CommandError("the model would overwrite the training data; give -o another path")
    data = _read_labelled(args.train, args)
    model = _train(args, data)
    model.set_params(verbose=False)
    model.save(output, channel_names=data.channels)

    kind = f"{len(model.classes_)} classes" if isinstance(model, Classifier) else "regression"
    channels = ", ".join(data.channels) if data.channels else model.n_channels_
    print(f"saved {output}: {args.model}, {len(data.ids)} cases, {kind}, channels: {channels}")
    if data.unused:
        print("columns not used:", ", ".join(data.unused))


def _outputs(model: Any, data: Data) -> Any:
    """A classifier's probabilities, or a regressor's predictions."""
    with data.naming_cases():
        if hasattr(model, "classes_"):
            return model.predict_proba(data.X)
        return model.predict(data.X)


def _predict(args: argparse.Namespace) -> None:
    model = load(args.model)
    if not isinstance(model, Model):
        raise CommandError(f"{args.model} holds a transformer, which does not predict")
    args.label = None  # It is allowed, so that the options of `fit` can be used again.
    data = read_data(args.data, args, model.channel_names_)
    if model.n_channels_ > 1:
        _check_channel_order(data, model.channel_names_, args.model, args)
    model.set_params(verbose=sys.stderr.isatty())
    outputs = _outputs(model, data)
    if isinstance(model, Classifier):
        print_classes(data.ids, outputs, model.classes_)
    else:
        print_values(data.ids, outputs)


def _generated(cases: int) -> Data:
    X, y = make_cbf(cases, random_state=cases)
    return Data("cylinder-bell-funnel", X, y, np.arange(cases))


def _train_and_test(args: argparse.Namespace) -> tuple[Data, Data]:
    if args.train is None:
        return _generated(60), _generated(900)
    if args.test is None:
        raise CommandError("give both TRAIN and TEST, or neither")
    train = _read_labelled(args.train, args)
    args.regression = train.has_real_targets()  # so that whole numbers in TEST are targets too
    test = _read_labelled(args.test, args, train.channels)
    if not args.regression:
        _check_test_classes(train, test)
    _check_channel_order(test, train.channels, args.train, args)
    return train, test


def _check_test_classes(train: Data, test: Data) -> None:
    if test.has_real_targets():
        raise CommandError(
            f"{train.name} has classes, but {test.name} has real targets; pass --regression if both do"
        )
    if not np.isin(test.y, train.y).any():
        raise CommandError(f"no label of {test.name}, such as {str(test.y[0])!r}, is in {train.name}")


def _evaluate(args: argparse.Namespace) -> None:
    train, test = _train_and_test(args)
    started = time.perf_counter()
    model = _train(args, train)
    fitted = time.perf_counter()
    outputs = _outputs(model, test)
    predicted = time.perf_counter()

    results = {
        "data": train.name,
        "model": args.model,
        "simd": _core.simd_level(),
        "train_cases": len(train.ids),
        "test_cases": len(test.ids),
        "fit_seconds": fitted - started,
        "predict_seconds": predicted - fitted,
    }
    if train.has_real_targets():
        results.update(measure_values(test.y, outputs))
    else:
        results.update(measure_classes(test.y, outputs, model.classes_))
    if args.json:
        print(json.dumps(results, indent=2))
    else:
        print(as_text(results))
