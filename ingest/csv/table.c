#include "ingest/csv/table.h"

#include <csv.h>
#include <math.h>
#include <string.h>

#include "ingest/parse.h"
#include "ingest/tree.h"
#include "model/text.h"

#define SEPARATORS ",;\t"

/* The header must be within this many lines of the start, and they may hold this many bytes beside
 * separators. That spares each reader the trial of all the first rows of a very wide table. */
enum { TITLE_LINES = 100, TITLE_BYTES = 65536 };

/* Of a previewed row. The limit keeps a quote that is never closed from costing much. */
enum { MOST_ROW_LINES = 30 };

typedef struct {
    gsize offset, line; /* of the header */
    const char *rest;
    char separator;
} Layout;

/* Gathers libcsv's cells into rows. */
typedef struct Splitter {
    struct csv_parser parser;
    char *text; /* the row's cells, each ended by a NUL */
    gsize length, room;
    guint32 *starts;
    guint n_cells, cells_room;
    bool has_ended_row;
    void (*take_row)(struct Splitter *splitter);
} Splitter;

/* A row that is kept. Its cells have no spaces around them, and lie in the same allocation. */
typedef struct {
    guint n_cells;
    char *cells[]; /* ends with NULL */
} Row;

typedef struct {
    Splitter splitter; /* comes first, so that take_row can cast it to a Stream */
    LntCsvTable table;
    const LntCsvHandlers *handlers;
    gpointer data;
    gsize line;      /* being parsed; table.line is the one on which the row began */
    gsize row_bytes; /* parsed since the last row ended */
    bool is_in_row;  /* libcsv has been given a part of a row that has not ended */
    bool at_end;
} Stream;

static void end_cell(void *text, size_t length, void *data)
{
    Splitter *splitter = data;
    if (G_UNLIKELY(splitter->length + length >= splitter->room)) {
        splitter->room = 2 * (splitter->length + length + 1);
        splitter->text = g_realloc(splitter->text, splitter->room);
    }
    if (G_UNLIKELY(splitter->n_cells == splitter->cells_room)) {
        if (splitter->n_cells > LNT_MAX_COLUMNS)
            return;
        splitter->cells_room = 2 * splitter->cells_room + 1;
        splitter->starts = g_renew(guint32, splitter->starts, splitter->cells_room);
    }
    splitter->starts[splitter->n_cells++] = (guint32)splitter->length;
    if (length > 0)
        memcpy(splitter->text + splitter->length, text, length);
    splitter->length += length;
    splitter->text[splitter->length++] = '\0';
}

static void end_row(G_GNUC_UNUSED int terminator, void *data)
{
    Splitter *splitter = data;
    splitter->has_ended_row = true;
    if (splitter->take_row) {
        splitter->take_row(splitter);
        splitter->length = splitter->n_cells = 0;
    }
}

static void splitter_init(Splitter *splitter, char separator)
{
    /* libcsv grows its buffer by a fixed step, which must not be tiny next to the longest cell. */
    const size_t step = 16384;
    csv_init(&splitter->parser, CSV_REPALL_NL); /* a blank line ends a row too */
    csv_set_delim(&splitter->parser, (unsigned char)separator);
    csv_set_blk_size(&splitter->parser, step);
}

static void splitter_clear(Splitter *splitter)
{
    csv_free(&splitter->parser);
    g_free(splitter->text);
    g_free(splitter->starts);
}

static Row *copy_row(const Splitter *splitter)
{
    guint count = splitter->n_cells;
    Row *row = g_malloc(sizeof *row + (count + 1) * sizeof *row->cells + splitter->length);
    char *text = (char *)&row->cells[count + 1];
    if (count > 0)
        memcpy(text, splitter->text, splitter->length);
    for (guint i = 0; i < count; i++)
        row->cells[i] = g_strstrip(text + splitter->starts[i]);
    row->cells[count] = NULL;
    row->n_cells = count;
    return row;
}

