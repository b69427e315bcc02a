"""How the default classifiers fare on untidy data: odd series, fill values, rare classes, noise and windows.

The sections "windows" and "cut" need --watch: the smartwatch recordings of shoulder exercises that seglearn
1.2.5 has as data/watch_dataset.npy (Burns and Whyne, 2018). That file is a pickle, so take it from seglearn.
"""

import argparse
import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from archive import MODELS, DataSet, read_split
from harness import row, table
from numpy.lib.stride_tricks import sliding_window_view

CLASSIFIERS = ["ensemble", "sprocket", "multirocket", "hydra", "minirocket", "rocket", "quant"]
NOISE_SETS = [
    "ArrowHead",
    "BME",
    "CBF",
    "ECG200",
    "ECGFiveDays",
    "GunPoint",
    "ItalyPowerDemand",
    "MoteStrain",
    "Plane",
    "UMD",
    "ToeSegmentation1",
    "GunPointAgeSpan",
]
ONE_CASE_SETS = ["Libras", "Plane", "ERing", "FacesUCR", "SwedishLeaf", "UWaveGestureLibrary", "CBF"]
# The most points, over all channels, in a case of the sets for odd series.
MOST_POINTS = 300
# A probability above this is a confident answer.
CONFIDENT = 0.9
FILL_VALUES = [-9999.0, 1e6, 3.4e38]
NOISE_CHANNELS = [0, 9, 99]
WINDOW = 200
WINDOW_STEP = 100
CUTS = {"whole": None, "1,000 points": 1000, "500 points": 500}


def new_model(name):
    return MODELS[name](random_state=0, n_jobs=1)


def accuracy(model, data):
    return model.fit(data.X, data.y).score(data.X_test, data.y_test)


def shares(values):
    return [f"{value:.3f}" for value in values]


def read_set(folder, name, most_test):
    """A set with at most `most_test` of its test cases, drawn at random."""
    X, y = read_split(folder, name, "TRAIN")
    X_test, y_test = read_split(folder, name, "TEST")
    if len(y_test) <= most_test:
        return DataSet(X, y, X_test, y_test)
    chosen = np.random.default_rng(0).permutation(len(y_test))[:most_test]
    return DataSet(X, y, X_test[chosen], y_test[chosen])


def with_training_cases(data, cases):
    return data._replace(X=data.X[cases], y=data.y[cases])


def is_short_and_plain(folder, name):
    X, y = read_split(folder, name, "TRAIN")
    if X[0].size > MOST_POINTS:
        return False
    data = DataSet(X, y, *read_split(folder, name, "TEST"))
    return data.is_plain() and not data.is_regression()


def short_sets(folder):
    """Every third classification set of short, plain series, with at most 200 training and 60 test cases."""
    names = [path.name for path in sorted(folder.iterdir()) if is_short_and_plain(folder, path.name)]
    sets = []
    for name in names[::3]:
        data = read_set(folder, name, most_test=60)
        chosen = np.random.default_rng(0).permutation(len(data.y))[:200]
        sets.append(with_training_cases(data, np.sort(chosen)))
    return sets


def at_a_higher_rate(X, factor):
    """The start of each series, sampled `factor` times as often."""
    steps = np.arange(X.shape[2])
    return np.apply_along_axis(lambda series: np.interp(steps / factor, steps, series), 2, X)


def at_a_lower_rate(X, factor):
    """Each series sampled `factor` times less often, and repeated to its length."""
    length = X.shape[2]
    return X[:, :, np.arange(length) * factor % length]


def replaced(X, where, value):
    changed = X.astype(float)
    changed[where] = value
    return changed


