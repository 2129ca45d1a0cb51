/* The output of `go test -bench`, after Go's "Benchmark Data Format", also with -json. */
#include "ingest/harness/go_names.h"
#include "ingest/readers.h"

typedef struct {
    LntInput *input;
    LntGoNames *names;
    GHashTable *config;     /* the lines "key: value" in force, except "pkg" */
    GHashTable *directions; /* unit -> LntBetter, from the lines "Unit" */
    GHashTable *exact;      /* the units that those lines declare exact */
    char *package;
    char *waiting;       /* a benchmark whose own output has pushed its figures to a later line */
    bool has_only_count; /* its line has the number of iterations, and no figure */
    GString *printed;    /* with -json: what the events have given of the current line */
    guint changes;       /* how often the configuration has changed */

    /* What the current package's program has shown so far. */
    bool has_begun;          /* it has printed its package or a result */
    bool failed;             /* it has failed */
    bool explained;          /* a benchmark has failed, which accounts for that */
    bool crashed;            /* it has crashed, and no benchmark has been blamed for that */
    bool has_failed_package; /* the program of an earlier package has failed */

    /* The run that is being read; a file may hold several. */
    LntSubmission *submission;
    char *revision;
    gint64 time;
    GHashTable *measured;     /* test -> `changes` at that time */
    GHashTable *first_config; /* a key that has changed at this commit -> its value before that */
    GHashTable *variants;     /* test -> what variant_of said when it was first measured */
    guint stated;             /* `changes` + 1 when the setup was last stated */
    GTree *statuses;          /* test -> LntStatus, from the lines "--- FAIL" and "--- SKIP" */
    char *processors;         /* the "-8" that ends the names of the results */
} Go;

static char *test_name(const Go *go, const char *name)
{
    return go->package ? g_strconcat(go->package, ".", name, NULL) : g_strdup(name);
}

/* Submits a failed or skipped benchmark. Its name may lack the "-8" that it has when it passes. A
 * benchmark with sub-benchmarks only repeats their status, and is left out. */
static gboolean submit_status(gpointer name, gpointer status, gpointer data)
{
    const Go *go = data;
    g_autofree char *below = g_strconcat(name, "/", NULL);
    GTreeNode *next = g_tree_lower_bound(go->statuses, below);
    if (next && g_str_has_prefix(g_tree_node_key(next), below))
        return FALSE;
    bool is_whole = !go->processors || g_str_has_suffix(name, go->processors);
    g_autofree char *test = g_strconcat(name, is_whole ? "" : go->processors, NULL);
    lnt_submission_test(go->submission, lnt_go_names_find(go->names, test),
                        GPOINTER_TO_UINT(status), NULL, NULL);
    return FALSE;
}

static void end_run(Go *go)
{
    if (go->submission) {
        g_tree_foreach(go->statuses, submit_status, go);
        lnt_submission_finish(go->submission, go->revision, go->time);
    }
    g_clear_pointer(&go->submission, lnt_submission_free);
    g_clear_pointer(&go->revision, g_free);
    g_hash_table_remove_all(go->measured);
    g_tree_remove_all(go->statuses);
    go->stated = 0;
}

static void state_setup(Go *go)
{
    static const char *const setup[][2] = {{"goos", "goos"},
                                           {"goarch", "goarch"},
                                           {"cpu", LNT_SETUP_CPU},
                                           {"kernel", LNT_SETUP_KERNEL},
                                           {"branch", LNT_SETUP_BRANCH},
                                           {"goversion", LNT_SETUP_COMPILER},
                                           {"go-version", LNT_SETUP_COMPILER}};
    for (size_t i = 0; i < G_N_ELEMENTS(setup); i++)
        lnt_submission_setup(go->submission, setup[i][1],
                             g_hash_table_lookup(go->config, setup[i][0]));
    go->stated = go->changes + 1;
}

static bool has_revision(const Go *go)
{
    return go->revision || go->input->call->options->revision;
}

