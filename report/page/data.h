/* The data from which the scripts in assets/ draw report, replay, compare, history and trend. */
#pragma once

#include "report/output.h"
#include "report/page/budget.h"
#include "report/page/track.h"
#include "report/trend/line.h"

/* A page with no machines yet. `kind` is the name of its command. */
json_object *lnt_page_new(const char *kind, const char *headline);

/* Adds a machine, with its runs and findings, and returns it. It belongs to the page. `trend` is
 * NULL but for a trend. */
json_object *lnt_page_add_machine(json_object *page, const LntCourses *courses,
                                  const LntTrend *trend);

/* Gives a machine the charts of its tests. */
void lnt_page_add_tests(json_object *machine, const LntCourses *courses, LntPageBudget budget);

/* Gives a machine its totals. `steps` is as for lnt_trend_lines. Their figures are against the
 * baseline of `trend` or, if that is NULL, against the run before. */
void lnt_page_add_totals(json_object *machine, const LntCourses *courses, const GPtrArray *steps,
                         const LntTrend *trend);

/* Appends a line, unless it is NULL, to the list "facts" or "notes" of a page or a machine. */
void lnt_page_add_line(json_object *owner, const char *list, const char *line);

/* `plain` is the same as text, whose start shows where scripts may not run, as in Jenkins. */
void lnt_page_write(json_object *page, const GString *plain, LntOutput *out);
