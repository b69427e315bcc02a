"""Each transform against its definition."""

import numpy as np
import pytest
import reference
import sprocket_ts as st
from conftest import seeded, waves
from numpy.testing import assert_allclose, assert_array_equal

SHAPES = [(1, 1), (1, 2), (1, 3), (1, 8), (1, 9), (1, 10), (1, 17), (1, 70), (2, 2), (5, 33), (14, 20)]
METRICS = ["euclidean", "dtw", "wdtw", "adtw", "erp", "twe", "msm"]
# The transformers that count comparisons, so that the last bit of an activation can make a feature jump.
COUNTING = (st.Rocket, st.MiniRocket, st.MultiRocket, st.Hydra, st.KGMTP, st.Words, st.Shapelets)


def assert_matches_reference(transformer, channels, length):
    X = 5 + 3 * np.random.default_rng(length).standard_normal((12, channels, length))
    found = transformer.fit(X[:10]).transform(X[10:])
    is_rounded = getattr(transformer, "activation_std", None) is not None
    expected = reference.transform(transformer, X[:10], X[10:])
    close = np.isclose(found, expected, rtol=2e-3 if is_rounded else 2e-4, atol=2e-4)
    if not isinstance(transformer, COUNTING):
        assert close.all()
    elif length <= 3:
        # Counts jump where an activation equals a bias or a rival but for rounding, as it may in tiny series.
        assert close.mean() >= 0.99
    else:
        # Such a tie is rare here, and does not strike the same column in both cases as a fault would.
        assert close.mean() >= 0.999
        assert close.any(axis=0).all()


@pytest.mark.parametrize(("channels", "length"), SHAPES)
def test_transform_matches_numpy(transformer, channels, length):
    assert_matches_reference(transformer, channels, length)


@pytest.mark.parametrize(
    "variant",
    [
        *(st.Sprocket(20, metric) for metric in METRICS),
        st.Sprocket(distance={"twe": 3, "euclidean": 18, "adtw": 5}, n_prototypes=7, window=0.3),
        st.Sprocket(9, "twe", {"nu": 0.2}, window=None, activation_std=None, normalize=True),
        st.Sprocket(9, selection="random"),
        st.Sprocket(9, selection="kmeans++"),
        st.Rocket(100, "circular", normalize=False),
        st.MiniRocket(),
        st.Hydra(),
        st.Words(),
    ],
    ids=repr,
)
@pytest.mark.parametrize(("channels", "length"), [(1, 4), (3, 45)])
def test_variant_matches_numpy(variant, channels, length):
    assert_matches_reference(seeded(variant), channels, length)


@pytest.mark.parametrize(("channels", "length"), [(1, 12), (3, 45)])
def test_default_kgmtp_matches_numpy(channels, length):
    """Not at four points, where symmetry makes some Hilbert activations and their biases both zero."""
    assert_matches_reference(seeded(st.KGMTP()), channels, length)


def test_default_sizes():
    X = waves(20, 1, 150)[0]
    widths = [
        cls().fit(X).n_features_out_
        for cls in (st.Sprocket, st.Rocket, st.MiniRocket, st.MultiRocket, st.Hydra)
    ]
    assert widths == [512 * 3, 20_000, 9_996, 49_728, 5 * 64 * 16]


@pytest.mark.parametrize(
    ("cases", "prototypes"), [(1, 1), (4, 1), (5, 2), (16, 2), (17, 3), (64, 3), (65, 4)]
)
def test_prototypes_are_log4_distinct_cases(cases, prototypes):
    rows = st.Sprocket(30, selection="random").fit(waves(cases)[0]).state_["prototype_rows"]
    assert [len(set(row)) for row in rows] == [prototypes] * 30


def test_kernels_are_drawn_as_defined():
    state = st.Rocket(6000, random_state=0).fit(waves(3, 20, 200)[0]).state_
    assert_allclose(np.bincount(state["taps"])[[7, 9, 11]] / 6000, 1 / 3, atol=0.02)
    assert_allclose(state["weights"].sum(axis=1), 0, atol=1e-5)
    assert_allclose([state["padded"].mean(), state["biases"].std()], [0.5, 3**-0.5], atol=0.02)
    assert ((state["taps"] - 1) * state["dilations"]).max() in range(195, 200)
    nine = state["taps"] == 9
    assert np.mean(state["dilations"][nine] == 1) == pytest.approx(1 / np.log2(199 / 8), abs=0.03)
    assert np.mean(state["channel_counts"][nine] == 1) == pytest.approx(1 / np.log2(10), abs=0.03)
    assert all(len(set(channels)) == len(channels) for channels in reference.by_kernel(state))


