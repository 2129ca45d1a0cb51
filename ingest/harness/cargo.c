/* The output of `cargo bench`, from libtest or from criterion. Both give one figure a benchmark,
 * with an interval. */
#include "ingest/readers.h"

#define FIGURE "(\\d[\\d.]*) (\\S+?)"

enum { LIBTEST_NAME = 1, LIBTEST_VALUE, LIBTEST_UNIT, LIBTEST_SPREAD, LIBTEST_THROUGHPUT };
static LntPattern libtest = {"^test (.+?) +\\.\\.\\. bench: +([\\d,.]+) (\\S+/\\S+)"
                             "(?: \\(\\+/- +([\\d,.]+)\\))?(?:.* = (\\d+) MB/s)?",
                             NULL};
/* The name, and then a value and a unit for the lower bound, the estimate and the upper bound. */
static LntPattern criterion = {"^(.*?) *time: +\\[" FIGURE " " FIGURE " " FIGURE "\\]", NULL};
static LntPattern failure = {"^test (.+?) +\\.\\.\\. FAILED", NULL};
static LntPattern running = {"^ +Running (?:.*\\()?([^()]*[/\\\\][\\w-]+-[0-9a-f]{7,}(?:\\.exe)?)",
                             NULL};
/* What each prints before a benchmark has its result. */
static LntPattern libtest_start = {"^test (.+?) +\\.\\.\\.(?! ok| ignored)", NULL};
static LntPattern criterion_start = {"^Benchmarking (.+): (?:Warming up|Collecting|Analyzing)",
                                     NULL};
static LntPattern announcement = {"^running (\\d+) tests?$", NULL};
static LntPattern panic = {"^thread '.*' (?:\\(\\d+\\) )?(?:panicked at|has overflowed)", NULL};
static LntPattern cargo_error = {
    "^error: (?:bench failed|could not compile|process didn't exit successfully)", NULL};

/* One benchmark. A failed one has no figures. */
typedef struct {
    char *name, *unit;
    LntStatus status;
    double value, low, high, throughput;
} Result;

typedef struct {
    LntInput *input;
    LntSubmission *submission;
    char *path; /* of the current program, if cargo's own messages are in the file too */
    bool has_results;
    char *previous; /* the line before, where criterion puts a long name */

    /* What the current program has shown so far. */
    GArray *results;      /* Result */
    char *started;        /* a benchmark that has begun and has no result yet; or NULL */
    gint64 awaited;       /* the tests that libtest has announced, and not yet begun */
    bool failed;          /* it has panicked since its last result, or cargo says that it failed */
    bool explained;       /* a benchmark has failed, which accounts for that */
    bool crashed;         /* some program has failed without a benchmark to account for it */
    GHashTable *finished; /* the names of the benchmarks that have a result, in any program */
} Cargo;

static void clear_result(gpointer data)
{
    g_free(((Result *)data)->name);
    g_free(((Result *)data)->unit);
}

static Result *add_result(Cargo *cargo, const char *name, LntStatus status)
{
    Result result = {g_strdup(name), NULL, status, NAN, NAN, NAN, NAN};
    g_array_append_val(cargo->results, result);
    g_hash_table_add(cargo->finished, g_strdup(name));
    cargo->explained |= status == LNT_STATUS_FAIL;
    cargo->failed = false;
    g_clear_pointer(&cargo->started, g_free);
    return &g_array_index(cargo->results, Result, cargo->results->len - 1);
}

/* Criterion can measure other things than time. A figure for each iteration is a cost, and any
 * other quotient a rate. */
static LntInputMetric metric_of(const char *unit)
{
    const char *base = lnt_unit_parse(unit).base;
    if (lnt_unit_is_time(base))
        return (LntInputMetric){.name = LNT_DEFAULT_METRIC, .unit = unit};
    if (base && g_str_has_suffix(base, "/s"))
        return (LntInputMetric){.name = "throughput", .unit = unit};
    bool is_cost = base && !strchr(base, '/');
    return (LntInputMetric){.name = g_strcmp0(base, LNT_UNIT_BYTES) == 0 ? "bytes" : base,
                            .unit = unit,
                            .better = is_cost ? LNT_BETTER_LOWER : LNT_BETTER_UNKNOWN};
}

