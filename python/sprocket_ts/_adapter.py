"""What the wrappers for aeon and sktime share."""

from typing import Any

from sklearn.base import clone


def fitted_copy(estimator: Any, default: type, X: Any, y: Any, **overrides: Any) -> Any:
    """A fitted copy of `estimator`, or of `default()`, with the `overrides` that it takes, unless None."""
    copy = default() if estimator is None else clone(estimator)
    known = copy.get_params(deep=False)
    for name, value in overrides.items():
        if value is not None and name in known:
            copy.set_params(**{name: value})
    return copy.fit(X, y)
