/* Slow drift: small steps that add up.
 *
 * A track's anchor is its level just after its last finding. The anchor stays put however far the
 * level creeps, so a drift is found even when it is too slow to show within the window. */
#include <gsl/gsl_errno.h>
#include <gsl/gsl_fit.h>
#include <gsl/gsl_statistics.h>
#include <math.h>

#include "analysis/detector/noise.h"
#include "analysis/detector/robust.h"
#include "analysis/detector/stages.h"

/* The anchor and the present level are each the median of this many runs. */
enum { END_RUNS = 12 };

/* A drift must reach this multiple of min_change, and this many deviations of one run, which is
 * about five standard errors of the two medians. */
static const float DRIFT_CHANGES = 2.0F;
static const float DRIFT_DEVIATIONS = 2.5F;
/* A slope shows if this share of the pairs of an old and a new run agree with it. Without that, a
 * drift must be this many times as large. */
static const float RISING_PAIRS = 0.95F;
static const float FAR_DRIFT = 3.0F;
/* The weight of the newest run in the running mean that screens for drift. */
static const float MEMORY = 0.15F;
/* A step of up to this multiple of min_change is a slope if a line leaves less than this share of
 * the step's squared error. */
static const float SLOPE_CHANGES = 3.0F;
static const double SLOPE_ERROR = 0.8;
/* A line that misses the runs by more than this many deviations is only tilted by an outlier. */
static const float SLOPE_DEVIATIONS = 2.0F;

void lnt_drift_restart(LntTrack *track)
{
    track->anchor_runs = 0;
    track->could_drift = false;
}

/* The squared errors that a line, and a step at its best place, leave in some points. */
typedef struct {
    double line, step;
    int index; /* of the step */
} Fits;

/* The step is tried at each point from `lowest` to `highest`. */
static Fits fit_both(const LntWindow *window, int first, int lowest, int highest)
{
    double runs[LNT_WINDOW], values[LNT_WINDOW], intercept, slope, covariance[3];
    size_t count = (size_t)(window->count - first);
    for (size_t i = 0; i < count; i++) {
        runs[i] = (double)i;
        values[i] = window->value[(size_t)first + i];
    }
    Fits fits = {.step = INFINITY};
    if (gsl_fit_linear(runs, 1, values, 1, count, &intercept, &slope, &covariance[0],
                       &covariance[1], &covariance[2], &fits.line) != GSL_SUCCESS)
        fits.line = NAN; /* neither fit then compares as the better one */
    for (int index = lowest; index <= highest; index++) {
        size_t before = (size_t)(index - first);
        double error =
            gsl_stats_tss(values, 1, before) + gsl_stats_tss(values + before, 1, count - before);
        fits.index = error < fits.step ? index : fits.index;
        fits.step = fmin(fits.step, error);
    }
    return fits;
}

bool lnt_drift_explains(const LntTrack *track, const LntWindow *window, int index, float size)
{
    int first = MAX(0, window->count - LNT_HORIZON - 2);
    if (fabsf(size) > SLOPE_CHANGES * track->min_change || index <= first)
        return false;
    Fits fits = fit_both(window, first, index, index);
    float usual = (float)(window->count - first) * lnt_square(SLOPE_DEVIATIONS * window->noise);
    return fits.line < SLOPE_ERROR * fits.step && fits.line < usual;
}

static float least_drift(const LntTrack *track)
{
    return lnt_max(DRIFT_CHANGES * track->min_change, DRIFT_DEVIATIONS * track->noise);
}

/* The first point after the last stretch that was still near the anchor; 0 if none is left. */
static int find_start(const LntTrack *track, const LntWindow *window, float size)
{
    const int stretch = 5;
    int oldest = MAX(0, window->count - (int)track->anchor_runs);
    for (int end = window->count - END_RUNS / 2; end - stretch >= oldest; end--) {
        if ((lnt_medianf(window->value + end - stretch, stretch) - track->anchor) / size < 0.2F)
            return end - stretch / 2;
    }
    return oldest;
}

/* Whether the level has left the anchor. The anchor itself may be off: by chance, in a second mode,
 * or because calibration has since moved the values. So unless the level is far from it, the
 * remembered runs must show the slope themselves. */
static bool has_left(const LntTrack *track, const LntWindow *window, float size)
{
    int away = 0, rises = 0;
    const float *newest = window->value + window->count - END_RUNS;
    const float *oldest = window->value + MAX(0, window->count - (int)track->anchor_runs);
    for (int i = 0; i < END_RUNS; i++) {
        away += (newest[i] - track->anchor) / size > 0.4F;
        for (int j = 0; j < END_RUNS; j++)
            rises += (newest[i] - oldest[j]) * size > 0;
    }
    float needed = (float)rises >= RISING_PAIRS * END_RUNS * END_RUNS ? 1 : FAR_DRIFT;
    return fabsf(size) >= needed * least_drift(track) && away >= END_RUNS - 1 &&
           fabsf(size) > 1.5F * lnt_flips_of(window).size;
}

