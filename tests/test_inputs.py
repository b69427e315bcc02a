"""Arrays and labels as users have them, for every estimator."""

import numpy as np
import pandas as pd
import pytest
import sprocket_ts as st
from conftest import output, seeded, waves
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import NotFittedError


def result(estimator, X, y, new=None):
    return output(seeded(estimator).fit(X, y), X if new is None else new)


def padded(cases, width):
    return np.array([np.pad(x, ((0, 0), (0, width - x.shape[1])), constant_values=np.nan) for x in cases])


def test_any_container_type_and_layout(estimator, tmp_path):
    X, y = waves(12, 1)
    X = (10 * X + 30).round()
    np.save(tmp_path / "X.npy", X)
    forms = [
        X[:, 0],
        X.tolist(),
        tuple(X[:, 0]),
        pd.DataFrame(X[:, 0]).astype("Int64"),
        pd.Series(list(X)),
        pd.DataFrame({"channel": [pd.Series(x[0]) for x in X]}),
        np.asfortranarray(X),
        X.repeat(2, axis=2)[:, :, ::2],
        X[::-1, :, ::-1].copy()[::-1, :, ::-1],
        np.load(tmp_path / "X.npy", mmap_mode="r"),
        np.frombuffer(b"\0" + X.tobytes(), offset=1).reshape(X.shape),
        *(
            X.astype(dtype)
            for dtype in ("f2", "f4", ">f8", "g", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "q", "O")
        ),
    ]
    before, fitted = X.copy(), seeded(estimator).fit(X, y)
    for form in forms:
        assert_array_equal(output(fitted, form), output(fitted, X))
    for form in forms[::5]:
        assert_array_equal(result(estimator, form, y), output(fitted, X))
    assert_array_equal(X, before)


def test_wrong_shapes_say_what_to_do(estimator):
    X, y = waves()
    with pytest.raises(ValueError, match=r"transpose\(0, 2, 1\)"):
        estimator.fit(X[:, 0, :, None], y)
    with pytest.raises(ValueError, match=r"to_numpy\(\)\.T"):
        estimator.fit([pd.DataFrame(x.T) for x in X], y)
    estimator.fit(X, y)
    with pytest.raises(ValueError, match=r"x\[None\]"):
        output(estimator, X[0])
    with pytest.raises(ValueError, match=r"3 channels.* 2"):
        output(estimator, waves(channels=3)[0])
    for bad in (X[:0], X[:, :0], X[:, :, :0], X[None], [], "file.ts", [X[0], X[1].T], [[[1, 2], [3]]]):
        with pytest.raises(ValueError, match=r"case|X"):
            output(estimator, bad)


def test_wrong_labels(classifier):
    X, y = waves()
    cases = {
        "24 cases but 23": y[1:],
        "one class": y * 0,
        "case 2": [0, 1, None] * 8,
        "mix": [1, "1"] * 12,
        "continuous": y / 7,
        "too large": [2**70, 2**70 + 1] * 12,
    }
    for message, labels in cases.items():
        with pytest.raises(ValueError, match=message):
            classifier.fit(X, labels)
    with pytest.raises(NotFittedError):
        classifier.predict(X)


@pytest.mark.parametrize("shape", [(2, 1, 1), (2, 3, 2), (3, 1, 5), (9, 1, 9)])
def test_tiny_flat_and_straight_data(estimator, shape):
    ramps = np.arange(np.prod(shape), dtype=float).reshape(shape)
    for X in (ramps, np.zeros(shape), np.full(shape, 0.1), ramps * (np.arange(shape[1]) > 0)[:, None]):
        assert np.isfinite(result(estimator, X, np.arange(len(X)) % 3, ramps)).all()


@pytest.mark.parametrize("model", [st.QuantClassifier(), st.HydraClassifier(8)], ids=["trees", "ridge"])
def test_weights_drop_cases_and_name_classes_by_value(model):
    X, y = waves(30)
    X[y == 1] *= 1e12
    for cases in (X, [x[:, : 35 + case % 5] for case, x in enumerate(X)]):
        kept = [cases[case] for case in np.flatnonzero(y != 1)]
        fitted = seeded(model, class_weight={0: 1, 1: 0, 2: 1}).fit(cases, y.astype(float))
        assert_array_equal(fitted.predict(kept), y[y != 1])
    with pytest.raises(ValueError, match="one class"):
        model.fit(X, y, y == 0)