def test_activations_are_scaled_to_the_asked_deviation():
    state = st.Sprocket(12, activation_std=2.5, random_state=0).fit(waves(channels=4)[0]).state_
    for (dilation, units), rows in zip(reference.random_kernels(state), state["prototype_rows"], strict=True):
        deviations = [
            reference.convolve(x[c], w, dilation).std()
            for x in state["prototype_series"][rows]
            for c, w in units
        ]
        assert np.mean(deviations) == pytest.approx(2.5, rel=1e-4)


def test_stratified_prototypes_follow_the_classes():
    X, y = waves(40)[0], np.repeat(["a", "b", "c"], [20, 15, 5])
    state = st.Sprocket(400, n_prototypes=4, selection="stratified", random_state=0).fit(X, y).state_
    chosen = y[state["prototype_cases"][state["prototype_rows"]]]
    assert ((chosen == "a").sum(axis=1) == 2).all()
    assert np.mean(chosen == "c") == pytest.approx(5 / 40, abs=0.02)
    with pytest.raises(ValueError, match="needs class labels"):
        st.Sprocket(selection="stratified").fit(X)


def test_kmeans_plus_plus_draws_in_proportion_to_distance():
    X = np.array([0, 1, 4])[:, None] * waves(1, 1)[0][0]  # Euclidean distances of 1, 3 and 4
    state = (
        st.Sprocket(
            6000, "euclidean", n_prototypes=2, selection="kmeans++", activation_std=None, random_state=0
        )
        .fit(X)
        .state_
    )
    pairs = np.bincount(state["prototype_rows"] @ [3, 1], minlength=9).reshape(3, 3) / 2000
    assert_allclose(pairs, [[0, 1 / 5, 4 / 5], [1 / 4, 0, 3 / 4], [4 / 7, 3 / 7, 0]], atol=0.04)
    same = st.Sprocket(5, n_prototypes=4, selection="kmeans++").fit(np.ones((4, 9))).state_
    assert_array_equal(np.sort(same["prototype_rows"]), [range(4)] * 5)


@pytest.mark.parametrize("length", [9, 60, 150, 1000])
def test_minirocket_matches_aeon_given_its_parameters(length):
    from aeon.transformations.collection.convolution_based import MiniRocket

    X = reference.z_normalise(waves(3, 1, length)[0], (0, 2))
    ours, theirs = st.MiniRocket(random_state=0).fit(X[:1]), MiniRocket().fit(X[:1])
    state, (*head, dilations, counts, _) = ours.state_, theirs.parameters
    assert_array_equal([state["dilations"], state["bias_counts"]], [dilations, counts])
    # aeon's order is (dilation, kernel, bias).
    parts = np.split(np.arange(9996).reshape(-1, 84), np.cumsum(counts)[:-1])
    order = np.concatenate([part[:, np.argsort(reference.ORDER)].T.ravel() for part in parts])
    theirs.parameters = (*head, dilations, counts, state["biases"].ravel()[order])
    assert (
        np.isclose(
            ours.transform(X[1:])[:, order], theirs.transform(reference.prepare(X[:1], X[1:], False))
        ).mean()
        > 0.999
    )

    # With one training case, each bias is a known quantile of a known activation.
    prepared, quantiles = (
        reference.prepare(X[:1], X[:1], False)[0],
        iter(np.arange(1, 9997) * (1 + 5**0.5) / 2 % 1),
    )
    biases = [
        np.quantile(
            reference.fixed_kernel_activation(prepared, kernel, dilation),
            [next(quantiles) for _ in range(count)],
        )
        for dilation, count in zip(dilations, counts, strict=True)
        for kernel in range(84)
    ]
    assert_allclose(state["biases"].ravel()[order], np.concatenate(biases), atol=1e-4)


def test_hydra_gives_ties_to_the_first_kernel():
    features = st.Hydra(2).fit_transform(np.zeros((1, 9))).reshape(2, 2, 8)
    assert_array_equal(features[:, 1], [[9, 0, 0, 0, 0, 0, 0, 0], [8, 0, 0, 0, 0, 0, 0, 0]])


def test_features_are_named_for_set_output(transformer):
    frame = transformer.set_output(transform="pandas").fit_transform(waves()[0])
    assert list(frame.columns[:2]) == [f"{type(transformer).__name__.lower()}{column}" for column in (0, 1)]
