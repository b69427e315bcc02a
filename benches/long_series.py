"""Long series on one thread: how the time grows with the length, and SPROCKET's accuracy on vibration."""

from functools import partial

import numpy as np
import sprocket_ts as st
from harness import row, seconds_in_turns, table, timed

LENGTHS = [3_000, 30_000, 100_000]
# The points from one burst to the next, in each class.
PERIODS = [110, 130, 155, 185]
CARRIER_PERIOD = 5.3
BURST_DECAY = 12.0


def vibration(cases, length, seed, noise=1.0):
    """A faulty bearing: bursts of a fast carrier at its class's rate, in white noise."""
    random = np.random.default_rng(seed)
    y = np.arange(cases) % len(PERIODS)
    X = noise * random.standard_normal((cases, 1, length))
    for x, label in zip(X, y, strict=True):
        period = PERIODS[label] * random.uniform(0.98, 1.02)
        since_burst = (np.arange(length) + random.uniform(0, period)) % period
        x[0] += 2.5 * np.exp(-since_burst / BURST_DECAY) * np.sin(2 * np.pi * since_burst / CARRIER_PERIOD)
    return X.astype(np.float32), y


def fit_and_predict(cls, X, y):
    cls(n_jobs=1, random_state=0).fit(X, y).predict(X)


def compare_lengths():
    table("Seconds to fit and predict 12 series", "model", *LENGTHS, "second over first")
    for cls in (
        st.MultiRocketClassifier,
        st.SprocketClassifier,
        st.EnsembleClassifier,
        st.CommitteeClassifier,
    ):
        jobs = [partial(fit_and_predict, cls, *vibration(12, length, 0)) for length in LENGTHS]
        times = seconds_in_turns(jobs)
        row(cls.__name__, *times, times[1] / times[0])


def compare_vibration(seeds=6):
    table("SPROCKET with 96 kernels on vibration", "length", "accuracy", "seconds")
    for length in (2_048, 8_192, 30_000):
        scores = []
        total = 0.0
        for seed in range(seeds):
            X, y = vibration(120, length, seed)
            model = st.SprocketClassifier(96, random_state=seed)
            total += timed(partial(model.fit, X[:60], y[:60])).seconds
            scores.append(model.score(X[60:], y[60:]))
        row(length, float(np.mean(scores)), total / seeds)


if __name__ == "__main__":
    compare_vibration()
    compare_lengths()
