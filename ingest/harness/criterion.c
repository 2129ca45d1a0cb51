/* The folder target/criterion of criterion.rs. A benchmark's latest measurement is in ID/new, and
 * its baselines are folders beside that. Each has benchmark.json with the name, sample.json with
 * the samples, estimates.json with their summary, and sometimes raw.csv with the samples again and
 * their unit. All the benchmarks under one root are one run, and so are those of one baseline. */
#include <unistd.h>

#include "ingest/gather.h"
#include "ingest/readers.h"

#define LATEST "new"

/* The files that hold a measurement, the most useful first. */
static const char *const SOURCES[] = {"sample.json", "raw.csv", "estimates.json"};

typedef struct {
    const char *name;
    LntInputMetric metric;
    const LntTree *totals, *iterations; /* each sample is the total of some iterations */
    const LntTree *median;              /* stands in where there are no samples */
} Measurement;

/* Opens a file in `folder`, or returns NULL if there is none. */
static LntInput *open_in(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? lnt_input_open(path) : NULL;
}

static const LntTree *read_identity(LntInput *input, const char *folder)
{
    g_autoptr(LntInput) file = open_in(folder, "benchmark.json");
    const GString *text = file ? lnt_input_text(file, LNT_MAX_SETTINGS_MIB) : NULL;
    const char *rest = NULL;
    const LntTree *identity =
        text ? lnt_json_parse(input->pool, text->str, text->len, &rest, &file->error) : NULL;
    if (file && file->error)
        lnt_input_fail(input, "benchmark.json beside it: %s", file->error->message);
    return identity;
}

/* A benchmark may measure something other than time, such as cycles. Only raw.csv says so, in the
 * last column but one. */
static char *read_unit(const char *folder)
{
    static LntPattern first_row = {",unit,iteration_count\\r?\\n.*,([^,\\n]+),\\d+\\r?\\n", NULL};
    const size_t enough_bytes = 2000;
    g_autoptr(LntInput) file = open_in(folder, "raw.csv");
    g_autofree char *head = g_strndup(file ? file->bytes->str : "", file ? enough_bytes : 0);
    g_auto(GStrv) match = file ? lnt_pattern_match(&first_row, head) : NULL;
    return match ? g_strdup(match[1]) : NULL;
}

static void add_measurement(LntSubmission *submission, gconstpointer data)
{
    const Measurement *measured = data;
    lnt_submission_test(submission, lnt_submission_distinct(submission, measured->name, NULL),
                        LNT_STATUS_PASS, NULL, NULL);
    for (size_t i = 0; i < lnt_tree_length(measured->totals); i++)
        lnt_submission_sample(submission, &measured->metric,
                              lnt_tree_number(lnt_tree_item(measured->totals, i)) /
                                  lnt_tree_number(lnt_tree_item(measured->iterations, i)));
    const LntTree *interval = lnt_tree_get(measured->median, "confidence_interval");
    if (measured->median)
        lnt_submission_estimate(submission, &measured->metric,
                                lnt_tree_get_number(measured->median, "point_estimate"),
                                lnt_tree_get_number(interval, "lower_bound"),
                                lnt_tree_get_number(interval, "upper_bound"));
}

static bool is_header(const LntHeaderCandidate *candidate)
{
    return lnt_header_find(candidate->cells, "group") == 0 &&
           lnt_header_find(candidate->cells, "sample_measured_value sample_time_nanos") >= 0 &&
           lnt_header_find(candidate->cells, "iteration_count") >= 0;
}

/* The name of the benchmark in a row of raw.csv. */
static char *name_in_row(const LntTree *row)
{
    static const char *const columns[] = {"group", "function", "value"};
    GString *name = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
        const char *cell = lnt_tree_get_text(row, columns[i]);
        if (cell)
            g_string_append_printf(name, "%s%s", name->len ? "/" : "", cell);
    }
    return g_string_free(name, FALSE);
}

static void check_samples(LntInput *input, const Measurement *measured)
{
    size_t count = lnt_tree_length(measured->totals);
    if (count != lnt_tree_length(measured->iterations))
        lnt_input_fail(input, "it has %zu times for %zu counts of iterations", count,
                       lnt_tree_length(measured->iterations));
    for (size_t i = 0; i < count; i++) {
        if (isnan(lnt_tree_number(lnt_tree_item(measured->totals, i))) ||
            !(lnt_tree_number(lnt_tree_item(measured->iterations, i)) > 0))
            lnt_input_fail(input, "sample %zu of '%s' lacks its time or its count of iterations",
                           i + 1, measured->name);
    }
}

/* The length of the root in `benchmark`, which is the folder above a baseline's. Without the
 * benchmark's own record of its place, the root is taken to be a folder called criterion. */
static size_t root_length(const char *benchmark, const char *directory_name)
{
    if (directory_name && g_str_has_suffix(benchmark, directory_name))
        return strlen(benchmark) - strlen(directory_name);
    const char *root = g_strrstr(benchmark, "/criterion/");
    return (size_t)((root ? root + strlen("/criterion/") : strrchr(benchmark, '/') + 1) -
                    benchmark);
}

