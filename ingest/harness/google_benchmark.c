/* Google Benchmark's JSON and CSV. */
#include "ingest/readers.h"

/* Every other number in a row is a counter. */
static const char *const BOOKKEEPING[] = {"name",
                                          "family_index",
                                          "per_family_instance_index",
                                          "run_name",
                                          "run_type",
                                          "repetitions",
                                          "repetition_index",
                                          "threads",
                                          "iterations",
                                          "time_unit",
                                          "aggregate_name",
                                          "aggregate_unit",
                                          "label",
                                          "error_occurred",
                                          "error_message",
                                          "skipped",
                                          "skip_message",
                                          NULL};

static bool is_bookkeeping(const char *key)
{
    for (const char *const *known = BOOKKEEPING; *known; known++) {
        if (**known == *key && strcmp(*known, key) == 0)
            return true;
    }
    return false;
}

/* The kinds of row, from the least useful to the most. */
typedef enum { ROW_OTHER, ROW_DEVIATION, ROW_MEAN, ROW_MEDIAN, ROW_SAMPLE } RowKind;

typedef struct Benchmark Benchmark;

typedef struct {
    const LntTree *figures;
    RowKind kind;
    char *name;           /* of the benchmark that it is about */
    const char *test;     /* the same, but apart from its namesakes */
    Benchmark *benchmark; /* that of `name`, and then that of `test` */
    guint turn;           /* how often the benchmark's name had been run before */
} Row;

/* What the rows of one name have together. */
struct Benchmark {
    const Row *first;
    RowKind best, last;
    bool has_aggregates, has_namesakes;
    guint n_turns;
    const LntTree *deviation;
};

static RowKind aggregate_kind(const char *aggregate)
{
    return strcmp(aggregate, "median") == 0   ? ROW_MEDIAN
           : strcmp(aggregate, "mean") == 0   ? ROW_MEAN
           : strcmp(aggregate, "stddev") == 0 ? ROW_DEVIATION
                                              : ROW_OTHER;
}

/* Sets `test` to the benchmark that the row is about. `rows` has each row X_stddev by its name. */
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

/* In CSV, a skipped benchmark is a row without figures whose error_occurred is false. */
static LntStatus status_of(const LntTree *row)
{
    if (lnt_tree_get_flag(row, "error_occurred"))
        return LNT_STATUS_FAIL;
    bool is_empty = lnt_tree_get(row, "error_occurred") && !lnt_tree_get(row, "real_time");
    return is_empty || lnt_tree_get_flag(row, "skipped") ? LNT_STATUS_SKIPPED : LNT_STATUS_PASS;
}

/* `deviation` is the row of deviations that goes with an aggregate, or NULL. */
static void add_row(LntSubmission *submission, const Row *row, const LntTree *deviation)
{
    LntStatus status = status_of(row->figures);
    lnt_submission_test(submission, row->test, status, NULL, NULL);
    if (status != LNT_STATUS_PASS)
        return;
    const char *time_unit = lnt_tree_get_text(row->figures, "time_unit");
    LNT_FOR_MEMBERS (member, row->figures) {
        const char *key = member->key;
        if (is_bookkeeping(key))
            continue;
        bool is_time = strcmp(key, "real_time") == 0 || strcmp(key, "cpu_time") == 0;
        LntInputMetric metric = {.name = key,
                                 .unit = is_time ? (time_unit ? time_unit : "ns")
                                         : strcmp(key, "bytes_per_second") == 0 ? "B/s"
                                         : strcmp(key, "items_per_second") == 0 ? "items/s"
                                                                                : NULL};
        double value = lnt_tree_number(member->value);
        if (is_time && isnan(value)) /* text in its place is an error */
            lnt_submission_samples(submission, &metric, member->value);
        else if (deviation)
            lnt_submission_median(submission, &metric, value, lnt_tree_get_number(deviation, key),
                                  lnt_tree_get_number(deviation, "iterations"));
        else
            lnt_submission_sample(submission, &metric, value);
    }
}

