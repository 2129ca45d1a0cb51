#include <math.h>

#include "analysis/detector/robust.h"
#include "analysis/detector/stages.h"
#include "analysis/stats/statistics.h"

/* Runs to either side of the likeliest start whose probability counts for the same change. */
enum { NEIGHBOURS = 3 };
/* An older finding is not reviewed: the runs before it are about to leave the horizon. */
enum { OLDEST_REVIEWED = LNT_HORIZON - 3 };
/* The runs that an unusual shift must outlast. */
enum { PATIENCE = 3 };
/* The runs that must stand at a new level of the whole suite, for a suspect and for a finding. */
enum { OVERALL_SUSPECT_RUNS = 2, OVERALL_RUNS = 3 };

/* The probability that a change needs, by its age in runs. While waiting is cheap it must be
 * nearly sure; at its fourth run it is decided; and old news must again be surer. */
static const float NEEDED_AT_ONCE = 0.9F;
static const float NEEDED_AFTER_ONE = 0.93F;
static const float NEEDED_AFTER_TWO = 0.85F;
static const float NEEDED_LATE = 0.9F;
/* What a shift of the whole suite, or of an unchanged binary, needs at any age. */
static const float NEEDED_IF_UNUSUAL = 0.97F;
/* A suspect is cheap to settle on its own night, and on a night when changes are expected even a
 * faint one is worth it; more so where tests are skipped, as no later night will tell. After that
 * it must gain to stay listed. */
static const float SUSPECT_AT_ONCE = 0.1F;
static const float SUSPECT_FAINT = 0.02F;
static const float SUSPECT_IF_SKIPPING = 0.006F;
static const float EVENTFUL = 0.03F;
static const float SUSPECT_LATER = 0.35F;
/* The faintest are worth a rerun only if a change this large is within a standard error. */
static const float SIZEABLE = 0.08F;
/* A reported change whose probability falls below this was an outlier. */
static const float WITHDRAWN_BELOW = 0.3F;
/* Pooled samples are not independent, so their p-value proves nothing. But where they are enough to
 * reach DECISIVE_P, one above CONTRARY_P says that the change rests on a few odd samples. */
static const double DECISIVE_P = 0.01;
static const double CONTRARY_P = 0.3;
/* With the noise raised by this many of its standard errors, a change must keep this probability.
 */
static const float DOUBT_DEVIATIONS = 3.0F;
static const float STILL_POSSIBLE = 0.03F;
/* Above this probability a new level is assumed, though nothing is reported. */
static const float LIKELY = 0.5F;
/* A series stays under watch while this much probability is undecided. */
static const float WORTH_WATCHING = 0.03F;
/* The shift of an unchanged binary that is worth a note, in smallest changes. */
static const float ENVIRONMENT_SIZE = 3.0F;
/* The suite has shifted if the machine's part moved by this many of its usual moves. */
static const float SUITE_SHIFT = 4.0F;

static const LntMark MARK_OF[] = {LNT_MARK_BETTER, LNT_MARK_WORSE};
static const LntVerdict VERDICT_OF[] = {LNT_VERDICT_IMPROVED, LNT_VERDICT_REGRESSED};

typedef struct {
    LntSuite *suite;
    LntTrack *track;
    LntWeighing *weighing;
    LntPast *past;
} Case;

static bool is_reported(const LntWeighing *weighing, int j)
{
    return weighing->past.mark[weighing->first + j] > LNT_MARK_LIKELY;
}

static int n_weighed(const LntWeighing *weighing)
{
    return weighing->past.count - weighing->first;
}

/* Takes a whole jump's probability from the points around `centre`, nearest first, so that what is
 * left speaks of further changes. Returns how much there was. */
static float claim(LntWeighing *weighing, float *jumps, int centre)
{
    float wanted = 1;
    for (int step = 0; step <= 2 * NEIGHBOURS; step++) {
        int j = centre + (step % 2 ? -(step + 1) / 2 : step / 2);
        if (j < 0 || j >= n_weighed(weighing) || (j != centre && is_reported(weighing, j)))
            continue;
        float taken = lnt_min(wanted, jumps[j]);
        jumps[j] -= taken;
        wanted -= taken;
    }
    return 1 - wanted;
}

/* Moves a reported change to its likeliest start, or withdraws it if it was an outlier after all.
 * Returns the probability that it is not real. */
static float review(const Case *self, int j)
{
    LntWeighing *weighing = self->weighing;
    bool worse = self->past->mark[weighing->first + j] == LNT_MARK_WORSE;
    float *jumps = weighing->jump[worse];
    int best = j;
    for (int other = MAX(0, j - NEIGHBOURS); other < MIN(n_weighed(weighing), j + NEIGHBOURS + 1);
         other++)
        best = !is_reported(weighing, other) && jumps[other] > jumps[best] ? other : best;
    lnt_past_mark(self->past, self->track, weighing->first + j, LNT_MARK_NONE);
    float probability = claim(weighing, jumps, best);
    if (probability >= WITHDRAWN_BELOW || n_weighed(weighing) - 1 - j > OLDEST_REVIEWED) {
        lnt_past_mark(self->past, self->track, weighing->first + best, MARK_OF[worse]);
        return 1 - probability;
    }
    const LntRecord *record = lnt_ledger_newest(self->suite, weighing->slot, VERDICT_OF[worse]);
    if (record && record->finding.raised >= self->past->run[weighing->first + j]) {
        lnt_decision_count(self->suite, record->finding.since, record->size, -1);
        self->track->withdrawn_run[worse] = record->finding.raised;
        lnt_ledger_withdraw(self->suite, weighing->slot, VERDICT_OF[worse]);
    }
    lnt_drift_restart(self->track);
    return 0;
}

