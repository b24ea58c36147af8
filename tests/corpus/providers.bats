#!/usr/bin/env bats
# Replies recorded from real providers.
load ../helpers

BODIES=$OJ_CORPUS/provider-bodies

# Each recording, with the judge's failure code, and for a 200 the agent's: "-" for none.
EXPECTED='anthropic-bad-key.401.json bad_key
anthropic-context-length.400.json prompt_too_long
anthropic-model-not-found.404.json unknown_model
anthropic-ok.200.json unreadable_reply -
anthropic-redacted-thinking.200.json unreadable_reply -
anthropic-stream-schema.200.sse invalid_reply -
anthropic-stream-thinking.200.sse invalid_reply -
anthropic-thinking.200.json unreadable_reply -
azure-content-filter-fields.200.json unreadable_reply -
azure-rate-limit.429.json rate_limited
deepseek-reasoning-content.200.json unreadable_reply -
gemini-compat-ok.200.json unreadable_reply -
gemini-native-bad-key.400.json bad_key
gemini-native-quota.429.json rate_limited
ollama-cloud-bad-key.401.json bad_key
ollama-cloud-prompted-json.200.json unreadable_reply -
ollama-cloud-stream.200.sse invalid_reply -
ollama-json-schema.200.json unreadable_reply -
openai-bad-key.401.json bad_key
openai-context-length.400.json prompt_too_long
openai-json-schema.200.json unreadable_reply -
openai-model-not-found.404.json unknown_model
openai-ok.200.json unreadable_reply -
openai-stream.200.sse invalid_reply -
openai-system-role-unsupported.400.json bad_request
openai-tool-call-null-content.200.json unreadable_reply missing_response
openrouter-bad-key.401.json bad_key
openrouter-context-length.400.json prompt_too_long
openrouter-finish-length.200.json truncated -
openrouter-ok.200.json unreadable_reply -
openrouter-rate-limit.429.json rate_limited
openrouter-stream-error-midway.200.sse invalid_reply bad_request
openrouter-stream-reasoning.200.sse invalid_reply -'

replay() {
    local status=${2%.*}
    serve "{\"file\": \"$1\", \"status\": ${status##*.}}"
    edit solo.json '.max_retries = 0'
    [[ $2 != anthropic* ]] || edit solo.json '.llm_provider.provider = "anthropic"'
}

@test "every recording is listed here" {
    jq -r .file "$BODIES/index.ndjson" | LC_ALL=C sort | cmp - <(cut -d' ' -f1 <<<"$EXPECTED")
}

@test "no recording is taken for a verdict, and each failure has its code" {
    while read -r name code _; do
        replay "$BODIES/$name" "$name"
        run -3 --separate-stderr oj-judge -c solo.json case.ndjson
        holds ".juror_scores == [] and .juror_failures[0].code == \"$code\""
        [[ $name != *system-role* ]] || holds_all 'map(.body.messages[0].role) == ["system", "user"]' requests.ndjson
    done <<<"$EXPECTED"
}

@test "with a verdict as its text, every finished reply is read, and its tokens counted" {
    grep -E 'json unreadable_reply -' <<<"$EXPECTED" | while read -r name _; do
        jq '(.choices[]?.message.content, (.content[]? | select(.type == "text").text)) = "{\"scores\": {\"a\": 4, \"b\": 2}}"' "$BODIES/$name" >reply
        replay reply "$name"
        run -0 oj-judge -c solo.json case.ndjson
        holds ".juror_scores[0] | .criterion_scores == {a: 4, b: 2} and .usage.completion_tokens == $(jq '.usage | .completion_tokens // .output_tokens' reply)"
    done
}

@test "as an agent's reply, each gives the text that jq finds in it" {
    grep 200 <<<"$EXPECTED" | while read -r name _ code; do
        replay "$BODIES/$name" "$name"
        case $name in
        anthropic*sse) path=delta.text ;;
        anthropic*) path=content.$(jq '.content | length - 1' "$BODIES/$name").text ;;
        *sse) path=choices.0.delta.content ;;
        *) path=choices.0.message.content ;;
        esac
        edit agent.json ".response_path = \"$path\" | .stream = (\"$name\" | endswith(\"sse\"))"
        text=$(if [[ $name == *sse ]]; then sed -n 's/^data: {/{/p'; else cat; fi <"$BODIES/$name" |
            jq -s "map(getpath(\"$path\" | split(\".\") | map(tonumber? // .)) // \"\") | add")
        run --separate-stderr oj-fetch -e agent.json case.ndjson
        if [[ $code == - ]]; then holds ".response == $text"; else holds ".error.code == \"$code\""; fi
    done
}
