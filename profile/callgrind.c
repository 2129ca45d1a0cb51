/* Parses the files of callgrind and cachegrind, as valgrind's manual specifies them in the chapter
 * "Callgrind Format Specification":
 *
 *     events: Ir Dr
 *     fl=(1) sort.c       a file, which "(1)" alone names from here on
 *     fn=(1) main
 *     16 20 4             line 16 has these counts of its own
 *     cfn=(2) scan
 *     calls=3 50
 *     +1 400 90           line 17 made those calls, and these counts are the callee's
 *
 * The parts of a file, such as its threads, are added up. */
#include "profile/call_graph.h"
#include "profile/formats.h"
#include "profile/names.h"

#define BLANKS " \t"
#define UNKNOWN_NAME "???"
#define IS_ONE_OF(key, ...) g_strv_contains((const char *const[]){__VA_ARGS__, NULL}, key)

/* A line may start with an instruction's address, a block's address and a line number. */
enum { MAX_POSITIONS = 3, NO_COLUMN = -1 };

/* Each kind of name has its own numbers. */
typedef enum { BINARIES, FILES, FUNCTIONS, KINDS } Kind;

typedef struct {
    LntProfile *profile;
    LntCallGraph *graph;
    GStringChunk *text;       /* the names, so that equal ones are equal pointers */
    GHashTable *names[KINDS]; /* number -> name */
    GHashTable *functions;    /* binary, file and name -> LntFunction */
    GHashTable *nodes;        /* the same, with the name's context -> LntCallNode */

    GArray *columns; /* Column of the current part */
    int n_positions, line_column;
    guint64 positions[MAX_POSITIONS];

    /* The names in force, which are NULL until they are given. */
    const char *binary, *function_file, *file, *function_name;
    const char *called_binary, *called_file, *called_name;
    LntCallNode *node; /* NULL until it is needed */
    bool is_call;      /* the next costs are inclusive */
    bool lacks_ending; /* valgrind began the file, and its last line has not come */
} Reader;

typedef struct {
    guint event;
    guint64 sum; /* of the part's own costs */
} Column;

static char *next_word(char **rest)
{
    *rest += strspn(*rest, BLANKS);
    char *word = *rest;
    *rest += strcspn(word, BLANKS);
    if (**rest)
        *(*rest)++ = '\0';
    return *word ? word : NULL;
}

static bool parse_number(const char *word, guint64 *number, GError **error)
{
    bool is_hexadecimal = g_str_has_prefix(word, "0x");
    return g_ascii_string_to_unsigned(is_hexadecimal ? word + 2 : word, is_hexadecimal ? 16 : 10, 0,
                                      G_MAXUINT64, number, NULL) ||
           lnt_fail(error, "'%.40s' is not a count or a position", word);
}

/* Reads "name", "(7) name" or "(7)". */
static bool read_name(Reader *reader, Kind kind, char *text, const char **name, GError **error)
{
    text += strspn(text, BLANKS);
    if (text[0] != '(' || !g_ascii_isdigit(text[1])) {
        *name = g_string_chunk_insert_const(reader->text, text);
        return true;
    }
    char *rest = NULL;
    gpointer number = GSIZE_TO_POINTER(g_ascii_strtoull(text + 1, &rest, 10));
    rest += *rest == ')';
    rest += strspn(rest, BLANKS);
    if (*rest)
        g_hash_table_insert(reader->names[kind], number,
                            g_string_chunk_insert_const(reader->text, rest));
    *name = g_hash_table_lookup(reader->names[kind], number);
    return *name || lnt_fail(error, "no earlier line gives the name '%.40s'", text);
}

static bool is_known(const char *name)
{
    return name && *name && !g_str_equal(name, UNKNOWN_NAME);
}

/* After an apostrophe, callgrind appends the depth of a recursion or the callers, which would make
 * several functions of one. The apostrophe of a Rust lifetime, as in "for<'a>", begins a word. */
