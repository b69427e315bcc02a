"""What `sprocket-ts evaluate` measures and prints."""

from typing import Any

import numpy as np

from ._input import Array


def measure(y: Array, output: Array, classes: Array | None) -> dict[str, Any]:
    """How good a regressor's predictions are, or with `classes` a classifier's probabilities."""
    if classes is None:
        return {"rmse": float(np.sqrt(np.mean((output - y) ** 2))), "mae": float(np.abs(output - y).mean())}
    predicted = classes[output.argmax(axis=1)]
    chances = (output * (y[:, None] == classes)).sum(axis=1)  # 0 for a class that training lacked
    by_class = {}
    for label in np.union1d(classes, y):
        hits, cases, claimed = (
            int(np.sum(found))
            for found in ((y == label) & (predicted == label), y == label, predicted == label)
        )
        shares = {"precision": (hits, claimed), "recall": (hits, cases), "f1": (2 * hits, cases + claimed)}
        by_class[str(label)] = {
            "cases": cases,
            **{name: a / b if b else None for name, (a, b) in shares.items()},
        }
    log_loss = float(np.mean(-np.log(np.maximum(chances, 1e-15))))
    return {"accuracy": float(np.mean(predicted == y)), "log_loss": log_loss, "classes": by_class}


def as_text(results: dict[str, Any]) -> str:
    lines = [
        "{data}: {train_cases} training and {test_cases} test cases; {model} on {simd}".format(**results),
        "",
    ]
    names = {"accuracy": "accuracy", "log_loss": "log-loss", "rmse": "RMSE", "mae": "MAE"}
    lines += [f"{name:9} {results[key]:#.4g}" for key, name in names.items() if key in results]
    lines.append("time      {fit_seconds:.2f} s to fit, {predict_seconds:.2f} s to predict".format(**results))
    if by_class := results.get("classes"):
        width = max(len("class"), *map(len, by_class))
        lines += ["", f"{'class':{width}}      cases  precision     recall         f1"]
        for label, found in by_class.items():
            cells = [
                "-" if value is None else f"{value:.3f}" if isinstance(value, float) else value
                for value in found.values()
            ]
            lines.append(f"{label:{width}}" + "".join(f"{cell:>11}" for cell in cells))
    return "\n".join(lines)
