"""Small models of every kind, the ways to fit them, and series that they can learn."""

import warnings

import dask.array as da
import numpy as np
import pytest
import sprocket_ts as st
from sklearn.base import clone, is_classifier
from sprocket_ts._errors import InputWarning

_MEMBERS = [st.MultiRocket(168), st.Hydra(4), st.Sprocket(24)]
_VOTERS = [st.MiniRocket(420), st.Hydra(4), st.Quant()]
CLASSIFIERS = [
    st.SprocketClassifier(48),
    st.RocketClassifier(150),
    st.MiniRocketClassifier(420),
    st.MultiRocketClassifier(168),
    st.HydraClassifier(8),
    st.EnsembleClassifier(_MEMBERS),
    st.QuantClassifier(),
    st.CommitteeClassifier(_VOTERS),
]
REGRESSORS = [st.SprocketRegressor(48), st.EnsembleRegressor(_MEMBERS), st.CommitteeRegressor(_VOTERS)]
# A fit of this many cases, with fewer features, holds only a sample of them.
STREAMED_CASES = 9_000


def _each(models):
    return pytest.mark.parametrize("model", models, ids=lambda model: type(model).__name__)


each_classifier = _each(CLASSIFIERS)
each_regressor = _each(REGRESSORS)
each_model = _each(CLASSIFIERS + REGRESSORS)


def fit_here(model, X, y, **options):
    return clone(model).set_params(random_state=0).fit(X, y, **options)


def fit_on_dask(model, X, y, **options):
    lazy = da.from_array(X, chunks=(len(X) // 3, -1, -1))
    return st.dask.fit(clone(model).set_params(random_state=0), lazy, y, **options)


here_and_on_dask = pytest.mark.parametrize("fit", [fit_here, fit_on_dask], ids=["here", "dask"])


def with_warnings(call, *arguments):
    """What `call` returns, and the causes of its warnings about input."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        result = call(*arguments)
    return result, [warning.message.cause for warning in caught if warning.category is InputWarning]


def sines(cases, length=48, channels=1, seed=0, noise=0.3):
    """Noisy sines whose speed is their class: 0, 1 or 2. A regressor takes the class for its target."""
    random = np.random.default_rng(seed)
    y = np.arange(cases) % 3
    speeds = np.array([0.3, 0.6, 1.1])[y, None, None]
    phases = random.uniform(0, 2 * np.pi, (cases, channels, 1))
    X = np.sin(speeds * np.arange(length) + phases)
    return X + noise * random.standard_normal(X.shape), y


def answers(model, X):
    """A classifier's probabilities, or a regressor's predictions."""
    return model.predict_proba(X) if is_classifier(model) else model.predict(X)


def mean_confidence(model, X):
    return model.predict_proba(X).max(axis=1).mean()