/* Splits a row that has no quotes as libcsv would, which drops the blanks around each cell. */
static void split_plain_row(Splitter *splitter, const char *text, const char *end, char separator)
{
    for (const char *next; text <= end; text = next + 1) {
        next = memchr(text, separator, (size_t)(end - text));
        next = next ? next : end;
        const char *stop = next;
        while (text < stop && (*text == ' ' || *text == '\t'))
            text++;
        while (text < stop && (stop[-1] == ' ' || stop[-1] == '\t'))
            stop--;
        end_cell((char *)text, (size_t)(stop - text), splitter);
    }
    end_row('\n', splitter);
}

static const char *next_line(const char *line)
{
    line += strcspn(line, "\r\n");
    return line + (strncmp(line, "\r\n", 2) == 0 ? 2 : *line != '\0');
}

/* The first line from `line` on that holds more than separators, or the end of the text. */
static const char *skip_blank_lines(const char *line)
{
    while (*line && strchr("\r\n", line[strspn(line, SEPARATORS " ")]))
        line = next_line(line);
    return line;
}

/* The row that begins at `*line`, which is moved past it. A cell in quotes may span `most_lines`.
 */
static Row *split_row(const char **line, char separator, int most_lines)
{
    Splitter splitter = {0};
    splitter_init(&splitter, separator);
    const char *end = *line + strcspn(*line, "\"\r\n");
    if (end > *line && *end != '"') {
        split_plain_row(&splitter, *line, end, separator);
        *line = next_line(end);
    }
    for (int i = 0; **line && i < most_lines && !splitter.has_ended_row; i++) {
        csv_parse(&splitter.parser, *line, strcspn(*line, "\r\n"), end_cell, end_row, &splitter);
        csv_parse(&splitter.parser, "\n", 1, end_cell, end_row, &splitter);
        *line = next_line(*line);
    }
    csv_fini(&splitter.parser, end_cell, end_row, &splitter);
    Row *row = copy_row(&splitter);
    splitter_clear(&splitter);
    return row;
}

static Row *split_line(const char *line, char separator)
{
    return split_row(&line, separator, 1);
}

static size_t count_content(const char *line)
{
    size_t count = 0;
    for (; *line && *line != '\r' && *line != '\n'; line++)
        count += *line != ',' && *line != ';' && *line != '\t';
    return count;
}

static bool find_header(const char *head, LntHeaderTest is_header, gconstpointer data,
                        Layout *layout)
{
    const char *line = head;
    for (gsize number = 1, above = 0; *line && number <= TITLE_LINES && above <= TITLE_BYTES;
         number++, above += count_content(line), line = next_line(line)) {
        if (strchr("\r\n", *line))
            continue;
        const char *rest = skip_blank_lines(next_line(line));
        for (const char *separator = SEPARATORS; *separator; separator++) {
            /* A line without this separator is a single cell, which is tried only once. */
            bool is_split = memchr(line, *separator, strcspn(line, "\r\n"));
            if (!is_split && *separator != SEPARATORS[0])
                continue;
            g_autofree Row *row = split_line(line, *separator);
            g_autofree Row *below =
                split_row(&(const char *){is_split ? rest : ""}, *separator, MOST_ROW_LINES);
            if (is_header(&(LntHeaderCandidate){row->cells, below->cells, data})) {
                *layout = (Layout){(gsize)(line - head), number, rest, *separator};
                return true;
            }
        }
    }
    return false;
}

bool lnt_csv_has_header(const char *head, LntHeaderTest is_header)
{
    return find_header(head, is_header, NULL, &(Layout){0});
}

static GPtrArray *preview(const char *line, char separator, guint most)
{
    GPtrArray *rows = g_ptr_array_new_with_free_func(g_free);
    for (; *line && rows->len < most; line = skip_blank_lines(line))
        g_ptr_array_add(rows, split_row(&line, separator, MOST_ROW_LINES));
    return rows;
}

GPtrArray *lnt_csv_preview(const LntCsvTable *table, guint most)
{
    return preview(table->rest, table->numbers.separator,
                   MIN(most, LNT_MAX_COLUMNS / table->n_columns));
}

GPtrArray *lnt_csv_head(const char *head, LntHeaderTest is_header, gconstpointer data,
                        char ***header)
{
    Layout layout;
    if (!find_header(head, is_header, data, &layout))
        return NULL;
    g_autofree Row *row = split_line(head + layout.offset, layout.separator);
    *header = g_strdupv(row->cells);
    return preview(layout.rest, layout.separator, LNT_PREVIEW_ROWS);
}

