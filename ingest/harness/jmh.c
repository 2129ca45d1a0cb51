/* JMH's JSON, and its CSV, which has only each score and its error. */
#include "ingest/readers.h"

#define MIDDLE_DOT "\xC2\xB7"
#define PARAMETER_PREFIX "Param: "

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
    /* The profiler of the garbage collector divides by 1024, and calls the result MB. */
    if (g_str_has_prefix(name, "gc.") && g_strcmp0(metric.unit, "MB/sec") == 0)
        metric.unit = "MiB/s";
    const LntTree *raw = lnt_tree_get(figures, "rawData"),
                  *histogram = lnt_tree_get(figures, "rawDataHistogram");
    double score = lnt_tree_get_number(figures, "score");
    double error = lnt_tree_get_number(figures, "scoreError");
    if (lnt_tree_length(histogram) > 0)
        add_histogram(submission, &metric, histogram);
    else if (lnt_tree_length(raw) > 0 || isnan(score))
        lnt_submission_samples(submission, &metric,
                               lnt_tree_length(raw) > 0 ? raw : lnt_tree_get(figures, "score"));
    else
        lnt_submission_estimate(submission, &metric, score, score - error, score + error);
}

/* An iteration lasts a fixed time, except for a single shot. So a profiler's rates and totals, and
 * the counts of events, rise when the benchmark gets faster. Their ".norm" is for one operation. */
static LntBetter better_of(const char *key, const char *unit, const char *mode)
{
    bool is_profiled = g_str_has_prefix(key, "gc.") || g_str_has_prefix(key, "class.") ||
                       g_str_has_prefix(key, "safepoints.");
    if (g_str_has_suffix(key, ".norm") || !unit)
        return is_profiled ? LNT_BETTER_LOWER : LNT_BETTER_UNKNOWN;
    if (strcmp(mode, "ss") == 0 && !g_str_has_suffix(unit, "/sec"))
        return is_profiled ? LNT_BETTER_LOWER : LNT_BETTER_UNKNOWN;
    return is_profiled || strcmp(unit, "#") == 0 ? LNT_BETTER_NEITHER : LNT_BETTER_UNKNOWN;
}

/* If the test was run in several modes, the mode is appended to the names of the secondary metrics
 * to keep them apart. */
