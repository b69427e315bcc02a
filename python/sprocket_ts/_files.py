"""Data files and model files."""

import json
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import clone

from . import _core
from ._base import NativeEstimator
from ._committee import CommitteeClassifier, CommitteeRegressor
from ._detector import NoveltyDetector
from ._ensemble import EnsembleClassifier, EnsembleRegressor
from ._errors import InputError
from ._input import Array
from ._models import Classifier, Model, Regressor
from ._named import named_models
from ._tables.files import naming_file
from ._tables.reader import check_marks
from ._transformer_base import from_fitted, from_member
from ._windowed import WindowedClassifier


def read(
    path: str | PathLike[str], *, sep: str | None = None, decimal: str = "."
) -> tuple[Array | list[Array], Array | None]:
    """Reads a `.ts` file, an ARFF file or a UCR table, whatever its name. `read_table` reads any other table.

    Parameters
    ----------
    sep : str or None, default=None
        A table's column separator. None takes tab, semicolon, comma or spaces from its first line.
    decimal : {".", ","}, default="."
        A table's decimal mark.

    Returns
    -------
    X : (cases, channels, length) array, or a list of (channels, length) arrays if the lengths differ
        Gaps are NaN.
    y : array of str for classes, of float for regression, or None without labels
    """
    check_marks(sep, decimal)
    with naming_file(path):
        return parse_archive(Path(path).read_bytes(), sep, decimal)


def parse_archive(
    content: bytes, sep: str | None = None, decimal: str = ".", labelled: bool = True
) -> tuple[Array | list[Array], Array | None]:
    """As `read`, from bytes. Unless it is to be `labelled`, its labels are skipped, whatever they are."""
    values, channels, lengths, targets = _core.parse(content, sep, decimal, labelled)
    return _file_series(values, channels, lengths), _file_targets(targets)


def _file_series(values: Array, channels: int, lengths: list[int]) -> Array | list[Array]:
    """Views of `values`, which holds one case after another."""
    if min(lengths) == max(lengths):
        return values.reshape(len(lengths), channels, -1)
    ends = channels * np.cumsum(lengths)
    return [case.reshape(channels, -1) for case in np.split(values, ends[:-1])]


def _file_targets(targets: tuple[list[str], list[int]] | list[float] | None) -> Array | None:
    if targets is None:
        return None
    if isinstance(targets, tuple):
        classes, indices = targets
        return np.array(classes)[indices]
    return np.array(targets)


def load(path: str | PathLike[str]) -> Any:
    """Opens any estimator that `save` or the Rust crate wrote. No code in the file is run."""
    fitted = _core.Fitted.load(path)
    windowed = json.loads(fitted.describe()).get("windowed")
    if windowed is None:
        return _estimator(fitted, path)
    estimator = _estimator(fitted.window_model(), path)
    return WindowedClassifier(clone(estimator), **windowed["windowing"])._adopt(
        estimator, json.dumps(windowed)
    )


def _estimator(fitted: _core.Fitted, path: str | PathLike[str]) -> Any:
    facts = json.loads(fitted.describe())
    notes = facts["metadata"]["notes"]
    if not isinstance(notes, dict):  # A Rust program may keep anything there.
        notes = {}
    try:
        if "recipe" in facts:
            estimator: NativeEstimator = _unfitted_model(facts, notes.get("class"))._adopt(fitted, notes)
        elif "detector" in facts:
            estimator = _unfitted_detector(facts["detector"])._adopt(fitted, notes)
        else:
            estimator = from_fitted(fitted, notes)
        known = estimator.get_params(deep=False)
        noted = {name: value for name, value in notes.get("params", {}).items() if name in known}
        return estimator.set_params(**noted)
    except (AttributeError, OverflowError, TypeError, ValueError) as error:
        problem = f"cannot load the model: its notes do not fit its contents ({error})"
        raise InputError(problem, path=str(path)) from None


def _unfitted_detector(recipe: dict[str, Any]) -> NoveltyDetector:
    members = [from_member(member) for member in recipe["members"]]
    arguments = {"contamination": recipe["contamination"], "lengths": recipe["lengths"]}
    return NoveltyDetector(members, **arguments, random_state=recipe["seed"])


def _unfitted_model(facts: dict[str, Any], saved_as: Any) -> Model:
    """The model with a file's recipe: a named one if there is one, unless it was saved as another."""
    recipe = facts["recipe"]
    is_classifier = bool(facts["classes"])
    members = [from_member(member) for member in recipe["members"]]
    arguments = _head_arguments(recipe, is_classifier)

    ensemble = EnsembleClassifier if is_classifier else EnsembleRegressor
    committee = CommitteeClassifier if is_classifier else CommitteeRegressor
    named = named_models(Classifier if is_classifier else Regressor)
    method = members[0]._method
    if len(members) == 1 and method in named and saved_as not in (ensemble.__name__, committee.__name__):
        known = named[method]._get_param_names()
        given = members[0].get_params() | arguments
        model = named[method](**{name: given[name] for name in known})
        if model._members().get("heads", []) == recipe["heads"]:
            return model

    one_head_each = [[place] for place in range(len(members))]
    if [head["members"] for head in recipe["heads"]] == one_head_each:
        return committee(members, **arguments)

    shares = [member["share"] for member in recipe["members"]]
    if any(share is not None for share in shares):
        arguments["shares"] = shares
    return ensemble(members, **arguments)


def _head_arguments(recipe: dict[str, Any], is_classifier: bool) -> dict[str, Any]:
    """A recipe's settings other than its members, as a model's arguments."""
    arguments = {
        "alphas": recipe["alphas"],
        "lengths": recipe["lengths"],
        "max_memory": int(recipe["max_memory"]),
        "random_state": recipe["seed"],
    }
    if is_classifier:
        class_weight = recipe["class_weight"]
        if isinstance(class_weight, dict):
            class_weight = dict(class_weight["given"])
        arguments["class_weight"] = class_weight
    return arguments
