"""Our estimators as aeon's: ``Classifier(CommitteeClassifier())`` is an aeon classifier."""

from typing import Any, ClassVar

import numpy as np
from aeon.classification import BaseClassifier
from aeon.regression import BaseRegressor
from aeon.transformations.collection import BaseCollectionTransformer

from ._adapter import fitted_copy
from ._ensemble import EnsembleClassifier, EnsembleRegressor
from ._transformers import Sprocket

__all__ = ["Classifier", "Regressor", "Transformer"]


class _Wrapper:
    _default: ClassVar[type]
    _tags: ClassVar[dict[str, Any]] = {
        "X_inner_type": ["np-list", "numpy3D"],
        "algorithm_type": "convolution",
        "capability:missing_values": True,
        "capability:multithreading": True,
        "capability:multivariate": True,
        "capability:unequal_length": True,
    }

    def __init__(self, estimator: Any = None, n_jobs: int = 1, random_state: Any = None) -> None:
        self.estimator = estimator
        self.n_jobs = n_jobs
        self.random_state = random_state
        super().__init__()

    def _fit(self, X: Any, y: Any = None) -> Any:
        overrides = {"n_jobs": self.n_jobs, "random_state": self.random_state}
        self.estimator_ = fitted_copy(self.estimator, self._default, X, y, **overrides)
        return self


class Classifier(_Wrapper, BaseClassifier):  # type: ignore[misc]
    """Wraps one of our classifiers; by default `EnsembleClassifier`.

    `n_jobs`, and `random_state` unless it is None, replace the estimator's own.
    """

    _default = EnsembleClassifier

    def _predict(self, X: Any) -> Any:
        return self.estimator_.predict(X)

    def _predict_proba(self, X: Any) -> Any:
        return self.estimator_.predict_proba(X)


class Regressor(_Wrapper, BaseRegressor):  # type: ignore[misc]
    """Wraps one of our regressors; by default `EnsembleRegressor`. The parameters are as in `Classifier`."""

    _default = EnsembleRegressor

    def _predict(self, X: Any) -> Any:
        return self.estimator_.predict(X)


class Transformer(_Wrapper, BaseCollectionTransformer):  # type: ignore[misc]
    """Wraps one of our transformers; by default `Sprocket`. The parameters are as in `Classifier`."""

    _default = Sprocket
    _tags: ClassVar[dict[str, Any]] = {"output_data_type": "Tabular"}

    def _transform(self, X: Any, y: Any = None) -> Any:
        return np.asarray(self.estimator_.transform(X))
