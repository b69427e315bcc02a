"""Saving and loading."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sprocket_ts as st
from conftest import output, waves
from numpy.testing import assert_allclose, assert_array_equal
from safetensors import safe_open
from sklearn.base import clone

DATA = Path(__file__).parent / "data"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.safetensors"


def test_round_trip(savable_estimator, path):
    X, y = waves()
    savable_estimator.set_params(n_jobs=1).fit(X, y).save(path, channel_names=["ax", "ay"])
    loaded = st.load(path)
    assert_array_equal(output(loaded, X), output(savable_estimator, X))
    assert (repr(loaded), loaded.channel_names_) == (repr(savable_estimator), ["ax", "ay"])
    before = path.read_bytes()
    loaded.save(path)
    assert path.read_bytes() == before
    with safe_open(path, "numpy") as file:
        assert json.loads(file.metadata()["sprocket-ts"])["format"] == 2


@pytest.mark.parametrize(
    "model",
    [
        st.SprocketClassifier(
            3, {"twe": 2, "erp": 3}, {"twe": {"nu": 0.5}}, 0.2, class_weight={1: 3.0}, alphas=[0.5, 2.0]
        ),
        st.EnsembleClassifier(max_memory=6e6, lengths="resample", class_weight="balanced"),
        st.EnsembleClassifier(
            [st.Rocket(9, "circular", random_state=4), st.Quant(normalize=True)], [1.0, 3.0]
        ),
        st.EnsembleClassifier(st.Hydra(2)),
    ],
    ids=["sprocket", "shrunk", "shares", "one member"],
)
def test_a_loaded_model_refits_to_itself(model, path):
    X, y = waves()
    clone(model).set_params(random_state=3).fit(X, y).save(path)
    loaded = st.load(path)
    assert type(loaded) is type(model)
    assert_array_equal(clone(loaded).fit(X, y).predict_proba(X), loaded.predict_proba(X))


@pytest.mark.parametrize(
    "classes",
    [
        np.array(["b", "A", "é =1"]),
        np.array(["1", "01", "1.0"], dtype=object),
        np.array([True, False, True]),
        np.array([-7, 10**15, 0]),
        np.array([3, 2, 200], dtype="u1"),
        np.array([2**64 - 1, 2**64 - 2, 0], dtype="u8"),
        np.array([1.0, -2.0, 5.0], dtype="f4"),
        np.array(["2020-01-01", "1999-05-05", "2001-01-01"], dtype="M8[D]"),
        pd.Categorical(["low", "high", "middle"], ["low", "middle", "high", "unused"]),
        pd.array([4, 5, 6], "Int64"),
    ],
    ids=lambda classes: str(classes.dtype),
)
def test_labels_come_back_as_given(classes, path):
    X, y = waves()
    model = st.HydraClassifier(8).fit(X, classes[y])
    model.save(path)
    for predicted in (model.predict(X), st.load(path).predict(X)):
        given = np.asarray(classes[y], getattr(classes.dtype, "numpy_dtype", None))
        assert_array_equal(predicted, given, strict=True)


def test_column_names_and_target_shape_are_kept(path):
    X, y = waves()
    frame = pd.DataFrame(X[:, 0]).add_prefix("t")
    st.SprocketRegressor(8).fit(frame, y[:, None]).save(path)
    assert st.load(path).predict(frame).shape == (24, 1)
    with pytest.raises(ValueError, match="same order"):
        st.load(path).predict(frame.iloc[:, ::-1])


def test_a_format_1_file_opens_and_scores_as_it_did():
    model, (X, _) = st.load(DATA / "format1.safetensors"), st.read(DATA / "format1.ts")
    assert_allclose(model.decision_function(X), json.loads((DATA / "format1.json").read_text()), atol=1e-4)
    assert [type(member).__name__ for member in model.transforms_] == [
        "Sprocket",
        "Rocket",
        "MiniRocket",
        "MultiRocket",
        "Hydra",
        "Quant",
    ]


def test_damage_is_a_clear_error(path):
    whole = (DATA / "format1.safetensors").read_bytes()
    cases = [
        (whole[:-1], "cut short"),
        (b"", "not a model file"),
        (whole[:-100] + bytes([whole[-100] ^ 1]) + whole[-99:], "checksum"),
        (whole.replace(b'\\"a\\"', b'\\"z\\"'), "checksum"),
        (whole.replace(b'format\\":1', b'format\\":3'), "format 3.*upgrade"),
    ]
    for data, message in cases:
        path.write_bytes(data)
        with pytest.raises(ValueError, match=message):
            st.load(path)


@pytest.mark.skipif(os.name != "posix", reason="needs file size limits and modes")
def test_a_failed_save_keeps_the_old_file(path):
    import resource

    model = st.Sprocket().fit(waves()[0])
    path.write_bytes(b"old")
    path.chmod(0o600)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(OSError, match=r"model\.safetensors"):
            model.save(path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (path.read_bytes(), os.listdir(path.parent)) == (b"old", [path.name])
    model.save(path)
    assert path.stat().st_mode & 0o777 == 0o600


def example(name, *arguments):
    command = ["cargo", "run", "--quiet", "--release", "--example", name, "--", *map(str, arguments)]
    return subprocess.run(command, cwd=DATA.parents[1], stdout=subprocess.PIPE, text=True, check=True).stdout


@pytest.mark.rust
def test_python_and_rust_open_each_others_models(path):
    X, y = st.read(DATA / "format1.ts")

    def assert_rust_agrees(model):
        rows = [line.split(",") for line in example("predict", path, DATA / "format1.ts").splitlines()]
        assert [row[0] for row in rows] == model.predict(X).tolist()
        assert_array_equal([[float(score) for score in row[1:]] for row in rows], model.decision_function(X))

    model = st.EnsembleClassifier(random_state=0).fit(X, y)
    model.save(path)
    assert_rust_agrees(model)
    example("train", DATA / "format1.ts", path)
    assert_rust_agrees(st.load(path))
    assert_array_equal(
        st.load(path).decision_function(X), model.decision_function(X)
    )  # so the defaults agree
