"""Public distances on one thread, beside the fastest of wildboar, aeon, dtaidistance and tsdistances.

A peer's time for a large job is scaled up from as many of its rows and columns as it does in about 50 ms.
Ours is scaled likewise only for matrices of over 3e9 cells.
"""

from functools import partial

import numpy as np
from harness import row, seconds, table, times, walks
from peer_distances import ELASTIC, peer_seconds
from sprocket_ts import distance, pairwise_distances

PEERS = ["wildboar", "aeon", "dtaidistance", "tsdistances"]
# Length and radius; a narrow band is 5% of the length.
BANDS = [(24, 1), (24, None), (150, 7), (150, None), (2000, 100), (2000, None)]


def part(X, Y, cells, budget, least=2):
    """The first rows and columns that come to about `budget` cells, and their share of the job."""
    columns = min(len(Y), max(least, int(budget / cells)))
    rows = min(len(X), max(1, int(budget / cells / columns)))
    return X[:rows], Y[:columns], rows * columns / (len(X) * len(Y))


def ratios(metric, X, Y, radius, dtypes=(np.float64,)):
    length = X[0].shape[-1]
    cells = length if metric == "euclidean" else length * (length if radius is None else 2 * radius + 1)
    *few, share = part(X, Y, cells + 200, 8e7 if metric == "euclidean" else 1e7)
    theirs = min(peer_seconds(peer, metric, *few, radius, 0.02) for peer in PEERS) / share
    if len(X) == len(Y) == 1:
        return [times(theirs / seconds(partial(distance, X[0][0], Y[0][0], metric, radius), 0.02))]
    *few, share = part(X, Y, cells, 3e9, least=16)
    typed = [[Z.astype(dtype) for Z in few] if isinstance(X, np.ndarray) else few for dtype in dtypes]
    return [
        times(theirs * share / seconds(partial(pairwise_distances, *pair, metric, radius, 1), 0.02))
        for pair in typed
    ]


def ragged(length, seed):
    lengths = np.random.default_rng(seed).integers(length // 2, length + 1, 200)
    return [x[:, :n].copy() for x, n in zip(walks(200, 1, length, seed), lengths, strict=True)]


def main():
    columns = "200 x 200, f64", "200 x 200, f32", "1 x 1,000", "unequal", "one pair"
    table("Public distances over the fastest peer", "distance", "length", "radius", *columns)
    for metric in [*ELASTIC, "euclidean"]:
        for length, radius in BANDS:
            if metric == "euclidean" and radius:
                continue
            X, Y = walks(200, 1, length), walks(1000, 1, length, seed=1)
            unequal = (
                ["-"]
                if metric == "euclidean"
                else ratios(metric, ragged(length, 2), ragged(length, 3), radius)
            )
            matrix = ratios(metric, X, Y[:200], radius, (np.float64, np.float32))
            query, pair = ratios(metric, X[:1], Y, radius), ratios(metric, X[:1], Y[:1], radius)
            row(metric, length, radius or "full", *matrix, *query, *unequal, *pair)


if __name__ == "__main__":
    main()