const char *lnt_preview_first(const GPtrArray *rows, int column)
{
    for (guint i = 0; column >= 0 && i < rows->len; i++) {
        if (*lnt_preview_cell(rows, i, column))
            return lnt_preview_cell(rows, i, column);
    }
    return "";
}

bool lnt_preview_has_gaps(const GPtrArray *rows, int column)
{
    for (guint i = 0; i < rows->len; i++) {
        if (!*lnt_preview_cell(rows, i, column))
            return true;
    }
    return false;
}

const char **lnt_preview_firsts(const GPtrArray *rows, guint n_columns)
{
    const char **cells = g_new(const char *, n_columns);
    for (guint i = 0; i < n_columns; i++)
        cells[i] = lnt_preview_first(rows, (int)i);
    return cells;
}

const char *lnt_preview_cell(const GPtrArray *rows, guint row, int column)
{
    const Row *kept = rows->pdata[row];
    return column < (int)kept->n_cells ? kept->cells[column] : "";
}

static void take_header(Stream *stream)
{
    LntCsvTable *table = &stream->table;
    g_autofree Row *row = copy_row(&stream->splitter);
    table->header = g_strdupv(row->cells);
    table->written = g_strdupv(row->cells);
    table->n_columns = stream->splitter.n_cells;
    table->cells = g_new(const char *, table->n_columns);
    if (lnt_limit_check(table->n_columns, LNT_MAX_COLUMNS, "columns", &table->input->error) &&
        stream->handlers->header)
        stream->handlers->header(table, stream->data);
}

/* Whether the row is empty, a comment, a Markdown fence, or the header of a joined file. */
static bool is_filler(const Splitter *row, const LntCsvTable *table)
{
    if (row->length == row->n_cells)
        return true;
    if (row->n_cells == 1)
        return row->text[0] == '#' || g_str_has_prefix(row->text, "```");
    for (guint i = 0; i < table->n_columns; i++) {
        if (table->cells[i][0] != table->written[i][0] ||
            strcmp(table->cells[i], table->written[i]) != 0)
            return false;
    }
    return true;
}

static bool has_right_width(const Stream *stream)
{
    const Splitter *row = &stream->splitter;
    const LntCsvTable *table = &stream->table;
    if (row->n_cells < table->n_columns && stream->at_end)
        return lnt_input_fail(table->input,
                              "the file is cut off after %u of this row's %u cells" LNT_HINT
                              "copy or write the file again",
                              row->n_cells, table->n_columns);
    if (row->n_cells <= table->n_columns)
        return true;
    /* Even an empty cell too many may come from a decimal comma that has shifted the others. */
    bool rest_is_empty =
        row->length - row->starts[table->n_columns] == row->n_cells - table->n_columns;
    return (rest_is_empty && table->numbers.separator != ',') ||
           lnt_input_fail(table->input,
                          "the row has %u cells, but the header has %u" LNT_HINT
                          "put quotes around a name or a number that holds a '%c'",
                          row->n_cells, table->n_columns, table->numbers.separator);
}

static void take_row(Splitter *row)
{
    Stream *stream = (Stream *)row;
    LntCsvTable *table = &stream->table;
    stream->row_bytes = 0;
    stream->is_in_row = false;
    if (table->input->error)
        return;
    if (!table->header) {
        take_header(stream);
        return;
    }
    table->n_cells = row->n_cells;
    for (guint i = 0; i < table->n_columns; i++)
        table->cells[i] = i < row->n_cells ? row->text + row->starts[i] : "";
    if (!is_filler(row, table) && has_right_width(stream))
        stream->handlers->row(table, stream->data);
}

/* libcsv looks at one byte at a time, which would be two fifths of an import. So it gets only the
 * lines that have quotes or stray line ends, and those that are a part of a row. */
