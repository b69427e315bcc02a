"""Reading a long CSV with `read_table`, beside the time that pandas takes to parse it alone."""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import sprocket_ts as st
from harness import row, seconds, table

LENGTH = 500


def long_table(rows):
    case, step = np.divmod(np.arange(rows), LENGTH)
    values = np.random.default_rng(0).standard_normal((3, rows)).round(5)
    activities = np.array(["run", "sit", "walk"])
    channels = {"ax": values[0], "ay": values[1], "az": values[2]}
    return pd.DataFrame({"recording": case, "t": step / 50, **channels, "activity": activities[case % 3]})


def forms(frame):
    yield "In order", frame
    yield "One row in a hundred absent", frame[frame.index % 100 != 37]
    yield "Dates for times", frame.assign(t=pd.to_datetime(frame.index * 20, unit="ms"))
    yield "Shuffled", frame.sample(frac=1, random_state=0)


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--rows", type=int, default=10_000_000)
    args = options.parse_args()
    table(f"A long CSV of {args.rows:,} rows", "rows", "seconds", "over read_csv's")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "long.csv")
        for name, frame in forms(long_table(args.rows)):
            frame.to_csv(path, index=False)
            ours = seconds(partial(st.read_table, path, id="recording", time="t", label="activity"))
            theirs = seconds(partial(pd.read_csv, path))
            row(name, ours, ours / theirs)


if __name__ == "__main__":
    main()
