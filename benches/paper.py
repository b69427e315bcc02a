"""The SPROCKET paper's experiments on a folder of archive sets: resumable, with tables and figures.

"paper" is the authors' recipe: unscaled activations and features under scikit-learn's `RidgeClassifierCV()`.
"ours" is `SprocketClassifier`. As in the paper, series are padded and prototypes are training cases.
"""

from functools import partial
from itertools import cycle

import pandas as pd
import sprocket_ts as st
from archive import DataSet, Results, data_sets, parser, trial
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


def paper_recipe(seed, selection="random", **params):
    sprocket = st.Sprocket(
        selection=selection, activation_std=None, lengths="pad", random_state=seed, **params
    )
    return make_pipeline(sprocket, RidgeClassifierCV())


def our_recipe(seed, selection="random", **params):
    return st.SprocketClassifier(selection=selection, lengths="pad", random_state=seed, **params)


RECIPES = {"paper": paper_recipe, "ours": our_recipe}


def ensemble(seed, name):
    """The ensemble of the members that a name such as "MR-HY" lists."""
    members = {
        "MR": st.MultiRocket(),
        "HY": st.Hydra(),
        "SP": st.Sprocket(selection="random"),
        "SPe": st.Sprocket(distance="euclidean", selection="random"),
    }
    chosen = [members[part] for part in name.split("-")]
    return st.EnsembleClassifier(chosen, lengths="pad", random_state=seed)


def eight_classifiers(sprocket):
    """The names of the paper's eight classifiers, with "SP" or "SPe" as their SPROCKET."""
    return ["MR", "HY", "MR-HY", "QUANT", sprocket, f"MR-{sprocket}", f"HY-{sprocket}", f"MR-HY-{sprocket}"]


def models_for_all_sets():
    """By name, what makes each model from a seed."""
    names = eight_classifiers("SP") + eight_classifiers("SPe")
    models = {name: partial(ensemble, name=name) for name in names}
    models["QUANT"] = lambda seed: st.QuantClassifier(lengths="pad", random_state=seed)
    models["paper's recipe"] = paper_recipe
    return models


def models_for_small_sets():
    """Likewise, for every variant of SPROCKET under each recipe."""
    variants = {}
    for distance in DISTANCES:
        for selection in SELECTIONS:
            variants[f"{distance} {selection}"] = {"distance": distance, "selection": selection}
    for name, mix in MIXES.items():
        variants[name] = {"distance": mix}
    for count in KERNELS:
        variants[f"{count} kernels"] = {"n_kernels": count}

    models = {}
    for recipe, make in RECIPES.items():
        for variant, params in variants.items():
            models[f"{recipe} {variant}"] = partial(make, **params)
    return models


MODELS_FOR_BURSTS = {
    "MiniRocket": lambda seed: st.MiniRocketClassifier(random_state=seed),
    "1-NN, Euclidean": lambda seed: st.NearestNeighborClassifier("euclidean"),
    "1-NN, DTW (10% band)": lambda seed: st.NearestNeighborClassifier("dtw", 0.1),
}


def is_small(data):
    cases, channels, length = data.X.shape
    work = (cases + len(data.X_test)) * channels * length**1.5
    return cases <= 600 and work <= 1e6


def run_models(results, set_name, data, models, seeds):
    for model_name, make in models.items():
        for seed in seeds:
            results.ensure((set_name, model_name, seed), partial(trial, make(seed), data))


def run(args, results):
    for name, data in data_sets(args):
        if data.is_regression():
            continue
        run_models(results, name, data, models_for_all_sets(), range(args.seeds))
        if data.is_plain() and is_small(data):
            run_models(results, name, data, models_for_small_sets(), range(args.small_seeds))
    for seed in range(3):
        train = st.datasets.make_bursts(random_state=2 * seed)
        test = st.datasets.make_bursts(random_state=2 * seed + 1)
        run_models(results, "bursts", DataSet(*train, *test), MODELS_FOR_BURSTS, [seed])


def summarise(means, names):
    """Mean accuracy, mean rank and total seconds of some models, over the sets that all of them ran on.

    The number of those sets comes second.
    """
    scores = means["score"][names].dropna()
    ranks = scores.round(9).rank(axis=1, ascending=False)
    seconds = means["seconds"].loc[scores.index, names]
    summary = pd.DataFrame({"accuracy": scores.mean(), "rank": ranks.mean(), "seconds": seconds.sum()})
    return summary, len(scores)


