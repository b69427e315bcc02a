"""The effective dimension of ROCKET's 10,000 PPV features over archive sets, and `explain`'s time."""

import numpy as np
import sprocket_ts as st
from archive import data_sets, parser
from harness import row, seconds, table, walks


def main():
    counts = []
    for _, (X, y, *_) in data_sets(parser(__doc__, "results/theory.csv").parse_args()):
        if y.dtype.kind != "f":
            counts.append(
                st.inspection.effective_dimension(st.Rocket(random_state=0).fit_transform(X)[:, ::2])
            )
    table(
        f"Components of {len(counts)} training sets",
        "variance",
        "least",
        "quartile",
        "median",
        "quartile",
        "most",
    )
    for share, column in zip(("90%", "95%"), np.transpose(counts), strict=True):
        row(share, *np.percentile(column, [0, 25, 50, 75, 100], method="nearest"))

    X = walks(200, 6, 100)
    model = st.SprocketClassifier(random_state=0).fit(X, np.arange(200) % 4)
    print(f"\nexplain on 6 x 100: {seconds(lambda: st.inspection.explain(model, X[0])):.2f} s")


if __name__ == "__main__":
    main()
