#include "analysis/detector/suite.h"

#include <math.h>

#include "analysis/detector/machine.h"
#include "analysis/detector/noise.h"
#include "analysis/detector/robust.h"
#include "analysis/detector/stages.h"

enum {
    /* So many runs of a large suite are calibrated on before they are judged, not after. */
    FIRST_RUNS = 3,
    /* Up to so many points, a series' noise is learned again at every fourth. */
    YOUNG_POINTS = 32,
    /* Calibration is due when the history has grown by one part in CALIBRATION_GROWTH, and at the
     * latest after LONGEST_WAIT runs. */
    CALIBRATION_GROWTH = 8,
    LONGEST_WAIT = 32,
};

static void free_ledger(gpointer ledger)
{
    if (ledger)
        g_array_unref(ledger);
}

LntSuite *lnt_suite_new(void)
{
    LntSuite *suite = g_new0(LntSuite, 1);
    suite->tracks = g_array_new(FALSE, FALSE, sizeof(LntTrack));
    suite->ledgers = g_ptr_array_new_with_free_func(free_ledger);
    for (int t = 0; t < LNT_WINDOW; t++)
        suite->model.nights[t].width = suite->model.nights[t].wildness = 1;
    lnt_noise_assume(&suite->model);
    return suite;
}

void lnt_suite_free(LntSuite *suite)
{
    if (!suite)
        return;
    g_array_unref(suite->tracks);
    g_ptr_array_unref(suite->ledgers);
    g_free(suite);
}

guint lnt_suite_add(LntSuite *suite, const LntSeries *series, const LntTraits *traits)
{
    guint slot = suite->tracks->len;
    g_array_set_size(suite->tracks, slot + 1);
    g_ptr_array_add(suite->ledgers, NULL);
    lnt_track_init(lnt_suite_track(suite, slot), series, traits);
    return slot;
}

void lnt_suite_begin(LntSuite *suite, LntPosition run)
{
    float common = lnt_suite_night(suite, suite->model.now)->common;
    suite->model.now = run;
    *lnt_suite_night(suite, run) = (LntNight){.common = common, .width = 1, .wildness = 1};
    lnt_rates_expect(&suite->model);
}

void lnt_suite_observe(LntSuite *suite, guint slot, const LntObservation *observation)
{
    LntTrack *track = lnt_suite_track(suite, slot);
    double range = lnt_track_add(track, suite->model.now, observation);
    lnt_exact_observe(&suite->model, track, range);
}

/* The series of one run that have noise, sorted by what is to be done with them. */
typedef struct {
    guint *noisy, *first_timers, *read; /* slots; `read` goes with `readings` */
    LntReading *readings;
    guint n_noisy, n_first_timers, n_read, n_measured;
} Tonight;

static void clear_tonight(Tonight *tonight)
{
    g_free(tonight->noisy);
    g_free(tonight->first_timers);
    g_free(tonight->read);
    g_free(tonight->readings);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tonight, clear_tonight)

static void sort_one(LntSuite *suite, guint slot, Tonight *tonight, GArray *changes)
{
    LntModel *model = &suite->model;
    LntTrack *track = lnt_suite_track(suite, slot);
    if (track->n_runs == 1) {
        tonight->first_timers[tonight->n_first_timers++] = slot;
        return;
    }
    bool was_exact = track->exact;
    lnt_exact_judge(suite, slot, changes);
    if (track->exact) {
        if (track->watched)
            lnt_ledger_withdraw(suite, slot, LNT_VERDICT_SUSPECT);
        track->watched = false;
        return;
    }
    const LntPoint *point = lnt_track_point(track, 0);
    if (was_exact) {
        float level = track->level;
        lnt_noise_refresh(model, track);
        track->level = level;
        track->offset = -lnt_suite_night(suite, model->now)->common;
    }
    tonight->noisy[tonight->n_noisy++] = slot;
    lnt_suite_night(suite, model->now)->exposure += lnt_rates_exposure(point->cause);
    if (!lnt_track_feels_machine(track))
        return;
    tonight->read[tonight->n_read] = slot;
    tonight->readings[tonight->n_read++] =
        lnt_reading_of(track, lnt_point_summary(point, model->lean) - track->level,
                       sqrtf(1 + 1 / track->level_weight),
                       lnt_trust_after(track->follows_hash ? track->calm_runs : 0));
}

