/* One series over a section's window, as charts and plots draw it. */
#pragma once

#include "model/report.h"

typedef struct {
    const double *samples;     /* NULL where there are none, and for a computed total */
    guint count;               /* 1 for a computed total */
    double value;              /* the median; NAN if the run has none */
    double level;              /* the median of all samples between two changes; or NAN */
    const LntOutcome *outcome; /* NULL if the test is not in the run */
    guint binary;              /* from 1, in order of appearance; 0 if there is no hash */
} LntPoint;

typedef struct {
    const LntHistory *history;
    const char *test, *metric;
    LntTraits traits;
    double noise; /* half the width of the band around the level, relative; or NAN */
    LntPosition first;
    LntPoint *points; /* for the runs from `first` on */
    guint n_points;
    GPtrArray *findings; /* LntEntry on it or its environment in the window, oldest first */
} LntCourse;

/* Makes the courses of one section, which must outlive it and them. */
typedef struct {
    const LntReport *report;
    const LntSection *section;
    GHashTable *findings; /* series -> GPtrArray of LntEntry; private */
    GPtrArray *on_totals; /* LntEntry on computed totals; private */
} LntCourses;

LntCourses *lnt_courses_new(const LntReport *report, const LntSection *section);
void lnt_courses_free(LntCourses *courses);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntCourses, lnt_courses_free)

/* As strcmp, but with the default metric first. */
int lnt_metric_order(const char *left, const char *right);

/* The LntId of the series that have samples in the window, by test and metric. */
GArray *lnt_courses_series(const LntCourses *courses);

/* A series over the newest `most` runs of the window. */
LntCourse *lnt_course_of_series(const LntCourses *courses, LntId series, guint most);

/* A computed total of the metric of `series`, with a value or NAN for each run of the window. */
LntCourse *lnt_course_of_total(const LntCourses *courses, LntId series, const double *values);

/* Gives the course of a total its noise, from its own moves. A few tests can move a total for good
 * with no finding on it, so a level then also begins at each lasting step out of that noise. */
void lnt_course_set_noise(const LntCourses *courses, LntCourse *course);

void lnt_course_free(LntCourse *course);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntCourse, lnt_course_free)

/* The value at a run or, where it has none, at the nearest run before it; else the first one. */
double lnt_course_value_at(const LntCourse *course, LntPosition position);

/* Its findings, less the suspects that were later raised as what they turned out to be. */
GPtrArray *lnt_course_settled(const LntCourse *course);

/* The finding whose change begins at this run, the latest if there are several; or NULL. */
const LntEntry *lnt_course_finding_at(const LntCourse *course, LntPosition position);

/* The start of a test's hash where that is a long run of hex digits, else all of it; or NULL. */
char *lnt_short_hash(const LntOutcome *outcome);
