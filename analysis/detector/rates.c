#include <math.h>

#include "analysis/detector/evidence.h"
#include "analysis/detector/robust.h"

static const float RATES[LNT_RATES] = {0.0001F, 0.0005F, 0.002F, 0.006F, 0.015F,
                                       0.04F,   0.1F,    0.2F,   0.4F,   0.8F};
/* How likely each rate is thought at first, and how many runs that opinion is worth. */
static const float FIRST_SHARES[LNT_RATES] = {0.05F, 0.1F,  0.17F, 0.18F,  0.18F,
                                              0.14F, 0.09F, 0.05F, 0.025F, 0.015F};
static const float FIRST_RUNS = 4.0F;
/* A run with this exposure says half as much about other runs as one with very many series. */
static const float HALF_EXPOSURE = 10.0F;
/* The share of runs that are expected to have the suite's usual rate, and the share that are
 * allowed not to while that rate is learned. */
static const float USUAL_SHARE = 0.85F;
static const float UNUSUAL_RUNS = 0.1F;
static const float MOST_CHANCE = 0.5F;
/* For a run that is too old to be remembered. */
static const float FORGOTTEN_RATE = 0.02F;
/* The size of step that a quiet series fails to rule out, in standard errors. */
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

float lnt_rates_chance(const LntModel *model, LntPosition run, LntCause cause, float odds)
{
    if (!lnt_cause_is_open(cause))
        return 0;
    if (!lnt_model_remembers(model, run))
        return chance_at(FORGOTTEN_RATE, cause);
    float sum = 0, total = 0;
    for (int r = 0; r < LNT_RATES; r++) {
        float chance = chance_at(RATES[r], cause);
        float weight = lnt_model_night(model, run)->rates[r] / (1 - chance + chance * odds);
        sum += weight * chance;
        total += weight;
    }
    return sum / total;
}

/* What other runs say about a run's rate. */
typedef struct {
    float counts[LNT_RATES]; /* how many had each rate */
    float logs[LNT_RATES];   /* the log-likelihood of each as the usual rate */
} Opinions;

/* Adds what a run says about the rates of others. The newest two are not yet known well enough. */
static void add_opinion(const LntModel *model, LntPosition age, float sign, Opinions *opinions)
{
    if (age < 2)
        return;
    const LntNight *night = lnt_model_night(model, model->now - age);
    float weight = sign * night->exposure / (night->exposure + HALF_EXPOSURE);
    for (int r = 0; r < LNT_RATES; r++) {
        opinions->counts[r] += weight * night->rates[r];
        opinions->logs[r] += sign * night->support[r];
    }
}

/* The log-likelihood of each rate, from one quiet rebuilt series `age` runs later. */
static void quiet_likelihood(const LntModel *model, LntPosition age, float *logs)
{
    float width = lnt_model_night(model, model->now - age)->width;
    float hidden = HIDDEN_STEP * model->typical_noise * width / sqrtf((float)age + 1);
    float odds = lnt_evidence_share_below(hidden);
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

/* What the weighed series say about one run. The likelihoods are products, folded into `logs`
 * before they overflow. */
typedef struct {
    double products[LNT_RATES];
    float exposure, logs[LNT_RATES];
    int n_factors;
} Tally;

static void fold(Tally *tally)
{
    for (int r = 0; r < LNT_RATES; r++) {
        tally->logs[r] += tally->n_factors ? (float)log(tally->products[r]) : 0;
        tally->products[r] = 1;
    }
    tally->n_factors = 0;
}

static void add_weighing(const LntModel *model, const LntWeighing *weighing, Tally *tallies)
{
    const LntPast *past = &weighing->past;
    for (int i = weighing->first; i < past->count; i++) {
        LntPosition age = model->now - past->run[i];
        if (age >= LNT_HORIZON || !lnt_cause_is_open(past->cause[i]) ||
            past->mark[i] > LNT_MARK_LIKELY)
            continue;
        Tally *tally = &tallies[age];
        tally->exposure += lnt_rates_exposure(past->cause[i]);
        for (int r = 0; r < LNT_RATES; r++) {
            float chance = chance_at(RATES[r], past->cause[i]);
            tally->products[r] *= 1 - chance + chance * weighing->odds[i - weighing->first];
        }
        if (++tally->n_factors == LNT_WINDOW)
            fold(tally);
    }
}

static Opinions gather_opinions(const LntModel *model)
{
    Opinions opinions = {.logs = {0}};
    for (int r = 0; r < LNT_RATES; r++)
        opinions.counts[r] = FIRST_RUNS * FIRST_SHARES[r];
    for (LntPosition age = 0; age < LNT_WINDOW && age <= model->now; age++)
        add_opinion(model, age, 1, &opinions);
    return opinions;
}

/* A run has the suite's usual rate, or else one like those of other runs. */
static void find_prior(const Opinions *opinions, float *prior)
{
    float total = 0;
    for (int r = 0; r < LNT_RATES; r++)
        total += opinions->counts[r];
    combine(FIRST_SHARES, opinions->logs, prior);
    for (int r = 0; r < LNT_RATES; r++)
        prior[r] = USUAL_SHARE * prior[r] + (1 - USUAL_SHARE) * opinions->counts[r] / total;
}

static void set_support(LntNight *night, const float *logs)
{
    float posterior[LNT_RATES];
    combine(FIRST_SHARES, logs, posterior);
    for (int r = 0; r < LNT_RATES; r++)
        night->support[r] =
            logf((1 - UNUSUAL_RUNS) * posterior[r] / FIRST_SHARES[r] + UNUSUAL_RUNS);
}

void lnt_rates_expect(LntModel *model)
{
    Opinions opinions = gather_opinions(model);
    find_prior(&opinions, model->nights[model->now % LNT_WINDOW].rates);
}

void lnt_rates_update(LntModel *model, const LntWeighing *weighings, guint count)
{
    Tally tallies[LNT_HORIZON] = {0};
    for (int age = 0; age < LNT_HORIZON; age++)
        fold(&tallies[age]);
    for (guint i = 0; i < count; i++)
        add_weighing(model, &weighings[i], tallies);

    const Opinions all = gather_opinions(model);
    for (LntPosition age = 0; age < LNT_HORIZON && age <= model->now; age++) {
        LntNight *night = &model->nights[(model->now - age) % LNT_WINDOW];
        Tally *tally = &tallies[age];
        float prior[LNT_RATES], quiet[LNT_RATES];
        Opinions others = all;
        add_opinion(model, age, -1, &others);
        find_prior(&others, prior);
        quiet_likelihood(model, age, quiet);
        fold(tally);
        float raised = (float)(night->n_raised[0] + night->n_raised[1]);
        float n_quiet = lnt_max(0, night->exposure - tally->exposure - raised);
        for (int r = 0; r < LNT_RATES; r++)
            tally->logs[r] += n_quiet * quiet[r] + raised * logf(RATES[r]);
        combine(prior, tally->logs, night->rates);
        set_support(night, tally->logs);
    }
}
