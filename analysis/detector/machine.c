/* A robust regression of the series' moves on their loadings, over a panel of at most PANEL
 * series. */
#include "analysis/detector/machine.h"

#include <gsl/gsl_linalg.h>
#include <math.h>

#include "analysis/detector/robust.h"

enum {
    PANEL = 160, /* more series than this add time, not precision */
    TERMS = LNT_FACTORS + 1,
    ROUNDS = 4, /* of reweighting */
};

/* If the controls differ from the rest by this many standard errors, only they are fitted. */
static const float SPLIT_ERRORS = 4.0F;
/* Without controls, a move of the suite by FAR deviations is not the machine's if this share of the
 * series stayed within NEAR deviations. */
static const float UNMOVED_SHARE = 0.25F;
static const float FAR = 6.0F;
static const float NEAR = 2.5F;
/* This share of the typical variance is added to each series' own, so that a very quiet series does
 * not dominate the fit. */
static const float NOISE_FLOOR = 0.5F;
/* The precision of the prior on a factor. Factors are scaled to have had a variance of 1. */
static const float FACTOR_PRIOR = 0.5F;
/* A run's noise ratio is shrunk toward 1, as if this many more series had shown that. */
static const float NOISE_RATIO_PRIOR = 10.0F;
/* The noise ratio is at most this many times what the controls alone give. */
static const float CONTROL_MARGIN = 1.5F;
/* The deviations that make an outlier, the usual share of outliers, and the pseudo-count that
 * shrinks a run's outlier ratio toward 1. */
static const float OUTLIER = 3.5F;
static const float USUAL_OUTLIERS = 0.025F;
static const float OUTLIER_RATIO_PRIOR = 2.0F;

/* The inputs that the fit rests on, as an array for each figure. */
typedef struct {
    int count, n_terms;
    bool unused[TERMS];
    int input[PANEL];
    float move[PANEL], noise[PANEL], terms[TERMS][PANEL];
    float residual[PANEL], weight[PANEL];
    double inverse[TERMS][TERMS]; /* of the weighted normal equations */
} Panel;

static void keep_only(Panel *panel, const bool *keep)
{
    int count = 0;
    for (int i = 0; i < panel->count; i++) {
        panel->input[count] = panel->input[i];
        count += keep[i];
    }
    panel->count = count;
}

/* Whether the kept series moved apart from the others. */
static bool moved_apart(const Panel *panel, const LntMachineInput *inputs, const bool *keep,
                        float typical_noise)
{
    float moves[2][PANEL], off[PANEL];
    int counts[2] = {0, 0};
    for (int i = 0; i < panel->count; i++)
        moves[keep[i]][counts[keep[i]]++] = inputs[panel->input[i]].move;
    if (counts[true] < LNT_LEAST_CONTROLS || counts[false] * 4 < counts[true])
        return false;
    float median = lnt_medianf(moves[true], counts[true]);
    for (int i = 0; i < counts[true]; i++)
        off[i] = moves[true][i] - median;
    float deviation = lnt_max(lnt_robust_deviation(off, counts[true]), typical_noise);
    float error = deviation * sqrtf((float)G_PI_2 * (1 / (float)counts[0] + 1 / (float)counts[1]));
    return fabsf(lnt_medianf(moves[false], counts[false]) - median) > SPLIT_ERRORS * error;
}

/* A robust fit follows the majority, which is wrong when most of the suite really changed. Then
 * the panel is cut down to the series that did not. */
static void drop_a_changed_majority(Panel *panel, const LntSuiteState *state,
                                    const LntMachineInput *inputs, float last_common)
{
    bool keep[PANEL];
    int n_kept = 0;
    for (LntControlGrade grade = LNT_STABLE_CONTROL; grade > LNT_NOT_CONTROL; grade--) {
        n_kept = 0;
        for (int i = 0; i < panel->count; i++)
            n_kept += keep[i] = inputs[panel->input[i]].grade >= grade;
        if (moved_apart(panel, inputs, keep, state->typical_noise)) {
            keep_only(panel, keep);
            return;
        }
    }
    if (n_kept >= LNT_LEAST_CONTROLS || state->usual_move == 0)
        return;
    float moves[PANEL];
    for (int i = 0; i < panel->count; i++)
        moves[i] = inputs[panel->input[i]].move - last_common;
    float move = fabsf(lnt_medianf(moves, panel->count));
    n_kept = 0;
    for (int i = 0; i < panel->count; i++) {
        float noise = hypotf(inputs[panel->input[i]].noise, state->usual_move);
        n_kept += keep[i] = fabsf(moves[i]) < NEAR * noise && move > FAR * noise;
    }
    if (n_kept >= LNT_LEAST_CONTROLS && (float)n_kept >= UNMOVED_SHARE * (float)panel->count)
        keep_only(panel, keep);
}

