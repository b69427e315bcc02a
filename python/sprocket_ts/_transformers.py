"""The transformers: series in, unscaled float32 features out."""

import json
from typing import Any, Self

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from . import _core
from ._base import Native
from ._input import Array, count_cases, for_model
from ._parameters import (
    HydraParameters,
    MethodParameters,
    MiniRocketParameters,
    MultiRocketParameters,
    QuantParameters,
    RocketParameters,
    SprocketParameters,
    estimator,
)
from ._runtime import count_threads, draw_seed, to_json
from ._targets import encode_labels


class Transformer(MethodParameters, TransformerMixin, Native):  # type: ignore[misc]
    """One of the crate's transforms."""

    n_features_out_: int

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fits to (cases, length), (cases, channels, length) or a list of cases.

        Only stratified prototypes use `y`.
        """
        return self._fit_sample(X, y, None)

    def _fit_sample(self, X: Any, y: Any, whole: tuple[list[int], list[str]] | None) -> Self:
        """`whole` has the cases' indices in a larger set, and that set's surveys. `y` covers all of it."""
        series, notes = for_model(X), self._fit_notes(X)
        stratified = y is not None and getattr(self, "selection", None) == "stratified"
        member, lengths = (
            to_json(self._member(draw_seed(self.random_state))),
            to_json(self.lengths, "lengths"),
        )
        classes, run = encode_labels(y)[1] if stratified else None, (count_threads(self.n_jobs), None)
        return self._adopt(
            _core.Fitted.fit_transformer(member, lengths, series, classes, whole, run), notes
        )

    def _set_outputs(self, facts: dict[str, Any], notes: dict[str, Any]) -> None:
        self.n_features_out_ = facts["width"]

    def transform(self, X: Any) -> Array:
        """The features, as (cases, features). A case's are the same to the bit in any batch."""
        with self._applying(X, "transform") as (series, run):
            features = np.empty((count_cases(series), self.n_features_out_), np.float32)
            self._fitted.transform(series, features, run)
        return features

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The transform's name with each column's number, such as ``sprocket0``."""
        check_is_fitted(self)
        if input_features is not None and not self._any_length:
            if not np.array_equal(input_features, getattr(self, "feature_names_in_", input_features)):
                raise ValueError("input_features is not equal to feature_names_in_")
            if len(input_features) != self.n_features_in_:
                raise ValueError(f"input_features should have length equal to {self.n_features_in_}")
        return np.array([f"{self._method}{column}" for column in range(self.n_features_out_)], dtype=object)

    @property
    def state_(self) -> dict[str, Array]:
        """Copies of the fitted arrays, under their names in the model file."""
        return {name.removeprefix("0."): array for name, array in self._arrays().items()}


@estimator
class Sprocket(SprocketParameters, Transformer):
    """Elastic distances to prototypes, under each of many random kernels (arXiv:2512.08246)."""


@estimator
class Rocket(RocketParameters, Transformer):
    """Each random kernel's proportion of positive values and maximum (arXiv:1910.13051)."""


@estimator
class MiniRocket(MiniRocketParameters, Transformer):
    """Proportions of positive values under 84 fixed kernels (arXiv:2012.08791)."""


@estimator
class MultiRocket(MultiRocketParameters, Transformer):
    """MiniRocket's kernels on the series and its difference, pooled four ways (arXiv:2102.00457)."""


@estimator
class Hydra(HydraParameters, Transformer):
    """Tallies of competing random kernels (arXiv:2203.13652)."""


@estimator
class Quant(QuantParameters, Transformer):
    """Quantiles of intervals of the series, its differences and its spectrum (arXiv:2308.00928)."""


BY_METHOD = {cls._method: cls for cls in (Sprocket, Rocket, MiniRocket, MultiRocket, Hydra, Quant)}


def from_member(member: dict[str, Any]) -> Transformer:
    """The unfitted transformer with a member's settings."""
    ((method, settings),) = member["method"].items()
    cls = BY_METHOD[method]
    return cls(**cls._arguments(settings), normalize=member["normalize"], random_state=member["seed"])


def from_fitted(fitted: _core.Fitted, notes: dict[str, Any]) -> Transformer:
    facts = json.loads(fitted.describe())
    transformer = from_member(facts["member"])
    transformer.lengths = facts["layout"]["lengths"]
    return transformer._adopt(fitted, notes)
