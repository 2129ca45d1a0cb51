/* A track is all that the detector remembers of one series: a point for each of its newest runs,
 * and what has been estimated from them. It holds no pointers, so it is saved as it is.
 *
 * Values are kept as log values: logarithms, signed so that up is worse. Every level, size and
 * noise in the detector is on that scale. */
#pragma once

#include "model/finding.h"
#include "model/settings.h"

enum {
    LNT_WINDOW = 64,        /* runs that are remembered */
    LNT_HORIZON = 8,        /* of them, the newest, in which the start of a change is looked for */
    LNT_FACTORS = 4,        /* ways in which the machine may move the tests, besides all alike */
    LNT_SAMPLES_A_RUN = 10, /* more are thinned to evenly spaced quantiles */
    LNT_KEPT_SAMPLES = 96,
    LNT_KEPT_BINARIES = 6,
    LNT_GAP_CODES = 128,
};

/* Why a change could begin at a run, as far as is known before the values are looked at. */
typedef enum {
    LNT_CAUSE_NONE,      /* the same binary as before */
    LNT_CAUSE_SAME_SIZE, /* no hash, but the program's size is the same */
    LNT_CAUSE_UNKNOWN,   /* no hash, or one that always changes */
    LNT_CAUSE_TOUCHED, /* rebuilt, to about the same size or to a binary known to have this level */
    LNT_CAUSE_REBUILT,
    LNT_CAUSE_RESIZED,  /* the program's size changed by much */
    LNT_CAUSE_RETURNED, /* a binary came back that had another level */
    LNT_CAUSE_REFUTED,  /* a rerun found no change here */
    LNT_CAUSES,
} LntCause;

/* Whether a new level begins at a run. */
typedef enum {
    LNT_MARK_NONE,
    LNT_MARK_LIKELY, /* probably, but it is not reported */
    LNT_MARK_WORSE,  /* a reported regression, which later runs may still move or withdraw */
    LNT_MARK_BETTER, /* the same for an improvement */
    LNT_MARK_FINAL,  /* for certain, so that decision.c does not revise it */
} LntMark;

/* One run of a series. */
typedef struct {
    float log_value;      /* of the median sample */
    float machine;        /* the part of the log value that is put down to the machine */
    unsigned run : 15;    /* its position, modulo 2^15 */
    unsigned gap : 7;     /* from the median to the best quartile, coded; see lnt_point_gap */
    unsigned samples : 4; /* how many of its samples were kept */
    unsigned cause : 3;   /* LntCause */
    unsigned mark : 3;    /* LntMark */
} LntTrackPoint;

/* A binary that the series had, and its level at the time when it was replaced. */
typedef struct {
    guint32 key;
    float level;
} LntBinaryLevel;

typedef struct {
    LntId test, series;
    float min_change, confidence;
    float sign; /* 1 where lower is better, else -1 */
    bool follows_hash, is_time, is_size;
    bool linear; /* it has had a value of 0 or less, so its scale is asinh and not log */
    double unit; /* the value whose log value is about 0 */

    /* The newest run with a value, and the one before. */
    LntPosition run, previous_run;
    double median, previous_median;
    /* The last run that had the newest point's binary, whether it was measured or skipped. */
    LntPosition carried_run;
    /* The newest run at which a change could begin, and what `carried_run` was just before it. */
    LntPosition changeable_run, carried_before;
    LntIdentity identity;
    LntBinary binary;
    bool present, was_present; /* measured or carried forward, in the last run and the one before */

    /* The level, with the machine taken out, and the deviation of one run around it. */
    float level, level_weight;       /* the weight is in runs */
    float noise, log_noise_variance; /* the second says how uncertain the first is */
    float tick;                      /* the resolution of a coarse timer, as a log value; or 0 */
    float usual_gap;                 /* a running mean of the points' gaps */
    float offset, loadings[LNT_FACTORS]; /* its intercept and slopes in the machine's fit */

    /* The screen, which picks the series whose posterior is computed, and what came of that. */
    float fast_sum, slow_sum, threshold; /* running sums of residuals, and their limit */
    bool watched;                        /* its posterior is computed at each run */
    LntPosition withdrawn_run[2]; /* when the last withdrawn finding was raised, by LntJump */
    LntPosition suspected_run;    /* when it was last raised as a suspect */
    guint8 same_binary_runs;      /* since the binary last changed, up to 255 */

    /* Drift is measured from the anchor, which is the level just after the last finding. */
    float anchor, recent;   /* `recent` is a running mean of the newest values */
    guint32 anchor_runs;    /* points since the anchor's first */
    LntPosition anchor_run; /* the run that the anchor stands for */
    bool could_drift;       /* the code may have changed since then */

    /* An exact series has no noise, so every move of it is real. */
    bool exact;
    float repeat_share;                        /* of runs whose median equals the one before */
    LntPosition varied_until, flickered_until; /* n_runs when noise, or a flicker, is forgotten */
    LntPosition moved_run, unmoved_run; /* the runs around its first move from `reported_median` */
    double reported_median;             /* at the last finding; smaller moves add up from it */

    guint32 n_runs, n_points, n_samples; /* runs and samples ever added; points that are kept */
    guint32 n_binaries;
    float returned_level; /* of the binary that last came back */
    LntBinaryLevel binaries[LNT_KEPT_BINARIES];
    LntTrackPoint points[LNT_WINDOW];  /* a ring */
    guint16 samples[LNT_KEPT_SAMPLES]; /* a ring; see lnt_track_sample */
} LntTrack;

