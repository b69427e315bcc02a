"""Transforms under the ridge head: what all such classifiers and regressors do."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from . import _core
from ._base import Native
from ._input import Array, for_model
from ._parameters import ClassParameters, HeadParameters
from ._runtime import draw_seed, running, to_json
from ._targets import as_values, as_weights, class_targets, encode_labels, plain_labels, restore_labels
from ._transformers import Transformer, from_fitted


class Model(HeadParameters, Native):
    """One or more transforms and the ridge head."""

    alpha_: float

    def _members(self) -> dict[str, Any]:
        """The recipe's members, and whether they may shrink."""
        raise NotImplementedError

    def _targets(self, y: Any) -> tuple[Any, dict[str, Any]]:
        """The targets for the crate, and notes on how to give them back."""
        raise NotImplementedError

    def _head(self) -> dict[str, Any]:
        alphas = (
            {}
            if self.alphas is None
            else {"alphas": [self.alphas] if np.isscalar(self.alphas) else self.alphas}
        )
        return {"max_memory": self.max_memory, **alphas}

    def _recipe(self) -> str:
        return to_json(
            {**self._members(), **self._head(), "lengths": self.lengths, "seed": draw_seed(self.random_state)}
        )

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fits to (cases, length), (cases, channels, length) or a list of cases, of any size.

        Only the ratios of `sample_weight` matter, and a case of weight 0 is dropped.
        """
        recipe, (targets, notes), weights = self._recipe(), self._targets(y), as_weights(sample_weight)
        series, notes = for_model(X), {**self._fit_notes(X), **notes}
        with running(self.n_jobs, self.verbose, "fit") as run:
            return self._adopt(_core.Fitted.fit_model(recipe, series, targets, weights, run), notes)

    def _set_outputs(self, facts: dict[str, Any], notes: dict[str, Any]) -> None:
        self.alpha_ = facts["alpha"]

    def _scores(self, X: Any) -> Array:
        with self._applying(X, "predict") as (series, run):
            return self._fitted.scores(series, run)

    @property
    def transforms_(self) -> list[Transformer]:
        """The fitted transformers, at the sizes that were used."""
        check_is_fitted(self)
        members = [from_fitted(member, {}) for member in self._fitted.members()]
        return [member.set_params(n_jobs=self.n_jobs) for member in members]

    @property
    def state_(self) -> dict[str, Array]:
        """Copies of the fitted arrays, under their names in the model file."""
        return self._arrays()


class Classifier(ClassParameters, ClassifierMixin, Model):  # type: ignore[misc]
    classes_: Array

    def _head(self) -> dict[str, Any]:
        weights: Any = self.class_weight
        if isinstance(weights, Mapping):
            weights = {
                "given": [(plain_labels(np.array([label]))[0], weight) for label, weight in weights.items()]
            }
        elif weights is not None and not (isinstance(weights, str) and weights == "balanced"):
            raise ValueError(f'class_weight must be None, "balanced" or a dict, but is {weights!r}')
        return {**super()._head(), "class_weight": weights}

    def _targets(self, y: Any) -> tuple[Any, dict[str, Any]]:
        classes, indices = encode_labels(y)
        return class_targets(classes, indices), {"label_dtype": classes.dtype.str}

    def _set_outputs(self, facts: dict[str, Any], notes: dict[str, Any]) -> None:
        super()._set_outputs(facts, notes)
        self.classes_ = restore_labels(facts["classes"], notes.get("label_dtype"))

    def decision_function(self, X: Any) -> Array:
        """The ridge scores as (cases, classes), or for two classes as (cases,), positive for the second."""
        scores = self._scores(X)
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict_proba(self, X: Any) -> Array:
        """Calibrated probabilities, as (cases, classes) in the order of `classes_`."""
        with self._applying(X, "predict") as (series, run):
            return self._fitted.probabilities(series, run)

    def predict(self, X: Any) -> Array:
        """Each case's most probable class."""
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])


class Regressor(RegressorMixin, Model):  # type: ignore[misc]
    n_targets_: int

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def _targets(self, y: Any) -> tuple[Any, dict[str, Any]]:
        values = as_values(y)
        return values.reshape(len(values), -1), {"column_of_targets": values.ndim == 2}

    def _set_outputs(self, facts: dict[str, Any], notes: dict[str, Any]) -> None:
        super()._set_outputs(facts, notes)
        self.n_targets_ = facts["width"]

    def _target_shape(self) -> tuple[int, ...]:
        return (self.n_targets_,) if self.n_targets_ > 1 or self._notes.get("column_of_targets") else ()

    def predict(self, X: Any) -> Array:
        """The predictions, as (cases,) or (cases, targets) like the `y` given to `fit`."""
        return self._scores(X).reshape(-1, *self._target_shape())
