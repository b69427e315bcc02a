"""The crate's defaults, which the signatures read so that none is written twice."""

import json
from typing import Any

from . import _core

_DEFAULTS = json.loads(_core.defaults())

MAX_MEMORY: int = _core.DEFAULT_MAX_MEMORY
METRIC: str = _DEFAULTS["metric"]["name"]
# Each distance's parameters, by its name.
METRIC_PARAMETERS = {metric["name"]: metric["parameters"] for metric in _DEFAULTS["metrics"]}
ENSEMBLE_MEMBERS: list[dict[str, Any]] = _DEFAULTS["ensemble"]
COMMITTEE_MEMBERS: list[dict[str, Any]] = _DEFAULTS["committee"]
DETECTOR: dict[str, Any] = _DEFAULTS["detector"]
# The head that each transform has in a committee, by the transform's name.
COMMITTEE_HEADS: dict[str, dict[str, Any]] = {
    next(iter(member["method"])): head
    for member, head in zip(_DEFAULTS["members"], _DEFAULTS["heads"], strict=True)
}


def defaults_of(method: str) -> dict[str, Any]:
    """A transform's settings and `normalize`, as the crate names them."""
    for member in _DEFAULTS["members"]:
        if method in member["method"]:
            return {**member["method"][method], "normalize": member["normalize"]}
    raise LookupError(
        f"the crate has no transform {method!r}; if it is new, rebuild the extension with `make build`"
    )
