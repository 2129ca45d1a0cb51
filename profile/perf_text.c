/* Parses the text of `perf script`. A sample is one line, or a line and then its call chain,
 * innermost frame first:
 *
 *     gzip 4711 1589.430223:     250000 cpu-clock:  55d0c2a012ac deflate+0x2c (/usr/bin/gzip)
 *
 * Millions of samples fall on a few thousand places, so the text of each place is taken apart only
 * once. */
#include "profile/formats.h"

#include <xxhash.h>

#include "profile/names.h"
#include "profile/stack_table.h"

/* How `perf script --header` lists an event, which may have no samples. */
#define DECLARATION "# event : name = "
#define COMMAND_LINE "# cmdline : "
#define HEADER_RULE "# ========"

/* What marks the lines of --show-mmap-events and its like. */
#define RECORD "PERF_RECORD_"

/* perf pads a period to ten columns and a thread id to fewer. */
enum { PERIOD_WIDTH = 10 };

/* perf pads an address or another number after the event to this many columns. Only before the
 * instruction's address does it put a further blank. */
enum { NUMBER_WIDTH = 16 };

#define INLINED " (inlined)"

/* How the fields start that may follow a place: padded numbers, insnlen, insn, registers, page
 * sizes and branch stacks. */
static const char *const later_fields[] = {"  ", " ilen: ", " insn: ", " ABI:", " N/A", " 0x"};

typedef struct {
    const char *start, *end;
} Span;

/* A line of a call chain, taken apart. */
typedef struct {
    guint64 address, offset;
    char *symbol, *path;
    bool is_inlined;
    const LntFrame *frames[2]; /* where it is executing, and where it calls; NULL until needed */
} Place;

struct LntPerfText {
    LntProfile *profile;
    GHashTable *events;    /* name -> index + 1 */
    GHashTable *functions; /* dso, symbol and alignment -> LntFunction */
    GHashTable *places;    /* text -> Place */
    GString *key;          /* room for the text that is being looked up */

    /* The sample being read. */
    GString *event; /* empty if there is none */
    double period;
    GPtrArray *chain;  /* Place, innermost first */
    GPtrArray *frames; /* room for its LntFrame */

    bool implied;        /* lines have no event, and `event` stays */
    double fixed_period; /* if it is not 0, such lines have no period either */

    size_t line, skipped_lines, first_skipped_line;
    bool in_command_line; /* the header's, which spans many lines if it holds a script */
    bool in_chain, has_addresses, lacks_periods, lacks_symbols;
    bool lacks_holders; /* perf calls all frames of a clone such as f.constprop.0 inlined */
    bool has_records;   /* whether the text being fed holds RECORD; if not, no line is searched */
};

static guint hash_key(gconstpointer key)
{
    return (guint)XXH3_64bits(key, strlen(key));
}

static void free_place(gpointer data)
{
    Place *place = data;
    g_free(place->symbol);
    g_free(place->path);
    g_free(place);
}

LntPerfText *lnt_perf_text_new(LntProfile *profile)
{
    LntPerfText *reader = g_new(LntPerfText, 1);
    *reader = (LntPerfText){
        .profile = profile,
        .events = g_hash_table_new_full(hash_key, g_str_equal, g_free, NULL),
        .functions = g_hash_table_new_full(hash_key, g_str_equal, g_free, NULL),
        .places = g_hash_table_new_full(hash_key, g_str_equal, g_free, free_place),
        .event = g_string_new(NULL),
        .chain = g_ptr_array_new(),
        .frames = g_ptr_array_new(),
        .key = g_string_new(NULL),
    };
    return reader;
}

void lnt_perf_text_free(LntPerfText *reader)
{
    if (!reader)
        return;
    g_hash_table_unref(reader->events);
    g_hash_table_unref(reader->functions);
    g_hash_table_unref(reader->places);
    g_string_free(reader->event, TRUE);
    g_ptr_array_unref(reader->chain);
    g_ptr_array_unref(reader->frames);
    g_string_free(reader->key, TRUE);
    g_free(reader);
}

/* Cuts " (/usr/bin/gzip)" off a place and returns the path, which may hold parentheses too. */
static const char *cut_dso(char *text)
{
    if (!g_str_has_suffix(text, ")"))
        return "";
    char *end = text + strlen(text) - 1, *start = end;
    for (int depth = 0; start > text; start--) {
        depth += (*start == ')') - (*start == '(');
        if (depth == 0)
            break;
    }
    if (start == text || start[-1] != ' ')
        return "";
    start[-1] = *end = '\0';
    return start + 1;
}

