/* The table of formats, and how a file's format is recognised. */
#include "ingest/readers.h"

#include "ingest/csv/reading.h"
#include "ingest/unrecognised.h"

/* The first that recognises a file reads it, so those with the loosest tests come last. */
static const LntReader *const READERS[] = {
    &lnt_reader_lnt_instance,    /* SQLite */
    &lnt_reader_github_action,   /* a script or JSON */
    &lnt_reader_catch2,          /* XML */
    &lnt_reader_valgrind,        /* lines of text */
    &lnt_reader_criterion,       /* JSON or CSV */
    &lnt_reader_csv,             /* CSV */
    &lnt_reader_lnt_report_v5,   /* JSON */
    &lnt_reader_lnt_report,      /* JSON or a plist */
    &lnt_reader_lit,             /* JSON */
    &lnt_reader_google,          /* JSON or CSV */
    &lnt_reader_hyperfine,       /* JSON or CSV */
    &lnt_reader_pytest,          /* JSON */
    &lnt_reader_jmh,             /* JSON */
    &lnt_reader_asv,             /* JSON */
    &lnt_reader_pyperf,          /* JSON */
    &lnt_reader_benchmarkdotnet, /* JSON */
    &lnt_reader_nanobench,       /* JSON */
    &lnt_reader_vitest,          /* JSON */
    &lnt_reader_bencher,         /* JSON */
    &lnt_reader_lnt_schema,      /* YAML */
    &lnt_reader_go,              /* lines of text or JSON */
    &lnt_reader_cargo,           /* lines of text */
    &lnt_reader_perf_stat,       /* lines of text or JSON */
    &lnt_reader_lnt_text,        /* lines of text */
    &lnt_reader_wide,            /* CSV */
};

static const LntReader *find_reader(const char *name)
{
    for (size_t i = 0; name && i < G_N_ELEMENTS(READERS); i++) {
        if (g_ascii_strcasecmp(READERS[i]->name, name) == 0)
            return READERS[i];
    }
    return NULL;
}

bool lnt_readers_check_name(const char *name, GError **error)
{
    if (!name || find_reader(name))
        return true;
    g_autoptr(GList) names = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(READERS); i++)
        names = g_list_insert_sorted(names, (gpointer)READERS[i]->name, (GCompareFunc)strcmp);
    g_autoptr(GString) known = g_string_new(NULL);
    for (const GList *each = names; each; each = each->next)
        g_string_append_printf(known, "%s%s", (char *)each->data, each->next ? ", " : "");
    return lnt_fail(error, "unknown format '%s'" LNT_HINT "--from takes %s", name, known->str);
}

void lnt_readers_prune_folder(GPtrArray *paths)
{
    for (size_t i = 0; i < G_N_ELEMENTS(READERS); i++) {
        if (READERS[i]->prune_folder)
            READERS[i]->prune_folder(paths);
    }
}

void lnt_read_one_run(LntInput *input, const LntTree *list, LntItemFunc add)
{
    g_autoptr(LntSubmission) submission = lnt_submission_new(input, NULL, NULL);
    if (!submission)
        return;
    LNT_FOR_ITEMS (item, list)
        add(submission, item);
    lnt_submission_finish(submission, NULL, LNT_NO_TIME);
}

/* Whether it starts an object or an array of objects. "[" alone may be a log's "[12:00]". */
static bool is_json(const char *head)
{
    head += strspn(head, LNT_SPACES);
    if (*head == '[')
        head += 1 + strspn(head + 1, LNT_SPACES);
    return *head == '{' && strchr("\"}'/", head[1 + strspn(head + 1, LNT_SPACES)]);
}

/* Go and perf can write a JSON object on each line. Such a file is read as text. */
static bool is_json_lines(const char *head)
{
    return g_str_has_prefix(head, "{\"") &&
           (lnt_reader_go.matches_head(head) ||
            lnt_lines_any(head, lnt_reader_perf_stat.matches_line));
}

static bool is_plist(const char *head)
{
    head += strspn(head, LNT_SPACES);
    return g_str_has_prefix(head, LNT_BINARY_PLIST) || (*head == '<' && strstr(head, "<plist"));
}

/* Gives the input a tree in place of its error, if it is the output of a harness that crashed. */
static bool finish_json(LntInput *input, const GString *text)
{
    for (size_t i = 0; !input->tree && i < G_N_ELEMENTS(READERS); i++)
        input->tree = READERS[i]->finish_json ? READERS[i]->finish_json(input->pool, text) : NULL;
    input->is_unfinished = input->tree;
    if (input->tree)
        g_clear_error(&input->error);
    return input->tree;
}

