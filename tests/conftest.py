import numpy as np
import pytest
import sprocket_ts as st
from sklearn.base import clone

# Every estimator, small enough to fit hundreds of times.
TRANSFORMERS = [
    st.Sprocket(40),
    st.Rocket(100),
    st.MiniRocket(420),
    st.MultiRocket(168),
    st.Hydra(8),
    st.Quant(),
    st.KGMTP(1860),
    st.Words(8),
    st.Shapelets(70),
]
# The transformers whose features do not depend on the seed.
DRAWS_NOTHING = (st.Quant,)
MEMBERS = [st.MultiRocket(168), st.Hydra(8), st.Sprocket(40)]
COMMITTEE_MEMBERS = [st.Hydra(8), st.Sprocket(24), st.Quant()]
RIDGE_CLASSIFIERS = [
    st.SprocketClassifier(64),
    st.RocketClassifier(200),
    st.MiniRocketClassifier(840),
    st.MultiRocketClassifier(168),
    st.HydraClassifier(16),
    st.EnsembleClassifier(MEMBERS),
]
REGRESSORS = [st.SprocketRegressor(64), st.EnsembleRegressor(MEMBERS)]
COMMITTEES = [st.CommitteeClassifier(COMMITTEE_MEMBERS), st.CommitteeRegressor(COMMITTEE_MEMBERS)]
SAVED = [*TRANSFORMERS, *RIDGE_CLASSIFIERS, st.QuantClassifier(), *REGRESSORS, *COMMITTEES]
ESTIMATORS = [*SAVED, st.NearestNeighborClassifier()]


def name_of(estimator):
    return type(estimator).__name__


def seeded(estimator, **params):
    estimator = clone(estimator).set_params(**params)
    return estimator.set_params(random_state=0) if "random_state" in estimator.get_params() else estimator


def _fixture(estimators):
    return pytest.fixture(params=estimators, ids=name_of)(lambda request: seeded(request.param))


estimator = _fixture(ESTIMATORS)
scaling_estimator = _fixture(SAVED)  # those that scale their input
savable_estimator = _fixture(SAVED)
transformer = _fixture(TRANSFORMERS)
classifier = _fixture([*RIDGE_CLASSIFIERS, st.QuantClassifier(), st.NearestNeighborClassifier()])
ridge_classifier = _fixture(RIDGE_CLASSIFIERS)


def output(estimator, X):
    """The finest thing that an estimator says of `X`."""
    methods = ("transform", "decision_function", "class_distances", "predict_proba", "predict")
    return getattr(estimator, next(name for name in methods if hasattr(estimator, name)))(X)


def waves(cases=24, channels=2, length=40, seed=0, noise=0.3):
    """Noisy sines whose speed is their class: 0, 1 or 2."""
    random = np.random.default_rng(seed)
    y = np.arange(cases) % 3
    angles = np.array([0.25, 0.6, 1.3])[y, None, None] * np.arange(length) + random.uniform(
        0, 7, (cases, channels, 1)
    )
    return np.sin(angles) + noise * random.standard_normal((cases, channels, length)), y
