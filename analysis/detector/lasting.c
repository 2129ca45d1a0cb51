
#include <math.h>

#include "analysis/detector/robust.h"
#include "analysis/detector/stages.h"

enum {
    LEAST_SIDE = LNT_HORIZON, /* runs to either side of a step that is found late */
    RETURN_COST = 2,          /* runs at the new level that one back at the old cancels */
    MOST_HIDDEN = 3, /* runs at neither level, to either side of a step, that may hide it */
};

/* A run is near a level within this many deviations, or this share of the step that led there. */
static const float NEAR_DEVIATIONS = 3.0F;
static const float NEAR_SHARE = 0.15F;
/* It stands at the new level, or is back at the old, if it has also come this share of the way. */
static const float HARDLY_ON_THE_WAY = 0.25F;
static const float MOST_OF_THE_WAY = 0.6F;
/* A level is as good as new if at most this share of the earlier runs stood there. */
static const float FAMILIAR = 0.08F;
/* At a familiar level, a stay must be this unlikely as a visit: there is a chance of one at every
 * run and for every processor of a pool. */
static const float LONG_VISIT = 1e-5F;
/* Standard errors of a step that is found late: many, as it is looked for at every run. */
static const float CLEAR = 5.0F;
/* It is a drift if the levels to its sides rise by this share of it, as a line's do by all of it.
 */
static const float SLOPING = 0.5F;

/* Two levels, and how far off a run may be and still be near one. */
typedef struct {
    float old, new, reach;
} Step;

static Step step_of(const LntPast *past, float old, float new)
{
    return (Step){old, new, lnt_max(NEAR_DEVIATIONS * past->noise, NEAR_SHARE * fabsf(new - old))};
}

static Step step_at(const LntPast *past, int first, int index)
{
    return step_of(past, lnt_past_level(past, first, index).cost,
                   lnt_past_level(past, index, past->count).cost);
}

static bool has_left_old(Step step, float value)
{
    return (value - step.old) / (step.new - step.old) > MOST_OF_THE_WAY;
}

static bool stands_at_new(Step step, float value)
{
    return has_left_old(step, value) && fabsf(value - step.new) < step.reach;
}

static bool is_back(Step step, float value)
{
    return (value - step.old) / (step.new - step.old) < HARDLY_ON_THE_WAY &&
           fabsf(value - step.old) < step.reach;
}

static bool is_near_neither(Step step, float value)
{
    return lnt_min(fabsf(value - step.old), fabsf(value - step.new)) > step.reach;
}

static bool is_rare(int visits, int runs)
{
    return visits <= 1 || (float)visits <= FAMILIAR * (float)runs;
}

/* The runs of a climb through `index`: they never fall back, and go where earlier ones rarely went.
 * 0 if there is none. */
static int count_climb(const LntPast *past, int first, int index, Step step)
{
    float sign = step.new > step.old ? 1 : -1, least = NEAR_DEVIATIONS * past->noise;
    while (index > first + 1 && sign * (past->value[index - 1] - step.old) > least)
        index--;
    for (int i = index + 1; i < past->count; i++) {
        if (sign * (past->value[i - 1] - past->value[i]) > least)
            return 0;
    }
    int visits = 0;
    for (int i = first; i < index; i++)
        visits += has_left_old(step, past->value[i]);
    return is_rare(visits, index - first) ? past->count - index : 0;
}

bool lnt_lasting_holds(const LntPast *past, int index, int runs)
{
    int first = lnt_past_start(past, index - 1), visits = 0, stays = 0, standing = 0;
    Step step = step_at(past, first, index);
    if (count_climb(past, first, index, step) > runs)
        return true;
    bool was_there = false;
    for (int i = first; i < index; i++) {
        bool is_there = stands_at_new(step, past->value[i]);
        visits += is_there;
        stays += is_there && was_there;
        was_there = is_there;
    }
    for (int i = index; i < past->count; i++)
        standing +=
            stands_at_new(step, past->value[i]) - RETURN_COST * is_back(step, past->value[i]);
    if (standing < runs)
        return false;
    if (is_rare(visits, index - first))
        return true;
    /* The chance of coming there, taken a standard error high, and of staying so long, which is
     * higher if visits come in spells. */
    float comes = ((float)visits + sqrtf((float)visits)) / (float)(index - first);
    float remains = lnt_max(comes, (float)stays / (float)(visits + 1));
    return comes * powf(remains, (float)standing - 1) <= LONG_VISIT;
}

