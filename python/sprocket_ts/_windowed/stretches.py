"""Labels for whole recordings or for their steps, as stretches that have one label each."""

from typing import Any, NamedTuple

import numpy as np

from .._errors import InputError
from .._input import Array
from .._masks import is_list


class Stretches(NamedTuple):
    # As (stretches, 3): the recording, the first step, and the step after the last.
    places: Array
    labels: Any


class Pieces(NamedTuple):
    """Runs of labelled steps that have one true and one predicted label."""

    recordings: Array
    steps: Array
    true: list[Any]
    predicted: Array


def is_per_step(labels: Any) -> bool:
    """Whether this is a label for each step of a recording, rather than one for all of it."""
    return is_list(labels) or getattr(labels, "ndim", 0) > 0 or hasattr(labels, "to_numpy")


def each_recordings_labels(y: Any, recordings: int) -> list[Any]:
    if y is None:
        raise InputError("fit requires y to be passed, but the target y is None")
    if hasattr(y, "columns") or not hasattr(y, "__len__") or isinstance(y, str):
        raise InputError("must have one label, or one sequence of labels, for each recording", parameter="y")
    if len(y) != recordings:
        problem = (
            f"there are {recordings} recordings, but y has {len(y)} items; give one label, or one "
            "sequence of labels, for each recording, and put a single recording and its labels each in a list"
        )
        raise InputError(problem)
    return list(y)


def find_stretches(y: Any, lengths: list[int]) -> Stretches:
    """None, NaN, a masked value and "" mark steps that have no label."""
    each = each_recordings_labels(y, len(lengths))
    if not any(map(is_per_step, each)):
        places = [(recording, 0, length) for recording, length in enumerate(lengths)]
        return Stretches(np.array(places, np.uint64), y)

    all_places = []
    all_labels: list[Any] = []
    for recording, (labels, length) in enumerate(zip(each, lengths, strict=True)):
        codes, distinct = _codes(labels, length, recording)
        starts = np.flatnonzero(np.diff(codes, prepend=-2))
        stops = np.append(starts[1:], length)[: len(starts)]
        is_labelled = codes[starts] >= 0
        all_places.append(np.column_stack([np.full(len(starts), recording), starts, stops])[is_labelled])
        all_labels.extend(distinct[code] for code in codes[starts[is_labelled]])
    if not all_labels:
        raise InputError("has no labelled step", parameter="y")
    return Stretches(np.concatenate(all_places).astype(np.uint64), all_labels)


def _codes(labels: Any, length: int, recording: int) -> tuple[Array, list[Any]]:
    """Each step's index into the recording's distinct labels, or -1 if it has none."""
    import pandas as pd

    if not is_per_step(labels):
        codes, distinct = _codes([labels], 1, recording)
        return codes.repeat(length), distinct
    if np.shape(labels) != (length,):
        problem = (
            f"has {length} steps, but its labels have the shape {np.shape(labels)}; give one for each step, "
            "or if the recording is (steps, channels), pass x.T"
        )
        raise InputError(problem, case=recording)
    column = pd.Series(labels, dtype=object if is_list(labels) else None, copy=False)
    codes, found = column.factorize()
    distinct = list(found.to_numpy() if found.dtype.kind == "M" and found.tz is None else found.tolist())
    for code, label in enumerate(distinct):
        if isinstance(label, str) and label == "":
            codes[codes == code] = -1
    return codes, distinct


def cut_into_pieces(stretches: Stretches, timelines: list[Any]) -> Pieces:
    """Cuts each stretch wherever its recording's timeline changes."""
    segments = [(timeline["start"].to_numpy(), timeline["label"].to_numpy()) for timeline in timelines]
    recordings = []
    steps = []
    true = []
    predicted = []
    for (recording, start, stop), label in zip(stretches.places.tolist(), stretches.labels, strict=True):
        starts, labels = segments[recording]
        first = np.searchsorted(starts, start, "right") - 1
        end = np.searchsorted(starts, stop)
        steps.append(np.diff([start, *starts[first + 1 : end], stop]))
        predicted.append(labels[first:end])
        recordings.extend([recording] * (end - first))
        true.extend([label] * (end - first))
    return Pieces(np.array(recordings), np.concatenate(steps), true, np.concatenate(predicted))
