"""How good predictions are."""

from typing import Any

import numpy as np

from .._input import Array
from .errors import CommandError


def measure_values(y: Array, predictions: Array) -> dict[str, Any]:
    """How good a regressor's predictions are."""
    if predictions.size != len(y):
        raise CommandError(f"the model predicts {predictions.shape[1]} targets, but a file gives only one")
    errors = predictions.ravel() - y
    return {"rmse": float(np.sqrt(np.mean(errors**2))), "mae": float(np.abs(errors).mean())}


def measure_classes(y: Array, probabilities: Array, classes: Array) -> dict[str, Any]:
    """How good a classifier's probabilities are."""
    predicted = classes[probabilities.argmax(axis=1)]
    is_true_class = y[:, None] == classes
    chances = probabilities.sum(axis=1, where=is_true_class)  # 0 for a class that training lacked
    losses = -np.log(np.maximum(chances, 1e-15))
    return measure_labels(y, predicted, np.ones(len(y), int), classes) | {"log_loss": float(losses.mean())}


def measure_labels(y: Array, predicted: Array, counts: Array, classes: Array) -> dict[str, Any]:
    """How good predicted labels are, where each stands for one of `counts` of cases or steps."""
    labels = np.union1d(classes, y)
    confusion = np.zeros((len(labels), len(labels)), int)
    np.add.at(confusion, (np.searchsorted(labels, y), np.searchsorted(labels, predicted)), counts)
    return {
        "accuracy": float(confusion.trace() / confusion.sum()),
        "classes": {str(label): _measure_class(confusion, index) for index, label in enumerate(labels)},
        "confusion_matrix": confusion.tolist(),
    }


def _measure_class(confusion: Array, index: int) -> dict[str, Any]:
    cases = int(confusion[index].sum())
    claimed = int(confusion[:, index].sum())
    hits = int(confusion[index, index])
    return {
        "cases": cases,
        "precision": _ratio(hits, claimed),
        "recall": _ratio(hits, cases),
        "f1": _ratio(2 * hits, cases + claimed),
    }


def _ratio(part: int, whole: int) -> float | None:
    if whole == 0:
        return None
    return part / whole