static Benchmark *benchmark_in(GHashTable *table, const char *name)
{
    Benchmark *benchmark = g_hash_table_lookup(table, name);
    if (!benchmark) {
        benchmark = g_new0(Benchmark, 1);
        g_hash_table_insert(table, (char *)name, benchmark);
    }
    return benchmark;
}

/* Counts how often each name was run, and returns the least count. Repetitions, which are followed
 * by their aggregates, count once. */
static guint count_turns(GArray *rows)
{
    LNT_FOR_EACH (const Row, row, rows)
        row->benchmark->has_aggregates |= row->kind == ROW_MEAN;
    LNT_FOR_EACH (Row, row, rows) {
        Benchmark *benchmark = row->benchmark;
        bool repeats = benchmark->has_aggregates || status_of(row->figures) != LNT_STATUS_PASS ||
                       lnt_tree_get_number(row->figures, "repetition_index") > 0;
        if (row->kind == ROW_SAMPLE)
            benchmark->n_turns += benchmark->last != ROW_SAMPLE || !repeats;
        else if (benchmark->n_turns == 0 ||
                 (row->kind == ROW_MEAN && benchmark->last != ROW_SAMPLE))
            benchmark->n_turns++;
        benchmark->last = row->kind;
        row->turn = benchmark->n_turns - 1;
    }
    guint least = G_MAXUINT;
    LNT_FOR_EACH (const Row, row, rows) {
        if (row->kind >= ROW_MEAN)
            least = MIN(least, row->benchmark->n_turns);
    }
    return least;
}

static bool differs_in(const Row *a, const Row *b, const char *key)
{
    return g_strcmp0(lnt_tree_get_text(a->figures, key), lnt_tree_get_text(b->figures, key)) != 0;
}

/* A program may register one name twice. Newer JSON numbers its benchmarks. In other files, a name
 * that was run more often than the rest is several benchmarks: where all were run several times,
 * the files of several runs have been joined. */
static void name_tests(LntSubmission *submission, GArray *rows, GHashTable *benchmarks)
{
    LNT_FOR_EACH (Row, row, rows) {
        Benchmark *benchmark = row->benchmark = benchmark_in(benchmarks, row->name);
        const Row *first = benchmark->first = benchmark->first ? benchmark->first : row;
        benchmark->has_namesakes |=
            row != first && (differs_in(row, first, "family_index") ||
                             differs_in(row, first, "per_family_instance_index"));
        row->test = row->name;
    }
    guint n_runs = count_turns(rows);
    LNT_FOR_EACH (Row, row, rows) {
        guint n_turns = row->benchmark->n_turns;
        const char *family = lnt_tree_get_text(row->figures, "family_index");
        if (family ? !row->benchmark->has_namesakes : n_turns == n_runs || n_turns % n_runs != 0)
            continue;
        const char *instance = lnt_tree_get_text(row->figures, "per_family_instance_index");
        g_autofree char *key = family ? g_strjoin(" ", family, instance, NULL)
                                      : g_strdup_printf("%u", row->turn % (n_turns / n_runs));
        row->test = lnt_submission_distinct(submission, row->name, key);
        row->benchmark = benchmark_in(benchmarks, row->test);
    }
}

/* The file does not name the processor, but its caches tell one model from another. */
static void add_setup(LntSubmission *submission, const LntTree *context)
{
    static const char *const keys[] = {"num_cpus", "library_build_type", LNT_SETUP_CPU,
                                       LNT_SETUP_KERNEL, LNT_SETUP_COMPILER};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        lnt_submission_setup(submission, keys[i], lnt_tree_get_text(context, keys[i]));
    g_autoptr(GString) sizes = g_string_new(NULL);
    const LntTree *caches = lnt_tree_get(context, "caches");
    for (size_t i = 0; i < lnt_tree_length(caches); i++)
        g_string_append_printf(sizes, "%.0f%s",
                               lnt_tree_get_number(lnt_tree_item(caches, i), "size") / 1024,
                               i + 1 < lnt_tree_length(caches) ? "/" : " KiB");
    lnt_submission_setup(submission, "cpu_caches", sizes->str);
    lnt_submission_program(submission, lnt_tree_get_text(context, "executable"));
}

