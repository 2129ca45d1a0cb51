/* The findings of a page, ranked and in words, as one table for all its machines. */
#pragma once

#include "engine/view.h"
#include "report/json.h"

typedef struct LntPageFindings LntPageFindings;

/* Sets page.findings to {columns, rows}. The rows of the page's lists come first, in the order in
 * which they are shown. `sections` are the page's machines, in its order. */
LntPageFindings *lnt_page_findings_new(json_object *page, const GPtrArray *sections);
void lnt_page_findings_free(LntPageFindings *findings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntPageFindings, lnt_page_findings_free)

/* The numbers of the rows that mark the chart of a series, which are added if no list has them. */
json_object *lnt_page_marks(LntPageFindings *findings, guint machine, const LntSeriesView *view);

/* [test, change, levels, tone] for each of a total's movers. `total` may be NULL. */
json_object *lnt_page_movers(const LntTotal *total, const LntCatalog *catalog,
                             const LntTraits *traits);
