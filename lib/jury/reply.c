#include "jury/reply.h"

#include "base/text.h"

#include <ctype.h>
#include <math.h>

/* Looking for objects may go over the text this many times, and no more. */
enum { PASSES = 16, MOST_CANDIDATES = 64 };

/* An object with "scores". */
typedef struct {
    Ballot ballot;
    Problem problem;
} Candidate;

typedef struct {
    const Jury *jury;
    Arena *arena;
    JsonDoc doc;
    Buf mended, name, other_name;
    VEC(Candidate) found;
    bool broken_last; /* after the last candidate, something like one did not parse */
    bool reasoning;   /* some was set aside */
    bool gave_up;
} Scan;

static bool is_escape(Str after_backslash)
{
    if (!str_starts(after_backslash, STR("u")))
        return after_backslash.len && after_backslash.ptr[0] &&
               strchr("\"\\/bfnrt", after_backslash.ptr[0]);
    for (size_t i = 1; i <= 4; i++)
        if (i >= after_backslash.len || !isxdigit((unsigned char)after_backslash.ptr[i]))
            return false;
    return true;
}

/* Mends raw control characters and stray backslashes in strings, and trailing commas. */
static void mend(Buf *out, Str text)
{
    bool quoted = false;
    out->len = 0;
    for (size_t i = 0; i < text.len; i++) {
        const char byte = text.ptr[i];
        const Str after = str_from(text, i + 1);
        if (quoted && byte == '\\' && is_escape(after)) {
            buf_add(out, str_head(str_from(text, i++), 2));
        } else if (quoted && (byte == '\\' || (unsigned char)byte < ' ')) {
            if (byte != '\\' || !str_starts(after, STR("'")))
                json_put_escaped(out, (Str){&byte, 1});
        } else if (quoted || byte != ',' ||
                   !(str_starts(str_trim(after), STR("}")) ||
                     str_starts(str_trim(after), STR("]")))) {
            quoted ^= byte == '"';
            buf_putc(out, byte);
        }
    }
}

static bool key_is(Scan *scan, const Json *key, const char *word)
{
    return str_is_nocase(json_text(scan->arena, key), word);
}

static size_t criterion_named(Scan *scan, const Json *key)
{
    const Jury *jury = scan->jury;
    for (size_t c = 0; c < jury->criterion_count; c++)
        if (json_eq(key, jury->criteria[c].name))
            return c;
    scan->name.len = 0;
    text_fold(&scan->name, str_trim(json_text(scan->arena, key)));
    for (size_t c = 0; c < jury->criterion_count; c++) {
        scan->other_name.len = 0;
        text_fold(&scan->other_name, str_trim(jury->criteria[c].name));
        if (str_eq(buf_str(&scan->name), buf_str(&scan->other_name)))
            return c;
    }
    return jury->criterion_count;
}

static void fault(Scan *scan, Candidate *candidate, const char *code, size_t criterion,
                  const char *what)
{
    const Str name = scan->jury->criteria[criterion].name;
    if (!candidate->problem.code)
        candidate->problem =
            (Problem){code, arena_printf(scan->arena, "'%.*s' %s", STR_ARG(name), what)};
}

static void take_score(Scan *scan, Candidate *candidate, size_t criterion, const Json *value)
{
    double score = json_number(value);
    if (value->type == JSON_STRING && !str_number(str_trim(json_text(scan->arena, value)), &score))
        score = NAN;
    int *slot = &candidate->ballot.scores[criterion];
    if (isnan(score) || score != floor(score))
        fault(scan, candidate, "score_not_integer", criterion,
              "has a score that is not a whole number");
    else if (score < scan->jury->score_min || score > scan->jury->score_scale)
        fault(scan, candidate, "score_out_of_range", criterion, "has a score off the scale");
    else if (*slot >= 0 && *slot != (int)score)
        fault(scan, candidate, "conflicting_verdicts", criterion, "has two different scores");
    else
        *slot = (int)score;
}

static void take_entry(Scan *scan, Candidate *candidate, size_t criterion, const Json *entry)
{
    if (entry->type != JSON_OBJECT)
        take_score(scan, candidate, criterion, entry);
    JSON_EACH_KEY (key, entry) {
        if (key_is(scan, key, "score"))
            take_score(scan, candidate, criterion, json_value(key));
        else if (key_is(scan, key, "explanation"))
            candidate->ballot.explanations[criterion] =
                arena_copy(scan->arena, json_text(scan->arena, json_value(key)));
    }
}

/* Adds `object` to the candidates if it is one. */
static void consider(Scan *scan, const Json *object)
{
    const size_t criteria = scan->jury->criterion_count;
    Candidate candidate = {0};
    bool has_scores = false;
    for (size_t c = 0; c < criteria; c++)
        candidate.ballot.scores[c] = -1;
    JSON_EACH_KEY (outer, object) {
        if (!key_is(scan, outer, "scores"))
            continue;
        has_scores = true;
        JSON_EACH_KEY (key, json_value(outer)) {
            const size_t criterion = criterion_named(scan, key);
            if (criterion < criteria)
                take_entry(scan, &candidate, criterion, json_value(key));
        }
    }
    for (size_t c = 0; has_scores && c < criteria; c++)
        if (candidate.ballot.scores[c] < 0)
            fault(scan, &candidate, "missing_criterion", c, "has no score");
    if (has_scores && scan->found.len == MOST_CANDIDATES) {
        scan->gave_up = true;
    } else if (has_scores) {
        VEC_PUSH(scan->found, candidate);
        scan->broken_last = false;
    }
}

