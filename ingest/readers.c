#include "ingest/readers.h"

#include <string.h>

#include "ingest/bounds.h"
#include "ingest/foreign.h"
#include "ingest/tree.h"

#define SPACES " \t\r\n"
#define BINARY_PLIST "bplist00"

/* The first that recognises a file reads it, so the least particular come last. */
static const LntReader *const READERS[] = {
    &lnt_reader_lnt_report,
    &lnt_reader_lnt_report_v1,
    &lnt_reader_lit,
    &lnt_reader_google_json,
    &lnt_reader_hyperfine_json,
    &lnt_reader_pytest,
    &lnt_reader_jmh,
    &lnt_reader_asv,
    &lnt_reader_lnt_instance,
    &lnt_reader_csv,
    &lnt_reader_google_csv,
    &lnt_reader_hyperfine_csv,
    &lnt_reader_lnt_schema,
    &lnt_reader_go_json,
    &lnt_reader_go,
    &lnt_reader_cargo,
    &lnt_reader_perf_stat,
    &lnt_reader_lnt_text,
    &lnt_reader_wide,
};

char *lnt_ingest_format_names(void)
{
    g_autoptr(GList) names = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(READERS); i++) {
        if (!g_list_find_custom(names, READERS[i]->name, (GCompareFunc)strcmp))
            names = g_list_insert_sorted(names, (gpointer)READERS[i]->name, (GCompareFunc)strcmp);
    }
    GString *text = g_string_new(NULL);
    for (const GList *name = names; name; name = name->next)
        g_string_append_printf(text, "%s%s", (char *)name->data, name->next ? ", " : "");
    return g_string_free(text, FALSE);
}

static bool is_called(const LntReader *reader, const char *name)
{
    return !name || g_ascii_strcasecmp(reader->name, name) == 0;
}

bool lnt_readers_check_name(const char *name, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(READERS); i++) {
        if (is_called(READERS[i], name))
            return true;
    }
    g_autofree char *names = lnt_ingest_format_names();
    return lnt_fail(error, "unknown format '%s'" LNT_HINT "--from takes %s", name, names);
}

/* An object, or an array of them. A log may well start with "[12:00]". */
static bool is_json(const char *head)
{
    head += strspn(head, SPACES);
    if (*head == '[')
        head += 1 + strspn(head + 1, SPACES);
    return *head == '{' && strchr("\"}'/", head[1 + strspn(head + 1, SPACES)]);
}

/* An object on each line is a text format, and no document. */
static bool is_json_lines(const LntReading *reading)
{
    const char *head = lnt_reading_head(reading);
    return g_str_has_prefix(head, "{\"") &&
           (lnt_reader_go_json.recognises(reading) || lnt_reader_perf_stat.recognises(reading));
}

static bool is_plist(const char *head)
{
    head += strspn(head, SPACES);
    return g_str_has_prefix(head, BINARY_PLIST) || (*head == '<' && strstr(head, "<plist"));
}

/* Sets the reading's tree if the file is JSON or a plist. Returns whether more text follows it. */
static bool parse_tree(LntReading *reading)
{
    const char *head = lnt_reading_head(reading), *rest = "";
    if (is_plist(head)) {
        const GString *bytes =
            lnt_input_whole(reading->input, LNT_MAX_DOCUMENT_MIB, &reading->error);
        if (bytes && g_str_has_prefix(bytes->str, BINARY_PLIST))
            reading->tree = lnt_bplist_parse(bytes->str, bytes->len, &reading->error);
        else if (bytes)
            reading->tree = lnt_plist_parse(bytes->str, bytes->len, &reading->error);
    } else if (is_json(head) && !is_json_lines(reading)) {
        const GString *text = lnt_reading_text(reading, LNT_MAX_DOCUMENT_MIB);
        reading->tree = text ? lnt_json_parse(text->str, text->len, &rest, &reading->error) : NULL;
    }
    return reading->tree && rest[strspn(rest, SPACES)];
}

static const LntReader *choose(const LntReading *reading, bool in_folder)
{
    const char *from = reading->call->options->from;
    const LntReader *forced = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(READERS); i++) {
        const LntReader *reader = READERS[i];
        bool is_schema =
            reader == &lnt_reader_lnt_schema; /* goes with reports, whatever --from says */
        bool fits = reading->tree ? reader->form == LNT_FORM_TREE || is_schema
                                  : reader->form == LNT_FORM_TEXT;
        /* Any table with a column of dates would pass for a wide one. */
        if (!fits || (!is_called(reader, from) && !is_schema) ||
            (reader == &lnt_reader_wide && in_folder && !from))
            continue;
        if (reader->recognises(reading))
            return reader;
        if (from && is_called(reader, from) && !in_folder && reader->form == LNT_FORM_TEXT)
            forced = reader;
    }
    return forced;
}

void lnt_readers_read(LntReading *reading, bool in_folder)
{
    if (in_folder && lnt_foreign_is_prose(reading->path)) {
        reading->foreign = "it is a document or a script";
        return;
    }
    bool has_more = parse_tree(reading);
    const LntReader *reader = reading->error ? NULL : choose(reading, in_folder);
    if (reader && has_more)
        lnt_reading_fail(reading, "more text follows the JSON" LNT_HINT
                                  "put each result in a file of its own");
    else if (reader)
        reader->read(reading);
    else if (!reading->error)
        reading->foreign = lnt_foreign_explain(reading);
    if (reader && reader != &lnt_reader_lnt_schema && !reading->has_results && !reading->error &&
        !reading->foreign)
        lnt_reading_note(reading, "it holds no measurement");
    g_clear_pointer(&reading->tree, json_object_put);
    if (reading->foreign && !in_folder)
        lnt_reading_fail(reading, "%s", reading->foreign);
    g_prefix_error(&reading->error, "cannot read '%s'%s%s: ", reading->path, reader ? " as " : "",
                   reader ? reader->name : "");
}
