/* Whether a machine has stopped reporting, judged by its own rhythm. */
#pragma once

#include "digest/digest.h"

/* How many of the newest runs, or imports, make the rhythm. */
enum { LNT_RHYTHM_RUNS = 30 };

typedef struct {
    const LntHistory *history;
    gint64 last_run;    /* the time of its newest run, or LNT_NO_TIME */
    gint64 last_import; /* or LNT_NO_TIME */
    gint64 usual_gap;   /* 0 if it is not known */
    gint64 patience;    /* the longest gap that is no silence */
} LntRhythm;

/* From the times of the runs or, if too few have one, from `imports` (gint64, oldest first). */
LntRhythm lnt_rhythm_of(const LntHistory *history, const GArray *imports);

/* Nothing has been run or imported for too long. Importing an old history is no silence. */
bool lnt_rhythm_has_stopped(const LntRhythm *rhythm, gint64 now);

/* `other` has gone on for too long without it: by the times of their runs or, without times, by
 * the revisions that they share. */
bool lnt_rhythm_is_left_behind(const LntRhythm *rhythm, const LntRhythm *other);

LntSilence lnt_rhythm_silence(const LntRhythm *rhythm);
