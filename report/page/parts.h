/* The parts from which data.c makes the page of a report. */
#pragma once

#include "engine/incident.h"
#include "report/page/page.h"

/* budget.c */

/* The share of its window, from 0 to 1, that a test's charts get. */
typedef struct {
    double listed;   /* a test with a finding that the page lists */
    double quiet;    /* any other */
    bool is_partial; /* a window lacks the older runs of those others */
} LntPageBudget;

LntPageBudget lnt_page_budget(const LntReport *report);

/* The number of runs in a test's charts. */
guint lnt_page_budget_runs(const LntSection *section, LntPageBudget budget, bool is_listed);

/* What the page leaves out, and how to get it; NULL if it has everything. */
const char *lnt_page_budget_note(LntPageBudget budget);

/* track.c */

/* A run with more samples is drawn by this many of its quantiles. Odd, to keep the median. */
enum { LNT_PAGE_SAMPLES = 15 };

/* Whole numbers are exact, and other values keep at least five digits. `origin` is the position
 * of the page's run 0. */
json_object *lnt_page_track(const LntSeriesView *view, LntPosition origin);

/* The short form of each binary's hash, by its number. */
json_object *lnt_page_hashes(const LntSeriesView *view);

/* findings.c */

typedef struct {
    const GPtrArray *sections;
    json_object *rows;
    GHashTable *numbers; /* a finding's key -> 1 + the number of its row */
} LntPageFindings;

/* Sets page.findings to {columns, rows}, and page.incidents. The rows of the page's lists come
 * first, in the order in which they are shown. `sections` are the page's machines, in its order. */
LntPageFindings lnt_page_findings(json_object *page, const GPtrArray *sections);
void lnt_page_findings_clear(LntPageFindings *findings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LntPageFindings, lnt_page_findings_clear)

/* The numbers of the rows that mark the chart of a series, which are added if no list has them. */
json_object *lnt_page_marks(LntPageFindings *findings, guint machine, const LntSeriesView *view);

/* Its metric where its name needs one, as a total's always does; else NULL. */
const char *lnt_page_metric(const LntEntry *entry);

/* [test, change, levels, tone] for each of a total's movers. `total` may be NULL. */
json_object *lnt_page_movers(const LntTotal *total, const LntCatalog *catalog,
                             const LntTraits *traits);

/* incidents.c */

/* `list` names the list of the page that shows it. */
json_object *lnt_page_incident(const LntReport *report, const LntIncident *incident,
                               const char *list);
