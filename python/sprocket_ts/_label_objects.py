"""Labels that are dates, times or intervals, as plain values that a model file can hold."""

import datetime
from typing import Any


def is_describable(label: Any) -> bool:
    """Whether `label` is such an object. pandas' missing time is not."""
    if isinstance(label, str | int | float):
        return False
    import pandas as pd

    kinds = datetime.date | datetime.time | datetime.timedelta | pd.Interval | pd.Period
    return isinstance(label, kinds) and label is not pd.NaT


def describe(label: Any) -> list[Any]:
    """Its kind, and then what that kind is made from."""
    import pandas as pd

    if isinstance(label, pd.Interval):
        return ["interval", describe(label.left), describe(label.right), label.closed]
    if isinstance(label, pd.Period):
        return ["period", str(label.start_time), label.freqstr]
    if isinstance(label, datetime.datetime):
        kind = "timestamp" if isinstance(label, pd.Timestamp) else "datetime"
        zone = getattr(label.tzinfo, "key", None) or getattr(label.tzinfo, "zone", None)
        return [kind, label.isoformat(), zone]
    if isinstance(label, datetime.date):
        return ["date", label.isoformat()]
    if isinstance(label, datetime.time):
        return ["time", label.isoformat()]
    if isinstance(label, datetime.timedelta):
        kind = "duration" if isinstance(label, pd.Timedelta) else "timedelta"
        return [kind, str(pd.Timedelta(label))]
    # The end of an interval, as text since it may be infinite.
    return ["integer" if pd.api.types.is_integer(label) else "float", str(label)]


def rebuild(description: list[Any]) -> Any:
    """The inverse of `describe`."""
    import pandas as pd

    match description:
        case ["interval", left, right, closed]:
            return pd.Interval(rebuild(left), rebuild(right), closed)
        case ["period", start, frequency]:
            return pd.Period(start, frequency)
        case ["timestamp", text, None]:
            return pd.Timestamp(text)
        case ["timestamp", text, zone]:
            return pd.Timestamp(text).tz_convert(zone)
        case ["datetime", text, zone]:
            return rebuild(["timestamp", text, zone]).to_pydatetime()
        case ["date", text]:
            return datetime.date.fromisoformat(text)
        case ["time", text]:
            return datetime.time.fromisoformat(text)
        case ["duration", text]:
            return pd.Timedelta(text)
        case ["timedelta", text]:
            return pd.Timedelta(text).to_pytimedelta()
        case ["integer", text]:
            return int(text)
        case ["float", text]:
            return float(text)
    raise ValueError(f"no label is described by {description!r}")