static void clear_row(gpointer row)
{
    g_free(((Row *)row)->name);
}

/* Each benchmark gets its repetitions or, where the file has none, its median or mean. */
static void read_rows(LntInput *input, const LntTree *list, const LntTree *context)
{
    size_t count = lnt_tree_length(list);
    g_autoptr(GHashTable) deviations = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < count; i++) {
        const char *name = lnt_tree_get_text(lnt_tree_item(list, i), "name");
        if (!name) {
            lnt_input_fail(input, "benchmark %zu has no name", i + 1);
            return;
        }
        if (g_str_has_suffix(name, "_stddev"))
            g_hash_table_insert(deviations, (gpointer)name, (gpointer)lnt_tree_item(list, i));
    }
    g_autoptr(GArray) rows = lnt_array_new_full(Row, clear_row);
    for (size_t i = 0; i < count; i++) {
        Row row = {.figures = lnt_tree_item(list, i)};
        row.kind = classify(row.figures, deviations, &row.name);
        g_array_append_val(rows, row);
    }
    g_autoptr(LntSubmission) submission =
        lnt_submission_new(input, lnt_tree_get_text(context, "host_name"), NULL);
    if (!submission)
        return;
    add_setup(submission, context);
    if (input->is_unfinished)
        lnt_submission_crash(submission, NULL);
    g_autoptr(GHashTable) benchmarks = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    name_tests(submission, rows, benchmarks);
    LNT_FOR_EACH (const Row, row, rows) {
        Benchmark *benchmark = row->benchmark;
        benchmark->best = MAX(benchmark->best, row->kind);
        if (row->kind == ROW_DEVIATION)
            benchmark->deviation = row->figures;
    }
    LNT_FOR_EACH (const Row, row, rows) {
        const Benchmark *benchmark = row->benchmark;
        if (row->kind >= ROW_MEAN && row->kind == benchmark->best)
            add_row(submission, row, row->kind == ROW_SAMPLE ? NULL : benchmark->deviation);
    }
    lnt_submission_finish(submission, NULL, lnt_date_time(lnt_tree_get_text(context, "date")));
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

/* Above its header, a CSV file has the date and "Running PROGRAM". */
static const LntTree *context_of_csv(LntTreePool *pool, const char *head)
{
    static LntPattern running = {"^Running (.+)", NULL};
    LntTree *context = lnt_tree_new_object(pool);
    g_autofree char *date = lnt_first_line(head);
    g_autofree char *second =
        lnt_first_line(head + strlen(date) + strspn(head + strlen(date), "\r\n"));
    g_auto(GStrv) match = lnt_pattern_match(&running, second);
    lnt_tree_add(pool, context, "date", lnt_tree_new_string(pool, date));
    if (match)
        lnt_tree_add(pool, context, "executable", lnt_tree_new_string(pool, match[1]));
    return context;
}

static void read_file(LntInput *input)
{
    const LntTree *context = input->tree ? lnt_tree_get(input->tree, "context")
                                         : context_of_csv(input->pool, input->bytes->str);
    const LntTree *rows =
        input->tree
            ? lnt_tree_get(input->tree, "benchmarks")
            : lnt_csv_objects(input, is_header, "the columns 'name', 'iterations' and 'cpu_time'");
    if (rows)
        read_rows(input, rows, context);
}

const LntReader lnt_reader_google = {"google-benchmark", read_file, .matches_tree = is_google_json,
                                     .matches_header = is_header, .finish_json = finish_json};