static bool parse_line(Stream *stream, const char *text, size_t length)
{
    size_t plain = strcspn(text, "\"\r\n");
    if (!stream->is_in_row && plain < length && text[plain] != '"' &&
        plain + (text[plain] == '\r' && text[plain + 1] == '\n' ? 2 : 1) == length) {
        split_plain_row(&stream->splitter, text, text + plain, stream->table.numbers.separator);
        return true;
    }
    /* The last byte goes alone, to see whether it ends a row. */
    struct csv_parser *parser = &stream->splitter.parser;
    size_t parsed = csv_parse(parser, text, length - 1, end_cell, end_row, stream);
    stream->is_in_row = true;
    return parsed == length - 1 && csv_parse(parser, text + parsed, 1, end_cell, end_row, stream);
}

/* Parses one line at a time, since libcsv does not count lines itself. */
static void parse_piece(Stream *stream, const char *text, const char *end, char line_end)
{
    LntInput *input = stream->table.input;
    const char *nul = memchr(text, '\0', (size_t)(end - text));
    while (text < end && !input->error) {
        const char *stop = memchr(text, line_end, (size_t)(end - text));
        size_t length = (size_t)((stop ? stop + 1 : end) - text);
        if (stream->row_bytes == 0)
            stream->table.line = stream->line;
        stream->row_bytes += length;
        if (nul && nul < text + length)
            lnt_input_fail(input,
                           "there is a NUL byte, so the file is damaged or is not UTF-8 text");
        else if (stream->row_bytes > (gsize)LNT_MAX_ROW_MIB * LNT_MIB)
            lnt_input_fail(input,
                           "the row is longer than the limit of %d MiB" LNT_HINT
                           "look for a quote that is never closed",
                           LNT_MAX_ROW_MIB);
        else if (!parse_line(stream, text, length))
            lnt_input_fail(input, "%s", csv_strerror(csv_error(&stream->splitter.parser)));
        stream->line += stop != NULL;
        text += length;
    }
}

static void parse_file(Stream *stream, gsize offset)
{
    LntInput *input = stream->table.input;
    const GString *piece = input->bytes;
    char line_end = !strchr(piece->str, '\n') && strchr(piece->str, '\r') ? '\r' : '\n';
    for (; piece->len > 0 && !input->error; offset = 0) {
        parse_piece(stream, piece->str + offset, piece->str + piece->len, line_end);
        stream->table.rest = "";
        lnt_input_advance(input);
    }
    stream->at_end = true;
    csv_set_opts(&stream->splitter.parser, CSV_STRICT | CSV_STRICT_FINI);
    if (csv_fini(&stream->splitter.parser, end_cell, end_row, stream) != 0)
        lnt_input_fail(input, "a quote is never closed, or the file is cut off");
    g_prefix_error(&input->error, "line %zu: ", stream->table.line);
}

bool lnt_csv_read(LntInput *input, const LntCsvHandlers *handlers, gpointer data)
{
    return lnt_csv_read_with(input, handlers, data, data);
}

bool lnt_csv_read_with(LntInput *input, const LntCsvHandlers *handlers, gconstpointer header_data,
                       gpointer data)
{
    Layout layout;
    if (!find_header(input->bytes->str, handlers->is_header, header_data, &layout))
        return lnt_input_fail(input, "there is no header with %s", handlers->header_wanted);
    Stream stream = {
        .splitter.take_row = take_row,
        .table = {.input = input, .rest = layout.rest, .numbers.separator = layout.separator},
        .handlers = handlers,
        .data = data,
        .line = layout.line};
    splitter_init(&stream.splitter, layout.separator);
    parse_file(&stream, layout.offset);
    if (!input->error)
        lnt_number_style_check(&stream.table.numbers, &input->error);
    splitter_clear(&stream.splitter);
    g_strfreev(stream.table.header);
    g_strfreev(stream.table.written);
    g_free(stream.table.cells);
    return !input->error;
}

int lnt_header_find(char **header, const char *names)
{
    int found = -1;
    guint best = G_MAXUINT;
    for (int column = 0; header[column]; column++) {
        guint position = lnt_word_find(header[column], names);
        if (position > 0 && position < best) {
            found = column;
            best = position;
        }
    }
    return found;
}

