#include "ingest/csv/table.h"

#include <csv.h>
#include <string.h>

#include "ingest/bounds.h"
#include "ingest/words.h"

#define SEPARATORS ",;\t"

/* How far down the header may be. */
enum { TITLE_LINES = 100 };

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
    void (*take_row)(struct Splitter *splitter);
} Splitter;

typedef struct {
    Splitter splitter; /* first, so that take_row finds the rest */
    LntTable table;
    const LntTableReader *reader;
    gpointer data;
    gsize line;      /* the one being parsed; the table's is the one on which its row began */
    gsize row_bytes; /* parsed since the last row ended */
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

static char **copy_cells(const Splitter *splitter)
{
    char **cells = g_new0(char *, splitter->n_cells + 1);
    for (guint i = 0; i < splitter->n_cells; i++)
        cells[i] = g_strstrip(g_strdup(splitter->text + splitter->starts[i]));
    return cells;
}

static char **split_line(const char *line, char separator)
{
    Splitter splitter = {0};
    splitter_init(&splitter, separator);
    csv_parse(&splitter.parser, line, strcspn(line, "\r\n"), end_cell, end_row, &splitter);
    csv_fini(&splitter.parser, end_cell, end_row, &splitter);
    char **cells = copy_cells(&splitter);
    splitter_clear(&splitter);
    return cells;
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

static bool find_header(const char *head, LntHeaderTest is_header, gconstpointer data,
                        Layout *layout)
{
    const char *line = head;
    for (gsize number = 1; *line && number <= TITLE_LINES; number++, line = next_line(line)) {
        if (strchr("\r\n", *line))
            continue;
        const char *rest = skip_blank_lines(next_line(line));
        for (const char *separator = SEPARATORS; *separator; separator++) {
            /* A line with no separator is one cell, which needs only one look. */
            bool is_split = memchr(line, *separator, strcspn(line, "\r\n"));
            if (!is_split && *separator != SEPARATORS[0])
                continue;
            g_auto(GStrv) cells = split_line(line, *separator);
            g_auto(GStrv) below = is_split ? split_line(rest, *separator) : g_new0(char *, 1);
            if (is_header(&(LntCandidate){cells, below, data})) {
                *layout = (Layout){(gsize)(line - head), number, rest, *separator};
                return true;
            }
        }
    }
    return false;
}

bool lnt_table_has_header(const LntReading *reading, LntHeaderTest is_header)
{
    Layout layout;
    return find_header(lnt_reading_head(reading), is_header, NULL, &layout);
}

GPtrArray *lnt_table_preview(const LntTable *table, guint most)
{
    GPtrArray *rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (const char *line = table->rest; *line && rows->len < most;
         line = skip_blank_lines(next_line(line))) {
        g_autofree char **cells = split_line(line, table->marks.separator);
        GPtrArray *row = g_ptr_array_new_with_free_func(g_free);
        for (char **cell = cells; *cell; cell++)
            g_ptr_array_add(row, *cell);
        g_ptr_array_add(rows, row);
    }
    return rows;
}

const char *lnt_preview_cell(const GPtrArray *rows, guint row, int column)
{
    const GPtrArray *cells = rows->pdata[row];
    return column < (int)cells->len ? cells->pdata[column] : "";
}

static void take_header(Stream *stream)
{
    LntTable *table = &stream->table;
    table->header = copy_cells(&stream->splitter);
    table->n_columns = stream->splitter.n_cells;
    table->cells = g_new(const char *, table->n_columns);
    if (table->n_columns > LNT_MAX_COLUMNS)
        lnt_reading_fail(table->reading, "there are more than the limit of %d columns",
                         LNT_MAX_COLUMNS);
    else if (stream->reader->header)
        stream->reader->header(table, stream->data);
}

/* An empty row, a comment, the fence of a Markdown block, or the header of a joined file. */
static bool is_filler(const Splitter *row, const LntTable *table)
{
    if (row->length == row->n_cells)
        return true;
    if (row->n_cells == 1)
        return row->text[0] == '#' || g_str_has_prefix(row->text, "```");
    for (guint i = 0; i < table->n_columns; i++) {
        if (table->cells[i][0] != table->header[i][0] ||
            strcmp(table->cells[i], table->header[i]) != 0)
            return false;
    }
    return true;
}

static bool has_right_width(const Stream *stream)
{
    const Splitter *row = &stream->splitter;
    const LntTable *table = &stream->table;
    if (row->n_cells < table->n_columns && stream->at_end)
        return lnt_reading_fail(table->reading,
                                "the file is cut off after %u of this row's %u cells" LNT_HINT
                                "copy or write the file again",
                                row->n_cells, table->n_columns);
    if (row->n_cells <= table->n_columns)
        return true;
    /* Even an empty cell too many may come from a decimal comma that has shifted the others. */
    bool rest_is_empty =
        row->length - row->starts[table->n_columns] == row->n_cells - table->n_columns;
    return (rest_is_empty && table->marks.separator != ',') ||
           lnt_reading_fail(table->reading,
                            "the row has %u cells, but the header has %u" LNT_HINT
                            "put quotes around a name or a number that holds a '%c'",
                            row->n_cells, table->n_columns, table->marks.separator);
}

static void take_row(Splitter *row)
{
    Stream *stream = (Stream *)row;
    LntTable *table = &stream->table;
    stream->row_bytes = 0;
    if (table->reading->error)
        return;
    if (!table->header) {
        take_header(stream);
        return;
    }
    table->n_cells = row->n_cells;
    for (guint i = 0; i < table->n_columns; i++)
        table->cells[i] = i < row->n_cells ? row->text + row->starts[i] : "";
    if (!is_filler(row, table) && has_right_width(stream))
        stream->reader->row(table, stream->data);
}

/* Line by line, since libcsv does not count them. */
static void parse_piece(Stream *stream, const char *text, const char *end, char line_end)
{
    LntReading *reading = stream->table.reading;
    const char *nul = memchr(text, '\0', (size_t)(end - text));
    while (text < end && !reading->error) {
        const char *stop = memchr(text, line_end, (size_t)(end - text));
        size_t length = (size_t)((stop ? stop + 1 : end) - text);
        if (stream->row_bytes == 0)
            stream->table.line = stream->line;
        stream->row_bytes += length;
        if (nul && nul < text + length)
            lnt_reading_fail(reading,
                             "there is a NUL byte, so the file is damaged or is not UTF-8 text");
        else if (stream->row_bytes > (gsize)LNT_MAX_ROW_MIB * LNT_MIB)
            lnt_reading_fail(reading,
                             "the row is longer than the limit of %d MiB" LNT_HINT
                             "look for a quote that is never closed",
                             LNT_MAX_ROW_MIB);
        else if (csv_parse(&stream->splitter.parser, text, length, end_cell, end_row, stream) <
                 length)
            lnt_reading_fail(reading, "%s", csv_strerror(csv_error(&stream->splitter.parser)));
        stream->line += stop != NULL;
        text += length;
    }
}

static void parse_file(Stream *stream, gsize offset)
{
    LntReading *reading = stream->table.reading;
    const GString *piece = lnt_input_bytes(reading->input);
    char line_end = !strchr(piece->str, '\n') && strchr(piece->str, '\r') ? '\r' : '\n';
    for (; piece->len > 0 && !reading->error; offset = 0) {
        parse_piece(stream, piece->str + offset, piece->str + piece->len, line_end);
        stream->table.rest = "";
        if (!reading->error)
            lnt_input_advance(reading->input, &reading->error);
    }
    stream->at_end = true;
    csv_set_opts(&stream->splitter.parser, CSV_STRICT | CSV_STRICT_FINI);
    if (csv_fini(&stream->splitter.parser, end_cell, end_row, stream) != 0)
        lnt_reading_fail(reading, "a quote is never closed, or the file is cut off");
    if (reading->error)
        g_prefix_error(&reading->error, "line %zu: ", stream->table.line);
}

bool lnt_table_read(LntReading *reading, const LntTableReader *reader, gpointer data)
{
    Layout layout;
    if (!find_header(lnt_reading_head(reading), reader->is_header, data, &layout))
        return lnt_reading_fail(reading, "there is no header with %s", reader->header_wanted);
    Stream stream = {
        .splitter.take_row = take_row,
        .table = {.reading = reading, .rest = layout.rest, .marks.separator = layout.separator},
        .reader = reader,
        .data = data,
        .line = layout.line};
    splitter_init(&stream.splitter, layout.separator);
    parse_file(&stream, layout.offset);
    if (!reading->error)
        lnt_marks_check(&stream.table.marks, &reading->error);
    splitter_clear(&stream.splitter);
    g_strfreev(stream.table.header);
    g_free(stream.table.cells);
    return !reading->error;
}

int lnt_header_find(char **header, const char *names)
{
    int found = -1;
    guint best = G_MAXUINT;
    for (int column = 0; header[column]; column++) {
        guint rank = lnt_word_rank(header[column], names);
        if (rank > 0 && rank < best) {
            found = column;
            best = rank;
        }
    }
    return found;
}

int lnt_table_column(LntTable *table, const char *names)
{
    int column = lnt_header_find(table->header, names);
    int next = column < 0 ? -1 : lnt_header_find(table->header + column + 1, names);
    if (next >= 0 && lnt_word_rank(table->header[column], names) ==
                         lnt_word_rank(table->header[column + 1 + next], names))
        lnt_reading_fail(table->reading,
                         "two columns are called '%s'" LNT_HINT "rename or remove one",
                         table->header[column]);
    return column;
}
