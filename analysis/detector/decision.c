/* Each step that has been reported claims one step's worth of the posterior, from the runs nearest
 * to it. What no report claims is news. */
#include "analysis/detector/decision.h"

#include <glib.h>
#include <math.h>

#include "analysis/detector/parameters.h"
#include "analysis/detector/robust.h"
#include "model/finding.h"

enum {
    HOPELESS = 8,         /* see judge_newest */
    NEAR = 3,             /* a step may have begun this many runs from its likeliest start */
    ENVIRONMENT_RUNS = 3, /* a change of the machine is not urgent, and waits for so many runs */
};

typedef struct {
    const LntSeriesModel *model;
    LntStakes stakes;
    int n_runs;
    float left[2][LNT_HORIZON]; /* the probability of a better and a worse step, less the claims */
    LntDecisions result;
} Decider;

static float probability_of(float odds)
{
    return odds / (1 + odds);
}

/* The model is too cautious in the middle and too sure at the ends, so its probability is reported
 * through a logistic map that was fitted to known changes (Platt, 1999). */
static float confidence_of(float probability)
{
    float odds = probability / lnt_max(1 - probability, 1e-6F);
    return probability_of(LNT_CALIBRATION_ODDS * powf(odds, LNT_CALIBRATION_POWER));
}

/* Reporting now risks a false alarm, and waiting costs a run's delay if the step is real. One more
 * run exposes nearly every false step that has shown once, but only about one in n of those that
 * have lasted for n runs. So the odds that are needed fall with n. */
float lnt_decision_threshold(LntStakes stakes, int n_runs, float size)
{
    float odds = LNT_FALSE_ALARM_RUNS / (float)n_runs;
    odds *= 1 + lnt_square(lnt_square(stakes.trifle / lnt_max(fabsf(size), LNT_LEAST_NOISE)));
    return lnt_max(stakes.confidence, confidence_of(probability_of(odds)));
}

/* The loss that is expected if a step goes unnoticed. One that looks small may be as large as the
 * noise that hides it. */
static float loss_of(const LntSeriesModel *model, float probability, float size)
{
    return probability * hypotf(size, model->noise.deviation);
}

/* The level of the runs before the newest, by the marks that were set before it came. */
static float base_of(const LntSeriesModel *model)
{
    const LntWindow *window = &model->window;
    int newest = window->count - 1, start = lnt_window_start(window, newest - 1);
    return start < model->first
               ? model->reference.value
               : lnt_window_level(window, start, newest, model->noise.deviation).value;
}

float lnt_decision_least_slowdown(const LntSeriesModel *model, LntStakes stakes)
{
    LntSlowdownOdds slowdowns = lnt_posterior_slowdowns(model, base_of(model), model->min_change);
    float least = stakes.large;
    for (int k = 0; k < LNT_SLOWDOWNS; k++) {
        if (loss_of(model, probability_of(slowdowns.odds[k]), slowdowns.size[k]) >=
            stakes.suspect_loss)
            least = lnt_min(least, slowdowns.size[k]);
    }
    return least;
}

/* Takes up to 1 from the runs around j, nearest first, and returns how much there was. */
static float claim(Decider *self, bool worse, int j)
{
    float taken = 0;
    for (int turn = 0; turn <= 2 * NEAR; turn++) {
        int k = j + (turn % 2 ? -(turn + 1) / 2 : turn / 2);
        float amount = k >= 0 && k < self->n_runs ? lnt_min(self->left[worse][k], 1 - taken) : 0;
        if (amount > 0)
            self->left[worse][k] -= amount;
        taken += amount;
    }
    return taken;
}

static unsigned char *mark_at(Decider *self, int j)
{
    return &self->result.mark[self->model->first + j];
}

/* The unmarked run from `low` to `high` with the most probability left, or -1. */
static int likeliest_run(Decider *self, bool worse, int low, int high)
{
    int best = -1;
    for (int j = MAX(low, 0); j <= MIN(high, self->n_runs - 1); j++) {
        if (*mark_at(self, j) == LNT_MARK_NONE &&
            (best < 0 || self->left[worse][j] > self->left[worse][best]))
            best = j;
    }
    return best;
}

static LntAction action_at(Decider *self, LntActionKind kind, int j, bool worse, float probability)
{
    LntAction action = {kind, self->model->first + j, worse, probability,
                        confidence_of(probability)};
    if (probability > self->result.likeliest.probability)
        self->result.likeliest = action;
    return action;
}

static void add_action(Decider *self, LntAction action)
{
    if (self->result.n_actions < (int)G_N_ELEMENTS(self->result.actions))
        self->result.actions[self->result.n_actions++] = action;
}

