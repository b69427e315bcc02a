"""The command line's data files."""

import argparse
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._cli_csv import as_labels, check_numbers, has_directives, read_csv
from ._cli_errors import CommandError, CommandWording, about_file
from ._columns import require_columns
from ._errors import InputError
from ._files import check_mark, read
from ._input import Array
from ._long import from_long


@dataclass
class Data:
    """The cases of one file. Only a long table has `channels`, and `unused` columns."""

    name: str
    X: Any
    y: Any
    ids: Array
    channels: list[str] | None = None
    unused: list[str] | None = None

    def has_real_targets(self) -> bool:
        return bool(self.y.dtype.kind == "f")

    def naming_cases(self) -> AbstractContextManager[None]:
        """Makes errors name the file, and a long table's ids and columns instead of their numbers."""
        if self.channels is None:
            return about_file(self.name)
        return about_file(self.name, CommandWording(self.ids.tolist(), self.channels))


def read_data(path: str, args: argparse.Namespace, model_channels: list[str] | None = None) -> Data:
    """Reads any format. A long table's columns are matched to `model_channels` by name."""
    if args.sep is not None:
        check_mark("sep", args.sep)
    if not args.id and (args.time or args.label or args.channels):
        raise CommandError("--time, --label and --channels describe a long table, which also needs --id")
    with about_file(path):
        if args.id and not has_directives(path):
            data = _read_long(path, args, model_channels)
        else:
            X, y = read(path, sep=args.sep, decimal=args.decimal)
            data = Data(path, X, y, np.arange(len(X)))
        if getattr(args, "regression", False) and data.y is not None:
            data.y = _real_targets(data.y)
    return data


def _real_targets(labels: Array) -> Array:
    targets = []
    for label in labels.tolist():
        try:
            targets.append(float(label))
        except ValueError:
            raise InputError(f"regression needs numbers for labels, but one is {label!r}") from None
    return np.array(targets)


def _read_long(path: str, args: argparse.Namespace, model_channels: list[str] | None) -> Data:
    if not args.time:
        raise InputError("name the column of times with --time")
    keys = [name for name in (args.id, args.time, args.label) if name]
    text_columns = [name for name in (args.id, args.label) if name]
    frame = read_csv(path, args.sep, args.decimal, text_columns)
    require_columns(frame, keys)

    channels = _choose_channels(frame, args, model_channels)
    require_columns(frame, channels)
    for name in channels:
        check_numbers(frame[name], args.decimal)
    if args.label:
        frame[args.label] = as_labels(frame[args.label], args.decimal)

    used = list(dict.fromkeys([*keys, *channels]))
    X, cases = from_long(frame[used], id=args.id, time=args.time, channels=channels, label=args.label)
    y = None
    if args.label:
        y = np.array(cases[args.label].tolist())
    ids = cases[args.id].to_numpy(dtype=object)
    unused = [name for name in frame.columns if name and name not in used]
    return Data(path, X, y, ids, channels, unused)


def _choose_channels(frame: Any, args: argparse.Namespace, model_channels: list[str] | None) -> list[str]:
    """Those of --channels, or else the model's, or else all columns that vary."""
    if not args.channels:
        return model_channels or _varying_columns(frame, args)
    channels: list[str] = args.channels
    if len(channels) == 1 and channels[0] not in frame.columns:  # such as --channels ax,ay
        channels = [name.strip() for name in channels[0].split(",")]
    if model_channels and sorted(model_channels) == sorted(channels):
        return model_channels
    return channels


def _varying_columns(frame: Any, args: argparse.Namespace) -> list[str]:
    keys = (args.id, args.time, args.label)
    others = [name for name in frame.columns if name and name not in keys]
    require_columns(frame, others)
    distinct_values = frame[others].groupby(frame[args.id]).nunique()
    varies = distinct_values.max() > 1
    if not varies.any():
        raise InputError("no other column varies within a series; check --id, or name the --channels")
    return [name for name in others if varies[name]]
