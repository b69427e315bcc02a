"""The papers' baselines, which do without the ridge head."""

from collections.abc import Callable, Mapping
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin

from . import _core
from ._base import SeriesEstimator, column_names
from ._distances import distance, pairwise_distances
from ._input import Array, Ragged, Series, as_series, count_cases, for_model, take_cases
from ._parameters import ClassParameters, FitParameters, QuantParameters, estimator, parameters
from ._runtime import count_threads, draw_seed, is_whole
from ._targets import as_weights, check_count, encode_labels
from ._transformers import Quant

# The distances or features held at once while predicting.
_CHUNK_VALUES = 4_000_000


def _slice(series: Series, start: int, stop: int) -> Series:
    if not isinstance(series, Ragged):
        return series[start:stop]
    first, lengths = sum(series.lengths[:start]), series.lengths[start:stop]
    return Ragged(series.values[:, first : first + sum(lengths)], lengths)


class _Baseline(ClassifierMixin, SeriesEstimator):  # type: ignore[misc]
    classes_: Array

    def _labels(self, series: Series, y: Any) -> tuple[Array, Array]:
        classes, indices = encode_labels(y)
        check_count(count_cases(series), len(indices), "labels")
        if len(classes) < 2:
            raise ValueError(
                "the training cases are all of one class; a classifier needs at least two classes"
            )
        return classes, indices

    def _in_chunks(self, X: Any, width: Callable[[], int], compute: Callable[[Series], Array]) -> Array:
        """`compute` of all cases, holding `width()` values for each case of one chunk."""
        with self._applying(X, "predict") as (series, (_, tell)):
            cases, size, parts = count_cases(series), max(16, _CHUNK_VALUES // width()), []
            for start in range(0, cases, size):
                try:
                    parts.append(compute(_slice(series, start, start + size)))
                except ValueError as error:
                    raise ValueError(
                        f"counting from case {start}, {error}" if start else str(error)
                    ) from None
                if tell:
                    tell(min(cases, start + size), cases)
        return np.concatenate(parts)

    def predict(self, X: Any) -> Array:
        """Each case's most probable class."""
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])


@estimator
class QuantClassifier(QuantParameters, ClassParameters, FitParameters, _Baseline):
    """`Quant` under scikit-learn's extra trees: 200 trees, entropy, and 10% of the features a split."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fits to (cases, length), (cases, channels, length) or a list of cases."""
        from sklearn.ensemble import ExtraTreesClassifier
        from sklearn.utils.class_weight import compute_sample_weight

        series, names, weights = for_model(X), column_names(X), as_weights(sample_weight)
        classes, indices = self._labels(series, y)
        weights = np.ones(len(indices)) if weights is None else weights
        check_count(len(indices), len(weights), "values of sample_weight")
        if not (np.isfinite(weights).all() and weights.min() >= 0):
            raise ValueError("sample_weight must be finite and not negative")
        weights = weights * compute_sample_weight(self.class_weight, classes[indices])
        quant = Quant(
            normalize=self.normalize, lengths=self.lengths, n_jobs=self.n_jobs, verbose=self.verbose
        )
        if not weights.any():
            raise ValueError("all weights are zero; at least one weight must be positive")
        if not (kept := weights > 0).all():
            series, indices, weights = take_cases(series, kept), indices[kept], weights[kept]
            self._labels(series, indices)  # which must still be of two classes
        seed, threads = draw_seed(self.random_state) % 2**32, count_threads(self.n_jobs)
        trees = ExtraTreesClassifier(
            200, criterion="entropy", max_features=0.1, n_jobs=threads, random_state=seed
        )
        # A leaf must weigh nearly half an average case, or weights would not matter to fully grown trees.
        trees.set_params(min_weight_fraction_leaf=0.49 / len(weights))
        trees.fit(quant.fit(series).transform(series), indices, sample_weight=weights / weights.max())
        # One thread sums the trees in a fixed order, and is quicker for a few cases.
        self.transforms_, self.trees_ = [quant.set_params(verbose=False)], trees.set_params(n_jobs=1)
        self.classes_ = classes
        self._set_shape(quant.n_channels_, quant.n_features_in_, quant._any_length, names)
        return self

    def predict_proba(self, X: Any) -> Array:
        """The trees' mean vote, as (cases, classes) in the order of `classes_`."""

        def vote(series: Series) -> Array:
            quant = self.transforms_[0].set_params(n_jobs=self.n_jobs)
            votes = np.zeros((count_cases(series), len(self.classes_)))
            votes[:, self.trees_.classes_] = self.trees_.predict_proba(np.asarray(quant.transform(series)))
            return votes

        return self._in_chunks(X, lambda: self.trees_.n_features_in_, vote)


