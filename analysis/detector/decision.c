/* From the posterior of a series to a finding, a suspect or nothing. */
#include <math.h>

#include "analysis/detector/robust.h"
#include "analysis/detector/stages.h"
#include "analysis/stats/statistics.h"

/* Runs to either side of the likeliest start whose probability counts for the same change. */
enum { NEIGHBOURS = 3 };
/* A finding older than this is not withdrawn, as the runs before it are about to leave the
 * horizon. */
enum { OLDEST_RECHECKED = LNT_HORIZON - 3 };
/* The runs to wait before reporting a shift of an unchanged binary, or one that rests on a series'
 * very first run. */
enum { PATIENCE = 3 };
/* The runs that must stand at a new level of the whole suite, for a suspect and for a finding. */
enum { MEAN_SUSPECT_RUNS = 2, MEAN_RUNS = 3 };

/* The probability at which a change is reported, by its age in runs. At first it must be nearly
 * sure, since waiting is cheap. At its fourth run only the `confidence` setting applies. After that
 * it must again be nearly sure. */
static const float NEEDED_AT_ONCE = 0.9F;
static const float NEEDED_AFTER_ONE = 0.93F;
static const float NEEDED_AFTER_TWO = 0.85F;
static const float NEEDED_LATE = 0.9F;
/* What a shift of the whole suite, or of an unchanged binary, needs at any age. */
static const float NEEDED_IF_UNUSUAL = 0.97F;
/* The probability at which a change is a suspect. In its first run a rerun is cheap, so little is
 * needed: less if its prior is at least EVENTFUL, and least if tests are being skipped, as no later
 * run will tell. In later runs it needs more to stay listed. */
static const float SUSPECT_AT_ONCE = 0.1F;
static const float SUSPECT_FAINT = 0.02F;
static const float SUSPECT_IF_SKIPPING = 0.006F;
static const float EVENTFUL = 0.03F;
static const float SUSPECT_LATER = 0.35F;
/* The faintest are worth a rerun only if a change this large is within a standard error. */
static const float SIZEABLE = 0.08F;
/* A reported change whose probability falls below this was an outlier. */
static const float WITHDRAWN_BELOW = 0.3F;
/* Pooled samples are not independent, so their p-value cannot prove a change. But if there are
 * enough of them to reach DECISIVE_P, a p-value above CONTRARY_P says that the change rests on a
 * few odd samples. */
static const double DECISIVE_P = 0.01;
static const double CONTRARY_P = 0.3;
/* With the noise raised by this many of its standard errors, a change must keep this probability.
 */
static const float NOISE_ERRORS = 3.0F;
static const float STILL_POSSIBLE = 0.03F;
/* Above this probability a new level is assumed, though nothing is reported. */
static const float LIKELY = 0.5F;
/* A series stays under watch while this much probability is undecided. */
static const float WORTH_WATCHING = 0.03F;
/* The shift of an unchanged binary that is reported, in multiples of min_change. */
static const float ENVIRONMENT_SIZE = 3.0F;
/* The suite has shifted if the machine's part moved by this many of its usual moves. */
static const float SUITE_SHIFT = 4.0F;

static const LntMark MARK_OF[] = {LNT_MARK_BETTER, LNT_MARK_WORSE};
static const LntVerdict VERDICT_OF[] = {LNT_VERDICT_IMPROVED, LNT_VERDICT_REGRESSED};

typedef struct {
    LntSuite *suite;
    LntTrack *track;
    LntPosterior *posterior;
    LntWindow *window;
} Context;

static bool is_reported(const LntPosterior *posterior, int j)
{
    return posterior->window.mark[posterior->first + j] > LNT_MARK_LIKELY;
}

static int n_tested(const LntPosterior *posterior)
{
    return posterior->window.count - posterior->first;
}

/* Takes up to one jump's probability from the points around `centre`, nearest first, so that what
 * is left is evidence of further changes. Returns how much was taken. */
