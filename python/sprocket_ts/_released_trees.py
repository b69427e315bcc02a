"""Opening a pickled `QuantClassifier` of release 0.1.0, whose trees were scikit-learn's."""

from typing import Any, NoReturn

import numpy as np

from . import _core
from ._errors import InputError, cases_from
from ._input import Array, Series, count_cases, slice_cases
from ._runtime import Run

# The features held at once while predicting.
_CHUNK_VALUES = 4_000_000


def migrate(state: dict[str, Any]) -> dict[str, Any]:
    """The attributes of such a pickle as today's classifier has them."""
    migrated = dict(state)
    [quant] = migrated.pop("transforms_")
    migrated["_fitted"] = ReleasedTrees(quant._fitted, state["trees_"], len(state["classes_"]))
    return migrated | {"channel_names_": None, "_notes": {}}


class ReleasedTrees:
    """It stands where the crate's fitted model does."""

    def __init__(self, quant: _core.Fitted, trees: Any, classes: int) -> None:
        self.quant = quant
        self.trees = trees
        self.classes = classes

    def members(self) -> list[_core.Fitted]:
        return [self.quant]

    def probabilities(self, series: Series, run: Run) -> Array:
        cases = count_cases(series)
        chunk_size = max(16, _CHUNK_VALUES // self.trees.n_features_in_)
        votes = np.zeros((cases, self.classes))
        for start in range(0, cases, chunk_size):
            stop = min(cases, start + chunk_size)
            features = np.empty((stop - start, self.trees.n_features_in_), np.float32)
            with cases_from(start):
                self.quant.transform(slice_cases(series, start, stop), features, run)
            # The trees do not know a class whose cases were all dropped.
            votes[start:stop, self.trees.classes_] = self.trees.predict_proba(features)
        return votes

    def scores(self, series: Series, run: Run) -> Array:
        scores: Array = 2 * self.probabilities(series, run) - 1
        return scores[:, 1:] if self.classes == 2 else scores

    plain_scores = scores

    def _refuse(self, *arguments: Any) -> NoReturn:
        raise InputError("this model was fitted by release 0.1.0, and can only predict; fit it again")

    arrays = _refuse
    novelty = _refuse
    save = _refuse
