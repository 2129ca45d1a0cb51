/* The first few runs of a series say too little about the noise between runs for a posterior. The
 * samples within them can still show a change that is far beyond any noise. */

#include <math.h>

#include "analysis/detector/noise.h"
#include "analysis/detector/robust.h"
#include "analysis/detector/stages.h"

enum { MOST_RUNS = 5 };

/* A move is a suspect at VISIBLE times the known scatter. A large suite needs more, as its largest
 * outlier grows with the cube root of its size. A move is a finding at CLEAR times the scatter and
 * a size of CLEAR_SIZE, if the rank-sum test agrees after Bonferroni's correction. */
static const float VISIBLE = 4.0F;
static const float CLEAR = 8.0F;
static const float CLEAR_SIZE = 0.18F;
static const double SIGNIFICANCE = 0.05;
/* The scatter that is assumed where there is one sample a run and no move to go by. */
static const float UNKNOWN_SCATTER = 0.02F;

/* The widest of: the gap within runs, earlier moves, and the noise of the other series. */
static float scatter_of(const LntSuite *suite, const LntTrack *track, const LntWindow *window)
{
    const LntSuiteState *state = &suite->state;
    bool has_peers = lnt_state_effect(state, state->now)->n_measured >= LNT_LEAST_TESTS;
    float scatter = lnt_max(track->usual_gap, track->tick);
    if (has_peers)
        scatter = lnt_max(scatter,
                          state->typical_noise * lnt_state_effect(state, state->now)->noise_ratio);
    for (int i = 1; i + 1 < window->count; i++) {
        if (window->mark[i] != LNT_MARK_FINAL)
            scatter = lnt_max(scatter, fabsf(window->value[i] - window->value[i - 1]));
    }
    return scatter > 0 ? scatter : UNKNOWN_SCATTER;
}

/* The series' change of this run, or NULL. */
static LntChange *find_change(GArray *changes, guint slot)
{
    for (guint i = changes->len; i-- > 0;) {
        if (g_array_index(changes, LntChange, i).slot == slot)
            return &g_array_index(changes, LntChange, i);
    }
    return NULL;
}

void lnt_warm_up_detect(LntSuite *suite, guint slot, GArray *changes)
{
    LntTrack *track = lnt_suite_track(suite, slot);
    const LntTrackPoint *point = lnt_track_point(track, 0);
    if (track->n_runs > MOST_RUNS || track->n_points < 2 || suite->state.is_suite_mean ||
        !lnt_cause_allows_change(point->cause) || point->mark > LNT_MARK_LIKELY)
        return;
    LntWindow window;
    lnt_window_read(&window, &suite->state, track);
    int newest = window.count - 1;
    float scatter = scatter_of(suite, track, &window);
    float move = fabsf(window.value[newest] - window.value[newest - 1]);
    float multiplicity = lnt_max(1, cbrtf((float)suite->tracks->len / LNT_LEAST_TESTS));
    if (move < lnt_max(VISIBLE * multiplicity * scatter, track->min_change))
        return;
    window.noise = scatter;
    LntChange change = lnt_change_at(&suite->state, track, slot, &window, newest);
    LntChange *usual = find_change(changes, slot);
    if (fabsf(change.size) < move / 2 || (usual && usual->finding.verdict != LNT_VERDICT_SUSPECT))
        return;

    double p = change.finding.figures.p_value * suite->tracks->len;
    bool clear = move >= lnt_max(CLEAR * scatter, CLEAR_SIZE) && p < SIGNIFICANCE;
    /* By Laplace's rule, a series with no such outlier in n runs has one next with a chance of 1 in
     * n + 2. */
    double sure = 1 - 1.0 / (newest + 2);
    change.finding.figures.confidence = clear ? sure : sure / 2;
    if (clear && sure >= track->confidence) {
        lnt_window_mark(&window, track, newest, LNT_MARK_FINAL);
        lnt_noise_refresh(&suite->state, track);
        lnt_drift_restart(track);
        lnt_suite_count_change(suite, change.finding.since, change.size, 1);
    } else if (!usual) {
        change.finding.verdict = LNT_VERDICT_SUSPECT;
        track->suspected_run = suite->state.now;
        track->watched = true;
    } else {
        return;
    }
    if (usual)
        *usual = change;
    else
        g_array_append_val(changes, change);
}
