#include "ingest/csv/objects.h"

#include <math.h>

/* A spreadsheet may have saved the numbers with decimal commas. The first cell is the name. */
static json_object *read_cell(LntTable *table, guint column)
{
    const char *text = table->cells[column];
    double value = NAN;
    if (column > 0 && table->marks.separator != ',' &&
        lnt_marks_read(&table->marks, text, table->line, &value) && !isnan(value))
        return json_object_new_double_s(value, text);
    return json_object_new_string(text);
}

static void read_row(LntTable *table, gpointer data)
{
    LntGrower *grower = data;
    bool ok = lnt_grower_add(grower, json_object_new_object(), &table->reading->error);
    for (guint i = 0; ok && i < table->n_columns; i++) {
        if (*table->cells[i]) {
            grower->key = g_strdup(table->header[i]);
            ok = lnt_grower_add(grower, read_cell(table, i), &table->reading->error);
        }
    }
    lnt_grower_close(grower);
}

json_object *lnt_table_objects(LntReading *reading, LntHeaderTest is_header,
                               const char *header_wanted)
{
    g_auto(LntGrower) grower = {0};
    lnt_grower_add(&grower, json_object_new_array(), NULL);
    LntTableReader reader = {is_header, header_wanted, NULL, read_row};
    return lnt_table_read(reading, &reader, &grower) ? g_steal_pointer(&grower.root) : NULL;
}