/* Where the file does not name the programs, the list of a program's benchmarks stands for it. So a
 * program that is run again adds samples, and another program's namesake does not. */
static char *identify_program(const GArray *results)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    LNT_FOR_EACH (const Result, result, results)
        g_checksum_update(checksum, (const guchar *)result->name, (gssize)strlen(result->name) + 1);
    return g_strdup(g_checksum_get_string(checksum));
}

static void submit_results(Cargo *cargo)
{
    LntSubmission *submission = cargo->submission;
    g_autofree char *key = cargo->path ? g_strdup(cargo->path) : identify_program(cargo->results);
    g_autofree char *unit = NULL;
    LntInputMetric metric = {0};
    LNT_FOR_EACH (const Result, result, cargo->results) {
        lnt_submission_test(submission, lnt_submission_distinct(submission, result->name, key),
                            result->status, NULL, NULL);
        if (!result->unit)
            continue;
        if (g_strcmp0(unit, result->unit) != 0) {
            lnt_text_replace(&unit, g_strdup(result->unit));
            metric = metric_of(unit);
        }
        lnt_submission_estimate(submission, &metric, result->value, result->low, result->high);
        lnt_submission_sample(submission, &(LntInputMetric){.name = "throughput", .unit = "MB/s"},
                              result->throughput);
    }
    cargo->has_results |= cargo->results->len > 0;
    g_array_set_size(cargo->results, 0);
}

static void end_program(Cargo *cargo)
{
    /* Progress goes to standard error, so in a merged log it can come after its own result. */
    if (cargo->started && g_hash_table_contains(cargo->finished, cargo->started) && !cargo->failed)
        g_clear_pointer(&cargo->started, g_free);
    if (cargo->started)
        add_result(cargo, cargo->started, LNT_STATUS_FAIL);
    else if (cargo->awaited > 0 || (cargo->failed && !cargo->explained))
        cargo->crashed = true;
    cargo->awaited = 0;
    cargo->failed = cargo->explained = false;
    submit_results(cargo);
}

/* Reads a line that is no result, for signs of a crash. */
static void read_progress(Cargo *cargo, const char *line)
{
    g_auto(GStrv) match = NULL;
    if ((match = lnt_pattern_match(&libtest_start, line)) ||
        (match = lnt_pattern_match(&criterion_start, line))) {
        lnt_text_replace(&cargo->started, g_strdup(match[1]));
    } else if ((match = lnt_pattern_match(&announcement, line))) {
        end_program(cargo);
        cargo->awaited = g_ascii_strtoll(match[1], NULL, 10);
    } else if (g_str_has_prefix(line, "test result: ")) {
        g_clear_pointer(&cargo->started, g_free);
        cargo->awaited = 0;
        cargo->failed = g_str_has_prefix(line, "test result: FAILED");
    } else if (lnt_pattern_test(&panic, line) || lnt_pattern_test(&cargo_error, line)) {
        cargo->failed = true;
    }
}

/* NAN for "". Takes the commas out of `text`. */
static double parse_figure(const Cargo *cargo, char *text)
{
    char *end = text;
    for (const char *at = text; *at; at++) {
        if (*at != ',')
            *end++ = *at;
    }
    *end = '\0';
    double value = NAN;
    if (*text && !lnt_parse_number(text, &value))
        lnt_lines_pass_over(cargo->input, "'%s' is not a number", text);
    return value;
}

/* libtest's "+/-" is the whole range of its samples, and criterion's in this form their deviation.
 * Either is wider than an interval of the estimate. */
static void read_libtest(Cargo *cargo, char **match)
{
    Result *result = add_result(cargo, match[LIBTEST_NAME], LNT_STATUS_PASS);
    double spread = parse_figure(cargo, match[LIBTEST_SPREAD]);
    result->unit = g_strdup(match[LIBTEST_UNIT]);
    result->value = parse_figure(cargo, match[LIBTEST_VALUE]);
    /* Older versions print whole numbers, which hide up to one more. */
    spread += strchr(match[LIBTEST_VALUE], '.') ? 0.01 : 1;
    result->low = result->value - spread;
    result->high = result->value + spread;
    result->throughput = parse_figure(cargo, match[LIBTEST_THROUGHPUT]);
}

