/* A series, packed for a page. assets/data.js unpacks it. */
#pragma once

#include "engine/view.h"
#include "report/json.h"

/* A run with more samples is drawn by this many of its quantiles. Odd, to keep the median. */
enum { LNT_PAGE_SAMPLES = 15 };

/* Whole numbers are exact, and other values keep at least five digits. `origin` is the position
 * of the page's run 0. */
json_object *lnt_page_track(const LntSeriesView *view, LntPosition origin);

/* The short form of each binary's hash, by its number. */
json_object *lnt_page_hashes(const LntSeriesView *view);
