/* hyperfine's JSON, which has every run, and its CSV, which has only summaries. Version 2 changed
 * both, and measures more than the time. */
#include "ingest/readers.h"

#define PARAMETER_PREFIX "parameter_"
#define WALL_CLOCK "time_wall_clock"
#define MEDIAN_SUFFIX "_median"

/* `key` is a metric of version 2. The names that version 1 gave are kept. */
static LntInputMetric metric_of(const char *key, const char *unit)
{
    static const char *const names[][2] = {{WALL_CLOCK, LNT_DEFAULT_METRIC},
                                           {"time_user", "user_time"},
                                           {"time_system", "sys_time"},
                                           {"time_cpu", "cpu_time"},
                                           {NULL}};
    if (!unit && g_str_has_prefix(key, "time_"))
        unit = LNT_UNIT_SECONDS;
    return (LntInputMetric){
        .name = lnt_word_translate(key, names, key), .unit = unit, .better = LNT_BETTER_LOWER};
}

/* Tells equal commands apart by their parameters, which only --setup or --prepare may have used. */
static void append_parameters(LntTreePool *pool, GString *name, const LntTree *result)
{
    LntTree *parameters = lnt_tree_new_object(pool);
    LNT_FOR_MEMBERS (member, result) {
        if (g_str_has_prefix(member->key, PARAMETER_PREFIX))
            lnt_tree_add(pool, parameters, member->key + strlen(PARAMETER_PREFIX), member->value);
    }
    LNT_FOR_MEMBERS (member, lnt_tree_get(result, "parameters")) {
        const LntTree *value = lnt_tree_get(member->value, "value");
        lnt_tree_add(pool, parameters, member->key, value ? value : member->value);
    }
    lnt_tree_append_parameters(name, parameters);
}

/* The exit code of a run. It is NAN for one that was killed, and 0 if the file has none. */
static double exit_code(const LntTree *result, size_t run)
{
    const LntTree *codes = lnt_tree_get(result, "exit_codes");
    if (run < lnt_tree_length(codes))
        return lnt_tree_number(lnt_tree_item(codes, run));
    LNT_FOR_MEMBERS (member, lnt_tree_item(lnt_tree_get(result, "measurements"), run)) {
        if (strcmp(member->key, "exit_code") == 0)
            return lnt_tree_number(member->value);
    }
    return 0;
}

/* A shell reports a signal as 128 plus its number, and so does hyperfine. On Windows, a program
 * that crashes exits with a status from 0xC0000000 on, which is printed as a negative number. */
static bool is_crash(double code)
{
    const double first_signal = 129, last_signal = 192, first_status = -0x40000000;
    return isnan(code) || (code >= first_signal && code <= last_signal) ||
           (code >= first_status && code < first_status / 2);
}

static void add_run(LntSubmission *submission, const LntTree *run)
{
    if (lnt_tree_type(run) != LNT_TREE_OBJECT) {
        LntInputMetric metric = metric_of(WALL_CLOCK, NULL);
        lnt_submission_samples(submission, &metric, run);
    }
    LNT_FOR_MEMBERS (member, lnt_tree_type(run) == LNT_TREE_OBJECT ? run : NULL) {
        LntInputMetric metric = metric_of(member->key, lnt_tree_get_text(member->value, "unit"));
        lnt_submission_samples(submission, &metric, lnt_tree_get(member->value, "value"));
    }
}

static const LntTree *get_prefixed(const LntTree *figures, const char *prefix, const char *name)
{
    g_autofree char *key = g_strconcat(prefix, name, NULL);
    return lnt_tree_get(figures, key);
}

/* Adds the median among the figures whose names begin with `prefix`. */
static void add_summary(LntSubmission *submission, const char *key, const LntTree *figures,
                        const char *prefix)
{
    /* A count may be given in thousands, millions or billions, where "B" is no byte. */
    static const double multiples[] = {1, 1, 1e3, 1e6, 1e9};
    const char *unit = lnt_tree_text(get_prefixed(figures, prefix, "unit"));
    guint multiple =
        unit && !g_str_has_prefix(key, "memory") ? lnt_word_find(unit, "count k m b") : 0;
    LntInputMetric metric = metric_of(key, multiple ? NULL : unit);
    const LntTree *median = get_prefixed(figures, prefix, "median");
    if (isnan(lnt_tree_number(median)))
        lnt_submission_samples(submission, &metric, median); /* which reports text as an error */
    lnt_submission_median(submission, &metric, lnt_tree_number(median) * multiples[multiple],
                          lnt_tree_number(get_prefixed(figures, prefix, "stddev")) *
                              multiples[multiple],
                          lnt_tree_get_number(figures, "count"));
}

