/* A robust regression of the series' moves on their loadings. */
#include "analysis/detector/machine.h"

#include <glib.h>
#include <gsl/gsl_errno.h>
#include <gsl/gsl_linalg.h>
#include <math.h>

#include "analysis/detector/parameters.h"
#include "analysis/detector/robust.h"

enum { TERMS = LNT_FACTORS + 1, ROUNDS = 4, SMALL_SUITE = 32 };

/* The series that the fit rests on, as an array for each figure. */
typedef struct {
    const LntMachineModel *model;
    int count;
    LntMachineInput *input[LNT_PANEL];
    float terms[TERMS][LNT_PANEL], deviation[LNT_PANEL], residual[LNT_PANEL], weight[LNT_PANEL];
    double inverse[TERMS][TERMS]; /* of the weighted normal equations */
} Panel;

float lnt_noise_ratio(const LntMachineModel *model, const float *residuals, int count)
{
    float squares = 0, n = (float)count;
    /* The longer the history, the surer it is that a run is like the others. */
    float prior = lnt_min(LNT_NOISE_RATIO_PRIOR, 1 + LNT_NOISE_RATIO_GROWTH * (float)model->n_runs);
    if (count >= LNT_LEAST_TESTS) {
        squares = n * lnt_square(lnt_robust_deviation(residuals, count));
    } else if (count >= LNT_LEAST_SERIES) {
        /* Of a few series, only the largest is taken for an outlier. */
        float largest = 0;
        for (int i = 0; i < count; i++) {
            squares += lnt_min(largest, lnt_square(residuals[i]));
            largest = lnt_max(largest, lnt_square(residuals[i]));
        }
        squares *= n / (n - 1);
    }
    float variance = count < LNT_LEAST_SERIES ? 1 : (squares + prior) / (n + prior);
    return lnt_max(LNT_LEAST_NOISE_RATIO, sqrtf(variance));
}

/* Drops the series that are not to be kept, unless fewer than `least` would remain. */
static bool keep_only(Panel *panel, const bool *keep, int least)
{
    int count = 0;
    for (int i = 0; i < panel->count; i++)
        count += keep[i];
    if (count < least)
        return false;
    for (int i = 0, next = 0; i < panel->count; i++) {
        panel->input[next] = panel->input[i];
        next += keep[i];
    }
    panel->count = count;
    return true;
}

static bool keep_controls(Panel *panel)
{
    bool keep[LNT_PANEL];
    for (int i = 0; i < panel->count; i++)
        keep[i] = panel->input[i]->is_witness;
    return keep_only(panel, keep, LNT_LEAST_CONTROLS);
}

/* Whether the medians of the controls and of the other series differ beyond chance. */
static bool controls_moved_apart(const Panel *panel)
{
    float moves[2][LNT_PANEL] = {{0}}, deviations[LNT_PANEL];
    int counts[2] = {0, 0};
    for (int i = 0; i < panel->count; i++) {
        const LntMachineInput *input = panel->input[i];
        moves[input->is_witness][counts[input->is_witness]++] = input->move;
        deviations[i] = input->deviation;
    }
    if (counts[true] < LNT_LEAST_CONTROLS || counts[false] * 4 < counts[true])
        return false;
    float median = lnt_medianf(moves[true], counts[true]);
    for (int i = 0; i < counts[true]; i++)
        moves[true][i] -= median;
    float deviation = lnt_max(lnt_robust_deviation(moves[true], counts[true]),
                              lnt_medianf(deviations, panel->count));
    float error = deviation * sqrtf((float)G_PI_2 * (1 / (float)counts[0] + 1 / (float)counts[1]));
    return fabsf(lnt_medianf(moves[false], counts[false]) - median) > LNT_SPLIT_ERRORS * error;
}

static float median_move(const Panel *panel)
{
    float moves[LNT_PANEL];
    for (int i = 0; i < panel->count; i++)
        moves[i] = panel->input[i]->move;
    return lnt_medianf(moves, panel->count);
}

/* A robust fit follows the majority, which is wrong when most of the suite really changed. The
 * panel is then cut down to the controls, or to the series that stayed where they were. */
static void choose_witnesses(Panel *panel, const LntMachineModel *model, LntMachineFit last)
{
    if (controls_moved_apart(panel))
        keep_controls(panel);
    float median = median_move(panel), jump = fabsf(median - last.common);
    if (model->common_limit == 0 || jump <= model->common_limit || last.noise_ratio > LNT_NOISY_RUN)
        return;
    bool unmoved[LNT_PANEL];
    int n_telling = 0;
    for (int i = 0; i < panel->count; i++) {
        const LntMachineInput *input = panel->input[i];
        float reach = LNT_OUTLIER * input->deviation;
        float distance = fabsf(input->move - last.common);
        unmoved[i] = distance < reach;
        /* They must form a cluster, and not just be the end of a range of sensitivities. */
        if (fabsf(input->move - median) > 2 * reach)
            n_telling += unmoved[i] ? 1 : distance < 2 * reach ? -1 : 0;
    }
    if ((float)n_telling >= LNT_UNMOVED_SHARE * (float)panel->count)
        keep_only(panel, unmoved, LNT_LEAST_CONTROLS);
}