static float review_all(const Case *self)
{
    int reported[LNT_HORIZON], count = 0;
    for (int i = self->weighing->first; i < self->past->count; i++) {
        if (self->past->mark[i] == LNT_MARK_LIKELY)
            lnt_past_mark(self->past, self->track, i, LNT_MARK_NONE);
        else if (self->past->mark[i] == LNT_MARK_WORSE || self->past->mark[i] == LNT_MARK_BETTER)
            reported[count++] = i - self->weighing->first;
    }
    float doubt = 0;
    for (int i = 0; i < count; i++)
        doubt += review(self, reported[i]);
    return doubt;
}

LntCandidate lnt_decision_candidate(const LntWeighing *weighing, LntJump kind)
{
    const float *jumps = weighing->jump[kind];
    int count = n_weighed(weighing), best = -1;
    for (int j = 0; j < count; j++) {
        if (!is_reported(weighing, j) && jumps[j] > (best < 0 ? 0 : jumps[best]))
            best = j;
    }
    if (best < 0)
        return (LntCandidate){-1, 0};
    float sum = 0;
    for (int j = best; j >= MAX(0, best - NEIGHBOURS) && !is_reported(weighing, j); j--)
        sum += jumps[j];
    for (int j = best + 1; j < MIN(count, best + NEIGHBOURS + 1) && !is_reported(weighing, j); j++)
        sum += jumps[j];
    return (LntCandidate){weighing->first + best, lnt_min(sum, 1)};
}

static int age_of(const Case *self, LntCandidate candidate)
{
    return self->past->count - 1 - candidate.index;
}

float lnt_decision_needed(const LntTrack *track, int age)
{
    const float by_age[] = {NEEDED_AT_ONCE, NEEDED_AFTER_ONE, NEEDED_AFTER_TWO, 0, NEEDED_LATE};
    return lnt_max(by_age[MIN(age, (int)G_N_ELEMENTS(by_age) - 1)], track->confidence);
}

/* A level of the whole suite that was assumed during a busy spell would make its end a change. */
static bool is_likely(const Case *self, LntCandidate candidate)
{
    return candidate.probability > LIKELY &&
           (!self->suite->model.is_overall ||
            lnt_lasting_holds(self->past, candidate.index, OVERALL_RUNS));
}

static bool is_sure(const Case *self, LntCandidate candidate)
{
    int age = age_of(self, candidate);
    float needed = lnt_decision_needed(self->track, age);
    if (self->suite->model.is_overall)
        return candidate.probability >= lnt_max(needed, NEEDED_IF_UNUSUAL) &&
               lnt_lasting_holds(self->past, candidate.index, OVERALL_RUNS);
    /* The very first run may have been the odd one, with cold caches. */
    return candidate.probability >= needed &&
           (self->track->n_runs - (guint32)age > 2 || age >= PATIENCE);
}

/* Whether the series only seems to move because the rest of the suite did and it did not. */
static bool only_stood_still(const Case *self, int index)
{
    const LntPast *past = self->past;
    int first = lnt_past_start(past, index - 1), end = lnt_past_end(past, index);
    float shift = lnt_middle(past->machine + index, end - index) -
                  lnt_middle(past->machine + first, index - first);
    float usual = self->suite->model.usual_move;
    if (usual == 0 || fabsf(shift) < SUITE_SHIFT * usual)
        return false;
    float size = lnt_past_level(past, index, end).cost - lnt_past_level(past, first, index).cost;
    return fabsf(size + shift) < fabsf(size) / 4;
}

static LntChange change_of(const Case *self, LntCandidate candidate)
{
    LntChange change = lnt_change_at(&self->suite->model, self->track, self->weighing->slot,
                                     self->past, candidate.index);
    change.finding.figures.confidence = candidate.probability;
    return change;
}

static bool matters(const Case *self, const LntChange *change, LntJump kind)
{
    return change->finding.verdict == VERDICT_OF[kind] &&
           !(fabs(change->finding.figures.change) < self->track->min_change);
}

/* Among thousands of series, some have by chance shown far less noise than they have. */
static bool survives_more_noise(const Case *self, LntJump kind)
{
    LntTrack noisier = *self->track;
    noisier.noise *= expf(DOUBT_DEVIATIONS * sqrtf(noisier.noise_doubt));
    LntWeighing weighing;
    lnt_evidence_weigh(&weighing, &self->suite->model, &noisier);
    return lnt_decision_candidate(&weighing, kind).probability >= STILL_POSSIBLE;
}