/* Adds the measurement to the run that the file's path says it belongs to. */
static void submit(LntInput *input, Measurement measured, const char *unit)
{
    g_autofree char *path = g_canonicalize_filename(input->path, NULL);
    g_autofree char *folder = g_path_get_dirname(path), *baseline = g_path_get_basename(folder);
    g_autofree char *benchmark = g_path_get_dirname(folder);
    const LntTree *identity = input->plain_path ? read_identity(input, folder) : NULL;
    g_autofree char *stated = input->plain_path && !unit ? read_unit(folder) : NULL;
    size_t root = root_length(benchmark, lnt_tree_get_text(identity, "directory_name"));
    if (!measured.name)
        measured.name = identity            ? lnt_tree_get_text(identity, "full_id")
                        : input->plain_path ? benchmark + root
                                            : "criterion";
    unit = unit ? unit : stated ? stated : "ns";
    measured.metric = (LntInputMetric){.name = g_str_equal(unit, "ns") ? LNT_DEFAULT_METRIC : unit,
                                       .unit = unit,
                                       .better = LNT_BETTER_LOWER};
    check_samples(input, &measured);
    g_autofree char *run = g_strdup_printf("%.*s*/%s", (int)root, benchmark, baseline);
    g_autofree char *part = g_strconcat(benchmark, "\n", measured.name, NULL);
    lnt_gather(input, (LntPiece){run, part, LNT_NO_TIME, add_measurement, &measured});
}

/* Files of several benchmarks may have been joined. */
static void read_table(LntInput *input)
{
    const LntTree *rows = lnt_csv_objects(input, is_header, "the columns of criterion's raw.csv");
    for (size_t next = 0; next < lnt_tree_length(rows) && !input->error;) {
        const LntTree *first = lnt_tree_item(rows, next);
        g_autofree char *name = name_in_row(first);
        LntTree *totals = lnt_tree_new_list(input->pool), *counts = lnt_tree_new_list(input->pool);
        for (; next < lnt_tree_length(rows); next++) {
            const LntTree *row = lnt_tree_item(rows, next);
            g_autofree char *own_name = name_in_row(row);
            if (!g_str_equal(own_name, name))
                break;
            const LntTree *total = lnt_tree_get(row, "sample_measured_value");
            lnt_tree_add(input->pool, totals, NULL,
                         total ? total : lnt_tree_get(row, "sample_time_nanos"));
            lnt_tree_add(input->pool, counts, NULL, lnt_tree_get(row, "iteration_count"));
        }
        submit(input, (Measurement){.name = name, .totals = totals, .iterations = counts},
               lnt_tree_get_text(first, "unit"));
    }
}

/* The file of the same name in ID/change holds ratios, and has no standard deviation. */
static const LntTree *estimated_median(const LntTree *tree)
{
    const LntTree *median = lnt_tree_get(tree, "std_dev")  ? lnt_tree_get(tree, "median")
                            : lnt_tree_get(tree, "StdDev") ? lnt_tree_get(tree, "Median")
                                                           : NULL;
    return lnt_tree_get(median, "point_estimate") ? median : NULL;
}

static bool is_criterion_json(const LntTree *tree)
{
    return estimated_median(tree) ||
           (lnt_tree_get(tree, "sampling_mode") && lnt_tree_has_list(tree, "iters") &&
            lnt_tree_has_list(tree, "times"));
}

static void read_file(LntInput *input)
{
    if (!input->tree) {
        read_table(input);
        return;
    }
    submit(input,
           (Measurement){.totals = lnt_tree_get(input->tree, "times"),
                         .iterations = lnt_tree_get(input->tree, "iters"),
                         .median = estimated_median(input->tree)},
           NULL);
}

static const char *file_name(const char *path)
{
    return strrchr(path, '/') + 1;
}

static const char *find_path(const GPtrArray *paths, const char *name)
{
    LNT_FOR_EACH_POINTER (const char, path, paths) {
        if (g_str_equal(file_name(path), name))
            return path;
    }
    return NULL;
}

static bool has_file(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return access(path, F_OK) == 0;
}

/* Before version 0.3.3, sample.json was a bare pair of lists, which nothing marks as criterion's.
 */
static bool is_bare_lists(const char *path)
{
    g_autoptr(LntInput) file = lnt_input_open(path);
    return file->bytes->str[0] == '[';
}

/* The one file that is read of a measurement's folder; or NULL if `paths` are not of one. */
static const char *choose_source(const GPtrArray *paths)
{
    if (!find_path(paths, "benchmark.json") && !find_path(paths, "tukey.json"))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(SOURCES); i++) {
        const char *path = find_path(paths, SOURCES[i]);
        if (path && !(i == 0 && is_bare_lists(path)))
            return path;
    }
    return NULL;
}

static bool is_measurement(const char *folder)
{
    return has_file(folder, "estimates.json") ||
           (has_file(folder, "benchmark.json") && has_file(folder, "sample.json"));
}

/* Leaves one file of a measurement, and of a benchmark's measurements only the latest. */
static void prune_folder(GPtrArray *paths)
{
    const char *source = choose_source(paths), *latest = find_path(paths, LATEST);
    if (!source && !(latest && is_measurement(latest)))
        return;
    for (guint i = paths->len; i-- > 0;) {
        const char *path = paths->pdata[i];
        if (source ? path != source : path != latest && is_measurement(path))
            g_ptr_array_remove_index(paths, i);
    }
}

const LntReader lnt_reader_criterion = {"criterion", read_file, .matches_tree = is_criterion_json,
                                        .matches_header = is_header, .prune_folder = prune_folder};