static float weighted_product(const Panel *panel, const float *a, const float *b)
{
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < panel->count; i++)
        sum += panel->weight[i] * a[i] * b[i];
    return sum;
}

static float scatter_of(const Panel *panel)
{
    float scaled[LNT_PANEL];
    for (int i = 0; i < panel->count; i++)
        scaled[i] = panel->residual[i] / panel->deviation[i];
    return lnt_noise_ratio(panel->model, scaled, panel->count);
}

/* One round of least squares, with the weights of Student's t with 4 degrees of freedom. A factor
 * has a prior variance of 1, and the common move a flat prior. The equations cannot be solved only
 * if the values are absurd, and the round then changes nothing. */
static void reweight(Panel *panel, int n_terms, float *fit)
{
    float scatter = scatter_of(panel), change[TERMS];
    for (int i = 0; i < panel->count; i++)
        panel->weight[i] =
            5 / (4 * lnt_square(panel->deviation[i] * scatter) + lnt_square(panel->residual[i]));
    double gradient[TERMS];
    for (int k = 0; k < n_terms; k++) {
        float prior = k > 0 ? 1 / lnt_max(1, scatter * scatter) : 1e-6F;
        for (int l = 0; l <= k; l++)
            panel->inverse[k][l] = weighted_product(panel, panel->terms[k], panel->terms[l]);
        panel->inverse[k][k] = panel->inverse[k][k] * 1.0001 + prior; /* against rounding */
        gradient[k] = weighted_product(panel, panel->terms[k], panel->residual) -
                      (k > 0 ? prior * fit[k] : 0);
    }
    gsl_matrix_view matrix =
        gsl_matrix_view_array_with_tda(panel->inverse[0], (size_t)n_terms, (size_t)n_terms, TERMS);
    bool solved = gsl_linalg_cholesky_decomp1(&matrix.matrix) == GSL_SUCCESS &&
                  gsl_linalg_cholesky_invert(&matrix.matrix) == GSL_SUCCESS;
    for (int k = 0; solved && k < n_terms; k++) {
        change[k] = 0;
        for (int l = 0; l < n_terms; l++)
            change[k] += (float)(panel->inverse[k][l] * gradient[l]);
        solved = isfinite(change[k]);
    }
    if (!solved)
        memset(panel->inverse, 0, sizeof panel->inverse);
    for (int k = 0; solved && k < n_terms; k++) {
        fit[k] += change[k];
        for (int i = 0; i < panel->count; i++)
            panel->residual[i] -= change[k] * panel->terms[k][i];
    }
}

/* Iteratively reweighted least squares for the terms that are `used`. */
static LntMachineFit solve(Panel *panel, int n_terms, const bool *used, float last_common)
{
    float fit[TERMS] = {used[0] ? median_move(panel) : last_common};
    for (int i = 0; i < panel->count; i++) {
        const LntMachineInput *input = panel->input[i];
        panel->residual[i] = input->move - fit[0];
        panel->deviation[i] = input->deviation;
        for (int k = 0; k < n_terms; k++)
            panel->terms[k][i] = !used[k] ? 0 : k == 0 ? 1 : input->loadings[k - 1];
    }

    for (int round = 0; round < ROUNDS; round++)
        reweight(panel, n_terms, fit);
    LntMachineFit result = {.common = fit[0]};
    memcpy(result.factors, fit + 1, sizeof result.factors);
    return result;
}

/* Turns each residual into that of a fit without its own series, which could otherwise explain its
 * own change away (the PRESS residual: Allen, 1974). */
static void leave_each_out(Panel *panel, int n_terms)
{
    float leverage[LNT_PANEL] = {0};
    for (int k = 0; k < n_terms; k++) {
        for (int l = 0; l <= k; l++) {
            float entry = (float)panel->inverse[k][l] * (l < k ? 2.0F : 1.0F);
            for (int i = 0; i < panel->count; i++)
                leverage[i] += entry * panel->terms[k][i] * panel->terms[l][i];
        }
    }
    for (int i = 0; i < panel->count; i++)
        panel->residual[i] /= lnt_max(1 - leverage[i] * panel->weight[i], 0.01F);
}

