"""Continuous recordings: windows, timelines and streams."""

import pickle
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sprocket_ts as st
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from small_models import each_classifier, with_warnings

NAMES = np.array(["slow", "brisk", "fast"], dtype=object)
SMALL = st.MiniRocketClassifier(420, random_state=0)


def recording(classes, steps=300, seed=0, noise=0.5):
    """Two channels of a sine whose speed is its class, for `steps` each; and each step's label."""
    states = np.repeat(classes, steps)
    wave = np.sin(np.array([0.3, 0.6, 1.1])[states].cumsum())
    return wave + noise * np.random.default_rng(seed).standard_normal((2, len(wave))), NAMES[states]


def windows_of(x, width=40, step=20):
    return sliding_window_view(x, width, axis=1)[:, ::step].transpose(1, 0, 2)


CLIPS = [recording([case % 3], 150 + 11 * case, seed=case)[0] for case in range(12)]
CLIP_LABELS = NAMES[np.arange(12) % 3]


@pytest.fixture(scope="module")
def model():
    return st.WindowedClassifier(SMALL, width=40).fit(CLIPS, CLIP_LABELS)


def test_it_is_its_estimator_on_the_windows_with_each_recording_a_group(model):
    windows = [windows_of(clip) for clip in CLIPS]
    groups = np.repeat(range(12), [len(own) for own in windows])
    by_hand = clone(SMALL).fit(np.concatenate(windows), CLIP_LABELS[groups], groups=groups)
    new = [recording([1], 205, seed=20, noise=2)[0], recording([2], 40, seed=21)[0]]
    expected = [by_hand.predict_proba(windows_of(x)).mean(axis=0) for x in new]
    assert_allclose(model.predict_proba(new), expected, atol=1e-9)
    assert model.predict(new[1:]).tolist() == ["fast"]


@pytest.mark.parametrize("blank", [None, np.nan, ""])
def test_no_window_teaches_across_two_labels_or_an_unlabelled_stretch(blank):
    x, labels = recording([0, 1, 2, 0, 1, 2], 130)
    labels[100:110] = blank
    stretches = [(0, 100), (110, 130), *((start, start + 130) for start in range(130, 780, 130))]
    pieces = [x[:, start:stop] for start, stop in stretches if stop - start >= 40]
    piece_labels = [labels[start] for start, stop in stretches if stop - start >= 40]
    by_steps = st.WindowedClassifier(SMALL, width=40).fit([x], [labels])
    by_pieces = st.WindowedClassifier(SMALL, width=40).fit(pieces, piece_labels, groups=[0] * 6)
    assert_array_equal(by_steps.predict_proba(CLIPS), by_pieces.predict_proba(CLIPS))


def test_labels_that_mean_nothing_get_no_confidence():
    random = np.random.default_rng(0)
    walks = random.standard_normal((60, 1, 400)) * random.uniform(1, 3, (60, 1, 1)) + random.normal(
        size=(60, 1, 1)
    )
    model = st.WindowedClassifier(SMALL, width=40, step=5).fit(walks[:30], np.arange(30) % 2)
    assert model.predict_proba(walks[30:]).max(axis=1).mean() < 0.65


@each_classifier
def test_any_classifier_labels_a_timeline(model):
    training, labels = recording([0, 1, 2, 1, 0, 2])
    windowed = st.WindowedClassifier(clone(model).set_params(random_state=0), width=40).fit(
        [training], [labels]
    )
    x, truth = recording([2, 0, 1], seed=1)
    assert windowed.timeline(x).label.tolist() == ["fast", "slow", "brisk"]
    assert windowed.score([x], [truth]) > 0.95


def test_a_timeline_has_no_holes_and_does_not_flicker(model):
    x, truth = recording([0, 2, 1, 0], 507, seed=30, noise=1.0)
    timeline = model.timeline(x)
    assert list(timeline) == ["start", "stop", "label", "confidence"]
    assert [*timeline.start, 2028] == [0, *timeline.stop]
    assert timeline.label.tolist() == ["slow", "fast", "brisk", "slow"]
    assert timeline.confidence.between(0.4, 1).all()

    raw = model.estimator_.predict(windows_of(x))
    assert (raw[1:] != raw[:-1]).sum() > 4
    by_step = timeline.label.repeat(timeline.stop - timeline.start).to_numpy()
    assert model.score([x], [truth]) == pytest.approx(np.mean(by_step == truth))
    assert np.mean(by_step == truth) > np.mean(raw == truth[20:-20:20])