/* Whether a large slowdown at the second run is still there. The first run may have been an
 * outlier, but no later run can show that, and so none is a reason to withdraw the finding. */
static bool stands_on_first_run(const Decider *self, int j, bool worse)
{
    const LntWindow *window = &self->model->window;
    return worse && self->model->first + j == 1 &&
           lnt_medianf(window->value + 1, window->count - 1) - window->value[0] >=
               self->stakes.large;
}

/* Moves a reported step to where it now seems to begin, or withdraws it. */
static void revise(Decider *self, int j)
{
    unsigned char mark = *mark_at(self, j);
    bool worse = mark == LNT_MARK_WORSE;
    *mark_at(self, j) = LNT_MARK_NONE;
    int best = self->left[worse][j] > 0.5F || j == self->n_runs - 1
                   ? j
                   : likeliest_run(self, worse, j - NEAR, MIN(j + NEAR, self->n_runs - 2));
    LntAction action = action_at(self, LNT_ACTION_WITHDRAW, best, worse, claim(self, worse, best));
    action.index = self->model->first + j;
    /* A step that is soon undone is taken for an outlier, unless it is sure by itself. */
    float undone = 0;
    for (int later = best + 1; later < MIN(best + 2 * NEAR, self->n_runs); later++)
        undone += *mark_at(self, later) == LNT_MARK_NONE ? self->left[!worse][later] : 0;
    if (!stands_on_first_run(self, j, worse) &&
        action.probability < (undone > action.probability / 2 ? probability_of(LNT_FALSE_ALARM_RUNS)
                                                              : LNT_WITHDRAWN))
        add_action(self, action);
    else
        *mark_at(self, best) = mark;
}

/* The share of a step at run j that the code, not the machine, is expected to have made. */
static float code_share(const Decider *self, int j)
{
    const LntHazard *hazard = &self->model->hazards[j];
    return hazard->of[LNT_BURST_CODE] /
           (hazard->of[LNT_BURST_CODE] + hazard->of[LNT_BURST_MACHINE]);
}

/* The size that a step at run j would have. */
static float size_at(const Decider *self, int j)
{
    LntWindow window = self->model->window;
    memcpy(window.mark, self->result.mark, sizeof window.mark);
    int index = self->model->first + j, start = lnt_window_start(&window, index - 1);
    float before = start < self->model->first ? self->model->reference.value
                                              : lnt_medianf(window.value + start, index - start);
    return lnt_medianf(window.value + index, lnt_window_end(&window, index) - index) - before;
}

/* Reports a step if it is probable enough, and else returns it as a possible suspect. The oldest
 * run of a full horizon also stands for all that was missed before it, so a step there is left to
 * the test for drift. */
static LntAction judge(Decider *self, int j, bool worse, float probability, float size)
{
    float share = code_share(self, j);
    bool by_code = share >= 0.5F;
    int n_runs = self->n_runs - j;
    LntAction action = action_at(self, by_code ? LNT_ACTION_REPORT : LNT_ACTION_ENVIRONMENT, j,
                                 worse, probability * (by_code ? share : 1 - share));
    if (action.confidence < lnt_decision_threshold(self->stakes, n_runs, size) ||
        (!by_code && n_runs < ENVIRONMENT_RUNS) || n_runs == LNT_HORIZON) {
        self->result.doubt[worse] += probability;
        return (LntAction){LNT_ACTION_SUSPECT, action.index, worse, probability * share,
                           confidence_of(probability * share)};
    }
    *mark_at(self, j) = worse ? LNT_MARK_WORSE : LNT_MARK_BETTER;
    add_action(self, action);
    return action;
}

/* A regression that begins at the newest run is judged by where that run's value falls among
 * thresholds that do not depend on it. So a larger slowdown never gets a milder verdict. It is a
 * suspect if the loss that is expected of it is worth a rerun, or if it is too large to pass over
 * however improbable it is. Returns whether it is a suspect. */
