#include "measure/scale.h"

#include <math.h>

#include "analysis/stats/statistics.h"

/* No machine's mood is a factor of ten. From a factor of three on, a change is diluted enough to
 * pass for none. */
static const double OTHER_SCALE = 10, DILUTING = 3;

bool lnt_scale_check_timing(const LntTrial *trial, guint rounds, GError **error)
{
    double stored = fmax(trial->suspicion.before, trial->suspicion.after);
    double timed =
        lnt_median((const double *)lnt_trial_samples(trial, &trial->subject)->data, rounds);
    bool retracts = trial->experiment->conclusion == LNT_CONCLUSION_UNCHANGED;
    if (!trial->timed || timed < stored * (retracts ? DILUTING : OTHER_SCALE))
        return true;
    return lnt_measure_fail(
        error, LNT_MEASURE_FAILED,
        "the command takes %.3g s for '%s', whose stored time is %.3g s" LNT_HINT
        "leave --time out, and let it print the test's own time",
        timed, trial->subject.test, stored);
}

bool lnt_scale_differs(LntSuspicion suspicion, double value)
{
    double low = fmin(suspicion.before, suspicion.after);
    double high = fmax(suspicion.before, suspicion.after);
    return low > 0 && (value > high * OTHER_SCALE || value < low / OTHER_SCALE);
}
