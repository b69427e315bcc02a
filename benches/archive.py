"""Accuracy and time on a folder of archive sets, laid out as FOLDER/Name/Name_TRAIN.ts and Name_TEST.ts.

Each result is appended to a CSV as it comes, and a rerun skips what is there.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
import sprocket_ts as st
from harness import row, table, timed
from sklearn.metrics import log_loss


def aeon_mr_hydra(random_state):
    from aeon.classification.convolution_based import MultiRocketHydraClassifier

    model = MultiRocketHydraClassifier(random_state=random_state)
    model.fit(*st.datasets.make_cbf(9)).predict(st.datasets.make_cbf(9)[0])  # compiles it
    return model


MODELS = {
    "ensemble": st.EnsembleClassifier,
    "sprocket": st.SprocketClassifier,
    "multirocket": st.MultiRocketClassifier,
    "hydra": st.HydraClassifier,
    "minirocket": st.MiniRocketClassifier,
    "rocket": st.RocketClassifier,
    "quant": st.QuantClassifier,
    "nearest": lambda random_state: st.NearestNeighborClassifier(),
    "aeon": aeon_mr_hydra,
    "sprocket-regressor": st.SprocketRegressor,
    "ensemble-regressor": st.EnsembleRegressor,
}


def parser(description, results):
    found = argparse.ArgumentParser(description=description)
    found.add_argument("folder", type=Path)
    found.add_argument("--sets", type=Path, help="a CSV whose first column names the sets to run")
    found.add_argument("--max-train", type=int, default=10**9, help="skip sets with more training cases")
    found.add_argument("--seeds", type=int, default=1)
    found.add_argument("--results", type=Path, default=Path(results))
    return found


def data_sets(args):
    """Each set's name and (X, y, X_test, y_test)."""
    names = pd.read_csv(args.sets).iloc[:, 0] if args.sets else sorted(p.name for p in args.folder.iterdir())
    for name in names:
        X, y = st.read(args.folder / name / f"{name}_TRAIN.ts")
        if len(X) <= args.max_train:
            yield name, (X, y, *st.read(args.folder / name / f"{name}_TEST.ts"))


def is_plain(X, _, X_test, __):
    """Whether a set has equal lengths and no gaps."""
    return all(isinstance(Z, np.ndarray) and not np.isnan(Z).any() for Z in (X, X_test))


def trial(model, X, y, X_test, y_test):
    fit = timed(lambda: model.fit(X, y))[1]
    ours = type(model).__module__.startswith("sprocket_ts") and hasattr(model, "classes_")
    found, predict = timed(lambda: (model.predict_proba if ours else model.predict)(X_test))
    if y.dtype.kind == "f":
        return {"score": np.sqrt(np.mean((found - y_test) ** 2)), "loss": np.nan, "seconds": fit + predict}
    loss = log_loss(y_test, found, labels=model.classes_) if ours else np.nan
    labels = model.classes_[found.argmax(axis=1)] if ours else found
    return {"score": np.mean(labels == y_test), "loss": loss, "seconds": fit + predict}


class Results:
    """A CSV with one row for each set, model and seed. `score` is accuracy, or RMSE in regression."""

    KEY = ("dataset", "model", "seed")

    def __init__(self, path):
        self.path, self.asked = path, set()
        path.parent.mkdir(parents=True, exist_ok=True)
        self.done = set(pd.read_csv(path).set_index(list(self.KEY)).index) if path.exists() else set()

    def ensure(self, key, measure):
        self.asked.add(key)
        if key not in self.done:
            entry = {**dict(zip(self.KEY, key, strict=True)), **measure()}
            pd.DataFrame([entry]).to_csv(self.path, mode="a", header=not self.path.exists(), index=False)
            self.done.add(key)

    def means(self):
        """What was asked for in this run, averaged over seeds: one row a set, columns (measure, model)."""
        rows = pd.read_csv(self.path).set_index(list(self.KEY))
        return rows[rows.index.isin(self.asked)].groupby(["dataset", "model"]).mean().unstack()


def main():
    options = parser(__doc__, "results/archive.csv")
    options.add_argument("--models", nargs="+", choices=MODELS, default=["sprocket", "ensemble"])
    options.add_argument("--plain", action="store_true", help="only sets of equal lengths and no gaps")
    options.add_argument("--n-jobs", type=int, default=-1)
    args = options.parse_args()
    results = Results(args.results)
    for name, data in data_sets(args):
        for model, seed in ((model, seed) for model in args.models for seed in range(args.seeds)):
            if model.endswith("regressor") == (data[1].dtype.kind == "f") and (
                not args.plain or is_plain(*data)
            ):
                estimator = MODELS[model](random_state=seed).set_params(n_jobs=args.n_jobs)
                results.ensure((name, model, seed), lambda: trial(estimator, *data))  # noqa: B023

    means = results.means()
    table(
        f"Means over sets and {args.seeds} seeds", "model", "sets", "accuracy", "log-loss", "seconds in all"
    )
    for model in args.models:
        score, loss, seconds = (means[measure, model].dropna() for measure in ("score", "loss", "seconds"))
        summary = score.round(5).to_dict() if model.endswith("regressor") else f"{score.mean():.4f}"
        row(model, len(score), summary, loss.mean(), f"{seconds.sum():.1f}")


if __name__ == "__main__":
    main()
