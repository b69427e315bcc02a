"""Our estimators as sktime's: ``Classifier(CommitteeClassifier())`` is an sktime classifier."""

from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sktime.classification.base import BaseClassifier
from sktime.regression.base import BaseRegressor
from sktime.transformations.base import BaseTransformer

from ._adapter import fitted_copy
from ._ensemble import EnsembleClassifier, EnsembleRegressor
from ._named import SprocketClassifier, SprocketRegressor
from ._transformers import MiniRocket, Sprocket

__all__ = ["Classifier", "Regressor", "Transformer"]

_TAGS = {
    "authors": "sprocket-ts",
    "maintainers": "sprocket-ts",
    "X_inner_mtype": ["df-list", "numpy3D"],
    "capability:missing_values": True,
    "capability:multivariate": True,
    "capability:random_state": True,
    "capability:unequal_length": True,
    "property:randomness": "derandomized",
}


def _cases(X: Any) -> Any:
    """sktime's frames are (length, channels)."""
    if isinstance(X, pd.DataFrame):
        X = [frame for _, frame in X.groupby(level=0, sort=False, observed=True)]
    if isinstance(X, list):
        return [frame.to_numpy().T for frame in X]
    return X


class _Wrapper:
    _default: ClassVar[type]
    _example: ClassVar[Any]

    def __init__(self, estimator: Any = None, random_state: Any = None) -> None:
        self.estimator = estimator
        self.random_state = random_state
        super().__init__()

    def _fit(self, X: Any, y: Any = None) -> Any:
        self.estimator_ = fitted_copy(
            self.estimator, self._default, _cases(X), y, random_state=self.random_state
        )
        return self

    @classmethod
    def get_test_params(cls, parameter_set: str = "default") -> list[dict[str, Any]]:
        """The settings that sktime's checks try."""
        return [{"random_state": 0}, {"estimator": cls._example(), "random_state": 1}]


class Classifier(_Wrapper, BaseClassifier):  # type: ignore[misc]
    """Wraps one of our classifiers; by default `EnsembleClassifier`.

    `random_state`, unless it is None, replaces the estimator's own.

    Examples
    --------
    >>> from sprocket_ts import datasets, sktime
    >>> X, y = datasets.make_cbf(30, random_state=0)
    >>> sktime.Classifier().fit(X, y).predict_proba(X).shape
    (30, 3)
    """

    _default = EnsembleClassifier
    _example = SprocketClassifier
    _tags: ClassVar[dict[str, Any]] = {**_TAGS, "capability:predict_proba": True}

    def _predict(self, X: Any) -> Any:
        return self.estimator_.predict(_cases(X))

    def _predict_proba(self, X: Any) -> Any:
        return self.estimator_.predict_proba(_cases(X))


class Regressor(_Wrapper, BaseRegressor):  # type: ignore[misc]
    """Wraps one of our regressors; by default `EnsembleRegressor`. The parameters are as in `Classifier`.

    Examples
    --------
    >>> from sprocket_ts import datasets, sktime
    >>> X, _ = datasets.make_cbf(30, random_state=0)
    >>> sktime.Regressor().fit(X, X.max(axis=(1, 2))).predict(X).shape
    (30,)
    """

    _default = EnsembleRegressor
    _example = SprocketRegressor
    _tags: ClassVar[dict[str, Any]] = _TAGS

    def _predict(self, X: Any) -> Any:
        return self.estimator_.predict(_cases(X))


class Transformer(_Wrapper, BaseTransformer):  # type: ignore[misc]
    """Wraps one of our transformers; by default `Sprocket`. The parameters are as in `Classifier`.

    Examples
    --------
    >>> from sprocket_ts import datasets, sktime
    >>> X, _ = datasets.make_cbf(30, random_state=0)
    >>> sktime.Transformer().fit_transform(X).shape
    (30, 1536)
    """

    _default = Sprocket
    _example = MiniRocket
    _tags: ClassVar[dict[str, Any]] = {
        **_TAGS,
        # Other forms are converted to the first, which keeps the names of their cases.
        "X_inner_mtype": ["pd-multiindex", "df-list", "numpy3D"],
        "fit_is_empty": False,
        "scitype:transform-input": "Series",
        "scitype:transform-output": "Primitives",
        "scitype:instancewise": False,
        "y_inner_mtype": "numpy1D",
    }

    def _transform(self, X: Any, y: Any = None) -> Any:
        features = np.asarray(self.estimator_.transform(_cases(X)))
        index = X.index.unique(level=0) if isinstance(X, pd.DataFrame) else None
        return pd.DataFrame(features, index=index)
