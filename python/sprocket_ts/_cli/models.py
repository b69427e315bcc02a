"""The models that the commands train, open and run."""

import argparse
import sys
from pathlib import Path
from typing import Any

from sklearn.utils.validation import has_fit_parameter

from .._committee import CommitteeClassifier, CommitteeRegressor
from .._ensemble import EnsembleClassifier, EnsembleRegressor
from .._files import load
from .._models import Classifier, Model
from .._named import named_models
from .._neighbors import NearestNeighborClassifier
from .._transformer_base import transformer_class
from .._windowed import WindowedClassifier
from .data import Data
from .errors import OPTIONS, CommandError

# The choices of --model: those that can be saved, and all.
SAVED_MODELS: dict[str, Any] = {
    "committee": CommitteeClassifier,
    "ensemble": EnsembleClassifier,
    **named_models(Classifier),
}
MODELS = {**SAVED_MODELS, "nearest": NearestNeighborClassifier}


def model_name(args: argparse.Namespace) -> str:
    name: str = args.model or "committee"
    return name


def _new_model(name: str, regression: bool) -> Any:
    if not regression:
        return MODELS[name]()
    if name in ("quant", "nearest"):
        raise CommandError(f"the targets are real numbers, and --model {name} only classifies")
    if name == "committee":
        return CommitteeRegressor()
    if name == "ensemble":
        return EnsembleRegressor()
    return EnsembleRegressor(transformer_class(name)())


def train(args: argparse.Namespace, data: Data) -> Any:
    model = _new_model(model_name(args), data.has_real_targets())
    known = model.get_params(deep=False)
    for name in ("lengths", "max_memory", "class_weight"):
        value = getattr(args, name)
        if value is None:
            continue
        if name not in known:
            taker = "regression" if data.has_real_targets() else f"--model {model_name(args)}"
            raise CommandError(f"{taker} takes no {OPTIONS[name]}")
        model.set_params(**{name: value})
    if "random_state" in known:
        model.set_params(random_state=args.seed or 0)
    model.set_params(n_jobs=args.jobs, verbose=sys.stderr.isatty())
    if args.width is not None:
        model = _over_windows(model, args)
    elif args.step is not None:
        raise CommandError("--step spaces windows, and needs --width")
    with data.naming_cases():
        if data.groups is not None and has_fit_parameter(model, "groups"):
            return model.fit(data.X, data.y, groups=data.groups)
        return model.fit(data.X, data.y)


def _over_windows(model: Any, args: argparse.Namespace) -> WindowedClassifier:
    if not isinstance(model, Classifier):
        raise CommandError("--width needs classes for labels, and any --model but nearest")
    return WindowedClassifier(model, args.width, args.step)


def set_threads(model: Any, n_jobs: int, verbose: bool) -> None:
    """Sets how a fitted model runs."""
    runner = model.estimator_ if isinstance(model, WindowedClassifier) else model
    runner.set_params(n_jobs=n_jobs, verbose=verbose)


def is_model_file(path: str) -> bool:
    """Whether the file starts as safetensors does: with eight bytes of a small length, and then JSON."""
    if not Path(path).is_file():
        return False
    with open(path, "rb") as file:
        return file.read(9)[4:] == b"\0\0\0\0{"


def open_model(path: str, args: argparse.Namespace) -> Model | WindowedClassifier:
    model = load(path)
    if not isinstance(model, Model | WindowedClassifier):
        raise CommandError(f"{path} holds a {type(model).__name__}, which is no classifier or regressor")
    set_threads(model, args.jobs, sys.stderr.isatty())
    return model


def outputs(model: Any, data: Data) -> Any:
    """A classifier's probabilities, or a regressor's predictions."""
    with data.naming_cases():
        if hasattr(model, "classes_"):
            return model.predict_proba(data.X)
        return model.predict(data.X)
