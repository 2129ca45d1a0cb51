/* Parses the text of `perf script`. A sample is one line, or a line and then its call chain,
 * innermost frame first:
 *
 *     gzip 4711 1589.430223:     250000 cpu-clock:  55d0c2a012ac deflate+0x2c (/usr/bin/gzip)
 *
 * Millions of samples fall on a few thousand places, so samples are added up under the text of
 * their place, which is taken apart only once. */
#include "profile/formats.h"

#include <xxhash.h>

#include "profile/names.h"

/* How `perf script --header` lists an event, which may have no samples. */
#define DECLARATION "# event : name = "
#define COMMAND_LINE "# cmdline : "
#define HEADER_RULE "# ========"

/* What marks the lines of --show-mmap-events and its like. */
#define RECORD "PERF_RECORD_"

/* perf pads a period to ten columns and a thread id to fewer. */
enum { PERIOD_WIDTH = 10 };

typedef struct {
    const char *start, *end;
} Span;

/* The samples of one event at one place. */
typedef struct {
    LntFunction *function;
    bool has_offset;
    LntHit hit;
} Site;

struct LntPerfText {
    LntProfile *profile;
    GHashTable *events;    /* name -> index + 1 */
    GHashTable *functions; /* dso, symbol and alignment -> LntFunction */
    GHashTable *sites;     /* key -> Site */
    GPtrArray *in_order;   /* owns the Site */

    /* The sample being read. Its key is its event, a newline and its place. */
    GString *key;
    size_t place; /* where that starts in `key`; 0 if no sample is being read */
    double period;

    bool implied;        /* lines have no event, which stays at the start of `key` */
    double fixed_period; /* if it is not 0, such lines have no period either */

    size_t line, skipped_lines, first_skipped_line;
    bool in_command_line; /* the header's, which spans many lines if it holds a script */
    bool in_chain, has_addresses, lacks_periods;
    bool has_records; /* whether the text being fed holds RECORD; if not, no line is searched */
};

static guint hash_key(gconstpointer key)
{
    return (guint)XXH3_64bits(key, strlen(key));
}

LntPerfText *lnt_perf_text_new(LntProfile *profile)
{
    LntPerfText *reader = g_new(LntPerfText, 1);
    *reader = (LntPerfText){
        .profile = profile,
        .events = g_hash_table_new_full(hash_key, g_str_equal, g_free, NULL),
        .functions = g_hash_table_new_full(hash_key, g_str_equal, g_free, NULL),
        .sites = g_hash_table_new_full(hash_key, g_str_equal, g_free, NULL),
        .in_order = g_ptr_array_new_with_free_func(g_free),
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
    g_hash_table_unref(reader->sites);
    g_ptr_array_unref(reader->in_order);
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
    return g_str_equal(start + 1, "inlined") ? "" : start + 1;
}

/* Sets the site's function and offset from "55d0c2a012ac deflate+0x2c (/usr/bin/gzip)". */
static void locate(LntPerfText *reader, const char *place, Site *site)
{
    g_autofree char *text = g_strdup(place);
    char *symbol = NULL;
    guint64 address = g_ascii_strtoull(text, &symbol, 16);
    const char *path = cut_dso(symbol);
    char *offset = g_strrstr(symbol, "+0x");
    guint32 alignment = 0;
    if (offset) {
        site->has_offset = true;
        site->hit.offset = g_ascii_strtoull(offset + 1, NULL, 16);
        alignment = (guint32)((address - site->hit.offset) % LNT_LOAD_ALIGNMENT);
        *offset = '\0';
    }
    const char *name = *g_strstrip(symbol) ? symbol : LNT_UNKNOWN_SYMBOL;

    g_autofree char *key = g_strdup_printf("%s\n%s\n%u", path, name, alignment);
    site->function = g_hash_table_lookup(reader->functions, key);
    if (!site->function) {
        site->function = lnt_profile_add_function(reader->profile, name, path);
        site->function->alignment = alignment;
        g_hash_table_insert(reader->functions, g_steal_pointer(&key), site->function);
    }
}

/* The event's index plus one; 0 on an error. */
static guint event_number(LntPerfText *reader, Span text, GError **error)
{
    g_autofree char *name = g_strndup(text.start, (size_t)(text.end - text.start));
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(reader->events, name));
    if (number == 0 && lnt_profile_add_event(reader->profile, name, (LntTally){0}, error)) {
        number = reader->profile->events->len;
        g_hash_table_insert(reader->events, g_steal_pointer(&name), GUINT_TO_POINTER(number));
    }
    return number;
}

static Site *add_site(LntPerfText *reader, GError **error)
{
    const char *key = reader->key->str;
    guint number = event_number(reader, (Span){key, key + reader->place - 1}, error);
    if (number == 0)
        return NULL;
    Site *site = g_new0(Site, 1);
    site->hit.event = number - 1;
    locate(reader, reader->key->str + reader->place, site);
    g_ptr_array_add(reader->in_order, site);
    g_hash_table_insert(reader->sites, g_strdup(reader->key->str), site);
    return site;
}

