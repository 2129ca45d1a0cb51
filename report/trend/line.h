/* Totals over time.
 *
 * A line is chained: each run's move is that of the tests it shares with the run before, so a test
 * that joins, leaves or fails never moves it. It ends at the newest run's own figure. */
#pragma once

#include "model/trend.h"
#include "report/course.h"

typedef struct {
    bool supplied;            /* by the harness; it then has only `sum` */
    LntCourse *geomean, *sum; /* NULL where it means nothing */
    const LntCourse *main;    /* the geometric mean if there is one, else the sum */
    const LntTotal **steps;   /* for each run, its move or NULL; NULL if supplied */
} LntTrendLine;

/* The LntTrendLine of each metric, and then those that the harness supplied. `steps` has a GArray
 * of LntTotal for each run of the window, and must outlive them. */
GPtrArray *lnt_trend_lines(const LntCourses *courses, const GPtrArray *steps);

/* The newest value against that at a run, as a fraction. NAN if `course` is NULL. */
double lnt_trend_change(const LntCourse *course, LntPosition from);

/* The move of a computed line at one of its runs, as a fraction; or NAN. */
double lnt_trend_step(const LntTrendLine *line, guint run);

/* The few runs (guint), largest move first, at which a line moved far beyond its noise though no
 * finding begins there: as when a few tests move it, or for one run only. */
GArray *lnt_trend_other_moves(const LntTrendLine *line);

/* "a +12.0%, b -3.1%": at most that many of a total's movers. "" for NULL. */
char *lnt_trend_movers(const LntTotal *total, const LntCatalog *catalog, guint most);
