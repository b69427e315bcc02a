"""Nearest neighbours, dependent channels and alignments, on one thread."""

import argparse
from functools import partial
from pathlib import Path

import aeon.distances
import sprocket_ts as st
from archive import read_split
from harness import keep_freed_memory, row, seconds, table, times, walks

SETS = ["GunPoint", "ArrowHead", "CricketX", "OSULeaf", "Fish", "Strawberry", "Worms"]
TEST_CASES = 40


def neighbours(folder):
    table("The nearest neighbour under DTW, over the whole matrix", "set", "length", "no band", "window=0.1")
    for name in SETS:
        X, y = read_split(folder, name, "TRAIN")
        new = read_split(folder, name, "TEST")[0][:TEST_CASES]
        ratios = []
        for window in (None, 0.1):
            model = st.NearestNeighborClassifier(window=window, n_jobs=1).fit(X, y)
            whole = seconds(partial(model.class_distances, new))
            ratios.append(times(whole / seconds(partial(model.predict, new))))
        row(name, X.shape[-1], *ratios)


def dependent_channels():
    table("Dependent DTW, over aeon's", "channels", "length", "20 x 20", "one pair", "alignment")
    for channels, length in [(1, 300), (3, 50), (6, 200), (40, 100)]:
        X = walks(20, channels, length).astype(float)
        jobs = [
            (aeon.distances.dtw_pairwise_distance, partial(st.pairwise_distances, n_jobs=1), (X, X)),
            (aeon.distances.dtw_distance, st.distance, X[:2]),
            (aeon.distances.dtw_alignment_path, st.alignment, X[:2]),
        ]
        ratios = []
        for theirs, ours, series in jobs:
            our_seconds = seconds(partial(ours, *series, "dtw", channels="dependent"))
            ratios.append(times(seconds(partial(theirs, *series)) / our_seconds))
        row(channels, length, *ratios)


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("folder", type=Path)
    keep_freed_memory()
    neighbours(options.parse_args().folder)
    dependent_channels()


if __name__ == "__main__":
    main()
