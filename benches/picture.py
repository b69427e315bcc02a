"""Draws accuracy against time from the results of archive.py, with published accuracies on the same sets.

PUBLISHED is a CSV of tsml-eval's results, with the columns dataset and resample, and one for each model.
"""

import argparse
from pathlib import Path

import pandas as pd
from matplotlib import pyplot

NAMES = {
    "committee": "Committee",
    "ensemble": "Ensemble",
    "hydra": "HYDRA",
    "minirocket": "MiniRocket",
    "quant": "QUANT",
    "aeon": "aeon's MR-Hydra",
}
PUBLISHED = {"HC2": "HIVE-COTE 2", "RDST": "RDST", "WEASEL-2": "WEASEL 2"}


def draw_measured(results, axes):
    for model, rows in results.groupby("model"):
        by_set = rows.groupby("dataset")[["score", "seconds"]].mean()
        point = (by_set["seconds"].sum(), by_set["score"].mean())
        colour = "dimgrey" if model == "aeon" else "C0"
        axes.plot(*point, "o", color=colour, markersize=10 if model == "committee" else 7, zorder=3)
        axes.annotate(NAMES[model], point, (0, 8), textcoords="offset points", ha="center", color=colour)


def draw_published(accuracies, axes):
    """They were not timed here, so each is a line."""
    for column, name in PUBLISHED.items():
        axes.axhline(accuracies[column], color="darkgrey", linestyle="--", linewidth=1)
        at_left_edge = axes.get_yaxis_transform()
        axes.text(
            0.01,
            accuracies[column],
            f"{name}, published",
            transform=at_left_edge,
            va="bottom",
            color="dimgrey",
        )


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("results", type=Path)
    options.add_argument("published", type=Path)
    options.add_argument("--output", type=Path, default=Path("docs/accuracy.png"))
    args = options.parse_args()
    results = pd.read_csv(args.results)
    results = results[results["model"].isin(NAMES)]
    sets = results["dataset"].unique()
    published = pd.read_csv(args.published).query("resample == 0").set_index("dataset")

    figure, axes = pyplot.subplots(figsize=(7.5, 4), layout="constrained")
    draw_measured(results, axes)
    draw_published(published.loc[sets].mean(), axes)
    axes.set(
        xscale="log",
        xlabel=f"seconds to fit and predict {len(sets)} sets, on one thread",
        ylabel="mean accuracy",
    )
    axes.margins(x=0.15, y=0.12)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(args.output, dpi=110)


if __name__ == "__main__":
    main()
