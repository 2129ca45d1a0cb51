/* The JSON of pyperf, which pyperformance writes too. A benchmark has a run for each process. What
 * all its runs have in common is in its own metadata, or in that of the whole file. */
#include "ingest/readers.h"

static const LntTree *first_run(const LntTree *benchmark)
{
    return lnt_tree_item(lnt_tree_get(benchmark, "runs"), 0);
}

/* The metadata that apply to a benchmark's first run, the most specific first. */
typedef struct {
    const LntTree *levels[3];
} Metadata;

static Metadata metadata_of(const LntTree *file, const LntTree *benchmark)
{
    const LntTree *own = lnt_tree_get(benchmark, "metadata");
    return (Metadata){{lnt_tree_get(first_run(benchmark), "metadata"),
                       own ? own : lnt_tree_get(benchmark, "common_metadata"), /* before 0.9.6 */
                       lnt_tree_get(file, "metadata")}};
}

static const char *find(const Metadata *metadata, const char *key)
{
    const char *text = NULL;
    for (size_t i = 0; !text && i < G_N_ELEMENTS(metadata->levels); i++)
        text = lnt_tree_get_text(metadata->levels[i], key);
    return text;
}

static LntInputMetric metric_of(const char *unit)
{
    if (!unit || g_str_equal(unit, "second"))
        return (LntInputMetric){.name = LNT_DEFAULT_METRIC, .unit = LNT_UNIT_SECONDS};
    if (g_str_equal(unit, "byte"))
        return (LntInputMetric){.name = "mem_bytes", .unit = LNT_UNIT_BYTES};
    return (LntInputMetric){.name = "value"};
}

/* The values are already those of one iteration. Warm-ups are kept apart from them. */
static void add_benchmark(LntSubmission *submission, const LntTree *file, const LntTree *benchmark)
{
    Metadata metadata = metadata_of(file, benchmark);
    LntInputMetric metric = metric_of(find(&metadata, "unit"));
    lnt_submission_test(submission,
                        lnt_submission_distinct(submission, find(&metadata, "name"), NULL),
                        LNT_STATUS_PASS, NULL, NULL);
    lnt_submission_version(submission, find(&metadata, "performance_version"));
    const LntTree *runs = lnt_tree_get(benchmark, "runs");
    for (size_t i = 0; i < lnt_tree_length(runs); i++) {
        const LntTree *run = lnt_tree_item(runs, i), *values = lnt_tree_get(run, "values");
        lnt_submission_samples(submission, &metric, values ? values : lnt_tree_get(run, "samples"));
    }
}

static bool is_pyperf_json(const LntTree *tree)
{
    return lnt_tree_get(tree, "version") &&
           lnt_tree_has_list(lnt_tree_item(lnt_tree_get(tree, "benchmarks"), 0), "runs");
}

static void read_file(LntInput *input)
{
    const LntTree *benchmarks = lnt_tree_get(input->tree, "benchmarks");
    Metadata first = metadata_of(input->tree, lnt_tree_item(benchmarks, 0));
    g_autoptr(LntSubmission) submission = lnt_submission_new(input, find(&first, "hostname"), NULL);
    if (!submission)
        return;
    /* A commit is that of the interpreter itself, whose version then changes along the history. */
    const char *commit = find(&first, "commit_id");
    lnt_submission_interpreter(submission, find(&first, "python_implementation"),
                               commit ? NULL : find(&first, "python_version"));
    lnt_submission_setup(submission, LNT_SETUP_CPU, find(&first, "cpu_model_name"));
    lnt_submission_setup(submission, LNT_SETUP_KERNEL, find(&first, "platform"));
    lnt_submission_setup(submission, LNT_SETUP_BRANCH, find(&first, "commit_branch"));
    if (commit)
        lnt_submission_setup(submission, LNT_SETUP_COMPILER, find(&first, "python_compiler"));
    for (size_t i = 0; i < lnt_tree_length(benchmarks) && !input->error; i++)
        add_benchmark(submission, input->tree, lnt_tree_item(benchmarks, i));
    gint64 time = lnt_date_time(find(&first, "commit_date"));
    lnt_submission_finish(submission, commit,
                          time != LNT_NO_TIME ? time : lnt_date_time(find(&first, "date")));
}

const LntReader lnt_reader_pyperf = {"pyperf", read_file, .matches_tree = is_pyperf_json};