/* A new batch begins with a new commit, and where a test comes again in another configuration. */
static bool enter_run(Go *go, const char *test)
{
    const char *commit = g_hash_table_lookup(go->config, "commit");
    bool is_new_commit = g_strcmp0(commit, go->revision) != 0;
    gpointer changes = NULL;
    if (is_new_commit) {
        g_hash_table_remove_all(go->first_config);
        g_hash_table_remove_all(go->variants);
    }
    if (is_new_commit || (g_hash_table_lookup_extended(go->measured, test, NULL, &changes) &&
                          GPOINTER_TO_UINT(changes) != go->changes))
        end_run(go);
    if (!go->submission) {
        go->submission = lnt_submission_new(go->input, NULL, NULL);
        go->revision = g_strdup(commit);
        go->time = lnt_date_time(g_hash_table_lookup(go->config, "commit-time"));
    }
    g_hash_table_insert(go->measured, g_strdup(test), GUINT_TO_POINTER(go->changes));
    if (go->submission && go->stated != go->changes + 1)
        state_setup(go);
    return go->submission;
}

/* "/key=value" for each line of the configuration that is not as it first was at this commit. */
static char *variant_of(const Go *go)
{
    GString *text = g_string_new(NULL);
    g_autoptr(GList) keys =
        g_list_sort(g_hash_table_get_keys(go->first_config), (GCompareFunc)strcmp);
    for (const GList *key = keys; key; key = key->next) {
        const char *value = g_hash_table_lookup(go->config, key->data);
        if (strcmp(value, g_hash_table_lookup(go->first_config, key->data)) != 0)
            g_string_append_printf(text, "/%s=%s", (char *)key->data, value);
    }
    return g_string_free(text, FALSE);
}

/* A test that comes again at one revision in another configuration is another test. */
static void begin_test(const Go *go, const char *test)
{
    g_autofree char *name = NULL;
    if (g_hash_table_size(go->first_config) > 0) {
        g_autofree char *variant = variant_of(go);
        const char *first = g_hash_table_lookup(go->variants, test);
        name = first && strcmp(first, variant) != 0 ? g_strconcat(test, variant, NULL) : NULL;
        if (!first)
            g_hash_table_insert(go->variants, g_strdup(test), g_steal_pointer(&variant));
    } else if (has_revision(go) && !g_hash_table_contains(go->variants, test)) {
        g_hash_table_insert(go->variants, g_strdup(test), g_strdup(""));
    }
    lnt_submission_test(go->submission, name ? name : lnt_go_names_find(go->names, test),
                        LNT_STATUS_PASS, NULL, NULL);
}

static LntInputMetric metric_of(const Go *go, const char *unit)
{
    return (LntInputMetric){.name = lnt_go_metric(unit),
                            .is_exact = g_hash_table_contains(go->exact, unit),
                            .unit = unit,
                            .better = GPOINTER_TO_UINT(g_hash_table_lookup(go->directions, unit))};
}

static bool is_benchmark(const char *word)
{
    return g_str_has_prefix(word, "Benchmark") && !g_ascii_islower(word[strlen("Benchmark")]);
}

/* Whether the words from `first` on begin with a count of iterations and a value. A benchmark that
 * panics after its first iteration prints a count of 0. */
static bool has_figures(const GPtrArray *words, guint first)
{
    double value = 0;
    return words->len >= first + 2 &&
           g_ascii_string_to_unsigned(words->pdata[first], 10, 1, G_MAXUINT64, NULL, NULL) &&
           lnt_parse_number(words->pdata[first + 1], &value);
}

/* Go's own benchmarks have no small letter after "Benchmark", but those of some tools do. Such a
 * line counts only if it is a whole result, and not a message such as "Benchmarking 2 100 times".
 */
static bool is_whole_result(const GPtrArray *words)
{
    return has_figures(words, 1) && g_str_has_prefix(words->pdata[0], "Benchmark") &&
           (is_benchmark(words->pdata[0]) ||
            (words->len % 2 == 0 &&
             !lnt_word_find(words->pdata[0], "benchmarking benchmarked benchmarks")));
}

