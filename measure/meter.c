#include "measure/meter.h"

#include <math.h>
#include <string.h>

#include "analysis/stats/statistics.h"
#include "ingest/ingest.h"

/* So that a hang cannot hold up a nightly job for ever. */
static const double DEFAULT_TIMEOUT_SECONDS = 3600;

static double seconds_left(const LntMeter *meter)
{
    return meter->deadline - (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

LntMeter *lnt_meter_new(const LntMeterOptions *options, GError **error)
{
    g_autoptr(LntMeter) meter = g_new(LntMeter, 1);
    *meter = (LntMeter){.words = lnt_command_split(options->exec, "--exec", error),
                        .timed = options->time,
                        .timeout_seconds = DEFAULT_TIMEOUT_SECONDS};
    double budget = INFINITY;
    if (!meter->words ||
        !lnt_duration_parse(options->timeout, "--timeout", &meter->timeout_seconds, error) ||
        !lnt_duration_parse(options->budget, "--budget", &budget, error))
        return NULL;
    meter->is_told_test =
        lnt_command_has(meter->words, "{test}") || lnt_command_has(meter->words, "{hash}");
    meter->deadline = budget - seconds_left(meter);
    return g_steal_pointer(&meter);
}

void lnt_meter_free(LntMeter *meter)
{
    if (meter)
        g_strfreev(meter->words);
    g_free(meter);
}

/* The median of lines such as "0.25" or "250 ms". NAN if there is other text, or none. */
static double read_numbers(const char *text, const char *unit)
{
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(double));
    for (const char *line = text; *(line += strspn(line, " \t\r\n"));) {
        char *end;
        double value = g_ascii_strtod(line, &end);
        if (end == line || !isfinite(value))
            return NAN;
        line = strchrnul(end, '\n');
        g_autofree char *name = g_strstrip(g_strndup(end, (gsize)(line - end)));
        if (*name) {
            LntUnit given = lnt_unit_parse(name);
            if (g_strcmp0(given.base, unit) != 0)
                return NAN;
            value = lnt_unit_convert(&given, value);
        }
        g_array_append_val(values, value);
    }
    return lnt_median((const double *)values->data, values->len);
}

/* A harness such as hyperfine names its only result as it likes. */
static LntId find_nameless(const LntCatalog *printed, const LntCatalog *known)
{
    LntId only = LNT_NO_ID;
    for (LntId id = 0; id < lnt_catalog_n_tests(printed); id++) {
        if (lnt_test_is_total(printed, id))
            continue;
        if (only != LNT_NO_ID ||
            lnt_catalog_find_test(known, lnt_catalog_test(printed, id)) != LNT_NO_ID)
            return LNT_NO_ID;
        only = id;
    }
    return only;
}

static bool read_report(const GString *output, const char *name, bool takes_nameless,
                        const LntQuantity *quantity, double *value, GError **error)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(output->str, output->len);
    LntIngestOptions options = {.machine = LNT_DEFAULT_MACHINE, .revision = "0"};
    g_autoptr(GError) cause = NULL;
    g_autoptr(GPtrArray) histories = lnt_ingest_bytes(bytes, "its output", &options, &cause);
    const LntHistory *history = histories ? histories->pdata[0] : NULL;
    g_autoptr(LntResults) results = history ? lnt_history_load(history, 0, &cause) : NULL;
    if (!results)
        return lnt_measure_fail(error, LNT_MEASURE_FAILED,
                                "the command printed no bare number, and %.*s" LNT_HINT
                                "print only the result, as a number or in a format that 'import' "
                                "reads: give Google Benchmark --benchmark_format=json",
                                (int)strcspn(cause->message, "\n"), cause->message);
    LntId test = lnt_catalog_find_test(history->catalog, name);
    if (test == LNT_NO_ID && takes_nameless)
        test = find_nameless(history->catalog, quantity->catalog);
    const LntOutcome *outcome = lnt_results_outcome(results, test);
    if (!outcome || outcome->status != LNT_STATUS_PASS)
        return lnt_measure_fail(error, LNT_MEASURE_FAILED,
                                "the command printed no passing result of '%s'", name);
    const LntCell *cell = lnt_results_measured(
        results, lnt_catalog_find_series(history->catalog, test, quantity->metric));
    if (!cell)
        return lnt_measure_fail(error,
                                quantity->is_main ? LNT_MEASURE_FAILED : LNT_MEASURE_OTHER_METRIC,
                                "the command printed no '%s' of '%s'", quantity->metric, name);
    *value = lnt_median(results->samples + cell->first, cell->count);
    return true;
}

static bool execute(LntMeter *meter, const LntSubject *subject, GString *output, double *seconds,
                    GError **error)
{
    g_auto(GStrv) words = lnt_command_fill(meter->words, subject, error);
    if (!words)
        return false;
    double timeout = fmin(meter->timeout_seconds, seconds_left(meter));
    g_autoptr(GError) cause = NULL;
    if (timeout > 0) {
        meter->executions++;
        if (lnt_command_run(words, timeout, output, seconds, &cause))
            return true;
    }
    if (seconds_left(meter) <= 0 && (!cause || cause->code != LNT_MEASURE_INTERRUPTED))
        return lnt_measure_fail(error, LNT_MEASURE_OUT_OF_TIME, "the budget is spent");
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}

static bool fail_nameless(GError **error)
{
    return lnt_measure_fail(error, LNT_MEASURE_FAILED,
                            "one number cannot stand for several tests" LNT_HINT
                            "put {test} into the command, or let it print the tests' names");
}

bool lnt_meter_take(LntMeter *meter, const LntSubject *subject, const LntQuantity *quantity,
                    double *value, GError **error)
{
    bool takes_nameless = meter->is_told_test || g_strcmp0(subject->test, meter->only_test) == 0;
    if (meter->timed) {
        if (!quantity->is_main || g_strcmp0(quantity->unit, LNT_UNIT_SECONDS) != 0)
            return lnt_measure_fail(error, LNT_MEASURE_OTHER_METRIC, "--time does not measure '%s'",
                                    quantity->metric);
        return takes_nameless ? execute(meter, subject, NULL, value, error) : fail_nameless(error);
    }
    g_autoptr(GString) output = g_string_new(NULL);
    if (!execute(meter, subject, output, NULL, error))
        return false;
    *value = read_numbers(output->str, quantity->unit);
    if (isnan(*value))
        return read_report(output, subject->test, takes_nameless, quantity, value, error);
    if (!takes_nameless)
        return fail_nameless(error);
    return quantity->is_main ||
           lnt_measure_fail(error, LNT_MEASURE_OTHER_METRIC,
                            "a bare number is taken for '%s' only with --metric", quantity->metric);
}
