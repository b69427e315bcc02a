"""The whole `Sprocket.transform` from Python, beside the same number of distances from aeon and wildboar."""

from aeon.transformations.collection.convolution_based import MiniRocket
from harness import row, seconds, table, times, walks
from peer_distances import ELASTIC, peer_seconds
from sprocket_ts import Sprocket

SHAPES = [(1, 24), (1, 100), (1, 500), (1, 2000), (6, 100), (3, 500)]


def ours(metric, channels, length, cases, n_jobs=1):
    """Seconds for each series, and how many one-channel distances that is."""
    X = walks(max(cases, 128), channels, length)
    sprocket = Sprocket(distance=metric, random_state=0, n_jobs=n_jobs).fit(X)
    distances = len(sprocket.state_["channels"]) * sprocket.state_["prototype_rows"].shape[1]
    return seconds(lambda: sprocket.transform(X[:cases]), budget=0.3) / cases, distances


def main():
    table("SPROCKET, one thread", "distance", "channels x length", "ms a series", "aeon", "wildboar")
    for metric in ELASTIC:
        for channels, length in SHAPES:
            mine, distances = ours(metric, channels, length, cases=64 if length <= 500 else 8)
            pairs = 32 if length <= 100 else 8 if length <= 500 else 3
            X = 3 * walks(pairs, 1, length)  # aeon's own multivariate distances are other measures
            theirs = [
                peer_seconds(peer, metric, X, X[::-1].copy(), int(length**0.5))
                for peer in ("aeon", "wildboar")
            ]
            ratios = [times(total / pairs**2 * distances / mine) for total in theirs]
            row(metric, f"{channels} x {length}", 1e3 * mine, *ratios)

    table("Threads and batches, MSM", "length", "two threads over one", "ms alone", "ms in a batch")
    for length, cases in [(150, 1024), (500, 256)]:
        one, two = (ours("msm", 1, length, cases, n_jobs)[0] for n_jobs in (1, 2))
        row(length, f"{one / two:.2f}x", 1e3 * ours("msm", 1, length, 1)[0], 1e3 * one)

    table("Euclidean SPROCKET beside aeon's MiniRocket", "channels x length", "ms a series", "ratio")
    for channels, length in SHAPES:
        X = walks(128, channels, length)
        peer, mine = MiniRocket(random_state=0).fit(X), ours("euclidean", channels, length, 128)[0]
        row(f"{channels} x {length}", 1e3 * mine, times(seconds(lambda: peer.transform(X)) / 128 / mine))  # noqa: B023


if __name__ == "__main__":
    main()