/* How a program's size changed since the run before, from least to most evidence of a change. */
typedef enum { LNT_SIZE_UNKNOWN, LNT_SIZE_SAME, LNT_SIZE_CHANGED, LNT_SIZE_JUMPED } LntSizeHint;

/* One series in one run. */
typedef struct {
    const double *samples;
    guint32 count;
    LntIdentity identity;
    LntSizeHint size;
} LntObservation;

void lnt_track_init(LntTrack *track, const LntSeries *series, const LntTraits *traits);

/* Forgets every run. */
void lnt_track_restart(LntTrack *track);

/* Adds a point. Returns the distance between the lowest and the highest sample. */
double lnt_track_add(LntTrack *track, LntPosition run, const LntObservation *observation);

/* Convert between measured values and log values. */
float lnt_track_to_log(const LntTrack *track, double value);
double lnt_track_from_log(const LntTrack *track, double log_value);

/* The kept sample that lies `age` samples before the newest, less the median of its run, in
 * multiples of `unit`. It has three digits, which is enough for ranks. */
float lnt_track_sample(const LntTrack *track, guint32 age);

/* The point that lies `age` points before the newest. As with strchr, the result may be written to
 * only if the track may. */
static inline LntTrackPoint *lnt_track_point(const LntTrack *track, int age)
{
    return (LntTrackPoint *)&track->points[(track->n_runs - 1 - (guint32)age) % LNT_WINDOW];
}

static inline LntPosition lnt_point_run(const LntTrackPoint *point, const LntTrack *track)
{
    return track->run - ((track->run - point->run) & 0x7fffU);
}

/* The last run before `since` that had the old binary. `measured` is the last run that measured it;
 * later ones may have skipped it. */
static inline LntPosition lnt_track_last_good(const LntTrack *track, LntPosition since,
                                              LntPosition measured)
{
    return since == track->changeable_run ? MAX(measured, track->carried_before) : measured;
}

/* A gap is stored as its square root in steps of this size. That is precise for small gaps, and
 * reaches 0.63. */
#define LNT_GAP_STEP (1.0F / 160)

static inline float lnt_point_gap(const LntTrackPoint *point)
{
    float root = (float)point->gap * LNT_GAP_STEP;
    return root * root;
}

/* The one value that stands for a run: its median if `quartile_weight` is 0, its best quartile if
 * that is 1, or a mix of the two. */
static inline float lnt_point_summary(const LntTrackPoint *point, float quartile_weight)
{
    return point->log_value - quartile_weight * lnt_point_gap(point);
}

static inline void lnt_point_mark(LntTrackPoint *point, LntMark mark)
{
    point->mark = mark & 7U;
}

/* Whether a change that began at a run with this cause would be the code's. */
static inline bool lnt_cause_allows_change(LntCause cause)
{
    return cause != LNT_CAUSE_NONE && cause != LNT_CAUSE_REFUTED;
}
