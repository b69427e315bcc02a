"""Timing and printing, for all the benchmarks."""

import ctypes
import platform
import time
import warnings
from typing import Any, NamedTuple

import numpy as np

warnings.simplefilter("ignore")  # the peers'

# Parameters of mallopt, from glibc's malloc.h.
M_TRIM_THRESHOLD = -1
M_MMAP_MAX = -4


def keep_freed_memory():
    """Stops glibc from giving freed memory back to the system, for the rest of this process.

    aeon 1.6 allocates a whole table for each pair of series. By default glibc may return its pages after each
    pair and fault them in again for the next, which can take far longer than the distance does. The setting
    holds for every library in the process, ours included.
    """
    if platform.libc_ver()[0] != "glibc":
        return
    mallopt = ctypes.CDLL(None).mallopt
    # Large blocks come from the heap rather than from mappings of their own, and the heap never shrinks.
    for parameter, value in [(M_MMAP_MAX, 0), (M_TRIM_THRESHOLD, -1)]:
        if not mallopt(parameter, value):
            raise OSError(f"mallopt({parameter}, {value}) failed")


class Timed(NamedTuple):
    result: Any
    seconds: float


def timed(job):
    """The result of one run, and its seconds."""
    start = time.perf_counter()
    result = job()
    return Timed(result, time.perf_counter() - start)


def seconds(job, budget=0.15, most=200):
    """The least time that `job` takes, once warm, over at most `most` runs of about `budget` seconds in all.

    A job runs at least twice after the warm-up, unless it is far over the budget.
    """
    job()
    runs = [timed(job).seconds]
    if runs[0] > 5 * budget:
        return runs[0]
    runs.append(timed(job).seconds)
    while sum(runs) < budget and len(runs) < most:
        runs.append(timed(job).seconds)
    return min(runs)


def seconds_in_turns(jobs, turns=3):
    """The least time of each of the long `jobs`. They take turns, so that a busy spell slows them alike."""
    runs = [[timed(job).seconds for job in jobs] for _ in range(turns)]
    return np.min(runs, axis=0).tolist()


def walks(cases, channels, length, seed=0):
    """Random walks of about unit size."""
    steps = np.random.default_rng(seed).standard_normal((cases, channels, length))
    return steps.cumsum(axis=-1) / length**0.5


def write_ts(path, X, classes=2):
    """Writes `X` as a .ts file whose labels take turns, and returns its path."""
    labels = " ".join(str(label) for label in range(classes))
    lines = [
        "@problemName p",
        "@timeStamps false",
        f"@univariate {X.shape[1] == 1}",
        "@equalLength true",
        f"@classLabel true {labels}",
        "@data",
    ]
    for case, x in enumerate(X):
        channels = [",".join(f"{value:.6f}" for value in channel) for channel in x]
        lines.append(":".join([*channels, str(case % classes)]))
    path.write_text("\n".join(lines) + "\n")
    return str(path)


def row(*cells):
    """Prints a row of a Markdown table."""
    texts = [f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells]
    print("| " + " | ".join(texts) + " |", flush=True)


def table(title, *columns):
    """Prints the title and the head of a Markdown table."""
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def times(ratio):
    """A ratio as text, such as 2.5x or 40x."""
    return f"{ratio:.0f}x" if ratio >= 10 else f"{ratio:.1f}x"