def odd_versions(X):
    """By name, the test cases as some mishap would leave them."""
    length = X.shape[2]
    holes = np.random.default_rng(0).random(X.shape) < 0.95
    holes[:, :, 0] = False
    return {
        "as they are": X,
        "zeros": 0 * X,
        "times 57": 57 * X,
        "times 3": 3 * X,
        "times 0.1": X / 10,
        "four times the rate": at_a_higher_rate(X, 4),
        "a quarter of the rate": at_a_lower_rate(X, 4),
        "one value of -9999": replaced(X, np.s_[:, 0, length // 2], -9999),
        "the last 90% missing": replaced(X, np.s_[:, :, max(1, length // 10) :], np.nan),
        "95% missing at random": replaced(X, holes, np.nan),
        "the first channel dead": replaced(X, np.s_[:, 0], 0),
        # The last case keeps its length, since cases that all have one wrong length are refused.
        "two thirds of the length": [*X[:-1, :, : length * 2 // 3], X[-1]],
        "twice the length": [*np.tile(X[:-1], 2), X[-1]],
    }


def share_confidently_wrong(model, X, y):
    probabilities = model.predict_proba(X)
    is_wrong = model.classes_[probabilities.argmax(axis=1)] != y
    is_confident = probabilities.max(axis=1) > CONFIDENT
    return np.mean(is_wrong & is_confident)


def measure_odd_series(model_name, data):
    model = new_model(model_name).fit(data.X, data.y)
    measures = {}
    for version, X in odd_versions(data.X_test).items():
        measures[version] = share_confidently_wrong(model, X, data.y_test)
    novelty = model.novelty(data.X_test)
    measures["(as they are: mean novelty)"] = novelty.mean()
    measures["(as they are: share with novelty over 0.95)"] = np.mean(novelty > 0.95)
    return measures


def report_odd_series(args):
    sets = short_sets(args.folder)
    means = {}
    for name in args.models:
        means[name] = pd.DataFrame([measure_odd_series(name, data) for data in sets]).mean()
    table(f"Odd series: the share wrong at p > {CONFIDENT}, {len(sets)} sets", "test cases", *args.models)
    for version, by_model in pd.DataFrame(means).iterrows():
        row(version, *shares(by_model))


def with_fill_value(data, value):
    """The set with `value` in the middle of its first training case."""
    middle = data.X.shape[2] // 2
    return data._replace(X=replaced(data.X, np.s_[0, 0, middle], value))


def report_fill_value(args):
    sets = short_sets(args.folder)
    columns = [f"{value:g}" for value in FILL_VALUES]
    table(f"One fill value in training: accuracy, {len(sets)} sets", "model", "clean", *columns)
    for name in args.models:
        scores = []
        for data in sets:
            versions = [data] + [with_fill_value(data, value) for value in FILL_VALUES]
            scores.append([accuracy(new_model(name), version) for version in versions])
        row(name, *shares(np.mean(scores, axis=0)))


# Of so many classes, how many keep up to ten training cases. The others keep one.
LARGER_CLASSES = {
    "none": lambda classes: 0,
    "one": lambda classes: 1,
    "30%": lambda classes: math.ceil(0.3 * classes),
    "60%": lambda classes: math.ceil(0.6 * classes),
}


def with_one_case_classes(data, count_larger):
    classes = np.unique(data.y)
    larger = count_larger(len(classes))
    cases = []
    for place, label in enumerate(classes):
        size = 10 if place < larger else 1
        cases.extend(np.flatnonzero(data.y == label)[:size])
    return with_training_cases(data, cases)


def report_one_case_classes(args):
    sets = [read_set(args.folder, name, most_test=150) for name in ONE_CASE_SETS]
    title = f"Classes of one case: accuracy, {len(sets)} sets"
    table(title, "model", "classes with up to ten cases", "default", "alphas=[0.01]")
    for name in args.models:
        if "alphas" not in new_model(name).get_params():
            continue
        for larger, count_larger in LARGER_CLASSES.items():
            scores = []
            for data in sets:
                thinned = with_one_case_classes(data, count_larger)
                models = [new_model(name), new_model(name).set_params(alphas=[0.01])]
                scores.append([accuracy(model, thinned) for model in models])
            row(name, larger, *shares(np.mean(scores, axis=0)))


def with_noise_channels(X, count, random):
    """`X` with `count` more channels, which are by turns z-normalised random walks and white noise."""
    noise = random.normal(size=(len(X), count, X.shape[2]))
    walks = noise[:, ::2].cumsum(axis=2)
    centred = walks - walks.mean(axis=2, keepdims=True)
    noise[:, ::2] = centred / walks.std(axis=2, keepdims=True)
    return np.concatenate([X, noise], axis=1)


def accuracies_in_noise(model_name, data):
    random = np.random.default_rng(0)
    scores = []
    for count in NOISE_CHANNELS:
        X = with_noise_channels(data.X, count, random)
        X_test = with_noise_channels(data.X_test, count, random)
        scores.append(accuracy(new_model(model_name), data._replace(X=X, X_test=X_test)))
    return scores


def report_noise_channels(args):
    sets = [read_set(args.folder, name, most_test=150) for name in NOISE_SETS]
    table(f"Channels of noise: accuracy, {len(sets)} sets", "model", *NOISE_CHANNELS)
    for name in args.models:
        scores = [accuracies_in_noise(name, data) for data in sets]
        row(name, *shares(np.mean(scores, axis=0)))


class Watch(NamedTuple):
    """Recordings of (channels, length), with each one's exercise and person."""

    recordings: list[np.ndarray]
    labels: np.ndarray
    people: np.ndarray


class Windows(NamedTuple):
    """Windows of the watch's recordings, with the number of each one's recording."""

    X: np.ndarray
    recordings: np.ndarray


def read_watch(path):
    content = np.load(path, allow_pickle=True).item()
    recordings = [recording.T.copy() for recording in content["X"]]
    return Watch(recordings, np.array(content["y"]), np.array(content["subject"]))


def cut_windows(watch):
    pieces = []
    for recording in watch.recordings:
        windows = sliding_window_view(recording, WINDOW, axis=1)[:, ::WINDOW_STEP]
        pieces.append(windows.transpose(1, 0, 2))
    counts = [len(piece) for piece in pieces]
    return Windows(np.concatenate(pieces), np.arange(len(pieces)).repeat(counts))


def accuracy_and_confidence(model_name, watch, windows, way, fold):
    """On every third window of the people who are not in training."""
    people = watch.people[windows.recordings]
    in_training = np.isin(people % 5, [fold, fold + 2, 4])
    train = np.flatnonzero(in_training)
    test = np.flatnonzero(~in_training)[::3]
    labels = watch.labels
    groups = None
    if way == "shuffled":
        train = np.random.default_rng(0).permutation(train)
    elif way == "groups=people":
        groups = people[train]
    elif way == "two random labels":
        labels = np.random.default_rng(fold).integers(0, 2, len(labels))
    y = labels[windows.recordings]

    model = new_model(model_name).fit(windows.X[train], y[train], groups=groups)
    probabilities = model.predict_proba(windows.X[test])
    predicted = model.classes_[probabilities.argmax(axis=1)]
    return [np.mean(predicted == y[test]), probabilities.max(axis=1).mean()]


def report_windows(args):
    watch = read_watch(args.watch)
    windows = cut_windows(watch)
    table("Watch windows, new people, two folds", "model", "training windows", "accuracy", "confidence")
    for name in args.models:
        for way in ("in order", "shuffled", "groups=people", "two random labels"):
            folds = [accuracy_and_confidence(name, watch, windows, way, fold) for fold in range(2)]
            row(name, way, *shares(np.mean(folds, axis=0)))


def accuracies_when_cut(model_name, watch, fold):
    """Of a model that is trained on whole recordings, and tested on the starts of other people's."""
    train = np.flatnonzero(watch.people % 2 != fold)
    test = np.flatnonzero(watch.people % 2 == fold)
    model = new_model(model_name).fit([watch.recordings[case] for case in train], watch.labels[train])
    scores = []
    for length in CUTS.values():
        starts = [watch.recordings[case][:, :length] for case in test]
        scores.append(model.score(starts, watch.labels[test]))
    return scores


def report_cut_watch(args):
    watch = read_watch(args.watch)
    table("Cut watch: accuracy, new people, two folds", "model", *CUTS)
    for name in args.models:
        folds = [accuracies_when_cut(name, watch, fold) for fold in range(2)]
        row(name, *shares(np.mean(folds, axis=0)))


ARCHIVE_SECTIONS = {
    "odd": report_odd_series,
    "fill": report_fill_value,
    "one-case": report_one_case_classes,
    "noise": report_noise_channels,
}
WATCH_SECTIONS = {"windows": report_windows, "cut": report_cut_watch}
SECTIONS = ARCHIVE_SECTIONS | WATCH_SECTIONS


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("folder", type=Path)
    options.add_argument("--watch", type=Path, help="seglearn's watch_dataset.npy")
    options.add_argument("--models", nargs="+", choices=CLASSIFIERS, default=CLASSIFIERS)
    options.add_argument("--only", nargs="+", choices=SECTIONS, help="the sections to run")
    args = options.parse_args()

    available = SECTIONS if args.watch else ARCHIVE_SECTIONS
    sections = args.only or list(available)
    if not set(sections) <= set(available):
        options.error("the sections windows and cut need --watch")
    for section in sections:
        SECTIONS[section](args)


if __name__ == "__main__":
    main()