static void add_figures(Go *go, const char *name, const GPtrArray *words, guint first)
{
    g_autofree char *test = test_name(go, name);
    if (!enter_run(go, test))
        return;
    go->has_begun = true;
    go->crashed = false; /* the program lives, so a benchmark only printed those words */
    lnt_text_replace(&go->processors, g_strdup(lnt_go_processors(name)));
    begin_test(go, test);
    for (guint i = first + 1; i < words->len; i += 2) {
        const char *text = words->pdata[i];
        double value = 0;
        if (i + 1 == words->len) {
            lnt_lines_pass_over(go->input, "'%s' has no unit", text);
        } else if (lnt_parse_number(text, &value)) {
            LntInputMetric metric = metric_of(go, words->pdata[i + 1]);
            lnt_submission_sample(go->submission, &metric, value);
        } else if (!lnt_word_find(text, "nan +inf -inf")) {
            lnt_lines_pass_over(go->input, "value '%s' of test '%s' is not a number", text, name);
            break;
        }
    }
}

/* Notes that a key is about to change at one revision. Those that say when it was measured, or
 * which repetition it is, do not tell tests apart. */
static void note_change(const Go *go, const char *key)
{
    enum { MOST_KEYS = 16 };
    static LntPattern incidental = {"time|date|stamp|seed|start|^(?:run|round|iter|count|pid)|id$",
                                    NULL};
    const char *value = g_hash_table_lookup(go->config, key);
    if (value && go->submission && has_revision(go) &&
        g_hash_table_size(go->first_config) < MOST_KEYS &&
        !g_hash_table_contains(go->first_config, key) && !lnt_pattern_test(&incidental, key))
        g_hash_table_insert(go->first_config, g_strdup(key), g_strdup(value));
}

static bool read_config(Go *go, const char *line)
{
    static LntPattern pattern = {"^([a-z][^\\sA-Z:]*):(?:\\s+(.*?))?\\s*$", NULL};
    g_auto(GStrv) match = g_ascii_islower(*line) ? lnt_pattern_match(&pattern, line) : NULL;
    if (match && strcmp(match[1], "pkg") == 0) {
        lnt_text_replace(&go->package, *match[2] ? g_strdup(match[2]) : NULL);
        go->has_begun = true;
    } else if (match && g_strcmp0(g_hash_table_lookup(go->config, match[1]), match[2]) != 0) {
        note_change(go, match[1]);
        g_hash_table_insert(go->config, g_strdup(match[1]), g_strdup(match[2]));
        go->changes++;
    }
    return match;
}

static void read_unit(Go *go, const GPtrArray *words)
{
    for (guint i = 2; i < words->len; i++) {
        const char *word = words->pdata[i];
        LntBetter better = LNT_BETTER_UNKNOWN;
        if (g_str_has_prefix(word, "better=") &&
            lnt_parse_better(word + strlen("better="), &better))
            g_hash_table_insert(go->directions, g_strdup(words->pdata[1]),
                                GUINT_TO_POINTER(better));
        else if (strcmp(word, "assume=exact") == 0)
            g_hash_table_add(go->exact, g_strdup(words->pdata[1]));
    }
}

/* A line "Unit" also holds for the results above it, so these lines are read first. */
static void read_only_unit(char *line, gpointer go)
{
    g_autoptr(GPtrArray) words = g_str_has_prefix(line, "Unit ") ? lnt_line_words(line) : NULL;
    if (words)
        read_unit(go, words);
}

/* Which word is the name in "--- FAIL: BenchmarkX", or 0. The start of a result may come first. */
static guint find_status_line(const GPtrArray *words)
{
    for (guint i = 2; i < words->len && i <= 3; i++) {
        if (strcmp(words->pdata[i - 2], "---") == 0 &&
            lnt_word_find(words->pdata[i - 1], "fail: skip:") && is_benchmark(words->pdata[i]))
            return i;
    }
    return 0;
}

static void set_status(Go *go, const char *name, LntStatus status)
{
    char *test = test_name(go, name);
    enter_run(go, test);
    go->explained |= status == LNT_STATUS_FAIL;
    g_tree_insert(go->statuses, test, GUINT_TO_POINTER(status));
    g_clear_pointer(&go->waiting, g_free);
}

