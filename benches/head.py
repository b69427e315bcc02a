"""The ridge head alone, beside `RidgeClassifierCV` with the same 13 alphas and threads."""

from functools import partial

import numpy as np
from harness import row, seconds, table, times
from sklearn.linear_model import RidgeClassifierCV
from sprocket_ts import _core
from threadpoolctl import threadpool_limits

ALPHAS = np.logspace(-4, 2, 13)


def main():
    table("The head, five classes", "cases x features", "threads", "seconds", "scikit-learn", "ratio")
    for cases, features in [(500, 50_000), (2_000, 10_000), (3_600, 3_072)]:
        X = np.random.default_rng(0).standard_normal((cases, features), dtype=np.float32) / np.float32(
            features**0.5
        )
        y = X[:, :5].argmax(axis=1)
        for threads in (1, 2):
            mine = seconds(
                partial(_core.ridge, X, 2 * np.eye(5)[y] - 1, np.ones(cases), ALPHAS, (threads, None))
            )
            with threadpool_limits(threads):
                theirs = seconds(partial(RidgeClassifierCV(ALPHAS).fit, X, y))
            row(f"{cases} x {features}", threads, mine, theirs, times(theirs / mine))


if __name__ == "__main__":
    main()
