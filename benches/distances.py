"""Public distances on one thread, beside the fastest of wildboar, aeon, dtaidistance and tsdistances.

A peer's time for a large job is scaled up from as many of its rows and columns as it does in about 50 ms.
Ours is scaled likewise only for matrices of over 3e9 cells.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from harness import keep_freed_memory, row, seconds, table, times, walks
from peer_distances import ELASTIC, PEERS, fastest_peer_seconds, installed
from sprocket_ts import distance, pairwise_distances

# Length and radius; a narrow band is 5% of the length.
BANDS = [(24, 1), (24, None), (150, 7), (150, None), (2000, 100), (2000, None)]
# What a peer spends on a pair before its first cell, counted in cells.
PAIR_OVERHEAD = 200


class Corner(NamedTuple):
    """The first rows and columns of a distance matrix, and their share of all its pairs."""

    X: Any
    Y: Any
    share: float


def corner(X, Y, cells_a_pair, budget, least_columns=2):
    """The corner of the matrix from X to Y that comes to about `budget` cells."""
    pairs = budget / cells_a_pair
    columns = min(len(Y), max(least_columns, int(pairs)))
    rows = min(len(X), max(1, int(pairs / columns)))
    return Corner(X[:rows], Y[:columns], share=rows * columns / (len(X) * len(Y)))


def count_cells(metric, length, radius):
    """The cells that one distance fills."""
    if metric == "euclidean":
        return length
    if radius is None:
        return length * length
    return length * (2 * radius + 1)


def their_seconds(metric, X, Y, radius):
    cells = count_cells(metric, X[0].shape[-1], radius)
    budget = 8e7 if metric == "euclidean" else 1e7
    timed_part = corner(X, Y, cells + PAIR_OVERHEAD, budget)
    return fastest_peer_seconds(metric, timed_part.X, timed_part.Y, radius) / timed_part.share


def our_seconds(metric, X, Y, radius):
    if len(X) == 1 and len(Y) == 1:
        return seconds(partial(distance, X[0][0], Y[0][0], metric, radius), budget=0.02)
    cells = count_cells(metric, X[0].shape[-1], radius)
    timed_part = corner(X, Y, cells, budget=3e9, least_columns=16)
    job = partial(pairwise_distances, timed_part.X, timed_part.Y, metric, radius, n_jobs=1)
    return seconds(job, budget=0.02) / timed_part.share


def ratio(metric, X, Y, radius):
    return times(their_seconds(metric, X, Y, radius) / our_seconds(metric, X, Y, radius))


def ragged(longest, seed):
    """200 series, whose lengths are from half of `longest` to all of it."""
    lengths = np.random.default_rng(seed).integers(longest // 2, longest + 1, 200)
    X = walks(200, 1, longest, seed)
    return [x[:, :length].copy() for x, length in zip(X, lengths, strict=True)]


def compare(metric, length, radius):
    """Prints one row of the table."""
    X = walks(200, 1, length)
    many = walks(1000, 1, length, seed=1)
    Y = many[:200]

    theirs = their_seconds(metric, X, Y, radius)  # in f64 for both columns
    double = times(theirs / our_seconds(metric, X, Y, radius))
    single = times(theirs / our_seconds(metric, X.astype(np.float32), Y.astype(np.float32), radius))
    query = ratio(metric, X[:1], many, radius)
    unequal = "-"
    if metric != "euclidean":
        unequal = ratio(metric, ragged(length, seed=2), ragged(length, seed=3), radius)
    pair = ratio(metric, X[:1], Y[:1], radius)
    row(metric, length, radius or "full", double, single, query, unequal, pair)


def main():
    keep_freed_memory()
    print("Peers:", ", ".join(installed(*PEERS)))
    columns = ["200 x 200, f64", "200 x 200, f32", "1 x 1,000", "unequal", "one pair"]
    table("Public distances over the fastest peer", "distance", "length", "radius", *columns)
    for metric in ELASTIC:
        for length, radius in BANDS:
            compare(metric, length, radius)
    for length, radius in BANDS:
        if radius is None:
            compare("euclidean", length, radius)


if __name__ == "__main__":
    main()
