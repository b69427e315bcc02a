"""Explanations, the theory's measures, and their pictures."""

import io

import numpy as np
import pandas as pd
import pytest
import reference
import sprocket_ts as st
from conftest import seeded, waves
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.decomposition import PCA
from sprocket_ts import inspection, plot


def planted(cases, seed):
    """Noise, with a bump in channel 2 of the odd cases."""
    X, y = 0.3 * np.random.default_rng(seed).standard_normal((cases, 4, 100)), np.arange(cases) % 2
    X[1::2, 2, 60:72] += 3 * np.hanning(12)
    return X, y


@pytest.mark.parametrize(
    "model",
    [
        st.SprocketClassifier(),
        st.RocketClassifier(2000),
        st.MiniRocketClassifier(),
        st.MultiRocketClassifier(),
        st.HydraClassifier(),
        st.EnsembleClassifier(),
        st.SprocketRegressor(),
        st.EnsembleRegressor(),
        st.CommitteeClassifier(),
        st.CommitteeRegressor(),
        st.QuantClassifier(),
        st.NearestNeighborClassifier(),
    ],
    ids=repr,
)
def test_a_planted_bump_ranks_first(model):
    model, x = seeded(model).fit(*planted(80, 0)), planted(2, 1)[0][1]
    support = inspection.explain(model, x)
    channel, time = np.unravel_index(support.argmax(), (4, 100))
    assert (channel, support.sum(axis=1).argmax()) == (2, 2)
    assert 60 <= time < 72

    def score_without(points):
        changed = x.copy()
        changed.flat[points] = 0
        if hasattr(model, "decision_function"):
            return model.decision_function(changed[None])[0]
        return (
            model.predict_proba(changed[None])[0, 1]
            if hasattr(model, "classes_")
            else model.predict(changed[None])[0]
        )

    by_chance = [
        score_without(np.random.default_rng(seed).choice(400, 16, replace=False)) for seed in range(10)
    ]
    assert score_without(np.argsort(support, axis=None)[-16:]) < min(by_chance)


def test_explaining_another_class_and_a_padded_series():
    X, y = planted(40, 0)
    model = st.SprocketClassifier(64, lengths="pad", random_state=0).fit(X, y)
    assert inspection.explain(model, X[1]).max() > 0
    assert_allclose(inspection.explain(model, X[1], target=0), -inspection.explain(model, X[1]))
    support = inspection.explain(model, np.pad(X[1, :, :80], ((0, 0), (0, 20)), constant_values=np.nan))
    assert_allclose(support, np.pad(inspection.explain(model, X[1, :, :80]), ((0, 0), (0, 20))))
    assert inspection.explain(st.HydraClassifier(2).fit([[0], [1]], [0, 1]), [1]).shape == (1, 1)


def test_nearest_prototypes_index_the_training_data():
    X, y = planted(40, 0)
    model = st.EnsembleClassifier(random_state=0).fit(np.r_[X[:5], X], np.r_[y[:5], y], np.arange(45) != 7)
    nearest = inspection.nearest_prototypes(model, X[21] + 0.01, n=4)
    blends = reference.prototype_members(model.transforms_[2].state_)
    [own_blend] = [cases for cases in blends if 26 in cases]
    assert set(nearest[:3]) <= set(own_blend)
    assert_array_equal(np.r_[y[:5], y][nearest], [1] * 4)

    model.set_params(sprocket__selection="random").fit(np.r_[X[:5], X], np.r_[y[:5], y], np.arange(45) != 7)
    assert inspection.nearest_prototypes(model, X[21] + 0.01, n=4)[0] == 26
    with pytest.raises(TypeError, match="no SPROCKET"):
        inspection.nearest_prototypes(st.Hydra().fit(X), X[0])


def toeplitz(kernel, dilation, length=70):
    dilated = np.kron(kernel, np.eye(dilation)[0])
    return np.array(
        [np.roll(np.pad(dilated, (0, length - len(dilated))), shift) for shift in range(length)]
    ) / np.linalg.norm(kernel)


@pytest.mark.parametrize("dilations", [(1, 1), (2, 3), (3, 3)])
def test_coherence_matches_the_matrices(dilations):
    random = np.random.default_rng(0)
    first, second = random.standard_normal(9), random.standard_normal(7)
    a, b = toeplitz(first, dilations[0]), toeplitz(second, dilations[1])
    assert inspection.coherence(first) == pytest.approx(np.abs(a @ a.T - np.eye(70)).max())
    assert inspection.mutual_coherence(first, second, dilations) == pytest.approx(np.abs(a @ b.T).max())


def test_the_bounds():
    assert inspection.coherence_bound(80, 9, 0.5) == pytest.approx(80 * 8 / 4.5)
    assert inspection.coherence_bound(3, 7, 1) > 1
    assert inspection.lipschitz_bound(10_000, 80) ** 2 == pytest.approx(195.3, abs=0.2)


@pytest.mark.parametrize("seed", range(5))
def test_sparsity_has_the_three_properties(seed):
    values = np.random.default_rng(seed).standard_normal(30)
    sparsity = inspection.sparsity(values)
    assert sparsity == pytest.approx(30 / np.sum(values > 0))
    assert inspection.sparsity(3.7 * values) == sparsity  # scaling
    assert inspection.sparsity(np.r_[values, values]) == sparsity  # cloning
    assert inspection.sparsity(np.r_[values, 0]) > sparsity  # an added zero


