/* A cheap screen picks the series that may have stepped. Each of them gets a posterior, their
 * evidence updates the runs' priors, the posteriors follow, and each series is decided. */
#include "analysis/detector/steps.h"

#include <math.h>

#include "analysis/detector/open_findings.h"
#include "analysis/detector/robust.h"
#include "analysis/stats/statistics.h"
#include "model/parallel.h"

enum {
    SCREENED_DEVIATIONS = 2, /* the size of step that the screen is most sensitive to */
    BURST_AGE = 1,           /* at this age a run has shown whether its burst passed */
    STEP_AGE = 4,            /* and at this age, which of its series stepped */
};

/* A series that the screen has picked. */
typedef struct {
    LntTrack *track;
    LntSeriesModel model;
    LntPosterior posterior;
    LntDecisions decisions;
    bool has_model;
} Watched;

typedef struct {
    const LntSuite *suite;
    Watched *series;
} Watching;

typedef struct {
    const LntSuite *suite;
    LntTrack **tracks;
    float hazards[LNT_HINTS];
} Screening;

/* The screen spares nearly all series the stages that follow. It is the Shiryaev-Roberts recursion
 * for the odds of a step of one size. It also keeps the level up to date. */
static void screen(const LntSuite *suite, LntTrack *track, float hazard)
{
    const float size = SCREENED_DEVIATIONS;
    float offset = lnt_point_value(lnt_track_newest(track)) - track->level.value;
    float noise_ratio = lnt_track_feels_machine(track)
                            ? lnt_suite_effect(suite, suite->state.now)->fit.noise_ratio
                            : 1;
    float z = offset / (track->deviation * noise_ratio * sqrtf(1 + 1 / track->level.weight));
    float tilt = expf(size * lnt_clip(z, 2 * LNT_OUTLIER)), decay = expf(-size * size / 2);
    float *odds = track->screen_odds;
    odds[false] = (odds[false] + hazard) * decay / tilt;
    odds[true] = (odds[true] + hazard) * decay * tilt;
    /* The less it takes to be a suspect, the less it takes to pass. */
    LntStakes stakes = lnt_suite_stakes(suite, track);
    float bar = LNT_SCREEN_ODDS * stakes.suspect_loss / LNT_SUSPECT_LOSS;
    track->watched |= odds[true] > bar || offset > stakes.large / 2;
    track->seems_faster = !track->watched && odds[false] > bar;
    track->watched |= track->seems_faster;
    track->level = lnt_level_update(track->level, offset, track->deviation, noise_ratio);
}

static void screen_some(gpointer data, size_t first, size_t end)
{
    const Screening *screening = data;
    for (size_t i = first; i < end; i++) {
        LntTrack *track = screening->tracks[i];
        screen(screening->suite, track, screening->hazards[lnt_track_newest(track)->hint]);
    }
}

static void screen_all(LntSuite *suite, LntTrack **noisy, int count)
{
    LntRunPrior *prior = lnt_suite_prior(suite, suite->state.now);
    for (int i = 0; i < count; i++) {
        prior->counts[lnt_track_newest(noisy[i])->hint]++;
        prior->n_lone +=
            lnt_track_newest(noisy[i])->samples == 1 && noisy[i]->margin == 0 ? 1.0F : 0.0F;
    }
    lnt_run_prior_begin(prior, &suite->state.rates);
    lnt_run_prior_finish(prior);
    Screening screening = {.suite = suite, .tracks = noisy};
    for (LntHint hint = 0; hint < LNT_HINTS; hint++) {
        LntHazard hazard = lnt_run_prior_hazard(prior, hint, (LntOdds){1, 1});
        screening.hazards[hint] = hazard.of[LNT_BURST_CODE] + hazard.of[LNT_BURST_MACHINE];
    }
    lnt_parallel_for((size_t)count, LNT_LIGHT_PART, screen_some, &screening);
}

static void compute_posteriors(gpointer data, size_t first, size_t end)
{
    const Watching *watching = data;
    const LntSuite *suite = watching->suite;
    for (Watched *series = watching->series + first; series < watching->series + end; series++) {
        /* Nothing more is learned of a series that has long not been measured. */
        series->has_model = lnt_suite_prior(suite, lnt_track_newest(series->track)->run) &&
                            lnt_suite_model(suite, series->track, &series->model);
        if (!series->has_model)
            continue;
        lnt_suite_hazards(suite, series->track, NULL, &series->model);
        series->posterior = lnt_posterior_compute(&series->model);
    }
}

