/* Google Benchmark's JSON and CSV. */
#include "ingest/readers.h"

/* Every other number in a row is a counter. */
#define BOOKKEEPING                                                                                \
    "name run_name run_type family_index per_family_instance_index repetitions repetition_index "  \
    "threads iterations time_unit aggregate_name aggregate_unit label error_occurred "             \
    "error_message skipped skip_message"

/* The kinds of row, from the least useful to the most. */
typedef enum { ROW_OTHER, ROW_MEAN, ROW_MEDIAN, ROW_SAMPLE } RowKind;

static RowKind aggregate_kind(const char *aggregate)
{
    return strcmp(aggregate, "median") == 0 ? ROW_MEDIAN
           : strcmp(aggregate, "mean") == 0 ? ROW_MEAN
                                            : ROW_OTHER;
}

/* Sets `test` to the benchmark that the row is about. `rows` has a row for each name. */
static RowKind classify(const LntTree *row, GHashTable *rows, char **test)
{
    const char *name = lnt_tree_get_text(row, "name"), *type = lnt_tree_get_text(row, "run_type");
    const char *last = strrchr(name, '_');
    g_autofree char *stem = g_strndup(name, last ? (gsize)(last - name) : 0);
    bool is_aggregate = type && strcmp(type, "aggregate") == 0;
    if (!type && last) {
        /* Without a run_type only a suffix marks an aggregate, and a benchmark may itself be called
         * X_mean. But aggregates come with a row X_stddev, and all give the number of repetitions
         * as their iterations. */
        g_autofree char *name_of_deviation = g_strconcat(stem, "_stddev", NULL);
        const LntTree *deviation = g_hash_table_lookup(rows, name_of_deviation);
        double iterations = lnt_tree_get_number(row, "iterations");
        is_aggregate = (deviation && lnt_tree_get_number(deviation, "iterations") == iterations) ||
                       (!(iterations > 0) && lnt_word_find(last, "_bigo _rms"));
    }
    const char *run_name = lnt_tree_get_text(row, "run_name");
    *test = g_strdup(!is_aggregate ? name : run_name ? run_name : stem);
    return is_aggregate ? aggregate_kind(last ? last + 1 : "") : ROW_SAMPLE;
}

static void add_row(LntSubmission *submission, const char *test, const LntTree *row)
{
    LntStatus status = lnt_tree_get_flag(row, "error_occurred") ? LNT_STATUS_FAIL
                       : lnt_tree_get_flag(row, "skipped")      ? LNT_STATUS_SKIPPED
                                                                : LNT_STATUS_PASS;
    lnt_submission_test(submission, test, status, NULL, NULL);
    if (status != LNT_STATUS_PASS)
        return;
    const char *time_unit = lnt_tree_get_text(row, "time_unit");
    LNT_FOR_MEMBERS (member, row) {
        LntInputMetric metric = {.name = member->key};
        if (lnt_word_find(metric.name, BOOKKEEPING))
            continue;
        if (lnt_word_find(metric.name, "real_time cpu_time")) {
            metric.unit = time_unit ? time_unit : "ns";
            lnt_submission_samples(submission, &metric, member->value);
            continue;
        }
        metric.unit = strcmp(metric.name, "bytes_per_second") == 0   ? "B/s"
                      : strcmp(metric.name, "items_per_second") == 0 ? "items/s"
                                                                     : NULL;
        lnt_submission_sample(submission, &metric, lnt_tree_number(member->value));
    }
}

/* Each benchmark gets its repetitions or, where the file has none, its median or mean. */
static void read_rows(LntInput *input, const LntTree *rows, const LntTree *context, gint64 time)
{
    size_t count = lnt_tree_length(rows);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < count; i++) {
        const char *name = lnt_tree_get_text(lnt_tree_item(rows, i), "name");
        if (!name) {
            lnt_input_fail(input, "benchmark %zu has no name", i + 1);
            return;
        }
        g_hash_table_insert(by_name, (gpointer)name, (gpointer)lnt_tree_item(rows, i));
    }
    g_auto(GStrv) tests = g_new0(char *, count + 1);
    g_autofree RowKind *kinds = g_new(RowKind, count);
    g_autoptr(GHashTable) best = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < count; i++) {
        kinds[i] = classify(lnt_tree_item(rows, i), by_name, &tests[i]);
        if (kinds[i] > GPOINTER_TO_UINT(g_hash_table_lookup(best, tests[i])))
            g_hash_table_insert(best, tests[i], GUINT_TO_POINTER(kinds[i]));
    }
    g_autoptr(LntSubmission) submission =
        lnt_submission_new(input, lnt_tree_get_text(context, "host_name"), NULL);
    if (!submission)
        return;
    lnt_submission_setup(submission, "num_cpus", lnt_tree_get_text(context, "num_cpus"));
    lnt_submission_setup(submission, "library_build_type",
                         lnt_tree_get_text(context, "library_build_type"));
    lnt_submission_program(submission, lnt_tree_get_text(context, "executable"));
    if (input->is_unfinished)
        lnt_submission_crash(submission, NULL);
    for (size_t i = 0; i < count; i++) {
        if (kinds[i] != ROW_OTHER &&
            kinds[i] == GPOINTER_TO_UINT(g_hash_table_lookup(best, tests[i])))
            add_row(submission, tests[i], lnt_tree_item(rows, i));
    }
    lnt_submission_finish(submission, NULL, time);
}

static bool is_google_json(const LntTree *tree)
{
    return lnt_tree_has_list(tree, "benchmarks") &&
           (lnt_tree_get(tree, "context") ||
            lnt_tree_get(lnt_tree_item(lnt_tree_get(tree, "benchmarks"), 0), "cpu_time"));
}

/* The file is flushed after each benchmark, so a program that dies leaves whole rows in a list that
 * was never closed. A file that ends anywhere else has been damaged. */
static const LntTree *finish_json(LntTreePool *pool, const GString *text)
{
    gsize length = text->len;
    while (length > 0 && strchr(LNT_SPACES ",", text->str[length - 1]))
        length--;
    g_autoptr(GString) closed = g_string_append(g_string_new_len(text->str, (gssize)length), "]}");
    const char *rest = NULL;
    const LntTree *tree = lnt_json_parse(pool, closed->str, closed->len, &rest, NULL);
    return lnt_tree_get(tree, "context") && is_google_json(tree) ? tree : NULL;
}

static bool is_header(const LntHeaderCandidate *candidate)
{
    return lnt_header_find(candidate->cells, "name") == 0 &&
           lnt_header_find(candidate->cells, "iterations") >= 0 &&
           lnt_header_find(candidate->cells, "cpu_time") >= 0;
}

static void read_file(LntInput *input)
{
    if (input->tree) {
        const LntTree *context = lnt_tree_get(input->tree, "context");
        read_rows(input, lnt_tree_get(input->tree, "benchmarks"), context,
                  lnt_date_time(lnt_tree_get_text(context, "date")));
        return;
    }
    g_autofree char *date = lnt_first_line(input->bytes->str);
    const LntTree *rows =
        lnt_csv_objects(input, is_header, "the columns 'name', 'iterations' and 'cpu_time'");
    if (rows)
        read_rows(input, rows, NULL, lnt_date_time(date));
}

const LntReader lnt_reader_google = {"google-benchmark", read_file, .matches_tree = is_google_json,
                                     .matches_header = is_header, .finish_json = finish_json};
