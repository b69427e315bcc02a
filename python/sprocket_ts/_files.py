"""Data files and model files."""

import json
from os import PathLike
from typing import Any

import numpy as np

from . import _core
from ._base import Native
from ._ensemble import EnsembleClassifier, EnsembleRegressor
from ._input import Array
from ._models import Classifier
from ._named import NAMED
from ._transformers import from_fitted, from_member


def read(
    path: str | PathLike[str], *, sep: str | None = None, decimal: str = "."
) -> tuple[Array | list[Array], Array | None]:
    """Reads a `.ts` file, an ARFF file or a UCR table, whatever its name.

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
    for name, mark in (("sep", " " if sep is None else sep), ("decimal", decimal)):
        if not isinstance(mark, str) or len(mark) != 1:
            raise ValueError(f"{name} must be one character, but is {mark!r}")
    values, channels, lengths, targets = _core.read(path, sep, decimal)
    y = (
        np.array(targets[0])[targets[1]]
        if isinstance(targets, tuple)
        else None
        if targets is None
        else np.array(targets)
    )
    if min(lengths) == max(lengths):
        return values.reshape(len(lengths), channels, -1), y
    return [case.reshape(channels, -1) for case in np.split(values, channels * np.cumsum(lengths)[:-1])], y


def _unfitted_model(facts: dict[str, Any], saved_as: Any) -> Native:
    recipe, classifier = facts["recipe"], bool(facts["classes"])
    members, shares = (
        [from_member(member) for member in recipe["members"]],
        [m["share"] for m in recipe["members"]],
    )
    head = {name: recipe[name] for name in ("alphas", "lengths")}
    head.update(max_memory=int(recipe["max_memory"]), random_state=recipe["seed"])
    if classifier:
        weights = recipe["class_weight"]
        head["class_weight"] = dict(weights["given"]) if isinstance(weights, dict) else weights
    ensemble = EnsembleClassifier if classifier else EnsembleRegressor
    for cls in NAMED if len(members) == 1 and saved_as != ensemble.__name__ else ():
        if cls._method == members[0]._method and issubclass(cls, Classifier) == classifier:
            return cls(**{**members[0].get_params(), **head})
    if any(share is not None for share in shares):
        head["shares"] = shares
    return ensemble(members, **head)


def load(path: str | PathLike[str]) -> Any:
    """Opens a model or transformer that `save` or the Rust crate wrote. No code in the file is run."""
    fitted = _core.Fitted.load(path)
    facts = json.loads(fitted.describe())
    notes = facts["metadata"]["notes"] if isinstance(facts["metadata"]["notes"], dict) else {}
    try:
        if "recipe" in facts:
            model = _unfitted_model(facts, notes.get("class"))._adopt(fitted, notes)
        else:
            model = from_fitted(fitted, notes)
        known = model.get_params(deep=False)
        return model.set_params(
            **{name: value for name, value in notes.get("params", {}).items() if name in known}
        )
    except (AttributeError, OverflowError, TypeError, ValueError) as error:
        raise ValueError(
            f"{path}: cannot load the model: its notes do not fit its contents ({error})"
        ) from None
