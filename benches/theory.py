"""The effective dimension of ROCKET's 10,000 PPV features over archive sets, and `explain`'s time."""

from functools import partial

import numpy as np
import sprocket_ts as st
from archive import data_sets, parser
from harness import row, seconds, table, walks


def report_effective_dimensions(args):
    dimensions = []
    for _, data in data_sets(args):
        if data.is_regression():
            continue
        features = st.Rocket(lengths="pad", random_state=0).fit_transform(data.X)
        ppv = features[:, ::2]
        dimensions.append(st.inspection.effective_dimension(ppv))
    title = f"Components of {len(dimensions)} training sets"
    table(title, "variance", "least", "quartile", "median", "quartile", "most")
    for variance, components in zip(("90%", "95%"), np.transpose(dimensions), strict=True):
        row(variance, *np.percentile(components, [0, 25, 50, 75, 100], method="nearest"))


def time_explain():
    X = walks(200, 6, 100)
    model = st.SprocketClassifier(random_state=0).fit(X, np.arange(200) % 4)
    taken = seconds(partial(st.inspection.explain, model, X[0]))
    print(f"\nexplain on 6 x 100: {taken:.2f} s")


def main():
    args = parser(__doc__, "results/theory.csv").parse_args()
    report_effective_dimensions(args)
    time_explain()


if __name__ == "__main__":
    main()
