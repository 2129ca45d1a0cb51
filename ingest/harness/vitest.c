/* The benchmarks of vitest, whose times are in milliseconds. Up to version 4 they are written by
 * `vitest bench --outputJson`, and from then on by the JSON reporter, among the tests' results. */
#include "ingest/readers.h"

#define SEPARATOR " > "

/* `figures` is what tinybench found. A benchmark that threw has a name but no figures. The margin
 * of error is the mean's, at 95%, and is the only interval that there is. */
static void add_benchmark(LntSubmission *submission, const char *group, const char *name,
                          const LntTree *figures)
{
    static const LntInputMetric time = {.name = LNT_DEFAULT_METRIC, .unit = "ms"};
    static const char *const estimates[] = {"median", "p50", "mean"};
    double value = NAN, margin = lnt_tree_get_number(figures, "moe");
    for (size_t i = 0; isnan(value) && i < G_N_ELEMENTS(estimates); i++)
        value = lnt_tree_get_number(figures, estimates[i]);
    g_autofree char *test = group && name ? g_strconcat(group, SEPARATOR, name, NULL) : NULL;
    lnt_submission_test(submission, lnt_submission_distinct(submission, test ? test : name, NULL),
                        isnan(value) ? LNT_STATUS_FAIL : LNT_STATUS_PASS, NULL, NULL);
    lnt_submission_estimate(submission, &time, value, value - margin, value + margin);
}

static void add_output_file(LntSubmission *submission, const LntTree *file)
{
    LNT_FOR_ITEMS (group, lnt_tree_get(file, "groups")) {
        LNT_FOR_ITEMS (benchmark, lnt_tree_get(group, "benchmarks"))
            add_benchmark(submission, lnt_tree_get_text(group, "fullName"),
                          lnt_tree_get_text(benchmark, "name"), benchmark);
    }
}

static void add_failure(LntSubmission *submission, const char *group)
{
    g_autofree char *part = g_strconcat(group, SEPARATOR, NULL);
    lnt_submission_crash(submission, part);
}

static void add_reported_test(LntSubmission *submission, const char *file, const LntTree *test)
{
    g_autofree char *group = g_strjoin(SEPARATOR, file, lnt_tree_get_text(test, "fullName"), NULL);
    LNT_FOR_ITEMS (comparison, lnt_tree_get(test, "benchmarks")) {
        LNT_FOR_ITEMS (task, lnt_tree_get(comparison, "tasks")) {
            if (!lnt_tree_get_flag(task, "fromStore")) /* an earlier result, to compare with */
                add_benchmark(submission, group, lnt_tree_get_text(task, "name"),
                              lnt_tree_get(task, "latency"));
        }
    }
    if (g_strcmp0(lnt_tree_get_text(test, "status"), "failed") == 0)
        add_failure(submission, group);
}

/* The file's path is absolute, and so differs between checkouts. Only its last part is used. */
static void add_reported_file(LntSubmission *submission, const LntTree *file)
{
    const char *path = lnt_tree_get_text(file, "name");
    g_autofree char *name = g_path_get_basename(path ? path : "");
    const LntTree *tests = lnt_tree_get(file, "assertionResults");
    LNT_FOR_ITEMS (test, tests)
        add_reported_test(submission, name, test);
    if (lnt_tree_length(tests) == 0 && g_strcmp0(lnt_tree_get_text(file, "status"), "failed") == 0)
        add_failure(submission, name);
}

static bool reports_benchmarks(const LntTree *tree)
{
    LNT_FOR_ITEMS (file, lnt_tree_get(tree, "testResults")) {
        LNT_FOR_ITEMS (test, lnt_tree_get(file, "assertionResults")) {
            if (lnt_tree_length(lnt_tree_get(test, "benchmarks")) > 0)
                return true;
        }
    }
    return false;
}

static bool is_output(const LntTree *tree)
{
    const LntTree *file = lnt_tree_item(lnt_tree_get(tree, "files"), 0);
    return lnt_tree_get(file, "filepath") && lnt_tree_has_list(file, "groups");
}

static bool is_vitest_json(const LntTree *tree)
{
    return is_output(tree) || reports_benchmarks(tree);
}

static void read_file(LntInput *input)
{
    if (is_output(input->tree))
        lnt_read_one_run(input, lnt_tree_get(input->tree, "files"), add_output_file);
    else
        lnt_read_one_run(input, lnt_tree_get(input->tree, "testResults"), add_reported_file);
}

const LntReader lnt_reader_vitest = {"vitest", read_file, .matches_tree = is_vitest_json};