/* Takes "55d0c2a012ac deflate+0x2c (/usr/bin/gzip)" apart. */
static Place *parse_place(LntPerfText *reader, const char *line)
{
    g_autofree char *text = g_strdup(line);
    char *symbol = NULL;
    Place *place = g_new0(Place, 1);
    place->address = g_ascii_strtoull(text, &symbol, 16);
    const char *path = cut_dso(symbol);
    place->is_inlined = g_str_equal(path, "inlined");
    /* A JIT compiler lists its functions in a file that is named after the process, and gives them
     * other places and other code in each execution. */
    bool is_jit = g_str_has_prefix(path, "/tmp/perf-") && g_str_has_suffix(path, ".map");
    place->path = g_strdup(place->is_inlined ? "" : is_jit ? "/tmp/perf.map" : path);
    char *offset = g_strrstr(symbol, "+0x");
    place->offset = offset && !is_jit ? g_ascii_strtoull(offset + 1, NULL, 16) : LNT_NO_OFFSET;
    if (offset)
        *offset = '\0';
    reader->lacks_symbols |= !*g_strstrip(symbol) && *path;
    place->symbol = g_strdup(*symbol ? symbol : LNT_UNKNOWN_SYMBOL);
    return place;
}

static const char *as_key(LntPerfText *reader, Span text)
{
    g_string_truncate(reader->key, 0);
    return g_string_append_len(reader->key, text.start, text.end - text.start)->str;
}

static void add_place(LntPerfText *reader, Span text)
{
    const char *key = as_key(reader, text);
    Place *place = g_hash_table_lookup(reader->places, key);
    if (!place) {
        place = parse_place(reader, key);
        g_hash_table_insert(reader->places, g_strdup(key), place);
    }
    g_ptr_array_add(reader->chain, place);
}

static LntFunction *function_at(LntPerfText *reader, const Place *place)
{
    guint32 alignment = place->offset == LNT_NO_OFFSET
                            ? 0
                            : (guint32)((place->address - place->offset) % LNT_LOAD_ALIGNMENT);
    g_autofree char *key = g_strdup_printf("%s\n%s\n%u", place->path, place->symbol, alignment);
    LntFunction *function = g_hash_table_lookup(reader->functions, key);
    if (!function) {
        function = lnt_profile_add_function(reader->profile, place->symbol, place->path);
        function->alignment = alignment;
        g_hash_table_insert(reader->functions, g_steal_pointer(&key), function);
    }
    return function;
}

/* A caller's address is that of the instruction after its call, or one less if perf unwound the
 * stack. No call is shorter than two bytes, so the byte before is part of it in both cases. */
static const LntFrame *frame_at(LntPerfText *reader, Place *place, bool calls)
{
    if (!place->frames[calls]) {
        LntFrame frame = {.function = function_at(reader, place), .offset = place->offset};
        frame.offset -= calls && frame.offset > 0 && frame.offset != LNT_NO_OFFSET;
        place->frames[calls] = lnt_stack_table_frame(reader->profile->recorded, frame);
    }
    return place->frames[calls];
}

static const LntFrame *inlined_frame(LntPerfText *reader, const Place *place, LntFrame holder)
{
    g_autofree char *name = lnt_symbol_source_name(place->symbol);
    holder.name = lnt_name_intern(name);
    holder.is_inlined = true;
    return lnt_stack_table_frame(reader->profile->recorded, holder);
}

/* The last of the places from `first` on that are one machine frame. Inlined functions come first,
 * at the same address as the function that holds them. perf does not mark them all, but only among
 * the callers can an address be repeated by recursion. */
static guint holder_of(const GPtrArray *chain, guint first)
{
    Place *const *places = (Place *const *)chain->pdata;
    guint last = first;
    while (last + 1 < chain->len && places[last + 1]->address == places[first]->address &&
           (first == 0 || places[last]->is_inlined))
        last++;
    return last;
}

/* The kernel has the upper half of the addresses. */
static bool is_in_kernel(const Place *place)
{
    return place->address >> 63;
}

