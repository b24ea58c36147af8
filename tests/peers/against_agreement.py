"""oj-calibrate on the public ratings, beside krippendorff and scikit-learn."""

import json
import random
import subprocess
import sys

import krippendorff
import numpy as np
from common import aggregated, judged, oj, rating_sets, same
from sklearn.metrics import balanced_accuracy_score, cohen_kappa_score, roc_auc_score

random.seed(1)


def table(records, jury):
    scores = [{entry["juror_name"]: entry["criterion_scores"]["quality"] for entry in r["juror_scores"]} for r in records]
    return np.array([[row.get(juror["name"], np.nan) for row in scores] for juror in jury["jurors"]])


def compare_accuracy(ours, labels, scores, threshold):
    known = ~np.isnan(scores)
    same(ours["kappa"], cohen_kappa_score(labels[known], scores[known] >= threshold), "kappa")
    same(ours["auc"], roc_auc_score(labels[known], scores[known]), "auc")


def figures():
    for name, whole, jury in rating_sets():
        for removed in (0, 0.3):
            items = [{**item, "judges": {k: v for k, v in item["judges"].items() if random.random() >= removed}} for item in whole]
            items = [item for item in items if item["judges"]]
            published = judged(items, jury, clip=False)
            alpha = krippendorff.alpha(table(published, jury), level_of_measurement="interval")
            same(oj("calibrate", records=published)[0]["alpha"], alpha, "alpha")

            run = [{**record, "label": item["label"]} for record, item in zip(aggregated(items, jury), items)]
            [ours] = oj("calibrate", "-c", "jury.json", records=run)
            scores, labels = table(run, jury), np.array([item["label"] for item in items])
            same(ours["criteria"][0]["alpha"], krippendorff.alpha(scores, level_of_measurement="interval"), "alpha")
            for found, row in zip([ours["jury"], *ours["jurors"]], [np.nanmean(scores, axis=0).round(10), *scores], strict=True):
                compare_accuracy(found, labels, row, jury["assertion_policy"]["quality_threshold"])
            print(f"{name}, {removed:.0%} removed: alpha {alpha:.4f}, kappa {ours['jury']['kappa']:.4f}, "
                  f"AUC {ours['jury']['auc']:.4f}, {ours['effective_votes_on_errors']:.2f} independent votes")


def suggest():
    for (name, items, jury), least in zip(rating_sets(), (-0.005, 0.005)):
        run = [{**record, "label": item["label"]} for record, item in zip(aggregated(items, jury), items)]
        scores, labels = table(run, jury), np.array([item["label"] for item in items])

        def accuracy(config, rest):
            weights = np.array([[juror.get("weight", 1)] for juror in config["jurors"]]) * ~np.isnan(scores)
            composite = (np.nan_to_num(scores) * weights).sum(axis=0) / weights.sum(axis=0)
            return balanced_accuracy_score(labels[rest], composite[rest].round(10) >= config["assertion_policy"]["quality_threshold"])

        gains, reported = [], []
        for _ in range(100):
            order = random.sample(range(len(run)), len(run))
            sample = [run[i] for i in order[:150]]
            command = ["oj-calibrate", "-q", "-c", "jury.json", "--suggest"]
            tuned = json.loads(subprocess.check_output(command, input="\n".join(map(json.dumps, sample)), text=True))
            gains.append(accuracy(tuned, order[150:]) - accuracy(jury, order[150:]))
            reported.append(oj("calibrate", "-c", "jury.json", records=sample)[0]["suggestion"]["gain"])
        gap = np.abs(np.subtract(gains, reported)).mean()
        print(f"{name}: held-out gain {100 * np.mean(gains):+.2f} points, reported {100 * np.mean(reported):+.2f}, mean distance {100 * gap:.2f}")
        assert np.mean(gains) >= least and abs(np.mean(reported) - np.mean(gains)) <= 0.03


{"figures": figures, "suggest": suggest}[sys.argv[1]]()