static float claim(LntPosterior *posterior, float *jumps, int centre)
{
    float wanted = 1;
    for (int step = 0; step <= 2 * NEIGHBOURS; step++) {
        int j = centre + (step % 2 ? -(step + 1) / 2 : step / 2);
        if (j < 0 || j >= n_tested(posterior) || (j != centre && is_reported(posterior, j)))
            continue;
        float taken = lnt_min(wanted, jumps[j]);
        jumps[j] -= taken;
        wanted -= taken;
    }
    return 1 - wanted;
}

/* Moves a reported change to its likeliest start, or withdraws it if it was an outlier after all.
 * Returns the probability that it is not real. */
static float recheck(const Context *self, int j)
{
    LntPosterior *posterior = self->posterior;
    bool worse = self->window->mark[posterior->first + j] == LNT_MARK_WORSE;
    float *jumps = posterior->jump[worse];
    int best = j;
    for (int other = MAX(0, j - NEIGHBOURS); other < MIN(n_tested(posterior), j + NEIGHBOURS + 1);
         other++)
        best = !is_reported(posterior, other) && jumps[other] > jumps[best] ? other : best;
    lnt_window_mark(self->window, self->track, posterior->first + j, LNT_MARK_NONE);
    float probability = claim(posterior, jumps, best);
    if (probability >= WITHDRAWN_BELOW || n_tested(posterior) - 1 - j > OLDEST_RECHECKED) {
        lnt_window_mark(self->window, self->track, posterior->first + best, MARK_OF[worse]);
        return 1 - probability;
    }
    const LntReportedChange *entry =
        lnt_open_findings_newest(self->suite, posterior->slot, VERDICT_OF[worse]);
    if (entry && entry->finding.raised >= self->window->run[posterior->first + j]) {
        lnt_suite_count_change(self->suite, entry->finding.since, entry->size, -1);
        self->track->withdrawn_run[worse] = entry->finding.raised;
        lnt_open_findings_withdraw(self->suite, posterior->slot, VERDICT_OF[worse]);
    }
    lnt_drift_restart(self->track);
    return 0;
}

static float recheck_all(const Context *self)
{
    int reported[LNT_HORIZON], count = 0;
    for (int i = self->posterior->first; i < self->window->count; i++) {
        if (self->window->mark[i] == LNT_MARK_LIKELY)
            lnt_window_mark(self->window, self->track, i, LNT_MARK_NONE);
        else if (self->window->mark[i] == LNT_MARK_WORSE ||
                 self->window->mark[i] == LNT_MARK_BETTER)
            reported[count++] = i - self->posterior->first;
    }
    float undecided = 0;
    for (int i = 0; i < count; i++)
        undecided += recheck(self, reported[i]);
    return undecided;
}

LntChangePoint lnt_decision_candidate(const LntPosterior *posterior, LntJump kind)
{
    const float *jumps = posterior->jump[kind];
    int count = n_tested(posterior), best = -1;
    for (int j = 0; j < count; j++) {
        if (!is_reported(posterior, j) && jumps[j] > (best < 0 ? 0 : jumps[best]))
            best = j;
    }
    if (best < 0)
        return (LntChangePoint){-1, 0};
    float sum = 0;
    for (int j = best; j >= MAX(0, best - NEIGHBOURS) && !is_reported(posterior, j); j--)
        sum += jumps[j];
    for (int j = best + 1; j < MIN(count, best + NEIGHBOURS + 1) && !is_reported(posterior, j); j++)
        sum += jumps[j];
    return (LntChangePoint){posterior->first + best, lnt_min(sum, 1)};
}

static int age_of(const Context *self, LntChangePoint candidate)
{
    return self->window->count - 1 - candidate.index;
}

float lnt_decision_needed(const LntTrack *track, int age)
{
    const float by_age[] = {NEEDED_AT_ONCE, NEEDED_AFTER_ONE, NEEDED_AFTER_TWO, 0, NEEDED_LATE};
    return lnt_max(by_age[MIN(age, (int)G_N_ELEMENTS(by_age) - 1)], track->confidence);
}

/* Whether to assume a new level without reporting it. For a suite's mean the level must also
 * persist, or the end of a busy spell of the machine would look like a change. */
static bool is_likely(const Context *self, LntChangePoint candidate)
{
    return candidate.probability > LIKELY &&
           (!self->suite->state.is_suite_mean ||
            lnt_persistence_holds(self->window, candidate.index, MEAN_RUNS));
}

