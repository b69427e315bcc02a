"""Reading the commands' data: an archive's file with the crate, and any table with `read_table`."""

import argparse
import io
import re
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from .. import _core
from .._errors import InputError
from .._files import parse_archive
from .._input import Array
from .._tables import read_table
from .._tables.columns import NONE, find_column, folded
from .._tables.files import rereadable
from .._tables.wide import UnclearLabelError
from .._targets import as_groups
from .._windowed import WindowedClassifier
from .data import Data
from .errors import CommandError, about_file

# A line such as "@relation name", but not a header such as "@timestamp,value".
_DIRECTIVE = re.compile(r"@\w+(\s+[^\t]*)?")


class _File:
    """A file, a folder or a pipe that can be read in several ways."""

    def __init__(
        self, path: str, args: argparse.Namespace, known_channels: list[str] | None, windowed: bool
    ) -> None:
        self.name = "standard input" if path == "-" else path
        self.content = rereadable(sys.stdin.buffer if path == "-" else path)
        self.args = args
        self.is_folder = isinstance(self.content, Path) and self.content.is_dir()
        self.is_wide = args.time is None and not self.is_folder
        self.known_channels = known_channels
        self.windowed = windowed

    def is_archive(self) -> bool:
        """Whether this is a .ts or ARFF file."""
        if self.is_folder:
            return False
        raw = io.BytesIO(self.content) if isinstance(self.content, bytes) else self.content.open("rb")
        with io.TextIOWrapper(raw, encoding="utf-8-sig", errors="replace") as lines:
            for line in map(str.strip, lines):
                if line and not line.startswith(("#", "%")):
                    return _DIRECTIVE.fullmatch(line) is not None
        return False

    def read_archive(self, labelled: bool) -> Data:
        content = self.content if isinstance(self.content, bytes) else self.content.read_bytes()
        X, y = parse_archive(content, labelled=labelled)
        return Data(self.name, X, y, np.arange(len(X)))

    def read_table(self, label: str | None, group: str | None = None) -> Data:
        X, cases = self._gather(label)
        roles = cases.attrs
        data = Data(self.name, X, None, np.arange(len(cases)), label_option=label)
        if roles["id"] is not None:
            data.ids = cases[roles["id"]].to_numpy(dtype=object)
        if roles["label"] is not None:
            data.y = cases[roles["label"]].to_numpy()
        if self.windowed and roles.get("time") is not None:
            data.times = cases[roles["time"]].to_numpy()
        if roles["channels"] is not None:
            data.channels = [str(name) for name in roles["channels"]]
        data.unused = [
            str(name) for name in roles["unused"] if group is None or folded(name) != folded(group)
        ]
        if group is not None:
            data.groups = _groups(cases, group)
        elif self.windowed and len(set(data.ids)) < len(
            data.ids
        ):  # The parts between pauses belong together.
            data.groups = as_groups(data.ids)
        return data

    def _gather(self, label: str | None) -> tuple[Any, Any]:
        args = self.args
        options = {"label": label, "id": args.id, "time": args.time, "sep": args.sep, "decimal": args.decimal}
        errors = []
        for channels in self._channel_lists():
            source = io.BytesIO(self.content) if isinstance(self.content, bytes) else self.content
            try:
                return read_table(source, channels=channels, per_step=self.windowed, **options)
            except InputError as error:
                errors.append(error)
        raise errors[0]

    def _channel_lists(self) -> list[list[str] | None]:
        """What --channels may mean, or else the known channels. If it names those, they keep their order."""
        given: list[str] | None = self.args.channels
        if given is None:
            return [None if self.is_wide else self.known_channels]
        lists = [given]
        if len(given) == 1 and "," in given[0]:  # such as --channels ax,ay
            lists.insert(0, [name.strip() for name in given[0].split(",")])
        known = self.known_channels or []
        if sorted(map(folded, known)) == sorted(map(folded, lists[0])):
            return [known]
        return list(lists)


def _groups(cases: Any, group: str) -> Array | None:
    names = cases.columns.tolist()
    try:
        position = find_column(names, group)
    except InputError:
        problem = f"must name a column that has one value for each series, of {names}, but is {group!r}"
        raise InputError(problem, parameter="groups") from None
    return as_groups(cases.iloc[:, position])


