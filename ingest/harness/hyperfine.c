/* hyperfine's JSON, which has every run, and its CSV, which has only summaries. */
#include "ingest/readers.h"

#define PARAMETER_PREFIX "parameter_"

static const LntInputMetric WALL = {.name = LNT_DEFAULT_METRIC, .unit = LNT_UNIT_SECONDS};
static const LntInputMetric USER = {.name = "user_time", .unit = LNT_UNIT_SECONDS};
static const LntInputMetric SYSTEM = {.name = "sys_time", .unit = LNT_UNIT_SECONDS};

/* Tells equal commands apart by their parameters, which only --setup or --prepare may have used. */
static void append_parameters(GString *name, const LntTree *result)
{
    g_autoptr(LntTreePool) pool = lnt_tree_pool_new();
    LntTree *columns = lnt_tree_new_object(pool);
    LNT_FOR_MEMBERS (member, result) {
        const char *key = member->key;
        if (g_str_has_prefix(key, PARAMETER_PREFIX))
            lnt_tree_add(pool, columns, key + strlen(PARAMETER_PREFIX), member->value);
    }
    lnt_tree_append_parameters(name, columns);
    lnt_tree_append_parameters(name, lnt_tree_get(result, "parameters"));
}

/* A run that was killed has null for its exit code. One with no code at all counts as a success. */
static bool succeeded(const LntTree *codes, size_t run)
{
    return run >= lnt_tree_length(codes) || lnt_tree_number(lnt_tree_item(codes, run)) == 0;
}

/* A shell reports a signal as 128 plus its number, and so does hyperfine. */
static bool was_killed(const LntTree *codes, size_t run)
{
    const double first_signal = 129, last_signal = 192;
    double code = lnt_tree_number(lnt_tree_item(codes, run));
    return !succeeded(codes, run) && (isnan(code) || (code >= first_signal && code <= last_signal));
}

static void add_result(LntInput *input, LntSubmission *submission, const char *test,
                       const LntTree *result)
{
    const LntTree *times = lnt_tree_get(result, "times"),
                  *codes = lnt_tree_get(result, "exit_codes");
    size_t count = lnt_tree_length(times), failures = 0;
    bool crashed = false;
    for (size_t i = 0; i < count; i++) {
        failures += !succeeded(codes, i);
        crashed |= was_killed(codes, i);
    }
    bool failed = crashed || 2 * failures > count;
    lnt_submission_test(submission, test, failed ? LNT_STATUS_FAIL : LNT_STATUS_PASS, NULL, NULL);
    for (size_t i = 0; i < count; i++) {
        if (succeeded(codes, i))
            lnt_submission_samples(submission, &WALL, lnt_tree_item(times, i));
    }
    if (failures > 0 && !failed)
        lnt_input_note(input, "%zu of the %zu runs of '%s' failed, and are left out", failures,
                       count, test);
    if (count == 0) {
        lnt_submission_samples(submission, &WALL, lnt_tree_get(result, "median"));
        lnt_submission_samples(submission, &USER, lnt_tree_get(result, "user"));
        lnt_submission_samples(submission, &SYSTEM, lnt_tree_get(result, "system"));
    }
}

static void read_results(LntInput *input, const LntTree *results)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) repeated = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < lnt_tree_length(results); i++) {
        const char *command = lnt_tree_get_text(lnt_tree_item(results, i), "command");
        if (!command)
            lnt_input_fail(input, "result %zu has no command", i + 1);
        else if (!g_hash_table_add(seen, (gpointer)command))
            g_hash_table_add(repeated, (gpointer)command);
    }
    g_autoptr(LntSubmission) submission = lnt_submission_new(input, NULL, NULL);
    if (!submission)
        return;
    for (size_t i = 0; i < lnt_tree_length(results); i++) {
        const LntTree *result = lnt_tree_item(results, i);
        g_autoptr(GString) test = g_string_new(lnt_tree_get_text(result, "command"));
        if (g_hash_table_contains(repeated, test->str))
            append_parameters(test, result);
        add_result(input, submission, test->str, result);
    }
    lnt_submission_finish(submission, NULL, LNT_NO_TIME);
}

static bool is_hyperfine_json(const LntTree *tree)
{
    const LntTree *first = lnt_tree_item(lnt_tree_get(tree, "results"), 0);
    return lnt_tree_get(first, "command") &&
           (lnt_tree_get(first, "times") || lnt_tree_get(first, "median"));
}

static bool is_header(const LntHeaderCandidate *candidate)
{
    return lnt_header_find(candidate->cells, "command") == 0 &&
           lnt_header_find(candidate->cells, "median") >= 0 &&
           lnt_header_find(candidate->cells, "stddev") >= 0;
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