static void add_secondaries(LntSubmission *submission, const LntTree *metrics, const char *mode,
                            bool has_several_modes)
{
    static LntPattern percentile = {"(?:^|[:\\xB7])p[01][.,]\\d+$", NULL};
    LNT_FOR_MEMBERS (member, metrics) {
        const char *key = member->key;
        if (lnt_pattern_test(&percentile, key))
            continue;
        key += g_str_has_prefix(key, MIDDLE_DOT) ? strlen(MIDDLE_DOT) : 0;
        g_autofree char *name = g_strjoin(":", key, has_several_modes ? mode : NULL, NULL);
        add_metric(submission, name,
                   better_of(key, lnt_tree_get_text(member->value, "scoreUnit"), mode),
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

/* A benchmark that comes again with other options for the virtual machine is another test. */
static char *options_of(const LntTree *entry)
{
    GString *text = g_string_new(NULL);
    const LntTree *options = lnt_tree_get(entry, "jvmArgs");
    for (size_t i = 0; i < lnt_tree_length(options); i++) {
        const char *option = lnt_tree_text(lnt_tree_item(options, i));
        g_string_append_c(g_string_append(text, option ? option : ""), ' ');
    }
    return g_string_free(text, FALSE);
}

static void read_entries(LntInput *input, const LntTree *entries)
{
    size_t count = lnt_tree_length(entries);
    g_auto(GStrv) tests = g_new0(char *, count + 1);
    /* A test -> its mode, or "" if it has several. */
    g_autoptr(GHashTable) modes = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < count; i++) {
        if (!is_entry(lnt_tree_item(entries, i))) {
            lnt_input_fail(input, "result %zu lacks its 'benchmark', 'mode' or 'primaryMetric'",
                           i + 1);
            return;
        }
        tests[i] = test_name(lnt_tree_item(entries, i));
        const char *mode = lnt_tree_get_text(lnt_tree_item(entries, i), "mode");
        const char *other = g_hash_table_lookup(modes, tests[i]);
        g_hash_table_insert(modes, tests[i],
                            (char *)(!other || g_str_equal(other, mode) ? mode : ""));
    }
    g_autoptr(LntSubmission) submission = lnt_submission_new(input, NULL, NULL);
    if (!submission)
        return;
    const char *jdk = NULL;
    for (size_t i = 0; i < count; i++) {
        const LntTree *entry = lnt_tree_item(entries, i);
        const char *mode = lnt_tree_get_text(entry, "mode");
        if (g_strcmp0(jdk, lnt_tree_get_text(entry, "jdkVersion")) != 0) {
            jdk = lnt_tree_get_text(entry, "jdkVersion");
            lnt_submission_interpreter(submission, jdk ? "JDK" : NULL, jdk);
            lnt_submission_setup(submission, "vm", lnt_tree_get_text(entry, "vmName"));
        }
        g_autofree char *options = options_of(entry);
        lnt_submission_test(submission, lnt_submission_distinct(submission, tests[i], options),
                            LNT_STATUS_PASS, NULL, NULL);
        add_metric(submission, lnt_word_translate(mode, METRIC_OF_MODE, mode),
                   strcmp(mode, "thrpt") == 0 ? LNT_BETTER_HIGHER : LNT_BETTER_LOWER,
                   lnt_tree_get(entry, "primaryMetric"));
        add_secondaries(submission, lnt_tree_get(entry, "secondaryMetrics"), mode,
                        !*(const char *)g_hash_table_lookup(modes, tests[i]));
    }
    /* JMH leaves out each benchmark that fails, and writes no file if it has none to run. */
    if (count == 0)
        lnt_submission_crash(submission, NULL);
    lnt_submission_finish(submission, NULL, LNT_NO_TIME);
}

/* The rows of a CSV file on their way to the shape of the JSON. */
typedef struct {
    int benchmark, mode, threads, score, unit; /* columns; the score's error follows the score */
    LntTree *entries;
} Table;

static bool is_header(const LntHeaderCandidate *candidate)
{
    char **cells = candidate->cells;
    int score = lnt_header_find(cells, "score mean");
    return lnt_header_find(cells, "benchmark") >= 0 && lnt_header_find(cells, "mode") >= 0 &&
           lnt_header_find(cells, "unit") >= 0 && score >= 0 && cells[score + 1] &&
           strcasestr(cells[score + 1], " error");
}

static void find_columns(LntCsvTable *csv, gpointer data)
{
    Table *table = data;
    table->benchmark = lnt_csv_column(csv, "benchmark");
    table->mode = lnt_csv_column(csv, "mode");
    table->threads = lnt_csv_column(csv, "threads");
    table->score = lnt_csv_column(csv, "score mean");
    table->unit = lnt_csv_column(csv, "unit");
}

static void add_text(LntTreePool *pool, LntTree *object, const char *key, const char *text)
{
    if (*text)
        lnt_tree_add(pool, object, key, lnt_tree_new_string(pool, text));
}

/* JMH writes numbers in its locale. */
static void add_number(LntCsvTable *csv, LntTree *object, const char *key, int column)
{
    const char *text = lnt_csv_cell(csv, column);
    double value = NAN;
    if (!lnt_number_style_read(&csv->numbers, text, csv->line, &value) &&
        !lnt_word_find(text, "infinity -infinity"))
        lnt_input_fail(csv->input, "%s '%s' is not a number", csv->header[column], text);
    if (!isnan(value))
        lnt_tree_add(csv->input->pool, object, key,
                     lnt_tree_new_number(csv->input->pool, value, text));
}

/* Makes an entry of each row. A secondary metric has a row of its own, BENCHMARK:METRIC. */
static void add_row(LntCsvTable *csv, gpointer data)
{
    Table *table = data;
    LntTreePool *pool = csv->input->pool;
    const char *name = lnt_csv_cell(csv, table->benchmark), *colon = strchr(name, ':');
    LntTree *figures = lnt_tree_new_object(pool);
    add_number(csv, figures, "score", table->score);
    add_number(csv, figures, "scoreError", table->score + 1);
    add_text(pool, figures, "scoreUnit", lnt_csv_cell(csv, table->unit));
    if (!*name || !*lnt_csv_cell(csv, table->mode) || !*lnt_csv_cell(csv, table->unit))
        lnt_input_fail(csv->input, "the row lacks its benchmark, its mode or its unit");
    LntTree *entry = lnt_tree_new_object(pool), *params = lnt_tree_new_object(pool);
    LntTree *secondaries = lnt_tree_new_object(pool);
    g_autofree char *benchmark = g_strndup(name, strcspn(name, ":"));
    add_text(pool, entry, "benchmark", benchmark);
    add_text(pool, entry, "mode", lnt_csv_cell(csv, table->mode));
    add_text(pool, entry, "threads", lnt_csv_cell(csv, table->threads));
    for (guint i = 0; i < csv->n_columns; i++) {
        if (g_ascii_strncasecmp(csv->header[i], PARAMETER_PREFIX, strlen(PARAMETER_PREFIX)) == 0)
            add_text(pool, params, csv->header[i] + strlen(PARAMETER_PREFIX), csv->cells[i]);
    }
    lnt_tree_add(pool, entry, "params", params);
    lnt_tree_add(pool, entry, "primaryMetric", colon ? lnt_tree_new_object(pool) : figures);
    if (colon)
        lnt_tree_add(pool, secondaries, colon + 1, figures);
    lnt_tree_add(pool, entry, "secondaryMetrics", secondaries);
    lnt_tree_add(pool, table->entries, NULL, entry);
    size_t n_rows = lnt_tree_length(table->entries);
    if (!csv->input->error)
        lnt_tree_check_size(0, 4 * n_rows, n_rows * csv->n_columns, &csv->input->error);
}

static void read_file(LntInput *input)
{
    static const LntCsvHandlers handlers = {
        is_header, "the columns 'Benchmark', 'Mode', 'Score' and 'Unit'", find_columns, add_row};
    Table table = {.entries = lnt_tree_new_list(input->pool)};
    if (input->tree || lnt_csv_read(input, &handlers, &table))
        read_entries(input, input->tree ? input->tree : table.entries);
}

const LntReader lnt_reader_jmh = {"jmh", read_file, .matches_tree = is_jmh_json,
                                  .matches_header = is_header};
