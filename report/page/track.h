/* A course, packed for a page. assets/data.js unpacks it. */
#pragma once

#include "report/course.h"
#include "report/json.h"

/* A run with more samples is drawn by this many of its quantiles. Odd, to keep the median. */
enum { LNT_PAGE_SAMPLES = 15 };

/* Whole numbers are exact, and other values keep at least five digits. `origin` is the position
 * of the page's run 0. */
json_object *lnt_page_track(const LntCourse *course, LntPosition origin);

/* The short form of each binary's hash, by its number. */
json_object *lnt_page_hashes(const LntCourse *course);

/* Text with its control characters made visible, as everywhere else. NULL for NULL. */
json_object *lnt_page_text(const char *text);

/* A figure, without the digits that no page shows. */
json_object *lnt_page_figure(double value);