static bool judge_newest(Decider *self, const LntPosterior *posterior)
{
    const LntSeriesModel *model = self->model;
    const float *newest = &model->window.value[model->window.count - 1];
    int j = self->n_runs - 1;
    float base = base_of(model), size = *newest - base, share = code_share(self, j);
    bool large = *newest - lnt_max(base, newest[-1]) >= self->stakes.large;
    /* The odds for all slowdowns take long to compute, so hopeless cases are left out first. A rise
     * on top of a step at the last run is not one, even if it has the size of a known outlier. */
    float rough = posterior->step[LNT_STEP_WORSE][j];
    if (j > 0 && *newest - newest[-1] >= LNT_OUTLIER * model->noise.deviation)
        rough += self->left[true][j - 1];
    float rough_loss = loss_of(model, rough, size);
    /* A large slowdown of new code is not passed over because the machine may have moved too. */
    bool may_be_code = large ? share > 0 : share >= 0.5F;
    if (*mark_at(self, j) != LNT_MARK_NONE || !may_be_code ||
        (!large && (size < model->min_change || rough_loss * HOPELESS < self->stakes.suspect_loss)))
        return false;
    LntSlowdownOdds slowdowns =
        lnt_posterior_slowdowns(model, base, lnt_max(size, model->min_change));
    int k = 0;
    while (k + 1 < LNT_SLOWDOWNS && slowdowns.size[k] > size)
        k++;
    LntAction action = judge(self, j, true, probability_of(slowdowns.odds[k]), size);
    if (action.kind != LNT_ACTION_SUSPECT)
        self->left[true][j] = 0;
    bool suspect = action.kind == LNT_ACTION_SUSPECT &&
                   (large || loss_of(model, action.probability, size) >= self->stakes.suspect_loss);
    if (suspect)
        add_action(self, action);
    return suspect;
}

/* Reports each other step in one direction that is probable enough, and returns the likeliest that
 * is not. */
static LntAction judge_others(Decider *self, bool worse)
{
    for (int j; (j = likeliest_run(self, worse, 0, self->n_runs - 1 - worse)) >= 0;) {
        float left[LNT_HORIZON];
        memcpy(left, self->left[worse], sizeof left);
        float probability = claim(self, worse, j);
        LntAction action =
            judge(self, j, worse, probability, probability > 0.5F ? size_at(self, j) : 0);
        if (action.kind == LNT_ACTION_SUSPECT) {
            memcpy(self->left[worse], left, sizeof left);
            return action;
        }
    }
    return (LntAction){.probability = 0};
}

/* As a rule, an improvement is worth one only if it is more likely real than not. */
static bool is_worth_a_rerun(const Decider *self, LntAction suspect)
{
    int j = suspect.index - self->model->first;
    if (suspect.probability == 0 || self->n_runs - j == LNT_HORIZON)
        return false;
    if (!suspect.worse && !self->stakes.both_ways)
        return suspect.probability > 0.5F;
    return (j + 1 == self->n_runs || suspect.probability >= LNT_WITHDRAWN) &&
           loss_of(self->model, suspect.probability, size_at(self, j)) >= self->stakes.suspect_loss;
}

/* A likely step that is too small or too unsure to report still begins a new level, once it leaves
 * the horizon. Such steps add up to a drift. */
static void mark_unreported(Decider *self, const LntPosterior *posterior)
{
    float any[NEAR], net = 0, small = 0;
    for (int j = 0; j < NEAR; j++) {
        any[j] = self->left[false][j] + self->left[true][j] + posterior->step[LNT_STEP_SMALL][j];
        net += self->left[true][j] - self->left[false][j];
        small += posterior->step[LNT_STEP_SMALL][j];
    }
    if (self->n_runs == LNT_HORIZON && *mark_at(self, 0) == LNT_MARK_NONE &&
        fabsf(net) + small > 0.5F && any[0] >= lnt_max(any[1], any[2]))
        *mark_at(self, 0) = LNT_MARK_FINAL;
}

LntDecisions lnt_decide(const LntSeriesModel *model, const LntPosterior *posterior,
                        LntStakes stakes)
{
    Decider self = {model, stakes, .n_runs = model->window.count - model->first};
    memcpy(self.result.mark, model->window.mark, sizeof self.result.mark);
    memcpy(self.left, posterior->step, sizeof self.left);
    for (int j = 0; j < self.n_runs; j++) {
        if (model->window.mark[model->first + j] != LNT_MARK_NONE)
            revise(&self, j);
    }
    bool has_suspect = judge_newest(&self, posterior);
    /* Where the newest run is the likeliest start, an older one cannot count it as its own. */
    int newest = self.n_runs - 1;
    if (likeliest_run(&self, true, newest - NEAR, newest) == newest) {
        self.result.doubt[true] = lnt_max(self.result.doubt[true], self.left[true][newest]);
        self.left[true][newest] = 0;
    }
    for (int worse = 1; worse >= 0; worse--) {
        LntAction suspect = judge_others(&self, worse);
        if (!has_suspect && is_worth_a_rerun(&self, suspect)) {
            add_action(&self, suspect);
            has_suspect = true;
        }
    }
    mark_unreported(&self, posterior);
    return self.result;
}