static void collect_frames(LntPerfText *reader)
{
    Place **places = (Place **)reader->chain->pdata;
    g_ptr_array_set_size(reader->frames, 0);
    for (guint first = 0, last; first < reader->chain->len; first = last + 1) {
        last = holder_of(reader->chain, first);
        /* A program that the kernel interrupted is at an instruction, not after a call. */
        bool calls = first > 0 && is_in_kernel(places[first - 1]) == is_in_kernel(places[first]);
        const LntFrame *holder = frame_at(reader, places[last], calls);
        reader->lacks_holders |= first == 0 && places[last]->is_inlined;
        for (guint i = first; i < last; i++) {
            if (places[i]->is_inlined)
                g_ptr_array_add(reader->frames,
                                (gpointer)inlined_frame(reader, places[i], *holder));
        }
        g_ptr_array_add(reader->frames, (gpointer)holder);
    }
}

/* The event's index plus one; 0 on an error. */
static guint event_number(LntPerfText *reader, const char *name, GError **error)
{
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(reader->events, name));
    if (number == 0 && lnt_profile_add_event(reader->profile, name, (LntTally){0}, error)) {
        number = reader->profile->events->len;
        g_hash_table_insert(reader->events, g_strdup(name), GUINT_TO_POINTER(number));
    }
    return number;
}

static bool count_sample(LntPerfText *reader, GError **error)
{
    static const char nowhere[] = "";
    guint number = event_number(reader, reader->event->str, error);
    if (number == 0)
        return false;
    reader->has_addresses |= reader->chain->len > 0;
    if (reader->chain->len == 0)
        add_place(reader, (Span){nowhere, nowhere});
    collect_frames(reader);
    LntStack stack = {
        .frames = (const LntFrame **)reader->frames->pdata,
        .depth = reader->frames->len,
        .event = number - 1,
        .tally = {reader->period, reader->period * reader->period, 1, 0},
    };
    lnt_stack_table_add(reader->profile->recorded, stack);
    g_ptr_array_set_size(reader->chain, 0);
    reader->in_chain = false;
    return true;
}

static bool end_sample(LntPerfText *reader, GError **error)
{
    bool done = reader->event->len == 0 || reader->implied || count_sample(reader, error);
    g_string_truncate(reader->event, 0);
    return done;
}

static const char *skip_blanks(const char *text, const char *end)
{
    while (text < end && (*text == ' ' || *text == '\t'))
        text++;
    return text;
}

/* The length of the address that a place starts with; 0 if the text is no place. */
static size_t address_length(Span text)
{
    const char *end = text.start;
    while (end < text.end && g_ascii_isxdigit(*end))
        end++;
    return end < text.end && *end == ' ' ? (size_t)(end - text.start) : 0;
}

/* The next word that ends in a colon, without the colon. Its start is NULL if there is none. */
static Span next_label(const char *from, const char *end)
{
    for (const char *at = from; (at = memchr(at, ':', (size_t)(end - at))); at++) {
        if (at + 1 < end && at[1] != ' ')
            continue;
        const char *start = at;
        while (start > from && start[-1] != ' ')
            start--;
        return (Span){start, at};
    }
    return (Span){NULL, NULL};
}

static bool is_time(Span word)
{
    for (const char *at = word.start; at < word.end; at++) {
        if (!g_ascii_isdigit(*at) && *at != '.')
            return false;
    }
    return word.start < word.end;
}

/* The event is the label after the time, or the first label if there is no time. A program's own
 * name, which comes before the time, may look like a label. */
static Span find_event(Span line)
{
    Span first = next_label(line.start, line.end);
    if (!first.start)
        return first;
    Span second = next_label(first.end + 1, line.end);
    if (is_time(first))
        return second;
    return second.start && is_time(second) ? next_label(second.end + 1, line.end) : first;
}

/* Returns where the digits end. */
static const char *read_digits(Span text, double *number)
{
    guint64 value = 0;
    for (; text.start < text.end && g_ascii_isdigit(*text.start); text.start++)
        value = value * 10 + (guint64)(*text.start - '0');
    *number = (double)value;
    return text.start;
}

/* Reads the number before the event as the period. False if there is none, or it is a thread id. */
static bool find_period(Span line, const char *event, double *period)
{
    const char *end = event;
    while (end > line.start && end[-1] == ' ')
        end--;
    const char *start = end;
    while (start > line.start && g_ascii_isdigit(start[-1]))
        start--;
    const char *field = start;
    while (field > line.start && field[-1] == ' ')
        field--;
    bool after_time = field > line.start && field[-1] == ':';
    if (start == end || !(after_time || end - field >= PERIOD_WIDTH))
        return false;
    read_digits((Span){start, end}, period);
    return true;
}

