"""Alignments: each path is priced by the textbook's steps, and must cost the distance."""

import itertools

import aeon.distances
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sprocket_ts import alignment, distance, plot

METRICS = ["dtw", "wdtw", "adtw", "erp", "twe", "msm"]


def step_cost(metric, x, y, cell, before):
    """What it costs to enter `cell`, with default parameters. Each series starts with an added 0."""
    i, j = cell
    is_match = before == (i - 1, j - 1)
    square = (x[i] - y[j]) ** 2
    if metric == "dtw":
        return square
    if metric == "wdtw":
        return square / (1 + np.exp(-0.05 * (abs(i - j) - (max(len(x), len(y)) - 1) / 2)))
    if metric == "adtw":
        return square + (not is_match)
    if is_match and metric == "twe":
        return abs(x[i] - y[j]) + abs(x[i - 1] - y[j - 1]) + 0.002 * abs(i - j)
    if is_match:
        return abs(x[i] - y[j])
    point, last, other = (x[i], x[i - 1], y[j]) if before[0] < i else (y[j], y[j - 1], x[i])
    outside = abs(point - np.clip(point, min(last, other), max(last, other)))
    return {"erp": abs(point), "twe": abs(point - last) + 1.001, "msm": 1 + outside}[metric]


def price(metric, x, y, cells):
    steps = itertools.pairwise([(0, 0), *cells])
    return sum(step_cost(metric, np.r_[0, x], np.r_[0, y], cell, before) for before, cell in steps)


def readings(metric, path):
    """The path's cells. ERP may skip points before its first match, and the path does not show how many."""
    cells = [(i + 1, j + 1) for i, j in path.tolist()]
    yield cells
    if metric != "erp":
        return
    for count in range(1, len(cells) + 1):
        i, j = cells[count - 1]
        for rest in (cells[count:], cells[count - 1 :]):
            if j == 1 and rest and rest[0][1] == 1:
                yield [(row, 0) for row in range(1, i + 1)] + rest
            if i == 1 and rest and rest[0][0] == 1:
                yield [(0, column) for column in range(1, j + 1)] + rest


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("radius", [0, 2, 50])
def test_the_path_is_whole_and_costs_the_distance(metric, radius):
    random = np.random.default_rng(0)
    for n, m in [(1, 1), (1, 6), (7, 1), *random.integers(2, 25, (25, 2))]:
        x = 2 * random.standard_normal(n)
        y = 2 * random.standard_normal(m)
        path, cost = alignment(x, y, metric, radius)
        assert cost == distance(x, y, metric, radius)
        assert path[[0, -1]].tolist() == [[0, 0], [n - 1, m - 1]]
        assert {tuple(step) for step in np.diff(path, axis=0)} <= {(0, 1), (1, 0), (1, 1)}
        warps = path[:, 1] - path[:, 0]
        assert min(0, m - n) - radius <= warps.min() <= warps.max() <= max(0, m - n) + radius
        assert min(price(metric, x, y, cells) for cells in readings(metric, path)) == pytest.approx(cost)


def test_channels_take_their_own_paths_or_one():
    x, y = np.random.default_rng(0).standard_normal((2, 3, 40))
    paths, cost = alignment(x, y, "dtw")
    assert cost == distance(x, y, "dtw")
    for channel, path in enumerate(paths):
        assert_array_equal(path, alignment(x[channel], y[channel], "dtw")[0])

    path, cost = alignment(x, y, "dtw", channels="dependent")
    expected_path, expected_cost = aeon.distances.dtw_alignment_path(x, y)
    assert_array_equal(path, expected_path)
    assert cost == pytest.approx(expected_cost)


def test_a_long_pair_fits_in_its_band():
    x = np.random.default_rng(0).standard_normal(200_000)
    path, _ = alignment(x[3:], x[:-3], "dtw", 5)
    assert np.median(path[:, 1] - path[:, 0]) == 3
    with pytest.raises(ValueError, match="narrow the window"):
        alignment(x, x, "dtw")


@pytest.mark.parametrize(
    ("x", "metric", "cause"),
    [([1, 2], "euclidean", "must be elastic"), ([1, np.nan], "dtw", "x.* has NaN"), ([], "dtw", "empty")],
)
def test_bad_input_is_refused(x, metric, cause):
    with pytest.raises(ValueError, match=cause):
        alignment(x, [1, 2], metric)


def test_the_picture_joins_the_paired_points():
    x, y = np.random.default_rng(0).standard_normal((2, 2, 20))
    paths, _ = alignment(x, y)
    lines = plot.alignment(x, y, paths, channel=1).collections[0].get_segments()
    assert_array_equal(np.array(lines)[:, :, 0], paths[1])
    with pytest.raises(ValueError, match="its own series"):
        plot.alignment(x[:, 1:], y, paths)