static void sort_out(LntSuite *suite, Tonight *tonight, GArray *changes)
{
    guint count = suite->tracks->len;
    *tonight = (Tonight){.noisy = g_new(guint, count),
                         .first_timers = g_new(guint, count),
                         .read = g_new(guint, count),
                         .readings = g_new(LntReading, count)};
    float steadiness = 0;
    for (guint slot = 0; slot < count; slot++) {
        const LntTrack *track = lnt_suite_track(suite, slot);
        if (track->run != suite->model.now)
            continue;
        steadiness += track->steadiness;
        tonight->n_measured++;
        sort_one(suite, slot, tonight, changes);
    }
    if (tonight->n_measured > 0)
        suite->model.steadiness = steadiness / (float)tonight->n_measured;
}

static void take_machine_out(LntSuite *suite, const Tonight *tonight)
{
    LntModel *model = &suite->model;
    LntNight *night = lnt_suite_night(suite, model->now);
    lnt_machine_fit(model, model->now, tonight->readings, (int)tonight->n_read);
    lnt_contrast_measure(night, model->typical_noise, tonight->readings, (int)tonight->n_read);
    night->n_measured = tonight->n_read + tonight->n_first_timers;
    float offsets = 0;
    for (guint i = 0; i < tonight->n_read; i++) {
        LntTrack *track = lnt_suite_track(suite, tonight->read[i]);
        lnt_track_point(track, 0)->machine = track->offset + tonight->readings[i].machine;
        offsets += track->offset;
    }
    night->mean += tonight->n_read ? offsets / (float)tonight->n_read : 0;

    for (guint i = 0; i < tonight->n_first_timers; i++) {
        LntTrack *track = lnt_suite_track(suite, tonight->first_timers[i]);
        track->noise = model->typical_noise;
        track->exact = !model->is_overall && (track->is_size || model->steadiness > 0.5F);
        lnt_track_point(track, 0)->machine = lnt_track_feels_machine(track) ? night->common : 0;
        track->bar = INFINITY;
        lnt_noise_refresh(model, track);
    }
}

/* The bar, sqrt(STEEPNESS * log(WORTH_WEIGHING / prior)), is about where suspects begin. */
static const float WORTH_WEIGHING = 0.1F;
static const float STEEPNESS = 3.0F;
static const float LOWEST_BAR = 0.6F;
static const float HIGHEST_BAR = 4.0F;
/* Where tests are skipped there may be no second look, so any with this prior is weighed. */
static const float LAST_LOOK = 0.005F;
/* The bar that a rebuild lowered rises by this much with each run. */
static const float BAR_RISE = 0.12F;
/* Two running sums, with a variance of 1, gather small moves over about 4 and about 12 runs. */
static const float FAST_MEMORY = 0.6F;
static const float SLOW_MEMORY = 0.85F;

/* For each cause, the deviations beyond which a change at tonight's rate might become likely. */
typedef struct {
    float bars[LNT_CAUSES];
} LntScreen;

static LntScreen lnt_screen_new(const LntModel *model)
{
    LntScreen screen;
    for (LntCause cause = 0; cause < LNT_CAUSES; cause++) {
        float chance = lnt_max(lnt_rates_chance(model, model->now, cause, 1), 1e-9F);
        float bar = sqrtf(STEEPNESS * lnt_max(0, logf(WORTH_WEIGHING / chance)));
        screen.bars[cause] = CLAMP(bar, LOWEST_BAR, HIGHEST_BAR);
        if (lnt_model_skips(model) && chance > LAST_LOOK)
            screen.bars[cause] = 0;
    }
    return screen;
}

