/* The JSON that nanobench renders with its template json(). Each epoch is a sample, and its figures
 * are those of one iteration. */
#include "ingest/readers.h"

/* The keys of the counters, and the names that perf gives them. */
static const char *const COUNTERS[][2] = {
    {"instructions", "instructions"},   {"cpucycles", "cycles"},
    {"branchinstructions", "branches"}, {"branchmisses", "branch-misses"},
    {"pagefaults", "page-faults"},      {"contextswitches", "context-switches"},
};

static char *name_of(const LntTree *result)
{
    const char *title = lnt_tree_get_text(result, "title"),
               *name = lnt_tree_get_text(result, "name");
    bool has_title = title && *title && !g_str_equal(title, "benchmark"); /* the default */
    GString *text = g_string_new(has_title ? title : NULL);
    g_string_append(g_string_append(text, has_title ? "/" : ""), name ? name : "");
    if (lnt_tree_get_number(result, "complexityN") >= 0)
        g_string_append_printf(text, "/%s", lnt_tree_get_text(result, "complexityN"));
    return g_string_free(text, FALSE);
}

static void add_metric(LntSubmission *submission, const LntTree *result, const char *key,
                       LntInputMetric metric)
{
    const LntTree *epochs = lnt_tree_get(result, "measurements");
    for (size_t i = 0; i < lnt_tree_length(epochs); i++)
        lnt_submission_samples(submission, &metric, lnt_tree_get(lnt_tree_item(epochs, i), key));
    if (lnt_tree_length(epochs) == 0) {
        g_autofree char *median = g_strconcat("median(", key, ")", NULL);
        lnt_submission_samples(submission, &metric, lnt_tree_get(result, median));
    }
}

static void add_result(LntSubmission *submission, const LntTree *result)
{
    g_autofree char *name = name_of(result);
    /* nanobench gives up on code that takes no time, and leaves a result without epochs. */
    bool failed = lnt_tree_length(lnt_tree_get(result, "measurements")) == 0 &&
                  !(lnt_tree_get_number(result, "median(elapsed)") > 0);
    lnt_submission_test(submission, lnt_submission_distinct(submission, name, NULL),
                        failed ? LNT_STATUS_FAIL : LNT_STATUS_PASS, NULL, NULL);
    if (failed)
        return;
    /* An iteration over a batch of another size is other work. */
    if (lnt_tree_get_number(result, "batch") != 1)
        lnt_submission_version(submission, lnt_tree_get_text(result, "batch"));
    add_metric(submission, result, "elapsed",
               (LntInputMetric){.name = LNT_DEFAULT_METRIC, .unit = LNT_UNIT_SECONDS});
    /* Where the counters could not be read, they are all written as 0. */
    bool has_counters = lnt_tree_get_number(result, "median(instructions)") > 0 ||
                        lnt_tree_get_number(result, "median(cpucycles)") > 0;
    for (size_t i = 0; has_counters && i < G_N_ELEMENTS(COUNTERS); i++)
        add_metric(submission, result, COUNTERS[i][0], (LntInputMetric){.name = COUNTERS[i][1]});
}

static bool is_nanobench_json(const LntTree *tree)
{
    return lnt_tree_get(lnt_tree_item(lnt_tree_get(tree, "results"), 0), "median(elapsed)");
}

static void read_file(LntInput *input)
{
    lnt_read_one_run(input, lnt_tree_get(input->tree, "results"), add_result);
}

const LntReader lnt_reader_nanobench = {"nanobench", read_file, .matches_tree = is_nanobench_json};
