"""Printing timelines with a table's own times."""

from typing import Any

import numpy as np

from .._errors import cases_from
from .._input import Array
from .._windowed import WindowedClassifier
from .data import Data
from .report import print_csv, safe_cell

# The last steps, whose spacing says when a recording ends.
_LAST_STEPS = 20


def print_timelines(model: WindowedClassifier, data: Data) -> None:
    """Prints a CSV of each recording's segments. Without times, they are counted in steps."""
    rows = [["id", "start", "stop", "label", "confidence"]]
    for number, recording in enumerate(data.X):
        with data.naming_cases(), cases_from(number):
            timeline = model._timeline(recording)
        bounds = [*timeline["start"], recording.shape[1]]
        if data.times is not None:
            times = data.times[number]
            bounds = [*_shown(times[bounds[:-1]]), _end(times)]
        for start, stop, label, confidence in zip(
            bounds, bounds[1:], timeline["label"], timeline["confidence"], strict=False
        ):
            rows.append([*map(safe_cell, (data.ids[number], start, stop, label)), f"{confidence:.3f}"])
    print_csv(rows)


def _shown(times: Array) -> list[Any]:
    import pandas as pd

    return list(pd.Series(times).tolist())


def _end(times: Array) -> Any:
    """The time one step after the last. Text in another form than ISO 8601 has only the last."""
    import pandas as pd

    last = pd.Series(times[-_LAST_STEPS:]).infer_objects()
    if isinstance(times[-1], str):
        dates = pd.to_datetime(last, format="ISO8601", errors="coerce")
        if dates.hasnans or len(last) == 1:
            return times[-1]
        return (dates.iloc[-1] + dates.diff().median()).isoformat("T" if "T" in times[-1] else " ")
    if len(last) == 1 or last.dtype.kind not in "iufmM":
        return last.iloc[-1]

    step = last.diff().median()
    if last.dtype.kind in "iu":
        return int(last.iloc[-1]) + max(1, round(step))
    if last.dtype.kind == "f":  # Rounding drops the noise of the sum.
        return round(float(last.iloc[-1] + step), 4 - int(np.log10(step or 1)))
    return last.iloc[-1] + step
