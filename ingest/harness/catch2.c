/* The XML reporter of Catch2, versions 2 and 3. It gives a benchmark's mean in nanoseconds, with an
 * interval, but not its samples. The file is written as the program runs, so that of a program that
 * died ends with elements still open. */
#include "ingest/readers.h"

typedef struct {
    LntInput *input;
    LntSubmission *submission;
    GString *path; /* the names of the open test case and sections, each followed by a slash */
    gsize lengths[LNT_MAX_NESTING]; /* of `path` where each open element began */
    guint depth;
    const char *benchmark; /* the test of the open benchmark, until it has a result; or NULL */
    bool is_explained;     /* a benchmark of the current test case has failed */
} Report;

static const char *attribute(const char **names, const char **values, const char *name)
{
    for (size_t i = 0; names[i]; i++) {
        if (g_str_equal(names[i], name))
            return values[i];
    }
    return "";
}

static double number_in(const char **names, const char **values, const char *name)
{
    double number = NAN;
    return lnt_parse_number(attribute(names, values, name), &number) ? number : NAN;
}

static void add_mean(Report *report, const char **names, const char **values)
{
    static const LntInputMetric time = {.name = LNT_DEFAULT_METRIC, .unit = "ns"};
    double mean = number_in(names, values, "value"), low = number_in(names, values, "lowerBound"),
           high = number_in(names, values, "upperBound");
    if (isnan(mean))
        lnt_input_fail(report->input, "the mean of '%s' is not a number", report->benchmark);
    lnt_submission_test(report->submission, g_steal_pointer(&report->benchmark), LNT_STATUS_PASS,
                        NULL, NULL);
    lnt_submission_estimate(report->submission, &time, mean, low, high);
}

/* A benchmark that ends without a mean has thrown, failed an assertion or crashed. */
static void end_benchmark(Report *report)
{
    if (!report->benchmark)
        return;
    lnt_submission_test(report->submission, g_steal_pointer(&report->benchmark), LNT_STATUS_FAIL,
                        NULL, NULL);
    report->is_explained = true;
}

static void begin_element(G_GNUC_UNUSED GMarkupParseContext *context, const char *element,
                          const char **names, const char **values, gpointer data, GError **error)
{
    Report *report = data;
    if (!lnt_tree_check_size(report->depth + 1, 0, 0, error))
        return;
    report->lengths[report->depth++] = report->path->len;
    const char *name = attribute(names, values, "name");
    if (g_str_equal(element, "BenchmarkResults")) {
        end_benchmark(report);
        report->benchmark = lnt_submission_distinct(report->submission,
                                                    g_string_append(report->path, name)->str, NULL);
    } else if (g_str_equal(element, "mean") && report->benchmark) {
        add_mean(report, names, values);
    } else if (g_str_equal(element, "TestCase") || g_str_equal(element, "Section")) {
        report->is_explained &= g_str_equal(element, "Section");
        g_string_append_c(g_string_append(report->path, name), '/');
    } else if (g_str_equal(element, "OverallResult")) {
        end_benchmark(report);
        if (g_str_equal(attribute(names, values, "success"), "false") && !report->is_explained) {
            lnt_submission_crash(report->submission, report->path->str);
            report->is_explained = true;
        }
    } else if (report->depth == 1) {
        lnt_submission_program(report->submission, name);
    }
    if (report->path->len > LNT_MAX_NAME_BYTES)
        lnt_input_fail(report->input, "the name of a test is longer than the limit of %d bytes",
                       LNT_MAX_NAME_BYTES);
    if (report->input->error)
        g_propagate_error(error, g_steal_pointer(&report->input->error));
}

static void end_element(G_GNUC_UNUSED GMarkupParseContext *context, const char *element,
                        gpointer data, G_GNUC_UNUSED GError **error)
{
    Report *report = data;
    if (g_str_equal(element, "BenchmarkResults"))
        end_benchmark(report);
    g_string_truncate(report->path, report->lengths[--report->depth]);
}

/* What completes the last tag of a program that died: "" if it is whole, and ">" for that of a
 * benchmark that was being warmed up. NULL if the text ends anywhere else, and so is damaged. */
static const char *end_of_last_tag(const GString *text)
{
    gsize length = text->len;
    while (length > 0 && strchr(LNT_SPACES, text->str[length - 1]))
        length--;
    const char *tag = strrchr(text->str, '<');
    if (!tag)
        return NULL;
    if (text->str[length - 1] == '>')
        return "";
    return text->str[length - 1] == '"' && g_str_has_prefix(tag, "<BenchmarkResults") ? ">" : NULL;
}

static void parse(Report *report, const GString *text)
{
    static const GMarkupParser parser = {.start_element = begin_element,
                                         .end_element = end_element};
    g_autoptr(GMarkupParseContext) context =
        g_markup_parse_context_new(&parser, G_MARKUP_PREFIX_ERROR_POSITION, report, NULL);
    g_autoptr(GError) error = NULL;
    const char *end = end_of_last_tag(text);
    bool ok = g_markup_parse_context_parse(context, text->str, (gssize)text->len, &error);
    if (ok && end && report->depth > 0) {
        if (g_markup_parse_context_parse(context, end, -1, &error)) {
            end_benchmark(report);
            if (!report->is_explained)
                lnt_submission_crash(report->submission, NULL);
        }
    } else if (ok) {
        g_markup_parse_context_end_parse(context, &error);
    }
    if (error)
        lnt_input_fail(report->input, "%s", error->message);
}

static bool is_catch_xml(const char *head)
{
    return head[strspn(head, LNT_SPACES)] == '<' &&
           (strstr(head, "<Catch2TestRun") || strstr(head, "<Catch name="));
}

static void read_file(LntInput *input)
{
    const GString *text = lnt_input_text(input, LNT_MAX_DOCUMENT_MIB);
    if (text && !strstr(text->str, "<BenchmarkResults") && strstr(text->str, "</Catch") &&
        !strstr(text->str, "<OverallResult success=\"false\"")) {
        input->why_not_results = "it is a report of Catch2, but has no benchmarks";
        return;
    }
    g_autoptr(LntSubmission) submission = lnt_submission_new(input, NULL, NULL);
    if (!text || !submission)
        return;
    g_autoptr(GString) path = g_string_new(NULL);
    parse(&(Report){.input = input, .submission = submission, .path = path}, text);
    lnt_submission_finish(submission, NULL, LNT_NO_TIME);
}

const LntReader lnt_reader_catch2 = {"catch2", read_file, .matches_head = is_catch_xml};