static bool starts_with(Span line, const char *prefix)
{
    size_t length = strlen(prefix);
    return (size_t)(line.end - line.start) >= length && memcmp(line.start, prefix, length) == 0;
}

static bool is_later_field(Span text)
{
    for (size_t i = 0; i < G_N_ELEMENTS(later_fields); i++) {
        if (starts_with(text, later_fields[i]))
            return true;
    }
    return false;
}

/* Where a place ends: after its binary, or else where the next field starts. */
static const char *end_of_place(Span text)
{
    int depth = 0; /* of parentheses, from the one that opens the binary */
    for (const char *at = text.start; at < text.end; at++) {
        Span rest = {at, text.end};
        if (depth > 0) {
            depth += (*at == '(') - (*at == ')');
            if (depth == 0)
                return at + 1;
        } else if (*at == ' ' && (starts_with(rest, " (/") || starts_with(rest, " (["))) {
            depth = 1;
            at++;
        } else if (*at == ' ' && is_later_field(rest)) {
            return at;
        }
    }
    return text.end;
}

/* Finds the instruction among the fields after the event. Others may come first, of which `addr`
 * looks just like it but for its padding. Text that is not padded as perf's is must start with the
 * instruction. The start is NULL if there is none. */
static Span find_place(Span fields)
{
    const char *found = NULL;
    for (const char *field = fields.start; field && !found;) {
        const char *word = skip_blanks(field, fields.end);
        size_t digits = address_length((Span){word, fields.end});
        size_t width = (size_t)(word - field) + digits;
        if (digits && (width > NUMBER_WIDTH || (field == fields.start && width < NUMBER_WIDTH)))
            found = word;
        field = memchr(word, ' ', (size_t)(fields.end - word));
    }
    return (Span){found, found ? end_of_place((Span){found, fields.end}) : NULL};
}

static void begin_sample(LntPerfText *reader, Span line, Span event)
{
    if (!find_period(line, event.start, &reader->period)) {
        reader->period = 1;
        /* perf prints no period for a tracepoint, since it records every hit. */
        g_autofree char *name = g_strndup(event.start, (size_t)(event.end - event.start));
        g_autofree char *stem = lnt_event_stem(name);
        reader->lacks_periods |= !strchr(stem, ':');
    }
    g_string_append_len(reader->event, event.start, event.end - event.start);
    Span place = find_place((Span){MIN(event.end + strlen(": "), line.end), line.end});
    if (place.start)
        add_place(reader, place);
}

/* A call chain takes the place of an address in the sample's own line. */
static void read_frame(LntPerfText *reader, Span frame)
{
    if (!reader->in_chain)
        g_ptr_array_set_size(reader->chain, 0);
    reader->in_chain = true;
    add_place(reader, frame);
}

void lnt_perf_text_imply(LntPerfText *reader, const char *event, double period)
{
    g_string_assign(reader->event, event);
    reader->implied = true;
    reader->fixed_period = period;
}

static bool read_implied(LntPerfText *reader, Span line, GError **error)
{
    line.start = skip_blanks(line.start, line.end);
    reader->period = reader->fixed_period;
    if (reader->fixed_period == 0)
        line.start = skip_blanks(read_digits(line, &reader->period), line.end);
    add_place(reader, line);
    return count_sample(reader, error);
}

static bool holds_record(Span text)
{
    return memmem(text.start, (size_t)(text.end - text.start), RECORD, strlen(RECORD));
}

/* A program that only calls a library may have no samples, and must still be known to tell whether
 * two recordings are of one build. So it gets a function from the record that maps its code:
 *
 *     PERF_RECORD_MMAP2 47/47: [0x55d0c2a01000(0x1000) @ 0x1000 fd:01 1234 0]: r-xp /usr/bin/gzip
 */
static void read_record(LntPerfText *reader, Span line)
{
    static const char mark[] = "]: r-xp ";
    const char *found = g_strstr_len(line.start, line.end - line.start, mark);
    if (!found)
        return;
    g_autofree char *path =
        g_strndup(found + strlen(mark), (size_t)(line.end - found) - strlen(mark));
    if (g_path_is_absolute(path) && !lnt_path_is_library(path))
        function_at(reader,
                    &(Place){.offset = LNT_NO_OFFSET, .symbol = LNT_UNKNOWN_SYMBOL, .path = path});
}