static char *without_context(const char *name)
{
    const char *end = strchrnul(name, '\'');
    while (*end && end > name && strchr("<& ", end[-1]))
        end = strchrnul(end + 1, '\'');
    return g_strndup(name, (size_t)(end - name));
}

/* Callgrind calls code without a symbol by its address. */
static LntFunction *find_function(Reader *reader, const char *binary, const char *file,
                                  const char *name)
{
    bool has_symbol = is_known(name) && !g_str_has_prefix(name, "0x");
    g_autofree char *symbol = has_symbol ? without_context(name) : g_strdup(LNT_UNKNOWN_SYMBOL);
    const char *path = is_known(binary) ? binary : "";
    g_autofree char *key = g_strconcat(path, "\n", symbol, "\n", file, NULL);
    LntFunction *function = g_hash_table_lookup(reader->functions, key);
    if (!function) {
        function = lnt_profile_add_function(reader->profile, symbol, path);
        g_hash_table_insert(reader->functions, g_steal_pointer(&key), function);
    }
    return function;
}

/* Each context of a function has a node, since the calls between those form fewer cycles.
 *
 * Callgrind gives a function the file of its first instruction, which tells static functions of one
 * name apart. Cachegrind, which names no binaries, lists a function under each file of its lines.
 */
static LntCallNode *find_node(Reader *reader, const char *binary, const char *file,
                              const char *name)
{
    file = binary && is_known(file) ? file : NULL;
    g_autofree char *key =
        g_strdup_printf("%p %p %p", (const void *)binary, (const void *)file, (const void *)name);
    LntCallNode *node = g_hash_table_lookup(reader->nodes, key);
    if (!node) {
        node = lnt_call_graph_add_node(reader->graph, find_function(reader, binary, file, name),
                                       lnt_name_intern(file));
        g_hash_table_insert(reader->nodes, g_steal_pointer(&key), node);
    }
    return node;
}

static LntCallLine current_line(Reader *reader)
{
    if (!reader->node)
        reader->node =
            find_node(reader, reader->binary, reader->function_file, reader->function_name);
    LntCallLine line = {.node = reader->node};
    if (is_known(reader->file)) {
        line.file = lnt_name_intern(reader->file);
        if (reader->line_column != NO_COLUMN)
            line.number = (guint)reader->positions[reader->line_column];
    }
    return line;
}

/* A position may be "+3" or "-3" from that of the last line, or "*" for the same. */
static bool read_position(const char *word, guint64 *position, GError **error)
{
    if (!word)
        return lnt_fail(error, "it has too few positions");
    if (g_str_equal(word, "*"))
        return true;
    bool is_relative = *word == '+' || *word == '-';
    guint64 number = 0;
    if (!parse_number(word + is_relative, &number, error))
        return false;
    *position = !is_relative ? number : *word == '+' ? *position + number : *position - number;
    return true;
}

/* The function that the current line calls, if its costs are inclusive; otherwise NULL. */
static LntCallNode *take_callee(Reader *reader)
{
    if (!reader->is_call)
        return NULL;
    const char *binary = reader->called_binary ? reader->called_binary : reader->binary;
    const char *file = reader->called_file ? reader->called_file : reader->file;
    reader->is_call = false;
    reader->called_binary = reader->called_file = NULL;
    return find_node(reader, binary, file, reader->called_name);
}

static bool read_costs(Reader *reader, char *text, GError **error)
{
    for (int i = 0; i < reader->n_positions; i++) {
        if (!read_position(next_word(&text), &reader->positions[i], error))
            return false;
    }
    LntCallLine line = current_line(reader);
    LntCallNode *callee = take_callee(reader);
    const char *word = NULL;
    for (guint i = 0; (word = next_word(&text)); i++) {
        if (i == reader->columns->len)
            return lnt_fail(error, "it has more counts than there are events");
        Column *column = &g_array_index(reader->columns, Column, i);
        guint64 count = 0; /* which cachegrind may write as a dot */
        if (!g_str_equal(word, ".") && !parse_number(word, &count, error))
            return false;
        if (count > 0 && callee)
            lnt_call_node_add_call(callee, line, column->event, (double)count);
        else if (count > 0)
            lnt_call_graph_add_cost(reader->graph, line, column->event, (double)count);
        column->sum += callee ? 0 : count;
    }
    return true;
}