/* The benchmark that was running has crashed the program. */
static void blame(Go *go, const char *name)
{
    set_status(go, name, LNT_STATUS_FAIL);
    go->crashed = false;
}

/* The program of a package has ended. If it failed and no benchmark accounts for that, as when it
 * did not build, timed out or was killed, the harness has failed. */
static void end_program(Go *go, const char *package)
{
    if (go->waiting && (go->failed || go->crashed))
        blame(go, go->waiting);
    if ((go->crashed || (go->failed && !go->explained)) && enter_run(go, LNT_HARNESS_TEST)) {
        g_autofree char *part = package ? g_strconcat(package, ".", NULL) : NULL;
        lnt_submission_crash(go->submission, part);
    }
    go->has_begun = go->failed = go->explained = go->crashed = false;
}

/* `go test` ends a package with "FAIL\tpkg\t1.2s" or "FAIL\tpkg [build failed]". */
static LntPattern failed_package = {"^FAIL\\s+(\\S+)\\s+(?:[\\d.]+s|\\[\\w+ failed\\])", NULL};

/* Reads a line on how the program fared, and returns whether it is one. */
static bool read_fate(Go *go, const char *line)
{
    static LntPattern frame = {"^(\\S+?)(?:_test)?\\.(Benchmark\\w*)\\((?:0x|\\.\\.\\.)", NULL};
    static LntPattern exit_status = {"^exit status \\d+$", NULL};
    static LntPattern crash = {
        "^(?:panic: |fatal error: |SIG[A-Z]+: |signal: |\\*\\*\\* Test killed)", NULL};
    g_auto(GStrv) match = NULL;
    if (strcmp(line, "PASS") == 0 || g_str_has_prefix(line, "ok  \t")) {
        /* A benchmark that panics in its only iteration prints no time, and Go may get as far as
         * this line, or even exit, before the panic is reported. */
        if (go->waiting && go->has_only_count) {
            lnt_text_replace(&go->processors, g_strdup(lnt_go_processors(go->waiting)));
            blame(go, go->waiting);
        }
        go->has_begun = go->failed = go->explained = go->crashed = false;
    } else if (*line == 'F' && (match = lnt_pattern_match(&failed_package, line))) {
        go->failed = true;
        end_program(go, match[1]);
        go->has_failed_package = true;
    } else if (strcmp(line, "FAIL") == 0) { /* it also sums up the packages, at the very end */
        go->failed |= !go->has_failed_package;
    } else if (lnt_pattern_test(&exit_status, line)) {
        go->failed = true;
    } else if (lnt_pattern_test(&crash, line)) {
        go->crashed = true;
    } else if (go->crashed && (match = lnt_pattern_match(&frame, line))) {
        /* Go prints "pkg:" only once the first benchmark has survived an iteration. */
        if (!go->has_begun && !go->waiting)
            lnt_text_replace(&go->package, g_uri_unescape_string(match[1], NULL));
        blame(go, go->waiting ? go->waiting : match[2]);
    } else {
        return false;
    }
    return true;
}

/* The next benchmark has begun, so the one before will print no figures any more. */
static void give_up_waiting(Go *go)
{
    if (go->waiting)
        lnt_input_note(go->input, "line %zu: '%s' before it has no result", go->input->line,
                       go->waiting);
    g_clear_pointer(&go->waiting, g_free);
}

static void read_line(char *line, gpointer data)
{
    Go *go = data;
    if ((!g_str_has_prefix(line, "Benchmark") && read_fate(go, line)) || read_config(go, line))
        return;
    bool has_tab = strchr(line, '\t');
    g_autoptr(GPtrArray) words = lnt_line_words(line);
    guint name_at = find_status_line(words);
    if (name_at) {
        bool failed = lnt_word_find(words->pdata[name_at - 1], "fail:");
        set_status(go, words->pdata[name_at], failed ? LNT_STATUS_FAIL : LNT_STATUS_SKIPPED);
    } else if (is_whole_result(words)) {
        give_up_waiting(go);
        add_figures(go, words->pdata[0], words, 1);
    } else if (words->len > 0 && is_benchmark(words->pdata[0])) {
        give_up_waiting(go);
        go->waiting = has_tab ? g_strdup(words->pdata[0]) : NULL;
        go->has_only_count = words->len == 2 && g_ascii_isdigit(*(char *)words->pdata[1]);
        if (has_tab && go->has_only_count && go->input->line_is_open)
            lnt_lines_pass_over(go->input, "'%s' has no result", go->waiting);
    } else if (go->waiting && has_tab && has_figures(words, 0) && words->len % 2 == 1) {
        add_figures(go, go->waiting, words, 0);
        g_clear_pointer(&go->waiting, g_free);
    } else if (words->len > 0 && strcmp(words->pdata[0], "Unit") == 0) {
        read_unit(go, words);
    }
}

