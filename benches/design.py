"""Three design questions about SPROCKET, each answered by changing one step before the head.

Does hiding a prototype's zero distance to itself help? Do relative features suit regression? Is a quarter of
the kernels chosen by the head better than a quarter drawn at random? As in the paper, series are padded and
prototypes are training cases.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
import sprocket_ts as st
from archive import data_sets, parser
from harness import row, table
from sprocket_ts import _core

ALPHAS = np.logspace(-4, 2, 13)


class Features(NamedTuple):
    """Each is (cases, kernels, prototypes)."""

    train_with_self_matches: np.ndarray
    train: np.ndarray
    test: np.ndarray


class Head(NamedTuple):
    test_scores: np.ndarray
    reliance: np.ndarray  # on each kernel


def hide_self_matches(features, state):
    """A copy in which each prototype's distance to itself is the least distance of any other case to it."""
    cases = state["prototype_cases"][state["prototype_rows"].ravel()]
    columns = np.arange(len(cases))
    hidden = features.copy()
    hidden[cases, columns] = np.inf
    hidden[cases, columns] = hidden.min(axis=0)
    return hidden


def sprocket_features(data, seed):
    sprocket = st.Sprocket(selection="random", lengths="pad", random_state=seed).fit(data.X)
    raw = sprocket.transform(data.X)
    train = hide_self_matches(raw, sprocket.state_)
    test = sprocket.transform(data.X_test)
    shape = (-1, *sprocket.state_["prototype_rows"].shape)
    return Features(raw.reshape(shape), train.reshape(shape), test.reshape(shape))


def make_relative(features, column_means):
    scaled = features / column_means
    return scaled / scaled.mean(axis=1, keepdims=True)


def fit_head(train, test, targets, relative=True):
    kernels = train.shape[1]
    train = train.reshape(len(train), -1)
    test = test.reshape(len(test), -1)
    if relative:
        column_means = train.mean(axis=0) + 1e-20
        train = make_relative(train, column_means)
        test = make_relative(test, column_means)
    centre = train.mean(axis=0)
    spread = (train.std(axis=0) + 1e-12) * train.shape[1] ** 0.5
    train = (train - centre) / spread
    test = (test - centre) / spread

    weights = np.ones(len(targets))
    coefficients, intercepts, *_ = _core.ridge(train, targets, weights, ALPHAS, (2, None))
    reliance_on_columns = (coefficients**2).sum(axis=0)
    reliance = reliance_on_columns.reshape(kernels, -1).sum(axis=1)
    return Head(test @ coefficients.T + intercepts, reliance)


def classify(data, seed):
    """The accuracy of each variant."""
    features = sprocket_features(data, seed)
    classes, indices = np.unique(data.y, return_inverse=True)
    targets = 2 * np.eye(len(classes))[indices] - 1

    def accuracy(train, steps=()):
        """After keeping, at each step, that many of the kernels that the head relies on most."""
        kept = np.arange(train.shape[1])
        head = fit_head(train[:, kept], features.test[:, kept], targets)
        for count in steps:
            kept = kept[np.argsort(-head.reliance)[:count]]
            head = fit_head(train[:, kept], features.test[:, kept], targets)
        predicted = classes[head.test_scores.argmax(axis=1)]
        return np.mean(predicted == data.y_test)

    return {
        "no change": accuracy(features.train),
        "own zeros left in": accuracy(features.train_with_self_matches),
        "128 kernels at random": accuracy(features.train[:, :128]),
        "128 chosen at once": accuracy(features.train, steps=[128]),
        "128 chosen in four steps": accuracy(features.train, steps=[362, 256, 181, 128]),
    }


def regress(data, seed):
    """The RMSE with standardised features, and with relative ones."""
    features = sprocket_features(data, seed)
    errors = []
    for relative in (False, True):
        head = fit_head(features.train, features.test, data.y[:, None], relative)
        residuals = head.test_scores[:, 0] - data.y_test
        errors.append(np.sqrt(np.mean(residuals**2)))
    return errors


def main():
    args = parser(__doc__, "results/design.csv").parse_args()
    accuracies = []
    table("Regression RMSE, five seeds", "set", "standardised", "relative")
    for name, data in data_sets(args):
        if data.is_regression():
            errors = [regress(data, seed) for seed in range(5)]
            row(name, *np.mean(errors, axis=0))
        else:
            accuracies += [classify(data, seed) for seed in range(args.seeds)]
    table(f"Classification, {len(accuracies) // args.seeds} sets", "variant", "mean accuracy")
    for variant, accuracy in pd.DataFrame(accuracies).mean().items():
        row(variant, f"{accuracy:.4f}")


if __name__ == "__main__":
    main()
