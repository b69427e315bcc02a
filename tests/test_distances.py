"""The public distances and the nearest-neighbour classifier. The Rust tests sweep the recurrences."""

import aeon.distances
import numpy as np
import pytest
from conftest import waves
from hypothesis import given, settings, strategies
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.neighbors import KNeighborsClassifier
from sprocket_ts import NearestNeighborClassifier, distance, pairwise_distances

SERIES = strategies.lists(strategies.floats(-100, 100), min_size=1, max_size=12)


@pytest.mark.parametrize("metric", ["dtw", "wdtw", "adtw", "twe", "msm"])
def test_matches_aeon(metric):
    theirs, (x, y) = getattr(aeon.distances, f"{metric}_distance"), waves(2, 2, 50)[0]
    for radius in (0, 1, 7, 49):
        expected = sum(theirs(a, b, window=(radius + 0.5) / 50) for a, b in zip(x, y, strict=True))
        assert distance(x, y, metric, radius) == pytest.approx(expected, rel=1e-12)
    assert distance(x[0], y[0, :31], metric) == pytest.approx(
        theirs(x[0], y[0, :31].copy(), window=None), rel=1e-12
    )


@pytest.mark.parametrize("metric", ["euclidean", "dtw", "wdtw", "adtw", "erp", "twe", "msm"])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_one_pair_is_an_entry_of_the_matrix(metric, dtype):
    X = waves(9)[0].astype(dtype)
    for Z in (X, X[:, 0], X[:, 0, ::-2]):
        assert [distance(Z[0], z, metric, 3) for z in Z] == pairwise_distances(Z, None, metric, 3)[0].tolist()


def test_known_values():
    assert distance([1, 5], [5], "erp") == 1
    assert distance([[0, 3], [0, 0]], [[0, 0], [4, 0]], "euclidean") == 5
    x, y = np.eye(100)[[10, 39]]
    assert [distance(x, y, "dtw", window) for window in (0.28, 0.29, 28, np.int8(29), 1, 1.0, "sqrt")] == [
        2,
        0,
        2,
        0,
        2,
        0,
        2,
    ]


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(SERIES, SERIES, SERIES, strategies.sampled_from(["erp", "twe", "msm"]))
def test_the_edit_distances_are_metrics(x, y, z, metric):
    assert distance(x, x, metric) == 0
    assert distance(x, y, metric, 1) == pytest.approx(distance(y, x, metric, 1))
    assert distance(x, z, metric) <= distance(x, y, metric) + distance(y, z, metric) + 1e-9


def test_types_and_layouts():
    X = (10 * waves(20)[0]).round()
    expected = pairwise_distances(X)
    assert_array_equal(expected, expected.T)
    assert pairwise_distances(X.astype("f4")).dtype == np.float32
    assert pairwise_distances(X.astype("f4"), X).dtype == np.float64
    for same in (X.astype("i2"), np.asfortranarray(X), X.tolist(), X.astype(">f8")):
        assert_array_equal(pairwise_distances(same, X), expected)
    ragged = [x[:, : 10 + case] for case, x in enumerate(X)]
    assert_allclose(
        pairwise_distances(ragged, window=3), [[distance(a, b, window=3) for b in ragged] for a in ragged]
    )
    assert distance(np.float32([0.1]), np.float32([0.7]), "dtw") == np.square(
        np.float32(0.1) - np.float32(0.7)
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"x": [1, np.nan]}, "NaN at step 1"),
        ({"y": [np.inf]}, "infinity"),
        ({"x": np.ones((2, 3))}, "channels"),
        ({"x": []}, "minimum of 1"),
        ({"x": [1, 2, 3], "metric": "euclidean"}, "equal lengths"),
        ({"metric": "DTW"}, "choose from"),
        ({"nu": 1}, "nu is not a parameter of msm"),
        ({"c": -1}, "c must be"),
        *(({"window": window}, "window") for window in (-1, 1.5, np.nan, "wide", True)),
    ],
)
def test_errors(arguments, message):
    with pytest.raises(ValueError, match=message):
        distance(**{"x": [1, 2], "y": np.array([3.0, 4.0]), **arguments})


@pytest.mark.parametrize("neighbors", [1, 4])
def test_nearest_neighbors_match_scikit_learn_on_precomputed_distances(neighbors, monkeypatch):
    monkeypatch.setattr("sprocket_ts._neighbors._CHUNK_VALUES", 1)
    X, y = waves(90, noise=2)
    X = [x[:, : 20 + case % 13] for case, x in enumerate(X)]
    theirs = KNeighborsClassifier(neighbors, metric="precomputed").fit(
        pairwise_distances(X[:40], window=4, c=0.5), y[:40]
    )
    ours = NearestNeighborClassifier("msm", 4, neighbors, {"c": 0.5}).fit(X[:40], y[:40])
    assert_array_equal(
        ours.predict_proba(X[40:]), theirs.predict_proba(pairwise_distances(X[40:], X[:40], window=4, c=0.5))
    )


