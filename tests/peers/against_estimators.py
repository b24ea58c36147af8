"""oj-estimate beside judgy and ppi-python, and the coverage grid beside Lang and Reiczigel's interval."""

import itertools
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from common import aggregated, oj, rating_sets, same

rng = np.random.default_rng(1)
Z = 1.959963984540054


def judgy():
    from judgy import estimate_success_rate

    equal = refused = 0
    while equal < 1000:
        labels = rng.random(rng.integers(4, 200)) < rng.uniform(0.2, 0.8)
        predictions = labels == (rng.random(len(labels)) < rng.uniform(0.5, 1))
        lists = [values.astype(int) for values in (labels, predictions, rng.random(rng.integers(1, 500)) < rng.random())]
        flags = itertools.chain(*zip(("--test-labels", "--test-preds", "--unlabeled-preds"), (",".join(map(str, v)) for v in lists)))
        ours = oj("estimate", *flags, "-f", "json", "--bootstrap-iterations", 2000, statuses=[0, 2])
        try:
            theirs = estimate_success_rate(*lists, bootstrap_iterations=30)[0]
        except ValueError:
            assert not ours
            continue
        if ours:
            same(ours[0]["estimate"], theirs, "estimate")
        else:  # the labels do not fit, and judgy's estimate is clipped
            assert theirs in (0, 1)
        equal += bool(ours)
        refused += not ours
    print(f"{equal} estimates equal judgy's; {refused} more were refused where judgy clips to 0 or 1")


def ratings(draws=1000):
    from ppi_py import ppi_mean_ci

    for (name, items, jury), widest in zip(rating_sets(), (0.145, 0.180)):
        run = [{key: record[key] for key in ("passed", "composite_score")} for record in aggregated(items, jury)]
        x, y = np.array([r["composite_score"] for r in run]), np.array([item["label"] for item in items], dtype=float)
        for size in (30, 100):
            samples = [rng.permutation(len(run)) for _ in range(draws)]

            def estimate(order):
                labelled = [{**run[i], "label": y[i], "label_sampling": "random"} for i in order[:size]]
                [found] = oj("estimate", records=labelled + [run[i] for i in order[size:]])
                return found["lower"], found["upper"]

            with ThreadPoolExecutor(2) as pool:
                ours = np.array(list(pool.map(estimate, samples)))
            theirs = np.array([np.ravel(ppi_mean_ci(y[o[:size]], x[o[:size]], x[o[size:]], alpha=0.05)) for o in samples])
            covered, their_covered = (np.mean((ends[:, 0] <= y.mean()) & (y.mean() <= ends[:, 1])) for ends in (ours, theirs))
            width, their_width = np.diff(ours).mean(), np.diff(theirs).mean()
            print(f"{name}, {size} labels: coverage {covered:.3f}, width {width:.4f}; ppi-python {their_covered:.3f}, {their_width:.4f}")
            assert covered >= 0.94 and (size < 100 or width <= min(widest, 1.05 * their_width))


def lang_reiczigel_width(rate, tpr, tnr, labels, unlabelled):
    """The mean width of the interval of Lang and Reiczigel (2014), by simulation."""
    m, n = labels + 2, unlabelled + Z**2
    se, sp = ((rng.binomial(labels, share, 2000) + 1) / m for share in (tpr, tnr))
    p = (rng.binomial(unlabelled, rate * tpr + (1 - rate) * (1 - tnr), 2000) + Z**2 / 2) / n
    se, sp, p = (values[se + sp > 1 + 1e-9] for values in (se, sp, p))
    theta = (p + sp - 1) / (se + sp - 1)
    of_se, of_sp = se * (1 - se) / m, sp * (1 - sp) / m
    centre = theta + 2 * Z**2 * (theta * of_se - (1 - theta) * of_sp)
    half = Z * np.sqrt(p * (1 - p) / n + theta**2 * of_se + (1 - theta) ** 2 * of_sp) / (se + sp - 1)
    return np.mean(np.clip(centre + half, 0, 1) - np.clip(centre - half, 0, 1))


def grid():
    judges = [(0.95, 0.9), (0.9, 0.7), (0.75, 0.75), (0.99, 0.97)]
    for method, sizes, least in (("rogan-gladen", (15, 50, 200), 0.91), ("ppi", (15,), 0.92)):
        cells = [(r, *j, m, n) for r, j, m, n in itertools.product((0.1, 0.5, 0.8, 0.95), judges, sizes, (100, 1000, 20000))]

        def simulate(cell):
            rate, tpr, tnr, labels, unlabelled = cell
            return oj("synth", "--method", method, "--true-failure-rate", 1 - rate, "--tpr-range", tpr, "--tnr-range", tnr,
                      "--n-test-positive", labels, "--n-test-negative", labels, "--n-unlabeled", unlabelled,
                      "--replicates", 2000, "--seed", cells.index(cell))[0]

        with ThreadPoolExecutor(2) as pool:
            results = list(pool.map(simulate, cells))
        coverage, width, refused = (np.array([r[key] for r in results]) for key in ("coverage", "mean_width", "refused"))
        print(f"{method}: {len(cells)} cells, coverage {coverage.mean():.4f}, worst {coverage.min():.4f}, "
              f"width {width.mean():.4f}, refused {refused.mean() / 2000:.4f}")
        assert coverage.mean() >= 0.945 and coverage.min() >= least
        if method == "rogan-gladen":
            reference = np.mean([lang_reiczigel_width(*cell) for cell in cells])
            print(f"Lang-Reiczigel: width {reference:.4f}")
            assert width.mean() <= 1.05 * reference


{"judgy": judgy, "ratings": ratings, "grid": grid}[sys.argv[1]]()