/* Sets the input's tree if the file is JSON or a plist. Returns whether more text follows it. */
static bool parse_tree(LntInput *input)
{
    const char *head = input->bytes->str, *rest = "";
    if (is_plist(head)) {
        const GString *bytes = lnt_input_whole(input, LNT_MAX_DOCUMENT_MIB);
        input->tree =
            bytes ? lnt_plist_parse(input->pool, bytes->str, bytes->len, &input->error) : NULL;
    } else if (is_json(head) && !is_json_lines(head)) {
        const GString *text = lnt_input_text(input, LNT_MAX_DOCUMENT_MIB);
        input->tree =
            text ? lnt_json_parse(input->pool, text->str, text->len, &rest, &input->error) : NULL;
        if (text && !input->tree && finish_json(input, text))
            return false;
    }
    return input->tree && rest[strspn(rest, LNT_SPACES)];
}

static bool recognises(const LntReader *reader, const LntInput *input)
{
    const char *head = input->bytes->str;
    /* A schema is YAML, so one that is also JSON is still recognised as text. */
    if (input->tree && reader != &lnt_reader_lnt_schema)
        return reader->matches_tree && reader->matches_tree(input->tree);
    return (reader->matches_head && reader->matches_head(head)) ||
           (reader->matches_line && lnt_lines_any(head, reader->matches_line)) ||
           (reader->matches_header && lnt_csv_has_header(head, reader->matches_header));
}

static const LntReader *choose_reader(const LntInput *input, bool in_folder)
{
    const LntReader *named = find_reader(input->call->options->from);
    for (size_t i = 0; i < G_N_ELEMENTS(READERS); i++) {
        const LntReader *reader = READERS[i];
        /* A schema goes with reports, whatever --from says. In a folder, any table with a column of
         * dates would pass for a wide one, so that format has to be asked for. */
        bool is_allowed = named ? reader == named || reader == &lnt_reader_lnt_schema
                                : !(in_folder && reader == &lnt_reader_wide);
        if (is_allowed && recognises(reader, input))
            return reader;
    }
    /* --from forces a text format on a file that the user named, whose results may follow a log
     * that is longer than the head. */
    if (!named || in_folder || (input->tree && named != &lnt_reader_lnt_schema))
        return NULL;
    return named->matches_head || named->matches_line || named->matches_header ? named : NULL;
}

/* Documents and scripts may quote results, so they have to be told by their names. */
static bool is_document(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    const char *extension = strrchr(name, '.');
    return g_ascii_strncasecmp(name, "README", strlen("README")) == 0 ||
           (extension && lnt_word_find(extension, ".md .rst .html .py .sh"));
}

/* Returns the reader that was used, or NULL. */
static const LntReader *read_content(LntInput *input, bool in_folder)
{
    input->pool = lnt_tree_pool_new();
    bool has_more = parse_tree(input);
    const LntReader *reader = input->error ? NULL : lnt_chosen_reader(input);
    reader = reader || input->error ? reader : choose_reader(input, in_folder);
    input->format = reader ? reader->name : NULL;
    if (reader && has_more)
        lnt_input_fail(input, "more text follows the JSON" LNT_HINT
                              "put each result in a file of its own");
    else if (reader)
        reader->read(input);
    else if (!input->error)
        input->why_not_results = lnt_explain_unrecognised(input);
    input->tree = NULL;
    g_clear_pointer(&input->pool, lnt_tree_pool_free);
    return reader;
}

bool lnt_readers_read(LntInput *input, bool in_folder, GError **error)
{
    const LntReader *reader = NULL;
    if (!input->error && in_folder && is_document(input->path))
        input->why_not_results = "it is a document or a script";
    else
        reader = read_content(input, in_folder);

    const char *reason = input->why_not_results;
    if (reason && !in_folder) {
        lnt_input_fail(input, "%s", reason);
    } else if (reason && input->call->options->passed_over) {
        g_autofree char *without_hint = lnt_first_line(reason);
        input->call->options->passed_over(input->path, without_hint);
    } else if (!reason && !input->error && !input->has_results &&
               reader != &lnt_reader_lnt_schema) {
        lnt_input_note(input, "it holds no measurement");
    }
    return !input->error ||
           lnt_fail(error, "cannot read '%s'%s%s: %s", input->path, reader ? " as " : "",
                    reader ? reader->name : "", input->error->message);
}