@parameters
class NeighborParameters:
    """
    metric : str, default="dtw"
        The distance, as in `pairwise_distances`.
    window : int, float, "sqrt" or None, default=None
        The band, likewise.
    n_neighbors : int, default=1
        How many of the nearest training cases vote. Of equally near ones, the earlier counts.
    metric_params : dict or None, default=None
        The distance's parameters.
    """

    metric: str = "dtw"
    window: int | float | str | None = None
    n_neighbors: int = 1
    metric_params: Mapping[str, float] | None = None


@estimator
class NearestNeighborClassifier(NeighborParameters, _Baseline):
    """The class of the nearest training series. It fills gaps, but neither scales nor pads."""

    def fit(self, X: Any, y: Any) -> Self:
        """Keeps a copy of the training cases."""
        series, names = for_model(X), column_names(X)
        classes, indices = self._labels(series, y)
        if not is_whole(self.n_neighbors) or not 1 <= self.n_neighbors <= len(indices):
            raise ValueError(
                f"n_neighbors must be from 1 to the {len(indices)} cases, but is {self.n_neighbors!r}"
            )
        distance([0.0], [0.0], self.metric, self.window, **(self.metric_params or {}))  # checks them
        cases, padded = _core.fill_gaps(series, None, (count_threads(self.n_jobs), None))
        self.classes_, self._indices, self._series = classes, indices, as_series(cases)
        self.channel_means_ = np.concatenate(cases, axis=1).mean(axis=1)
        self._set_shape(len(cases[0]), max(case.shape[1] for case in cases), padded, names)
        return self

    def _reduce_distances(self, X: Any, reduce: Callable[[Array], Array]) -> Array:
        def compute(series: Series) -> Array:
            if self._other_length(series) and getattr(X, "ndim", None) == 2:
                raise ValueError("to compare series of another length on purpose, pass them as a list")
            cases, _ = _core.fill_gaps(series, self._any_length, (1, None))
            if len(cases[0]) != self.n_channels_:
                raise ValueError(
                    f"the series have {len(cases[0])} channels, but the model was fitted on "
                    f"{self.n_channels_}; series are (cases, channels, length), and one series is x[None]"
                )
            given = self.metric_params or {}
            return reduce(
                pairwise_distances(cases, self._series, self.metric, self.window, self.n_jobs, **given)
            )

        return self._in_chunks(
            X, lambda: max(len(self._indices), self.n_channels_ * self.n_features_in_), compute
        )

    def predict_proba(self, X: Any) -> Array:
        """The neighbours' share of each class, as (cases, classes) in the order of `classes_`."""

        def vote(distances: Array) -> Array:
            rows, votes = np.arange(len(distances)), np.zeros((len(distances), len(self.classes_)))
            for _ in range(self.n_neighbors):
                nearest = distances.argmin(axis=1)
                votes[rows, self._indices[nearest]] += 1
                distances[rows, nearest] = np.inf
            return votes / self.n_neighbors

        return self._reduce_distances(X, vote)

    def class_distances(self, X: Any) -> Array:
        """The distance to the nearest training case of each class, as (cases, classes)."""

        def nearest(distances: Array) -> Array:
            members = (self._indices == index for index in range(len(self.classes_)))
            return np.stack([distances[:, chosen].min(axis=1) for chosen in members], axis=1)

        return self._reduce_distances(X, nearest)
