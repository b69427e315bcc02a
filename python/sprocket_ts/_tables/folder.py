"""A folder with one file for each recording, or for each class."""

import re
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import numpy as np

from .._errors import InputError
from .columns import NONE, find_column, folded, is_unnamed
from .files import naming_file, read_file
from .long import Gathered, Roles, gather_steps, name_columns
from .step_names import is_numbered
from .text import TextOptions
from .wide import UnclearLabelError, gather_rows, looks_like_labels, unpadded

_SUFFIXES = {".csv", ".tsv", ".txt", ".dat", ".data", ".gz", ".bz2", ".xz", ".zip", ".parquet", ".pq", ".npy"}
_NOTES = ("readme", "licence", "license")
# From this many numbered columns on, they are steps rather than channels.
_LEAST_STEPS = 16
_SPLITS = ("train", "training", "test", "testing", "val", "valid", "validation")
# The numbers that end a file's name: those set apart, as in "gesture2_07", or else one joined to it.
_FILE_NUMBER = re.compile(r"(?:[ _.(-]+\d+\)?)+$|(?<!\d)\d+$")


def read_folder(folder: Path, wanted: Roles, options: TextOptions) -> Gathered:
    """The series of all files, in the order of their paths. `wanted` is as `read_table` was given it."""
    frames = {}
    for name in _table_files(folder):
        with naming_file(folder / name):
            frames[name] = read_file(folder / name, options)
            if frames[name].ndim != 2:
                raise InputError("a file in a folder must hold a table, but this has three dimensions")
    first_name, first = next(iter(frames.items()))
    if wanted.time is not None or wanted.channels is not None or _is_recording(first_name, first):
        return _gather_recordings(folder, frames, wanted, options.decimal)
    if len(first_name.parts) > 1 and len(first) > 1 and wanted.label is None:
        problem = (
            f"the {len(first)} rows of {first_name.as_posix()} could be channels, steps or series; "
            "save each recording with a column for each channel"
        )
        raise InputError(problem, remedy="name_time")
    return _gather_wide_tables(folder, frames, wanted, options.decimal)


def _table_files(folder: Path) -> list[Path]:
    """The tables at any depth, relative to `folder`."""
    names = []
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        is_hidden = any(part.startswith((".", "__")) for part in name.parts)
        is_table = path.suffix.lower() in _SUFFIXES and not path.name.lower().startswith(_NOTES)
        if is_table and not is_hidden and path.is_file():
            names.append(name)
    if not names:
        raise InputError(f"this folder has no file that ends in any of {', '.join(sorted(_SUFFIXES))}")
    return names


def _is_recording(name: Path, frame: Any) -> bool:
    """Whether a file's rows are steps. Otherwise they are series."""
    rows, columns = frame.shape
    is_in_subfolder = len(name.parts) > 1
    has_channels = columns < _LEAST_STEPS or not is_numbered(frame.columns.tolist())
    return bool(rows > columns and (is_in_subfolder or has_channels))


def _class_of_file(name: Path, holds_one_series: bool) -> str:
    """Its subfolder's name, or else its own. That of one series loses its number, as in "walk_07.csv"."""
    if len(name.parts) > 1 and folded(name.parts[0]) in _SPLITS:
        raise InputError(f"the subfolder {name.parts[0]!r} is a split and not a class; read each split alone")
    if len(name.parts) > 1:
        return name.parts[0]
    stem = name.name
    while Path(stem).suffix.lower() in _SUFFIXES:
        stem = Path(stem).stem
    if holds_one_series:
        return _FILE_NUMBER.sub("", stem) or stem
    return stem


def _gather_recordings(folder: Path, frames: dict[Path, Any], wanted: Roles, decimal: str) -> Gathered:
    import pandas as pd

    in_files = wanted.without_nones()
    parts: list[Any] = []
    for name, own in frames.items():
        with naming_file(folder / name):
            frame, roles = name_columns(own, in_files)
            frame = frame.loc[:, [not is_unnamed(column) for column in frame.columns]]
            if parts:
                frame = _with_columns(
                    frame, parts[0].columns.tolist(), all_are_needed=wanted.channels is None
                )
        parts.append(frame)
    table = pd.concat(parts)
    file_of_row = np.arange(len(parts)).repeat([len(part) for part in parts])

    paths = np.array([name.as_posix() for name in frames], dtype=object)
    if roles.id is None:
        roles = roles._replace(id=_free_name("id", table))
        table[roles.id] = pd.Categorical.from_codes(file_of_row, paths)
    else:  # The files may use the same ids.
        table[roles.id] = (
            paths[file_of_row] + ":" + table[roles.id].astype(object).map(str, na_action="ignore")
        ).array
    if roles.label is None:
        roles = roles._replace(label=_free_name("label", table))
        classes = pd.Categorical([_class_of_file(name, in_files.id is None) for name in frames])
        table[roles.label] = classes.take(file_of_row)
    return gather_steps(table, roles, decimal)


def _with_columns(frame: Any, names: list[Hashable], all_are_needed: bool) -> Any:
    """The frame with its columns spelt as the first file's are."""
    own_names = frame.columns.tolist()
    if all_are_needed and sorted(map(folded, own_names)) != sorted(map(folded, names)):
        problem = f"its columns are {own_names[:20]}, but the first file's are {names[:20]}"
        raise InputError(problem, remedy="name_channels")
    spelling = {folded(name): name for name in names}
    renamed = [name if name in names else spelling.get(folded(name), name) for name in own_names]
    for name in renamed:
        find_column(renamed, name)
    return frame.set_axis(renamed, axis=1)


def _free_name(role: str, table: Any) -> str:
    return f"file {role}" if role in table.columns else role


def _gather_wide_tables(folder: Path, frames: dict[Path, Any], wanted: Roles, decimal: str) -> Gathered:
    import pandas as pd

    label = NONE if wanted.label is None else wanted.label
    series: list[Any] = []
    parts = []
    for name, frame in frames.items():
        with naming_file(folder / name):
            X, cases = gather_rows(frame, wanted.id, label, decimal)
        roles = dict(cases.attrs)
        if roles["id"] is None:
            roles["id"] = _free_name("id", cases)
            cases.insert(0, roles["id"], [f"{name.as_posix()}:{row}" for row in range(len(cases))])
        if roles["label"] is None:
            roles["label"] = _free_name("label", cases)
            cases[roles["label"]] = _class_of_file(name, len(cases) == 1)
        series.extend(X)
        parts.append(cases)
    if wanted.label is None:
        _refuse_labels_within(series)

    cases = pd.concat(parts, ignore_index=True)
    cases.attrs = roles
    if len({case.shape for case in series}) == 1:
        return unpadded(np.stack(series)), cases
    return series, cases


def _refuse_labels_within(series: list[Any]) -> None:
    """A label that stayed in the series as a step would give its class away."""
    import pandas as pd

    middle = pd.Series([case[0, case.shape[1] // 2] for case in series])
    for end, step in (("first", 0), ("last", -1)):
        if looks_like_labels(pd.Series([case[0, step] for case in series]), middle, "."):
            raise UnclearLabelError(
                f"the {end} column of the files looks like labels", remedy="name_label_column"
            )