static bool try_to_raise(const Case *self, LntCandidate candidate, LntJump kind, GArray *changes)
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
    /* One that was withdrawn and now stands again is no news. */
    if (change.finding.since <= self->track->withdrawn_run[kind])
        change.finding.raised = self->track->withdrawn_run[kind];
    bool drifts = lnt_drift_explains(self->track, self->past, candidate.index, change.size);
    change.finding.flags |= drifts ? LNT_FLAG_DRIFT : 0;
    lnt_past_mark(self->past, self->track, candidate.index,
                  drifts ? LNT_MARK_SETTLED : MARK_OF[kind]);
    lnt_drift_restart(self->track);
    lnt_decision_count(self->suite, change.finding.since, change.size, 1);
    g_array_append_val(changes, change);
    return true;
}

static void suspect(const Case *self, LntChange change, GArray *changes)
{
    if (change.finding.since > self->track->suspected_run)
        self->track->suspected_run = change.finding.raised;
    change.finding.raised = self->track->suspected_run;
    change.finding.verdict = LNT_VERDICT_SUSPECT;
    self->track->watched = true; /* so that the next run looks again, and may drop it */
    g_array_append_val(changes, change);
}

static bool try_to_suspect(const Case *self, LntCandidate candidate, LntJump kind, GArray *changes)
{
    if (candidate.probability < SUSPECT_FAINT)
        return false;
    bool is_new = self->past->run[candidate.index] == self->suite->model.now;
    bool eventful = self->weighing->chance[candidate.index - self->weighing->first] >= EVENTFUL;
    float needed = !is_new ? SUSPECT_LATER : eventful ? SUSPECT_FAINT : SUSPECT_AT_ONCE;
    /* The own night of a whole suite is left to overall.c. */
    if (candidate.probability < needed ||
        (self->suite->model.is_overall &&
         !lnt_lasting_holds(self->past, candidate.index, OVERALL_SUSPECT_RUNS)))
        return false;
    LntChange change = change_of(self, candidate);
    if (!matters(self, &change, kind))
        return false;
    suspect(self, change, changes);
    return true;
}

/* Where tests are skipped no later night will tell, so a series is a suspect unless tonight clears
 * it of a sizeable change. */
static void take_a_last_look(const Case *self, GArray *changes)
{
    const LntWeighing *weighing = self->weighing;
    int j = n_weighed(weighing) - 1;
    float probability = weighing->jump[LNT_JUMP_BETTER][j] + weighing->jump[LNT_JUMP_WORSE][j];
    if (self->track->run != self->suite->model.now || is_reported(weighing, j) ||
        probability < SUSPECT_IF_SKIPPING)
        return;
    LntChange change = change_of(self, (LntCandidate){self->past->count - 1, probability});
    if (fabsf(change.size) + change.error > SIZEABLE)
        suspect(self, change, changes);
}

static void try_environment(const Case *self, LntCandidate candidate, GArray *changes)
{
    if (candidate.probability < NEEDED_IF_UNUSUAL || age_of(self, candidate) < PATIENCE ||
        self->past->cause[candidate.index] != LNT_CAUSE_NONE)
        return;
    LntChange change = change_of(self, candidate);
    lnt_past_mark(self->past, self->track, candidate.index, LNT_MARK_SETTLED);
    lnt_drift_restart(self->track);
    change.finding.verdict = LNT_VERDICT_ENVIRONMENT;
    if (fabsf(change.size) >= ENVIRONMENT_SIZE * self->track->min_change)
        g_array_append_val(changes, change);
}

void lnt_decide(LntSuite *suite, LntWeighing *weighing, GArray *changes)
{
    const Case self = {suite, lnt_suite_track(suite, weighing->slot), weighing, &weighing->past};
    float undecided = review_all(&self);
    LntCandidate candidates[LNT_JUMPS];
    bool stood_still = false;
    for (LntJump kind = 0; kind < LNT_JUMPS; kind++)
        candidates[kind] = lnt_decision_candidate(weighing, kind);
    for (LntJump kind = 0; kind < LNT_JUMPS; kind++) {
        undecided += candidates[kind].probability;
        if (is_likely(&self, candidates[kind]))
            lnt_past_mark(self.past, self.track, candidates[kind].index, LNT_MARK_LIKELY);
    }
    for (LntJump kind = 0; kind < LNT_JUMPS; kind++) {
        LntCandidate *candidate = &candidates[kind];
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
    lnt_ledger_withdraw(suite, weighing->slot, LNT_VERDICT_SUSPECT);
    if (!try_to_suspect(&self, candidates[likelier], likelier, changes) && !stood_still &&
        lnt_model_skips(&suite->model))
        take_a_last_look(&self, changes);

    lnt_past_relevel(self.past, self.track);
    if (self.past->mark[self.past->count - 1] != LNT_MARK_NONE)
        self.track->fast_sum = self.track->slow_sum = 0;
}
