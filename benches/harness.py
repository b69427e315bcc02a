"""Timing and printing, for all the benchmarks."""

import time
import warnings

import numpy as np

warnings.simplefilter("ignore")  # the peers'


def seconds(job, budget=0.15, most=200):
    """The least time that `job` takes, once warm, over runs that last about `budget` seconds."""
    job()
    times = []
    while len(times) < 2 or (sum(times) < budget and len(times) < most):
        times.append(timed(job)[1])
        if times[0] > 5 * budget:
            break
    return min(times)


def timed(job):
    """The result of one run, and its seconds."""
    start = time.perf_counter()
    return job(), time.perf_counter() - start


def walks(cases, channels, length, seed=0):
    """Random walks of about unit size."""
    return (
        np.random.default_rng(seed).standard_normal((cases, channels, length)).cumsum(axis=-1) / length**0.5
    )


def write_ts(path, X, classes=2):
    """Writes `X` as a .ts file whose labels take turns, and returns its path."""
    header = f"@problemName p\n@timeStamps false\n@univariate {X.shape[1] == 1}\n@equalLength true\n"
    header += f"@classLabel true {' '.join(map(str, range(classes)))}\n@data\n"
    series = (":".join(",".join(f"{value:.6f}" for value in channel) for channel in x) for x in X)
    path.write_text(header + "".join(f"{line}:{case % classes}\n" for case, line in enumerate(series)))
    return str(path)


def row(*cells):
    print("| " + " | ".join(f"{c:.3g}" if isinstance(c, float) else str(c) for c in cells) + " |", flush=True)


def table(title, *columns):
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def times(ratio):
    return f"{ratio:.0f}x" if ratio >= 10 else f"{ratio:.1f}x"
