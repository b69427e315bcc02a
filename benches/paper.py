"""The SPROCKET paper's experiments on a folder of archive sets: resumable, with tables and figures.

"paper" is the authors' recipe: unscaled activations and features under scikit-learn's `RidgeClassifierCV()`.
"ours" is `SprocketClassifier`.
"""

from functools import partial
from itertools import cycle

import pandas as pd
import sprocket_ts as st
from archive import Results, data_sets, is_plain, parser, trial
from harness import row, table
from matplotlib import pyplot
from sklearn.linear_model import RidgeClassifierCV
from sklearn.pipeline import make_pipeline

DISTANCES = ["msm", "twe", "erp", "adtw", "dtw", "wdtw", "euclidean"]
SELECTIONS = ["random", "stratified", "kmeans++"]
KERNELS = [2**power for power in range(3, 13)]
ELASTIC_MIXES = {
    "Top2": dict.fromkeys(["twe", "adtw"], 300),
    "Top4": dict.fromkeys(["twe", "adtw", "msm", "dtw"], 150),
    "All elastic": dict.fromkeys(DISTANCES[:6], 100),
}
MIXES = ELASTIC_MIXES | {
    f"{name} + Euclidean": {**mix, "euclidean": 600} for name, mix in ELASTIC_MIXES.items()
}
RECIPES = {
    "paper": lambda seed, **params: make_pipeline(
        st.Sprocket(activation_std=None, random_state=seed, **params), RidgeClassifierCV()
    ),
    "ours": lambda seed, **params: st.SprocketClassifier(random_state=seed, **params),
}
# What the small sets run under each recipe.
VARIANTS = {f"{d} {s}": {"distance": d, "selection": s} for d in DISTANCES for s in SELECTIONS}
VARIANTS |= {name: {"distance": mix} for name, mix in MIXES.items()}
VARIANTS |= {f"{count} kernels": {"n_kernels": count} for count in KERNELS}


def ensemble(seed, name):
    members = {
        "MR": st.MultiRocket(),
        "HY": st.Hydra(),
        "SP": st.Sprocket(),
        "SPe": st.Sprocket(distance="euclidean"),
    }
    return st.EnsembleClassifier([members[part] for part in name.split("-")], random_state=seed)


def eight(sprocket):
    return ["MR", "HY", "MR-HY", "QUANT", *(name + sprocket for name in ("", "MR-", "HY-", "MR-HY-"))]


CLASSIFIERS = {name: partial(ensemble, name=name) for name in eight("SP") + eight("SPe")}
CLASSIFIERS |= {
    "QUANT": lambda seed: st.QuantClassifier(random_state=seed),
    "paper's recipe": RECIPES["paper"],
}
SMALL = {
    f"{recipe} {name}": partial(RECIPES[recipe], **params)
    for recipe in RECIPES
    for name, params in VARIANTS.items()
}
BURSTS = {
    "MiniRocket": lambda seed: st.MiniRocketClassifier(random_state=seed),
    "1-NN, Euclidean": lambda seed: st.NearestNeighborClassifier("euclidean"),
    "1-NN, DTW (10% band)": lambda seed: st.NearestNeighborClassifier("dtw", 0.1),
}


def is_small(X, _, X_test, __):
    return len(X) <= 600 and (len(X) + len(X_test)) * X.shape[1] * X.shape[2] ** 1.5 <= 1e6


def summary(means, names):
    """Mean accuracy, mean rank and total seconds of some models, over the sets that all of them ran on."""
    scores = means["score"][names].dropna()
    ranks, seconds = scores.round(9).rank(axis=1, ascending=False), means["seconds"].loc[scores.index, names]
    return pd.DataFrame({"accuracy": scores.mean(), "rank": ranks.mean(), "seconds": seconds.sum()}), len(
        scores
    )


def report(means, published):
    def both(name):
        return [f"{means['score', f'{recipe} {name}'].mean():.3f}" for recipe in RECIPES]

    count = means["score", "ours msm random"].count()
    table(f"Distances and prototypes, {count} small sets (paper / ours)", "distance", *SELECTIONS, "seconds")
    for name in DISTANCES:
        row(
            name,
            *(" / ".join(both(f"{name} {s}")) for s in SELECTIONS),
            means["seconds", f"ours {name} random"].sum(),
        )
    for title, names in (("mix", MIXES), ("kernels", [f"{count} kernels" for count in KERNELS])):
        table(f"By {title}, {count} small sets", title, "paper", "ours", "seconds")
        for name in names:
            row(name.removesuffix(" kernels"), *both(name), means["seconds", f"ours {name}"].sum())
    for sprocket, title in (("SP", "MSM"), ("SPe", "Euclidean")):
        found, count = summary(means, eight(sprocket))
        table(
            f"The eight classifiers with {title} SPROCKET, {count} sets",
            "model",
            "accuracy",
            "mean rank",
            "seconds",
        )
        for name, (accuracy, rank, seconds) in found.sort_values("rank").iterrows():
            row(name, f"{accuracy:.4f}", rank, seconds)
    scores = means["score"][["paper's recipe", "SP"]].dropna()
    if published is not None and "msm_run.sprocket" in published:
        scores = scores.join(published["msm_run.sprocket"].rename("the authors' figures"))
    table(f"The paper's recipe, {len(scores)} sets", *scores)
    row(*(f"{score:.4f}" for score in scores.mean()))
    table("Bursts", "model", "accuracy", "seconds")
    for name in BURSTS:
        row(name, means["score", name].mean(), means["seconds", name].mean())


def draw(means, path):
    figure, (left, right) = pyplot.subplots(1, 2, figsize=(11, 4), width_ratios=[4, 3], layout="constrained")
    found, count = summary(means, list(CLASSIFIERS))
    colours = cycle(f"C{index}" for index in range(7))
    ranked = found.sort_values("accuracy", ascending=False)
    for marker, (name, (accuracy, _, seconds)) in zip(cycle("os^Dv"), ranked.iterrows()):
        left.plot(seconds, accuracy, marker, label=name, color=next(colours))
    left.set(xlabel=f"seconds to fit and predict {count} sets", ylabel="mean accuracy", xlim=0)
    left.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    for recipe in RECIPES:
        right.plot(
            KERNELS,
            [means["score", f"{recipe} {count} kernels"].mean() for count in KERNELS],
            "o-",
            label=recipe,
        )
    right.set(xscale="log", xlabel="kernels", ylabel="mean accuracy on the small sets")
    right.legend(title="recipe", frameon=False)
    figure.savefig(path, dpi=110)


def main():
    options = parser(__doc__, "results/paper.csv")
    options.add_argument("--small-seeds", type=int, default=3, help="seeds for the small sets")
    args = options.parse_args()
    results = Results(args.results)

    def run(name, data, models, seeds):
        for model, seed in ((model, seed) for model in models for seed in range(seeds)):
            results.ensure((name, model, seed), partial(trial, models[model](seed), *data(seed)))

    for name, data in data_sets(args):
        if data[1].dtype.kind != "f":
            run(name, lambda _, data=data: data, CLASSIFIERS, args.seeds)
            if is_plain(*data) and is_small(*data):
                run(name, lambda _, data=data: data, SMALL, args.small_seeds)
    bursts = st.datasets.make_bursts
    run(
        "bursts", lambda seed: (*bursts(random_state=2 * seed), *bursts(random_state=2 * seed + 1)), BURSTS, 3
    )

    report(results.means(), pd.read_csv(args.sets, index_col=0) if args.sets else None)
    draw(results.means(), args.results.with_suffix(".png"))


if __name__ == "__main__":
    main()
