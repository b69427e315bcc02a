"""What all transformers do, and the way back from the crate's settings to a transformer."""

import json
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from . import _core
from ._base import NativeEstimator
from ._input import Array, count_cases, for_model
from ._runtime import draw_seed, quiet_run, to_json
from ._tables.panel import as_cases
from ._targets import encode_labels

# The parameters of every transformer. Any others are its method's settings.
_COMMON = ("lengths", "n_jobs", "normalize", "random_state", "verbose")


class WholeSet(NamedTuple):
    """A training set of which only a sample is at hand."""

    # The sample's cases, by their numbers in the whole.
    numbers: list[int]
    # The crate's survey of each part of the whole, in order.
    surveys: list[str]


class Transformer(TransformerMixin, NativeEstimator):  # type: ignore[misc]
    """One of the crate's transforms. A subclass gives its `_method` and its `__init__`."""

    # The transform's name in the crate.
    _method: ClassVar[str]

    normalize: bool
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
            fitted_names = getattr(self, "feature_names_in_", input_features)
            if not np.array_equal(input_features, fitted_names):
                raise ValueError("input_features is not equal to feature_names_in_")
            if len(input_features) != self.length_:
                raise ValueError(f"input_features should have length equal to {self.length_}")
        names = [f"{self._method}{column}" for column in range(self.n_features_out_)]
        return np.array(names, dtype=object)

    @property
    def state_(self) -> dict[str, Array]:
        """Copies of the fitted arrays, under their names in the model file."""
        return {name.removeprefix("0."): array for name, array in self._arrays().items()}

    def _uses_labels(self) -> bool:
        """Whether `fit` passes `y` on to the crate."""
        return False

    def _settings(self) -> dict[str, Any]:
        """The method's settings, as the crate names them."""
        names = transformer_class(self._method)._get_param_names()  # A user's subclass may take more.
        return {name: getattr(self, name) for name in names if name not in _COMMON}

    @classmethod
    def _arguments(cls, settings: dict[str, Any]) -> dict[str, Any]:
        """The inverse of `_settings`."""
        return settings

    def _member(self, seed: int | None, share: float | None = None) -> dict[str, Any]:
        """This transform as the crate's `Member`."""
        return {
            "method": {self._method: self._settings()},
            "normalize": self.normalize,
            "share": share,
            "seed": seed,
        }

    def _fit_sample(self, X: Any, y: Any, whole: WholeSet | None) -> Self:
        """Fits to `X`, which may be a sample of the `whole` training set. `y` covers all of that."""
        X, channel_names = as_cases(X, y)
        series = for_model(X)
        notes = self._fit_notes(X)
        member = to_json(self._member(draw_seed(self.random_state)))
        lengths = to_json(self.lengths, "lengths")
        classes = None
        if y is not None and self._uses_labels():
            classes = encode_labels(y).indices
        run = quiet_run(self.n_jobs)
        fitted = _core.Fitted.fit_transformer(member, lengths, series, classes, whole, run)
        return self._adopt(fitted, notes, channel_names)

    def _set_outputs(self, facts: dict[str, Any], notes: dict[str, Any]) -> None:
        self.n_features_out_ = facts["width"]


def transformer_class(method: str) -> type[Transformer]:
    """The transformer for the crate's transform of that name."""
    classes: list[type[Transformer]] = Transformer.__subclasses__()
    for cls in classes:
        if cls._method == method:
            return cls
    raise LookupError(f"no transformer has the method {method!r}")


def from_member(member: dict[str, Any]) -> Transformer:
    """The unfitted transformer with a member's settings."""
    [(method, settings)] = member["method"].items()
    cls = transformer_class(method)
    return cls(**cls._arguments(settings), normalize=member["normalize"], random_state=member["seed"])


def from_fitted(fitted: _core.Fitted, notes: dict[str, Any]) -> Transformer:
    """The transformer that holds a fitted transform."""
    facts = json.loads(fitted.describe())
    transformer = from_member(facts["member"])
    transformer.lengths = facts["layout"]["lengths"]
    return transformer._adopt(fitted, notes)