static void fill_columns(Panel *panel, const LntMachineInput *inputs)
{
    for (int i = 0; i < panel->count; i++) {
        const LntMachineInput *input = &inputs[panel->input[i]];
        panel->move[i] = input->move;
        panel->noise[i] = input->noise;
        panel->terms[0][i] = 1;
        for (int k = 1; k < panel->n_terms; k++)
            panel->terms[k][i] = panel->unused[k] ? 0 : input->loadings[k - 1];
    }
}

static void find_residuals(Panel *panel, const float *fit)
{
    for (int i = 0; i < panel->count; i++)
        panel->residual[i] = panel->move[i] - fit[0];
    for (int k = 1; k < panel->n_terms; k++) {
        for (int i = 0; i < panel->count; i++)
            panel->residual[i] -= fit[k] * panel->terms[k][i];
    }
}

static float noise_ratio_of(const Panel *panel)
{
    float z[PANEL];
    for (int i = 0; i < panel->count; i++)
        z[i] = panel->residual[i] / panel->noise[i];
    return lnt_robust_deviation(z, panel->count);
}

static float weighted_product(const Panel *panel, const float *a, const float *b)
{
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < panel->count; i++)
        sum += panel->weight[i] * a[i] * b[i];
    return sum;
}

/* One round of least squares, with the weights of Student's t with 4 degrees of freedom. Returns
 * false, and leaves the fit and the residuals as they were, if the equations cannot be solved. */
static bool refit(Panel *panel, float typical_noise, float *fit)
{
    float noise_ratio = lnt_max(noise_ratio_of(panel), LNT_LEAST_NOISE_RATIO / 2);
    float floor = NOISE_FLOOR * lnt_square(typical_noise);
    for (int i = 0; i < panel->count; i++) {
        float variance = (lnt_square(panel->noise[i]) + floor) * noise_ratio * noise_ratio;
        panel->weight[i] = 5 / (4 * variance + lnt_square(panel->residual[i]));
    }
    /* Factors were learned from runs divided by their noise ratio, so a noisy run gets a wider
     * prior. */
    float prior = FACTOR_PRIOR / lnt_max(1, noise_ratio * noise_ratio);
    int n = panel->n_terms;
    double moments[TERMS];
    for (int k = 0; k < n; k++) {
        for (int l = 0; l <= k; l++)
            panel->inverse[k][l] = weighted_product(panel, panel->terms[k], panel->terms[l]);
        /* The small extra keeps the matrix positive definite in spite of rounding. */
        panel->inverse[k][k] = panel->inverse[k][k] * 1.0001 + (k > 0 ? prior : 0);
        moments[k] = weighted_product(panel, panel->terms[k], panel->move);
    }
    gsl_matrix_view matrix =
        gsl_matrix_view_array_with_tda(panel->inverse[0], (size_t)n, (size_t)n, TERMS);
    if (gsl_linalg_cholesky_decomp1(&matrix.matrix) != GSL_SUCCESS ||
        gsl_linalg_cholesky_invert(&matrix.matrix) != GSL_SUCCESS)
        return false;
    float solution[TERMS] = {0};
    for (int k = 0; k < n; k++) {
        double sum = 0;
        for (int l = 0; l < n; l++)
            sum += panel->inverse[k][l] * moments[l];
        solution[k] = (float)sum;
        if (!isfinite(solution[k]))
            return false; /* GSL rejects a pivot that is not positive, but lets a NAN through */
    }
    memcpy(fit, solution, sizeof solution);
    find_residuals(panel, fit);
    return true;
}

/* Iteratively reweighted least squares, starting from the median move. If a round fails, the fit
 * is that of the round before, or the median, and the result is false. */