@pytest.mark.parametrize("shape", [(30, 200), (200, 30)])
def test_effective_dimension_matches_pca(shape):
    features = np.random.default_rng(0).standard_normal(shape) / np.arange(1, shape[1] + 1) + 5
    assert inspection.effective_dimension(features) == tuple(
        PCA(share).fit(features).n_components_ for share in (0.9, 0.95)
    )


def test_sensitivity_to_noise_and_shifts():
    X = waves(4, 1, 80)[0]
    plain, circular = (
        st.Rocket(500, padding, normalize=False, random_state=0).fit(X) for padding in ("zeros", "circular")
    )
    ratios = inspection.noise_sensitivity(plain, X[0], columns=slice(0, None, 2), random_state=0)
    assert 0 < ratios.min() <= ratios.max() < inspection.lipschitz_bound(500, 80)
    assert inspection.shift_sensitivity(plain, X[0]).min() > 0
    for normalize in (False, True):
        assert not inspection.shift_sensitivity(
            circular.set_params(normalize=normalize).fit(X), X[0], range(80)
        ).any()


@pytest.mark.parametrize("channels", [1, 4])
def test_pictures(channels):
    X, y = planted(20, 0)
    X, (first, second, third) = X[:, :channels], Figure().subplots(3)
    assert plot.importance(X[0], X[1], first, channel_names=["$a^$", "b", "c", "d"][:channels]) is first
    assert len(first.collections[0].get_segments()) == 99 * channels
    assert plot.prototypes(X[0], X, [3, 8], second, y=y) is second
    assert [text.get_text() for text in second.get_legend().texts] == [
        "this series",
        "case 3: 1",
        "case 8: 0",
    ]
    assert_array_equal(
        plot.variance_curve(X[:, 0], third).lines[0].get_ydata(), inspection.variance_curve(X[:, 0])
    )
    first.figure.draw_without_rendering()


def test_a_class_by_name_a_width_and_a_batch():
    X, y = planted(30, 0)
    model = seeded(st.HydraClassifier(8)).fit(X, np.array(["plain", "bump"])[y])
    assert_array_equal(
        inspection.explain(model, X[0], target="bump"), inspection.explain(model, X[0], target=0)
    )
    with pytest.raises(ValueError, match=r"one of the classes \['bump', 'plain'\], but is 'dent'"):
        inspection.explain(model, X[0], target="dent")

    hidden = X[1].copy()
    hidden[2, 65] = model.transforms_[0].state_["channel_means"][2]
    plain, without_point = model._plain_scores(np.stack([X[1], hidden]))[:, 0]
    assert inspection.explain(model, X[1], width=1)[2, 65] == pytest.approx(2 * (without_point - plain))

    each = [inspection.explain(model, x, width=20) for x in (X[0], X[1], X[2, :, :90])]
    assert_array_equal(inspection.explain(model, X[:2], width=20), each[:2])
    assert_array_equal(inspection.explain(model, [X[0], X[2, :, :90]], width=20)[1], each[2])


def test_the_frequency_that_marks_a_class_is_found():
    random = np.random.default_rng(0)
    X = random.standard_normal((41, 2, 128))
    y = np.arange(41) % 2
    X[1::2, 1] += 1.5 * np.sin(2 * np.pi * (20 / 128 * np.arange(128) + random.random((20, 1))))
    model = seeded(st.MiniRocketClassifier(840)).fit(X[:38], y[:38])
    x = np.where(np.arange(128) == 50, np.nan, X[39])
    support = inspection.explain(model, x, by="frequency")
    assert support.shape == (2, 65)
    assert np.unravel_index(support.argmax(), support.shape) == (1, 20)

    lines = plot.importance_by_frequency(x, support, Figure().subplots(), rate=128).lines
    assert lines[-1].get_xdata()[lines[-1].get_ydata().argmax()] == 20


def test_a_confusion_matrix_shows_each_true_class_shares():
    ax = plot.confusion_matrix(["b", "b", "$a^$", "b"], ["b", "c", "$a^$", "b"], Figure().subplots())
    assert_allclose(ax.images[0].get_array(), [[1, 0, 0], [0, 2 / 3, 1 / 3], [0, 0, 0]])
    assert [text.get_text() for text in ax.texts] == ["1", "2", "1"]
    ax.figure.savefig(io.BytesIO())


@pytest.mark.parametrize("steps", [300, 300_000])
def test_a_timeline_is_drawn_over_all_of_its_recording(steps):
    x = np.zeros((1, steps))
    x[0, steps // 2 + 1] = 9
    segments = {
        "start": [0, 100, 200],
        "stop": [100, 200, steps],
        "label": ["_a", "$b^$", "_a"],
        "confidence": 0.8,
    }
    ax = plot.timeline(x, pd.DataFrame(segments), Figure().subplots())
    assert (ax.lines[0].get_ydata().max(), ax.get_xlim()) == (9, (0, steps))
    assert len(ax.lines[0].get_ydata()) <= 4000
    assert [len(spans.get_paths()) for spans in ax.collections] == [1, 2]
    ax.figure.savefig(io.BytesIO())
