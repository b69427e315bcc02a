"""The `evaluate` command: of a new model on a test set or by cross-validation, or of a saved one."""

import argparse
import json
import time
from typing import Any

import numpy as np
from sklearn.model_selection import GroupKFold, KFold, StratifiedGroupKFold, StratifiedKFold

from .. import _core
from .._input import Array
from .._windowed import WindowedClassifier
from ..datasets import make_cbf
from .data import Data
from .errors import CommandError
from .models import is_model_file, model_name, open_model, train
from .outcomes import check_test_classes, measure, outcome
from .reading import check_channel_order, read_labelled
from .report import as_text

_TRAINING_OPTIONS = ("model", "seed", "lengths", "max_memory", "class_weight", "cv", "width", "step")
# The most parts that too few recordings are cut into, to cross-validate them.
_MOST_PARTS = 1000


def evaluate(args: argparse.Namespace) -> None:
    if args.train is not None and is_model_file(args.train):
        results = _test_saved_model(args)
    elif args.cv is not None:
        results = _cross_validate(args)
    else:
        results = _train_and_test(args)
    if args.json:
        print(json.dumps(results, indent=2))
    else:
        print(as_text(results))


def _describe(data: Data, model: str) -> dict[str, Any]:
    return {
        "data": data.name,
        "model": model,
        "simd": _core.simd_level(),
        "channels": data.channels,
        "unused_columns": data.unused,
    }


def _test_saved_model(args: argparse.Namespace) -> dict[str, Any]:
    if args.test is None:
        raise CommandError("give the data to test the saved model on")
    for name in _TRAINING_OPTIONS:
        if getattr(args, name) is not None:
            raise CommandError(f"a saved model is tested as it is, and takes no --{name.replace('_', '-')}")
    model = open_model(args.train, args)
    if isinstance(model, WindowedClassifier):
        args.width = model.width
    is_regressor = not hasattr(model, "classes_")
    test = read_labelled(args.test, args, is_regressor, model.channel_names_)
    if model.n_channels_ > 1:
        check_channel_order(test, model.channel_names_, args.train, args)
    return _describe(test, args.train) | _test(model, test, args.train)


def _train_and_test(args: argparse.Namespace) -> dict[str, Any]:
    training, test = _training_and_test_data(args)
    started = time.perf_counter()
    model = train(args, training)
    fit = {"train_cases": len(training.ids), "fit_seconds": time.perf_counter() - started}
    return _describe(training, model_name(args)) | fit | _test(model, test, training.name)


def _generated(cases: int) -> Data:
    X, y = make_cbf(cases, random_state=cases)
    return Data("cylinder-bell-funnel", X, y, np.arange(cases))


def _training_and_test_data(args: argparse.Namespace) -> tuple[Data, Data]:
    if args.train is None:
        return _generated(60), _generated(900)
    if args.test is None:
        raise CommandError("give both TRAIN and TEST, or neither, or TRAIN with --cv")
    training = read_labelled(args.train, args, args.regression)
    # TEST is read as TRAIN was, since its own labels may not show where they are, or that they are targets.
    like_training = argparse.Namespace(**vars(args) | {"group": None, "label": training.label_option})
    test = read_labelled(args.test, like_training, training.has_real_targets(), training.channels)
    if not training.has_real_targets():
        check_test_classes(training.classes(), test, training.name)
    check_channel_order(test, training.channels, args.train, args)
    return training, test


def _test(model: Any, test: Data, source: str) -> dict[str, Any]:
    classes = None
    if hasattr(model, "classes_"):
        classes = np.unique(model.classes_.astype(str))
        check_test_classes(classes, test, source)
    started = time.perf_counter()
    found = outcome(model, test, classes)
    seconds = time.perf_counter() - started
    return {"test_cases": len(test.ids), "predict_seconds": seconds} | measure([found], classes)


def _cross_validate(args: argparse.Namespace) -> dict[str, Any]:
    if args.test is not None:
        raise CommandError("--cv splits TRAIN, and takes no TEST")
    data = _generated(300) if args.train is None else read_labelled(args.train, args, args.regression)
    is_cut = data.has_step_labels() and args.group is None and len(set(data.ids)) < args.cv <= _MOST_PARTS
    if is_cut:
        data = data.in_parts(args.cv)
    classes = None if data.has_real_targets() else data.classes()
    outcomes = []
    seconds = {"fit_seconds": 0.0, "predict_seconds": 0.0}
    for training_cases, test_cases in _folds(data, args):
        started = time.perf_counter()
        model = train(args, data.take(training_cases))
        fitted = time.perf_counter()
        outcomes.append(outcome(model, data.take(test_cases), classes))
        seconds["fit_seconds"] += fitted - started
        seconds["predict_seconds"] += time.perf_counter() - fitted

    folds = {"test_cases": len(data.ids), "folds": args.cv, "group": args.group, "recordings_cut": is_cut}
    return _describe(data, model_name(args)) | folds | seconds | measure(outcomes, classes)


def _folds(data: Data, args: argparse.Namespace) -> list[tuple[Array, Array]]:
    """The folds are not shuffled, since neighbouring cases often come from one recording."""
    if data.groups is None:
        most = len(data.y)
        limit = "the number of cases"
    else:
        most = len(np.unique(data.groups))
        limit = f"the number of values of {args.group or args.id!r}"
    if not 2 <= args.cv <= most:
        raise CommandError(f"--cv must be from 2 to {most}, {limit}, but is {args.cv}")

    can_stratify = False
    if not data.has_real_targets() and not data.has_step_labels():
        _, class_sizes = np.unique(data.y, return_counts=True)
        can_stratify = class_sizes.max() >= args.cv
    if data.groups is None:
        splitter = StratifiedKFold if can_stratify else KFold
    else:
        splitter = StratifiedGroupKFold if can_stratify else GroupKFold
    with data.naming_cases():
        folds = list(splitter(args.cv).split(data.ids, data.y if can_stratify else None, data.groups))
    return [(training, test) for training, test in folds if len(test) > 0]