int lnt_csv_column(LntCsvTable *table, const char *names)
{
    int column = lnt_header_find(table->header, names);
    int next = column < 0 ? -1 : lnt_header_find(table->header + column + 1, names);
    if (next >= 0 && lnt_word_find(table->header[column], names) ==
                         lnt_word_find(table->header[column + 1 + next], names))
        lnt_input_fail(table->input, "two columns are called '%s'" LNT_HINT "rename or remove one",
                       table->header[column]);
    return column;
}

/* A spreadsheet may have saved the numbers with decimal commas. The first cell is the name. */
static const LntTree *cell_object(LntCsvTable *table, guint column)
{
    const char *text = table->cells[column];
    double value = NAN;
    if (column > 0 && table->numbers.separator != ',' &&
        lnt_number_style_read(&table->numbers, text, table->line, &value) && !isnan(value))
        return lnt_tree_new_number(table->input->pool, value, text);
    return lnt_tree_new_string(table->input->pool, text);
}

typedef struct {
    LntTree *rows;
    size_t n_values; /* for the limits on a tree, which hold here as they do for JSON */
} Objects;

static void add_object(LntCsvTable *table, gpointer data)
{
    Objects *objects = data;
    LntTreePool *pool = table->input->pool;
    LntTree *row = lnt_tree_new_object(pool);
    lnt_tree_add(pool, objects->rows, NULL, row);
    objects->n_values++;
    for (guint i = 0; i < table->n_columns; i++) {
        if (*table->cells[i]) {
            lnt_tree_add(pool, row, table->header[i], cell_object(table, i));
            objects->n_values++;
        }
    }
    lnt_tree_check_size(0, 1 + lnt_tree_length(objects->rows), objects->n_values,
                        &table->input->error);
}

const LntTree *lnt_csv_objects(LntInput *input, LntHeaderTest is_header, const char *header_wanted)
{
    LntTree *rows = lnt_tree_new_list(input->pool);
    LntCsvHandlers handlers = {is_header, header_wanted, NULL, add_object};
    return lnt_csv_read(input, &handlers, &(Objects){rows, 1}) ? rows : NULL;
}

/* The columns that a caller of lnt_ingest_table asks for. */
typedef struct {
    const char *const *names;
    guint n_names, n_required;
    int *columns;
    const char **cells;
    LntRowFunc row;
    gpointer data;
} Selection;

static bool has_required_columns(const LntHeaderCandidate *candidate)
{
    const Selection *selection = candidate->data;
    for (guint i = 0; i < selection->n_required; i++) {
        if (lnt_header_find(candidate->cells, selection->names[i]) < 0)
            return false;
    }
    return true;
}

static void find_selected(LntCsvTable *table, gpointer data)
{
    Selection *selection = data;
    for (guint i = 0; i < selection->n_names; i++)
        selection->columns[i] = lnt_csv_column(table, selection->names[i]);
}

static void pass_selected(LntCsvTable *table, gpointer data)
{
    Selection *selection = data;
    for (guint i = 0; i < selection->n_names; i++)
        selection->cells[i] = lnt_formula_unguard(lnt_csv_cell(table, selection->columns[i]));
    selection->row(selection->cells, selection->data, &table->input->error);
}

bool lnt_ingest_table(const char *path, const char *const *columns, guint n_required,
                      LntRowFunc row, gpointer data, GError **error)
{
    guint count = g_strv_length((char **)columns);
    g_autofree int *indexes = g_new(int, count);
    g_autofree const char **cells = g_new0(const char *, count + 1);
    Selection selection = {columns, count, n_required, indexes, cells, row, data};
    g_autoptr(GString) wanted = g_string_new(n_required == 1 ? "the column" : "the columns");
    for (guint i = 0; i < n_required; i++)
        g_string_append_printf(wanted, "%s '%s'", i > 0 ? "," : "", columns[i]);

    LntCsvHandlers handlers = {has_required_columns, wanted->str, find_selected, pass_selected};
    g_autoptr(LntInput) input = lnt_input_open(path);
    return (!input->error && lnt_csv_read(input, &handlers, &selection)) ||
           lnt_fail(error, "cannot read '%s': %s", path, input->error->message);
}
