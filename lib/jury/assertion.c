#include "jury/assertion.h"

#include "base/text.h"
#include "jury/template.h"

#include <math.h>

enum { DETAIL_BYTES = 200 };

/* The state of one case's checks. */
typedef struct {
    Asserter *asserter;
    const Record *record;
    Str response;
    bool is_folded;
    Problem problem;
    double weight, passed_weight;
    bool any_required, required_passed;
} Trial;

void asserter_init(Asserter *asserter, const Jury *jury)
{
    *asserter = (Asserter){.jury = jury, .patterns = patterns_new()};
}

void asserter_release(Asserter *asserter)
{
    patterns_free(asserter->patterns);
    json_release(&asserter->doc);
    buf_release(&asserter->response);
    buf_release(&asserter->folded);
    buf_release(&asserter->value);
    buf_release(&asserter->folded_value);
    buf_release(&asserter->results);
}

static bool is_pattern(const Check *check)
{
    return check->type == CHECK_REGEX || check->type == CHECK_NOT_REGEX;
}

/* The value with its {{placeholders}} filled; valid until the next call. */
static Str fill(Trial *trial, const Check *check, Str template)
{
    if (!memchr(template.ptr, '{', template.len))
        return template;
    const Record *record = trial->record;
    Buf *out = &trial->asserter->value;
    size_t filled = out->len = 0;
    while (template.len) {
        const Piece piece = template_next(&template, 2);
        const Json *value = piece.name.len ? template_variable(record, piece.name) : NULL;
        if (!value && str_is(piece.name, "ground_truth"))
            value = record->field[F_GROUND_TRUTH];
        if (!value && piece.name.len)
            trial->problem = (Problem){"missing_variable",
                                       arena_printf(record->arena, "the case has no value for %.*s",
                                                    STR_ARG(piece.whole))};
        const Str text = json_text(record->arena, value);
        buf_add(out, piece.literal);
        if (value && is_pattern(check))
            pattern_put_literal(out, text);
        else
            buf_add(out, text);
        filled += piece.literal.len + text.len;
    }
    if (!filled && !trial->problem.code)
        trial->problem = (Problem){
            "missing_variable", STR("its value is empty for this case, and would match anything")};
    return buf_str(out);
}

static bool text_matches(Trial *trial, const Check *check, Str value)
{
    Asserter *asserter = trial->asserter;
    Str response = trial->response;
    if (is_pattern(check))
        return !trial->problem.code &&
               patterns_search(asserter->patterns, value, check->case_sensitive, response,
                               trial->record->arena, &trial->problem) == TRI_TRUE;
    if (!check->case_sensitive) {
        if (!trial->is_folded) {
            asserter->folded.len = 0;
            text_fold(&asserter->folded, response);
            trial->is_folded = true;
        }
        asserter->folded_value.len = 0;
        text_fold(&asserter->folded_value, value);
        response = buf_str(&asserter->folded);
        value = buf_str(&asserter->folded_value);
    }
    switch (check->type) {
    case CHECK_EQUALS:
    case CHECK_NOT_EQUALS:
        return str_eq(response, value);
    case CHECK_STARTS_WITH:
        return str_starts(response, value);
    case CHECK_ENDS_WITH:
        return str_ends(response, value);
    default:
        return str_has(response, value);
    }
}

/* Each of these gives the result, and adds the inside of the `detail` string. */
static bool run_text_check(Trial *trial, const Check *check, Buf *detail)
{
    size_t matches = 0;
    for (size_t i = 0; i < check->value_count; i++) {
        const Str value = fill(trial, check, check->values[i]);
        const bool found = text_matches(trial, check, value);
        matches += found;
        buf_puts(detail, i ? ", " : "");
        buf_puts(detail, found ? "matches '" : "no match for '");
        json_put_escaped(detail, text_head(value, DETAIL_BYTES));
        buf_puts(detail, value.len > DETAIL_BYTES ? "...'" : "'");
    }
    if (check->type == CHECK_NOT_CONTAINS || check->type == CHECK_NOT_EQUALS ||
        check->type == CHECK_NOT_REGEX)
        return matches == 0;
    return check->type == CHECK_CONTAINS_ANY ? matches > 0 : matches == check->value_count;
}

static bool run_json_check(Trial *trial, Buf *detail)
{
    JsonDoc *doc = &trial->asserter->doc;
    const bool valid = json_parse(doc, trial->response) != NULL;
    buf_puts(detail, valid ? "valid JSON" : "not JSON: ");
    json_put_escaped(detail, str_of(doc->error));
    return valid;
}