/* The Watched of a suite, with their posteriors. */
static GArray *list_watched(const LntSuite *suite)
{
    GArray *watched = lnt_array_new(Watched);
    LNT_FOR_EACH_POINTER (LntTrack, track, suite->tracks) {
        if (!track->watched)
            continue;
        g_array_set_size(watched, watched->len + 1);
        g_array_index(watched, Watched, watched->len - 1).track = track;
    }
    Watched *all = (Watched *)watched->data;
    lnt_parallel_for(watched->len, LNT_POSTERIOR_PART, compute_posteriors, &(Watching){suite, all});
    guint kept = 0;
    for (guint i = 0; i < watched->len; i++) {
        if (!all[i].has_model)
            lnt_open_findings_withdraw(all[i].track, LNT_VERDICT_SUSPECT, 0);
        else if (kept++ != i)
            all[kept - 1] = all[i];
    }
    return g_array_set_size(watched, kept);
}

static void update_priors(LntSuite *suite, const GArray *watched)
{
    LntPosition now = suite->state.now, oldest = now - MIN(now, LNT_HORIZON - 1);
    for (LntPosition run = oldest; run <= now; run++)
        lnt_run_prior_begin(lnt_suite_prior(suite, run), &suite->state.rates);
    LNT_FOR_EACH (const Watched, series, watched) {
        for (int i = series->model.first; i < series->model.window.count; i++) {
            const LntTrackPoint *point = &series->track->points[i];
            if (point->run >= oldest)
                lnt_run_prior_add(lnt_suite_prior(suite, point->run), point->hint,
                                  series->posterior.odds[i - series->model.first]);
        }
    }
    for (LntPosition run = oldest; run <= now; run++)
        lnt_run_prior_finish(lnt_suite_prior(suite, run));
}

/* Computes the posterior again if the other series have changed a hazard that matters. */
static void update_posterior(const LntSuite *suite, Watched *series)
{
    LntSeriesModel *model = &series->model;
    LntHazard old[LNT_HORIZON];
    memcpy(old, model->hazards, sizeof old);
    lnt_suite_hazards(suite, series->track, series->posterior.odds, model);
    bool matters = false;
    for (int j = 0; model->first + j < model->window.count; j++) {
        LntOdds odds = series->posterior.odds[j];
        for (int kind = 0; kind < LNT_BURST_KINDS; kind++) {
            float moved = fabsf(model->hazards[j].of[kind] - old[j].of[kind]);
            float likelihood = kind == LNT_BURST_PASSING ? odds.passing : odds.lasting;
            matters |= moved > old[j].of[kind] / 8 && moved * likelihood > LNT_PATCH_LOSS;
        }
    }
    if (matters)
        series->posterior = lnt_posterior_compute(model);
}

static void decide(gpointer data, size_t first, size_t end)
{
    const Watching *watching = data;
    for (Watched *series = watching->series + first; series < watching->series + end; series++) {
        update_posterior(watching->suite, series);
        series->decisions = lnt_decide(&series->model, &series->posterior,
                                       lnt_suite_stakes(watching->suite, series->track));
    }
}

/* Adds a series' probability of a step to the run that is old enough to be learned from. */
static void count_step(LntSuite *suite, const Watched *series)
{
    const LntSeriesModel *model = &series->model;
    for (int j = 0; model->first + j < model->window.count; j++) {
        const LntTrackPoint *point = &series->track->points[model->first + j];
        LntRunPrior *prior = lnt_suite_prior(suite, point->run);
        const float *hazard = model->hazards[j].of;
        if (suite->state.now - point->run == STEP_AGE)
            prior->steps[point->hint] +=
                (series->posterior.step[false][j] + series->posterior.step[true][j]) *
                prior->rates[point->hint] / (hazard[LNT_BURST_CODE] + hazard[LNT_BURST_MACHINE]);
    }
}

/* Whether the pooled samples deny a step although there are enough of them to show one. */
static bool is_vetoed(const LntFinding *finding)
{
    return finding->figures.p_value > LNT_VETO_P &&
           lnt_ranks_least_p(finding->n_before, finding->n_after) <= 0.01;
}

/* Whether the values as they were measured show the step too. One that is only in the correction
 * means that the series does not feel the machine as the others do. */
static bool is_measured(const LntChange *change, bool at_once)
{
    float share = change->measured / change->size;
    return (at_once ? share : fabsf(share)) >= LNT_MEASURED_SHARE;
}

