#include "analysis/detector/contrast.h"

#include <math.h>

#include "analysis/detector/robust.h"

/* Deviations up to which a series counts toward a mean, so that its own change is no total's. */
static const float CLIP = 3.0F;
/* A series with more than this many times the typical noise counts for less. */
static const float NOISY = 2.0F;

/* The residuals of the rebuilt series, or of the controls. */
typedef struct {
    float centre;
    float weight, sum, squares; /* around the centre */
    guint32 count;
} Group;

static void find_centres(Group *groups, const LntReading *readings, int count)
{
    float some[2][LNT_ROBUST_MOST];
    int n_some[2] = {0, 0};
    for (int i = 0, stride = lnt_stride(count, LNT_ROBUST_MOST); i < count; i += stride) {
        bool control = readings[i].trust > LNT_TRUST_NONE;
        some[control][n_some[control]++] = readings[i].move - readings[i].machine;
    }
    for (int g = 0; g < 2; g++)
        groups[g] = (Group){.centre = n_some[g] > 2 ? lnt_middle(some[g], n_some[g]) : 0};
}

void lnt_contrast_measure(LntNight *night, float typical_noise, const LntReading *readings,
                          int count)
{
    Group groups[2];
    find_centres(groups, readings, count);
    float machine = 0, left = 0;
    for (const LntReading *reading = readings; reading < readings + count; reading++) {
        Group *group = &groups[reading->trust > LNT_TRUST_NONE];
        float noise = reading->noise * night->width, residual = reading->move - reading->machine;
        float weight = lnt_min(1, lnt_square(NOISY * typical_noise / reading->noise));
        float off = lnt_clip(residual - group->centre, CLIP * noise);
        machine += reading->machine;
        left += weight * lnt_clip(residual, CLIP * noise);
        group->weight += weight;
        group->sum += weight * off;
        group->squares += weight * weight * lnt_max(off * off, noise * noise / 2);
        group->count++;
    }
    const Group *rebuilt = &groups[0], *controls = &groups[1];
    night->mean = count ? machine / (float)count + left / (rebuilt->weight + controls->weight)
                        : night->common;
    night->n_controls = controls->count;
    if (rebuilt->count == 0 || controls->count == 0)
        return;
    float share = (float)rebuilt->count / (float)count;
    night->code_move = share * (rebuilt->centre + rebuilt->sum / rebuilt->weight -
                                controls->centre - controls->sum / controls->weight);
    night->code_error = share * sqrtf(rebuilt->squares / lnt_square(rebuilt->weight) +
                                      controls->squares / lnt_square(controls->weight));
}