@pytest.mark.parametrize("step", [1, 7, 40, 55])
def test_a_stream_gives_the_same_however_it_is_cut(step):
    model = st.WindowedClassifier(SMALL, width=40, step=step).fit(CLIPS, CLIP_LABELS)
    x, _ = recording([0, 1], 150, seed=31, noise=1)
    x[0, 70:80] = np.nan
    expected = model.estimator_.predict_proba(windows_of(x, 40, step))
    random = np.random.default_rng(step)
    for cuts in ([], range(300), *(np.sort(random.integers(301, size=9)) for _ in range(4))):
        stream = model.stream()
        found = [stream.push(chunk) for chunk in np.split(x, cuts, axis=1)]
        assert_allclose(np.concatenate(found), expected, atol=1e-12)


def test_a_stream_works_on_after_a_bad_chunk(model):
    x, _ = recording([1], 100)
    stream = model.stream()
    found = [stream.push(x[:, :30])]
    bad_chunks = {
        "chunk has 3 channels": np.ones((3, 50)),
        r"pass x\.T": x.T,
        "channel 1 of chunk has infinity at step 2": [[0, 0, 0], [0, 0, np.inf]],
        "must hold numbers": np.array([["a"], ["b"]]),
    }
    for message, chunk in bad_chunks.items():
        with pytest.raises(ValueError, match=message):
            stream.push(chunk)
    found.append(stream.push(x[:, 30:]))
    assert_allclose(np.concatenate(found), model.stream().push(x))


def test_windows_of_gaps_have_no_say(model):
    x, _ = recording([1], 600)
    x[:, 200:400] = np.nan
    x[0, 500:560] = np.nan
    assert_array_equal(model.stream().push(x)[[10, 15, 25]], np.full((3, 3), 1 / 3))
    assert model.timeline(x)[["start", "stop", "label"]].to_numpy().tolist() == [[0, 600, "brisk"]]
    assert model.predict_proba([x]).max() > 0.8
    assert clone(model).fit([*CLIPS, x], [*CLIP_LABELS, "brisk"]).score(CLIPS, CLIP_LABELS) == 1
    with pytest.raises(ValueError, match="case 1 has no window"):
        model.predict([x, x[:, 200:400]])


def test_a_recording_shorter_than_the_width_is_one_window(model):
    short = [recording([label], 34, noise=0.2)[0] for label in (2, 0)]
    assert model.predict(short).tolist() == ["fast", "slow"]
    assert model.timeline(short[0])[["start", "stop", "label"]].to_numpy().tolist() == [[0, 34, "fast"]]
    _, causes = with_warnings(clone(model).fit, [*CLIPS, short[0]], [*CLIP_LABELS, "other"])
    assert ["class other has no window" in str(causes[0]), causes[1].case] == [True, 12]


def test_frames_are_matched_by_name(model):
    frames = [pd.DataFrame(clip.T, columns=["ax", "ay"]) for clip in CLIPS]
    named = clone(model).fit(frames, pd.Series(CLIP_LABELS))
    assert named.channel_names_ == ["ax", "ay"]
    shuffled = frames[0].assign(note="x")[["ay", "note", "ax"]].rename(columns=str.upper)
    assert_array_equal(named.predict_proba([shuffled]), model.predict_proba(CLIPS[:1]))
    assert named.timeline(shuffled).equals(model.timeline(CLIPS[0]))
    assert_array_equal(named.stream().push(shuffled), model.stream().push(CLIPS[0]))


def test_cross_validation_and_search_split_by_recording():
    people = np.arange(12) // 3
    model = st.WindowedClassifier(SMALL, width=40)
    step_labels = [[label] * clip.shape[1] for clip, label in zip(CLIPS, CLIP_LABELS, strict=True)]
    for y in (CLIP_LABELS, step_labels):
        scores = cross_val_score(model, CLIPS, y, groups=people, cv=GroupKFold(4), params={"groups": people})
        assert scores.min() > 0.95
    search = GridSearchCV(model, {"width": [2, 40], "estimator__n_kernels": [84]}, cv=2).fit(
        CLIPS, CLIP_LABELS
    )
    assert search.best_params_["width"] == 40