static void act(LntSuite *suite, Watched *series, LntAction action, GArray *changes)
{
    LntTrack *track = series->track;
    LntWindow *window = &series->model.window;
    if (action.kind == LNT_ACTION_WITHDRAW) {
        lnt_suite_withdraw(suite, track, action.worse, track->points[action.index - 1].run);
        return;
    }
    int n_runs = window->count - action.index;
    bool at_once = action.worse && n_runs == 1;
    /* A slower value would not have passed the screen, and must not get a milder verdict. */
    if (at_once && track->seems_faster) {
        window->mark[action.index] = LNT_MARK_NONE;
        return;
    }
    LntChange change = lnt_change_at(track, suite->state.now, window, action.index);
    if (at_once && change.size <= 0) {
        /* It was judged against the level before any other step of this run was marked. */
        LntWindow unmarked;
        lnt_suite_window(suite, track, &unmarked);
        change = lnt_change_at(track, suite->state.now, &unmarked, action.index);
    }
    change.finding.figures.confidence = action.confidence;
    bool shows = (change.size > 0) == action.worse && is_measured(&change, at_once);
    if (action.kind == LNT_ACTION_ENVIRONMENT)
        change.finding.verdict = LNT_VERDICT_ENVIRONMENT;
    if (action.kind == LNT_ACTION_SUSPECT || !shows || is_vetoed(&change.finding)) {
        /* If it lasts although it does not show, a new level begins without a finding. */
        bool lasts = action.kind != LNT_ACTION_SUSPECT && !shows && n_runs > LNT_HORIZON / 2;
        window->mark[action.index] = lasts ? LNT_MARK_FINAL : LNT_MARK_NONE;
        track->anchor.n_runs = lasts ? 0 : track->anchor.n_runs;
        track->watched = true;
        change.finding.verdict = LNT_VERDICT_SUSPECT;
    }
    if ((shows &&
         (action.kind == LNT_ACTION_SUSPECT || change.finding.verdict != LNT_VERDICT_SUSPECT)) ||
        at_once)
        lnt_suite_add_change(suite, change, changes);
}

static void carry_out(LntSuite *suite, Watched *series, GArray *changes)
{
    LntTrack *track = series->track;
    LntWindow *window = &series->model.window;
    LntDecisions decisions = series->decisions;
    memcpy(window->mark, decisions.mark, sizeof window->mark);
    track->deviation = series->model.noise.deviation;
    guint n_changes = changes->len;
    track->watched = false;
    for (int i = 0; i < decisions.n_actions; i++)
        act(suite, series, decisions.actions[i], changes);
    if (changes->len == n_changes)
        lnt_open_findings_withdraw(track, LNT_VERDICT_SUSPECT, 0);

    bool moved = false, revisable = false;
    for (int i = series->model.first; i < window->count; i++) {
        moved |= track->points[i].mark != window->mark[i];
        /* A reported step is followed until it has been counted, and for longer if it is unsure. */
        bool reported = window->mark[i] == LNT_MARK_WORSE || window->mark[i] == LNT_MARK_BETTER;
        float probability =
            series->posterior.step[window->mark[i] == LNT_MARK_WORSE][i - series->model.first];
        revisable |= reported && (window->count - i <= STEP_AGE || probability < 1 - LNT_WITHDRAWN);
        track->points[i].mark = window->mark[i];
    }
    if (moved)
        lnt_track_relevel(track, window);
    memcpy(track->screen_odds, decisions.doubt, sizeof decisions.doubt);
    /* An outlier is followed for one more run, since it may be part of a burst that passes. */
    float passing = series->posterior.odds[window->count - 1 - series->model.first].passing;
    track->watched |= revisable || changes->len > n_changes || passing * LNT_SCREEN_ODDS > 1 ||
                      decisions.doubt[false] + decisions.doubt[true] > LNT_SCREEN_ODDS;
}

void lnt_suite_find_steps(LntSuite *suite, LntTrack **noisy, int n_noisy, GArray *changes)
{
    screen_all(suite, noisy, n_noisy);
    g_autoptr(GArray) watched = list_watched(suite);
    update_priors(suite, watched);
    lnt_parallel_for(watched->len, LNT_POSTERIOR_PART, decide,
                     &(Watching){suite, (Watched *)watched->data});
    LNT_FOR_EACH (Watched, series, watched) {
        count_step(suite, series);
        carry_out(suite, series, changes);
    }
    LntSuiteState *state = &suite->state;
    if (state->now >= STEP_AGE)
        lnt_rates_learn(&state->rates, lnt_suite_prior(suite, state->now - STEP_AGE),
                        lnt_suite_prior(suite, state->now - BURST_AGE));
}
