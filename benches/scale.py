"""Time and peak memory on large data. Each job runs in a process of its own, on Linux.

Memory is the peak of the process's anonymous pages, which leaves out those of a memory-mapped input.
"""

import argparse
import multiprocessing
import re
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import sprocket_ts as st
from archive import aeon_mr_hydra, read_split
from harness import row, table, timed
from numpy.lib.stride_tricks import sliding_window_view


class Outcome(NamedTuple):
    """What a job returns."""

    seconds: float
    remark: str


def mapped(folder, cases):
    """Cylinder-bell-funnel with extra noise, sorted by class, in a file."""
    X, y = st.datasets.make_cbf(cases, 64, random_state=cases)
    order = np.argsort(y)
    X = X + 2 * np.random.default_rng(0).standard_normal(X.shape)
    path = Path(folder, f"{cases}.npy")
    np.save(path, X[order])
    return np.load(path, mmap_mode="r"), y[order]


def fit_mapped(model, cases):
    with tempfile.TemporaryDirectory() as folder:
        X, y = mapped(folder, cases)
        fit = timed(partial(model.fit, X, y))
        accuracy = model.score(*mapped(folder, 19_000))
    features = sum(member.n_features_out_ for member in model.transforms_)
    return Outcome(fit.seconds, f"{features} features, accuracy {accuracy:.4f}")


def predict_windows(count):
    with tempfile.TemporaryDirectory() as folder:
        model = st.SprocketClassifier(random_state=0).fit(*mapped(folder, 60))
    recording = np.random.default_rng(0).standard_normal(count + 63, np.float32)
    windows = sliding_window_view(recording, 64)
    prediction = timed(partial(model.predict_proba, windows))
    return Outcome(prediction.seconds, f"output {prediction.result.nbytes / 1e6:.0f} MB")


def archive_set(archive, name, make):
    train = read_split(archive, name, "TRAIN")
    test = read_split(archive, name, "TEST")
    model = make(random_state=0).set_params(n_jobs=2)
    accuracy, seconds = timed(lambda: model.fit(*train).score(*test))
    return Outcome(seconds, f"accuracy {accuracy:.4f}")


def on_dask(workers):
    import dask.array as da
    from distributed import Client, LocalCluster

    X, y = st.datasets.make_cbf(60_000, 160, random_state=0)
    model = st.SprocketClassifier(random_state=0, n_jobs=workers)

    def fit():
        lazy = da.from_array(X.astype("f4"), chunks=5_000)
        st.dask.fit(model, lazy, y)

    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=workers, **options) as cluster, Client(cluster):
        return Outcome(timed(fit).seconds, "memory is the client's")


def all_jobs(archive):
    sprocket = st.SprocketClassifier(random_state=0)
    streamed = st.SprocketClassifier(random_state=0, max_memory=3.5e8)
    jobs = {
        "SPROCKET on FordA": partial(archive_set, archive, "FordA", st.SprocketClassifier),
        "SPROCKET fit, 20,000": partial(fit_mapped, sprocket, 20_000),
        "SPROCKET fit, 200,000": partial(fit_mapped, sprocket, 200_000),
        "SPROCKET fit, 8,000, held": partial(fit_mapped, sprocket, 8_000),
        "SPROCKET fit, 8,000, streamed": partial(fit_mapped, streamed, 8_000),
        "MiniRocket fit, 100,000": partial(fit_mapped, st.MiniRocketClassifier(random_state=0), 100_000),
        "Ensemble fit, 100,000": partial(fit_mapped, st.EnsembleClassifier(random_state=0), 100_000),
        "Committee fit, 100,000": partial(fit_mapped, st.CommitteeClassifier(random_state=0), 100_000),
        "Predicting 100,000 windows": partial(predict_windows, 100_000),
        "Predicting 1,000,000 windows": partial(predict_windows, 1_000_000),
        "Dask, one worker": partial(on_dask, 1),
        "Dask, two workers": partial(on_dask, 2),
    }
    for name in ("ElectricDevices", "Crop"):
        jobs[f"Ensemble on {name}"] = partial(archive_set, archive, name, st.EnsembleClassifier)
        jobs[f"Committee on {name}"] = partial(archive_set, archive, name, st.CommitteeClassifier)
        jobs[f"aeon's MR-Hydra on {name}"] = partial(archive_set, archive, name, aeon_mr_hydra)
    return jobs


def anonymous_bytes(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    kilobytes = re.search(r"RssAnon:\s*(\d+)", status)
    if kilobytes is None:  # it has just ended
        return 0
    return 1024 * int(kilobytes[1])


def run_in_child(job, outcomes):
    outcomes.put(job())


def measure(title, job):
    context = multiprocessing.get_context("spawn")
    outcomes = context.SimpleQueue()
    process = context.Process(target=run_in_child, args=(job, outcomes))
    process.start()
    peak = 0
    while process.is_alive():
        peak = max(peak, anonymous_bytes(process))
        time.sleep(0.05)
    if outcomes.empty():
        row(title, "-", peak / 1e9, f"ended with status {process.exitcode}")
        return
    outcome = outcomes.get()
    row(title, outcome.seconds, peak / 1e9, outcome.remark)


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("folder", type=Path, help="archive sets, among them FordA, ElectricDevices and Crop")
    options.add_argument("--only", default="", help="a pattern that the jobs' names must have")
    args = options.parse_args()
    table("Large data, two threads", "job", "seconds", "peak GB", "")
    for title, job in all_jobs(args.folder).items():
        if re.search(args.only, title):
            measure(title, job)


if __name__ == "__main__":
    main()