static bool count_sample(LntPerfText *reader, GError **error)
{
    Site *site = g_hash_table_lookup(reader->sites, reader->key->str);
    if (!site && !(site = add_site(reader, error)))
        return false;
    lnt_tally_add(&site->hit.tally, (LntTally){reader->period, reader->period * reader->period, 1});
    return true;
}

static bool end_sample(LntPerfText *reader, GError **error)
{
    bool done = reader->place == 0 || reader->implied || count_sample(reader, error);
    reader->place = 0;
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

static void set_place(LntPerfText *reader, Span place)
{
    g_string_truncate(reader->key, reader->place);
    g_string_append_len(reader->key, place.start, place.end - place.start);
    reader->has_addresses = true;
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

static void begin_sample(LntPerfText *reader, Span line, Span event)
{
    if (!find_period(line, event.start, &reader->period)) {
        reader->period = 1;
        /* perf prints no period for a tracepoint, since it records every hit. */
        g_autofree char *name = g_strndup(event.start, (size_t)(event.end - event.start));
        g_autofree char *stem = lnt_event_stem(name);
        reader->lacks_periods |= !strchr(stem, ':');
    }
    g_string_truncate(reader->key, 0);
    g_string_append_len(reader->key, event.start, event.end - event.start);
    g_string_append_c(reader->key, '\n');
    reader->place = reader->key->len;
    reader->in_chain = false;
    Span rest = {skip_blanks(event.end + 1, line.end), line.end};
    if (address_length(rest))
        set_place(reader, rest);
}

/* A sample counts for its innermost frame. Inlined functions come first, at the same address as
 * the function that holds them, so the last frame at that address is kept. */
static void read_frame(LntPerfText *reader, Span frame, size_t address)
{
    if (!reader->in_chain ||
        strncmp(reader->key->str + reader->place, frame.start, address + 1) == 0)
        set_place(reader, frame);
    reader->in_chain = true;
}

void lnt_perf_text_imply(LntPerfText *reader, const char *event, double period)
{
    g_string_printf(reader->key, "%s\n", event);
    reader->place = reader->key->len;
    reader->implied = true;
    reader->fixed_period = period;
}

static bool read_implied(LntPerfText *reader, Span line, GError **error)
{
    line.start = skip_blanks(line.start, line.end);
    reader->period = reader->fixed_period;
    if (reader->fixed_period == 0)
        line.start = skip_blanks(read_digits(line, &reader->period), line.end);
    set_place(reader, line);
    return count_sample(reader, error);
}

static bool holds_record(Span text)
{
    return memmem(text.start, (size_t)(text.end - text.start), RECORD, strlen(RECORD));
}

static bool starts_with(Span line, const char *prefix)
{
    size_t length = strlen(prefix);
    return (size_t)(line.end - line.start) >= length && memcmp(line.start, prefix, length) == 0;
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
           event_number(reader, (Span){name, end}, error) > 0;
}

static bool read_line(LntPerfText *reader, Span line, GError **error)
{
    while (line.end > line.start && g_ascii_isspace(line.end[-1]))
        line.end--;
    if (line.start == line.end)
        return true;
    if (*line.start == '#' || reader->in_command_line)
        return read_comment(reader, line, error);
    if (reader->implied)
        return read_implied(reader, line, error);
    if (reader->has_records && holds_record(line))
        return true;
    Span event = *line.start == '\t' ? (Span){NULL, NULL} : find_event(line);
    if (event.start && event.start < event.end && g_ascii_isalpha(*event.start)) {
        if (!end_sample(reader, error))
            return false;
        begin_sample(reader, line, event);
        return true;
    }
    Span text = {skip_blanks(line.start, line.end), line.end};
    size_t address = address_length(text);
    if (address && reader->place)
        read_frame(reader, text, address);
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
    reader->has_records = !reader->implied && holds_record((Span){text, text + length});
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
    LNT_FOR_EACH_POINTER (const Site, site, reader->in_order) {
        lnt_tally_add(&lnt_profile_event(profile, site->hit.event)->total, site->hit.tally);
        lnt_function_add_tally(site->function, site->hit.event, site->hit.tally);
        if (site->has_offset)
            g_array_append_val(site->function->hits, site->hit);
    }
    if (reader->lacks_periods)
        lnt_profile_note(profile, "samples without a period count as 1; "
                                  "'perf script -F +period' prints the periods");
    if (reader->skipped_lines)
        lnt_profile_note(profile, "lines that are not samples were left out: %zu, from line %zu",
                         reader->skipped_lines, reader->first_skipped_line);
    return true;
}
