"""The official clients against oj-mock, and their requests beside oj-judge's."""

import contextlib
import json
import sys

import anthropic
import openai
from common import oj, write_json

MOCK, RECORDER = sys.argv[1:]
QUESTION = [{"role": "user", "content": "What is 2 + 2?"}]
CASE = {"input": "q", "response": "r"}


def clients(url):
    # With strict validation, a reply that does not fit the client's types is an error.
    options = {"api_key": "k", "max_retries": 0, "_strict_response_validation": True}
    return openai.OpenAI(base_url=f"{url}/v1", **options), anthropic.Anthropic(base_url=url, **options)


def check_openai(client, verdict_request):
    text = client.chat.completions.create(model="m", messages=QUESTION).choices[0].message.content
    chunks = client.chat.completions.create(model="m", messages=QUESTION, stream=True)
    assert text.startswith("The sum of 2 + 2") and "".join(c.choices[0].delta.content or "" for c in chunks) == text
    line = {"custom_id": "a", "method": "POST", "url": "/v1/chat/completions", "body": verdict_request}
    file = client.files.create(file=("in.jsonl", json.dumps(line).encode()), purpose="batch")
    batch = client.batches.create(input_file_id=file.id, endpoint="/v1/chat/completions", completion_window="24h")
    result = json.loads(client.files.content(client.batches.retrieve(batch.id).output_file_id).text)
    reply = openai.types.chat.ChatCompletion.model_validate(result["response"]["body"])
    assert result["custom_id"] == "a" and set(json.loads(reply.choices[0].message.content)["scores"]) == {"a"}


def check_anthropic(client, verdict_request):
    request = {"model": "m", "max_tokens": 99, "messages": QUESTION}
    text = client.messages.create(**request).content[0].text
    with client.messages.stream(**request) as stream:
        assert text.startswith("The sum of 2 + 2") and stream.get_final_text() == text
    batch = client.messages.batches.create(requests=[{"custom_id": "a", "params": verdict_request}])
    assert client.messages.batches.retrieve(batch.id).processing_status == "ended"
    [entry] = client.messages.batches.results(batch.id)
    assert entry.custom_id == "a" and set(json.loads(entry.result.message.content[0].text)["scores"]) == {"a"}


def recorded():
    with open("requests.ndjson", encoding="utf-8") as log:
        return json.loads(log.readlines()[-1])


def compare_requests(provider, url, send):
    settings = {"provider": provider, "model_name": "m", "api_key": "k", "base_url": url}
    write_json("jury.json", {"llm_provider": settings, "criteria": [{"name": "a"}], "jurors": [{"name": "j"}]})
    oj("judge", "-c", "jury.json", records=[CASE], statuses=[3])
    ours = recorded()
    # Passed as keywords, a field that the client does not know is a TypeError.
    fields = {name: value for name, value in ours["body"].items() if name != "temperature"}
    with contextlib.suppress(openai.BadRequestError, anthropic.BadRequestError):
        send(**fields, extra_body={"temperature": ours["body"]["temperature"]})
    theirs = recorded()
    assert theirs["time"] > ours["time"] and (ours["path"], ours["body"]) == (theirs["path"], theirs["body"])
    for name in ("authorization", "x-api-key", "anthropic-version", "content-type", "accept"):
        assert ours["headers"].get(name) == theirs["headers"].get(name), name
    return ours["body"]


to_openai, to_anthropic = clients(RECORDER)
bodies = [
    compare_requests("openai_compatible", f"{RECORDER}/v1", to_openai.chat.completions.create),
    compare_requests("anthropic", RECORDER, to_anthropic.messages.create),
]
for check, client, body in zip((check_openai, check_anthropic), clients(MOCK), bodies):
    check(client, body)
print(f"openai {openai.__version__} and anthropic {anthropic.__version__}: replies, streams and batches")
