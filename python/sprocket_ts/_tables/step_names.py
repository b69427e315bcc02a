"""Which columns of a wide table are its steps, and in what order, going by their names."""

import re
import statistics
from collections.abc import Hashable

from .. import _core
from .._errors import InputError
from .columns import folded, is_unnamed, names_a_time

# Fewer columns than this, under names that are not numbered, are channels rather than steps.
_LEAST_NAMED_STEPS = 7


def find_steps(names: list[Hashable], others: list[int]) -> list[int]:
    """Those of the `others` that are steps. Among numbered columns, one such as "subject" is not."""
    numbered = is_numbered([names[position] for position in others])
    stems = {position: _stem(names[position]) for position in others}
    usual_stem = statistics.mode(stems.values()) if others else ""
    steps = []
    for position in others:
        name = names[position]
        if numbered:
            is_a_key = stems[position] != usual_stem and _names_a_key(stems[position])
            is_step = has_digit(name) and not is_unnamed(name) and not is_a_key
        else:
            is_step = not _core.names_an_id(str(name)) and not _core.names_a_target(str(name))
        if is_step:
            steps.append(position)

    if not steps:
        raise InputError("there is no column of values", remedy="separator")
    has_time = any(names_a_time(names[position]) for position in steps)
    has_axes = {"x", "y", "z"} <= {folded(names[position])[-1:] for position in steps}
    if not numbered and (has_time or has_axes or len(steps) < _LEAST_NAMED_STEPS):
        listed = str([names[position] for position in steps])[:300]
        raise InputError(f"the columns {listed} do not look like the steps of a series", remedy="long_table")
    return _in_order_of_numbers(names, steps)


def _in_order_of_numbers(names: list[Hashable], steps: list[int]) -> list[int]:
    """Sorts steps with names such as s1, s10, s2. Numbers that only fall, as of lags, are in order."""
    matches = [re.fullmatch(r"([^\d-]*)(\d{1,9})", str(names[position])) for position in steps]
    numbers = [int(match[2]) for match in matches if match]
    stems = {match[1] for match in matches if match}
    if len(stems) != 1 or len(set(numbers)) < len(steps) or numbers == sorted(numbers, reverse=True):
        return steps
    return [position for _, position in sorted(zip(numbers, steps, strict=True))]


def is_numbered(names: list[Hashable]) -> bool:
    """Whether most names have a digit, as those of steps do."""
    return 2 * sum(map(has_digit, names)) > len(names)


def has_digit(name: Hashable) -> bool:
    return any(character.isdigit() for character in str(name))


def _stem(name: Hashable) -> str:
    """A name without the number at its end."""
    return str(name).rstrip("0123456789 _-.")


def _names_a_key(stem: str) -> bool:
    """Whether this names a label, an id or a person. "y" may name an axis."""
    is_target = _core.names_a_target(stem) and len(stem) > 1
    return is_target or _core.names_an_id(stem) or folded(stem) in ("subject", "patient", "person")
