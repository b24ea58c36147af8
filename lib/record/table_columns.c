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

static bool knows(void *context, Str cell)
{
    const TableColumns *columns = ((const Picker *)context)->columns;
    return column_named(columns, cell) < columns->count;
}

static noreturn void die_without(Place place, const char *names)
{
    die_at(place, "no column named '%.*s'; the table needs a header row with it",
           (int)strcspn(names, "|"), names);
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
    for (size_t i = 0; i < columns->required; i++)
        if (picker->positions[i] == SIZE_MAX)
            die_without(row->place, columns->names[i]);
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
    if (!table_read(source, &(TableReader){knows, take_header, take_row, &picker, NULL}, NULL))
        die_without((Place){source->place.file, 0}, columns->names[0]);
    free(picker.positions);
    free(picker.cells);
}