/* The point from which the new level fits better than the old. */
static int find_start(const LntPast *past, int first, Step step)
{
    int best = first;
    float gain = 0, most = 0;
    for (int i = past->count - 1; i > first; i--) {
        gain += lnt_square(lnt_clip(past->value[i] - step.old, step.reach)) -
                lnt_square(lnt_clip(past->value[i] - step.new, step.reach));
        best = gain > most ? i : best;
        most = lnt_max(most, gain);
    }
    return best;
}

/* From the first half of some points to the second. */
static float rise_within(const LntPast *past, int first, int end)
{
    int middle = (first + end) / 2;
    return lnt_past_level(past, middle, end).cost - lnt_past_level(past, first, middle).cost;
}

/* The correlation of neighbouring runs around a step. The model's own counts the step in. */
static float persistence_of(const LntPast *past, int first, int index, Step step)
{
    float products = 0, squares = 0, last = 0;
    for (int i = first; i < past->count; i++) {
        float off = lnt_clip(past->value[i] - (i < index ? step.old : step.new), step.reach);
        products += off * last;
        squares += off * off;
        last = off;
    }
    return products > 0 ? products / squares : 0;
}

/* Takes away the marks of levels that were only assumed since the last finding, whose point it
 * returns. */
static int forget_assumed(LntPast *past)
{
    int first = past->count - 1;
    for (; first > 0 && past->mark[first] <= LNT_MARK_LIKELY; first--)
        past->mark[first] = LNT_MARK_NONE;
    return first;
}

void lnt_lasting_look(LntSuite *overall, GArray *changes)
{
    const LntModel *model = &overall->model;
    LntTrack *track = lnt_suite_track(overall, 0);
    if (track->run != model->now || track->n_points < 2 * LEAST_SIDE)
        return;
    LntPast past;
    lnt_past_read(&past, model, track);
    int first = forget_assumed(&past), newest = past.count - LEAST_SIDE;
    if (newest - first < LEAST_SIDE)
        return;
    Step guess = step_of(&past, lnt_past_level(&past, first, (first + past.count) / 2).cost,
                         lnt_past_level(&past, newest, past.count).cost);
    if (fabsf(guess.new - guess.old) < track->min_change)
        return;
    int index = find_start(&past, first, guess);
    if (index < first + LEAST_SIDE || index > newest ||
        !lnt_lasting_holds(&past, index, (past.count - index + 1) / 2))
        return;
    LntChange change = lnt_change_at(model, track, 0, &past, index);
    /* Noise that persists from run to run averages out more slowly. */
    float persistence = persistence_of(&past, first, index, step_at(&past, first, index));
    change.error *= sqrtf((1 + persistence) / (1 - persistence));
    float rise = rise_within(&past, first, index) + rise_within(&past, index, past.count);
    change.finding.figures.confidence = lnt_change_confidence(&change);
    if (fabsf(change.size) < lnt_max(track->min_change, CLEAR * change.error) ||
        rise / change.size > SLOPING || change.finding.figures.confidence < track->confidence)
        return;
    for (int i = first + 1; i < past.count; i++)
        lnt_past_mark(&past, track, i, i == index ? LNT_MARK_SETTLED : LNT_MARK_NONE);
    lnt_past_relevel(&past, track);
    lnt_drift_restart(track);
    g_array_append_val(changes, change);
}

bool lnt_lasting_bracket(const LntSuite *overall, LntChange *change)
{
    LntFinding *finding = &change->finding;
    LntPast past;
    lnt_past_read(&past, &overall->model, lnt_suite_track(overall, 0));
    int index = lnt_past_find(&past, finding->since);
    if (finding->flags & LNT_FLAG_DRIFT || index == 0 || index == past.count)
        return false;
    Step step = step_of(&past, change->level - change->size, change->level);
    int before = index - 1, after = index;
    while (before > MAX(0, index - 1 - MOST_HIDDEN) && past.mark[before] <= LNT_MARK_LIKELY &&
           is_near_neither(step, past.value[before]))
        before--;
    while (after < MIN(past.count - 1, index + MOST_HIDDEN) &&
           is_near_neither(step, past.value[after]))
        after++;
    finding->last_good = past.run[before];
    finding->since = past.run[after];
    for (int i = lnt_past_start(&past, before); i < after; i++) {
        if (has_left_old(step, past.value[i]))
            return true;
    }
    return false;
}