/* With -json, the same text comes in pieces, which need not be lines. */
static void read_event(char *line, gpointer data)
{
    Go *go = data;
    if (*line != '{') {
        read_fate(go, line); /* a failure to build is no event before Go 1.24 */
        return;
    }
    const char *rest = NULL;
    g_autoptr(LntTreePool) pool = lnt_tree_pool_new();
    const LntTree *event = lnt_json_parse(pool, line, strlen(line), &rest, NULL);
    if (!event)
        lnt_lines_pass_over(go->input, "the line is garbled");
    const char *output = lnt_tree_get_text(event, "Output");
    for (const char *end; output && (end = strchr(output, '\n')); output = end + 1) {
        read_line(g_string_append_len(go->printed, output, end - output)->str, go);
        g_string_truncate(go->printed, 0);
    }
    g_string_append(go->printed, output ? output : "");
}

static bool is_json_events(const char *head)
{
    static LntPattern event = {"^\\{(?:\"(?:Time|ImportPath)\":\"[^\"]*\",)?\"Action\":\"", NULL};
    g_autofree char *start = g_strndup(head, MIN(strcspn(head, "\n"), 1000));
    return *head == '{' && lnt_pattern_test(&event, start) &&
           (strstr(head, "Benchmark") || strstr(head, "FAIL"));
}

static bool is_result(char *line)
{
    if (g_str_has_prefix(line, "FAIL\t"))
        return lnt_pattern_test(&failed_package, line);
    if (!strstr(line, "Benchmark") && !strstr(line, " ns/op"))
        return false;
    g_autoptr(GPtrArray) words = lnt_line_words(line);
    return find_status_line(words) || is_whole_result(words) ||
           (has_figures(words, 0) && words->len > 2 && strcmp(words->pdata[2], "ns/op") == 0);
}

static int compare_names(gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer data)
{
    return strcmp(a, b);
}

static void read_file(LntInput *input)
{
    LntLineFunc take = is_json_events(input->bytes->str) ? read_event : read_line;
    g_autoptr(GString) printed = g_string_new(NULL);
    g_autoptr(GHashTable) config = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) directions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) exact = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) measured = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) first_config =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) variants = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GTree) statuses = g_tree_new_full(compare_names, NULL, g_free, NULL);
    g_autoptr(LntGoNames) names = lnt_go_names_new(input);
    Go go = {.input = input,
             .names = names,
             .printed = printed,
             .config = config,
             .directions = directions,
             .exact = exact,
             .measured = measured,
             .first_config = first_config,
             .variants = variants,
             .statuses = statuses};
    const GString *text = lnt_input_text(input, LNT_MAX_DOCUMENT_MIB);
    bool has_units = text && strstr(text->str, "\nUnit ");
    if ((!has_units || lnt_lines_read(input, read_only_unit, &go)) &&
        lnt_lines_read(input, take, &go))
        read_line(printed->str, &go);
    go.failed |= go.waiting != NULL; /* it was killed while that benchmark ran */
    end_program(&go, go.package);
    end_run(&go);
    if (input->n_odd_lines > 0 && !input->has_results)
        lnt_input_fail(input, "there is no benchmark result in it");
    g_free(go.package);
    g_free(go.waiting);
    g_free(go.processors);
}

const LntReader lnt_reader_go = {"go", read_file, .matches_head = is_json_events,
                                 .matches_line = is_result};
