/* Tables that are no histories, such as a list of known changes. */
#include "ingest/csv/table.h"
#include "model/text.h"

typedef struct {
    const char *const *names;
    guint n_names, n_required;
    int *columns;
    const char **cells;
    LntRowFunc row;
    gpointer data;
} Side;

static bool is_header(const LntCandidate *candidate)
{
    const Side *side = candidate->data;
    for (guint i = 0; i < side->n_required; i++) {
        if (lnt_header_find(candidate->cells, side->names[i]) < 0)
            return false;
    }
    return true;
}

static void read_header(LntTable *table, gpointer data)
{
    Side *side = data;
    for (guint i = 0; i < side->n_names; i++)
        side->columns[i] = lnt_table_column(table, side->names[i]);
}

static void read_row(LntTable *table, gpointer data)
{
    Side *side = data;
    for (guint i = 0; i < side->n_names; i++)
        side->cells[i] = lnt_formula_unguard(lnt_table_cell(table, side->columns[i]));
    side->row(side->cells, side->data, &table->reading->error);
}

bool lnt_ingest_table(const char *path, const char *const *columns, guint n_required,
                      LntRowFunc row, gpointer data, GError **error)
{
    guint count = g_strv_length((char **)columns);
    g_autofree int *places = g_new(int, count);
    g_autofree const char **cells = g_new0(const char *, count + 1);
    Side side = {columns, count, n_required, places, cells, row, data};
    g_autoptr(GString) wanted = g_string_new(n_required == 1 ? "the column" : "the columns");
    for (guint i = 0; i < n_required; i++)
        g_string_append_printf(wanted, "%s '%s'", i > 0 ? "," : "", columns[i]);

    LntReading reading = {.path = path};
    g_autoptr(LntInput) input = reading.input = lnt_input_open(path, &reading.error);
    if (input &&
        lnt_table_read(&reading, &(LntTableReader){is_header, wanted->str, read_header, read_row},
                       &side))
        return true;
    g_propagate_prefixed_error(error, reading.error, "cannot read '%s': ", path);
    return false;
}
