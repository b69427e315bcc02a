"""Finding novel series, after learning from normal ones alone."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import OutlierMixin

from . import _core
from ._composite import Composite
from ._defaults import DETECTOR
from ._docstrings import documented
from ._input import Array, for_model
from ._runtime import Seed, draw_seed, running, to_json
from ._tables.panel import as_cases
from ._transformer_base import Transformer


@documented()
class NoveltyDetector(OutlierMixin, Composite):  # type: ignore[misc]
    """An outlier detector that learns from normal cases alone, and flags those that are unlike them.

    It keeps means of three or more cases' features, and no case.

    Parameters
    ----------
    transforms : transformer, list of transformers or None
        None is ``MiniRocket(504)``. About 500 features of each are read.
    contamination : float
        The share of the training cases that count as novel. New cases from the same source are flagged up to
        twice as often.
    """

    _default_members = DETECTOR["members"]

    offset_: float

    def __init__(
        self,
        transforms: Transformer | Sequence[Transformer] | None = None,
        *,
        contamination: float = DETECTOR["contamination"],
        n_jobs: int | None = -1,
        verbose: bool = False,
        lengths: str | None = None,
        random_state: Seed = None,
    ) -> None:
        self.transforms = transforms
        self.contamination = contamination
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.lengths = lengths
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fits to normal cases, in any form that a classifier takes. `y` is not used."""
        recipe = {
            "members": self._members()["members"],
            "contamination": self.contamination,
            "lengths": self.lengths,
            "seed": draw_seed(self.random_state),
        }
        X, channel_names = as_cases(X)
        series = for_model(X)
        notes = self._fit_notes(X)
        with running(self.n_jobs, self.verbose, "fit") as run:
            fitted = _core.Fitted.fit_detector(to_json(recipe), series, run)
        return self._adopt(fitted, notes, channel_names)

    def score_samples(self, X: Any) -> Array:
        """Each case's strangeness with a minus sign, so that a lower score is more novel."""
        with self._applying(X, "predict") as (series, run):
            return -self._fitted.strangeness(series, run)

    def decision_function(self, X: Any) -> Array:
        """The scores less `offset_`, which are negative for novel cases."""
        return self.score_samples(X) - self.offset_

    def predict(self, X: Any) -> Array:
        """1 for each normal case, and -1 for each novel one."""
        return np.where(self.decision_function(X) < 0, -1, 1)

    def _set_outputs(self, facts: dict[str, Any], notes: dict[str, Any]) -> None:
        self.offset_ = -facts["threshold"]
