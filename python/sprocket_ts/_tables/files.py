"""A table in a file of any format, as pandas or NumPy reads it."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from .._errors import InputError
from .columns import as_pandas
from .text import TextOptions, read_text


def rereadable(source: Any) -> Path | bytes:
    """A file's or a folder's path, or the content of a pipe or an open file, which can be read only once."""
    if hasattr(source, "read"):
        content: str | bytes = source.read()
        return content.encode() if isinstance(content, str) else content
    if not isinstance(source, str | PathLike):
        raise TypeError(f"source must be a path, an open file or a table, but is a {type(source).__name__}")
    path = Path(source).expanduser()
    if path.is_file() or path.is_dir():
        return path
    return path.read_bytes()


@contextmanager
def naming_file(source: Any) -> Iterator[None]:
    """Makes errors name the file, if `source` is its path."""
    try:
        yield
    except InputError as error:
        if error.path is None and isinstance(source, str | PathLike):
            error.path = str(source)
        raise


def read_file(source: Path | bytes, options: TextOptions) -> Any:
    """A DataFrame, or the (cases, channels, length) array of a .npy file. The suffix gives the format."""
    import pandas as pd

    suffix = source.suffix.lower() if isinstance(source, Path) else ""
    if suffix in (".xlsx", ".xls", ".ods"):
        raise InputError("this is a workbook; save its sheet as CSV in UTF-8")
    try:
        if suffix in (".parquet", ".pq"):
            return as_pandas(pd.read_parquet(source))
        if isinstance(source, Path) and suffix == ".npy":
            array = np.load(source)
            return array if array.ndim == 3 else pd.DataFrame(array)
        return read_text(source, options)
    except InputError, MemoryError, PermissionError:
        raise
    except UnicodeDecodeError:
        problem = (
            "this is not UTF-8 text; save it as UTF-8, or if it is packed, give it its suffix, such as .gz"
        )
        raise InputError(problem) from None
    except Exception as error:  # Each format's library has errors of its own.
        raise InputError(f"this file cannot be read: {str(error).strip()}") from error
