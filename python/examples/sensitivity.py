"""Estimates with SALib how much each of three parameters contributes to the drift of the built-in random walkers.

The drift is proportional to stride * (right - 0.25), and `tail` does not affect this walk. So over these bounds the
first two each have a first-order index of 3/7 and a total index of 4/7, and both of the third's are 0.
"""

import pandas as pd
from SALib.analyze.sobol import analyze
from SALib.sample.sobol import sample

import teem

PROBLEM = {"num_vars": 3, "names": ["stride", "right", "tail"], "bounds": [[0, 2], [0.25, 1], [1, 3]]}


def compute_indices(sample_count: int) -> pd.DataFrame:
    """Returns the first-order (`S1`) and total (`ST`) Sobol index of each parameter, from 5 * `sample_count` runs."""
    design = pd.DataFrame(sample(PROBLEM, sample_count, calc_second_order=False, seed=1), columns=PROBLEM["names"])
    results = teem.run_sweep("walkers", design=design, steps=5, preset="uniform", size=(8, 8), params={"agents": 200})
    indices = analyze(PROBLEM, results["drift_x"].to_numpy(), calc_second_order=False, seed=1)
    return pd.DataFrame(dict(indices), index=PROBLEM["names"])


if __name__ == "__main__":
    print(compute_indices(512).round(3))
