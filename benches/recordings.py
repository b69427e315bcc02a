"""Continuous recordings: accuracy, timelines and novelty on seglearn's watch data, and time on long ones."""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
import sprocket_ts as st
from harness import row, seconds, table, timed
from numpy.lib.stride_tricks import sliding_window_view
from scale import Outcome, measure
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold

WIDTH = 200
STEP = 100
CHANNELS = 6


def windows_of(recording):
    return sliding_window_view(recording, WIDTH, axis=1)[:, ::STEP].transpose(1, 0, 2)


def new_model():
    return st.WindowedClassifier(st.MiniRocketClassifier(random_state=0), WIDTH, STEP)


def count_runs(labels):
    return 1 + np.count_nonzero(labels[1:] != labels[:-1])


def timeline_counts(model, recordings, labels):
    """The segments and right steps of the truth, the windows and the timeline, over the joined recordings."""
    joined = np.concatenate(recordings, axis=1)
    truth = labels.repeat([recording.shape[1] for recording in recordings])
    of_windows = model.estimator_.predict(windows_of(joined))
    nearest_window = ((np.arange(len(truth)) - (WIDTH - STEP) // 2) // STEP).clip(0, len(of_windows) - 1)
    timeline = model.timeline(joined)
    of_timeline = timeline["label"].repeat(timeline["stop"] - timeline["start"]).to_numpy()
    each = (truth, of_windows[nearest_window], of_timeline)
    return np.array([[count_runs(steps), np.sum(steps == truth)] for steps in each])


def by_person(X, y, people):
    right = 0
    counts = 0
    for train, test in GroupKFold(5).split(X, y, people):
        model = new_model().fit([X[case] for case in train], y[train], people[train])
        right += np.sum(model.predict([X[case] for case in test]) == y[test])
        for person in np.unique(people[test]):
            own = np.random.default_rng(0).permutation(np.flatnonzero(people == person))
            counts = counts + timeline_counts(model, [X[case] for case in own], y[own])
    table(
        f"Five folds by person: {right / len(y):.3f} of the recordings are right",
        "labels",
        "segments",
        "steps right",
    )
    for name, (segments, steps) in zip(["true", "raw windows", "timeline"], counts, strict=True):
        row(name, segments, steps / counts[0, 1])


def our_strangeness(normal, new):
    return -st.NoveltyDetector(random_state=0, n_jobs=1).fit(normal).score_samples(new)


def rockad_strangeness(normal, new):
    from aeon.anomaly_detection.collection import ROCKAD

    return ROCKAD(random_state=0).fit(normal).predict(new)


def novelty(X, y, people, detectors):
    each = [windows_of(recording) for recording in X]
    windows = np.concatenate(each)
    labels, people = (values.repeat([len(own) for own in each]) for values in (y, people))
    is_new = np.isin(people, np.unique(people)[-3:])
    table(
        "Each exercise left out in turn, and three new people",
        "detector",
        "mean AUC",
        "seconds a fit and test",
    )
    for name, strangeness in detectors.items():
        strangeness(windows[:20], windows[:2])  # compiles aeon's
        results = []
        for label in np.unique(y):
            found = timed(partial(strangeness, windows[~is_new & (labels != label)], windows[is_new]))
            results.append([roc_auc_score(labels[is_new] == label, found.result), found.seconds])
        row(name, *np.mean(results, axis=0))


def long_recording(steps):
    labels = np.arange(steps, dtype=np.int32) // 5000 % 3
    recording = np.random.default_rng(0).standard_normal((CHANNELS, steps), np.float32)
    recording += np.sin(np.arange(steps) * (0.2 + 0.2 * labels))
    return recording, labels


def long_job(name, steps):
    recording, labels = long_recording(steps)
    if name == "fit":
        job = partial(new_model().fit, [recording], [labels])
    else:
        model = new_model().fit([recording[:, :30_000]], [labels[:30_000]])
        jobs = {
            "predict": partial(model.predict, [recording]),
            "timeline": partial(model.timeline, recording),
        }
        job = jobs[name]
    return Outcome(timed(job).seconds, f"the recording takes {recording.nbytes / 1e9:.2f} GB")


def pushes():
    recording, labels = long_recording(30_000)
    model = new_model().fit([recording], [labels])
    table("A push, beside predicting the windows that it completes", "windows", "ms", "ratio")
    for count in (1, 10, 250):
        stream = model.stream()
        stream.push(recording[:, :STEP])
        push = seconds(partial(stream.push, recording[:, : count * STEP]), 0.5)
        alone = seconds(partial(model.estimator_.predict_proba, windows_of(recording)[:count]), 0.5)
        row(count, 1e3 * push, push / alone)


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("watch", type=Path, help="seglearn's watch_dataset.npy")
    options.add_argument("--parts", nargs="+", default=["watch", "novelty", "rockad", "long"])
    args = options.parse_args()
    watch = np.load(args.watch, allow_pickle=True).item()
    data = ([x.T for x in watch["X"]], np.array(watch["y"]), np.array(watch["subject"]))
    if "watch" in args.parts:
        by_person(*data)
    if "novelty" in args.parts:
        novelty(*data, {"NoveltyDetector": our_strangeness})
    if "rockad" in args.parts:
        novelty(*data, {"aeon's ROCKAD": rockad_strangeness})
    if "long" in args.parts:
        pushes()
        table(f"One recording of {CHANNELS} channels", "job", "seconds", "peak GB", "")
        for name in ("fit", "predict", "timeline"):
            for steps in (1_000_000, 10_000_000):
                measure(f"{name}, {steps:,} steps", partial(long_job, name, steps))


if __name__ == "__main__":
    main()
