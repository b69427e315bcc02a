"""Fits and predictions of over a second, on two threads over one. Arguments choose among the jobs."""

import sys
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import sprocket_ts as st
from harness import row, seconds_in_turns, table, walks

TURNS = 5


class Job(NamedTuple):
    make: Callable
    cases: int
    channels: int
    length: int
    classes: int = 3


JOBS = {
    "committee": Job(st.CommitteeClassifier, 400, 1, 200),
    "committee, many cases": Job(st.CommitteeClassifier, 1500, 1, 30),
    "committee, long": Job(st.CommitteeClassifier, 12, 1, 12_000),
    "committee, channels": Job(st.CommitteeClassifier, 150, 40, 100, classes=20),
    "committee, regression": Job(st.CommitteeRegressor, 600, 2, 80, classes=600),
    "ensemble": Job(st.EnsembleClassifier, 500, 1, 250),
    "ROCKET": Job(st.RocketClassifier, 600, 3, 400),
    "MiniRocket": Job(st.MiniRocketClassifier, 2500, 1, 500),
    "HYDRA": Job(st.HydraClassifier, 1000, 1, 1000),
    "SPROCKET": Job(st.SprocketClassifier, 2000, 1, 100),
    "SPROCKET, long": Job(st.SprocketClassifier, 100, 1, 40_000),
    "QUANT": Job(st.QuantClassifier, 5000, 2, 200),
    "neighbours": Job(partial(st.NearestNeighborClassifier, window=0.1), 1500, 1, 400),
    "detector": Job(st.NoveltyDetector, 4000, 3, 500),
}


def main():
    table("Two threads over one", "job", "shape", "seconds to fit", "ratio", "seconds to predict", "ratio")
    for name in sys.argv[1:] or JOBS:
        job = JOBS[name]
        X = walks(job.cases, job.channels, job.length).astype(np.float32)
        y = np.arange(job.cases) % job.classes
        X += np.sin(np.arange(job.length) * (1 + y[:, None, None] / job.classes)) / 20
        models = [job.make(n_jobs=1), job.make(n_jobs=2)]
        fits = [partial(model.fit, X, y) for model in models]
        fit, fit_on_two = seconds_in_turns(fits, TURNS)
        predictions = [partial(model.predict, X[::-1]) for model in models]
        predict, predict_on_two = seconds_in_turns(predictions, TURNS)
        shape = " x ".join(map(str, X.shape))
        row(name, shape, fit, f"{fit / fit_on_two:.2f}x", predict, f"{predict / predict_on_two:.2f}x")


if __name__ == "__main__":
    main()
