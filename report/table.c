#include "report/table.h"

#include <math.h>

#include "model/array.h"
#include "model/text.h"

typedef enum { CELL_TEXT, CELL_NUMBER, CELL_FLAG } CellKind;

typedef struct {
    const char *text; /* NULL if empty */
    double number;
    CellKind kind;
    LntStyle style;
} Cell;

struct LntTable {
    const char **columns; /* interned, since JSON objects keep them as their keys */
    guint n_columns;
    GArray *cells;
    GStringChunk *text;
};

enum { COLUMN_GAP = 2 };

LntTable *lnt_table_new(const char *header)
{
    g_auto(GStrv) names = g_strsplit(header, ",", -1);
    guint count = g_strv_length(names);
    LntTable *table = g_new(LntTable, 1);
    *table = (LntTable){g_new(const char *, count), count, lnt_array_new(Cell),
                        g_string_chunk_new(4096)};
    for (guint i = 0; i < count; i++)
        table->columns[i] = g_intern_string(names[i]);
    return table;
}

void lnt_table_free(LntTable *table)
{
    if (!table)
        return;
    g_free(table->columns);
    g_array_unref(table->cells);
    g_string_chunk_free(table->text);
    g_free(table);
}

static void add_cell(LntTable *table, CellKind kind, const char *text, double number)
{
    Cell cell = {text ? g_string_chunk_insert(table->text, text) : NULL, number, kind,
                 LNT_STYLE_PLAIN};
    g_array_append_val(table->cells, cell);
}

void lnt_table_text(LntTable *table, const char *text)
{
    add_cell(table, CELL_TEXT, text, NAN);
}

void lnt_table_take(LntTable *table, char *text)
{
    lnt_table_text(table, text);
    g_free(text);
}

void lnt_table_number(LntTable *table, double value)
{
    char text[LNT_NUMBER_TEXT_SIZE];
    add_cell(table, CELL_NUMBER, isfinite(value) ? lnt_number_format(value, text) : NULL, value);
}

void lnt_table_flag(LntTable *table, bool value)
{
    add_cell(table, CELL_FLAG, value ? "yes" : "no", value);
}

void lnt_table_styled(LntTable *table, char *text, LntStyle style)
{
    lnt_table_take(table, text);
    g_array_index(table->cells, Cell, table->cells->len - 1).style = style;
}

void lnt_table_texts(LntTable *table, const char *const *texts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        lnt_table_text(table, texts[i]);
}

void lnt_table_numbers(LntTable *table, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        lnt_table_number(table, values[i]);
}

guint lnt_table_rows(const LntTable *table)
{
    g_assert(table->cells->len % table->n_columns == 0);
    return table->cells->len / table->n_columns;
}

static bool is_right_aligned(const LntTable *table, guint column)
{
    return table->columns[column][0] == '>';
}

/* Row 0 is the header. */
static Cell cell_at(const LntTable *table, guint row, guint column)
{
    if (row == 0)
        return (Cell){.text = table->columns[column] + is_right_aligned(table, column),
                      .style = LNT_STYLE_FAINT};
    return g_array_index(table->cells, Cell, (row - 1) * table->n_columns + column);
}

static json_object *cell_to_json(Cell cell)
{
    if (cell.kind == CELL_FLAG)
        return json_object_new_boolean(cell.number != 0);
    if (cell.kind == CELL_NUMBER)
        return cell.text ? json_object_new_double_s(cell.number, cell.text) : NULL;
    return lnt_json_text(cell.text);
}

json_object *lnt_table_row_to_json(const LntTable *table, guint row)
{
    json_object *object = json_object_new_object();
    for (guint column = 0; column < table->n_columns; column++)
        lnt_json_set(object, cell_at(table, 0, column).text,
                     cell_to_json(cell_at(table, row + 1, column)));
    return object;
}

json_object *lnt_table_to_json(const LntTable *table)
{
    json_object *rows = json_object_new_array();
    for (guint row = 0; row < lnt_table_rows(table); row++)
        json_object_array_add(rows, lnt_table_row_to_json(table, row));
    return rows;
}