static void add_summaries(LntSubmission *submission, const LntTree *result)
{
    LntInputMetric user = metric_of("time_user", NULL), system = metric_of("time_system", NULL);
    add_summary(submission, WALL_CLOCK, result, "");
    lnt_submission_samples(submission, &user, lnt_tree_get(result, "user"));
    lnt_submission_samples(submission, &system, lnt_tree_get(result, "system"));
    LNT_FOR_MEMBERS (member, lnt_tree_get(result, "summary"))
        add_summary(submission, member->key, member->value, "");
    LNT_FOR_MEMBERS (member, result) {
        if (!g_str_has_suffix(member->key, MEDIAN_SUFFIX) ||
            g_str_has_prefix(member->key, PARAMETER_PREFIX))
            continue;
        g_autofree char *key = g_strndup(member->key, strlen(member->key) - strlen(MEDIAN_SUFFIX));
        g_autofree char *prefix = g_strconcat(key, "_", NULL);
        add_summary(submission, key, result, prefix);
    }
}

static void add_result(LntInput *input, LntSubmission *submission, const char *test,
                       const LntTree *result)
{
    const LntTree *runs = lnt_tree_get(result, "measurements");
    runs = runs ? runs : lnt_tree_get(result, "times");
    size_t count = lnt_tree_length(runs), failures = 0;
    bool crashed = false;
    for (size_t i = 0; i < count; i++) {
        double code = exit_code(result, i);
        failures += code != 0;
        crashed |= is_crash(code);
    }
    bool failed = crashed || 2 * failures > count;
    lnt_submission_test(submission, test, failed ? LNT_STATUS_FAIL : LNT_STATUS_PASS, NULL, NULL);
    for (size_t i = 0; i < count; i++) {
        if (failures == 0 || exit_code(result, i) == 0)
            add_run(submission, lnt_tree_item(runs, i));
    }
    if (failures > 0 && !failed)
        lnt_input_note(input, "%zu of the %zu runs of '%s' failed, and are left out", failures,
                       count, test);
    if (count == 0)
        add_summaries(submission, result);
}

/* Version 1 writes the name that --command-name gives in the place of the command. */
static const char *name_of(const LntTree *result)
{
    const char *name = lnt_tree_get_text(result, "name");
    return name ? name : lnt_tree_get_text(result, "command");
}

static void read_results(LntInput *input, const LntTree *results)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) repeated = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < lnt_tree_length(results); i++) {
        const char *name = name_of(lnt_tree_item(results, i));
        if (!name)
            lnt_input_fail(input, "result %zu has no command", i + 1);
        else if (!g_hash_table_add(seen, (gpointer)name))
            g_hash_table_add(repeated, (gpointer)name);
    }
    g_autoptr(LntSubmission) submission = lnt_submission_new(input, NULL, NULL);
    if (!submission)
        return;
    /* Where every command comes again in a table, the files of several runs have been joined. */
    bool is_joined = !input->tree && g_hash_table_size(repeated) == g_hash_table_size(seen) &&
                     g_hash_table_size(seen) > 1;
    for (size_t i = 0; i < lnt_tree_length(results); i++) {
        const LntTree *result = lnt_tree_item(results, i);
        g_autoptr(GString) name = g_string_new(name_of(result));
        const char *test = name->str;
        if (g_hash_table_contains(repeated, name->str)) {
            append_parameters(input->pool, name, result);
            test = lnt_submission_distinct(submission, name->str, is_joined ? "" : NULL);
        }
        add_result(input, submission, test, result);
    }
    if (lnt_tree_get(lnt_tree_item(results, 0), "memory_usage_byte"))
        lnt_input_note(input,
                       "memory_usage_byte is left out, since hyperfine 1 gives the most that "
                       "any command so far has used");
    const LntTree *metadata = lnt_tree_get(input->tree, "metadata");
    const LntTree *platform = lnt_tree_get(metadata, "platform");
    lnt_submission_setup(submission, "os", lnt_tree_get_text(platform, "os"));
    lnt_submission_setup(submission, LNT_SETUP_ARCH, lnt_tree_get_text(platform, "architecture"));
    lnt_submission_finish(submission, NULL, lnt_tree_get_time(input, metadata, "start_time"));
}

static bool is_hyperfine_json(const LntTree *tree)
{
    const LntTree *first = lnt_tree_item(lnt_tree_get(tree, "results"), 0);
    return lnt_tree_get(first, "command") &&
           (lnt_tree_get(first, "times") || lnt_tree_get(first, "median") ||
            (lnt_tree_get(tree, "schema_version") &&
             (lnt_tree_get(first, "measurements") || lnt_tree_get(first, "summary"))));
}

static bool is_header(const LntHeaderCandidate *candidate)
{
    char **cells = candidate->cells;
    if (lnt_header_find(cells, "command") != 0)
        return false;
    if (g_strv_length(cells) > 4 && g_str_has_suffix(cells[1], "_unit"))
        return g_str_has_suffix(cells[3], "_stddev") && g_str_has_suffix(cells[4], MEDIAN_SUFFIX);
    return lnt_header_find(cells, "median") >= 0 && lnt_header_find(cells, "stddev") >= 0;
}

static void read_file(LntInput *input)
{
    const LntTree *results =
        input->tree
            ? lnt_tree_get(input->tree, "results")
            : lnt_csv_objects(input, is_header, "the columns 'command', 'median' and 'stddev'");
    if (results)
        read_results(input, results);
}

const LntReader lnt_reader_hyperfine = {"hyperfine", read_file, .matches_tree = is_hyperfine_json,
                                        .matches_header = is_header};
