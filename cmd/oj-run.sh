#!/usr/bin/env bash
# The usual pipeline behind the flags of OpenJury's run and batch-eval.
set -u

usage() {
    cat <<'EOF'
usage: oj-run [run | batch-eval] -c FILE -e FILE [OPTION]...
Fetch, judge, check and aggregate cases, and show the result.

  -c, --config FILE           the jury config (default $OJ_CONFIG)
  -e, --endpoints-config FILE the agent's endpoints
      --exec COMMAND          ask this local program instead
      --allow-case-endpoints  use a case's own endpoints
  -p, --prompt TEXT           a case with this input; may be repeated
  -i, --input FILE            a dataset (default: the one in the config)
  -P, --prompts-file FILE     the same
      --map FIELD=NAME        fill a field from this column or path
      --encoding NAME         the dataset's encoding, if it is not UTF-8
  -n, --limit N               stop after N cases
      --references TEXT       references for cases without their own
      --case-rules TEXT       rules for cases without their own
      --trials N              ask the agent N times for each case
      --consistency-trials N  ask it N more times than once
  -j, --jobs N                requests in flight at each stage (default 16)
  -w, --workers N             cases in flight
      --rate N                start at most N requests a minute at each stage
      --timeout SECONDS       give up on a try after this long
      --threshold X           the composite score that passes
      --allow-partial         decide on the jurors that answered
      --until-decided         skip jurors that could not change the verdict
      --batch                 judge through the batch interfaces
      --poll SECONDS          the longest pause between looks at a batch
      --max-calls N           make at most N judge calls
      --max-cost X            start no judge call that would take the cost past X
      --max-errors N|P%       tolerate this many failed records at each stage
      --cache FILE            keep the judges' replies here, and reuse them
  -f, --format FORMAT         json for the records, or a format of oj-report
  -o, --output FILE           write here, and keep a journal beside it meanwhile
      --resume                go on from the journal
      --restart               throw the journal away
      --summary-output FILE   also write the summary record here
  -v, --verbose               report every try
  -q, --quiet                 no notices or progress
  -h, --help                  show this help
      --version               show the version

See oj-run(1) and oj(7).
EOF
}

say() {
    printf 'oj-run: %s\n' "${1//[[:cntrl:]]/?}" >&2
}

die() {
    say "$1"
    exit 2
}

whole_number() {
    [[ $2 =~ ^[0-9]{1,9}$ ]] || die "$1 takes a whole number, not '$2'"
}

cases=() fetch=() judge=() check=(--quiet) aggregate=() sources=()
config=${OJ_CONFIG:-} cache=${OJ_CACHE:-} agent='' mode='' format='' output='' summary='' journal_use=''

take_value() {
    case $1 in
    -c | --config) config=$2 ;;
    -e | --endpoints-config | --exec) fetch+=("$1" "$2") agent=yes ;;
    --trials) fetch+=("$1" "$2") ;;
    -p | --prompt) sources+=(--prompt "$2") ;;
    -i | --input | -P | --prompts-file) [[ $2 == -?* ]] && sources+=("./$2") || sources+=("$2") ;;
    -n | --limit | --map | --encoding | --references | --case-rules) cases+=("$1" "$2") ;;
    --consistency-trials) whole_number "$@" && { ((10#$2 == 0)) || fetch+=(--trials $((10#$2 + 1))); } ;;
    -w | --workers) whole_number "$@" && fetch+=(--jobs "$2") judge+=(--jobs $((5 * 10#$2))) ;;
    -j | --jobs | --rate | --timeout) fetch+=("$1" "$2") judge+=("$1" "$2") ;;
    --threshold) judge+=("$1" "$2") aggregate+=("$1" "$2") ;;
    --max-calls | --max-cost | --poll) judge+=("$1" "$2") ;;
    --max-errors) cases+=("$@") fetch+=("$@") judge+=("$@") check+=("$@") aggregate+=("$@") ;;
    --cache) cache=$2 ;;
    -f | --format) format=$2 ;;
    -o | --output) output=$2 ;;
    --summary-output) summary=$2 ;;
    *) die "unknown option '$1'; see --help" ;;
    esac
}

read_options() {
    case ${1:-} in run | batch-eval) mode=$1 && shift ;; esac
    while (($#)); do
        case $1 in
        -h | --help) usage && exit ;;
        --version) echo 'oj-run @VERSION@' && exit ;;
        --allow-case-endpoints) fetch+=("$1") agent=yes ;;
        --until-decided | --batch) judge+=("$1") ;;
        --allow-partial) aggregate+=("$1") ;;
        --resume | --restart) journal_use=$1 ;;
        -v | --verbose) fetch+=("$1") judge+=("$1") ;;
        -q | --quiet) cases+=("$1") fetch+=("$1") judge+=("$1") aggregate+=("$1") ;;
        --*=*) take_value "${1%%=*}" "${1#*=}" ;;
        -[!-]?*) take_value "${1:0:2}" "${1:2}" ;;
        -?*)
            (($# > 1)) || die "'$1' is unknown or needs a value; see --help"
            take_value "$1" "$2"
            shift
            ;;
        *) take_value --input "$1" ;;
        esac
        shift
    done
    [[ $config ]] || die "no jury config; name one with -c FILE or \$OJ_CONFIG"
    [[ $output || ! $journal_use ]] || die "$journal_use needs -o FILE"
    ((${#sources[@]})) || sources=(--config "$config")
}

choose_format() {
    if [[ ! $format ]]; then
        case $mode:${output,,} in
        batch-eval:*) format=json ;;
        *.html) format=html ;;
        *.md) format=markdown ;;
        *.xml) format=junit ;;
        *.csv) format=csv ;;
        run:* | *: | *.txt) format=text ;;
        *) format=json ;;
        esac
    fi
    [[ $format =~ ^(text|json|csv|markdown|junit|html)$ ]] || die "unknown format '$format'; see --help"
}