static bool is_sure(const Context *self, LntChangePoint candidate)
{
    int age = age_of(self, candidate);
    float needed = lnt_decision_needed(self->track, age);
    if (self->suite->state.is_suite_mean)
        return candidate.probability >= lnt_max(needed, NEEDED_IF_UNUSUAL) &&
               lnt_persistence_holds(self->window, candidate.index, MEAN_RUNS);
    /* A series' very first run may have been an outlier, with cold caches, so wait before trusting
     * it. */
    return candidate.probability >= needed &&
           (self->track->n_runs - (guint32)age > 2 || age >= PATIENCE);
}

/* Whether the series only seems to move because the rest of the suite did and it did not. */
static bool only_stood_still(const Context *self, int index)
{
    const LntWindow *window = self->window;
    int first = lnt_window_start(window, index - 1), end = lnt_window_end(window, index);
    float shift = lnt_medianf(window->machine + index, end - index) -
                  lnt_medianf(window->machine + first, index - first);
    float usual = self->suite->state.usual_move;
    if (usual == 0 || fabsf(shift) < SUITE_SHIFT * usual)
        return false;
    float size = lnt_window_level(window, index, end).log_value -
                 lnt_window_level(window, first, index).log_value;
    return fabsf(size + shift) < fabsf(size) / 4;
}

static LntChange change_of(const Context *self, LntChangePoint candidate)
{
    LntChange change = lnt_change_at(&self->suite->state, self->track, self->posterior->slot,
                                     self->window, candidate.index);
    change.finding.figures.confidence = candidate.probability;
    return change;
}

static bool matters(const Context *self, const LntChange *change, LntJump kind)
{
    return change->finding.verdict == VERDICT_OF[kind] &&
           !(fabs(change->finding.figures.change) < self->track->min_change);
}

/* Among thousands of series, some have by chance shown far less noise than they have. */
static bool survives_more_noise(const Context *self, LntJump kind)
{
    LntTrack noisier = *self->track;
    noisier.noise *= expf(NOISE_ERRORS * sqrtf(noisier.log_noise_variance));
    LntPosterior posterior;
    lnt_posterior_compute(&posterior, &self->suite->state, &noisier);
    return lnt_decision_candidate(&posterior, kind).probability >= STILL_POSSIBLE;
}

static bool try_to_raise(const Context *self, LntChangePoint candidate, LntJump kind,
                         GArray *changes)
{
    if (!is_sure(self, candidate))
        return false;
    LntChange change = change_of(self, candidate);
    if (!matters(self, &change, kind))
        return false;
    if (change.finding.figures.p_value > CONTRARY_P &&
        lnt_ranks_least_p(change.finding.n_before, change.finding.n_after) < DECISIVE_P)
        return false;
    if (!survives_more_noise(self, kind))
        return false;
    /* A finding that was withdrawn and holds again keeps its old date, so it is not raised
     * twice. */
    if (change.finding.since <= self->track->withdrawn_run[kind])
        change.finding.raised = self->track->withdrawn_run[kind];
    bool drifts = lnt_drift_explains(self->track, self->window, candidate.index, change.size);
    change.finding.flags |= drifts ? LNT_FLAG_DRIFT : 0;
    lnt_window_mark(self->window, self->track, candidate.index,
                    drifts ? LNT_MARK_FINAL : MARK_OF[kind]);
    lnt_drift_restart(self->track);
    lnt_suite_count_change(self->suite, change.finding.since, change.size, 1);
    g_array_append_val(changes, change);
    return true;
}

static void suspect(const Context *self, LntChange change, GArray *changes)
{
    if (change.finding.since > self->track->suspected_run)
        self->track->suspected_run = change.finding.raised;
    change.finding.raised = self->track->suspected_run;
    change.finding.verdict = LNT_VERDICT_SUSPECT;
    self->track->watched = true; /* so that the next run looks again, and may drop it */
    g_array_append_val(changes, change);
}

