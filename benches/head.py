"""The ridge head alone, beside `RidgeClassifierCV` with the same 13 alphas and threads."""

from functools import partial

import numpy as np
from harness import row, seconds, table, times
from sklearn.linear_model import RidgeClassifierCV
from sprocket_ts import _core
from threadpoolctl import threadpool_limits

ALPHAS = np.logspace(-4, 2, 13)
CLASSES = 5


def main():
    table("The head, five classes", "cases x features", "threads", "seconds", "scikit-learn", "ratio")
    for cases, features in [(500, 50_000), (2_000, 10_000), (3_600, 3_072)]:
        X = np.random.default_rng(0).standard_normal((cases, features), dtype=np.float32)
        X /= np.float32(features**0.5)
        y = X[:, :CLASSES].argmax(axis=1)
        targets = 2 * np.eye(CLASSES)[y] - 1
        weights = np.ones(cases)
        for threads in (1, 2):
            ours = seconds(partial(_core.ridge, X, targets, weights, ALPHAS, (threads, None)))
            with threadpool_limits(threads):
                theirs = seconds(partial(RidgeClassifierCV(ALPHAS).fit, X, y))
            row(f"{cases} x {features}", threads, ours, theirs, times(theirs / ours))


if __name__ == "__main__":
    main()
