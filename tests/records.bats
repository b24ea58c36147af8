#!/usr/bin/env bats
# What every command does with records, files and options.
load helpers

@test "fields that a stage does not own are copied byte for byte" {
    run -0 oj-assert <<<'{"id":"a","big":12345678901234567890.10, "e":"\u00e9\/","passed":true,"o":{"passed" : 1},"response":"r"}'
    [[ $output == '{"id":"a","big":12345678901234567890.10, "e":"\u00e9\/","o":{"passed" : 1},"response":"r","assertion_results"'* ]]
    [[ $(grep -o '"passed":' <<<"$output" | wc -l) == 1 ]]
}

@test "a byte-order mark, CRLF and blank lines are fine" {
    printf '\xef\xbb\xbf{"id":"a","response":"r"}\r\n\r\n  \n\xef\xbb\xbf{"id":"b","response":"r"}' >in
    run -0 oj-assert in
    holds_all 'map(.id) == ["a", "b"]'
}

@test "a line that is no object goes through every stage as an error record" {
    start_mock
    printf '%s\n' '{"id":"a","input":"x"}' '[1]' '{"a":tru}' $'{"a":"\xff"}' '{"id":"b","input":"y"}' >in
    run -3 --separate-stderr oj-fetch -e endpoints.json in
    said 'oj-fetch: in:3: not JSON'
    run -0 pipeline <<<"$output"
    holds_all 'map(.error.code) == [null, "invalid_json", "invalid_json", "invalid_json", null] and .[2].raw == "{\"a\":tru}"'
}

@test "pretty-printed JSON gets one message" {
    jq -n '{id: "a", response: "r"}' >in
    refused 'jq -c' oj-assert in
    [[ -z $output && $(oj-assert in 2>&1 | wc -l) == 1 ]]
    refused "jq -c '.[]'" oj-report <<<'[{"id":"a"}]'
}

@test "a record without an id gets one that does not depend on how its JSON is spelled" {
    run -0 oj-assert <<<$'{"input":"é","response":"r"}\n{"response":"r","prompt":"\\u00e9"}\n{"input":"é","response":"s"}'
    holds_all '.[1].id == .[0].id + "-2" and (.[2].id | length == 16) and .[2].id != .[0].id'
}

@test "every command has --help, --version and a page that names each option" {
    for command in "$OJ_BUILD"/bin/*; do
        name=${command##*/}
        run -0 "$command" --version
        printed "$name "
        refused 'unknown' "$command" --no-such-option x
        page=$(mandoc -Tascii -Owidth=400 "$ROOT/man/$name.1" "$ROOT/man/oj.7" | sed 's/.\x08//g')
        for option in $("$command" --help | sed -nE 's/^  (-., |    )(--[a-z-]+).*/\2/p'); do
            grep -qE -e "$option([^a-z-]|$)" <<<"$page" || { echo "$name.1 lacks $option" && false; }
        done
    done
}

@test "a full disk is exit 2" {
    start_mock
    sums 3 | pipeline >run
    for command in 'oj-cases -p x' 'oj-fetch -e endpoints.json run' 'oj-judge -c jury.json run' 'oj-assert run' \
        'oj-aggregate -c jury.json run' 'oj-report run' 'oj-gate run' 'oj-estimate run' 'oj-compare run run' \
        'oj-calibrate run' oj-synth 'oj-run -c jury.json -e endpoints.json -p x' 'oj-judge --help'; do
        refused 'No space left' bash -c "$command >/dev/full"
    done
}

@test "oversized input is refused within 256 MB" {
    sanitized && skip 'AddressSanitizer needs more address space'
    endless() { printf '%b' "$1" && tr '\0' "$2" </dev/zero; }
    capped() { endless "$1" "$2" | (ulimit -v 262144 && "${@:3}"); }
    refused 'stdin:1: longer than the limit of 32 MiB' capped '{"a":"' x oj-assert
    refused 'limit of 32 MiB' capped '[{"a":"' x oj-cases
    refused 'stdin:2: a row longer' capped 'id,prompt\n1,"' x oj-cases -f csv
    refused 'stdin:2: a row longer' capped 'id,prompt\n1' , oj-cases -f csv
    refused 'limit of 32 MiB' capped '' ' ' oj-assert -c -
    { printf '{"a":[' && yes 1, | head -n 10000000 | tr -d '\n' && echo '1]}'; } >wide
    run -3 --separate-stderr bash -c 'ulimit -v 262144 && oj-assert wide >/dev/null'
    said 'more than 2,000,000 values'
}

@test "a missing file stops a command before any work" {
    start_mock
    sums 1 >in
    refused 'absent: cannot open' oj-fetch -e endpoints.json in absent
    [[ $(mock_count requests) == 0 ]]
}

@test "messages mask terminal escapes" {
    printf 'id,prompt\n\033[2J,1\n\033[2J,2\n' >t.csv
    run -2 oj-cases t.csv
    [[ $output != *$'\033'* ]]
}

@test "an offline filter does not load libcurl" {
    for name in cases assert aggregate report gate estimate compare calibrate label synth; do
        run -0 ldd "$OJ_BUILD/bin/oj-$name"
        [[ $output != *libcurl* && $output != *sqlite* ]]
    done
}

@test "results do not depend on the locale" {
    localedef -i de_DE -f UTF-8 ./de_DE.UTF-8 2>/dev/null || skip 'no locale sources'
    synth() { oj-synth --n-points 2 --true-failure-rate 0.25 | oj-report -f csv; }
    [[ $(LOCPATH=$PWD LC_ALL=de_DE.UTF-8 synth) == "$(LC_ALL=C synth)" ]]
}
