#include "measure/counters/judge.h"

#include <math.h>

/* How near a reading must be to a known fault to be named as that. */
#define NEAR 0.02

static double least(const double *readings)
{
    double found = INFINITY;
    for (int i = 0; i < LNT_COUNTER_REPEATS; i++)
        found = fmin(found, readings[i]);
    return found;
}

static double most(const double *readings)
{
    double found = 0;
    for (int i = 0; i < LNT_COUNTER_REPEATS; i++)
        found = fmax(found, readings[i]);
    return found;
}

/* `ratio` is what was measured over what was expected. */
static char *name_fault(const LntProbe *probe, const LntCounterReadings *readings, double ratio)
{
    if (most(readings->large) == 0)
        return g_strdup("it counts nothing");
    if (fabs(ratio) < NEAR)
        return g_strdup("it does not rise with the work");
    if (probe->taken > 0 && fabs(ratio - probe->taken) < NEAR)
        return g_strdup("it counts only taken branches");
    if (fabs(ratio / 2 - 1) < NEAR)
        return g_strdup("it counts everything twice");
    return g_strdup_printf("it counts %.0f%% of what is expected", 100 * ratio);
}

LntCounterResult lnt_counter_unavailable(const LntProbe *probe, const char *reason)
{
    double expected = probe->per_unit * (double)probe->units;
    return (LntCounterResult){LNT_COUNTER_UNAVAILABLE,
                              g_strdup(reason),
                              expected,
                              round(expected * probe->low),
                              round(expected * probe->high),
                              NAN,
                              NAN,
                              NAN};
}

LntCounterResult lnt_counter_judge(const LntProbe *probe, const LntCounterReadings *readings)
{
    if (readings->running == 0)
        return lnt_counter_unavailable(probe, "it never ran: other events hold all the counters");
    LntCounterResult result = lnt_counter_unavailable(probe, NULL);
    /* Whatever else the machine does can only add events, so the least reading is the truest. */
    double large = least(readings->large);
    result.measured = round(large - least(readings->small));
    result.spread = large > 0 ? most(readings->large) / large - 1 : NAN;
    result.running = readings->running;
    if (result.measured >= result.low && result.measured <= result.high) {
        result.verdict = LNT_COUNTER_OK;
    } else if (readings->running < 1) {
        result.reason = g_strdup("it was multiplexed, and an estimate that is off proves nothing");
    } else {
        result.verdict = LNT_COUNTER_WRONG;
        result.reason = name_fault(probe, readings, result.measured / result.expected);
    }
    return result;
}

const char *lnt_counter_verdict_name(LntCounterVerdict verdict)
{
    static const char *const names[] = {"ok", "wrong", "unavailable"};
    return names[verdict];
}
