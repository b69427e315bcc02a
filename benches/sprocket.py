"""The whole `Sprocket.transform` from Python, beside the same number of distances from aeon and wildboar."""

from functools import partial
from typing import NamedTuple

from aeon.transformations.collection.convolution_based import MiniRocket
from harness import keep_freed_memory, row, seconds, table, times, walks
from peer_distances import ELASTIC, installed, peer_seconds
from sprocket_ts import Sprocket

# Channels and length. A longer series would be pooled, and no longer the peers' work.
SHAPES = [(1, 24), (1, 100), (1, 500), (1, 1000), (6, 100), (3, 500)]


class Cost(NamedTuple):
    """What transforming one series takes."""

    seconds: float
    distances: int


def count_distances(sprocket):
    """The one-channel distances that a fitted `Sprocket` computes for each series."""
    prototypes = sprocket.state_["prototype_rows"].shape[1]
    return len(sprocket.state_["channels"]) * prototypes


def our_cost(metric, channels, length, cases, n_jobs=1):
    """The cost of each series in a batch of `cases`."""
    X = walks(max(cases, 128), channels, length)
    sprocket = Sprocket(distance=metric, random_state=0, n_jobs=n_jobs).fit(X)
    batch_seconds = seconds(partial(sprocket.transform, X[:cases]), budget=0.3)
    return Cost(batch_seconds / cases, count_distances(sprocket))


def peer_seconds_a_distance(peer, metric, length):
    if length <= 100:
        cases = 32
    elif length <= 500:
        cases = 8
    else:
        cases = 3
    X = 3 * walks(cases, 1, length)  # aeon's own multivariate distances are other measures
    Y = X[::-1].copy()
    return peer_seconds(peer, metric, X, Y, radius=int(length**0.5)) / cases**2


def compare_elastic():
    peers = installed("aeon", "wildboar")
    table("SPROCKET, one thread", "distance", "channels x length", "ms a series", *peers)
    for metric in ELASTIC:
        for channels, length in SHAPES:
            ours = our_cost(metric, channels, length, cases=64 if length <= 500 else 8)
            ratios = []
            for peer in peers:
                theirs = ours.distances * peer_seconds_a_distance(peer, metric, length)
                ratios.append(times(theirs / ours.seconds))
            row(metric, f"{channels} x {length}", 1e3 * ours.seconds, *ratios)


def compare_threads_and_batches():
    table("Threads and batches, MSM", "length", "two threads over one", "ms alone", "ms in a batch")
    for length, cases in [(150, 1024), (500, 256)]:
        one_thread = our_cost("msm", 1, length, cases).seconds
        two_threads = our_cost("msm", 1, length, cases, n_jobs=2).seconds
        alone = our_cost("msm", 1, length, cases=1).seconds
        row(length, f"{one_thread / two_threads:.2f}x", 1e3 * alone, 1e3 * one_thread)


def compare_euclidean():
    table("Euclidean SPROCKET beside aeon's MiniRocket", "channels x length", "ms a series", "ratio")
    cases = 128
    for channels, length in SHAPES:
        X = walks(cases, channels, length)
        minirocket = MiniRocket(random_state=0).fit(X)
        ours = our_cost("euclidean", channels, length, cases).seconds
        theirs = seconds(partial(minirocket.transform, X)) / cases
        row(f"{channels} x {length}", 1e3 * ours, times(theirs / ours))


def main():
    keep_freed_memory()
    compare_elastic()
    compare_threads_and_batches()
    compare_euclidean()


if __name__ == "__main__":
    main()
