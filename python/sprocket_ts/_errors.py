"""Errors and warnings about input, whose parts are fields, and the words that Python puts them in."""

import inspect
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, ClassVar

# The parameters that Python calls something else than the crate does.
_PYTHON_NAMES = {
    "members": "transforms",
    "mix": "distance",
    "parameters": "distance_params",
    "seed": "random_state",
    "separator": "sep",
    "share": "shares",
    "weights": "sample_weight",
    "x": "X",
    "y": "Y",
}


class InputError(ValueError):
    """Series, targets, settings or a file cannot be used.

    It reads as "`path`: line `line`: case `case`, channel `channel` of `parameter` `problem`; `remedy`",
    without the fields that are None.

    Attributes
    ----------
    problem : str
        What is wrong, in words that suit any interface.
    case, channel : int or None
        Where, counted from 0.
    line : int or None
        The line of a data file, counted from 1.
    parameter : str or None
        The setting or argument at fault.
    remedy : str or None
        The name of a way out that each interface words for itself; see `Wording.remedies`.
    path : str or None
        The file at fault.
    """

    # A sentence that scikit-learn's checks require before the message. Only Python shows it.
    preface: str | None = None

    def __init__(
        self,
        problem: str,
        *,
        case: int | None = None,
        channel: int | None = None,
        line: int | None = None,
        parameter: str | None = None,
        remedy: str | None = None,
        path: str | None = None,
    ) -> None:
        super().__init__(problem)
        self.problem = problem
        self.case = case
        self.channel = channel
        self.line = line
        self.parameter = parameter
        self.remedy = remedy
        self.path = path

    def __str__(self) -> str:
        message = Wording().message(self)
        if self.preface is None:
            return message
        return f"{self.preface}: {message}"

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self)!r})"


class InputWarning(UserWarning):
    """Input was odd, but could be used. Its `cause` has the fields of an error."""

    def __init__(self, cause: InputError) -> None:
        super().__init__(cause)
        self.cause = cause


_first_case = ContextVar("first_case", default=0)


@contextmanager
def cases_from(first: int) -> Iterator[None]:
    """For work on the cases from `first` on: errors and warnings name a case by its place in the whole."""
    token = _first_case.set(_first_case.get() + first)
    try:
        yield
    except InputError as error:
        if error.case is not None:
            error.case += first
        raise
    finally:
        _first_case.reset(token)


def warn(cause: InputError) -> None:
    """Issues a warning, from the line that called into this package."""
    if cause.case is not None:
        cause.case += _first_case.get()
    level = 1
    frame = inspect.currentframe()
    while frame is not None and frame.f_globals.get("__name__", "").startswith("sprocket_ts."):
        frame = frame.f_back
        level += 1
    warnings.warn(InputWarning(cause), stacklevel=level)


def from_crate(problem: str, parameter: str | None = None, **fields: Any) -> InputError:
    """The error that the extension raises for one of the crate's."""
    if parameter is not None:
        parameter = _PYTHON_NAMES.get(parameter, parameter)
    return InputError(problem, parameter=parameter, **fields)


def bad_parameter(name: str, wanted: str, value: Any) -> InputError:
    """The error for a parameter that is `value`, and must be what `wanted` says."""
    return InputError(f"must be {wanted}, but is {value!r}", parameter=name)


class Wording:
    """Puts an error's fields into words for Python's users. The command line overrides each part."""

    remedies: ClassVar[Mapping[str, str]] = {
        # The crate's `Remedy`.
        "transpose": (
            "series are (cases, channels, length), so if yours are (cases, length, channels), "
            "pass X.transpose(0, 2, 1)"
        ),
        "transpose_recording": "a recording is (channels, steps), so if yours is (steps, channels), pass x.T",
        "add_case_axis": "series are (cases, channels, length), and one series x is x[None]",
        "accept_any_length": ('check the window size, or fit with lengths="own" to accept any length'),
        "raise_memory": "raise max_memory (in bytes)",
        "raise_memory_or_shrink": (
            "raise max_memory (in bytes), or lower a transform's size: "
            "n_kernels, n_groups, n_features, n_shapelets or n_configurations"
        ),
        "decimal_comma": "if ',' is the decimal mark, pass decimal=\",\"",
        "decimal_point": "if '.' is the decimal mark, pass decimal=\".\"",
        "space_separator": (
            'if spaces separate the columns, pass sep=" ", with decimal="," for decimal commas'
        ),
        "separator": "if another mark separates the columns, name it with sep=",
        "separator_and_decimal": 'for decimal commas, name the separator with sep= and pass decimal=","',
        "other_table": "read a table with a header, or with one row for each time step, with read_table",
        "label_last": 'read it with read_table, and pass label="last", or else "first" or "none"',
        # `distance` takes two series, and not two sets of cases.
        "transpose_series": "a series is (channels, length), so if yours are (length, channels), pass x.T",
        # Those of tables, which the crate does not read.
        "long_table": "if it has one row for each time step, name its columns with id=, time= and label=",
        "name_time": 'name its column of times with time=, or pass time="none" if its rows are in order',
        "name_label_column": 'say where the labels are: label="first", "last", "none" or a column\'s name',
        "first_is_no_label": (
            'say where they are with label="first", "last" or a column\'s name, or pass label="none", '
            'or id="first" for ids'
        ),
        "name_text_column": "if that column is no step, name it with id= or label=, or drop it",
        "name_channels": "name the channels with channels=",
        "check_id": "check id=, or name the channels with channels=",
        "separate_recordings": "drop a row, or give each recording its own id",
        "correct_label": "correct it, or for a label at each step pass per_step=True",
        "check_fields": "leave a gap as an empty field, check sep= and decimal=, and delete any title row",
        "comma_in_number": 'remove thousands separators, or read the file with decimal=","',
        "point_in_number": 'remove thousands separators, or read the file with decimal="."',
        "mark_gap": "mark a gap with NaN",
        "rewrite_times": (
            'write times as numbers (for decimal commas, read the file with decimal=",") '
            "or like 2024-01-31 13:00:00"
        ),
        "name_label": "correct it, or if that is no label, name the one that is with label=",
    }

    def case(self, case: int) -> str:
        return f"case {case}"

    def channel(self, channel: int) -> str:
        return f"channel {channel}"

    def parameter(self, name: str) -> str:
        return name

    def message(self, error: InputError) -> str:
        """The whole message."""
        message = error.problem
        subject = self._subject(error)
        if subject:
            message = f"{subject} {message}"
        if error.remedy is not None and error.remedy in self.remedies:
            message = f"{message}; {self.remedies[error.remedy]}"
        if error.line is not None:
            message = f"line {error.line}: {message}"
        if error.path is not None:
            message = f"{error.path}: {message}"
        return message

    def _subject(self, error: InputError) -> str:
        """What the problem goes on from, such as "case 3, channel 1 of X"."""
        place = []
        if error.case is not None:
            place.append(self.case(error.case))
        if error.channel is not None:
            place.append(self.channel(error.channel))
        subject = ", ".join(place)
        if error.parameter is None:
            return subject
        if not subject:
            return self.parameter(error.parameter)
        return f"{subject} of {self.parameter(error.parameter)}"
