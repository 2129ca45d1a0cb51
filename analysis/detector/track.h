/* A track is all that the detector remembers of one series: a point for each of its newest runs,
 * and the state that each stage keeps of it. */
#pragma once

#include "analysis/detector/drift.h"
#include "analysis/detector/exact.h"
#include "analysis/detector/machine.h"
#include "analysis/detector/parameters.h"
#include "analysis/detector/prior.h"
#include "model/finding.h"
#include "model/settings.h"

enum {
    LNT_SAMPLES_A_RUN = 10, /* more are thinned to evenly spaced quantiles */
    LNT_KEPT_SAMPLES = 96,

};

/* One run of a series. */
typedef struct {
    LntPosition run;
    float median;   /* as a log value */
    float machine;  /* the part of it that is put down to the machine */
    guint8 spread;  /* from the median to the best quartile, coded */
    guint8 samples; /* how many of its samples were kept */
    guint8 hint;    /* LntHint */
    guint8 mark;    /* LntMark */
} LntTrackPoint;

typedef struct {
    LntTrackPoint *points; /* oldest first */
    GArray *reported;      /* LntReportedChange, oldest first; or NULL */

    LntId test, series;
    float set_change, set_amount; /* min_change and min_amount, as the settings have them */
    float min_change, confidence; /* the first is a log value, and holds at the newest run */
    float sign;                   /* 1 where lower is better, else -1 */
    bool follows_hash, is_time, is_size;
    bool is_declared_exact;
    bool shows_work; /* it is a size or an instruction count */

    /* A restart forgets everything from here on. */
    bool linear; /* it has had a value of 0 or less, so its scale is asinh and not log */
    bool present, was_present; /* measured or skipped, in the last run and the one before */
    bool watched;              /* its posterior is computed at each run */
    bool seems_faster;         /* it is watched only because this run looks like an improvement */
    guint16 n_points;
    guint32 n_samples; /* ever added */
    double unit;       /* the value whose log value is about 0 */
    double median, previous_median;
    float margin;       /* of the newest run, as in LntCell */
    float usual_spread; /* a running mean over the runs with several samples */

    LntIdentity identity;
    LntBinary binary; /* against the run before */
    /* The last run that had the newest point's binary, whether it was measured or skipped; the
     * newest run at which the code could change; and what `carried_run` was just before that. */
    LntPosition carried_run, changeable_run, carried_before;

    float offset, loadings[LNT_FACTORS]; /* its intercept and slopes in the machine's fit */
    LntLevel level;
    float deviation;
    float screen_odds[2]; /* of a better and of a worse step */
    LntExactness exactness;
    LntPosition withdrawn_run[2]; /* when the last improvement and regression that were withdrawn
                                     had been raised; or 0 */

    /* Findings that follow each other within the horizon are an episode. These are its first run,
     * the run of its last finding, and the level that its findings add up to. */
    LntPosition episode_start, episode_end;
    float reported_level;

    LntAnchor former_anchor; /* the anchor before the newest findings, in case they are withdrawn */
    int n_revisable;         /* how many of those findings stand */
    LntAnchor anchor;
    double anchor_median;   /* the same for an exact series */
    LntPosition anchor_run; /* the last run that was at the anchor for certain */

    guint16 samples[LNT_KEPT_SAMPLES]; /* a ring; see lnt_track_sample */
} LntTrack;

/* What a test's size and instruction count say of a run, from least to most sign of a change. */
typedef enum { LNT_WORK_UNKNOWN, LNT_WORK_SAME, LNT_WORK_TOUCHED, LNT_WORK_NEW } LntWork;

/* One series in one run. */
typedef struct {
    const double *samples;
    guint32 count;
    LntIdentity identity;
    LntWork work;
    float margin; /* as in LntCell */
} LntObservation;

LntTrack *lnt_track_new(const LntSeries *series, const LntTraits *traits);
void lnt_track_free(LntTrack *track);

/* Forgets every run and every finding. */
void lnt_track_restart(LntTrack *track);

/* Adds a point. A track's first point takes `repeat_share` from its suite. */
void lnt_track_add(LntTrack *track, LntPosition run, const LntObservation *observation,
                   float repeat_share);

/* The number of points for which a track with so many has room. */
guint lnt_track_capacity(guint n_points);

/* What the newest point of a size or an instruction count says of its test. */
LntWork lnt_track_work(const LntTrack *track);

/* How many samples vouch for the newest run. A harness's estimate stands for many, if its interval
 * is narrow beside the move from the run before. */
guint lnt_track_witnesses(const LntTrack *track);

/* Convert between measured values and log values. */
float lnt_track_to_log(const LntTrack *track, double value);
double lnt_track_from_log(const LntTrack *track, double log_value);

/* The kept sample that lies `age` samples before the newest, less the median of its run, in
 * multiples of `unit`. It has three digits, which is enough for ranks. */
float lnt_track_sample(const LntTrack *track, guint32 age);

/* There must be a point. */
static inline LntTrackPoint *lnt_track_newest(const LntTrack *track)
{
    return &track->points[track->n_points - 1];
}

/* A spread is stored as its square root in steps of this size, which reach 0.63. */
#define LNT_SPREAD_STEP (1.0F / 320)

static inline float lnt_point_spread(const LntTrackPoint *point)
{
    float root = (float)point->spread * LNT_SPREAD_STEP;
    return root * root;
}

/* Whether the machine's moves are taken out of a series. */
static inline bool lnt_track_feels_machine(const LntTrack *track)
{
    return !track->exactness.exact && !track->linear;
}

/* The one value that stands for a run, with the machine taken out. It lies between the median and
 * the best quartile, since the best samples repeat better on a busy machine. */
static inline float lnt_point_value(const LntTrackPoint *point)
{
    return point->median - point->machine - LNT_QUARTILE_WEIGHT * lnt_point_spread(point);
}
