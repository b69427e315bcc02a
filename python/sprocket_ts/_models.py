"""Transforms under their heads: what all such classifiers and regressors do."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from . import _core
from ._base import NativeEstimator
from ._input import Array, for_model
from ._runtime import draw_seed, running, to_json
from ._tables.panel import as_cases
from ._targets import (
    ClassWeight,
    accuracy,
    as_groups,
    as_values,
    as_weights,
    class_targets,
    class_weight_setting,
    encode_labels,
    label_notes,
    restore_labels,
)
from ._transformer_base import Transformer, from_fitted


class Targets(NamedTuple):
    """`y` as the crate takes it, and notes on how to give predictions back in the form of `y`."""

    for_crate: Any
    notes: dict[str, Any]


class Model(NativeEstimator):
    """One or more transforms and their heads."""

    alphas: Sequence[float] | None
    max_memory: float

    alpha_: float
    ignored_channels_: Sequence[int] = ()  # as in a pickle of release 0.1.0

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Fits to (cases, length), (cases, channels, length) or a list of cases, of any size.

        Only the ratios of `sample_weight` matter, and a case of weight 0 is dropped.

        `groups` names each case's person, machine or recording. The fit judges itself by leaving out whole
        groups, so that its confidence suits new ones. Without it, it looks for copies, overlaps and runs.
        """
        recipe = self._recipe()
        targets = self._targets(y)
        grouped = (targets.for_crate, as_groups(groups))
        weights = as_weights(sample_weight)
        X, channel_names = as_cases(X, y)
        series = for_model(X)
        notes = self._fit_notes(X) | targets.notes
        with running(self.n_jobs, self.verbose, "fit") as run:
            fitted = _core.Fitted.fit_model(recipe, series, grouped, weights, run)
        return self._adopt(fitted, notes, channel_names)

    def novelty(self, X: Any) -> Array:
        """For each case, the share of the training cases that are less strange than it, from 0 to 1.

        Ordinary new cases are spread evenly, so about one in a hundred is above 0.99. Past the strangest
        training case, it goes on rising toward 1.
        """
        with self._applying(X, "novelty") as (series, run):
            return self._fitted.novelty(series, run)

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

    def _members(self) -> dict[str, Any]:
        """The recipe's members, and whether they may shrink."""
        raise NotImplementedError

    def _targets(self, y: Any) -> Targets:
        raise NotImplementedError

    def _head(self) -> dict[str, Any]:
        """The recipe's settings of the head."""
        head: dict[str, Any] = {"max_memory": self.max_memory}
        if np.isscalar(self.alphas):
            head["alphas"] = [self.alphas]
        elif self.alphas is not None:
            head["alphas"] = self.alphas
        return head

    def _recipe(self) -> str:
        """The crate's `Recipe`, as JSON."""
        recipe = self._members() | self._head()
        recipe["lengths"] = self.lengths
        recipe["seed"] = draw_seed(self.random_state)
        return to_json(recipe)

    def _set_outputs(self, facts: dict[str, Any], notes: dict[str, Any]) -> None:
        if facts["alpha"] is not None:  # Trees have none.
            self.alpha_ = facts["alpha"]
        self.ignored_channels_ = facts["ignored_channels"]

    def _scores(self, X: Any) -> Array:
        with self._applying(X, "predict") as (series, run):
            return self._fitted.scores(series, run)

    def _plain_scores(self, X: Any) -> Array:
        """The scores as (cases, scores), with no regard to how strange a series is."""
        with self._applying(X, "predict") as (series, run):
            return self._fitted.plain_scores(series, run)


class Classifier(ClassifierMixin, Model):  # type: ignore[misc]
    """A model of class labels."""

    class_weight: ClassWeight

    classes_: Array

    def decision_function(self, X: Any) -> Array:
        """The scores as (cases, classes), or for two classes as (cases,), positive for the second."""
        scores = self._scores(X)
        if len(self.classes_) == 2:
            return scores[:, 0]
        return scores

    def predict_proba(self, X: Any) -> Array:
        """Calibrated probabilities, as (cases, classes) in the order of `classes_`."""
        with self._applying(X, "predict") as (series, run):
            return self._fitted.probabilities(series, run)

    def predict(self, X: Any) -> Array:
        """Each case's most probable class."""
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of the cases that it gets right."""
        return accuracy(y, self.predict(X), sample_weight)

    def _head(self) -> dict[str, Any]:
        head = super()._head()
        head["class_weight"] = class_weight_setting(self.class_weight)
        return head

    def _targets(self, y: Any) -> Targets:
        labels = encode_labels(y)
        return Targets(class_targets(labels), label_notes(labels.classes))

    def _set_outputs(self, facts: dict[str, Any], notes: dict[str, Any]) -> None:
        super()._set_outputs(facts, notes)
        self.classes_ = restore_labels(facts["classes"], notes)


class Regressor(RegressorMixin, Model):  # type: ignore[misc]
    """A model of one or several real targets."""

    n_targets_: int

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def predict(self, X: Any) -> Array:
        """The predictions, as (cases,) or (cases, targets) like the `y` given to `fit`."""
        return self._scores(X).reshape(-1, *self._target_shape())

    def _targets(self, y: Any) -> Targets:
        values = as_values(y)
        columns = values.reshape(len(values), -1)
        return Targets(columns, {"column_of_targets": values.ndim == 2})

    def _set_outputs(self, facts: dict[str, Any], notes: dict[str, Any]) -> None:
        super()._set_outputs(facts, notes)
        self.n_targets_ = facts["width"]

    def _target_shape(self) -> tuple[int, ...]:
        """The shape of one case's prediction."""
        if self.n_targets_ > 1 or self._notes.get("column_of_targets"):
            return (self.n_targets_,)
        return ()
