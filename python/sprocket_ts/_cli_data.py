"""The command line's data files."""

import argparse
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _core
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


def _read_csv(path: str, sep: str, decimal: str, text_columns: list[str]) -> Any:
    """The table with its headers stripped, its ids and labels as text, and no blank rows."""
    import pandas as pd

    options = {"sep": sep, "skipinitialspace": sep != "\t", "index_col": False}
    try:
        header = pd.read_csv(path, header=None, nrows=1, dtype=str, keep_default_na=False, **options).iloc[0]
        names = [name.strip() for name in header]
        as_text = {
            column: lambda text: text.strip() or None
            for column, name in enumerate(names)
            if name in text_columns
        }
        require_columns(
            pd.DataFrame(columns=names), text_columns, "; pass the right --sep, and delete any title row"
        )
        with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
            numbers = {
                "decimal": decimal,
                "na_values": ["?"],
                "float_precision": "round_trip",
                "low_memory": False,
            }
            frame = pd.read_csv(path, converters=as_text, **numbers, **options)
    except UnicodeDecodeError:
        raise ValueError("this is not UTF-8 text; save the file as UTF-8") from None
    except pd.errors.EmptyDataError:
        raise ValueError("line 1: the file has no data") from None
    except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
        raise ValueError(
            f"a row does not match the header ({str(error).strip()}); check --sep and --decimal"
        ) from None
    return frame.set_axis(names, axis=1).dropna(how="all")


def _read_long(path: str, args: argparse.Namespace, known: list[str] | None) -> Data:
    if not args.time:
        raise ValueError("name the column of times with --time")
    keys = [name for name in (args.id, args.time, args.label) if name]
    frame = _read_csv(path, args.sep or ",", args.decimal, [name for name in (args.id, args.label) if name])
    require_columns(frame, keys)
    channels: list[str] = args.channels or known or []
    if args.channels and len(channels) == 1 and channels[0] not in frame.columns:
        channels = [name.strip() for name in channels[0].split(",")]
    if known and sorted(known) == sorted(channels):
        channels = known
    if not channels:
        others = [
            name for name in frame.columns if name and name not in keys and not name.startswith("Unnamed: ")
        ]
        require_columns(frame, others)
        varies = frame[others].groupby(frame[args.id]).nunique().max() > 1
        channels = [name for name in others if varies[name]]
    require_columns(frame, channels)
    if args.label:
        labels = frame[args.label].dropna().unique()
        numbers = {
            label: label.replace(args.decimal, ".") for label in labels if re.fullmatch(r"[-+\d.,eE]+", label)
        }
        frame[args.label] = frame[args.label].map(
            {label: _core.class_name(numbers.get(label, label)) for label in labels}
        )
    columns = list(dict.fromkeys([*keys, *channels]))
    X, cases = from_long(frame[columns], id=args.id, time=args.time, channels=channels, label=args.label)
    y = cases[args.label].to_numpy(dtype=str) if args.label else None
    return Data(path, X, y, cases[args.id].to_numpy(dtype=object), channels)


def read_data(path: str, args: argparse.Namespace, channels: list[str] | None = None) -> Data:
    """Reads any format. A long table's columns are matched to `channels`, the model's, by name."""
    if args.sep in (r"\t", "tab"):
        args.sep = "\t"
    if args.sep is not None and len(args.sep) != 1:
        raise ValueError(f"--sep must be one character, but is {args.sep!r}")
    if args.id:
        try:
            data = _read_long(path, args, channels)
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None
    elif args.time or args.label or args.channels:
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
