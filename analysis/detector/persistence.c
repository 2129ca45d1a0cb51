/* Whether a move of a suite's mean persists.
 *
 * The machine moves all tests too. But each run on a busy machine is slow by a different amount,
 * and a pool of processors returns to levels that it has had. So what counts is how many runs stand
 * at the new level, and how rarely earlier runs stood there. A run far from both levels counts
 * neither way. */

#include <math.h>

#include "analysis/detector/robust.h"
#include "analysis/detector/stages.h"

enum {
    LEAST_SIDE = LNT_HORIZON, /* runs to either side of a step that is found late */
    RETURN_PENALTY = 2,       /* a run back at the old level cancels this many at the new */
    MOST_HIDDEN = 3, /* runs at neither level, to either side of a step, that may hide it */
};

/* A run is near a level within this many deviations, or this share of the step that led there. */
static const float NEAR_DEVIATIONS = 3.0F;
static const float NEAR_SHARE = 0.15F;
/* A run is back at the old level if it has also come less than the first share of the step, and at
 * the new level if it has come more than the second. */
static const float HARDLY_ON_THE_WAY = 0.25F;
static const float MOST_OF_THE_WAY = 0.6F;
/* A level counts as new if at most this share of the earlier runs stood there. */
static const float FAMILIAR = 0.08F;
/* At a level that is not new, a chance visit must be this unlikely to last as long. The bound is
 * strict because a visit can begin at every run, for every processor of a pool. */
static const float LONG_VISIT = 1e-5F;
/* The standard errors that a step needs to be found late. They are many, as it is tested for at
 * every run. */
static const float CLEAR = 5.0F;
/* It is a drift and not a step if the stretches to its sides together rise by this share of it. On
 * a straight line they rise by all of it. */
static const float SLOPING = 0.5F;

/* Two levels, and how far off a run may be and still be near one. */
typedef struct {
    float old, new, tolerance;
} Step;

static Step step_of(const LntWindow *window, float old, float new)
{
    return (Step){old, new,
                  lnt_max(NEAR_DEVIATIONS * window->noise, NEAR_SHARE * fabsf(new - old))};
}

static Step step_at(const LntWindow *window, int first, int index)
{
    return step_of(window, lnt_window_level(window, first, index).log_value,
                   lnt_window_level(window, index, window->count).log_value);
}

static bool has_left_old(Step step, float value)
{
    return (value - step.old) / (step.new - step.old) > MOST_OF_THE_WAY;
}

static bool stands_at_new(Step step, float value)
{
    return has_left_old(step, value) && fabsf(value - step.new) < step.tolerance;
}

static bool is_back(Step step, float value)
{
    return (value - step.old) / (step.new - step.old) < HARDLY_ON_THE_WAY &&
           fabsf(value - step.old) < step.tolerance;
}

static bool is_near_neither(Step step, float value)
{
    return lnt_min(fabsf(value - step.old), fabsf(value - step.new)) > step.tolerance;
}

static bool is_rare(int visits, int runs)
{
    return visits <= 1 || (float)visits <= FAMILIAR * (float)runs;
}

/* The length of a climb through `index`, or 0 if there is none. A climb never falls back, and
 * reaches values that earlier runs rarely had. */
static int count_climb(const LntWindow *window, int first, int index, Step step)
{
    float sign = step.new > step.old ? 1 : -1, least = NEAR_DEVIATIONS * window->noise;
    while (index > first + 1 && sign * (window->value[index - 1] - step.old) > least)
        index--;
    for (int i = index + 1; i < window->count; i++) {
        if (sign * (window->value[i - 1] - window->value[i]) > least)
            return 0;
    }
    int visits = 0;
    for (int i = first; i < index; i++)
        visits += has_left_old(step, window->value[i]);
    return is_rare(visits, index - first) ? window->count - index : 0;
}

bool lnt_persistence_holds(const LntWindow *window, int index, int runs)
{
    int first = lnt_window_start(window, index - 1), visits = 0, stays = 0, standing = 0;
    Step step = step_at(window, first, index);
    if (count_climb(window, first, index, step) > runs)
        return true;
    bool was_there = false;
    for (int i = first; i < index; i++) {
        bool is_there = stands_at_new(step, window->value[i]);
        visits += is_there;
        stays += is_there && was_there;
        was_there = is_there;
    }
    for (int i = index; i < window->count; i++)
        standing += stands_at_new(step, window->value[i]) -
                    RETURN_PENALTY * is_back(step, window->value[i]);
    if (standing < runs)
        return false;
    if (is_rare(visits, index - first))
        return true;
    /* `comes` is the chance that a run is at this level, plus one standard error. `remains` is the
     * chance that the next run stays there, which is higher if visits come in spells. */
    float comes = ((float)visits + sqrtf((float)visits)) / (float)(index - first);
    float remains = lnt_max(comes, (float)stays / (float)(visits + 1));
    return comes * powf(remains, (float)standing - 1) <= LONG_VISIT;
}