static bool solve(Panel *panel, const LntSuiteState *state, const LntMachineInput *inputs,
                  float *fit)
{
    fill_columns(panel, inputs);
    memset(fit, 0, TERMS * sizeof *fit);
    fit[0] = lnt_medianf(panel->move, panel->count);
    find_residuals(panel, fit);
    for (int round = 0; round < ROUNDS; round++) {
        if (!refit(panel, state->typical_noise, fit))
            return false;
    }
    return true;
}

/* Tests that share their noise often share their code too, so a factor beyond its limit may be
 * their regression. Then only the controls are fitted, or with too few of them the factor is left
 * out. Returns whether the fit must be repeated. */
static bool restrict_far_factors(Panel *panel, const LntSuiteState *state,
                                 const LntMachineInput *inputs, const float *fit)
{
    bool is_control[PANEL], any_far = false;
    int n_controls = 0;
    for (int i = 0; i < panel->count; i++)
        n_controls += is_control[i] = inputs[panel->input[i]].grade > LNT_NOT_CONTROL;
    for (int k = 1; k < panel->n_terms; k++) {
        bool is_far = fabsf(fit[k]) > state->factor_limits[k - 1];
        panel->unused[k] = is_far && n_controls < LNT_LEAST_TESTS;
        any_far |= is_far;
    }
    if (any_far && n_controls >= LNT_LEAST_TESTS)
        keep_only(panel, is_control);
    return any_far;
}

/* Turns each residual into that of a fit without its own series, which could otherwise explain its
 * own change away (the PRESS residual: Allen, 1974). */
static void leave_each_out(Panel *panel)
{
    float leverage[PANEL] = {0};
    for (int k = 0; k < panel->n_terms; k++) {
        for (int l = 0; l <= k; l++) {
            float entry = (float)panel->inverse[k][l] * (l < k ? 2.0F : 1.0F);
            for (int i = 0; i < panel->count; i++)
                leverage[i] += entry * panel->terms[k][i] * panel->terms[l][i];
        }
    }
    for (int i = 0; i < panel->count; i++)
        panel->residual[i] /= lnt_max(1 - leverage[i] * panel->weight[i], 0.1F);
}

static void describe_noise(LntRunEffect *effect, const Panel *panel, const LntMachineInput *inputs,
                           int count)
{
    /* Real changes of many rebuilt series would pass for noise, so the controls limit the ratio. */
    float controls[PANEL], noise_ratio = noise_ratio_of(panel), n = (float)panel->count;
    int n_controls = 0;
    for (int i = 0; noise_ratio > CONTROL_MARGIN && i < panel->count; i++) {
        controls[n_controls] = panel->residual[i] / panel->noise[i];
        n_controls += inputs[panel->input[i]].grade > LNT_NOT_CONTROL;
    }
    if (n_controls >= LNT_LEAST_TESTS)
        noise_ratio =
            lnt_min(noise_ratio, CONTROL_MARGIN * lnt_robust_deviation(controls, n_controls));
    float variance = (n * noise_ratio * noise_ratio + NOISE_RATIO_PRIOR) / (n + NOISE_RATIO_PRIOR);
    effect->noise_ratio = lnt_max(LNT_LEAST_NOISE_RATIO, sqrtf(variance));
    /* Real changes would pass for outliers too, so only controls count if there are enough. */
    int outliers[2] = {0, 0}, counts[2] = {0, 0};
    for (const LntMachineInput *input = inputs; input < inputs + count; input++) {
        bool control = input->grade > LNT_NOT_CONTROL;
        outliers[control] +=
            fabsf(input->move - input->machine) > OUTLIER * effect->noise_ratio * input->noise;
        counts[control]++;
    }
    int others = counts[true] < LNT_LEAST_TESTS;
    effect->outlier_ratio =
        ((float)(outliers[true] + others * outliers[false]) + OUTLIER_RATIO_PRIOR) /
        (USUAL_OUTLIERS * (float)(counts[true] + others * counts[false]) + OUTLIER_RATIO_PRIOR);
}

