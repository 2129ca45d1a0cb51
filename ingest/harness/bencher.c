/* Bencher's metric format: {BENCHMARK: {MEASURE: {"value": 1, "lower_value": 0.9, ...}}}. */
#include "ingest/readers.h"

/* The file has no units. These are those of the measures that Bencher itself defines. */
static const LntInputMetric BUILT_IN[] = {
    {.name = "latency", .unit = "ns"},
    {.name = "throughput", .unit = "ops/s"},
    {.name = "build-time", .unit = LNT_UNIT_SECONDS},
    {.name = "file-size", .unit = LNT_UNIT_BYTES},
    {.name = "allocated", .unit = LNT_UNIT_BYTES},
};

/* A measure may be given by its name, "File Size", or by its slug. */
static LntInputMetric metric_of(const char *measure)
{
    guint known = lnt_word_find(measure, "latency throughput build_time file_size allocated");
    return known ? BUILT_IN[known - 1] : (LntInputMetric){.name = measure};
}

static void add_measure(LntSubmission *submission, const char *measure, const LntTree *figures)
{
    LntInputMetric metric = metric_of(measure);
    double value = lnt_tree_get_number(figures, "value");
    double low = lnt_tree_get_number(figures, "lower_value"),
           high = lnt_tree_get_number(figures, "upper_value");
    /* Some writers put a deviation in both bounds. */
    if (low <= value && value <= high)
        lnt_submission_estimate(submission, &metric, value, low, high);
    else
        lnt_submission_samples(submission, &metric, lnt_tree_get(figures, "value"));
}

/* Nothing but its shape marks the format, so the first measure has to fit exactly. */
static bool is_bencher_json(const LntTree *tree)
{
    const LntTreeMember *benchmark = lnt_tree_first(tree);
    const LntTreeMember *measure = benchmark ? lnt_tree_first(benchmark->value) : NULL;
    if (!measure || !lnt_tree_first(measure->value))
        return false;
    /* The value may be null, where that benchmark has failed. */
    LntTreeType type = lnt_tree_type(lnt_tree_get(measure->value, "value"));
    if (type != LNT_TREE_NUMBER && type != LNT_TREE_NULL)
        return false;
    LNT_FOR_MEMBERS (figure, measure->value) {
        if (!lnt_word_find(figure->key, "value lower_value upper_value lower_bound upper_bound"))
            return false;
    }
    return true;
}

static void read_file(LntInput *input)
{
    g_autoptr(LntSubmission) submission = lnt_submission_new(input, NULL, NULL);
    if (!submission)
        return;
    LNT_FOR_MEMBERS (benchmark, input->tree) {
        lnt_submission_test(submission, lnt_submission_distinct(submission, benchmark->key, NULL),
                            LNT_STATUS_PASS, NULL, NULL);
        if (lnt_tree_type(benchmark->value) != LNT_TREE_OBJECT)
            lnt_input_fail(input, "'%s' is not an object of measures", benchmark->key);
        LNT_FOR_MEMBERS (measure, benchmark->value) {
            if (lnt_tree_type(measure->value) != LNT_TREE_OBJECT)
                lnt_input_fail(input, "%s of '%s' is not an object with a 'value'", measure->key,
                               benchmark->key);
            add_measure(submission, measure->key, measure->value);
        }
    }
    lnt_submission_finish(submission, NULL, LNT_NO_TIME);
}

const LntReader lnt_reader_bencher = {"bencher", read_file, .matches_tree = is_bencher_json};
