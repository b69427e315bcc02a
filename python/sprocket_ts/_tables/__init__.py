"""People's tables. pandas reads them, and this package decides what their columns mean."""

from .long import from_long
from .reader import read_table

__all__ = ["from_long", "read_table"]
