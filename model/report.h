/* The one structure that every output format of report, replay, compare and digest is drawn from.
 */
#pragma once

#include "model/finding.h"
#include "model/settings.h"
#include "model/triage.h"

/* A finding with its names. The strings belong to the section. */
typedef struct {
    LntFinding finding;
    const char *test;                         /* LNT_TOTAL_TEST for a total */
    const char *metric;                       /* NULL for a test that never had a value */
    const char *revision, *since, *last_good; /* last_good may be NULL */
    LntTraits traits;
    const LntTriage *triage; /* what accepted or muted it; or NULL */
    const char *functions;   /* the functions that its profiles blame; or NULL */
} LntEntry;

/* How a replay did against a list of known changes. */
typedef struct {
    guint changes, found, found_same_run, false_alarms;
} LntScore;

/* One machine. Lists of entries are ranked, with the members of a group side by side. */
typedef struct {
    LntHistory *history;
    LntPosition first, last; /* the runs reported on; for a comparison, the old and the new one */
    bool trial;              /* `last` is a trial run, which is not stored */
    LntPosition first_trial; /* if so, the first of the trial runs */

    bool news_only; /* what has been mailed before is left out */

    GArray *entries;  /* LntEntry raised on those runs; in a replay, run by run */
    GArray *open;     /* LntEntry raised earlier: regressions, failures and suspects that stand */
    guint n_older;    /* open ones that are too old to be listed without --all */
    guint n_standing; /* regressions and failures, of any run, that stand and are not triaged */
    GArray *triaged;  /* LntEntry of either kind that are accepted or muted */

    GArray *totals; /* LntTotal of `last` against the run before it, by the metric's name */
    LntCoverage coverage;
    GArray *evidence; /* LntEvidence for --explain */

    /* For sparklines and charts: the LntResults of the runs from window_first to `last`, and the
     * LntEntry raised on them, oldest first. */
    LntPosition window_first;
    GPtrArray *window;
    GArray *past;

    GPtrArray *triage;  /* every LntTriage that applies to this machine */
    GStringChunk *text; /* owns LntEntry.functions */
} LntSection;

typedef enum { LNT_REPORT_RUN, LNT_REPORT_REPLAY, LNT_REPORT_COMPARE } LntReportKind;

typedef struct {
    LntReportKind kind;
    const LntSettings *settings;
    GPtrArray *sections; /* LntSection, by the machine's name */
    bool all;            /* --all: cut no list short */
    bool scored;
    LntScore score;
} LntReport;

LntReport *lnt_report_new(LntReportKind kind, const LntSettings *settings);
void lnt_report_free(LntReport *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntReport, lnt_report_free)

/* Appends an empty section, which the report owns. */
LntSection *lnt_report_add_section(LntReport *report, LntHistory *history);

/* The results of a run, or NULL if it is outside the window. */
const LntResults *lnt_section_results(const LntSection *section, LntPosition position);

/* Gives a finding its names. */
LntEntry lnt_entry_new(const LntFinding *finding, const LntHistory *history,
                       const LntSettings *settings);

/* Whether the value moved in the bad direction. */
bool lnt_entry_is_worse(const LntEntry *entry);

/* Negative if `left` ranks before `right`, groups aside. */
int lnt_entry_compare(const LntEntry *left, const LntEntry *right);

/* Sorts LntEntry by verdict, then by the end of the interval that is nearer to no change, largest
 * first. A group stands where its first member does. */
void lnt_entries_rank(LntEntry *entries, size_t count);

/* How many of the LntEntry have this verdict. */
guint lnt_entries_count(const GArray *entries, LntVerdict verdict);

/* The number of entries, from `start` on, that are shown as one group. At least 1. */
guint lnt_entries_group_size(const GArray *entries, guint start);
