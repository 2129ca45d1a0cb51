/* Findings, for the scripts of a page. */
#pragma once

#include "report/page/track.h"
#include "report/trend/line.h"

/* A section's findings, as {columns, rows}. The column "list" says where each belongs: "raised",
 * "open", "triaged", or "past" for one that only marks a chart. `trend` may be NULL. */
json_object *lnt_page_findings(const LntCourses *courses, const LntTrend *trend);

/* [test, before, after] for each of a total's movers. NULL for NULL. */
json_object *lnt_page_movers(const LntTotal *total, const LntCatalog *catalog);