def read_labelled(
    path: str, args: argparse.Namespace, regression: bool, known_channels: list[str] | None = None
) -> Data:
    """Data to train or test on. A long table's columns are matched to any `known_channels` by name."""
    file = _File(path, args, known_channels, windowed=args.width is not None)
    with about_file(file.name):
        if not file.is_archive():
            data = _read_labelled_table(file, args, regression)
        elif args.group is not None:
            raise InputError("names a column of a table, and this file has none", parameter="groups")
        else:
            data = file.read_archive(labelled=True)
    if data.y is None:
        raise CommandError(f"{file.name} has no labels")
    with data.naming_cases():
        if data.has_step_labels():
            data.y = _step_labels(data.y, regression)
        else:
            data.y = _targets(data.y, regression)
    return data


def _step_labels(labels: Array, regression: bool) -> Array:
    """As they are, or one for each recording if none has several or unlabelled steps."""
    if regression or labels[0].dtype.kind == "f":
        raise CommandError("--width needs classes for labels, and not real targets")
    if all((own == own[0]).all() for own in labels):
        return np.array([own[0] for own in labels])
    return labels


def _read_labelled_table(file: _File, args: argparse.Namespace, regression: bool) -> Data:
    if args.time is not None and args.label is None and not file.is_folder:
        raise CommandError("name the column of labels with --label")
    try:
        data = file.read_table(args.label, args.group)
    except UnclearLabelError as error:
        if not regression or error.remedy != "first_is_no_label":
            raise
        return file.read_table("first", args.group)
    if file.is_wide and args.label is None:
        return replace(data, label_option="first")
    return data


def _targets(labels: Array, regression: bool) -> Array:
    """Text for classes, or floats for regression."""
    targets = []
    for case, label in enumerate(labels.tolist()):
        if label != label:  # NaN alone differs from itself
            raise InputError("has no label; give it one, or delete it", case=case)
        try:
            targets.append(float(label) if regression else label)
        except ValueError:
            raise InputError(f"regression needs numbers for labels, but one is {label!r}") from None
    return np.array(targets)


def read_unlabelled(path: str, args: argparse.Namespace, model: Any) -> Data:
    """Data for `model` to predict. The options of `fit` can be used again, even with no labels."""
    file = _File(path, args, model.channel_names_, windowed=isinstance(model, WindowedClassifier))
    with about_file(file.name):
        if file.is_archive():
            return file.read_archive(labelled=False)
        if args.time is not None:
            return file.read_table(None)
        try:
            return file.read_table(args.label)
        except InputError as error:
            is_absent = args.label is not None and error.remedy == "check_header"
            if is_absent:
                return file.read_table(NONE)
            data = (
                _read_as_model_shows(file, model)
                if isinstance(error, UnclearLabelError) and not file.windowed
                else None
            )
            if data is None:
                raise
            return data


def _read_as_model_shows(file: _File, model: Any) -> Data | None:
    """A wide table whose first column is unclear, if its width and the model's classes settle that."""
    classes = [str(label) for label in getattr(model, "classes_", [])]
    for label in ("first", NONE):
        try:
            data = file.read_table(label)
        except InputError:
            continue
        has_model_length = isinstance(data.X, np.ndarray) and data.X.shape[-1] == model.length_
        if label == NONE and has_model_length and not model._any_length:
            return data
        if label == "first" and (has_model_length or model._any_length):
            given = [str(label) for label in data.y.tolist() if label == label]
            names = _core.class_names([*classes, *given])
            are_classes = set(names) == set(names[: len(classes)])
            is_placeholder = len(given) > 1 and len(set(given)) == 1 and data.y.dtype.kind != "f"
            if not given or (has_model_length and (are_classes or is_placeholder)):
                return data
    return None


def check_channel_order(data: Data, known: list[str] | None, source: str, args: argparse.Namespace) -> None:
    """Refuses to guess the order of a long table's channels when `source` has no names for them."""
    has_several = data.channels is not None and len(data.channels) > 1
    if has_several and not known and not args.channels:
        raise CommandError(f"{source} has no channel names; list the columns in its order with --channels")
