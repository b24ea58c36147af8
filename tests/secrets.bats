#!/usr/bin/env bats
# shellcheck disable=SC2016 # ${VAR} in single quotes is the data under test
load helpers

export SOME_KEY=sk-0123456789abcdefghij

@test "a key that the judge echoes is in no record, message, log or cache" {
    serve '{"when": "c0 ", "status": 400, "body": {"error": {"message": "bad @AUTH@"}}}' \
        "{\"when\": \"c1 \", \"status\": 400, \"body\": \"$(printf 'x%.0s' {1..370}) @AUTH@\"}" \
        '{"content": "{\"scores\": {\"a\": {\"explanation\": \"I saw @AUTH@\", \"score\": 4}, \"b\": 2}}"}'
    edit solo.json '.llm_provider.api_key = "${SOME_KEY}"'
    sums 3 | jq -c '.response = .id + " "' | oj-judge -v -c solo.json --cache kept >out 2>err || true
    holds_all '.[2].juror_scores[0].criterion_explanations.a == "I saw Bearer [hidden]"' out
    run -1 grep -a 'sk-0' out err kept
}

@test "an agent's credentials are hidden too, wherever they were given" {
    serve "{\"content\": \"@AUTH@ $SOME_KEY-query\"}"
    edit agent.json 'del(.alias) | .url += "?api_key=${SOME_KEY}-query" | .headers.Authorization = "Bearer written-out-0123456789"'
    oj-fetch -v -e agent.json --cache kept case.ndjson >out 2>err
    holds '.response | startswith("Bearer [hidden] [hidden]")' out
    run -1 grep -aE 'sk-0|written-out' out err kept
}

@test "a short key is hidden in messages, but is an ordinary word in explanations" {
    serve '{"when": "c0 ", "status": 400, "body": "no such key: ollama"}' \
        '{"content": "{\"scores\": {\"a\": {\"explanation\": \"it runs ollama\", \"score\": 4}, \"b\": 2}}"}'
    edit solo.json '.llm_provider.api_key = "ollama"'
    run -3 --separate-stderr oj-judge -c solo.json < <(sums 2 | jq -c '.response = .id + " "')
    holds_all '(.[0].juror_failures[0].message | endswith("key: [hidden]")) and .[1].juror_scores[0].criterion_explanations.a == "it runs ollama"'
}

@test "no value can add a header line" {
    serve "$VERDICT"
    edit solo.json '.llm_provider.api_key = "${SOME_KEY}"'
    SOME_KEY=$'a\r\nX-Added: b' refused 'holds a line break' oj-judge -c solo.json case.ndjson
    edit agent.json '.url += "/${SOME_KEY}"'
    SOME_KEY=$'a HTTP/1.1\r\nX-Added: b' refused 'must be a URL' oj-fetch -e agent.json case.ndjson
    requested 0
}

@test "TLS is verified" {
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test \
        -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem 2>/dev/null
    cat key.pem cert.pem >both.pem
    CERTIFICATE=both.pem serve "$VERDICT"
    run -3 --separate-stderr oj-judge -c solo.json case.ndjson
    holds '.juror_failures[0].code == "tls_error"'
    requested 0
    CURL_CA_BUNDLE=cert.pem run -0 oj-judge -c solo.json case.ndjson
}
