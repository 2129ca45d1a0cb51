#include "measure/printed.h"

#include <math.h>
#include <string.h>

#include "ingest/ingest.h"

/* False if there is other text, or none, or if the lines measure different things. */
static bool read_numbers(const char *text, LntPrinted *printed)
{
    g_autoptr(GArray) values = lnt_array_new(double);
    const char *base = NULL;
    for (const char *line = text; *(line += strspn(line, " \t\r\n"));) {
        char *end;
        double value = g_ascii_strtod(line, &end);
        if (end == line || !isfinite(value))
            return false;
        line = strchrnul(end, '\n');
        g_autofree char *name = g_strstrip(g_strndup(end, (gsize)(line - end)));
        if (*name) {
            LntUnit given = lnt_unit_parse(name);
            /* A row of a table may begin with a number too. */
            if ((base && given.base != base) || strpbrk(name, ",;\t" G_CSET_DIGITS))
                return false;
            base = given.base;
            value = lnt_unit_convert(&given, value);
        }
        g_array_append_val(values, value);
    }
    if (values->len == 0)
        return false;
    *printed = (LntPrinted){.numbers = g_steal_pointer(&values), .unit = base};
    return true;
}

/* Reads numbers, or any format of `import`. The error is of LNT_MEASURE_ERROR. */
static LntPrinted *read_output(const GString *output, GError **error)
{
    g_autoptr(LntPrinted) printed = g_new0(LntPrinted, 1);
    if (read_numbers(output->str, printed))
        return g_steal_pointer(&printed);
    g_autoptr(GBytes) bytes = g_bytes_new(output->str, output->len);
    LntIngestOptions options = {.machine = LNT_DEFAULT_MACHINE, .revision = "0"};
    g_autoptr(GError) cause = NULL;
    g_autoptr(GPtrArray) histories = lnt_ingest_bytes(bytes, "its output", &options, &cause);
    printed->history = histories ? lnt_history_ref(histories->pdata[0]) : NULL;
    printed->results = histories ? lnt_history_load(printed->history, 0, &cause) : NULL;
    if (printed->results)
        return g_steal_pointer(&printed);
    const char *colon = strstr(cause->message, "': "), *reason = colon ? colon + 3 : cause->message;
    (void)lnt_measure_fail(error, LNT_MEASURE_FAILED,
                           "the command printed no bare number, and no report: %.*s" LNT_HINT
                           "print only the result, as a number or in a format that 'import' "
                           "reads: give Google Benchmark --benchmark_format=json",
                           (int)strcspn(reason, "\n"), reason);
    return NULL;
}

static bool has_failure(const LntResults *results)
{
    for (size_t i = 0; i < results->n_outcomes; i++) {
        if (results->outcomes[i].status == LNT_STATUS_FAIL)
            return true;
    }
    return false;
}

LntPrinted *lnt_printed_of(LntExecution *execution, GError **error)
{
    if (execution->output &&
        g_error_matches(execution->error, LNT_MEASURE_ERROR, LNT_MEASURE_FAILED)) {
        g_autoptr(LntPrinted) partial = read_output(execution->output, NULL);
        if (partial && partial->results) {
            partial->has_failed = !has_failure(partial->results);
            return g_steal_pointer(&partial);
        }
    }
    if (!lnt_execution_check(execution, error))
        return NULL;
    if (execution->output)
        return read_output(execution->output, error);
    LntPrinted *printed = g_new(LntPrinted, 1);
    *printed = (LntPrinted){.numbers = lnt_array_new(double),
                            .unit = g_intern_static_string(LNT_UNIT_SECONDS)};
    g_array_append_val(printed->numbers, execution->result.seconds);
    return printed;
}

void lnt_printed_free(LntPrinted *printed)
{
    if (!printed)
        return;
    if (printed->numbers)
        g_array_unref(printed->numbers);
    lnt_history_unref(printed->history);
    lnt_results_unref(printed->results);
    g_free(printed);
}

const char *lnt_printed_metric(const LntPrinted *printed)
{
    return !printed->unit || lnt_unit_is_time(printed->unit) ? LNT_DEFAULT_METRIC : "value";
}
