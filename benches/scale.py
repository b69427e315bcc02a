"""Time and peak memory on large data. Each job runs in a process of its own, on Linux.

Memory is the peak of the process's anonymous pages, which leaves out those of a memory-mapped input.
"""

import argparse
import multiprocessing
import re
import tempfile
import time
from pathlib import Path

import numpy as np
import sprocket_ts as st
from archive import aeon_mr_hydra
from harness import row, table, timed
from numpy.lib.stride_tricks import sliding_window_view


def mapped(folder, cases):
    """Cylinder-bell-funnel with extra noise, sorted by class, in a file."""
    X, y = st.datasets.make_cbf(cases, 64, random_state=cases)
    order = np.argsort(y)
    np.save(folder / "X.npy", (X + 2 * np.random.default_rng(0).standard_normal(X.shape))[order])
    return np.load(folder / "X.npy", mmap_mode="r"), y[order]


def fit_mapped(folder, model, cases):
    X, y = mapped(folder, cases)
    seconds = timed(lambda: model.fit(X, y))[1]
    features = sum(member.n_features_out_ for member in model.transforms_)
    return seconds, f"{features} features, accuracy {model.score(*mapped(folder, 19_000)):.4f}"


def predict_windows(folder, count):
    model = st.SprocketClassifier(random_state=0).fit(*mapped(folder, 60))
    windows = sliding_window_view(np.random.default_rng(0).standard_normal(count + 63, np.float32), 64)
    return timed(lambda: model.predict_proba(windows))[1], f"output {24e-6 * count:.0f} MB"


def archive_set(_, folder, name, make):
    train, test = (st.read(folder / name / f"{name}_{split}.ts") for split in ("TRAIN", "TEST"))
    model = make(random_state=0).set_params(n_jobs=2)
    accuracy, seconds = timed(lambda: model.fit(*train).score(*test))
    return seconds, f"accuracy {accuracy:.4f}"


def on_dask(_, workers):
    import dask.array as da
    from distributed import Client, LocalCluster

    X, y = st.datasets.make_cbf(60_000, 160, random_state=0)
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=workers, **options) as cluster, Client(cluster):
        model = st.SprocketClassifier(random_state=0, n_jobs=workers)
        return timed(lambda: st.dask.fit(model, da.from_array(X.astype("f4"), chunks=5_000), y))[
            1
        ], "memory is the client's"


def child(results, job, *arguments):
    with tempfile.TemporaryDirectory() as folder:
        results.put(job(Path(folder), *arguments))


def measure(title, *job):
    context = multiprocessing.get_context("spawn")
    results = context.SimpleQueue()
    process, peak = context.Process(target=child, args=(results, *job)), 0
    process.start()
    while process.is_alive():
        found = re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
        peak = max(peak, int(found[1]) if found else 0)
        time.sleep(0.05)
    seconds, remark = ("-", f"ended with status {process.exitcode}") if results.empty() else results.get()
    row(title, seconds, peak * 1024 / 1e9, remark)


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("folder", type=Path, help="archive sets, among them FordA, ElectricDevices and Crop")
    options.add_argument("--only", default="", help="a pattern that the jobs' names must have")
    args = options.parse_args()
    sprocket = st.SprocketClassifier(random_state=0)
    jobs = {
        "SPROCKET on FordA": (archive_set, args.folder, "FordA", st.SprocketClassifier),
        "SPROCKET fit, 20,000": (fit_mapped, sprocket, 20_000),
        "SPROCKET fit, 200,000": (fit_mapped, sprocket, 200_000),
        "SPROCKET fit, 8,000, held": (fit_mapped, sprocket, 8_000),
        "SPROCKET fit, 8,000, streamed": (
            fit_mapped,
            st.SprocketClassifier(random_state=0, max_memory=3.5e8),
            8_000,
        ),
        "MiniRocket fit, 100,000": (fit_mapped, st.MiniRocketClassifier(random_state=0), 100_000),
        "Ensemble fit, 100,000": (fit_mapped, st.EnsembleClassifier(random_state=0), 100_000),
        "Predicting 100,000 windows": (predict_windows, 100_000),
        "Predicting 1,000,000 windows": (predict_windows, 1_000_000),
        "Dask, one worker": (on_dask, 1),
        "Dask, two workers": (on_dask, 2),
    }
    for name in ("ElectricDevices", "Crop"):
        jobs[f"Ensemble on {name}"] = (archive_set, args.folder, name, st.EnsembleClassifier)
        jobs[f"aeon's MR-Hydra on {name}"] = (archive_set, args.folder, name, aeon_mr_hydra)
    table("Large data, two threads", "job", "seconds", "peak GB", "")
    for title, job in jobs.items():
        if re.search(args.only, title):
            measure(title, *job)


if __name__ == "__main__":
    main()