def accuracy_by_recipe(means, variant):
    return [f"{means['score', f'{recipe} {variant}'].mean():.3f}" for recipe in RECIPES]


def report_small_sets(means):
    def our_seconds(variant):
        return means["seconds", f"ours {variant}"].sum()

    sets = means["score", "ours msm random"].count()
    table(f"Distances and prototypes, {sets} small sets (paper / ours)", "distance", *SELECTIONS, "seconds")
    for distance in DISTANCES:
        cells = [" / ".join(accuracy_by_recipe(means, f"{distance} {selection}")) for selection in SELECTIONS]
        row(distance, *cells, our_seconds(f"{distance} random"))

    table(f"By mix, {sets} small sets", "mix", "paper", "ours", "seconds")
    for mix in MIXES:
        row(mix, *accuracy_by_recipe(means, mix), our_seconds(mix))

    table(f"By kernels, {sets} small sets", "kernels", "paper", "ours", "seconds")
    for count in KERNELS:
        variant = f"{count} kernels"
        row(count, *accuracy_by_recipe(means, variant), our_seconds(variant))


def report_eight_classifiers(means):
    for sprocket, distance in (("SP", "MSM"), ("SPe", "Euclidean")):
        summary, sets = summarise(means, eight_classifiers(sprocket))
        title = f"The eight classifiers with {distance} SPROCKET, {sets} sets"
        table(title, "model", "accuracy", "mean rank", "seconds")
        for name, (accuracy, rank, seconds) in summary.sort_values("rank").iterrows():
            row(name, f"{accuracy:.4f}", rank, seconds)


def report_paper_recipe(means, sets_path):
    """The CSV that names the sets may also hold the authors' figures for them."""
    scores = means["score"][["paper's recipe", "SP"]].dropna()
    if sets_path:
        published = pd.read_csv(sets_path, index_col=0)
        if "msm_run.sprocket" in published:
            scores = scores.join(published["msm_run.sprocket"].rename("the authors' figures"))
    table(f"The paper's recipe, {len(scores)} sets", *scores.columns)
    row(*(f"{score:.4f}" for score in scores.mean()))


def report_bursts(means):
    table("Bursts", "model", "accuracy", "seconds")
    for name in MODELS_FOR_BURSTS:
        row(name, means["score", name].mean(), means["seconds", name].mean())


def draw_accuracy_by_time(means, axes):
    summary, sets = summarise(means, list(models_for_all_sets()))
    markers = cycle("os^Dv")
    colours = cycle(f"C{index}" for index in range(7))
    for name, model in summary.sort_values("accuracy", ascending=False).iterrows():
        axes.plot(model["seconds"], model["accuracy"], next(markers), label=name, color=next(colours))
    axes.set(xlabel=f"seconds to fit and predict {sets} sets", ylabel="mean accuracy", xlim=0)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def draw_accuracy_by_kernels(means, axes):
    for recipe in RECIPES:
        accuracies = [means["score", f"{recipe} {count} kernels"].mean() for count in KERNELS]
        axes.plot(KERNELS, accuracies, "o-", label=recipe)
    axes.set(xscale="log", xlabel="kernels", ylabel="mean accuracy on the small sets")
    axes.legend(title="recipe", frameon=False)


def draw(means, path):
    figure, (left, right) = pyplot.subplots(1, 2, figsize=(11, 4), width_ratios=[4, 3], layout="constrained")
    draw_accuracy_by_time(means, left)
    draw_accuracy_by_kernels(means, right)
    figure.savefig(path, dpi=110)


def main():
    options = parser(__doc__, "results/paper.csv")
    options.add_argument("--small-seeds", type=int, default=3, help="seeds for the small sets")
    args = options.parse_args()
    results = Results(args.results)
    run(args, results)

    means = results.means()
    report_small_sets(means)
    report_eight_classifiers(means)
    report_paper_recipe(means, args.sets)
    report_bursts(means)
    draw(means, args.results.with_suffix(".png"))


if __name__ == "__main__":
    main()
