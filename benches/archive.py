"""Accuracy and time on a folder of archive sets, laid out as FOLDER/Name/Name_TRAIN.ts and Name_TEST.ts.

Each result is appended to a CSV as it comes, and a rerun skips what is there.
"""

import argparse
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import sprocket_ts as st
from harness import row, table, timed
from sklearn.metrics import log_loss


def aeon_mr_hydra(random_state):
    from aeon.classification.convolution_based import MultiRocketHydraClassifier

    model = MultiRocketHydraClassifier(random_state=random_state)
    X, y = st.datasets.make_cbf(9)
    model.fit(X, y).predict(X)  # compiles it
    return model


MODELS = {
    "committee": st.CommitteeClassifier,
    "ensemble": st.EnsembleClassifier,
    "sprocket": st.SprocketClassifier,
    "multirocket": st.MultiRocketClassifier,
    "hydra": st.HydraClassifier,
    "minirocket": st.MiniRocketClassifier,
    "rocket": st.RocketClassifier,
    "quant": st.QuantClassifier,
    "nearest": lambda random_state: st.NearestNeighborClassifier(),
    "aeon": aeon_mr_hydra,
    "committee-regressor": st.CommitteeRegressor,
    "sprocket-regressor": st.SprocketRegressor,
    "ensemble-regressor": st.EnsembleRegressor,
}


class DataSet(NamedTuple):
    X: Any
    y: np.ndarray
    X_test: Any
    y_test: np.ndarray

    def is_regression(self):
        return self.y.dtype.kind == "f"

    def is_plain(self):
        """Whether it has equal lengths and no gaps."""
        return all(isinstance(Z, np.ndarray) and not np.isnan(Z).any() for Z in (self.X, self.X_test))


def parser(description, default_results):
    """The options of every script that runs on archive sets."""
    options = argparse.ArgumentParser(description=description)
    options.add_argument("folder", type=Path)
    options.add_argument("--sets", type=Path, help="a CSV whose first column names the sets to run")
    options.add_argument("--max-train", type=int, default=10**9, help="skip sets with more training cases")
    options.add_argument("--seeds", type=int, default=1)
    options.add_argument("--results", type=Path, default=Path(default_results))
    return options


def read_split(folder, name, split):
    return st.read(folder / name / f"{name}_{split}.ts")


def set_names(args):
    if args.sets:
        return pd.read_csv(args.sets).iloc[:, 0]
    return sorted(path.name for path in args.folder.iterdir())


def data_sets(args):
    """Each set's name and `DataSet`."""
    for name in set_names(args):
        X, y = read_split(args.folder, name, "TRAIN")
        if len(X) > args.max_train:
            continue
        X_test, y_test = read_split(args.folder, name, "TEST")
        yield name, DataSet(X, y, X_test, y_test)


def trial(model, data):
    """The score, log-loss and seconds of one fit and prediction. Only our classifiers get a log-loss."""
    fit = timed(partial(model.fit, data.X, data.y))
    is_ours = type(model).__module__.startswith("sprocket_ts")
    if is_ours and hasattr(model, "classes_"):
        prediction = timed(partial(model.predict_proba, data.X_test))
        predicted = model.classes_[prediction.result.argmax(axis=1)]
        loss = log_loss(data.y_test, prediction.result, labels=model.classes_)
    else:
        prediction = timed(partial(model.predict, data.X_test))
        predicted = prediction.result
        loss = np.nan

    if data.is_regression():
        score = np.sqrt(np.mean((predicted - data.y_test) ** 2))
    else:
        score = np.mean(predicted == data.y_test)
    return {"score": score, "loss": loss, "seconds": fit.seconds + prediction.seconds}


class Results:
    """A CSV with one row for each set, model and seed. `score` is accuracy, or RMSE in regression."""

    KEY = ("dataset", "model", "seed")

    def __init__(self, path):
        self.path = path
        self.asked = set()
        self.done = set()
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists():
            self.done.update(self._read().index)

    def _read(self):
        return pd.read_csv(self.path).set_index(list(self.KEY))

    def ensure(self, key, measure):
        """Appends what `measure` returns, unless the file already has a row for `key`."""
        self.asked.add(key)
        if key in self.done:
            return
        entry = dict(zip(self.KEY, key, strict=True)) | measure()
        pd.DataFrame([entry]).to_csv(self.path, mode="a", header=not self.path.exists(), index=False)
        self.done.add(key)

    def means(self):
        """What was asked for in this run, averaged over seeds: one row a set, columns (measure, model)."""
        rows = self._read()
        asked = rows[rows.index.isin(self.asked)]
        return asked.groupby(["dataset", "model"]).mean().unstack()


def is_regressor(model_name):
    return model_name.endswith("regressor")


def run(args, results):
    for set_name, data in data_sets(args):
        if args.plain and not data.is_plain():
            continue
        for model_name in args.models:
            if is_regressor(model_name) != data.is_regression():
                continue
            for seed in range(args.seeds):
                model = MODELS[model_name](random_state=seed).set_params(n_jobs=args.n_jobs)
                results.ensure((set_name, model_name, seed), partial(trial, model, data))


def report(args, means):
    title = f"Means over sets and {args.seeds} seeds"
    table(title, "model", "sets", "accuracy", "log-loss", "seconds in all")
    for model_name in args.models:
        scores = means["score", model_name].dropna()
        loss = means["loss", model_name].mean()
        seconds = means["seconds", model_name].sum()
        # Each set's RMSE has a unit of its own, so they are listed rather than averaged.
        summary = scores.round(5).to_dict() if is_regressor(model_name) else f"{scores.mean():.4f}"
        row(model_name, len(scores), summary, loss, f"{seconds:.1f}")


def main():
    options = parser(__doc__, "results/archive.csv")
    options.add_argument("--models", nargs="+", choices=MODELS, default=["sprocket", "ensemble"])
    options.add_argument("--plain", action="store_true", help="only sets of equal lengths and no gaps")
    options.add_argument("--n-jobs", type=int, default=-1)
    args = options.parse_args()
    results = Results(args.results)
    run(args, results)
    report(args, results.means())


if __name__ == "__main__":
    main()