/* `figure` is a value and its unit. The result is in `unit`. */
static double parse_bound(const Cargo *cargo, char **figure, const char *unit)
{
    double value = parse_figure(cargo, figure[0]);
    if (strcmp(figure[1], unit) == 0)
        return value;
    LntUnit from = lnt_unit_parse(figure[1]), to = lnt_unit_parse(unit);
    return lnt_unit_convert(&from, value) / lnt_unit_convert(&to, 1);
}

static void read_criterion(Cargo *cargo, char **match)
{
    Result *result = add_result(cargo, *match[1] ? match[1] : cargo->previous, LNT_STATUS_PASS);
    result->unit = g_strdup(match[5]);
    result->low = parse_bound(cargo, match + 2, result->unit);
    result->value = parse_figure(cargo, match[4]);
    result->high = parse_bound(cargo, match + 6, result->unit);
}

static void read_line(char *line, gpointer data)
{
    Cargo *cargo = data;
    cargo->awaited -= g_str_has_prefix(line, "test ");
    /* A message can come between a benchmark's name and its figure. */
    const char *figures = cargo->started ? strstr(line, "bench: ") : NULL;
    g_autofree char *joined = figures && !g_str_has_prefix(line, "test ")
                                  ? g_strdup_printf("test %s ... %s", cargo->started, figures)
                                  : NULL;
    g_auto(GStrv) match = NULL;
    if ((match = lnt_pattern_match(&libtest, joined ? joined : line))) {
        read_libtest(cargo, match);
    } else if (strstr(line, "time: ") && (match = lnt_pattern_match(&criterion, line))) {
        read_criterion(cargo, match);
    } else if ((match = lnt_pattern_match(&failure, line))) {
        add_result(cargo, match[1], LNT_STATUS_FAIL);
    } else if ((match = lnt_pattern_match(&running, line))) {
        end_program(cargo);
        lnt_submission_program(cargo->submission, match[1]);
        lnt_text_replace(&cargo->path, g_strdup(match[1]));
    } else if (strstr(line, " ... bench:") || (strstr(line, "time:   [") && !strchr(line, '%'))) {
        lnt_lines_pass_over(cargo->input, "the result is garbled");
        g_clear_pointer(&cargo->started, g_free);
    } else {
        read_progress(cargo, line);
    }
    lnt_text_replace(&cargo->previous, g_strstrip(g_strdup(line)));
}

static bool is_result(char *line)
{
    return (strstr(line, "bench: ") && lnt_pattern_test(&libtest, line)) ||
           (strstr(line, "time: ") && lnt_pattern_test(&criterion, line)) ||
           (g_str_has_prefix(line, "error: ") && lnt_pattern_test(&cargo_error, line)) ||
           (g_str_has_prefix(line, "test ") && lnt_pattern_test(&failure, line)) ||
           (g_str_has_prefix(line, "Benchmarking ") && lnt_pattern_test(&criterion_start, line));
}

static void read_file(LntInput *input)
{
    g_autoptr(LntSubmission) submission = lnt_submission_new(input, NULL, NULL);
    g_autoptr(GArray) results = lnt_array_new_full(Result, clear_result);
    g_autoptr(GHashTable) finished = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Cargo cargo = {.input = input,
                   .submission = submission,
                   .results = results,
                   .finished = finished,
                   .previous = g_strdup("")};
    bool is_read = submission && lnt_lines_read(input, read_line, &cargo);
    if (is_read)
        end_program(&cargo);
    if (is_read && cargo.crashed)
        lnt_submission_crash(submission, NULL);
    if (is_read && (cargo.crashed || cargo.has_results))
        lnt_submission_finish(submission, NULL, LNT_NO_TIME);
    else
        lnt_input_fail(input, "there is no benchmark result in it");
    g_free(cargo.path);
    g_free(cargo.previous);
    g_free(cargo.started);
}

const LntReader lnt_reader_cargo = {"cargo", read_file, .matches_line = is_result};
