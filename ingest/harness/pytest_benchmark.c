/* pytest-benchmark's JSON, from --benchmark-json or --benchmark-save. */
#include "ingest/readers.h"

static void add_benchmark(LntSubmission *submission, const LntTree *benchmark)
{
    static const LntInputMetric time = {.name = LNT_DEFAULT_METRIC, .unit = LNT_UNIT_SECONDS};
    const char *test = lnt_tree_get_text(benchmark, "fullname");
    test = test ? test : lnt_tree_get_text(benchmark, "name");
    const LntTree *stats = lnt_tree_get(benchmark, "stats");
    const LntTree *data = lnt_tree_get(stats, "data");
    /* If the file has only some of the rounds, the median of all is the better sample. */
    bool is_whole = data && !((double)lnt_tree_length(data) < lnt_tree_get_number(stats, "rounds"));
    lnt_submission_test(submission, test, LNT_STATUS_PASS, NULL, NULL);
    double median = lnt_tree_get_number(stats, "median");
    /* The quartiles are far wider than an interval of the median, and outliers do not move them. */
    bool has_quartiles = lnt_tree_get_number(stats, "rounds") >= 5;
    if (is_whole || isnan(median) || !has_quartiles)
        lnt_submission_samples(submission, &time, is_whole ? data : lnt_tree_get(stats, "median"));
    else
        lnt_submission_estimate(submission, &time, median, lnt_tree_get_number(stats, "q1"),
                                lnt_tree_get_number(stats, "q3"));
}

static void add_setup(LntSubmission *submission, const LntTree *host)
{
    const LntTree *cpu = lnt_tree_get(host, "cpu");
    const char *system = lnt_tree_get_text(host, "system");
    g_autofree char *kernel =
        g_strjoin(" ", system ? system : "", lnt_tree_get_text(host, "release"), NULL);
    lnt_submission_setup(submission, LNT_SETUP_ARCH, lnt_tree_get_text(host, "machine"));
    lnt_submission_setup(submission, LNT_SETUP_CPU, lnt_tree_get_text(cpu, "brand"));
    lnt_submission_setup(submission, LNT_SETUP_CPU, lnt_tree_get_text(cpu, "brand_raw"));
    lnt_submission_setup(submission, LNT_SETUP_KERNEL, kernel);
    lnt_submission_setup(submission, "python_compiler", lnt_tree_get_text(host, "python_compiler"));
    lnt_submission_interpreter(submission, lnt_tree_get_text(host, "python_implementation"),
                               lnt_tree_get_text(host, "python_version"));
}

static bool is_pytest_json(const LntTree *tree)
{
    return lnt_tree_has_list(tree, "benchmarks") &&
           (lnt_tree_get(tree, "machine_info") ||
            lnt_tree_get(lnt_tree_item(lnt_tree_get(tree, "benchmarks"), 0), "fullname"));
}

static void read_file(LntInput *input)
{
    const char *machine = lnt_tree_get_text(lnt_tree_get(input->tree, "machine_info"), "node");
    g_autoptr(LntSubmission) submission = lnt_submission_new(input, machine, NULL);
    if (!submission)
        return;
    add_setup(submission, lnt_tree_get(input->tree, "machine_info"));
    const LntTree *benchmarks = lnt_tree_get(input->tree, "benchmarks");
    for (size_t i = 0; i < lnt_tree_length(benchmarks); i++)
        add_benchmark(submission, lnt_tree_item(benchmarks, i));

    const LntTree *commit = lnt_tree_get(input->tree, "commit_info");
    lnt_submission_setup(submission, LNT_SETUP_BRANCH, lnt_tree_get_text(commit, "branch"));
    const char *id = lnt_tree_get_text(commit, "id");
    bool is_known = id && *id && !lnt_word_find(id, "unversioned unknown");
    /* Edited sources are not that commit, and their samples must not be pooled with its own. */
    bool is_dirty = lnt_tree_get_flag(commit, "dirty");
    g_autofree char *revision = is_known ? g_strconcat(id, is_dirty ? "-dirty" : "", NULL) : NULL;
    /* The commit's time is preferred, so that an old commit that is measured late sorts
     * correctly. */
    gint64 time = is_known && !is_dirty ? lnt_tree_get_time(input, commit, "time") : LNT_NO_TIME;
    lnt_submission_finish(submission, revision,
                          time != LNT_NO_TIME ? time
                                              : lnt_tree_get_time(input, input->tree, "datetime"));
}

const LntReader lnt_reader_pytest = {"pytest-benchmark", read_file, .matches_tree = is_pytest_json};
