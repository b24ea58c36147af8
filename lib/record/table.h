/* CSV and TSV as people save them: any of comma, semicolon, tab and bar, title rows above the
 * header, empty rows, quoted newlines, quotes inside unquoted cells. Cells are trimmed only where
 * the header has a space after each separator. What cannot be read in one way only ends the
 * command, naming the line. */
#ifndef OJ_RECORD_TABLE_H
#define OJ_RECORD_TABLE_H

#include "record/source.h"

/* Valid during the call that receives it. */
typedef struct {
    const Str *cells;
    size_t len;
    Place place; /* where the row starts */
} Row;

typedef enum { COLUMN_UNKNOWN, COLUMN_KNOWN, COLUMN_NEEDED } ColumnUse;

typedef struct {
    /* What the caller would do with a column of this name. A header has `needed` needed ones. */
    ColumnUse (*use)(void *context, Str cell);
    size_t needed;
    bool may_be_text; /* so a single word counts as a header only on the first row */
    void (*header)(void *context, const Row *row);
    /* Each later row that is not empty, with exactly as many cells as the header. */
    void (*row)(void *context, const Row *row);
    void *context;
    const bool *enough; /* optional: reading stops when this turns true */
} TableReader;

/* Streams the rest of `source`. If no row is a header, it consumes nothing, adds the first row
 * with the most cells to `seen` (optional) for the caller's message, and returns false. */
bool table_read(Source *source, const TableReader *reader, Buf *seen);

/* A table read for some columns only. */
typedef struct {
    const char *const *names; /* each may list other names after bars: "id|case_id" */
    size_t count;
    size_t required; /* how many of the first must be there */
    /* Gets one trimmed cell for each name, empty for a column that is not there. */
    void (*row)(void *context, const Row *row);
    void *context;
} TableColumns;

void table_read_columns(Source *source, const TableColumns *columns);

/* For messages: the first cells, in quotes. */
void table_list_cells(Buf *out, const Row *row);
/* Whether a header cell spells `name`, ignoring letter case and outer white space, with space,
 * hyphen and underscore alike. */
bool table_name_is(Str cell, Str name);
/* Replaces `out` with the one spelling of all that table_name_is takes as equal. */
void table_plain_name(Buf *out, Str name);
/* Reads a cell as a number, with a decimal point or a decimal comma. */
bool table_number(Str cell, double *value);

#endif
