"""Nearest neighbours under any of the distances."""

from collections.abc import Callable, Mapping
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from . import _core
from ._base import SeriesEstimator
from ._distances import INDEPENDENT, distance, nearest, pairwise_distances
from ._docstrings import documented
from ._errors import InputError, bad_parameter, cases_from
from ._input import Array, Packed, Series, as_series, count_cases, for_model, slice_cases
from ._runtime import ONE_THREAD, is_whole, quiet_run
from ._tables.panel import as_cases, has_two_levels
from ._targets import Labels, accuracy, encode_labels
from ._wide import column_names, table_width

# The distances held at once while predicting.
_CHUNK_VALUES = 4_000_000


def _training_labels(series: Series, y: Any) -> Labels:
    """The labels, which must be one for each case, and of two classes or more."""
    labels = encode_labels(y)
    cases = count_cases(series)
    if len(labels.indices) != cases:
        raise InputError(f"there are {cases} cases but {len(labels.indices)} labels; give one for each case")
    if len(labels.classes) < 2:
        raise InputError("the training cases are all of one class; a classifier needs at least two classes")
    return labels


def _check_count(count: Any, cases: int) -> None:
    if not is_whole(count) or not 1 <= count <= cases:
        raise bad_parameter("n_neighbors", f"from 1 to the {cases} cases", count)


def _without_self(distances: Array, indices: Array) -> tuple[Array, Array]:
    """Drops each training case from its own neighbours or, where its copies crowd it out, the last."""
    is_dropped = indices == np.arange(len(indices))[:, None]
    is_dropped[~is_dropped.any(axis=1), -1] = True
    shape = (len(indices), -1)
    return distances[~is_dropped].reshape(shape), indices[~is_dropped].reshape(shape)