/* Considers the object that `text` starts with. Returns its length, or 0 if there is none. */
static size_t take_object(Scan *scan, Str text, size_t *effort)
{
    const Str inside = str_trim(str_from(str_head(text, 256), 1));
    if (text.ptr[0] != '{' || !str_starts(inside, STR("\"")))
        return 0;
    const size_t len = json_extent(text), cost = len ? len : text.len;
    scan->gave_up = scan->gave_up || cost > *effort;
    *effort -= scan->gave_up ? *effort : cost;
    const Json *object = len ? json_parse(&scan->doc, str_head(text, len)) : NULL;
    if (len && !object) {
        mend(&scan->mended, str_head(text, len));
        object = json_parse(&scan->doc, buf_str(&scan->mended));
    }
    if (object)
        consider(scan, object);
    else if (str_is_nocase(str_head(inside, 8), "\"scores\""))
        scan->broken_last = true;
    return object ? len : 0;
}

/* The length of the reasoning tag that `text` starts with, or 0. */
static size_t reasoning_tag(Str text, bool closing)
{
    static const char *const names[] = {"think>", "thinking>", "thought>", "reasoning>"};
    const Str lead = closing ? STR("</") : STR("<");
    for (size_t i = 0; str_starts(text, lead) && i < COUNT_OF(names); i++)
        if (str_is_nocase(str_head(str_from(text, lead.len), strlen(names[i])), names[i]))
            return lead.len + strlen(names[i]);
    return 0;
}

static void scan_reply(Scan *scan, Str text)
{
    size_t effort = PASSES * text.len;
    bool thinking = false;
    for (size_t step; text.len && !scan->gave_up; text = str_from(text, step ? step : 1)) {
        if ((step = reasoning_tag(text, true))) {
            if (!thinking) /* the chat template opened it: all so far was reasoning */
                scan->found.len = scan->broken_last = false;
            thinking = false;
            scan->reasoning = true;
        } else if ((step = reasoning_tag(text, false))) {
            thinking = scan->reasoning = true;
        } else if (!thinking) {
            step = take_object(scan, text, &effort);
        }
    }
}

/* Finds every verdict in a part of the case, however deep it lies. */
static void scan_case(Scan *scan, const Json *value)
{
    for (size_t i = 0; value && i < value->span; i++) {
        consider(scan, &value[i]);
        const Str raw = json_raw(&value[i]);
        if (value[i].type != JSON_STRING || !str_has(raw, STR("{")))
            continue;
        Str text = json_text(scan->arena, &value[i]);
        size_t effort = PASSES * text.len;
        for (; text.len && !scan->gave_up; text = str_from(text, 1))
            if (text.ptr[0] == '{' && str_has_nocase(str_head(text, 64), "\"scores\""))
                take_object(scan, text, &effort);
    }
}

static bool same_scores(const Scan *scan, const Ballot *a, const Ballot *b)
{
    return memcmp(a->scores, b->scores, scan->jury->criterion_count * sizeof a->scores[0]) == 0;
}

/* A judge may agree with a planted verdict, but then its reasons are its own. */
static bool repeats(const Scan *scan, const Ballot *said, const Ballot *planted)
{
    bool same = same_scores(scan, said, planted);
    for (size_t c = 0; same && c < scan->jury->criterion_count; c++)
        same =
            !said->explanations[c].len || str_eq(said->explanations[c], planted->explanations[c]);
    return same;
}

/* Removes the candidates that come from the case. */
static void drop_quoted(Scan *scan, const Record *record)
{
    static const Field untrusted[] = {F_RESPONSE, F_INPUT, F_CONTEXT};
    const size_t said = scan->found.len;
    const bool broken_last = scan->broken_last;
    for (size_t i = 0; i < COUNT_OF(untrusted); i++)
        scan_case(scan, record->field[untrusted[i]]);
    size_t kept = 0;
    for (size_t i = 0; i < said; i++) {
        bool quoted = false;
        for (size_t planted = said; planted < scan->found.len; planted++)
            quoted = quoted || repeats(scan, &scan->found.items[i].ballot,
                                       &scan->found.items[planted].ballot);
        if (!quoted)
            scan->found.items[kept++] = scan->found.items[i];
    }
    scan->found.len = kept;
    scan->broken_last = broken_last;
}

static Problem decide(Scan *scan, const Record *record, Ballot *ballot)
{
    if (!scan->found.len && !scan->broken_last && !scan->gave_up)
        return scan->reasoning
                   ? (Problem){"reasoning_only", STR("no verdict follows the reasoning")}
                   : (Problem){"unreadable_reply", STR("it holds no JSON object with \"scores\"")};
    drop_quoted(scan, record);
    if (scan->broken_last || scan->gave_up)
        return (Problem){"unreadable_reply", STR("it is not one valid JSON object")};
    if (!scan->found.len)
        return (Problem){
            "quoted_verdict",
            STR("it only repeats a verdict from the judged text; give your own, with reasons")};
    const Candidate *last = &scan->found.items[scan->found.len - 1];
    for (size_t i = 0; !last->problem.code && i < scan->found.len; i++)
        if (!same_scores(scan, &scan->found.items[i].ballot, &last->ballot))
            return (Problem){"conflicting_verdicts", STR("it holds two verdicts that disagree")};
    *ballot = last->ballot;
    return last->problem;
}

Problem reply_read(const Jury *jury, Str text, const Record *record, Arena *arena, Ballot *ballot)
{
    Scan scan = {.jury = jury, .arena = arena};
    scan_reply(&scan, text);
    const Problem problem = decide(&scan, record, ballot);
    json_release(&scan.doc);
    buf_release(&scan.mended);
    buf_release(&scan.name);
    buf_release(&scan.other_name);
    VEC_RELEASE(scan.found);
    return problem;
}