make_parent() {
    [[ $1 != ?*/* || -d ${1%/*} ]] || mkdir -p -- "${1%/*}" || exit 2
}

remove_journal() {
    rm -f -- "$journal" "$journal-wal" "$journal-shm"
}

# The records gather in FILE.part, which is there only while a run is unfinished.
prepare_journal() {
    journal=$output.journal records=$output.part
    [[ ! -d $output ]] || die "$output is a directory"
    local unfinished='' lock
    [[ ! -e $journal || ! -e $records ]] || unfinished=yes
    make_parent "$output"
    # The stages inherit the lock, and those of a killed run take a moment to follow it.
    exec {lock}>>"$records" || exit 2
    flock -w 6 "$lock" || die "another oj-run is writing to $output"
    if [[ $unfinished && ! $journal_use ]]; then
        die "$journal is from a run that did not finish; go on with --resume, or start again with --restart"
    fi
    [[ $journal_use != --resume || -e $journal ]] || say "there is no $journal to resume from; starting afresh"
    [[ $journal_use == --resume || ! -e $journal ]] || remove_journal
    fetch+=(--cache "$journal")
    cache=${cache:-$journal}
}

# A stage that could not do its job outranks one that failed on some records. One that died of a
# closed pipe was only following a later stage.
note_status() {
    case $1 in
    0) ;;
    3) ((status)) || status=3 ;;
    141) ((status && status != 3)) || status=2 ;;
    *) status=$1 ;;
    esac
}

# Each stage is a job of its own, so that a signal can be passed on and every status collected.
run_stages() {
    # The stages that spend must not outlive this script, even after kill -9.
    local pids=() pid results=1 stage=(setpriv --pdeathsig TERM) first=(oj-fetch -c "$config" "${fetch[@]}")
    [[ $agent ]] || first=(cat)
    [[ $streaming ]] || exec {results}>"$records" || exit 2
    mkfifo "$work"/{1,2,3} || exit 2
    trap 'signal=INT; kill "${pids[@]}" 2>/dev/null' INT
    trap 'signal=TERM; kill "${pids[@]}" 2>/dev/null' TERM HUP
    "${stage[@]}" "${first[@]}" "$work/cases" >"$work/1" &
    pids+=($!)
    "${stage[@]}" oj-judge -c "$config" "${judge[@]}" ${cache:+--cache "$cache"} <"$work/1" >"$work/2" &
    pids+=($!)
    oj-assert -c "$config" "${check[@]}" <"$work/2" >"$work/3" &
    pids+=($!)
    oj-aggregate -c "$config" "${aggregate[@]}" <"$work/3" >&"$results" &
    pids+=($!)
    for pid in "${pids[@]}"; do
        wait "$pid"
        note_status $?
    done 2>/dev/null
    wait
    trap - INT TERM HUP
}

write_results() {
    [[ ! $summary ]] || oj-report -f json -- "$records" >"$summary" || exit 2
    if [[ ! $output ]]; then
        if [[ $format == json ]]; then cat "$records"; else oj-report -f "$format" "$records"; fi || exit 2
        return
    fi
    oj-report -- "$records" >"$work/report" || exit 2
    local failures
    failures=$(grep -oE '"code":"over_budget"|"juror_failures":\[\{|"error":\{"stage":"fetch"' -- "$records" | sort -u)
    if [[ $format == json && (-f $output || ! -e $output) && ! -L $output ]]; then
        mv -- "$records" "$output"
    else
        if [[ $format == json ]]; then cat -- "$records"; else oj-report -f "$format" -- "$records"; fi >"$output" &&
            rm -f -- "$records"
    fi || exit 2
    [[ $journal ]] || return
    cat "$work/report"
    if [[ $failures ]]; then
        say 'some calls failed or were not made; --resume repeats only those'
        [[ $failures != *over_budget* ]] || : >"$records"
    else
        remove_journal
    fi
}

read_options "$@"
choose_format
[[ $0 != */* ]] || PATH=${0%/*}:$PATH
work=$(mktemp -d) || exit 2
trap 'rm -rf "$work"' EXIT
status=0 signal='' journal='' records=$work/records streaming=''
[[ $format != json || $output || $summary ]] || streaming=yes

# Whatever can be refused is refused before the first call.
oj-judge --quiet -c "$config" "${judge[@]}" --cache '' </dev/null &
checking=$!
oj-cases "${cases[@]}" "${sources[@]}" >"$work/cases"
note_status $?
wait "$checking" || exit 2
((status == 0 || status == 3)) || exit "$status"
[[ -s $work/cases ]] || die 'there are no cases'
[[ $agent ]] || grep -q '"response":' "$work/cases" ||
    die 'no agent to ask; give -e FILE or --exec COMMAND, or --allow-case-endpoints if you trust the dataset'
[[ ! $summary ]] || { make_parent "$summary" && : >>"$summary"; } || exit 2
if [[ $output && $output != /dev/* ]]; then
    [[ ! $agent ]] || oj-fetch --quiet "${fetch[@]}" </dev/null || exit 2
    prepare_journal
fi

run_stages
if [[ $signal ]] || ((status && status != 3)); then
    if [[ ! $journal ]]; then
        [[ $format != json || $streaming ]] || cat "$records"
    elif [[ -e $journal ]]; then
        say "finished records are in $records; go on with --resume"
    else
        rm -f -- "$records"
    fi
    [[ ! $signal ]] || kill -s "$signal" $$
    exit "$status"
fi
[[ $streaming ]] || write_results
exit "$status"
