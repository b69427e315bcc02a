"""What all estimators share, and what those with a model file share."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from os import PathLike
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _core
from ._errors import InputError
from ._input import Array, Series, for_model
from ._runtime import Run, Seed, running, to_json
from ._tables.panel import from_panel, has_two_levels
from ._wide import Columns, check_order, column_names, table_width

_DTYPES = {"F32": np.float32, "F64": np.float64, "U32": np.uint32}


class SeriesEstimator(BaseEstimator):  # type: ignore[misc]
    """An estimator of time series. A fit sets its attributes only once it has succeeded."""

    n_jobs: int | None
    verbose: bool

    length_: int
    n_channels_: int
    _any_length: bool
    _columns: Columns | None = None

    @classmethod
    @cache
    def _get_param_names(cls) -> list[str]:
        """scikit-learn would read the signature again for every `get_params`, and so slow `load` down."""
        return list(super()._get_param_names())

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        tags.input_tags.allow_nan = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "n_channels_")

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "n_features_in_" in state:  # A pickle of release 0.1.0 has only that.
            state.setdefault("length_", state["n_features_in_"])
        super().__setstate__(state)

    def _set_shape(
        self, channels: int, length: int, any_length: bool, width: int | None, columns: Columns | None
    ) -> None:
        """Records the shape of the training series, and any wide table's `width` and `columns`."""
        self.n_channels_ = channels
        self.length_ = length
        self._any_length = any_length
        self._columns = columns
        for name in ("n_features_in_", "feature_names_in_"):
            if hasattr(self, name):
                delattr(self, name)
        # Other libraries take this to mean that the estimator reads tables of that width.
        if width is not None:
            self.n_features_in_ = width
        if columns is not None and columns.are_text and not any_length:
            self.feature_names_in_ = np.asarray(columns.names, dtype=object)

    def _other_width(self, series: Series) -> str | None:
        """scikit-learn's words for a table of another width than in `fit`, if that is what this is."""
        if self._any_length or not isinstance(series, np.ndarray):
            return None
        _, channels, length = series.shape
        expected = self.length_
        if channels != 1 or self.n_channels_ != 1 or length == expected:
            return None
        return f"X has {length} features, but {type(self).__name__} is expecting {expected} features as input"

    @contextmanager
    def _applying(self, X: Any, task: str) -> Iterator[tuple[Series, Run]]:
        """The series and the threads for a call on a fitted estimator."""
        if not self.__sklearn_is_fitted__():  # which is far quicker than the call below
            check_is_fitted(self)
        if has_two_levels(X) and self.n_channels_ > 1:
            X = from_panel(X, getattr(self, "channel_names_", None))
        elif has_two_levels(X) and X.shape[1] == 1 and self.length_ > 1:
            X = from_panel(X)
        if hasattr(self, "feature_names_in_"):
            validate_data(self, X, reset=False, skip_check_array=True, ensure_2d=False)
        elif self._columns is not None and hasattr(X, "columns"):
            check_order(X, self._columns.names)
        series = for_model(X)
        try:
            with running(self.n_jobs, self.verbose, task) as run:
                yield series, run
        except InputError as error:
            error.preface = self._other_width(series)
            raise


class NativeEstimator(SeriesEstimator):
    """An estimator whose whole fitted state is in the crate, and so can be saved."""

    lengths: str | None
    random_state: Seed

    channel_names_: list[str] | None
    _fitted: _core.Fitted
    _notes: dict[str, Any]

    def save(self, path: str | PathLike[str], channel_names: Sequence[str] | None = None) -> None:
        """Writes one safetensors file that `load` and the Rust crate both open, atomically.

        The command line matches a long table's columns by `channel_names`.
        """
        check_is_fitted(self)
        self._fitted.save(path, self._metadata(channel_names))

    def _metadata(self, channel_names: Sequence[str] | None) -> str:
        """What is saved beside the fitted state, as JSON."""
        names = self.channel_names_ if channel_names is None else list(channel_names)
        if names is not None and len(names) != self.n_channels_:
            raise InputError(f"there are {len(names)} channel_names for {self.n_channels_} channels")
        params = dict(self._notes.get("params", {}))
        params["n_jobs"] = self.n_jobs
        params["verbose"] = bool(self.verbose)
        notes = {**self._notes, "params": params}
        return to_json({"channel_names": names, "notes": notes})

    def _adopt(
        self, fitted: _core.Fitted, notes: dict[str, Any], channel_names: list[str] | None = None
    ) -> Self:
        """Takes on a fitted state. `notes` holds what only Python knows of the training data."""
        facts = json.loads(fitted.describe())
        self._set_outputs(facts, notes)
        self._fitted = fitted
        self._notes = notes
        self.channel_names_ = channel_names or facts["metadata"]["channel_names"]
        layout = facts["layout"]
        any_length = layout["lengths"] is not None
        columns = None
        if notes.get("columns") is not None:
            columns = Columns(notes["columns"], notes.get("columns_are_text", True))
        width = notes.get("table_width", layout["length"] if layout["channels"] == 1 else None)
        self._set_shape(layout["channels"], layout["length"], any_length, width, columns)
        return self

    def _set_outputs(self, facts: dict[str, Any], notes: dict[str, Any]) -> None:
        """Sets the attributes that describe what the estimator gives."""
        raise NotImplementedError

    def _arrays(self) -> dict[str, Array]:
        """Copies of the fitted arrays, under their names in the model file."""
        check_is_fitted(self)
        arrays = {}
        for name, kind, shape, data in self._fitted.arrays():
            if kind in _DTYPES:
                arrays[name] = data.view(_DTYPES[kind]).reshape(shape)
        return arrays

    def _fit_notes(self, X: Any) -> dict[str, Any]:
        """Notes on a fit, with the parameters that the crate's settings would not give back as they were."""
        unset = {name: None for name in self._get_param_names() if getattr(self, name) is None}
        notes: dict[str, Any] = {"class": type(self).__name__, "columns": None, "params": unset}
        notes["table_width"] = table_width(X)
        columns = column_names(X)
        if columns is not None:
            notes["columns"] = columns.names
            notes["columns_are_text"] = columns.are_text
        return notes
