/* table_read_columns: a table's cells by the names of their columns. */
#include "record/table.h"

#include <stdint.h>

typedef struct {
    const TableColumns *columns;
    size_t *positions; /* SIZE_MAX for a column that is not there */
    Str *cells;
} Picker;

static size_t column_named(const TableColumns *columns, Str cell)
{
    for (size_t i = 0; i < columns->count; i++)
        for (Str names = str_of(columns->names[i]); names.len;)
            if (table_name_is(cell, str_cut(&names, '|')))
                return i;
    return columns->count;
}

static ColumnUse use_of(void *context, Str cell)
{
    const TableColumns *columns = ((const Picker *)context)->columns;
    const size_t column = column_named(columns, cell);
    return column < columns->required ? COLUMN_NEEDED
           : column < columns->count  ? COLUMN_KNOWN
                                      : COLUMN_UNKNOWN;
}

static void take_header(void *context, const Row *row)
{
    const Picker *picker = context;
    const TableColumns *columns = picker->columns;
    for (size_t i = 0; i < row->len; i++) {
        const size_t column = column_named(columns, row->cells[i]);
        if (column < columns->count && picker->positions[column] != SIZE_MAX)
            die_at(row->place, "two columns could be '%.*s'; rename one", STR_ARG(row->cells[i]));
        if (column < columns->count)
            picker->positions[column] = i;
    }
}

static void take_row(void *context, const Row *row)
{
    const Picker *picker = context;
    const TableColumns *columns = picker->columns;
    for (size_t i = 0; i < columns->count; i++)
        picker->cells[i] =
            picker->positions[i] == SIZE_MAX ? STR("") : str_trim(row->cells[picker->positions[i]]);
    columns->row(columns->context, &(Row){picker->cells, columns->count, row->place});
}

void table_read_columns(Source *source, const TableColumns *columns)
{
    Picker picker = {columns, mem_alloc(columns->count, sizeof(size_t)),
                     mem_alloc(columns->count, sizeof(Str))};
    for (size_t i = 0; i < columns->count; i++)
        picker.positions[i] = SIZE_MAX;
    Buf seen = {0}, wanted = {0};
    if (!table_read(
            source,
            &(TableReader){use_of, columns->required, false, take_header, take_row, &picker, NULL},
            &seen)) {
        for (size_t i = 0; i < columns->required; i++)
            buf_printf(&wanted, "%s'%.*s'", i ? " and " : "", (int)strcspn(columns->names[i], "|"),
                       columns->names[i]);
        die_at((Place){source->place.file, 0}, "no header row with the columns %s; found %s",
               buf_cstr(&wanted), seen.len ? buf_cstr(&seen) : "nothing");
    }
    buf_release(&seen);
    free(picker.positions);
    free(picker.cells);
}