@documented()
class NearestNeighborClassifier(ClassifierMixin, SeriesEstimator):  # type: ignore[misc]
    """The class of the nearest training series. It fills gaps, but neither scales nor pads.

    Parameters
    ----------
    metric : str
        The distance, as in `pairwise_distances`.
    window : int, float, "sqrt" or None
        The band, likewise.
    n_neighbors : int
        How many of the nearest training cases vote. Of equally near ones, the earlier counts.
    metric_params : dict or None
        The distance's parameters.
    weights : {"uniform", "distance"}
        Whether the neighbours' votes are equal, or the inverses of their distances.
    channels : {"independent", "dependent"}
        As in `pairwise_distances`.
    """

    classes_: Array

    def __init__(
        self,
        metric: str = "dtw",
        window: int | float | str | None = None,
        n_neighbors: int = 1,
        metric_params: Mapping[str, float] | None = None,
        *,
        weights: str = "uniform",
        channels: str = INDEPENDENT,
        n_jobs: int | None = -1,
        verbose: bool = False,
    ) -> None:
        self.metric = metric
        self.window = window
        self.n_neighbors = n_neighbors
        self.metric_params = metric_params
        self.weights = weights
        self.channels = channels
        self.n_jobs = n_jobs
        self.verbose = verbose

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__({"weights": "uniform", "channels": INDEPENDENT} | state)

    def fit(self, X: Any, y: Any) -> Self:
        """Keeps a copy of the training cases."""
        X, channel_names = as_cases(X, y)
        series = for_model(X)
        names = column_names(X)
        labels = _training_labels(series, y)
        self._check_parameters(count_cases(series))
        cases, padded = _core.fill_gaps(series, None, quiet_run(self.n_jobs))

        self.classes_ = labels.classes
        self.channel_names_ = channel_names
        self._indices = labels.indices
        self._series = as_series(cases)
        self.channel_means_ = np.concatenate(cases, axis=1).mean(axis=1)
        longest = max(case.shape[1] for case in cases)
        self._set_shape(len(cases[0]), longest, padded, table_width(X), names)
        return self

    def predict(self, X: Any) -> Array:
        """Each case's most probable class."""
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def predict_proba(self, X: Any) -> Array:
        """The neighbours' share of each class, as (cases, classes) in the order of `classes_`."""
        distances, indices = self._neighbors(X, self.n_neighbors)
        votes = np.zeros((len(indices), len(self.classes_)))
        rows = np.arange(len(indices))[:, None]
        np.add.at(votes, (rows, self._indices[indices]), self._weigh(distances))
        return np.asarray(votes / votes.sum(axis=1, keepdims=True))

    def kneighbors(self, X: Any = None, n_neighbors: int | None = None, return_distance: bool = True) -> Any:
        """The distances and the indices of each case's nearest training cases, as (cases, neighbours).

        The nearest come first. Without `X` it is of the training cases, none of which is its own neighbour.
        """
        check_is_fitted(self)
        count = self.n_neighbors if n_neighbors is None else n_neighbors
        _check_count(count, len(self._indices) - (X is None))
        if X is None:
            distances, indices = _without_self(*self._neighbors(self._series, count + 1))
        else:
            distances, indices = self._neighbors(X, count)
        return (distances, indices) if return_distance else indices

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of the cases that it gets right."""
        return accuracy(y, self.predict(X), sample_weight)

    def class_distances(self, X: Any) -> Array:
        """The distance to the nearest training case of each class, as (cases, classes)."""
        return np.concatenate(self._compare(X, self._nearest_of_each_class))

    def _check_parameters(self, cases: int) -> None:
        _check_count(self.n_neighbors, cases)
        if not isinstance(self.weights, str) or self.weights not in ("uniform", "distance"):
            raise bad_parameter("weights", '"uniform" or "distance"', self.weights)
        # Any call checks the distance's parameters.
        distance([0.0], [0.0], self.metric, self.window, channels=self.channels, **(self.metric_params or {}))

    def _values_per_case(self) -> int:
        return max(len(self._indices), self.n_channels_ * self.length_)

    def _in_chunks[Found](self, X: Any, compute: Callable[[Series], Found]) -> list[Found]:
        """`compute` of each chunk of the cases."""
        results = []
        with self._applying(X, "predict") as (series, (_, tell_progress)):
            cases = count_cases(series)
            chunk_size = max(16, _CHUNK_VALUES // self._values_per_case())
            for start in range(0, cases, chunk_size):
                stop = min(cases, start + chunk_size)
                with cases_from(start):
                    results.append(compute(slice_cases(series, start, stop)))
                if tell_progress:
                    tell_progress(stop, cases)
        return results

    def _compare[Found](self, X: Any, compare: Callable[[Packed], Found]) -> list[Found]:
        """`compare` of each chunk of `X`, once its gaps are filled."""
        is_table = getattr(X, "ndim", None) == 2 and not has_two_levels(X)

        def compute(series: Series) -> Found:
            if is_table and self._other_width(series):
                raise InputError("to compare series of another length on purpose, pass them as a list")
            return compare(self._filled(series))

        return self._in_chunks(X, compute)

    def _filled(self, series: Series) -> Packed:
        cases, _ = _core.fill_gaps(series, self._any_length, ONE_THREAD)
        channels = len(cases[0])
        if channels != self.n_channels_:
            problem = f"the series have {channels} channels, but the model was fitted on {self.n_channels_}"
            raise InputError(problem, remedy="add_case_axis")
        return as_series(cases)

    def _neighbors(self, X: Any, count: int) -> tuple[Array, Array]:
        settings = (self.metric, dict(self.metric_params or {}), self.window, self.channels)

        def search(series: Packed) -> tuple[Array, Array]:
            return nearest(series, self._series, count, settings, self.n_jobs)

        indices, distances = zip(*self._compare(X, search), strict=True)
        return np.concatenate(distances, dtype=np.float64), np.concatenate(indices).astype(np.int64)

    def _weigh(self, distances: Array) -> Array:
        """By distance, any neighbours that are at 0 share the whole vote."""
        if self.weights == "uniform":
            return np.ones_like(distances)
        least = distances[:, :1]
        return np.asarray(np.divide(least, distances, out=np.ones_like(distances), where=distances > 0))

    def _nearest_of_each_class(self, series: Packed) -> Array:
        parameters = self.metric_params or {}
        distances = pairwise_distances(
            series, self._series, self.metric, self.window, self.n_jobs, channels=self.channels, **parameters
        )
        columns = []
        for index in range(len(self.classes_)):
            to_class = distances[:, self._indices == index]
            columns.append(to_class.min(axis=1))
        return np.stack(columns, axis=1)
