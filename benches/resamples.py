"""Accuracy on the bake-off's resamples, paired with the published results of HIVE-COTE 2.

ROWS is an .npz with, for each set, the training rows of resamples 1 and up, into its training and test cases
joined. PUBLISHED is a CSV of tsml-eval's results, with the columns dataset, resample, HC2 and "HC2 log-loss".
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from archive import MODELS, DataSet, Results, read_split, trial
from harness import row, table


def resampled(data, train, most_test):
    """The set with these training rows, and at most `most_test` of the others, drawn at random."""
    X = np.concatenate([data.X, data.X_test])
    y = np.concatenate([data.y, data.y_test])
    test = np.setdiff1d(np.arange(len(y)), train)
    test = np.random.default_rng(0).permutation(test)[:most_test]
    return DataSet(X[train], y[train], X[test], y[test])


def run(args, results):
    rows = np.load(args.rows)
    for resample in args.resamples:
        for name in rows:
            train = rows[name][resample - 1]
            if len(train) > args.max_train:
                continue
            whole = DataSet(*read_split(args.folder, name, "TRAIN"), *read_split(args.folder, name, "TEST"))
            data = resampled(whole, train, args.max_test)
            for model_name in args.models:
                model = MODELS[model_name](random_state=resample).set_params(n_jobs=args.n_jobs)
                results.ensure((name, model_name, resample), partial(trial, model, data))


def report(args, means):
    """The standard error is over the sets, each of which is a mean over its resamples."""
    published = pd.read_csv(args.published)
    published = published[published["resample"].isin(args.resamples)].groupby("dataset").mean()
    published = published.loc[means.index]
    title = f"{len(means)} sets, resamples {args.resamples}"
    table(title, "model", "accuracy", "points over HC2", "standard error", "log-loss")
    for name in args.models:
        accuracy = means["score", name]
        points = 100 * (accuracy - published["HC2"])
        loss = means["loss", name].mean()
        row(name, f"{accuracy.mean():.4f}", f"{points.mean():+.2f}", f"{points.sem():.2f}", f"{loss:.3f}")
    row("HC2", f"{published['HC2'].mean():.4f}", "", "", f"{published['HC2 log-loss'].mean():.3f}")


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("folder", type=Path)
    options.add_argument("rows", type=Path)
    options.add_argument("published", type=Path)
    options.add_argument("--models", nargs="+", choices=MODELS, default=["committee"])
    options.add_argument("--resamples", nargs="+", type=int, default=[1, 2, 3, 4, 5])
    options.add_argument("--max-train", type=int, default=10**9, help="skip sets with more training cases")
    options.add_argument("--max-test", type=int, default=10**9, help="test on at most this many cases")
    options.add_argument("--n-jobs", type=int, default=-1)
    options.add_argument("--results", type=Path, default=Path("results/resamples.csv"))
    args = options.parse_args()
    results = Results(args.results)
    run(args, results)
    report(args, results.means())


if __name__ == "__main__":
    main()
