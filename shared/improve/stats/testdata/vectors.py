"""Computes the test vectors with SciPy: python vectors.py > vectors.jsonl"""

import json

import numpy as np
import scipy
from numpy.typing import NDArray
from scipy import stats

Values = NDArray[np.float64]


def p_value(values: Values) -> tuple[float, str]:
    """The one-sided sign-flip p-value, and how it was found."""
    moved = values[np.abs(values) > 1e-12]
    if len(set(np.abs(moved))) == 1:
        return stats.binomtest(int((moved > 0).sum()), len(moved), alternative="greater").pvalue, "binomial"
    listed = len(moved) <= 20
    # Scaled to whole numbers, so that sums which tie are equal in floating point too.
    whole = np.round(moved * 3e9)
    result = stats.permutation_test(
        (whole,), np.sum, permutation_type="samples", alternative="greater", vectorized=True,
        n_resamples=np.inf if listed else 500_000, batch=20_000, rng=1,
    )
    return result.pvalue, "listed" if listed else "sampled"


def vector(name: str, values: Values) -> str:
    p, method = p_value(values)
    interval = stats.bootstrap((values,), np.mean, method="percentile", n_resamples=100_000, rng=1).confidence_interval
    return json.dumps({
        "name": name, "scipy": scipy.__version__, "p": p, "method": method,
        "mean": values.mean(), "low": interval.low, "high": interval.high,
        "unseen": stats.binomtest(0, len(values), alternative="less").proportion_ci(0.95).high,
        "values": values.tolist(),
    })


def main() -> None:
    rng = np.random.default_rng(6)

    def passes(cases: int, repeats: int, gain: float) -> Values:
        rates = rng.uniform(0.2, 0.8, cases)
        return (rng.binomial(repeats, rates + gain) - rng.binomial(repeats, rates)) / repeats

    print(vector("pass or fail, one repeat", passes(59, 1, 0.2)))
    print(vector("pass or fail, no effect", passes(200, 1, 0)))
    print(vector("three repeats, few cases", passes(22, 3, 0.2)))
    print(vector("three repeats, many cases", passes(100, 3, 0.08)))
    print(vector("three repeats, a loss", passes(24, 3, -0.1)))
    print(vector("two decimals", rng.normal(0.05, 0.1, 16).round(2)))
    print(vector("no grid, few cases", rng.normal(0.05, 0.1, 14).round(7)))
    print(vector("no grid, many cases", rng.normal(0.025, 0.1, 80).round(7)))


if __name__ == "__main__":
    main()
