"""What the command prints: the predictions of `predict`, and the measures of `evaluate`."""

import csv
import sys
from typing import Any

import numpy as np

from ._input import Array

_MEASURE_NAMES = {"accuracy": "accuracy", "log_loss": "log-loss", "rmse": "RMSE", "mae": "MAE"}


def _safe_cell(value: Any) -> str:
    """Users' text, with an apostrophe before it where a spreadsheet would run it as a formula."""
    text = str(value)
    is_number = text.removeprefix("-").replace(".", "", 1).isdigit()
    if text.lstrip().startswith(("=", "+", "-", "@")) and not is_number:
        return f"'{text}"
    return text


def print_classes(ids: Array, probabilities: Array, classes: Array) -> None:
    """Prints a CSV of each case's id, most probable class and probabilities."""
    writer = csv.writer(sys.stdout, lineterminator="\n")
    probability_names = [f"p_{label}" for label in classes]
    writer.writerow(["id", "label", *probability_names])
    labels = classes[probabilities.argmax(axis=1)]
    for case_id, label, row in zip(ids, labels, probabilities, strict=True):
        cells = [f"{probability:.6g}" for probability in row]
        writer.writerow([_safe_cell(case_id), _safe_cell(label), *cells])


def print_values(ids: Array, predictions: Array) -> None:
    """Prints a CSV of each case's id and predicted values."""
    rows = predictions.reshape(len(predictions), -1)
    targets = rows.shape[1]
    names = ["value"]
    if targets > 1:
        names = [f"value_{target}" for target in range(targets)]
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["id", *names])
    for case_id, row in zip(ids, rows.tolist(), strict=True):
        writer.writerow([_safe_cell(case_id), *row])


def measure_values(y: Array, predictions: Array) -> dict[str, Any]:
    """How good a regressor's predictions are."""
    errors = predictions - y
    return {"rmse": float(np.sqrt(np.mean(errors**2))), "mae": float(np.abs(errors).mean())}


def measure_classes(y: Array, probabilities: Array, classes: Array) -> dict[str, Any]:
    """How good a classifier's probabilities are."""
    predicted = classes[probabilities.argmax(axis=1)]
    is_true_class = y[:, None] == classes
    chances = probabilities.sum(axis=1, where=is_true_class)  # 0 for a class that training lacked
    losses = -np.log(np.maximum(chances, 1e-15))
    by_class = {}
    for label in np.union1d(classes, y):
        by_class[str(label)] = _measure_class(y == label, predicted == label)
    return {"accuracy": float(np.mean(predicted == y)), "log_loss": float(losses.mean()), "classes": by_class}


def _measure_class(is_member: Array, is_claimed: Array) -> dict[str, Any]:
    cases = int(is_member.sum())
    claimed = int(is_claimed.sum())
    hits = int((is_member & is_claimed).sum())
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


def as_text(results: dict[str, Any]) -> str:
    """The results of `evaluate`, for people."""
    title = "{data}: {train_cases} training and {test_cases} test cases; {model} on {simd}"
    lines = [title.format(**results), ""]
    for key, name in _MEASURE_NAMES.items():
        if key in results:
            lines.append(f"{name:9} {results[key]:#.4g}")
    lines.append("time      {fit_seconds:.2f} s to fit, {predict_seconds:.2f} s to predict".format(**results))
    if "classes" in results:
        lines.append("")
        lines.extend(_class_table(results["classes"]))
    return "\n".join(lines)


def _class_table(by_class: dict[str, dict[str, Any]]) -> list[str]:
    width = max(len(label) for label in ("class", *by_class))
    lines = [f"{'class':{width}}      cases  precision     recall         f1"]
    for label, measures in by_class.items():
        line = f"{label:{width}}{measures['cases']:>11}"
        for name in ("precision", "recall", "f1"):
            cell = "-" if measures[name] is None else f"{measures[name]:.3f}"
            line += f"{cell:>11}"
        lines.append(line)
    return lines
