/* Tells that a machine has stopped reporting. Its last report would else look fine for ever.
 *
 * Each machine is judged by its own schedule, which is estimated from the gaps between its recent
 * runs. It has stopped once the clock, or another machine, has gone on for three usual gaps without
 * it. The digest asks both. A page asks no clock, so that an old history reads the same any day. */
#pragma once

#include "engine/view.h"

/* How many of the newest runs, or imports, a schedule is estimated from. */
enum { LNT_SCHEDULE_RUNS = 30 };

typedef struct {
    const LntHistory *history;
    LntPosition last;   /* the newest run that counts */
    gint64 last_run;    /* the time of that run, or LNT_NO_TIME */
    gint64 last_import; /* or LNT_NO_TIME */
    gint64 usual_gap;   /* 0 if it is not known */
    gint64 allowed_gap; /* after a longer one, the machine has stopped */
} LntSchedule;

/* From the times of the runs up to `last` or, if too few have one, from the times of `imports`
 * (gint64, oldest first; may be NULL). The schedule borrows the history. */
LntSchedule lnt_schedule_estimate(const LntHistory *history, LntPosition last,
                                  const GArray *imports);

/* Whether nothing has been run or imported for too long. Imports count, so that a machine has not
 * stopped as soon as its old history is imported. */
bool lnt_schedule_has_lapsed(const LntSchedule *schedule, gint64 now);

/* Whether `other` has gone on for too long without this machine, by the times of their runs or,
 * without times, by their revisions. */
bool lnt_schedule_is_left_behind(const LntSchedule *schedule, const LntSchedule *other);

typedef struct {
    const char *witness; /* the machine of the same report that has gone furthest; or NULL */
    guint runs;          /* that it has had since */
} LntSilence;

/* Which machine of the same report, if any, has left this one behind. */
LntSilence lnt_section_silence(const LntSection *section);