@pytest.mark.parametrize("model", [st.QuantClassifier(), st.HydraClassifier(8)], ids=["trees", "ridge"])
def test_class_weight_names_labels_that_are_digits(model):
    X, y = waves(30)
    labels = y.astype(str)
    fitted = seeded(model, class_weight={"0": 1, "1": 0, "2": 1}).fit(X, labels)
    assert set(fitted.predict(X)) == {"0", "2"}


def test_one_case_and_one_case_a_class(ridge_classifier):
    X, y = waves(3)
    ridge_classifier.fit(X, y)
    # No left-out case can be right, so there is no ground for confidence.
    assert_allclose(ridge_classifier.predict_proba(X + 0.001), np.full((3, 3), 1 / 3), atol=0.01)
    # SPROCKET never learns from a case's distance to itself, so it need not know a lone case again.
    if not any(isinstance(member, st.Sprocket) for member in ridge_classifier.transforms_):
        assert_array_equal(ridge_classifier.predict(X + 0.001), y)
    assert_array_equal(st.EnsembleRegressor().fit(X[:1], [7.5]).predict(X), [7.5] * 3)
    assert st.Sprocket(4, n_prototypes=9, selection="random").fit(X).n_features_out_ == 4 * 3


def held_out_result(estimator, X, y):
    return result(estimator, X[:20], y[:20], X[20:])


def test_units_do_not_matter(scaling_estimator):
    X, y = waves(30)
    single = (X * 1e20).astype("f4")
    X = single.astype(float) / 1e20  # so that every form below holds the same digits
    expected = held_out_result(scaling_estimator, X, y)
    for Z in (X * 1e-9, X * 1e20, X * 1e-250, X * 1e250, X * [[1], [1e6]], single):
        assert_allclose(held_out_result(scaling_estimator, Z, y), expected, rtol=1e-6, atol=1e-6)


def test_an_offset_does_not_matter(scaling_estimator):
    X, y = waves(30)
    expected = held_out_result(scaling_estimator, X, y)
    found = held_out_result(scaling_estimator, X + 1e9, y)
    # The offset rounds the values, which can move a rare point across a bias.
    if hasattr(scaling_estimator, "transform"):
        assert np.isclose(found, expected, rtol=1e-4, atol=1e-4).mean() > 0.999
    elif isinstance(scaling_estimator, st.QuantClassifier):  # a tree's random cuts move with the last bit
        assert_array_equal(found.argmax(axis=1), expected.argmax(axis=1))
    else:
        assert_allclose(found, expected, atol=5e-3)


@pytest.mark.parametrize(("where", "value"), [(9, np.inf), (39, -np.inf), (slice(None), np.nan)])
def test_unusable_values_name_their_place(estimator, where, value):
    X, y = waves()
    expected, bad = output(estimator.fit(X, y), X), X.copy()
    bad[17, 1, where] = value
    for call in (lambda: estimator.fit(bad, y), lambda: output(estimator, bad)):
        with pytest.raises(ValueError, match="case 17, channel 1"):
            call()
    assert_array_equal(output(estimator, X), expected)


@pytest.mark.filterwarnings("ignore:case 5 is unlike")
@pytest.mark.parametrize("value", [1e30, 1e300])
def test_a_value_far_from_the_training_data_is_clipped(scaling_estimator, value):
    X, y = waves()
    scaling_estimator.set_params(
        **{"normalize": False} if "normalize" in scaling_estimator.get_params() else {}
    ).fit(X, y)
    far, less_far = X.copy(), X.copy()
    far[5, 1, 3] = value
    less_far[5, 1, 3] = 50
    found = output(scaling_estimator, far)
    assert np.isfinite(found).all()
    assert_array_equal(np.delete(found, 5, axis=0), np.delete(output(scaling_estimator, X), 5, axis=0))
    # A classifier's scores also shrink by how far the value was clipped.
    unshrunk = (
        scaling_estimator.transform if hasattr(scaling_estimator, "transform") else scaling_estimator.predict
    )
    assert_array_equal(unshrunk(far), unshrunk(less_far))


