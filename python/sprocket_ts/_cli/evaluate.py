"""The `evaluate` command: of a new model on a test set or by cross-validation, or of a saved one."""

import argparse
import json
import time
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.model_selection import GroupKFold, KFold, StratifiedGroupKFold, StratifiedKFold

from .. import _core
from .._input import Array
from ..datasets import make_cbf
from .data import Data
from .errors import CommandError
from .measures import measure_classes, measure_values
from .models import is_model_file, model_name, open_model, outputs, train
from .reading import check_channel_order, read_labelled
from .report import as_text

_TRAINING_OPTIONS = ("model", "seed", "lengths", "max_memory", "class_weight", "cv")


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
        _spelt_as(np.unique(training.y), test, training.name)
    check_channel_order(test, training.channels, args.train, args)
    return training, test


def _spelt_as(classes: Array, test: Data, source: str) -> Array:
    """The labels of `test`, each spelt as the one of the `classes` of `source` that it stands for, if any."""
    if test.has_real_targets():
        raise CommandError(
            f"{source} has classes, but {test.name} has real targets; pass --regression if both do"
        )
    spellings = [str(label) for label in classes]
    labels = test.y.astype(str).tolist()
    names = _core.class_names([*spellings, *labels])
    by_name = dict(zip(names, spellings, strict=False))
    matched = np.array([by_name.get(name, name) for name in names[len(spellings) :]])
    if not np.isin(matched, spellings).any():
        raise CommandError(f"no label of {test.name}, such as {labels[0]!r}, is in {source}")
    return matched


def _test(model: Any, test: Data, source: str) -> dict[str, Any]:
    is_classifier = hasattr(model, "classes_")
    if is_classifier:
        test = replace(test, y=_spelt_as(model.classes_, test, source))
    started = time.perf_counter()
    found = outputs(model, test)
    results = {"test_cases": len(test.ids), "predict_seconds": time.perf_counter() - started}
    if is_classifier:
        return results | measure_classes(test.y, found, model.classes_.astype(str))
    return results | measure_values(test.y, found)


def _cross_validate(args: argparse.Namespace) -> dict[str, Any]:
    if args.test is not None:
        raise CommandError("--cv splits TRAIN, and takes no TEST")
    data = _generated(300) if args.train is None else read_labelled(args.train, args, args.regression)
    classes = np.unique(data.y)
    found = np.zeros(len(data.y) if data.has_real_targets() else (len(data.y), len(classes)))
    seconds = {"fit_seconds": 0.0, "predict_seconds": 0.0}
    for training_cases, test_cases in _folds(data, args):
        started = time.perf_counter()
        model = train(args, data.take(training_cases))
        fitted = time.perf_counter()
        of_fold = outputs(model, data.take(test_cases))
        seconds["fit_seconds"] += fitted - started
        seconds["predict_seconds"] += time.perf_counter() - fitted
        if data.has_real_targets():
            found[test_cases] = of_fold
        else:  # A fold may lack a class.
            found[np.ix_(test_cases, np.searchsorted(classes, model.classes_))] = of_fold

    results = _describe(data, model_name(args)) | seconds
    results |= {"test_cases": len(data.ids), "folds": args.cv, "group": args.group}
    if data.has_real_targets():
        return results | measure_values(data.y, found)
    return results | measure_classes(data.y, found, classes)


def _folds(data: Data, args: argparse.Namespace) -> list[tuple[Array, Array]]:
    """The folds are not shuffled, since neighbouring cases often come from one recording."""
    if data.groups is None:
        most = len(data.y)
        limit = "the number of cases"
    else:
        most = len(np.unique(data.groups))
        limit = f"the number of values of {args.group!r}"
    if not 2 <= args.cv <= most:
        raise CommandError(f"--cv must be from 2 to {most}, {limit}, but is {args.cv}")

    _, class_sizes = np.unique(data.y, return_counts=True)
    can_stratify = not data.has_real_targets() and class_sizes.max() >= args.cv
    if data.groups is None:
        splitter = StratifiedKFold if can_stratify else KFold
    else:
        splitter = StratifiedGroupKFold if can_stratify else GroupKFold
    with data.naming_cases():
        folds = list(splitter(args.cv).split(data.ids, data.y, data.groups))
    return [(training, test) for training, test in folds if len(test) > 0]
