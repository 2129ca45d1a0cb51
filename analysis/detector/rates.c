/* The probability of a change before a series' values are looked at.
 *
 * Each run has a rate at which rebuilt binaries change speed: almost 0 in most runs, and a large
 * share when the compiler's vectoriser is touched. The rate is inferred from all series together,
 * and its prior from other runs. So the error rate adapts to the size of the suite and to how often
 * it changes. */
#include <math.h>

#include "analysis/detector/posterior.h"
#include "analysis/detector/robust.h"

static const float RATES[LNT_RATES] = {0.0001F, 0.0005F, 0.002F, 0.006F, 0.015F,
                                       0.04F,   0.1F,    0.2F,   0.4F,   0.8F};
/* The initial probability of each rate, and how many runs that prior is worth. */
static const float FIRST_SHARES[LNT_RATES] = {0.05F, 0.1F,  0.17F, 0.18F,  0.18F,
                                              0.14F, 0.09F, 0.05F, 0.025F, 0.015F};
static const float FIRST_RUNS = 4.0F;
/* A run with this exposure says half as much about other runs as one with very many series. */
static const float HALF_EXPOSURE = 10.0F;
/* The share of runs that are expected to have the suite's usual rate, and the share that may have
 * any other while the usual rate is learned. */
static const float USUAL_SHARE = 0.85F;
static const float UNUSUAL_RUNS = 0.1F;
static const float MOST_CHANCE = 0.5F;
/* For a run that is too old to be remembered. */
static const float FORGOTTEN_RATE = 0.02F;
/* The size of step, in standard errors, that could hide in a series that the screen passed over. */
static const float HIDDEN_STEP = 2.5F;

float lnt_rates_exposure(LntCause cause)
{
    static const float exposures[LNT_CAUSES] = {
        [LNT_CAUSE_SAME_SIZE] = 0.03F, [LNT_CAUSE_UNKNOWN] = 0.25F, [LNT_CAUSE_TOUCHED] = 0.5F,
        [LNT_CAUSE_REBUILT] = 1,       [LNT_CAUSE_RESIZED] = 2,     [LNT_CAUSE_RETURNED] = 2};
    return exposures[cause];
}

static float chance_at(float rate, LntCause cause)
{
    return cause == LNT_CAUSE_RETURNED ? MOST_CHANCE
                                       : lnt_min(MOST_CHANCE, rate * lnt_rates_exposure(cause));
}

float lnt_rates_chance(const LntSuiteState *state, LntPosition run, LntCause cause, float odds)
{
    if (!lnt_cause_allows_change(cause))
        return 0;
    if (!lnt_state_remembers(state, run))
        return chance_at(FORGOTTEN_RATE, cause);
    float sum = 0, total = 0;
    for (int r = 0; r < LNT_RATES; r++) {
        float chance = chance_at(RATES[r], cause);
        float weight = lnt_state_effect(state, run)->rates[r] / (1 - chance + chance * odds);
        sum += weight * chance;
        total += weight;
    }
    return sum / total;
}

/* What other runs say about a run's rate. */
typedef struct {
    float counts[LNT_RATES]; /* how many had each rate */
    float logs[LNT_RATES];   /* the log-likelihood of each as the usual rate */
} Hyperprior;

/* Adds what a run says about the rates of others. The newest two are not yet known well enough. */
static void add_run(const LntSuiteState *state, LntPosition age, float sign, Hyperprior *hyperprior)
{
    if (age < 2)
        return;
    const LntRunEffect *effect = lnt_state_effect(state, state->now - age);
    float weight = sign * effect->exposure / (effect->exposure + HALF_EXPOSURE);
    for (int r = 0; r < LNT_RATES; r++) {
        hyperprior->counts[r] += weight * effect->rates[r];
        hyperprior->logs[r] += sign * effect->support[r];
    }
}

/* The log-likelihood of each rate for the run `age` runs ago, given one rebuilt series that the
 * screen has passed over since. */
static void quiet_likelihood(const LntSuiteState *state, LntPosition age, float *logs)
{
    float noise_ratio = lnt_state_effect(state, state->now - age)->noise_ratio;
    float hidden = HIDDEN_STEP * state->typical_noise * noise_ratio / sqrtf((float)age + 1);
    float odds = lnt_step_share_below(hidden);
    for (int r = 0; r < LNT_RATES; r++)
        logs[r] = -RATES[r] * (1 - odds);
}