/* Takes a track's newest point into its level. */
static void lnt_screen_look(const LntScreen *screen, const LntModel *model, LntTrack *track)
{
    const LntPoint *point = lnt_track_point(track, 0);
    float width = lnt_track_feels_machine(track) ? lnt_model_night(model, model->now)->width : 1;
    float off = lnt_point_summary(point, model->lean) - point->machine - track->level;
    float z = off / (track->noise * width * sqrtf(1 + 1 / track->level_weight));
    float clipped = lnt_clip(z, HIGHEST_BAR);
    track->fast_sum =
        FAST_MEMORY * track->fast_sum + sqrtf(1 - FAST_MEMORY * FAST_MEMORY) * clipped;
    track->slow_sum =
        SLOW_MEMORY * track->slow_sum + sqrtf(1 - SLOW_MEMORY * SLOW_MEMORY) * clipped;
    track->bar = lnt_min(screen->bars[point->cause], track->bar + BAR_RISE);
    float largest = lnt_max(fabsf(z), lnt_max(fabsf(track->fast_sum), fabsf(track->slow_sum)));
    track->watched |= largest > track->bar;

    float weight = lnt_level_weight(z) / (width * width);
    track->level_weight = lnt_min(track->level_weight + weight, LNT_WINDOW);
    track->level += weight / track->level_weight * off;
}

static void weigh_and_decide(LntSuite *suite, const Tonight *tonight, GArray *changes)
{
    LntModel *model = &suite->model;
    LntScreen screen = lnt_screen_new(model);
    g_autoptr(GArray) weighings = g_array_new(FALSE, FALSE, sizeof(LntWeighing));
    for (guint slot = 0, next = 0; slot < suite->tracks->len; slot++) {
        LntTrack *track = lnt_suite_track(suite, slot);
        if (next < tonight->n_noisy && tonight->noisy[next] == slot) {
            lnt_screen_look(&screen, model, track);
            next++;
        } else if (track->watched && model->now - track->run >= LNT_HORIZON) {
            track->watched = false; /* nothing more will be learned until it is measured */
            lnt_ledger_withdraw(suite, slot, LNT_VERDICT_SUSPECT);
        }
        if (!track->watched)
            continue;
        g_array_set_size(weighings, weighings->len + 1);
        LntWeighing *weighing = &g_array_index(weighings, LntWeighing, weighings->len - 1);
        weighing->slot = slot;
        lnt_evidence_weigh(weighing, model, track);
    }
    lnt_rates_update(model, (LntWeighing *)weighings->data, weighings->len);
    for (guint i = 0; i < weighings->len; i++) {
        LntWeighing *weighing = &g_array_index(weighings, LntWeighing, i);
        lnt_evidence_reweigh(weighing, model, lnt_suite_track(suite, weighing->slot));
        lnt_decide(suite, weighing, changes);
    }
}

void lnt_suite_judge(LntSuite *suite, GArray *changes)
{
    LntModel *model = &suite->model;
    g_auto(Tonight) tonight = {0};
    sort_out(suite, &tonight, changes);
    take_machine_out(suite, &tonight);
    model->n_runs += tonight.n_measured > 0;
    if (model->n_runs <= FIRST_RUNS && tonight.n_read >= LNT_LEAST_TESTS)
        lnt_calibrate(suite);

    weigh_and_decide(suite, &tonight, changes);
    lnt_upheaval_look(suite, changes);
    guint32 wait = CLAMP(model->n_runs / CALIBRATION_GROWTH, 1, LONGEST_WAIT);
    bool calibrates = tonight.n_noisy > 0 && model->n_runs - model->calibrated >= wait;
    for (guint i = 0; i < tonight.n_noisy; i++) {
        LntTrack *track = lnt_suite_track(suite, tonight.noisy[i]);
        lnt_newcomer_look(suite, tonight.noisy[i], changes);
        lnt_drift_follow(suite, tonight.noisy[i], changes);
        bool is_young = track->n_runs < YOUNG_POINTS && track->n_runs < model->n_runs;
        if (!calibrates && is_young && (track->n_runs < LNT_HORIZON || track->n_runs % 4 == 0))
            lnt_noise_refresh(model, track);
    }
    if (calibrates)
        lnt_calibrate(suite);
}

void lnt_decision_count(LntSuite *suite, LntPosition since, float size, int count)
{
    if (!lnt_model_remembers(&suite->model, since))
        return;
    LntNight *night = lnt_suite_night(suite, since);
    night->n_raised[size > 0] = (guint32)MAX(0, (int)night->n_raised[size > 0] + count);
    night->raised_cost += (float)count * size;
}
