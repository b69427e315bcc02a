"""The command line's data files."""

import argparse
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._cli_csv import as_labels, check_numbers, has_directives, read_csv
from ._files import read
from ._input import Array
from ._long import from_long, require_columns


@dataclass
class Data:
    name: str
    X: Any
    y: Any
    ids: Array
    channels: list[str] | None = None
    unused: list[str] | None = None

    @contextmanager
    def naming_cases(self) -> Iterator[None]:
        """Rewrites errors to name the file, and a long table's ids and columns instead of their numbers."""
        try:
            yield
        except ValueError as error:
            message = re.sub(r"^X has \d+ features, but .*? as input: ", "", str(error))
            if channels := self.channels:
                message = re.sub(
                    r"\bcase (\d+)", lambda found: f"series {self.ids[int(found[1])]!r}", message, count=1
                )
                message = re.sub(
                    r"\bchannel (\d+)", lambda found: f"channel {channels[int(found[1])]!r}", message, count=1
                )
            message = re.sub(r'lengths="(\w+)"', r"--lengths \1", message).replace(
                "max_memory", "--max-memory"
            )
            raise ValueError(f"{self.name}: {message}") from None


def _choose_channels(frame: Any, args: argparse.Namespace, known: list[str] | None) -> list[str]:
    channels: list[str] = args.channels or known or []
    if args.channels and len(channels) == 1 and channels[0] not in frame.columns:
        channels = [name.strip() for name in channels[0].split(",")]
    if known and sorted(known) == sorted(channels):
        return known
    if channels:
        return channels
    others = [name for name in frame.columns if name and name not in (args.id, args.time, args.label)]
    require_columns(frame, others)
    varies = frame[others].groupby(frame[args.id]).nunique().max() > 1
    if not varies.any():
        raise ValueError("no other column varies within a series; check --id, or name the --channels")
    return [name for name in others if varies[name]]


def _read_long(path: str, args: argparse.Namespace, known: list[str] | None) -> Data:
    if not args.time:
        raise ValueError("name the column of times with --time")
    keys = [name for name in (args.id, args.time, args.label) if name]
    frame = read_csv(path, args.sep, args.decimal, [name for name in (args.id, args.label) if name])
    require_columns(frame, keys)
    channels = _choose_channels(frame, args, known)
    require_columns(frame, channels)
    for name in channels:
        check_numbers(frame[name], args.decimal)
    if args.label:
        frame[args.label] = as_labels(frame[args.label], args.decimal)
    columns = list(dict.fromkeys([*keys, *channels]))
    X, cases = from_long(frame[columns], id=args.id, time=args.time, channels=channels, label=args.label)
    y = np.array(cases[args.label].tolist()) if args.label else None
    unused = [name for name in frame.columns if name and name not in columns]
    return Data(path, X, y, cases[args.id].to_numpy(dtype=object), channels, unused)


def read_data(path: str, args: argparse.Namespace, channels: list[str] | None = None) -> Data:
    """Reads any format. A long table's columns are matched to `channels`, the model's, by name."""
    if args.sep in (r"\t", "tab"):
        args.sep = "\t"
    if args.sep is not None and len(args.sep) != 1:
        raise ValueError(f"--sep must be one character, but is {args.sep!r}")
    if args.id and not has_directives(path):
        try:
            data = _read_long(path, args, channels)
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None
    elif not args.id and (args.time or args.label or args.channels):
        raise ValueError("--time, --label and --channels describe a long table, which also needs --id")
    else:
        X, y = read(path, sep=args.sep, decimal=args.decimal)
        data = Data(path, X, y, np.arange(len(X)))
    if getattr(args, "regression", False) and data.y is not None:
        try:
            data.y = np.array([float(label) for label in data.y.tolist()])
        except ValueError as error:
            raise ValueError(f"{path}: regression needs numbers for labels ({error})") from None
    return data
