/* Fills a report with one machine: with the findings of some runs, with a few series or the totals
 * over all runs, or with two runs side by side. Each section that is returned belongs to `report`.
 */
#pragma once

#include "engine/engine.h"
#include "engine/view.h"

/* An open regression that is older than this many runs is listed only with --all, and a run that is
 * imported this far before the last mailed one is not mailed. */
enum { LNT_RECENT_RUNS = 30 };

typedef struct {
    LntPosition first, last; /* the runs whose findings are the section's entries */
    guint window;            /* how many runs, up to `last`, to keep for sparklines and charts */
    const char *explain;     /* a test whose evidence is wanted; or NULL */
    /* Gives the regressions and failures of those runs as they are at `last`, and not as they were
     * raised: each one once, with the figures of what remains of it, or else marked as closed. */
    bool as_they_stand;
    bool any_age; /* lists every open regression, as --all does */
} LntRequest;

/* For `report`, `replay` and `digest`. The section of a patch has all of its trial runs. */
LntSection *lnt_section_of_runs(const LntEngine *engine, LntReport *report, LntHistory *history,
                                LntRequest request, GError **error);

/* For `history`. Its window has every run, but only these series (LntId, rising), so that years of
 * a large suite take little memory. Its entries are their findings, and the changes of the machine
 * in their metrics. */
LntSection *lnt_section_of_series(const LntEngine *engine, LntReport *report, LntHistory *history,
                                  const GArray *series, GError **error);

/* For `trend`. Its window has every run, but only the totals that the harness supplied, and its
 * entries are the changes of totals. `metric` may be NULL for all, and `baseline` LNT_NO_POSITION.
 */
LntSection *lnt_section_of_totals(const LntEngine *engine, LntReport *report, LntHistory *history,
                                  const char *metric, LntPosition baseline, GError **error);

/* The runs `first` to `last` of a history, pooled as repeats of one run. */
typedef struct {
    LntHistory *history;
    LntPosition first, last;
    const char *name;
} LntSide;

/* What a comparison is about. */
typedef struct {
    GHashTable *tests;          /* a set of names; NULL for all */
    const char *const *metrics; /* ends with NULL; NULL for all */
    /* The machines are what is compared, so a difference in their setups excuses nothing. */
    bool is_of_machines;
} LntScope;

/* For `compare`. `known`, which may be NULL, is the machine's stored history, which has a run,
 * whose noise is used, and which lends samples to the tests that a side has skipped. */
LntSection *lnt_section_of_sides(const LntEngine *engine, LntReport *report, LntSide before,
                                 LntSide after, LntHistory *known, LntScope scope, GError **error);

/* What `try` has found of one series or, with the metric "", of a test that fails. */
typedef struct {
    LntExplanation *explanation; /* names it */
    LntConclusion conclusion;
    bool is_in_doubt; /* it has no conclusion, and cannot be waved through */
    LntFigures figures;
    char *method; /* may be NULL */
} LntPairedRow;

void lnt_paired_row_clear(gpointer data);

/* For `try`: a comparison in which each LntPairedRow takes the place of its series' verdict. Tests
 * that both sides skipped get no entry. The section takes the rows' explanations. */
LntSection *lnt_section_of_experiments(const LntEngine *engine, LntReport *report, LntSide before,
                                       LntSide after, GArray *rows, GError **error);

/* Scores a replay against a table of known changes, and sets report->score. docs/replay.md gives
 * the rule. */
bool lnt_score_report(LntReport *report, const char *truth_path, GError **error);
