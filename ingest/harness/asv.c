/* A result file of airspeed velocity: one commit, on one machine, in one environment. */
#include "ingest/readers.h"

/* Since asv 0.5 an entry is a list, whose items `columns` names. Before, it was an object or a bare
 * result. */
static const LntTree *entry_field(const LntTree *entry, const LntTree *columns, const char *name)
{
    for (size_t i = 0; i < lnt_tree_length(columns); i++) {
        if (g_strcmp0(lnt_tree_text(lnt_tree_item(columns, i)), name) == 0)
            return lnt_tree_item(entry, i);
    }
    if (columns)
        return NULL;
    bool is_bare = lnt_tree_type(entry) != LNT_TREE_OBJECT;
    return is_bare && strcmp(name, "result") == 0 ? entry : lnt_tree_get(entry, name);
}

/* The file has no units, but a benchmark's kind is the start of its function's name. */
static LntInputMetric metric_of(const char *name)
{
    const char *function = strrchr(name, '.') ? strrchr(name, '.') + 1 : name;
    if (g_ascii_strncasecmp(function, "track", strlen("track")) == 0)
        return (LntInputMetric){.name = "value"};
    if (g_ascii_strncasecmp(function, "mem", strlen("mem")) == 0 ||
        g_ascii_strncasecmp(function, "peakmem", strlen("peakmem")) == 0)
        return (LntInputMetric){.name = "mem_bytes", .unit = LNT_UNIT_BYTES};
    return (LntInputMetric){.name = LNT_DEFAULT_METRIC, .unit = LNT_UNIT_SECONDS};
}

/* The name of one combination as asv shows it: name(1, 'a'). The last parameter varies fastest. */
static char *combination_name(const char *name, const LntTree *params, size_t index)
{
    GString *text = g_string_new(NULL);
    for (size_t i = lnt_tree_length(params); i-- > 0;) {
        const LntTree *values = lnt_tree_item(params, i);
        size_t count = MAX(lnt_tree_length(values), 1);
        const char *value = lnt_tree_text(lnt_tree_item(values, index % count));
        g_string_prepend(text, text->len ? ", " : ")");
        g_string_prepend(text, value ? value : "");
        index /= count;
    }
    g_string_prepend(text, text->len ? "(" : "");
    return g_string_free(g_string_prepend(text, name), FALSE);
}

/* One end of the interval of 99% around a combination's result. */
static double bound_of(const LntTree *entry, const LntTree *columns, size_t index, bool is_upper)
{
    if (columns)
        return lnt_tree_number(lnt_tree_item(
            entry_field(entry, columns, is_upper ? "stats_ci_99_b" : "stats_ci_99_a"), index));
    const LntTree *stats = lnt_tree_item(lnt_tree_get(entry, "stats"), index);
    return lnt_tree_number(lnt_tree_item(lnt_tree_get(stats, "ci_99"), is_upper));
}

/* The results and the samples have an item for each combination of the lists of parameters. */
static void add_benchmark(LntInput *input, LntSubmission *submission, const char *name,
                          const LntTree *entry)
{
    const LntTree *columns = lnt_tree_get(input->tree, "result_columns");
    const LntTree *params = entry_field(entry, columns, "params");
    const LntTree *results = entry_field(entry, columns, "result");
    const LntTree *all_samples = entry_field(entry, columns, "samples");
    /* This is far more than can be run, and few enough that all can be listed as failures. */
    const size_t most_combinations = 100000;
    size_t count = 1;
    for (size_t i = 0; i < lnt_tree_length(params) && count <= most_combinations; i++)
        count *= lnt_tree_length(lnt_tree_item(params, i));
    if (count > most_combinations)
        lnt_input_fail(input, "'%s' has more than the limit of %zu combinations of parameters",
                       name, most_combinations);
    else if (results && lnt_tree_length(results) != count)
        lnt_input_fail(input, "'%s' has %zu results for %zu combinations of parameters", name,
                       lnt_tree_length(results), count);
    LntInputMetric metric = metric_of(name);
    const char *version =
        columns ? lnt_tree_text(entry_field(entry, columns, "version"))
                : lnt_tree_get_text(lnt_tree_get(input->tree, "benchmark_version"), name);
    for (size_t i = 0; i < count && !input->error; i++) {
        g_autofree char *test = combination_name(name, params, i);
        const LntTree *result = lnt_tree_item(results, i), *samples = lnt_tree_item(all_samples, i);
        bool skipped = lnt_tree_type(result) == LNT_TREE_NUMBER && isnan(lnt_tree_number(result));
        LntStatus status = !result   ? LNT_STATUS_FAIL
                           : skipped ? LNT_STATUS_SKIPPED
                                     : LNT_STATUS_PASS;
        /* Parameters that print alike, as objects without a repr do, give equal names. */
        lnt_submission_test(submission,
                            count > 1 ? lnt_submission_distinct(submission, test, NULL) : test,
                            status, NULL, NULL);
        lnt_submission_version(submission, version);
        if (lnt_tree_length(samples) == 0 && isfinite(lnt_tree_number(result)))
            lnt_submission_estimate(submission, &metric, lnt_tree_number(result),
                                    bound_of(entry, columns, i, false),
                                    bound_of(entry, columns, i, true));
        else
            lnt_submission_samples(submission, &metric,
                                   lnt_tree_length(samples) ? samples : result);
    }
}

static bool is_asv_json(const LntTree *tree)
{
    return lnt_tree_get(tree, "commit_hash") &&
           lnt_tree_type(lnt_tree_get(tree, "results")) == LNT_TREE_OBJECT;
}

static void read_file(LntInput *input)
{
    const LntTree *tree = input->tree;
    g_autoptr(LntSubmission) submission =
        lnt_submission_new(input, lnt_tree_get_text(lnt_tree_get(tree, "params"), "machine"),
                           lnt_tree_get_text(tree, "env_name"));
    if (!submission)
        return;
    const LntTree *params = lnt_tree_get(tree, "params");
    lnt_submission_setup(submission, LNT_SETUP_ARCH, lnt_tree_get_text(params, "arch"));
    lnt_submission_setup(submission, LNT_SETUP_CPU, lnt_tree_get_text(params, "cpu"));
    lnt_submission_setup(submission, LNT_SETUP_KERNEL, lnt_tree_get_text(params, "os"));
    LNT_FOR_MEMBERS (member, lnt_tree_get(tree, "results"))
        add_benchmark(input, submission, member->key, member->value);
    lnt_submission_finish(submission, lnt_tree_get_text(tree, "commit_hash"),
                          lnt_date_from_seconds(lnt_tree_get_number(tree, "date") / 1000));
}

const LntReader lnt_reader_asv = {"asv", read_file, .matches_tree = is_asv_json};