@pytest.mark.parametrize("metric", ["dtw", "wdtw", "adtw", "erp", "twe", "msm"])
def test_columns_are_not_taken_for_channels_of_one_point(metric):
    X = waves(4, 1, 30)[0].transpose(0, 2, 1)
    for x, y in ((X[0], X[1]), (X[0].tolist(), X[1]), (X[0], X[1, :20]), (X[0], X[1].T), (X[0].T, X[1])):
        with pytest.raises(ValueError, match=r"pass x\.T"):
            distance(x, y, metric)
    for cases, others in ((X, None), (X, X), (X, X[:, :, 0]), (list(X), X[:, :20])):
        with pytest.raises(ValueError, match=r"transpose\(0, 2, 1\)"):
            pairwise_distances(cases, others, metric)


def test_series_of_one_point_that_can_mean_only_one_thing():
    point = np.array([[1.0], [2.0]])
    assert distance(point, [[1, 2, 3], [2, 2, 4]], "dtw") == 9
    assert distance([[1]], [[3]], "dtw") == 4
    assert distance(point, 2 * point, "euclidean") == distance(point.T, 2 * point.T, "euclidean")


@pytest.mark.parametrize("metric", ["dtw", "wdtw", "adtw", "twe", "msm"])
def test_a_table_that_is_walked_in_stages(metric):
    x, y = waves(2, 1, 2_503)[0][:, 0]
    expected = getattr(aeon.distances, f"{metric}_distance")(x, y, window=None)
    assert distance(x, y, metric) == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize("metric", ["dtw", "wdtw", "adtw"])
def test_dependent_channels_match_aeon(metric):
    theirs = getattr(aeon.distances, f"{metric}_distance")
    X = waves(11, 3, 50)[0].astype(float)
    for radius in (0, 7, 49):
        expected = [[theirs(x, y, window=(radius + 0.5) / 50) for y in X] for x in X]
        found = pairwise_distances(X, None, metric, radius, channels="dependent")
        assert_allclose(found, expected, rtol=1e-12)

    ragged = [np.ascontiguousarray(x[:, : 20 + 3 * case]) for case, x in enumerate(X)]
    expected = [[theirs(x, y) for y in ragged] for x in ragged]
    assert_allclose(pairwise_distances(ragged, ragged, metric, channels="dependent"), expected, rtol=1e-12)

    x, y = waves(2, 2, 700)[0].astype(float)
    assert distance(x, y, metric, channels="dependent") == pytest.approx(theirs(x, y), rel=1e-12)


@pytest.mark.parametrize(("metric", "channels"), [("msm", "dependent"), ("dtw", "joint"), ("dtw", [0])])
def test_other_channels_are_refused(metric, channels):
    with pytest.raises(ValueError, match=r"channels .* be"):
        distance(np.ones(3), np.ones(3), metric, channels=channels)


@pytest.mark.parametrize("metric", ["euclidean", "dtw", "wdtw", "adtw", "erp", "twe", "msm"])
@pytest.mark.parametrize("shape", ["plain", "channels", "dependent", "ragged", "tied"])
def test_neighbours_are_the_least_of_the_whole_matrix(metric, shape):
    is_warping = metric.endswith("dtw")
    channels = "dependent" if shape == "dependent" and is_warping else "independent"
    random = np.random.default_rng(0)
    X = random.standard_normal((70, 3 if shape in ("channels", "dependent") else 1, 90)).cumsum(axis=2)
    X = list(np.sign(X[np.arange(70) % 20]) if shape == "tied" else X)
    if shape == "ragged" and metric != "euclidean":
        X = [x[:, : 84 + case % 7] for case, x in enumerate(X)]
    for training, window, count in [(50, None, 1), (20, None, 4), (45, 0.5, 2), (50, 0.1, 1), (50, 4, 3)]:
        model = NearestNeighborClassifier(metric, window, channels=channels)
        model.fit(X[:training], np.arange(training) % 2)
        matrix = pairwise_distances(X[training:], X[:training], metric, window, channels=channels)
        distances, indices = model.kneighbors(X[training:], count)
        assert_allclose(distances, np.sort(matrix)[:, :count], rtol=1e-5)
        assert_allclose(np.take_along_axis(matrix, indices, 1), distances, rtol=1e-5)
        if shape == "tied" and metric == "dtw":
            assert_array_equal(indices, matrix.argsort(kind="stable")[:, :count])


@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_neighbours_and_their_votes_match_scikit_learn(weights):
    X, y = waves(60, 1, 30)
    X = X[:, 0].astype(float)
    ours = NearestNeighborClassifier("euclidean", n_neighbors=5, weights=weights).fit(X[:40], y[:40])
    theirs = KNeighborsClassifier(5, weights=weights, algorithm="kd_tree").fit(X[:40], y[:40])
    assert_allclose(ours.predict_proba(X[35:]), theirs.predict_proba(X[35:]), atol=1e-6)
    for query in (X[35:], None):
        assert_allclose(ours.kneighbors(query, 3), theirs.kneighbors(query, 3), rtol=1e-5)
    with pytest.raises(ValueError, match="from 1 to the 39 cases"):
        ours.kneighbors(n_neighbors=40)


def test_a_training_case_is_not_its_own_neighbour():
    X = [np.arange(3.0), np.arange(3.0), np.arange(3.0), np.arange(5.0)]
    model = NearestNeighborClassifier().fit(X, [0, 1, 0, 1])
    assert model.kneighbors(return_distance=False).tolist() == [[1], [0], [0], [0]]