void lnt_machine_fit(LntSuiteState *state, LntPosition run, LntMachineInput *inputs, int count)
{
    LntRunEffect *effect = lnt_state_effect(state, run);
    bool has_last = run > 0 && lnt_state_remembers(state, run - 1);
    float fit[TERMS] = {has_last ? lnt_state_effect(state, run - 1)->common : effect->common};
    Panel panel;
    panel.count = 0;
    memset(panel.unused, 0, sizeof panel.unused);
    panel.n_terms = state->n_factors + 1;
    int n_controls = 0;
    for (int i = 0, stride = lnt_stride(count, PANEL); i < count; i += stride) {
        panel.input[panel.count++] = i;
        n_controls += inputs[i].grade > LNT_NOT_CONTROL;
    }
    if (count >= LNT_LEAST_TESTS) {
        drop_a_changed_majority(&panel, state, inputs, fit[0]);
    } else {
        bool is_control[LNT_LEAST_TESTS];
        for (int i = 0; i < count; i++)
            is_control[i] = n_controls >= LNT_LEAST_CONTROLS && inputs[i].grade > LNT_NOT_CONTROL;
        keep_only(&panel, is_control);
    }
    if (panel.count > 0) {
        bool solved = solve(&panel, state, inputs, fit);
        if (restrict_far_factors(&panel, state, inputs, fit))
            solved = solve(&panel, state, inputs, fit);
        if (solved)
            leave_each_out(&panel);
    }

    effect->common = fit[0];
    for (int k = 0; k < LNT_FACTORS; k++)
        effect->factors[k] = fit[k + 1];
    for (int i = 0; i < count; i++) {
        inputs[i].machine = fit[0];
        for (int k = 0; k < LNT_FACTORS; k++)
            inputs[i].machine += fit[k + 1] * inputs[i].loadings[k];
    }
    for (int i = 0; i < panel.count; i++)
        inputs[panel.input[i]].machine = panel.move[i] - panel.residual[i];
    effect->noise_ratio = effect->outlier_ratio = 1;
    if (panel.count > 0)
        describe_noise(effect, &panel, inputs, count);
}

/* Residuals are clipped at this many deviations, so that one series' change hardly moves a mean. */
static const float CLIP = 3.0F;
/* A series with more than this many times the typical noise counts for less. */
static const float NOISY = 2.0F;

/* The residuals of the rebuilt series, or of the controls. */
typedef struct {
    float centre;
    float weight, sum, squares; /* around the centre */
    guint32 count;
} Group;

static void find_centres(Group *groups, const LntMachineInput *inputs, int count)
{
    float some[2][LNT_ROBUST_MOST];
    int n_some[2] = {0, 0};
    for (int i = 0, stride = lnt_stride(count, LNT_ROBUST_MOST); i < count; i += stride) {
        bool control = inputs[i].grade > LNT_NOT_CONTROL;
        some[control][n_some[control]++] = inputs[i].move - inputs[i].machine;
    }
    for (int g = 0; g < 2; g++)
        groups[g] = (Group){.centre = n_some[g] > 2 ? lnt_medianf(some[g], n_some[g]) : 0};
}

void lnt_machine_contrast(LntRunEffect *effect, float typical_noise, const LntMachineInput *inputs,
                          int count)
{
    Group groups[2];
    find_centres(groups, inputs, count);
    float machine = 0, unexplained = 0;
    for (const LntMachineInput *input = inputs; input < inputs + count; input++) {
        Group *group = &groups[input->grade > LNT_NOT_CONTROL];
        float noise = input->noise * effect->noise_ratio, residual = input->move - input->machine;
        float weight = lnt_min(1, lnt_square(NOISY * typical_noise / input->noise));
        float off = lnt_clip(residual - group->centre, CLIP * noise);
        machine += input->machine;
        unexplained += weight * lnt_clip(residual, CLIP * noise);
        group->weight += weight;
        group->sum += weight * off;
        group->squares += weight * weight * lnt_max(off * off, noise * noise / 2);
        group->count++;
    }
    const Group *rebuilt = &groups[0], *controls = &groups[1];
    effect->mean = count
                       ? machine / (float)count + unexplained / (rebuilt->weight + controls->weight)
                       : effect->common;
    effect->n_controls = controls->count;
    if (rebuilt->count == 0 || controls->count == 0)
        return;
    float share = (float)rebuilt->count / (float)count;
    effect->code_move = share * (rebuilt->centre + rebuilt->sum / rebuilt->weight -
                                 controls->centre - controls->sum / controls->weight);
    effect->code_error = share * sqrtf(rebuilt->squares / lnt_square(rebuilt->weight) +
                                       controls->squares / lnt_square(controls->weight));
}