static bool run_limit_check(Trial *trial, const Check *check, Buf *detail)
{
    const bool minimum = check->type == CHECK_MIN_LENGTH || check->type == CHECK_MIN_WORDS;
    double found;
    const char *unit;
    if (check->type == CHECK_MAX_LATENCY_MS) {
        found = json_number(json_get(trial->record->field[F_FETCH_METADATA], "total_latency_ms"));
        unit = " ms";
    } else if (check->type >= CHECK_MIN_WORDS) {
        found = (double)text_words(trial->response);
        unit = " words";
    } else {
        found = (double)text_length(trial->response);
        unit = " characters";
    }
    if (isnan(found))
        trial->problem =
            (Problem){"missing_latency", STR("the record has no fetch_metadata.total_latency_ms")};
    json_put_number(detail, found);
    buf_puts(detail, unit);
    buf_puts(detail, minimum ? ", minimum " : ", maximum ");
    json_put_number(detail, check->limit);
    return minimum ? found >= check->limit : found <= check->limit;
}

static void run_checks(Trial *trial, Checks checks)
{
    Buf *out = &trial->asserter->results;
    for (size_t i = 0; i < checks.len && !trial->problem.code; i++) {
        const Check *check = &checks.items[i];
        json_open(out, NULL, '{');
        json_add_string(out, "name", check->name);
        json_add_cstr(out, "type", check_type_name(check->type));
        json_add_raw(out, "detail", STR("\""));
        const bool passed = check->type < CHECK_IS_JSON    ? run_text_check(trial, check, out)
                            : check->type == CHECK_IS_JSON ? run_json_check(trial, out)
                                                           : run_limit_check(trial, check, out);
        buf_putc(out, '"');
        json_add_bool(out, "passed", passed);
        json_add_bool(out, "required", check->required);
        json_add_number(out, "weight", check->weight);
        json_close(out, '}');

        trial->weight += check->weight;
        trial->passed_weight += passed ? check->weight : 0;
        trial->any_required = trial->any_required || check->required;
        trial->required_passed = trial->required_passed && (passed || !check->required);
        if (trial->problem.code)
            trial->problem.message =
                arena_printf(trial->record->arena, "assertion '%.*s': %.*s", STR_ARG(check->name),
                             STR_ARG(trial->problem.message));
    }
}

static void run_all(Trial *trial, const Rules *rules)
{
    const Record *record = trial->record;
    Asserter *asserter = trial->asserter;
    Schema schema = {.arena = record->arena, .runs_now = true};
    const Node root = {.schema = &schema, .value = record->root};
    const Node list = {&schema, record->field[F_ASSERTIONS], &root, STR("assertions"), 0};
    const Checks own = checks_read(&list);
    if (schema.problem.len)
        trial->problem = (Problem){"invalid_assertion", schema.problem};
    else if (!record->field[F_RESPONSE])
        trial->problem =
            (Problem){"missing_response", STR("the record has no response; run oj-fetch first")};

    asserter->response.len = asserter->results.len = 0;
    if (rules->has_checks)
        json_put_text(&asserter->response, record->field[F_RESPONSE]);
    trial->response = buf_str(&asserter->response);
    buf_putc(&asserter->results, '[');
    run_checks(trial, asserter->jury->global_checks);
    for (size_t i = 0; i < rules->profile_count; i++)
        run_checks(trial, rules->profiles[i]->checks);
    run_checks(trial, own);
    buf_putc(&asserter->results, ']');
}

static Half add_results(Buf *out, const Trial *trial, double threshold)
{
    const double score = trial->weight > 0 ? json_round(trial->passed_weight / trial->weight) : 1;
    const bool met = !(score < json_round(threshold));
    json_add_raw(out, "assertion_results", buf_str(&trial->asserter->results));
    json_add_number(out, "assertion_score", score);
    json_add_bool(out, "assertions_passed", trial->required_passed);
    json_add_bool(out, "assertion_threshold_met", met);
    return (Half){false, trial->any_required || (trial->weight > 0 && !isnan(threshold)),
                  tri_of(trial->required_passed && met)};
}

Problem asserter_put_record(Asserter *asserter, const Record *record, Buf *out)
{
    Rules rules;
    const Problem bad_rules = rules_of(asserter->jury, record, &rules);
    const bool skipped = record_failed_before(record, STAGE_ASSERT);
    Trial trial = {asserter, record, .required_passed = true};
    if (!skipped && bad_rules.code)
        trial.problem = bad_rules;
    else if (!skipped)
        run_all(&trial, &rules);

    const bool error =
        rules_open_record(out, record, STAGE_ASSERT, skipped ? 0 : FIELDS_ASSERT, trial.problem);
    const Half assertions = skipped ? rules_recorded_assertions(record, &rules)
                            : trial.problem.code
                                ? (Half){0}
                                : add_results(out, &trial, rules.thresholds.assertion);
    rules_add_verdict(out, error, rules_recorded_quality(asserter->jury, record, &rules),
                      assertions);
    buf_puts(out, "}\n");
    return trial.problem;
}