def test_a_file_and_a_pickle_give_the_model_back(model, tmp_path):
    model.save(tmp_path / "model", channel_names=["ax", "ay"])
    loaded = st.load(tmp_path / "model")
    assert (loaded.width, loaded.step, loaded.channel_names_) == (40, 20, ["ax", "ay"])
    x, _ = recording([0, 1, 2], noise=1)
    for copy in (loaded, pickle.loads(pickle.dumps(model)), clone(loaded).fit(CLIPS, CLIP_LABELS)):
        assert copy.timeline(x).equals(model.timeline(x))


@pytest.mark.rust
def test_rust_streams_and_segments_as_python_does(model, tmp_path):
    x, _ = recording([0, 1, 2], noise=1)
    model.save(tmp_path / "model")
    (tmp_path / "x.ts").write_text(
        "@data\n" + ":".join(",".join(map(str, channel)) for channel in x.tolist())
    )
    command = [
        "cargo",
        "run",
        "--quiet",
        "--release",
        "--example",
        "stream",
        tmp_path / "model",
        tmp_path / "x.ts",
    ]
    printed = subprocess.run(
        command, cwd=Path(__file__).parents[1], capture_output=True, text=True, check=True
    )
    rows = [line.split(",") for line in printed.stdout.splitlines()]
    assert_allclose(
        np.array([row[1:] for row in rows if row[0] == "window"], float), model.stream().push(x), atol=1e-9
    )
    segments = [row[1:4] for row in rows if row[0] == "segment"]
    assert segments == model.timeline(x).iloc[:, :3].astype(str).to_numpy().tolist()


@pytest.mark.parametrize(
    ("params", "X", "y", "message"),
    [
        ({"width": None}, CLIPS, CLIP_LABELS, "width must be the whole number"),
        ({"width": 1}, CLIPS, CLIP_LABELS, "width must be from 2"),
        ({"step": 0}, CLIPS, CLIP_LABELS, "step must be from 1"),
        ({"width": 1000}, CLIPS, CLIP_LABELS, "the longest labelled stretch has 271 steps"),
        (
            {"estimator": st.SprocketRegressor()},
            CLIPS,
            CLIP_LABELS,
            "estimator must be one of our classifiers",
        ),
        ({}, [clip.T for clip in CLIPS], CLIP_LABELS, r"pass x\.T"),
        ({}, [clip[:, :150].T for clip in CLIPS], CLIP_LABELS, r"pass x\.T"),
        ({}, CLIPS[0], ["slow"] * 150, "each in a list"),
        ({}, pd.DataFrame(CLIPS[0].T), ["slow"] * 150, r"\[frame\]"),
        ({}, CLIPS[:2], [["slow"] * 150, ["fast"] * 150], "case 1 has 161 steps, but its labels"),
        ({}, CLIPS, ["slow"] * 12, "one class"),
        (
            {},
            [*CLIPS[:5], CLIPS[5] * np.r_[np.ones(100), np.full(105, np.inf)]],
            CLIP_LABELS[:6],
            "case 5, .* step 100",
        ),
    ],
)
def test_a_fit_says_what_is_wrong(params, X, y, message):
    model = st.WindowedClassifier(SMALL, width=40).set_params(**params)
    with pytest.raises(ValueError, match=message):
        model.fit(X, y)
    assert not hasattr(model, "classes_")


def test_a_transposed_recording_is_refused_with_the_remedy(model):
    with pytest.raises(ValueError, match=r"^x has 150 channels of 2 steps.*pass x\.T"):
        model.timeline(CLIPS[0].T)


def test_a_stream_takes_one_step_at_a_time():
    frames = [pd.DataFrame(clip.T, columns=["ax", "ay"]) for clip in CLIPS]
    model = st.WindowedClassifier(SMALL, width=40).fit(frames, CLIP_LABELS)
    whole = model.stream().push(CLIPS[0][:, :60])
    rows = [row for _, row in frames[0][["ay", "ax"]].head(60).iterrows()]
    for steps in (CLIPS[0].T[:60], CLIPS[0].T[:60].tolist(), rows):
        stream = model.stream()
        assert_allclose(np.concatenate([stream.push(step) for step in steps]), whole)


def test_a_timeline_is_not_drawn_over_another_recording(model):
    with pytest.raises(ValueError, match="x has 2 steps, but the segments run to 150"):
        st.plot.timeline(CLIPS[0].T, model.timeline(CLIPS[0]))
