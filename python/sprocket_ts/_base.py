"""What all estimators share, and what those with a model file share."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _core
from ._input import Array, Ragged, Series, for_model
from ._parameters import FitParameters, RunParameters
from ._runtime import Run, running, to_json

_DTYPES = {"F32": np.float32, "F64": np.float64, "U32": np.uint32}


def column_names(X: Any) -> Array | None:
    """The names of a wide table's columns, by scikit-learn's rules."""
    if not hasattr(X, "columns"):
        return None
    probe = BaseEstimator()
    validate_data(probe, X, skip_check_array=True, ensure_2d=False)
    return getattr(probe, "feature_names_in_", None)


class SeriesEstimator(RunParameters, BaseEstimator):  # type: ignore[misc]
    """An estimator of time series. A fit sets its attributes only once it has succeeded."""

    n_features_in_: int
    n_channels_: int
    _any_length: bool

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = tags.input_tags.allow_nan = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "n_channels_")

    def _set_shape(self, channels: int, length: int, any_length: bool, names: Any) -> None:
        self.n_channels_, self.n_features_in_, self._any_length = channels, length, any_length
        if hasattr(self, "feature_names_in_"):
            delattr(self, "feature_names_in_")
        if names is not None and not any_length:
            self.feature_names_in_ = np.asarray(names, dtype=object)

    def _other_length(self, series: Series) -> str:
        """scikit-learn's words for a table of another width than in `fit`, if that is what this is."""
        if self._any_length or isinstance(series, Ragged) or series.shape[1:] == (1, self.n_features_in_):
            return ""
        if series.shape[1] != 1 or self.n_channels_ != 1:
            return ""
        name, expected = type(self).__name__, self.n_features_in_
        return f"X has {series.shape[2]} features, but {name} is expecting {expected} features as input"

    @contextmanager
    def _applying(self, X: Any, task: str) -> Iterator[tuple[Series, Run]]:
        """The series and the threads for a call on a fitted estimator."""
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        if hasattr(self, "feature_names_in_"):
            validate_data(self, X, reset=False, skip_check_array=True, ensure_2d=False)
        series = for_model(X)
        try:
            with running(self.n_jobs, self.verbose, task) as run:
                yield series, run
        except ValueError as error:
            if summary := self._other_length(series):
                raise ValueError(f"{summary}: {error}") from None
            raise


class Native(FitParameters, SeriesEstimator):
    """An estimator whose whole fitted state is in the crate."""

    _fitted: _core.Fitted
    channel_names_: list[str] | None

    def _adopt(self, fitted: _core.Fitted, notes: dict[str, Any]) -> Self:
        """Takes on a fitted state. `notes` holds what only Python knows of the training data."""
        facts = json.loads(fitted.describe())
        layout = facts["layout"]
        self._set_outputs(facts, notes)
        self._fitted, self._notes, self.channel_names_ = fitted, notes, facts["metadata"]["channel_names"]
        self._set_shape(
            layout["channels"], layout["length"], layout["lengths"] is not None, notes.get("columns")
        )
        return self

    def _set_outputs(self, facts: dict[str, Any], notes: dict[str, Any]) -> None:
        raise NotImplementedError

    def _arrays(self) -> dict[str, Array]:
        check_is_fitted(self)
        arrays = self._fitted.arrays()
        return {
            name: data.view(_DTYPES[kind]).reshape(shape)
            for name, kind, shape, data in arrays
            if kind in _DTYPES
        }

    def _fit_notes(self, X: Any) -> dict[str, Any]:
        """Notes on a fit, with the parameters that the crate's settings would not give back as they were."""
        given = {name: getattr(self, name) for name in self._get_param_names()}
        unset = {name: None for name, value in given.items() if value is None}
        return {"class": type(self).__name__, "columns": column_names(X), "params": unset}

    def save(self, path: str | PathLike[str], channel_names: Sequence[str] | None = None) -> None:
        """Writes one safetensors file that `load` and the Rust crate both open, atomically.

        The command line matches a long table's columns by `channel_names`. A SPROCKET model holds training
        series that can be recovered from the file.
        """
        check_is_fitted(self)
        names = self.channel_names_ if channel_names is None else list(channel_names)
        if names is not None and len(names) != self.n_channels_:
            raise ValueError(f"there are {len(names)} channel_names for {self.n_channels_} channels")
        params = {**self._notes.get("params", {}), "n_jobs": self.n_jobs, "verbose": bool(self.verbose)}
        self._fitted.save(path, to_json({"channel_names": names, "notes": {**self._notes, "params": params}}))