/* Reads "key=value". The targets of jumps are not used, but they may give a name its number. */
static bool read_specification(Reader *reader, const char *key, char *value, GError **error)
{
    const char *unused = NULL;
    if (IS_ONE_OF(key, "ob", "fn"))
        reader->node = NULL;
    if (g_str_equal(key, "fn")) {
        reader->file = reader->function_file;
        return read_name(reader, FUNCTIONS, value, &reader->function_name, error);
    }
    if (g_str_equal(key, "fl")) {
        bool done = read_name(reader, FILES, value, &reader->function_file, error);
        reader->file = reader->function_file;
        return done;
    }
    if (IS_ONE_OF(key, "fi", "fe"))
        return read_name(reader, FILES, value, &reader->file, error);
    if (g_str_equal(key, "ob"))
        return read_name(reader, BINARIES, value, &reader->binary, error);
    if (g_str_equal(key, "cob"))
        return read_name(reader, BINARIES, value, &reader->called_binary, error);
    if (g_str_equal(key, "cfn"))
        return read_name(reader, FUNCTIONS, value, &reader->called_name, error);
    if (IS_ONE_OF(key, "cfi", "cfl"))
        return read_name(reader, FILES, value, &reader->called_file, error);
    if (g_str_equal(key, "jfi"))
        return read_name(reader, FILES, value, &unused, error);
    if (IS_ONE_OF(key, "jfn", "frfn"))
        return read_name(reader, FUNCTIONS, value, &unused, error);
    reader->is_call |= g_str_equal(key, "calls");
    return IS_ONE_OF(key, "calls", "jump", "jcnd", "rec") ||
           lnt_fail(error, "'%.40s=' is not part of the format", key);
}

static bool read_events(Reader *reader, char *names, GError **error)
{
    LntProfile *profile = reader->profile;
    g_array_set_size(reader->columns, 0);
    for (const char *name; (name = next_word(&names));) {
        Column column = {lnt_profile_find_event(profile, name), 0};
        if (column.event == profile->events->len &&
            !lnt_profile_add_event(profile, name, lnt_tally_exact(0), error))
            return false;
        g_array_append_val(reader->columns, column);
    }
    return true;
}

static bool read_position_kinds(Reader *reader, char *kinds, GError **error)
{
    reader->n_positions = 0;
    reader->line_column = NO_COLUMN;
    for (const char *kind; (kind = next_word(&kinds)); reader->n_positions++) {
        if (reader->n_positions == MAX_POSITIONS)
            return lnt_fail(error, "it has more than %d kinds of position", MAX_POSITIONS);
        if (g_str_equal(kind, "line"))
            reader->line_column = reader->n_positions;
    }
    return true;
}

static bool check_totals(const Reader *reader, char *totals, GError **error)
{
    LNT_FOR_EACH (const Column, column, reader->columns) {
        const char *word = next_word(&totals);
        guint64 total = 0;
        if (word && !parse_number(word, &total, error))
            return false;
        if (total != column->sum)
            return lnt_fail(error,
                            "the counts of '%s' do not add up to its total" LNT_HINT
                            "the file may be damaged",
                            lnt_profile_event(reader->profile, column->event)->name);
    }
    return true;
}

/* Reads "key: value". Callgrind ends a part with its totals. Cachegrind ends with the summary,
 * which callgrind has before the first function. */
