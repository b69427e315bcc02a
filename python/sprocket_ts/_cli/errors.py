"""Errors in the command line's words: options for parameters, and a long table's names for numbers."""

import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar

from .._errors import InputError, InputWarning, Wording

# The option that sets each parameter.
OPTIONS = {
    "channels": "--channels",
    "class_weight": "--class-weight",
    "decimal": "--decimal",
    "groups": "--group",
    "lengths": "--lengths",
    "max_memory": "--max-memory",
    "n_jobs": "--jobs",
    "random_state": "--seed",
    "sep": "--sep",
    "step": "--step",
    "width": "--width",
}


class CommandError(Exception):
    """A mistake that is already in the command line's words."""


class CommandWording(Wording):
    """The words for an error about a data file. A long table gives its series' ids and its channels."""

    remedies: ClassVar[Mapping[str, str]] = {
        # The crate's `Remedy`.
        "transpose": "each channel must be a series of values over time, so check the file's layout",
        "transpose_series": "each channel must be a series of values over time",
        "transpose_recording": "each channel must be a column of values over time",
        "add_case_axis": "give the same channels as in training",
        "accept_any_length": ("check the window size, or fit with --lengths own to accept any length"),
        "raise_memory": "raise --max-memory (in bytes)",
        "raise_memory_or_shrink": "raise --max-memory (in bytes), or choose a smaller --model",
        "separator": "if another mark separates the columns, name it with --sep",
        # Those of tables.
        "long_table": "if it has one row for each time step, name its columns with --id, --time and --label",
        "name_time": "name its column of times with --time, or pass --time none if its rows are in order",
        "name_label_column": "say where the labels are: --label first, last, none or a column's name",
        "first_is_no_label": (
            "say where they are with --label first, last or a column's name, or pass --label none, "
            "or --regression for targets in the first column, or --id first for ids"
        ),
        "label_last": "pass --label last, or else --label first or none",
        "name_text_column": "if that column is no step, name it with --id or --label, or delete it",
        "name_channels": "name the channels with --channels",
        "check_id": "check --id, or name the channels with --channels",
        "separate_recordings": "drop a row, or give each recording its own id and name that column with --id",
        "comma_in_number": "remove thousands separators, or for that decimal mark pass --decimal ,",
        "point_in_number": "remove thousands separators, or for that decimal mark pass --decimal .",
        "mark_gap": "leave a gap as an empty field",
        "rewrite_times": "write times as numbers (decimal commas need --decimal) or like 2024-01-31 13:00:00",
        "correct_label": "correct it, or for recordings whose label changes, pass --width",
        "check_header": "check --sep, and delete any title row",
        "check_fields": "leave a gap as an empty field, check --sep and --decimal, and delete any title row",
    }

    def __init__(self, ids: Sequence[Any] | None = None, channels: Sequence[str] | None = None) -> None:
        self.ids = ids
        self.channels = channels

    def case(self, case: int) -> str:
        if self.ids is None:
            return super().case(case)
        if isinstance(self.ids[case], int) and self.channels is None:
            return super().case(self.ids[case])
        return f"series {self.ids[case]!r}"

    def channel(self, channel: int) -> str:
        if self.channels is None:
            return super().channel(channel)
        return f"channel {self.channels[channel]!r}"

    def parameter(self, name: str) -> str:
        return OPTIONS.get(name, name)


@contextmanager
def about_file(path: str, wording: CommandWording | None = None) -> Iterator[None]:
    """Makes errors and warnings about the input name the file at `path`, in the command line's words."""
    wording = wording or CommandWording()

    def word(error: InputError) -> str:
        error.path = error.path or path
        if error.parameter in ("X", "Y") and error.case is not None:
            error.parameter = None  # The path says which series these are.
        return wording.message(error)

    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", InputWarning)
            yield
    except InputError as error:
        raise CommandError(word(error)) from None
    for entry in caught:
        warning = entry.message
        if isinstance(warning, DeprecationWarning):  # It is about our code, not about the user's data.
            warnings.warn_explicit(warning, entry.category, entry.filename, entry.lineno)
            continue
        text = word(warning.cause) if isinstance(warning, InputWarning) else str(warning)
        print("sprocket-ts: warning:", " ".join(text.splitlines()), file=sys.stderr)


def one_line(error: Exception) -> str:
    """What the command prints for an error."""
    if isinstance(error, InputError):
        message = CommandWording().message(error)
    elif isinstance(error, OSError) and error.filename:
        message = f"{error.filename}: {error.strerror}"
    elif isinstance(error, CommandError | OSError | TypeError | ValueError):
        message = str(error)
    else:
        message = f"{type(error).__name__}: {error}"
    return " ".join(message.splitlines())
