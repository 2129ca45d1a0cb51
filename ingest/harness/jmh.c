/* JMH's JSON. */
#include "ingest/readers.h"

#define MIDDLE_DOT "\xC2\xB7"

/* A histogram may count millions of calls. Beyond this many, it is thinned out evenly. */
enum { MOST_SAMPLES = 10000 };

static const char *const METRIC_OF_MODE[][2] = {{"thrpt", "throughput"},
                                                {"avgt", "average_time"},
                                                {"sample", "sample_time"},
                                                {"ss", "single_shot_time"},
                                                {NULL}};

/* Gathers the [value, count] pairs from under the forks and iterations. */
static void gather_bins(const LntTree *list, GPtrArray *bins)
{
    if (lnt_tree_type(list) != LNT_TREE_LIST)
        return;
    if (lnt_tree_number(lnt_tree_item(list, 1)) > 0)
        g_ptr_array_add(bins, (gpointer)list);
    for (size_t i = 0; i < lnt_tree_length(list); i++)
        gather_bins(lnt_tree_item(list, i), bins);
}

static void add_histogram(LntSubmission *submission, const LntInputMetric *metric,
                          const LntTree *histogram)
{
    g_autoptr(GPtrArray) bins = g_ptr_array_new();
    gather_bins(histogram, bins);
    double total = 0, passed = 0;
    for (guint i = 0; i < bins->len; i++)
        total += lnt_tree_number(lnt_tree_item(bins->pdata[i], 1));
    double stride = fmax(1, total / MOST_SAMPLES);
    for (guint i = 0, taken = 0; i < bins->len; i++) {
        passed += lnt_tree_number(lnt_tree_item(bins->pdata[i], 1));
        for (; (taken + 0.5) * stride < passed; taken++)
            lnt_submission_samples(submission, metric, lnt_tree_item(bins->pdata[i], 0));
    }
}

static void add_metric(LntSubmission *submission, const char *name, LntBetter better,
                       const LntTree *figures)
{
    LntInputMetric metric = {
        .name = name, .unit = lnt_tree_get_text(figures, "scoreUnit"), .better = better};
    const LntTree *raw = lnt_tree_get(figures, "rawData"),
                  *histogram = lnt_tree_get(figures, "rawDataHistogram");
    if (lnt_tree_length(histogram) > 0)
        add_histogram(submission, &metric, histogram);
    else
        lnt_submission_samples(submission, &metric,
                               lnt_tree_length(raw) > 0 ? raw : lnt_tree_get(figures, "score"));
}

/* If the test was run in several modes, `mode` is appended to the names of the secondary metrics to
 * keep them apart. Otherwise it is NULL. */
static void add_secondaries(LntSubmission *submission, const LntTree *metrics, const char *mode)
{
    static LntPattern percentile = {"(?:^|[:\\xB7])p[01]\\.\\d+$", NULL};
    LNT_FOR_MEMBERS (member, metrics) {
        const char *key = member->key;
        if (lnt_pattern_test(&percentile, key))
            continue;
        key += g_str_has_prefix(key, MIDDLE_DOT) ? strlen(MIDDLE_DOT) : 0;
        g_autofree char *name = g_strjoin(":", key, mode, NULL);
        add_metric(submission, name,
                   g_str_has_prefix(key, "gc.") ? LNT_BETTER_LOWER : LNT_BETTER_UNKNOWN,
                   member->value);
    }
}

static char *test_name(const LntTree *entry)
{
    GString *name = g_string_new(lnt_tree_get_text(entry, "benchmark"));
    lnt_tree_append_parameters(name, lnt_tree_get(entry, "params"));
    if (lnt_tree_get_number(entry, "threads") > 1)
        g_string_append_printf(name, "/threads=%s", lnt_tree_get_text(entry, "threads"));
    return g_string_free(name, FALSE);
}

static bool is_entry(const LntTree *entry)
{
    return lnt_tree_get_text(entry, "benchmark") && lnt_tree_get_text(entry, "mode") &&
           lnt_tree_get(entry, "primaryMetric");
}

static bool is_jmh_json(const LntTree *tree)
{
    return lnt_tree_get(lnt_tree_item(tree, 0), "primaryMetric");
}

static void read_file(LntInput *input)
{
    size_t count = lnt_tree_length(input->tree);
    g_auto(GStrv) tests = g_new0(char *, count + 1);
    g_autoptr(GHashTable) uses = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < count; i++) {
        if (!is_entry(lnt_tree_item(input->tree, i)))
            lnt_input_fail(input, "result %zu lacks its 'benchmark', 'mode' or 'primaryMetric'",
                           i + 1);
        tests[i] = test_name(lnt_tree_item(input->tree, i));
        g_hash_table_insert(
            uses, tests[i],
            GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(uses, tests[i])) + 1));
    }
    g_autoptr(LntSubmission) submission = lnt_submission_new(input, NULL, NULL);
    if (!submission)
        return;
    for (size_t i = 0; i < count; i++) {
        const LntTree *entry = lnt_tree_item(input->tree, i);
        const char *mode = lnt_tree_get_text(entry, "mode");
        lnt_submission_test(submission, tests[i], LNT_STATUS_PASS, NULL, NULL);
        add_metric(submission, lnt_word_translate(mode, METRIC_OF_MODE, mode),
                   strcmp(mode, "thrpt") == 0 ? LNT_BETTER_HIGHER : LNT_BETTER_LOWER,
                   lnt_tree_get(entry, "primaryMetric"));
        add_secondaries(submission, lnt_tree_get(entry, "secondaryMetrics"),
                        GPOINTER_TO_UINT(g_hash_table_lookup(uses, tests[i])) > 1 ? mode : NULL);
    }
    lnt_submission_finish(submission, NULL, LNT_NO_TIME);
}

const LntReader lnt_reader_jmh = {"jmh", read_file, .matches_tree = is_jmh_json};