/* Bayes' rule. */
static void combine(const float *prior, const float *logs, float *posterior)
{
    float top = logs[0], total = 0;
    for (int r = 1; r < LNT_RATES; r++)
        top = lnt_max(top, logs[r]);
    for (int r = 0; r < LNT_RATES; r++)
        total += posterior[r] = prior[r] * expf(lnt_max(logs[r] - top, -40));
    for (int r = 0; r < LNT_RATES; r++)
        posterior[r] /= total;
}

/* What the series that have a posterior say about one run's rate. The likelihoods are products,
 * which are folded into `logs` before they overflow. */
typedef struct {
    double products[LNT_RATES];
    float exposure, logs[LNT_RATES];
    int n_products;
} Likelihood;

static void fold(Likelihood *likelihood)
{
    for (int r = 0; r < LNT_RATES; r++) {
        likelihood->logs[r] += likelihood->n_products ? (float)log(likelihood->products[r]) : 0;
        likelihood->products[r] = 1;
    }
    likelihood->n_products = 0;
}

static void add_series(const LntSuiteState *state, const LntPosterior *posterior,
                       Likelihood *likelihoods)
{
    const LntWindow *window = &posterior->window;
    for (int i = posterior->first; i < window->count; i++) {
        LntPosition age = state->now - window->run[i];
        if (age >= LNT_HORIZON || !lnt_cause_allows_change(window->cause[i]) ||
            window->mark[i] > LNT_MARK_LIKELY)
            continue;
        Likelihood *likelihood = &likelihoods[age];
        likelihood->exposure += lnt_rates_exposure(window->cause[i]);
        for (int r = 0; r < LNT_RATES; r++) {
            float chance = chance_at(RATES[r], window->cause[i]);
            likelihood->products[r] *= 1 - chance + chance * posterior->odds[i - posterior->first];
        }
        if (++likelihood->n_products == LNT_WINDOW)
            fold(likelihood);
    }
}

static Hyperprior gather_runs(const LntSuiteState *state)
{
    Hyperprior hyperprior = {.logs = {0}};
    for (int r = 0; r < LNT_RATES; r++)
        hyperprior.counts[r] = FIRST_RUNS * FIRST_SHARES[r];
    for (LntPosition age = 0; age < LNT_WINDOW && age <= state->now; age++)
        add_run(state, age, 1, &hyperprior);
    return hyperprior;
}

/* A run has the suite's usual rate, or else one like those of other runs. */
static void find_prior(const Hyperprior *hyperprior, float *prior)
{
    float total = 0;
    for (int r = 0; r < LNT_RATES; r++)
        total += hyperprior->counts[r];
    combine(FIRST_SHARES, hyperprior->logs, prior);
    for (int r = 0; r < LNT_RATES; r++)
        prior[r] = USUAL_SHARE * prior[r] + (1 - USUAL_SHARE) * hyperprior->counts[r] / total;
}

static void set_support(LntRunEffect *effect, const float *logs)
{
    float posterior[LNT_RATES];
    combine(FIRST_SHARES, logs, posterior);
    for (int r = 0; r < LNT_RATES; r++)
        effect->support[r] =
            logf((1 - UNUSUAL_RUNS) * posterior[r] / FIRST_SHARES[r] + UNUSUAL_RUNS);
}

void lnt_rates_expect(LntSuiteState *state)
{
    Hyperprior hyperprior = gather_runs(state);
    find_prior(&hyperprior, lnt_state_effect(state, state->now)->rates);
}

void lnt_rates_update(LntSuiteState *state, const LntPosterior *posteriors, guint count)
{
    Likelihood likelihoods[LNT_HORIZON] = {0};
    for (int age = 0; age < LNT_HORIZON; age++)
        fold(&likelihoods[age]);
    for (guint i = 0; i < count; i++)
        add_series(state, &posteriors[i], likelihoods);

    const Hyperprior all = gather_runs(state);
    for (LntPosition age = 0; age < LNT_HORIZON && age <= state->now; age++) {
        LntRunEffect *effect = lnt_state_effect(state, state->now - age);
        Likelihood *likelihood = &likelihoods[age];
        float prior[LNT_RATES], quiet[LNT_RATES];
        Hyperprior others = all;
        add_run(state, age, -1, &others);
        find_prior(&others, prior);
        quiet_likelihood(state, age, quiet);
        fold(likelihood);
        float raised = (float)(effect->n_raised[0] + effect->n_raised[1]);
        float n_quiet = lnt_max(0, effect->exposure - likelihood->exposure - raised);
        for (int r = 0; r < LNT_RATES; r++)
            likelihood->logs[r] += n_quiet * quiet[r] + raised * logf(RATES[r]);
        combine(prior, likelihood->logs, effect->rates);
        set_support(effect, likelihood->logs);
    }
}
