"""Three design questions about SPROCKET, each answered by changing one step before the head.

Does hiding a prototype's zero distance to itself help? Do relative features suit regression? Is a quarter of
the kernels chosen by the head better than a quarter drawn at random?
"""

import numpy as np
import pandas as pd
import sprocket_ts as st
from archive import data_sets, parser
from harness import row, table
from sprocket_ts import _core


def features(X, X_test, seed):
    """(cases, kernels, prototypes) features: the training set raw and mended, and the test set."""
    sprocket = st.Sprocket(random_state=seed).fit(X)
    raw, rows = sprocket.transform(X), sprocket.state_["prototype_rows"]
    own, mended = (sprocket.state_["prototype_cases"][rows.ravel()], np.arange(rows.size)), raw.copy()
    mended[own] = np.inf
    mended[own] = mended.min(axis=0)
    return [block.reshape(-1, *rows.shape) for block in (raw, mended, sprocket.transform(X_test))]


def head(known, new, aims, relative=True):
    """The test scores, and how much the head relies on each kernel."""
    blocks = [block.reshape(len(block), -1) for block in (known, new)]
    if relative:
        blocks = [block / (blocks[0].mean(axis=0) + 1e-20) for block in blocks]
        blocks = [block / block.mean(axis=1, keepdims=True) for block in blocks]
    centre, spread = blocks[0].mean(axis=0), (blocks[0].std(axis=0) + 1e-12) * blocks[0].shape[1] ** 0.5
    train, test = ((block - centre) / spread for block in blocks)
    weights, intercepts, *_ = _core.ridge(train, aims, np.ones(len(aims)), np.logspace(-4, 2, 13), (2, None))
    return test @ weights.T + intercepts, (weights**2).sum(axis=0).reshape(known.shape[1], -1).sum(axis=1)


def classify(X, y, X_test, y_test, seed):
    raw, known, new = features(X, X_test, seed)
    classes, indices = np.unique(y, return_inverse=True)
    aims = 2 * np.eye(len(classes))[indices] - 1

    def accuracy(train, *steps):
        """After keeping, at each step, that many of the kernels that the head relies on most."""
        kept = np.arange(train.shape[1])
        for count in (*steps, None):
            scores, reliance = head(train[:, kept], new[:, kept], aims)
            kept = kept[np.argsort(-reliance)[:count]]
        return np.mean(classes[scores.argmax(axis=1)] == y_test)

    return {
        "the default": accuracy(known),
        "own zeros left in": accuracy(raw),
        "128 kernels at random": accuracy(known[:, :128]),
        "128 chosen at once": accuracy(known, 128),
        "128 chosen in four steps": accuracy(known, 362, 256, 181, 128),
    }


def regress(X, y, X_test, y_test, seed):
    _, known, new = features(X, X_test, seed)
    errors = (head(known, new, y[:, None], relative)[0][:, 0] - y_test for relative in (False, True))
    return [np.sqrt(np.mean(error**2)) for error in errors]


def main():
    args, accuracies = parser(__doc__, "results/design.csv").parse_args(), []
    table("Regression RMSE, five seeds", "set", "standardised", "relative")
    for name, data in data_sets(args):
        if data[1].dtype.kind == "f":
            row(name, *np.mean([regress(*data, seed) for seed in range(5)], axis=0))
        else:
            accuracies += [classify(*data, seed) for seed in range(args.seeds)]
    table(f"Classification, {len(accuracies) // args.seeds} sets", "variant", "mean accuracy")
    for variant, accuracy in pd.DataFrame(accuracies).mean().items():
        row(variant, f"{accuracy:.4f}")


if __name__ == "__main__":
    main()
