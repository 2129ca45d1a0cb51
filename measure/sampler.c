#include "measure/sampler.h"

#include <math.h>
#include <string.h>

#include "analysis/stats/statistics.h"
#include "ingest/ingest.h"

/* There is always a limit, so that a hang cannot hold up a nightly job for ever. */
static const double DEFAULT_TIMEOUT_SECONDS = 3600;

static double seconds_left(const LntSampler *sampler)
{
    return sampler->deadline - (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

/* Reads "90", "90s", "1.5m" or "2h". NULL leaves `seconds` as it is. */
static bool parse_duration(const char *text, const char *option, double *seconds, GError **error)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"", 1}, {"ms", 0.001}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}};
    if (!text)
        return true;
    char *unit;
    double number = g_ascii_strtod(text, &unit);
    for (size_t i = 0; number > 0 && i < G_N_ELEMENTS(units); i++) {
        if (g_ascii_strcasecmp(unit + strspn(unit, " "), units[i].name) == 0) {
            *seconds = number * units[i].seconds;
            return true;
        }
    }
    return lnt_fail(error, "%s '%s' is not a length of time" LNT_HINT "write 90s, 20m or 1.5h",
                    option, text);
}

LntSampler *lnt_sampler_new(const LntSamplerOptions *options, GError **error)
{
    g_autoptr(LntSampler) sampler = g_new(LntSampler, 1);
    *sampler = (LntSampler){.words = lnt_command_split(options->exec, "--exec", error),
                            .timed = options->time,
                            .timeout_seconds = DEFAULT_TIMEOUT_SECONDS};
    double budget = INFINITY;
    if (!sampler->words ||
        !parse_duration(options->timeout, "--timeout", &sampler->timeout_seconds, error) ||
        !parse_duration(options->budget, "--budget", &budget, error))
        return NULL;
    sampler->is_told_test =
        lnt_command_has(sampler->words, "{test}") || lnt_command_has(sampler->words, "{hash}");
    sampler->deadline = budget - seconds_left(sampler);
    return g_steal_pointer(&sampler);
}

void lnt_sampler_free(LntSampler *sampler)
{
    if (sampler)
        g_strfreev(sampler->words);
    g_free(sampler);
}

/* The median of lines such as "0.25" or "250 ms". NAN if there is other text, or none. */
static double read_numbers(const char *text, const char *unit)
{
    g_autoptr(GArray) values = lnt_array_new(double);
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

/* The only test that was printed, unless it is a known one. A harness such as hyperfine names its
 * result after the command, and not after our test. */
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

/* Whether a result that does not name a test may be taken for this one's. */
static bool takes_nameless(const LntSampler *sampler, const char *test)
{
    return sampler->is_told_test || g_strcmp0(test, sampler->only_test) == 0;
}

/* Reads output that is in one of the formats of `import`. */
static bool read_report(const LntSampler *sampler, const GString *output, const char *name,
                        const LntSampledMetric *metric, double *value, GError **error)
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
    if (test == LNT_NO_ID && takes_nameless(sampler, name))
        test = find_nameless(history->catalog, sampler->known_tests);
    const LntOutcome *outcome = lnt_results_outcome(results, test);
    if (!outcome || outcome->status != LNT_STATUS_PASS)
        return lnt_measure_fail(error, LNT_MEASURE_FAILED,
                                "the command printed no passing result of '%s'", name);
    const LntCell *cell = lnt_results_measured(
        results, lnt_catalog_find_series(history->catalog, test, metric->name));
    if (!cell)
        return lnt_measure_fail(error,
                                metric->is_main ? LNT_MEASURE_FAILED : LNT_MEASURE_OTHER_METRIC,
                                "the command printed no '%s' of '%s'", metric->name, name);
    *value = lnt_median(results->samples + cell->first, cell->count);
    return true;
}

static bool execute(LntSampler *sampler, const LntSubject *subject, GString *output,
                    double *seconds, GError **error)
{
    g_auto(GStrv) words = lnt_command_fill(sampler->words, subject, error);
    if (!words)
        return false;
    double timeout = fmin(sampler->timeout_seconds, seconds_left(sampler));
    g_autoptr(GError) cause = NULL;
    if (timeout > 0) {
        sampler->executions++;
        if (lnt_command_run(words, timeout, output, seconds, &cause))
            return true;
    }
    if (seconds_left(sampler) <= 0 && (!cause || cause->code != LNT_MEASURE_INTERRUPTED))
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

bool lnt_sampler_take(LntSampler *sampler, const LntSubject *subject,
                      const LntSampledMetric *metric, double *value, GError **error)
{
    if (sampler->timed) {
        if (!metric->is_main || !lnt_unit_is_time(metric->unit))
            return lnt_measure_fail(error, LNT_MEASURE_OTHER_METRIC, "--time does not measure '%s'",
                                    metric->name);
        return takes_nameless(sampler, subject->test)
                   ? execute(sampler, subject, NULL, value, error)
                   : fail_nameless(error);
    }
    g_autoptr(GString) output = g_string_new(NULL);
    if (!execute(sampler, subject, output, NULL, error))
        return false;
    *value = read_numbers(output->str, metric->unit);
    if (isnan(*value))
        return read_report(sampler, output, subject->test, metric, value, error);
    if (!takes_nameless(sampler, subject->test))
        return fail_nameless(error);
    return metric->is_main ||
           lnt_measure_fail(error, LNT_MEASURE_OTHER_METRIC,
                            "a bare number is taken for '%s' only with --metric", metric->name);
}
