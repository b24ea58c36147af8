/* Records for other programs: CSV and JUnit. */
#ifndef OJ_VIEW_EXPORT_H
#define OJ_VIEW_EXPORT_H

#include "record/outcome.h"

/* A row for each case; zero is empty. The header waits for the first scored case, whose criteria
 * get columns. */
typedef struct {
    const char *by;
    Names criteria;
    bool has_header;
    Buf waiting;
    VEC(size_t) waiting_ends;
} CaseTable;

void case_table_add(CaseTable *table, Buf *out, const Record *record, Outcome outcome);
/* Adds what still waits, and frees the table. */
void case_table_finish(CaseTable *table, Buf *out);
/* A row for each of a list of run-level records, with nested members as "usage.cost". */
void export_records_csv(Buf *out, const Json *records);

/* One test suite; zero is empty. */
typedef struct {
    Buf cases;
    size_t tests, failures, errors, skipped;
    double seconds;
} Suite;

/* A case that did not pass is a failure, one without a verdict an error, and one with nothing to
 * pass is skipped. */
void suite_add_case(Suite *suite, Str suite_name, const Record *record, Outcome outcome);
/* A run-level record as one test, with `text` as its output. */
void suite_add_record(Suite *suite, const Json *record, Str name, Str text);
void junit_put_start(Buf *out, const Suite *suites, size_t count);
/* Adds the suite and frees it. */
void junit_put_suite(Buf *out, Suite *suite, Str name);
void junit_put_end(Buf *out);

#endif