/* The point from which the new level fits better than the old. */
static int find_start(const LntWindow *window, int first, Step step)
{
    int best = first;
    float gain = 0, most = 0;
    for (int i = window->count - 1; i > first; i--) {
        gain += lnt_square(lnt_clip(window->value[i] - step.old, step.tolerance)) -
                lnt_square(lnt_clip(window->value[i] - step.new, step.tolerance));
        best = gain > most ? i : best;
        most = lnt_max(most, gain);
    }
    return best;
}

/* The change of level from the first half of some points to the second. */
static float rise_within(const LntWindow *window, int first, int end)
{
    int half = (first + end) / 2;
    return lnt_window_level(window, half, end).log_value -
           lnt_window_level(window, first, half).log_value;
}

/* The autocorrelation of the residuals around a step. The suite's own estimate is of no use here,
 * since the step inflates it. */
static float autocorrelation_of(const LntWindow *window, int first, int index, Step step)
{
    float products = 0, squares = 0, last = 0;
    for (int i = first; i < window->count; i++) {
        float off = lnt_clip(window->value[i] - (i < index ? step.old : step.new), step.tolerance);
        products += off * last;
        squares += off * off;
        last = off;
    }
    return products > 0 ? products / squares : 0;
}

/* Removes from the window the levels that were assumed but not reported since the last finding.
 * Returns the point of that finding. */
static int forget_assumed(LntWindow *window)
{
    int first = window->count - 1;
    for (; first > 0 && window->mark[first] <= LNT_MARK_LIKELY; first--)
        window->mark[first] = LNT_MARK_NONE;
    return first;
}

void lnt_persistence_detect(LntSuite *suite_mean, GArray *changes)
{
    const LntSuiteState *state = &suite_mean->state;
    LntTrack *track = lnt_suite_track(suite_mean, 0);
    if (track->run != state->now || track->n_points < 2 * LEAST_SIDE)
        return;
    LntWindow window;
    lnt_window_read(&window, state, track);
    int first = forget_assumed(&window), newest = window.count - LEAST_SIDE;
    if (newest - first < LEAST_SIDE)
        return;
    Step guess =
        step_of(&window, lnt_window_level(&window, first, (first + window.count) / 2).log_value,
                lnt_window_level(&window, newest, window.count).log_value);
    if (fabsf(guess.new - guess.old) < track->min_change)
        return;
    int index = find_start(&window, first, guess);
    if (index < first + LEAST_SIDE || index > newest ||
        !lnt_persistence_holds(&window, index, (window.count - index + 1) / 2))
        return;
    LntChange change = lnt_change_at(state, track, 0, &window, index);
    /* Autocorrelated noise averages out more slowly. */
    float autocorrelation =
        autocorrelation_of(&window, first, index, step_at(&window, first, index));
    change.error *= sqrtf((1 + autocorrelation) / (1 - autocorrelation));
    float rise = rise_within(&window, first, index) + rise_within(&window, index, window.count);
    change.finding.figures.confidence = lnt_change_confidence(&change);
    if (fabsf(change.size) < lnt_max(track->min_change, CLEAR * change.error) ||
        rise / change.size > SLOPING || change.finding.figures.confidence < track->confidence)
        return;
    for (int i = first + 1; i < window.count; i++)
        lnt_window_mark(&window, track, i, i == index ? LNT_MARK_FINAL : LNT_MARK_NONE);
    lnt_window_relevel(&window, track);
    lnt_drift_restart(track);
    g_array_append_val(changes, change);
}

bool lnt_persistence_bracket(const LntSuite *suite_mean, LntChange *change)
{
    LntFinding *finding = &change->finding;
    LntWindow window;
    lnt_window_read(&window, &suite_mean->state, lnt_suite_track(suite_mean, 0));
    int index = lnt_window_find(&window, finding->since);
    if (finding->flags & LNT_FLAG_DRIFT || index == 0 || index == window.count)
        return false;
    Step step = step_of(&window, change->level - change->size, change->level);
    int before = index - 1, after = index;
    while (before > MAX(0, index - 1 - MOST_HIDDEN) && window.mark[before] <= LNT_MARK_LIKELY &&
           is_near_neither(step, window.value[before]))
        before--;
    while (after < MIN(window.count - 1, index + MOST_HIDDEN) &&
           is_near_neither(step, window.value[after]))
        after++;
    finding->last_good = window.run[before];
    finding->since = window.run[after];
    for (int i = lnt_window_start(&window, before); i < after; i++) {
        if (has_left_old(step, window.value[i]))
            return true;
    }
    return false;
}