/* The point of a single step that makes up most of the move, or 0. This finds a step that was too
 * small to confirm within the horizon. */
static int find_step(const LntTrack *track, const LntWindow *window, float size)
{
    int oldest = MAX(0, window->count - (int)track->anchor_runs);
    Fits fits = fit_both(window, oldest, oldest + 1, window->count - END_RUNS / 2);
    float step = lnt_window_level(window, fits.index, window->count).log_value -
                 lnt_window_level(window, oldest, fits.index).log_value;
    return fits.step < SLOPE_ERROR * fits.line && step / size > 0.75F ? fits.index : 0;
}

static LntChange describe(const LntSuite *suite, guint slot, const LntWindow *window, float size)
{
    const LntTrack *track = lnt_suite_track(suite, slot);
    int newest = window->count - END_RUNS, step = find_step(track, window, size);
    int start = step ? step : find_start(track, window, size);
    LntChange change = lnt_change_new(&suite->state, track, slot, size);
    change.error = track->noise * sqrtf((float)G_PI / END_RUNS);
    change.level = track->anchor + size;
    LntFinding *finding = &change.finding;
    finding->flags = step ? 0 : LNT_FLAG_DRIFT;
    finding->since = start > 0 ? window->run[start] : track->anchor_run + 1;
    finding->last_good = start > 0 ? window->run[start - 1] : track->anchor_run;
    if (track->binary != LNT_BINARY_UNKNOWN)
        finding->binary =
            track->same_binary_runs < window->count - start ? LNT_BINARY_CHANGED : LNT_BINARY_SAME;
    if (!track->could_drift ||
        (track->follows_hash && step && track->same_binary_runs > window->count - step + 1))
        finding->verdict = LNT_VERDICT_ENVIRONMENT;
    double after = lnt_change_median(track, newest, window->count);
    lnt_change_set_figures(&change, track,
                           lnt_track_from_log(track, lnt_track_to_log(track, after) - size));
    lnt_change_test_samples(&change, track, 0, step ? step : MAX(start, newest), window->count);
    finding->figures.confidence = lnt_change_confidence(&change);
    return change;
}

static void look_closer(LntSuite *suite, guint slot, LntWindow *window, GArray *changes)
{
    LntTrack *track = lnt_suite_track(suite, slot);
    int newest = window->count - END_RUNS;
    float size = lnt_medianf(window->value + newest, END_RUNS) - track->anchor;
    if (!has_left(track, window, size))
        return;
    LntChange change = describe(suite, slot, window, size);
    if (change.finding.figures.confidence < track->confidence)
        return;
    g_array_append_val(changes, change);

    /* The level that was reported is the next anchor, so that no part of the drift is lost. */
    bool drifted = change.finding.flags & LNT_FLAG_DRIFT;
    lnt_window_mark(window, track, drifted ? newest : lnt_window_find(window, change.finding.since),
                    LNT_MARK_FINAL);
    lnt_window_relevel(window, track);
    track->anchor += size;
    track->anchor_run = window->run[newest];
    track->anchor_runs = END_RUNS;
    track->could_drift = false;
}

void lnt_drift_follow(LntSuite *suite, guint slot, GArray *changes)
{
    LntTrack *track = lnt_suite_track(suite, slot);
    const LntTrackPoint *point = lnt_track_point(track, 0);
    float value = lnt_point_summary(point, suite->state.quartile_weight) - point->machine;
    track->recent += MEMORY * lnt_clip(value - track->recent, 2 * least_drift(track));
    track->could_drift |= lnt_cause_allows_change(point->cause);
    track->anchor_runs++;
    bool suspicious = track->anchor_runs >= 2 * END_RUNS &&
                      fabsf(track->recent - track->anchor) > least_drift(track);
    bool last_chance = track->anchor_runs == LNT_WINDOW;
    if ((track->anchor_runs != END_RUNS && !last_chance && !suspicious) ||
        track->n_points < END_RUNS)
        return;
    LntWindow window;
    lnt_window_read(&window, &suite->state, track);
    /* While the anchor's runs are remembered, compute it again, as calibration may have moved
     * them. */
    int oldest = window.count - (int)track->anchor_runs;
    if (oldest >= 0) {
        track->anchor = lnt_medianf(window.value + oldest, END_RUNS);
        track->anchor_run = window.run[oldest + END_RUNS / 2];
    }
    if (track->anchor_runs == END_RUNS)
        track->recent = track->anchor;
    if (suspicious)
        look_closer(suite, slot, &window, changes);
}