static bool read_comment(LntPerfText *reader, Span line, GError **error)
{
    if (starts_with(line, COMMAND_LINE))
        reader->in_command_line = true;
    else if (starts_with(line, DECLARATION) || starts_with(line, HEADER_RULE))
        reader->in_command_line = false;
    if (!starts_with(line, DECLARATION))
        return true;
    const char *name = line.start + strlen(DECLARATION),
               *end = g_strstr_len(name, line.end - name, ", ");
    /* perf adds a dummy event of its own to follow processes. */
    return !end || reader->implied || g_strstr_len(name, end - name, "dummy") ||
           event_number(reader, as_key(reader, (Span){name, end}), error) > 0;
}

/* Whether a line holds more fields of the current sample: its source code, or those that follow a
 * call chain. */
static bool is_sequel(const LntPerfText *reader, Span line)
{
    return reader->event->len > 0 &&
           (*line.start == '|' || (!starts_with(line, "  ") && is_later_field(line)));
}

/* The field srcline puts a line after each frame, and moves the mark of an inlined one there. */
static void read_source_line(LntPerfText *reader, Span line)
{
    if (!reader->in_chain || !g_strstr_len(line.start, line.end - line.start, INLINED))
        return;
    g_autofree char *marked = g_strconcat(reader->key->str, INLINED, NULL);
    g_ptr_array_set_size(reader->chain, (gint)reader->chain->len - 1);
    add_place(reader, (Span){marked, marked + strlen(marked)});
}

static bool read_line(LntPerfText *reader, Span line, GError **error)
{
    while (line.end > line.start && g_ascii_isspace(line.end[-1]))
        line.end--;
    if (line.start == line.end)
        return true;
    if (*line.start == '#' || reader->in_command_line)
        return read_comment(reader, line, error);
    if (reader->has_records && holds_record(line)) {
        read_record(reader, line);
        return true;
    }
    if (reader->implied)
        return read_implied(reader, line, error);
    if (is_sequel(reader, line))
        return true;
    Span event = *line.start == '\t' ? (Span){NULL, NULL} : find_event(line);
    if (event.start && event.start < event.end && g_ascii_isalpha(*event.start)) {
        if (!end_sample(reader, error))
            return false;
        begin_sample(reader, line, event);
        return true;
    }
    Span text = {skip_blanks(line.start, line.end), line.end};
    if (address_length(text) && reader->event->len > 0)
        read_frame(reader, text);
    else if (reader->event->len > 0 && text.start == line.start + 2)
        read_source_line(reader, line);
    else if (reader->skipped_lines++ == 0)
        reader->first_skipped_line = reader->line;
    return true;
}

bool lnt_perf_text_feed(LntPerfText *reader, const char *text, size_t length, GError **error)
{
    if (length == 0)
        return true;
    if (memchr(text, '\0', length))
        return lnt_fail(error, "it is not text");
    reader->has_records = holds_record((Span){text, text + length});
    for (size_t done = 0; done < length;) {
        const char *newline = memchr(text + done, '\n', length - done);
        Span line = {text + done, newline ? newline : text + length};
        reader->line++;
        if (!read_line(reader, line, error))
            return false;
        done = (size_t)(line.end - text) + 1;
    }
    return true;
}

bool lnt_perf_text_finish(LntPerfText *reader, GError **error)
{
    LntProfile *profile = reader->profile;
    if (!end_sample(reader, error))
        return false;
    if (!reader->has_addresses) {
        g_array_set_size(profile->events, 0);
        return true;
    }
    if (reader->lacks_symbols)
        return lnt_fail(error,
                        "its samples have no symbols" LNT_HINT "'perf script -F +sym' prints them");
    lnt_profile_count_stacks(profile);
    if (reader->lacks_holders)
        lnt_profile_note(profile, "perf has named no binary for some functions, so they have no "
                                  "lines or code; give 'perf script' the option --no-inline");
    if (reader->lacks_periods)
        lnt_profile_note(profile, "samples without a period count as 1; "
                                  "'perf script -F +period' prints the periods");
    if (reader->skipped_lines)
        lnt_profile_note(profile, "lines that are not samples were left out: %zu, from line %zu",
                         reader->skipped_lines, reader->first_skipped_line);
    return true;
}
