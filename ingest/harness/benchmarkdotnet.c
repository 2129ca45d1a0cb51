/* BenchmarkDotNet's JSON, full or brief. It writes a file for each class, and replaces that on the
 * next run, so the files that have its own names in one folder are one run. */
#include "ingest/gather.h"
#include "ingest/readers.h"

/* The job in "Type.Method: Job(Settings) [Parameters]", or NULL. A job that the user did not name
 * is called "Job-" and six letters that differ from run to run, so its settings stand for it. */
static char *job_of(const LntTree *benchmark)
{
    const char *shown = lnt_tree_get_text(benchmark, "DisplayInfo"),
               *title = lnt_tree_get_text(benchmark, "MethodTitle");
    g_autofree char *before = g_strconcat(title ? title : "", ": ", NULL);
    const char *job = shown ? strstr(shown, before) : NULL;
    if (!job)
        return NULL;
    job += strlen(before);
    bool is_unnamed = g_str_has_prefix(job, "Job-") && strcspn(job, "(") == strlen("Job-ABCDEF") &&
                      strchr(job, '(');
    job = is_unnamed ? strchr(job, '(') + 1 : job;
    const char *parameters = strstr(job, is_unnamed ? ") [" : " [");
    size_t length = parameters ? (size_t)(parameters - job) : strlen(job);
    if (is_unnamed)
        return g_strndup(job, length - (!parameters && length > 0));
    return g_strndup(job, MIN(length, strcspn(job, "(")));
}

/* Versions before 0.11 have no full name. */
static char *name_of(const LntTree *benchmark)
{
    const char *full = lnt_tree_get_text(benchmark, "FullName"),
               *type = lnt_tree_get_text(benchmark, "Type"),
               *method = lnt_tree_get_text(benchmark, "Method"),
               *parameters = lnt_tree_get_text(benchmark, "Parameters");
    if (full || !method)
        return g_strdup(full ? full : "");
    return g_strconcat(type ? type : "", type ? "." : "", method,
                       parameters && *parameters ? "(" : NULL, parameters, ")", NULL);
}

/* A benchmark that threw, crashed or did not build has no statistics. */
static void add_benchmark(LntSubmission *submission, const LntTree *benchmark, const char *name,
                          bool has_other_jobs)
{
    static const LntInputMetric time = {.name = LNT_DEFAULT_METRIC, .unit = "ns"};
    static const LntInputMetric memory = {.name = "allocated_bytes", .unit = LNT_UNIT_BYTES};
    g_autofree char *job = job_of(benchmark);
    g_autofree char *with_job = has_other_jobs && job ? g_strconcat(name, "/", job, NULL) : NULL;
    const LntTree *statistics = lnt_tree_get(benchmark, "Statistics");
    lnt_submission_test(submission,
                        lnt_submission_distinct(submission, with_job ? with_job : name, NULL),
                        statistics ? LNT_STATUS_PASS : LNT_STATUS_FAIL, NULL, NULL);
    if (g_strcmp0(job, "DefaultJob") != 0)
        lnt_submission_version(submission, job);
    if (!statistics)
        return;
    const LntTree *values = lnt_tree_get(statistics, "OriginalValues");
    const LntTree *interval = lnt_tree_get(statistics, "ConfidenceInterval");
    if (lnt_tree_length(values) > 0)
        lnt_submission_samples(submission, &time, values);
    else
        lnt_submission_estimate(submission, &time, lnt_tree_get_number(statistics, "Median"),
                                lnt_tree_get_number(interval, "Lower"),
                                lnt_tree_get_number(interval, "Upper"));
    lnt_submission_samples(
        submission, &memory,
        lnt_tree_get(lnt_tree_get(benchmark, "Memory"), "BytesAllocatedPerOperation"));
}

static void add_report(LntSubmission *submission, gconstpointer report)
{
    const LntTree *host = lnt_tree_get(report, "HostEnvironmentInfo");
    lnt_submission_setup(submission, LNT_SETUP_CPU, lnt_tree_get_text(host, "ProcessorName"));
    lnt_submission_setup(submission, LNT_SETUP_KERNEL, lnt_tree_get_text(host, "OsVersion"));
    lnt_submission_setup(submission, LNT_SETUP_COMPILER, lnt_tree_get_text(host, "RuntimeVersion"));
    const LntTree *benchmarks = lnt_tree_get(report, "Benchmarks");
    size_t count = lnt_tree_length(benchmarks);
    g_auto(GStrv) names = g_new0(char *, count + 1);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) repeated = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < count; i++) {
        names[i] = name_of(lnt_tree_item(benchmarks, i));
        if (!g_hash_table_add(seen, names[i]))
            g_hash_table_add(repeated, names[i]);
    }
    for (size_t i = 0; i < count; i++)
        add_benchmark(submission, lnt_tree_item(benchmarks, i), names[i],
                      g_hash_table_contains(repeated, names[i]));
}

static bool is_report(const LntTree *tree)
{
    return lnt_tree_get(tree, "HostEnvironmentInfo") && lnt_tree_has_list(tree, "Benchmarks");
}

/* The title is "Namespace.Class-20240131-220000", and the file is "Namespace.Class-report*.json".
 * If it has any other name, or a time in its name, it is a run of its own. */
static void read_file(LntInput *input)
{
    static LntPattern stamped = {"^(.*)-(\\d{4})(\\d\\d)(\\d\\d)-(\\d\\d)(\\d\\d)(\\d\\d)$", NULL};
    const char *title = lnt_tree_get_text(input->tree, "Title");
    title = title ? title : "";
    g_auto(GStrv) match = lnt_pattern_match(&stamped, title);
    g_autofree char *date = match ? g_strdup_printf("%s-%s-%sT%s:%s:%s", match[2], match[3],
                                                    match[4], match[5], match[6], match[7])
                                  : NULL;
    g_autofree char *name = g_path_get_basename(input->path);
    g_autofree char *folder = g_path_get_dirname(input->path);
    g_autofree char *own_name = g_strconcat(match ? match[1] : title, "-report", NULL);
    lnt_gather(input, (LntPiece){g_str_has_prefix(name, own_name) ? folder : input->path, title,
                                 lnt_date_time(date), add_report, input->tree});
}

const LntReader lnt_reader_benchmarkdotnet = {"benchmarkdotnet", read_file,
                                              .matches_tree = is_report};
