#include "analysis/detector/screen.h"

#include <math.h>

#include "analysis/detector/past.h"
#include "analysis/detector/rates.h"
#include "analysis/detector/robust.h"

/* The bar, sqrt(STEEPNESS * log(WORTH_WEIGHING / prior)), is about where suspects begin. */
static const float WORTH_WEIGHING = 0.1F;
static const float STEEPNESS = 3.0F;
static const float LOWEST_BAR = 0.6F;
static const float HIGHEST_BAR = 4.0F;
/* Where tests are skipped there may be no second look, so any with this prior is weighed. */
static const float LAST_LOOK = 0.005F;
/* The bar that a rebuild lowered rises by this much with each run. */
static const float BAR_RISE = 0.12F;
/* Two running sums, with a variance of 1, gather small moves over about 4 and about 12 runs. */
static const float FAST_MEMORY = 0.6F;
static const float SLOW_MEMORY = 0.85F;

LntScreen lnt_screen_new(const LntModel *model)
{
    LntScreen screen;
    for (LntCause cause = 0; cause < LNT_CAUSES; cause++) {
        float chance = lnt_max(lnt_rates_chance(model, model->now, cause, 1), 1e-9F);
        float bar = sqrtf(STEEPNESS * lnt_max(0, logf(WORTH_WEIGHING / chance)));
        screen.bars[cause] = CLAMP(bar, LOWEST_BAR, HIGHEST_BAR);
        if (lnt_model_skips(model) && chance > LAST_LOOK)
            screen.bars[cause] = 0;
    }
    return screen;
}

void lnt_screen_look(const LntScreen *screen, const LntModel *model, LntTrack *track)
{
    const LntPoint *point = lnt_track_point(track, 0);
    float width = lnt_track_feels_machine(track) ? lnt_model_night(model, model->now)->width : 1;
    float off = lnt_point_summary(point, model->lean) - point->machine - track->level;
    float z = off / (track->noise * width * sqrtf(1 + 1 / track->level_weight));
    float clipped = lnt_clip(z, HIGHEST_BAR);
    track->fast_sum =
        FAST_MEMORY * track->fast_sum + sqrtf(1 - FAST_MEMORY * FAST_MEMORY) * clipped;
    track->slow_sum =
        SLOW_MEMORY * track->slow_sum + sqrtf(1 - SLOW_MEMORY * SLOW_MEMORY) * clipped;
    track->bar = lnt_min(screen->bars[point->cause], track->bar + BAR_RISE);
    float largest = lnt_max(fabsf(z), lnt_max(fabsf(track->fast_sum), fabsf(track->slow_sum)));
    track->watched |= largest > track->bar;

    float weight = lnt_level_weight(z) / (width * width);
    track->level_weight = lnt_min(track->level_weight + weight, LNT_WINDOW);
    track->level += weight / track->level_weight * off;
}
