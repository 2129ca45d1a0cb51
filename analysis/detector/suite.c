#include "analysis/detector/suite.h"

#include <math.h>

#include "analysis/detector/open_findings.h"
#include "analysis/detector/robust.h"

LntSuite *lnt_suite_new(void)
{
    LntSuite *suite = g_new0(LntSuite, 1);
    suite->tracks = g_ptr_array_new_with_free_func((GDestroyNotify)lnt_track_free);
    suite->state.noise = lnt_noise_prior_first();
    return suite;
}

void lnt_suite_free(LntSuite *suite)
{
    if (suite)
        g_ptr_array_unref(suite->tracks);
    g_free(suite);
}

void lnt_suite_begin(LntSuite *suite, LntPosition run)
{
    float common = lnt_suite_effect(suite, suite->state.now)->fit.common;
    suite->state.now = run;
    *lnt_suite_effect(suite, run) =
        (LntRunEffect){.fit = {.common = common, .noise_ratio = 1}, .repeat_ratio = INFINITY};
    *lnt_suite_prior(suite, run) = (LntRunPrior){.counts = {0}};
}

/* One run cannot tell a patch that slows every test from a slow hour, unless controls do. So a
 * total that is far outside its noise is a suspect long before a test would be. */
static float large_slowdown(const LntSuite *suite, const LntTrack *track)
{
    float large = lnt_max(log1pf((float)LNT_LARGE_SLOWDOWN), track->min_change);
    if (track->test != LNT_NO_ID || !suite->state.is_trial ||
        track->points[track->n_points - 1].hint == LNT_HINT_SAME_BINARY)
        return large;
    return CLAMP(LNT_TOTAL_DEVIATIONS * track->deviation, LNT_WANDER, large);
}

LntStakes lnt_suite_stakes(const LntSuite *suite, const LntTrack *track)
{
    /* Those who ask for small changes have smaller trifles, and a total stands for many tests. */
    float trifle = LNT_TRIFLE * lnt_min(1, track->set_change / (float)LNT_DEFAULT_MIN_CHANGE);
    /* An improvement that is skipped over would leave a reference that hides the next regression.
     */
    return (LntStakes){track->test == LNT_NO_ID ? track->min_change : trifle, track->confidence,
                       lnt_suite_suspect_loss(suite, track), large_slowdown(suite, track),
                       .both_ways = suite->state.now < suite->state.skipping_until};
}

void lnt_suite_window(const LntSuite *suite, const LntTrack *track, LntWindow *window)
{
    window->count = track->n_points;
    /* Until a suite has shown its outliers, it takes many samples to vouch for a run. */
    bool young = suite->state.n_runs <= LNT_YOUNG_RUNS;
    window->lone = lnt_track_witnesses(track) < (young ? LNT_SAMPLES_A_RUN - 1 : 2) ||
                   (young && track->linear);
    bool feels_machine = lnt_track_feels_machine(track);
    for (int i = 0; i < window->count; i++) {
        const LntTrackPoint *point = &track->points[i];
        window->value[i] = lnt_point_value(point);
        window->spread[i] = lnt_point_spread(point);
        window->mark[i] = point->mark;
        window->noise_ratio[i] = feels_machine && lnt_suite_remembers(suite, point->run)
                                     ? lnt_suite_effect(suite, point->run)->fit.noise_ratio
                                     : 1;
    }
}

void lnt_track_relevel(LntTrack *track, const LntWindow *window)
{
    int start = lnt_window_start(window, window->count - 1);
    track->level = lnt_window_level(window, start, window->count, track->deviation);
}

bool lnt_suite_model(const LntSuite *suite, const LntTrack *track, LntSeriesModel *model)
{
    LntWindow *window = &model->window;
    lnt_suite_window(suite, track, window);
    model->first = lnt_window_horizon(window);
    if (model->first == window->count)
        return false;
    lnt_noise_estimate(&model->noise, &suite->state.noise, window, track->exactness.tick / 2);
    model->reference = lnt_window_level(window, lnt_window_start(window, model->first - 1),
                                        model->first, model->noise.deviation);
    model->min_change = track->min_change;
    return true;
}

LntRunPrior *lnt_suite_prior(const LntSuite *suite, LntPosition run)
{
    return suite->state.now - run < LNT_HORIZON
               ? (LntRunPrior *)&suite->state.priors[run % LNT_HORIZON]
               : NULL;
}

void lnt_suite_hazards(const LntSuite *suite, const LntTrack *track, const LntOdds *own,
                       LntSeriesModel *model)
{
    const LntOdds none = {1, 1};
    for (int j = 0; model->first + j < track->n_points; j++) {
        const LntTrackPoint *point = &track->points[model->first + j];
        const LntRunPrior *prior = lnt_suite_prior(suite, point->run);
        LntRunPrior forgotten;
        if (!prior) {
            forgotten = (LntRunPrior){.counts = {0}};
            lnt_run_prior_begin(&forgotten, &suite->state.rates);
            lnt_run_prior_finish(&forgotten);
        }
        LntHazard *hazard = &model->hazards[j];
        *hazard = lnt_run_prior_hazard(prior ? prior : &forgotten, point->hint,
                                       prior && own ? own[j] : none);
        /* Without a hash, any run since it was last measured may have changed the code. */
        float *code = &hazard->of[LNT_BURST_CODE], runs = (float)(point->run - point[-1].run);
        if (point->hint == LNT_HINT_UNKNOWN)
            *code = lnt_max(*code, lnt_min(*code * runs, 0.25F));
    }
}

void lnt_suite_count_change(LntSuite *suite, LntPosition since, float size, int count)
{
    if (size == 0 || !lnt_suite_remembers(suite, since))
        return;
    LntRunEffect *effect = lnt_suite_effect(suite, since);
    effect->n_raised[size > 0] = (guint32)MAX(0, (int)effect->n_raised[size > 0] + count);
    effect->raised_size += (float)count * size;
}

void lnt_suite_add_change(LntSuite *suite, LntChange change, GArray *changes)
{
    LntTrack *track = change.track;
    if (change.finding.verdict != LNT_VERDICT_SUSPECT) {
        if (track->n_revisable == 0 || track->anchor.n_runs > LNT_HORIZON) {
            track->former_anchor = track->anchor;
            track->n_revisable = 0;
        }
        track->n_revisable++;
        track->anchor.n_runs = 0;
        track->anchor_median = track->median;
        track->anchor_run = suite->state.now;
    }
    if (change.finding.verdict == LNT_VERDICT_REGRESSED ||
        change.finding.verdict == LNT_VERDICT_IMPROVED)
        lnt_suite_count_change(suite, change.finding.since, change.size, 1);
    g_array_append_val(changes, change);
}

void lnt_suite_withdraw(LntSuite *suite, LntTrack *track, bool worse, LntPosition since)
{
    LntVerdict verdict = worse ? LNT_VERDICT_REGRESSED : LNT_VERDICT_IMPROVED;
    float size = lnt_open_findings_withdraw(track, verdict, since);
    lnt_suite_count_change(suite, since, size, -1);
    /* Should the step prove to be real after all, the test for drift must still know the old level.
     */
    if (size != 0 && track->n_revisable > 0 && --track->n_revisable == 0) {
        track->anchor = track->former_anchor;
        track->anchor_run =
            suite->state.now - MIN(suite->state.now, (LntPosition)track->anchor.n_runs);
    }
}