static bool try_to_suspect(const Context *self, LntChangePoint candidate, LntJump kind,
                           GArray *changes)
{
    if (candidate.probability < SUSPECT_FAINT)
        return false;
    bool is_new = self->window->run[candidate.index] == self->suite->state.now;
    bool eventful = self->posterior->chance[candidate.index - self->posterior->first] >= EVENTFUL;
    float needed = !is_new ? SUSPECT_LATER : eventful ? SUSPECT_FAINT : SUSPECT_AT_ONCE;
    /* A move of a suite's mean that only one run shows is left to suite_mean.c. */
    if (candidate.probability < needed ||
        (self->suite->state.is_suite_mean &&
         !lnt_persistence_holds(self->window, candidate.index, MEAN_SUSPECT_RUNS)))
        return false;
    LntChange change = change_of(self, candidate);
    if (!matters(self, &change, kind))
        return false;
    suspect(self, change, changes);
    return true;
}

/* Where tests are skipped, the series may not be measured again. So it is a suspect unless this run
 * rules out a sizeable change. */
static void suspect_before_skipping(const Context *self, GArray *changes)
{
    const LntPosterior *posterior = self->posterior;
    int j = n_tested(posterior) - 1;
    float probability = posterior->jump[LNT_JUMP_BETTER][j] + posterior->jump[LNT_JUMP_WORSE][j];
    if (self->track->run != self->suite->state.now || is_reported(posterior, j) ||
        probability < SUSPECT_IF_SKIPPING)
        return;
    LntChange change = change_of(self, (LntChangePoint){self->window->count - 1, probability});
    if (fabsf(change.size) + change.error > SIZEABLE)
        suspect(self, change, changes);
}

static void try_environment(const Context *self, LntChangePoint candidate, GArray *changes)
{
    if (candidate.probability < NEEDED_IF_UNUSUAL || age_of(self, candidate) < PATIENCE ||
        self->window->cause[candidate.index] != LNT_CAUSE_NONE)
        return;
    LntChange change = change_of(self, candidate);
    lnt_window_mark(self->window, self->track, candidate.index, LNT_MARK_FINAL);
    lnt_drift_restart(self->track);
    change.finding.verdict = LNT_VERDICT_ENVIRONMENT;
    if (fabsf(change.size) >= ENVIRONMENT_SIZE * self->track->min_change)
        g_array_append_val(changes, change);
}

void lnt_decide(LntSuite *suite, LntPosterior *posterior, GArray *changes)
{
    const Context self = {suite, lnt_suite_track(suite, posterior->slot), posterior,
                          &posterior->window};
    float undecided = recheck_all(&self);
    LntChangePoint candidates[LNT_JUMPS];
    bool stood_still = false;
    for (LntJump kind = 0; kind < LNT_JUMPS; kind++)
        candidates[kind] = lnt_decision_candidate(posterior, kind);
    for (LntJump kind = 0; kind < LNT_JUMPS; kind++) {
        undecided += candidates[kind].probability;
        if (is_likely(&self, candidates[kind]))
            lnt_window_mark(self.window, self.track, candidates[kind].index, LNT_MARK_LIKELY);
    }
    for (LntJump kind = 0; kind < LNT_JUMPS; kind++) {
        LntChangePoint *candidate = &candidates[kind];
        if (candidate->probability < SUSPECT_FAINT)
            continue;
        if (only_stood_still(&self, candidate->index)) {
            stood_still = true;
            lnt_drift_restart(self.track);
            candidate->probability = 0;
        } else if (kind == LNT_JUMP_OTHER) {
            try_environment(&self, *candidate, changes);
        } else if (try_to_raise(&self, *candidate, kind, changes)) {
            candidate->probability = 0;
        }
    }
    self.track->watched = undecided > WORTH_WATCHING;
    LntJump likelier =
        candidates[LNT_JUMP_WORSE].probability > candidates[LNT_JUMP_BETTER].probability;
    lnt_open_findings_withdraw(suite, posterior->slot, LNT_VERDICT_SUSPECT);
    if (!try_to_suspect(&self, candidates[likelier], likelier, changes) && !stood_still &&
        lnt_state_is_skipping(&suite->state))
        suspect_before_skipping(&self, changes);

    lnt_window_relevel(self.window, self.track);
    if (self.window->mark[self.window->count - 1] != LNT_MARK_NONE)
        self.track->fast_sum = self.track->slow_sum = 0;
}
