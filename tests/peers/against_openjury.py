"""1,000 random score tables and responses, in 50 random juries, through oj and through OpenJury."""

import logging
import random

from common import oj, same, write_json
from openjury import JuryConfig, OpenJury
from openjury.assertion_resolution import resolve_item_assertions
from openjury.assertions import evaluate_assertions, score_assertions
from openjury.batch_summary import aggregate_batch_results
from openjury.config import AgentResponse, AssertionConfig
from openjury.execution import EvaluationItem, ItemEvalResult
from openjury.scoring import JurorScore, ScoreAggregator

logging.disable()
random.seed(1)
WORDS = ["a", "B", "ß", "SS", "ﬁ", "fi", "Σ", "ς", "İ", "i", "é", "É", "😀", " ", "\n", "12", "K", "k", "."]
PATTERNS = [r"\d+", r"^a", r"b$", r"\bé", r"\w{3}", r"(?i)ss", r"[^\W\d]\s", r"k\Z", r"a.b", r"(a|B)\1", r"σ", r"(?P<x>i)\.?"]


def text(most):
    return "".join(random.choices(WORDS, k=random.randint(1, most)))


def assertion():
    kind, value = random.choice(
        [(kind, text(2)) for kind in ("contains", "not_contains", "equals", "not_equals", "starts_with", "ends_with")]
        + [(kind, [text(1), text(2)]) for kind in ("contains_any", "contains_all")]
        + [(kind, random.randint(0, 10)) for kind in ("min_length", "max_length")]
        + [("regex", random.choice(PATTERNS)), ("contains", "{{v}}")]
    )
    flags = {"case_sensitive": random.random() < 0.5, "required": random.random() < 0.3}
    return {"name": kind, "type": kind, "value": value, "weight": random.choice([0.5, 1, 3]), **flags}


def random_config():
    low, high = random.randint(0, 1), random.randint(2, 10)

    def weighted(prefix, **more):
        weights = [1] + random.choices([0, 0.3, 1, 2.5], k=random.randint(0, 4))
        return [{"name": f"{prefix}{i}", "weight": weight, **more} for i, weight in enumerate(weights)]

    return {
        "name": "random",
        "score_min": low,
        "score_scale": high,
        "llm_provider": {"provider": "openai_compatible", "model_name": "m", "api_key": "k", "base_url": "http://127.0.0.1:1"},
        "criteria": weighted("c", description="d"),
        "jurors": weighted("j"),
        "contested_threshold": 0.6123,
        "global_assertions": [assertion()],
        "assertion_profiles": {"p": {"checks": [assertion(), assertion()], "assertion_threshold": 0.4123}},
        "assertion_policy": {"quality_threshold": (low + high) / 2 + 0.0123},
    }


def random_record(config, number):
    def scores():
        return {c["name"]: random.randint(config["score_min"], config["score_scale"]) for c in config["criteria"]}

    return {
        "id": str(number),
        "response": text(random.choice([2, 12])),
        "variables": {"v": text(1)},
        "assertion_profile_ids": random.choice([[], ["p"]]),
        "assertions": [assertion() for _ in range(random.randint(0, 3))],
        "juror_scores": [
            {"juror_name": j["name"], "criterion_scores": scores(), "latency_ms": random.randint(1, 999)} for j in config["jurors"]
        ],
    }


def their_result(jury, record):
    """OpenJury's own engine, with its jurors replaced by the record's scores."""
    for juror, entry in zip(jury.jurors, record["juror_scores"]):
        score = JurorScore(juror.name, juror.config.weight, entry["criterion_scores"], {}, entry["latency_ms"])
        juror.evaluate = lambda *_, score=score, **__: score
    inline = [AssertionConfig(**check) for check in record["assertions"]]
    checks, for_assertions, for_quality = resolve_item_assertions(
        jury.config, profile_ids=record["assertion_profile_ids"], inline_assertions=inline, variables=record["variables"]
    )
    result = jury.score_existing_response(
        "q", AgentResponse(content=record["response"]), assertions=checks, assertion_threshold=for_assertions, quality_threshold=for_quality
    )
    assert score_assertions(evaluate_assertions(record["response"], checks))[0] == result.assertion_score
    return result


def compare_case(ours, theirs):
    for name, value in theirs.scored_metrics.model_dump(exclude={"custom"}).items():
        same(ours["scored_metrics"]["juror_harmonic_mean" if name == "harmonic_mean" else name], value, name)
    for name in ("composite_score", "normalized_composite_score", "assertion_score", "assertions_passed",
                 "assertion_threshold_met", "quality_passed", "passed", "contested"):
        same(ours[name], getattr(theirs, name), name)
    for criterion, figures in theirs.criteria_evaluations.items():
        for name in ("weighted_mean_score", "min_juror_score", "max_juror_score", "juror_agreement", "weight"):
            same(ours["criteria_evaluations"][criterion][name], getattr(figures, name), name)
    assert [(r["name"], r["passed"]) for r in ours["assertion_results"]] == [(r.name, r.passed) for r in theirs.assertion_results], ours


def compare_summary(ours, theirs):
    for name in ("mean_composite_score", "scored_item_count", "pass_rate", "passed_count", "mean_juror_agreement", "contested_count"):
        same(ours[name], getattr(theirs, name), name)
    for name in ("mean", "median", "p10", "min", "max"):
        same(ours["score_distribution"][name], getattr(theirs.score_distribution, name), name)
    assert [b["count"] for b in ours["score_distribution"]["histogram"]] == [b.count for b in theirs.score_distribution.histogram]
    for mine, other in zip(ours["criteria"], theirs.criteria, strict=True):
        for name in ("mean_score", "pass_rate", "mean_agreement", "min_score", "p10_score"):
            same(mine[name], getattr(other, name), name)
    for mine, other in zip(ours["jurors"], theirs.jurors, strict=True):
        same(mine["leniency"], other.scoring_tendency, "leniency")
        for name in ("mean_score", "failure_count", "mean_latency_ms"):
            same(mine[name], getattr(other, name), name)


for _ in range(50):
    config = random_config()
    write_json("jury.json", config)
    jury = OpenJury(JuryConfig.from_dict(config), parallel_execution=False)
    records = [random_record(config, number) for number in range(20)]
    run = oj("aggregate", "-c", "jury.json", records=oj("assert", "-c", "jury.json", records=records))
    results = [their_result(jury, record) for record in records]
    for ours, theirs in zip(run, results, strict=True):
        compare_case(ours, theirs)
        theirs.composite_score = round(theirs.composite_score, 10)  # so that 2.9999999999999996 is counted as 3
    items = [ItemEvalResult(EvaluationItem("q"), i, result) for i, result in enumerate(results)]
    summary = aggregate_batch_results(items, score_scale=config["score_scale"], score_min=config["score_min"])
    compare_summary(oj("report", "-f", "json", records=run)[0], summary)

    trials = [{**record, "id": "one", "trial": i + 1} for i, record in enumerate(records[:4])]
    audit = oj("aggregate", "-c", "jury.json", records=trials)[0]["consistency_result"]
    expected = ScoreAggregator.compute_consistency([result.composite_score for result in results[:4]])
    for name in ("score_mean", "score_std", "score_min", "score_max"):
        same(audit[name], getattr(expected, name), name)
print("1,000 cases and 50 summaries agree to 1e-9")