static LntMachineFit fit_run(const LntMachineModel *model, LntMachineFit last,
                             LntMachineInput *inputs, int count)
{
    Panel panel;
    panel.model = model;
    panel.count = 0;
    for (int i = 0; i < count; i += lnt_stride(count, LNT_PANEL))
        panel.input[panel.count++] = &inputs[i];
    bool used[TERMS] = {count >= LNT_LEAST_TESTS || keep_controls(&panel)};
    if (count >= LNT_LEAST_TESTS)
        choose_witnesses(&panel, model, last);
    int n_terms = model->n_factors + 1;
    for (int k = 1; k < n_terms; k++)
        used[k] = true;
    LntMachineFit fit = solve(&panel, n_terms, used, last.common);

    /* Tests that share their noise often share their code too, so an unprecedented factor may be
     * their regression. Then only the controls are fitted, or else the factor is left out. */
    bool within[TERMS] = {used[0]}, all_within = true;
    for (int k = 1; k < n_terms; k++)
        all_within &= within[k] = fabsf(fit.factors[k - 1]) <= model->factor_limits[k - 1];
    if (!all_within)
        fit = solve(&panel, n_terms, keep_controls(&panel) ? used : within, last.common);

    leave_each_out(&panel, n_terms);
    fit.noise_ratio = scatter_of(&panel);
    for (int i = 0; i < count; i++)
        inputs[i].machine = lnt_machine_predict(&fit, inputs[i].loadings);
    for (int i = 0; i < panel.count; i++)
        panel.input[i]->machine = panel.input[i]->move - panel.residual[i];
    return fit;
}

/* In a small suite, one series has a say in the fit, and so in its own verdict. The move of the
 * series that slowed most is therefore winsorised: it remains an outlier, but beyond some point
 * the fit no longer depends on how far it went. */
LntMachineFit lnt_machine_fit(const LntMachineModel *model, LntMachineFit last,
                              LntMachineInput *inputs, int count)
{
    if (count == 0)
        return (LntMachineFit){.common = last.common, .noise_ratio = 1};
    if (count > SMALL_SUITE)
        return fit_run(model, last, inputs, count);
    LntMachineInput *slowest = inputs;
    for (LntMachineInput *input = inputs; input < inputs + count; input++)
        slowest = input->move > slowest->move ? input : slowest;
    float move = slowest->move, farthest = 0;
    for (const LntMachineInput *input = inputs; input < inputs + count; input++)
        farthest = lnt_max(farthest, input == slowest ? 0 : fabsf(input->move - last.common));
    slowest->move = lnt_min(move, last.common + farthest + 3 * LNT_OUTLIER * slowest->deviation);
    LntMachineFit fit = fit_run(model, last, inputs, count);
    slowest->move = move;
    return fit;
}

/* The residuals of the controls, or of the other series. */
typedef struct {
    float centre, weight, sum, squares; /* the last two are around the centre */
    float plain_sum;
    int count, n_outliers;
} Group;

LntSuiteMove lnt_machine_suite_move(const LntMachineInput *inputs, int count, float noise_ratio,
                                    float typical)
{
    float some[2][LNT_PANEL], sum = 0;
    int n_some[2] = {0, 0};
    for (int i = 0; i < count; i += lnt_stride(count, LNT_PANEL))
        some[inputs[i].same_binary][n_some[inputs[i].same_binary]++] =
            inputs[i].move - inputs[i].machine;
    Group groups[2];
    for (int g = 0; g < 2; g++)
        groups[g] = (Group){.centre = n_some[g] ? lnt_medianf(some[g], n_some[g]) : 0};
    for (const LntMachineInput *input = inputs; input < inputs + count; input++) {
        Group *group = &groups[input->same_binary];
        /* A series that is far noisier than is typical counts for less. */
        float deviation = input->deviation * noise_ratio;
        float weight = lnt_min(1, lnt_square(2 * typical / input->deviation));
        float residual = input->move - input->machine, limit = LNT_OUTLIER * deviation;
        float off = lnt_clip(residual - group->centre, limit);
        sum += weight *
               (input->offset + input->machine + residual * lnt_inlier_weight(residual / limit));
        group->plain_sum += residual;
        group->weight += weight;
        group->sum += weight * off;
        group->squares += weight * weight * lnt_max(off * off, deviation * deviation / 2);
        group->n_outliers += fabsf(off) == limit;
        group->count++;
    }
    const Group *others = &groups[false], *controls = &groups[true];
    LntSuiteMove move = {.mean = sum / (others->weight + controls->weight)};
    /* Controls that are split among themselves show no one move of the machine. */
    if (MIN(others->count, controls->count) < LNT_LEAST_CONTROLS ||
        controls->n_outliers * 4 > controls->count)
        return move;
    float share = (float)others->count / (float)count;
    float of_controls = controls->centre + controls->sum / controls->weight;
    move.code_move = share * (others->centre + others->sum / others->weight - of_controls);
    move.whole_code_move = share * (others->plain_sum / (float)others->count - of_controls);
    move.code_error = share * sqrtf(others->squares / lnt_square(others->weight) +
                                    controls->squares / lnt_square(controls->weight));
    return move;
}