static bool read_header(Reader *reader, const char *key, char *value, GError **error)
{
    if (g_str_equal(key, "cmd") || g_str_equal(key, "part"))
        reader->lacks_ending = true;
    if (g_str_equal(key, "totals") || (g_str_equal(key, "summary") && reader->node))
        reader->lacks_ending = false;
    if (g_str_equal(key, "events")) {
        reader->node = NULL;
        return read_events(reader, value, error);
    }
    if (g_str_equal(key, "positions"))
        return read_position_kinds(reader, value, error);
    if (g_str_equal(key, "version") && g_ascii_strtoull(value, NULL, 10) > 1)
        return lnt_fail(error, "only version 1 of the format is known");
    return !g_str_equal(key, "totals") || check_totals(reader, value, error);
}

static bool read_line(Reader *reader, char *line, GError **error)
{
    if (!*g_strchomp(line) || *line == '#')
        return true;
    if (g_ascii_isdigit(*line) || strchr("+-*", *line))
        return read_costs(reader, line, error);
    char *end = line + strspn(line, G_CSET_a_2_z), separator = *end;
    if (separator != '=' && separator != ':')
        return lnt_fail(error, "it is not part of the format");
    *end = '\0';
    return (separator == '=' ? read_specification : read_header)(reader, line, end + 1, error);
}

/* Copies the line at `*at` and moves past it. False at the end. */
static bool next_line(GBytes *bytes, gsize *at, GString *line)
{
    gsize size = 0;
    const char *text = g_bytes_get_data(bytes, &size);
    if (*at >= size)
        return false;
    const char *newline = memchr(text + *at, '\n', size - *at);
    gsize length = newline ? (gsize)(newline - text) - *at : size - *at;
    g_string_append_len(g_string_truncate(line, 0), text + *at, (gssize)length);
    *at += length + 1;
    return true;
}

static bool read_lines(Reader *reader, GBytes *bytes, GError **error)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (gsize at = 0, number = 1; next_line(bytes, &at, line); number++) {
        /* A command that holds a script goes on for several lines of the header. */
        bool is_in_command = reader->lacks_ending && reader->profile->events->len == 0 &&
                             !g_str_has_prefix(line->str, "events:") &&
                             !g_str_has_prefix(line->str, "positions:");
        if (!is_in_command && !read_line(reader, line->str, error)) {
            g_prefix_error(error, "line %zu: ", number);
            return false;
        }
    }
    if (reader->profile->functions->len == 0)
        return lnt_fail(error, "it has no counts" LNT_HINT "let the program run to its end");
    if (reader->lacks_ending)
        lnt_profile_note(reader->profile,
                         "it does not end with its totals, so it may be cut short");
    lnt_call_graph_finish(reader->graph);
    return true;
}

bool lnt_callgrind_read(GBytes *bytes, LntProfile *profile, GError **error)
{
    Reader reader = {
        .profile = profile,
        .graph = lnt_call_graph_new(profile),
        .text = g_string_chunk_new(1 << 16),
        .functions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .nodes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .columns = lnt_array_new(Column),
        .n_positions = 1,
    };
    for (Kind kind = 0; kind < KINDS; kind++)
        reader.names[kind] = g_hash_table_new(NULL, NULL);
    bool done = read_lines(&reader, bytes, error);
    for (Kind kind = 0; kind < KINDS; kind++)
        g_hash_table_unref(reader.names[kind]);
    g_array_unref(reader.columns);
    g_hash_table_unref(reader.nodes);
    g_hash_table_unref(reader.functions);
    g_string_chunk_free(reader.text);
    lnt_call_graph_free(reader.graph);
    return done;
}

bool lnt_callgrind_recognise(GBytes *bytes)
{
    g_autoptr(GString) line = g_string_new(NULL);
    bool has_command = false;
    for (gsize at = 0; next_line(bytes, &at, line);) {
        char *key = g_strchomp(line->str);
        if (g_str_equal(key, "# callgrind format") || g_str_has_prefix(key, "events:"))
            return true;
        key[strcspn(key, ":#")] = '\0';
        has_command |= g_str_equal(key, "cmd");
        if (!has_command && !IS_ONE_OF(key, "", "version", "creator", "pid", "thread", "part",
                                       "desc", "event", "positions"))
            return false;
    }
    return false;
}