void lnt_table_write_json(const LntTable *table, LntJsonStream *stream, const char *key)
{
    lnt_json_open_array(stream, key);
    for (guint row = 0; row < lnt_table_rows(table); row++)
        lnt_json_take(stream, NULL, lnt_table_row_to_json(table, row));
    lnt_json_close(stream);
}

static guint cell_width(Cell cell)
{
    return cell.text ? lnt_terminal_width(cell.text) : 0;
}

static void write_text_row(const LntTable *table, guint row, const guint *widths, LntOutput *out)
{
    guint owed = 0; /* spaces, which are written only if text follows them */
    for (guint column = 0; column < table->n_columns; column++) {
        if (widths[column] == 0)
            continue;
        Cell cell = cell_at(table, row, column);
        guint width = cell_width(cell), padding = widths[column] - width;
        bool right = is_right_aligned(table, column);
        owed += right ? padding : 0;
        if (width > 0) {
            for (; owed > 0; owed--)
                g_string_append_c(out->text, ' ');
            lnt_output_put(out, cell.style, cell.text);
        }
        owed += (right ? 0 : padding) + COLUMN_GAP;
    }
    g_string_append_c(out->text, '\n');
}

void lnt_table_write_text(const LntTable *table, LntOutput *out, const char *indent, bool header)
{
    guint rows = lnt_table_rows(table);
    g_autofree guint *widths = g_new0(guint, table->n_columns);
    for (guint column = 0; column < table->n_columns; column++) {
        for (guint row = 1; row <= rows; row++) {
            guint width = cell_width(cell_at(table, row, column));
            widths[column] = MAX(widths[column], width);
        }
        if (header && widths[column] > 0)
            widths[column] = MAX(widths[column], cell_width(cell_at(table, 0, column)));
    }
    for (guint row = header ? 0 : 1; rows > 0 && row <= rows; row++) {
        g_string_append(out->text, indent);
        write_text_row(table, row, widths, out);
    }
}

static void write_cell(GString *out, Cell cell, void (*escape)(GString *, const char *))
{
    if (cell.text && cell.kind == CELL_TEXT)
        escape(out, cell.text);
    else if (cell.text)
        g_string_append(out, cell.text);
}

static void write_csv_row(const LntTable *table, guint row, GString *out)
{
    for (guint column = 0; column < table->n_columns; column++) {
        write_cell(out, cell_at(table, row, column), lnt_escape_csv);
        g_string_append_c(out, column + 1 < table->n_columns ? ',' : '\n');
    }
}

void lnt_table_write_csv_rows(const LntTable *table, GString *out)
{
    for (guint row = 1; row <= lnt_table_rows(table); row++)
        write_csv_row(table, row, out);
}

void lnt_table_write_csv(const LntTable *table, GString *out)
{
    write_csv_row(table, 0, out);
    lnt_table_write_csv_rows(table, out);
}

void lnt_table_write_markdown(const LntTable *table, GString *out)
{
    for (guint row = 0; row <= lnt_table_rows(table); row++) {
        for (guint column = 0; column < table->n_columns; column++) {
            g_string_append(out, "| ");
            write_cell(out, cell_at(table, row, column), lnt_escape_markdown);
            g_string_append_c(out, ' ');
        }
        g_string_append(out, "|\n");
        for (guint column = 0; row == 0 && column < table->n_columns; column++)
            g_string_append(out, is_right_aligned(table, column) ? "|--:" : "|---");
        g_string_append(out, row == 0 ? "|\n" : "");
    }
}

void lnt_table_write(const LntTable *table, const char *name, LntOutput *out)
{
    g_assert(out->format != LNT_FORMAT_HTML);
    if (out->format == LNT_FORMAT_JSON) {
        LntJsonStream stream = {.out = out};
        lnt_json_open_object(&stream, NULL);
        lnt_table_write_json(table, &stream, name);
        lnt_json_close(&stream);
    } else if (out->format == LNT_FORMAT_CSV) {
        lnt_table_write_csv(table, out->text);
    } else if (out->format == LNT_FORMAT_MARKDOWN) {
        lnt_table_write_markdown(table, out->text);
    } else {
        lnt_table_write_text(table, out, "", true);
    }
}
