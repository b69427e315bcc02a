"""What the command prints: the predictions of `predict`, and the measures of `evaluate`."""

import csv
import io
import re
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from .._input import Array

_MEASURE_NAMES = {"accuracy": "accuracy", "log_loss": "log-loss", "rmse": "RMSE", "mae": "MAE"}
# Where a spreadsheet would start a formula: in a cell, or after a semicolon or tab that it splits at.
_FORMULA = re.compile(r"(^|[;\t])(?=[\s\"]*[-=+@])")
_NUMBER = re.compile(r"-?[0-9]*\.?[0-9]+")


def printable(text: str) -> str:
    """Text with escapes for whatever would control a terminal, or start another line."""
    return "".join(character if character.isprintable() else repr(character)[1:-1] for character in text)


def safe_cell(value: Any) -> str:
    """Users' text, with an apostrophe wherever a spreadsheet would run what follows as a formula."""
    text = str(value)
    if _NUMBER.fullmatch(text):
        return text
    return _FORMULA.sub(r"\1'", text)


def print_csv(rows: Iterable[Sequence[Any]]) -> None:
    line = io.StringIO()
    # The writer quotes the characters of its own line end, and a spreadsheet starts a new row at either.
    writer = csv.writer(line, lineterminator="\r\n")
    for row in rows:
        line.seek(0)
        line.truncate()
        writer.writerow(row)
        sys.stdout.write(line.getvalue().removesuffix("\r\n") + "\n")


def print_classes(ids: Array, probabilities: Array, classes: Array) -> None:
    """Prints a CSV of each case's id, most probable class and probabilities."""
    probability_names = [safe_cell(f"p_{label}") for label in classes]
    print_csv([["id", "label", *probability_names]])
    labels = classes[probabilities.argmax(axis=1)]
    print_csv(
        [safe_cell(case_id), safe_cell(label), *(f"{probability:.6g}" for probability in row)]
        for case_id, label, row in zip(ids, labels, probabilities, strict=True)
    )


def print_values(ids: Array, predictions: Array) -> None:
    """Prints a CSV of each case's id and predicted values."""
    rows = predictions.reshape(len(predictions), -1)
    targets = rows.shape[1]
    names = ["value"]
    if targets > 1:
        names = [f"value_{target}" for target in range(targets)]
    print_csv([["id", *names]])
    print_csv([safe_cell(case_id), *row] for case_id, row in zip(ids, rows.tolist(), strict=True))


def as_text(results: dict[str, Any]) -> str:
    """The results of `evaluate`, for people."""
    lines = ["{data}: {cases}; {model} on {simd}".format(**results, cases=_cases(results))]
    if results["channels"]:
        lines.append("channels: " + ", ".join(results["channels"]))
    if results["unused_columns"]:
        lines.append("columns not used: " + ", ".join(results["unused_columns"]))
    if "steps" in results:
        lines.append("each of the timelines' {steps} labelled steps counts as a case".format(**results))
    lines.append("")

    for key, name in _MEASURE_NAMES.items():
        if key in results:
            lines.append(f"{name:9} {results[key]:#.4g}")
    times = [
        f"{results[f'{step}_seconds']:.2f} s to {step}"
        for step in ("fit", "predict")
        if f"{step}_seconds" in results
    ]
    lines.append("time      " + ", ".join(times))
    if "classes" in results:
        lines.extend(["", *_class_table(results["classes"])])
        lines.extend(["", *_confusion_table(list(results["classes"]), results["confusion_matrix"])])
    return "\n".join(map(printable, lines))


def _cases(results: dict[str, Any]) -> str:
    if "train_cases" in results:
        return "{train_cases} training and {test_cases} test cases".format(**results)
    if "folds" not in results:
        return "{test_cases} test cases".format(**results)
    if results["recordings_cut"]:
        return "each recording cut into {folds} folds, so this is no score on new ones".format(**results)
    if results["group"] is None:
        return "{test_cases} cases in {folds} folds".format(**results)
    return "{test_cases} cases in {folds} folds by {group}".format(**results)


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


def _confusion_table(labels: list[str], counts: list[list[int]]) -> list[str]:
    rows = [["", *labels]]
    for label, row in zip(labels, counts, strict=True):
        rows.append([label, *map(str, row)])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]

    lines = ["confusion matrix, with a row for each true class and a column for each predicted one"]
    for name, *cells in rows:
        padded = [cell.rjust(width) for cell, width in zip(cells, widths[1:], strict=True)]
        lines.append("  ".join([name.ljust(widths[0]), *padded]))
    return lines
