#include "ingest/csv/values.h"

#include "ingest/csv/headings.h"
#include "ingest/parse.h"

int lnt_value_column(char **header)
{
    int plain = lnt_header_find(header, "value");
    for (int column = 0; plain < 0 && header[column]; column++) {
        g_autofree char *unit = NULL;
        g_autofree char *name = lnt_heading_split(header[column], &unit);
        if (lnt_word_find(name, "value"))
            return column;
    }
    return plain;
}

static GArray *find_columns(LntCsvTable *table, const LntColumnChoice *choice,
                            const GPtrArray *rows)
{
    if (choice->values->len > 0)
        return g_array_ref(choice->values);
    GArray *chosen = lnt_array_new(LntChosenValue);
    lnt_csv_column(table, "value"); /* refuses two of them */
    int value = lnt_value_column(table->header);
    if (value >= 0)
        return g_array_append_vals(chosen, &(LntChosenValue){value, NULL}, 1);
    g_autofree const char **cells = lnt_preview_firsts(rows, table->n_columns);
    g_autoptr(GArray) measured = lnt_measured_columns(table->header, cells, true);
    lnt_drop_doubtful_times(table->header, measured);
    LNT_FOR_EACH (const int, column, measured)
        g_array_append_vals(chosen, &(LntChosenValue){*column, NULL}, 1);
    return chosen;
}

/* The column is a metric named by its heading. */
static LntValueColumn describe(LntChosenValue chosen, const char *heading, const char *cell)
{
    g_autofree char *bracketed = NULL;
    g_autofree char *name = lnt_heading_split(heading, &bracketed);
    bool is_value = lnt_word_find(name, "value") || !*name;
    const char *unit = chosen.unit ? chosen.unit : lnt_column_unit(heading, is_value ? "" : cell);
    return (LntValueColumn){chosen.column, is_value ? NULL : g_intern_string(name), unit,
                            .takes_unit = !chosen.unit && (is_value || !unit)};
}

/* The only column that says no more than "time" is the usual metric. So is one beside a column of
 * units, which then says what it holds. */
static void name_plain_time(GArray *values, bool has_units)
{
    LntValueColumn *plain = NULL;
    guint count = 0;
    LNT_FOR_EACH (LntValueColumn, value, values) {
        bool is_time = value->unit ? lnt_unit_is_time(lnt_unit_of(value->unit).base) : has_units;
        if (!value->metric || (is_time && lnt_heading_is_plain_time(value->metric))) {
            plain = value;
            count++;
        }
    }
    if (count == 1)
        plain->metric = NULL;
}

static void check_distinct(LntCsvTable *table, const GArray *values)
{
    g_autoptr(GHashTable) metrics = g_hash_table_new(NULL, NULL);
    LNT_FOR_EACH (const LntValueColumn, value, values) {
        if (!g_hash_table_add(metrics, (gpointer)value->metric))
            lnt_input_fail(table->input,
                           "two columns are called '%s'" LNT_HINT
                           "rename one, or choose with --columns",
                           value->metric ? value->metric : "value");
    }
}

GArray *lnt_value_columns(LntCsvTable *table, const LntColumnChoice *choice, const GPtrArray *rows)
{
    g_autoptr(GArray) chosen = find_columns(table, choice, rows);
    GArray *values = lnt_array_new(LntValueColumn);
    LNT_FOR_EACH (const LntChosenValue, one, chosen) {
        LntValueColumn value =
            describe(*one, table->written[one->column], lnt_preview_first(rows, one->column));
        g_array_append_val(values, value);
        *table->header[one->column] = '\0';
    }
    name_plain_time(values, lnt_header_find(table->written, "unit units") >= 0 ||
                                lnt_choice_has(choice, "unit"));
    LNT_FOR_EACH (LntValueColumn, value, values) {
        /* Beside others, only the main column is in the unit of the row. */
        value->takes_unit &=
            values->len == 1 || !value->metric || lnt_heading_is_plain_time(value->metric);
        /* Nothing says that a column "time" is in seconds, or "size" in bytes. */
        if (value->metric && !value->unit && lnt_metric_unit(value->metric))
            value->unit = g_intern_static_string(LNT_UNIT_UNSTATED);
    }
    check_distinct(table, values);
    return values;
}

void lnt_note_unread_columns(const LntCsvTable *table, const GPtrArray *rows, const GArray *unused,
                             const GArray *values)
{
    /* With the values among them, their other statistics are seen to be redundant. */
    g_autofree char **header = g_new0(char *, table->n_columns + 1);
    for (guint i = 0; i < table->n_columns; i++)
        header[i] = "";
    LNT_FOR_EACH (const int, column, unused)
        header[*column] = table->written[*column];
    LNT_FOR_EACH (const LntValueColumn, value, values)
        header[value->column] = table->written[value->column];
    g_autofree const char **cells = lnt_preview_firsts(rows, table->n_columns);
    g_autoptr(GArray) measured = lnt_measured_columns(header, cells, false);
    g_autoptr(GString) names = g_string_new(NULL);
    LNT_FOR_EACH (const int, column, measured) {
        LntColumnKind kind = lnt_column_kind(header[*column], cells[*column]);
        if (*table->header[*column] &&
            (kind == LNT_COLUMN_MEASUREMENT ||
             (kind == LNT_COLUMN_UNKNOWN && !lnt_column_is_round(rows, *column))))
            g_string_append_printf(names, "%s'%s'", names->len ? ", " : "", header[*column]);
    }
    if (names->len > 0)
        lnt_input_note(
            table->input,
            "the numbers under %.1000s are left out, unless you name them with --columns",
            names->str);
}
