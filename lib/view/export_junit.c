#include "base/text.h"
#include "run/reason.h"
#include "view/export.h"
#include "view/markup.h"

#include <math.h>

enum { TEXT_BYTES = 4000 };

static void open_test(Suite *suite, Str suite_name, Str name, double seconds)
{
    suite->tests++;
    suite->seconds += seconds;
    markup_put_between(&suite->cases, "    <testcase classname=\"", suite_name, "\"");
    markup_put_between(&suite->cases, " name=\"", name, "\"");
    buf_printf(&suite->cases, " time=\"%.3f\">", seconds);
}

static void put_evidence(Buf *out, const Record *record)
{
    markup_put_between(
        out, "Input: ", text_head(json_text(record->arena, record->field[F_INPUT]), TEXT_BYTES),
        "\n");
    markup_put_between(out, "Response: ",
                       text_head(json_text(record->arena, record->field[F_RESPONSE]), TEXT_BYTES),
                       "\n");
    const Str lowest = json_text(record->arena, record->field[F_LOWEST_CRITERION]);
    JSON_EACH (juror, record->field[F_JUROR_SCORES]) {
        const Str why = json_text(record->arena,
                                  json_member(json_get(juror, "criterion_explanations"), lowest));
        markup_put_between(out, "", json_text(record->arena, json_get(juror, "juror_name")),
                           " on ");
        markup_put_between(out, "", lowest, ": ");
        markup_put_between(out, "", text_head(why, TEXT_BYTES), "\n");
    }
}

void suite_add_case(Suite *suite, Str suite_name, const Record *record, Outcome outcome)
{
    Buf *out = &suite->cases;
    open_test(
        suite, suite_name, record->id,
        fmax(0, json_number(json_get(record->field[F_FETCH_METADATA], "total_latency_ms")) / 1000));
    if (outcome.why == NO_VERDICT_NOTHING_TO_CHECK) {
        suite->skipped++;
        buf_puts(out, "<skipped message=\"no threshold or required assertion applies\"/>");
    } else if (outcome.passed != TRI_TRUE) {
        const bool failed = outcome.passed == TRI_FALSE;
        *(failed ? &suite->failures : &suite->errors) += 1;
        markup_put_between(out, failed ? "<failure type=\"" : "<error type=\"",
                           !failed && record->field[F_ERROR] ? reason_error_code(record)
                                                             : str_of(reason_status(outcome)),
                           "\"");
        markup_put_between(out, " message=\"", reason_of(record, outcome), "\">");
        put_evidence(out, record);
        buf_puts(out, failed ? "</failure>" : "</error>");
    }
    buf_puts(out, "</testcase>\n");
}

void suite_add_record(Suite *suite, const Json *record, Str name, Str text)
{
    const bool dropped = json_number(json_path(record, "pass_rate_difference.upper")) < 0 ||
                         json_number(json_path(record, "score_difference.upper")) < 0;
    const bool failed = dropped || json_count(json_get(record, "only_in_base")) ||
                        json_number(json_get(record, "scores_lost")) > 0 ||
                        json_number(json_get(record, "failed_count")) > 0;
    const bool unknown = json_number(json_get(record, "error_count")) > 0 ||
                         (json_is(json_get(record, "kind"), "estimate") &&
                          !json_present(json_get(record, "estimate")));
    open_test(suite, STR("oj"), name, 0);
    suite->failures += failed;
    suite->errors += unknown && !failed;
    buf_puts(&suite->cases, failed
                                ? "<failure message=\"cases failed, went missing or got worse\"/>"
                            : unknown ? "<error message=\"a result is missing\"/>"
                                      : "");
    markup_put_between(&suite->cases, "<system-out>", text, "</system-out></testcase>\n");
}

static void put_counts(Buf *out, const Suite *suite)
{
    buf_printf(out,
               " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\" time=\"%.3f\">\n",
               suite->tests, suite->failures, suite->errors, suite->skipped, suite->seconds);
}

void junit_put_start(Buf *out, const Suite *suites, size_t count)
{
    Suite all = {0};
    for (size_t i = 0; i < count; i++) {
        all.tests += suites[i].tests;
        all.failures += suites[i].failures;
        all.errors += suites[i].errors;
        all.skipped += suites[i].skipped;
        all.seconds += suites[i].seconds;
    }
    buf_puts(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"oj\"");
    put_counts(out, &all);
}

void junit_put_suite(Buf *out, Suite *suite, Str name)
{
    markup_put_between(out, "  <testsuite name=\"", name, "\"");
    put_counts(out, suite);
    buf_add(out, buf_str(&suite->cases));
    buf_puts(out, "  </testsuite>\n");
    buf_release(&suite->cases);
}

void junit_put_end(Buf *out)
{
    buf_puts(out, "</testsuites>\n");
}
