import json
import os
import subprocess


def oj(command, *arguments, records=(), statuses=(0,)):
    """Runs a command on these records, and returns the records it writes."""
    text = "".join(json.dumps(record) + "\n" for record in records)
    done = subprocess.run([f"oj-{command}", *map(str, arguments)], input=text, capture_output=True, encoding="utf-8")
    assert done.returncode in statuses, done.stderr
    return [json.loads(line) for line in done.stdout.split("\n") if line]


def write_json(path, value):
    with open(path, "w", encoding="utf-8") as file:
        json.dump(value, file)


def same(ours, theirs, what):
    assert abs(ours - theirs) <= 1e-9, f"{what}: {ours} != {theirs}"


def rating_sets():
    """Each public set: its name, its items, the score at which people pass one, and a jury for it."""
    for name, passes_at, low, high, threshold in (("nq301", 1, 0, 1, 0.5), ("hanna-relevance", 3, 1, 5, 3)):
        with open(f"{os.environ['OJ_CORPUS']}/ratings/{name}/ratings.ndjson", encoding="utf-8") as file:
            items = [json.loads(line) for line in file]
        for item in items:
            item["label"] = item["human"] >= passes_at
        jury = {
            "score_min": low,
            "score_scale": high,
            "criteria": [{"name": "quality"}],
            "jurors": [{"name": judge} for judge in items[0]["judges"]],
            "assertion_policy": {"quality_threshold": threshold},
        }
        yield name, items, jury


def judged(items, jury, clip=True):
    """The items as judged records. A few published scores lie off the scale."""

    def entry(judge, score):
        score = min(max(score, jury["score_min"]), jury["score_scale"]) if clip else score
        return {"juror_name": judge, "criterion_scores": {"quality": score}}

    return [{"id": item["id"], "juror_scores": [entry(*pair) for pair in item["judges"].items()]} for item in items]


def aggregated(items, jury):
    write_json("jury.json", jury)
    return oj("aggregate", "-c", "jury.json", "--allow-partial", records=judged(items, jury))