def test_gaps_are_interpolated(estimator):
    X, y = waves()
    X[3, 0, 10:14] = X[4, 1, :3] = X[5, 0, -6:] = X[6, :, -1] = np.nan
    filled = np.array([pd.DataFrame(x.T).interpolate(limit_direction="both").to_numpy().T for x in X])
    expected = result(estimator, filled, y)
    assert_allclose(result(estimator, X, y), expected, atol=1e-5)
    masked = np.ma.array(np.nan_to_num(X, nan=-999), mask=np.isnan(X))
    assert_array_equal(result(estimator, masked, y), result(estimator, X, y))

    X[7, :, -9:], filled[7, :, -9:] = np.nan, filled[7, :, [-10]].T
    assert_allclose(result(estimator, X[:7], y[:7], X), result(estimator, X[:7], y[:7], filled), atol=1e-5)


def test_padding_is_the_same_as_a_list(estimator):
    X, y = waves()
    cases = [x[:, : 25 + case % 15] for case, x in enumerate(X)]
    expected = result(estimator, cases, y)
    assert_array_equal(result(estimator, padded(cases, 39), y), expected)
    assert_array_equal(result(estimator, padded(cases, 60), y, padded(cases, 45)), expected)
    assert_array_equal(result(estimator, padded(X, 60), y), result(estimator, X, y))


def test_shorter_series_are_padded_or_stretched_and_longer_ones_shrunk():
    cases = [np.array([1.0, 2, 3, 4, 5]), np.array([0.0, 6, 0])]

    def prepared(lengths):
        state = st.Sprocket(1, n_prototypes=2, selection="random", lengths=lengths).fit(cases).state_
        return state["prototype_series"][1, 0] * state["channel_divisors"] + state["channel_means"]

    assert_allclose(
        [prepared("pad"), prepared("resample")], [[0, 6, 0, 21 / 8, 21 / 8], [0, 3, 6, 3, 0]], atol=1e-6
    )
    fitted = st.Sprocket(8, selection="random", lengths="pad").fit(cases)
    assert_array_equal(fitted.transform([np.linspace(1, 5, 17)]), fitted.transform(cases[:1]))


def test_another_length_is_refused_unless_asked_for(scaling_estimator):
    X, y = waves()
    with pytest.raises(ValueError, match=r"length 30.*length 40.*lengths="):
        output(scaling_estimator.fit(X, y), X[:, :, :30])
    assert np.isfinite(
        output(scaling_estimator.set_params(lengths="pad").fit(X, y), [X[0, :, :30], np.tile(X[1], 3)])
    ).all()


@pytest.mark.parametrize(
    "parameter",
    [
        *({"n_kernels": n} for n in (0, -1, 2.5, "many", None, True, 10**12, 10**30)),
        *({"distance": d} for d in ("lcss", 3, {}, {"msm": 0}, {"nope": 4})),
        *({"window": w} for w in (-1, 1.01, "full", np.nan)),
        *({"activation_std": a} for a in (0, np.inf, "3")),
        *({"alphas": a} for a in ([], [0], [-1], "auto")),
        *({"class_weight": w} for w in ("auto", {7: 2}, {0: -1})),
        {"distance_params": {"g": 1}},
        {"n_prototypes": 0},
        {"selection": "best"},
        {"lengths": "cut"},
        {"normalize": "yes"},
        {"n_jobs": 0},
        {"random_state": -1},
        {"max_memory": "4GB"},
        {"max_memory": 1000},
    ],
    ids=repr,
)
def test_a_bad_parameter_is_named(parameter):
    name = next(iter(parameter))
    with pytest.raises(
        (ValueError, TypeError),
        match={"distance": "distance|n_kernels|mix", "distance_params": "^g is not"}.get(name, name),
    ):
        st.SprocketClassifier(**parameter).fit(*waves())


def test_sizes_past_the_limits_are_refused_at_once():
    with pytest.raises(ValueError, match="limit is 1000000"):
        st.Rocket().fit(np.broadcast_to(0.0, (2, 10**9)))
    with pytest.raises(ValueError, match="limit is"):
        st.Sprocket(10**6, n_prototypes=10**3, selection="random").fit(np.zeros((1000, 3)))
    with pytest.raises(ValueError, match=r"needs \d+ MB.*n_kernels"):
        st.RocketClassifier(10**6).fit(*waves(2000, 1, 9))
