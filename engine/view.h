/* The one view that every output draws: a report's findings, its series over time with their
 * levels, and its totals. Text, Markdown, CSV, JSON, pages and mail take each figure from here, and
 * work out none of their own. section.h fills it. */
#pragma once

#include "engine/entry.h"

/* A sparkline shows as many runs as fit beside a name on a phone. */
enum { LNT_SPARK_RUNS = 16 };

/* A window has every test in the runs of a sparkline, and in as many more as make this many cells:
 * a hundred runs of 3,300 series. */
enum { LNT_WHOLE_CELLS = 330000 };

/* One run of a series. */
typedef struct {
    const double *samples;     /* NULL where there are none, and for a computed total */
    guint count;               /* of the samples; 1 for a computed total that has a value */
    double value;              /* the median; NAN if the run has none */
    double level;              /* the median of all samples between two changes; NAN in a gap */
    const LntOutcome *outcome; /* NULL if the test is not in the run */
    guint binary;              /* from 1, in order of appearance; 0 if there is no hash */
} LntRunPoint;

/* One series, or one total, over consecutive runs. */
typedef struct {
    const LntHistory *history;
    const char *test, *metric;
    LntTraits traits;
    double band; /* a total's 95% noise band is its level times 1 ± this; else NAN */
    LntPosition first;
    LntRunPoint *points; /* for the runs from `first` on */
    guint n_points;
    GPtrArray *findings; /* the LntEntry on it, or on the machine in its metric, oldest first */
    LntLevelChange since_baseline; /* of a total in a trend */
} LntSeriesView;

/* How the move of a total in one run compares with those of other nights. */
typedef enum {
    LNT_MOVE_NOISE,   /* within its noise */
    LNT_MOVE_SMALL,   /* not known to be noise, but below min_change */
    LNT_MOVE_NOTABLE, /* neither */
} LntMoveSize;

/* A total of a section's last run against the run before, with its names. */
typedef struct {
    LntTotal figures;
    const char *metric;
    LntTraits traits;
    double change; /* of the geometric mean, as a fraction */
    LntMoveSize size;
} LntRunTotal;

/* One metric's total over a section's window. A computed one is chained from the moves of its runs,
 * backwards from the newest run's own figure. */
typedef struct {
    bool supplied;                  /* by the harness; it then has only `sum` */
    LntSeriesView *geomean, *sum;   /* NULL where it means nothing */
    const LntSeriesView *main;      /* the geometric mean if there is one, else the sum */
    const LntTotal **moves;         /* for each run, its total; NULL where it has none */
    const LntRunTotal *tonight;     /* its element of the section's `totals`; or NULL */
    const LntTotal *since_baseline; /* in a trend, the tests that moved it since then; or NULL */
} LntTotalView;

/* How a replay did against a list of known changes. */
typedef struct {
    guint changes, found, found_same_run, false_alarms;
} LntScore;

typedef enum {
    LNT_REPORT_RUN, /* also in a digest */
    LNT_REPORT_REPLAY,
    LNT_REPORT_COMPARE,
    LNT_REPORT_HISTORY,
    LNT_REPORT_TREND,
} LntReportKind;

typedef struct {
    LntReportKind kind;
    const LntSettings *settings;
    GPtrArray *sections; /* LntSection, by the machine's name */
    /* lnt_report_find_incidents fills these two. */
    GPtrArray *incidents; /* LntIncident: the new ones, the open ones, the triaged; each by harm */
    GPtrArray *machines;  /* the first LntSection of each machine */
    bool all;             /* --all: cut no list short */
    bool is_mail;         /* its entries are those not mailed before, and it names no other test */
    const char *query;    /* in a history, the test that was asked for */
    bool scored;
    LntScore score;
} LntReport;

/* How many tests a run should have had, and how many of them it lacks. */
typedef struct {
    guint expected, missing;
    bool
        is_unbuilt; /* the build failed, and the tests that it left without a program are missing */
} LntAttendance;

/* One machine. Its lists of entries are ranked, with the members of a group side by side, except in
 * a history and a trend, where they are in the order of the runs. */
typedef struct {
    const LntReport *report;
    LntHistory *history;
    LntPosition first, last; /* the runs reported on; for a comparison, the old and the new one */
    /* Its whole history came with the last import, so --check covers all that is open. */
    bool answers_for_open;
    bool is_cut_short; /* the budget ran out before all was measured */
    bool is_paired;    /* a comparison whose verdicts come from experiments */

    /* For a patch, `entries` are what began with it, and `open` what its base already had. */
    GArray *entries; /* LntEntry raised on those runs; in a replay, run by run */
    GArray *open;    /* LntEntry raised earlier: regressions, failures and suspects that stand */
    GArray *triaged; /* LntEntry of either kind that are accepted or muted */
    GArray *older;   /* LntEntry of open regressions that are too old to be listed without --all */
    guint n_older;   /* their number */
    GArray *all_raised;         /* LntEntry of every run up to `last`, as they were raised */
    guint n_open[LNT_VERDICTS]; /* the findings of any run that stand and are not triaged */

    GArray *totals; /* LntRunTotal, by the metric's name */
    LntCoverage coverage;
    LntAttendance attendance;
    bool has_history;    /* a comparison had the noise of a stored history */
    GArray *differences; /* LntDifference, by name */
    GArray *evidence;    /* LntEvidence for --explain */

    /* The window is the runs from window_first to `last`, which sparklines and charts draw. */
    LntPosition window_first;
    GPtrArray *window; /* their LntResults; in a history or a trend, only of its series */
    guint n_partial; /* the oldest of them that may have only the listed tests, in a large suite */
    GArray *past;    /* the LntEntry that they raised, oldest first */
    GArray *past_totals;    /* their LntTotal, oldest first */
    GPtrArray *total_views; /* LntTotalView by metric, and then those that the harness supplied */
    LntPosition baseline;   /* the run that a trend is measured from, if one was chosen */

    /* The rest is private. */
    GHashTable
        *past_by_series;     /* series, or LNT_NO_ID for computed totals -> GPtrArray of LntEntry */
    GHashTable *span_totals; /* an element of `past` that is a drift, or NULL for the baseline ->
                                GArray of LntTotal */
    GArray *paired_totals;   /* LntTotal that stand in `totals` for those of `past_totals` */
    GStringChunk *text;
} LntSection;

LntReport *lnt_report_new(LntReportKind kind, const LntSettings *settings, bool all);
void lnt_report_free(LntReport *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntReport, lnt_report_free)

/* Appends an empty section, which the report owns. */
LntSection *lnt_report_add_section(LntReport *report, LntHistory *history);

/* False for a history and a trend, which are about series over time. */
bool lnt_report_ranks_findings(const LntReport *report);

/* The report's LntSection, with the gravest answer first, and then the gravest verdict. */
GPtrArray *lnt_report_by_gravity(const LntReport *report);

/* The `detectable` of its least sensitive section; NAN if none has one. */
double lnt_report_detectable(const LntReport *report);

/* The open regressions of all its sections that are too old to be listed. */
guint lnt_report_count_older(const LntReport *report);

/* Works out the totals and their views, once the window, `past` and `past_totals` are complete. */
void lnt_section_finish(LntSection *section);

/* The results of a run, or NULL if it is outside the window. */
const LntResults *lnt_section_results(const LntSection *section, LntPosition position);

/* The same, or NULL if the window has only some of its tests. */
const LntResults *lnt_section_whole_results(const LntSection *section, LntPosition position);

/* By LntId, whether a test is the harness's total or has a finding in one of the section's lists.
 * Every run of the window has these tests. Free it with g_free. */
bool *lnt_section_listed_tests(const LntSection *section);

/* The LntSeries that have samples in the window, by test and metric. */
GPtrArray *lnt_section_series(const LntSection *section);

/* Whether its last run is a trial run, and whether it is the newest run in a store, which `rerun`
 * and `triage` can act on. */
bool lnt_section_is_trial(const LntSection *section);
bool lnt_section_is_current(const LntSection *section);

/* The run that its totals are set against: in a trend the baseline or the first run, and else the
 * run before the last. A first run is set against itself. */
LntPosition lnt_section_baseline(const LntSection *section);

/* The view of the total that an entry is about; or NULL. */
const LntTotalView *lnt_section_total_of(const LntSection *section, const LntEntry *entry);

/* The tests behind an entry on a total: those that moved on its first run or, for a drift, over its
 * whole span. NULL where they are not known. */
const LntTotal *lnt_section_cause(const LntSection *section, const LntEntry *entry);

/* A series over the newest `most` runs of the window. It must not outlive the section. */
LntSeriesView *lnt_series_view_new(const LntSection *section, LntId series, guint most);
void lnt_series_view_free(LntSeriesView *view);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntSeriesView, lnt_series_view_free)

/* The value at a run or, where it has none, at the nearest run before it; else the first one.
 * LNT_NO_POSITION gives the newest. NAN if `view` is NULL. */
double lnt_series_view_value(const LntSeriesView *view, LntPosition position);

/* How far the newest value is above that at a run, as lnt_rise gives it. */
double lnt_series_view_change(const LntSeriesView *view, LntPosition from);

/* The median of the values of the points from `first` up to `end`, for runs drawn as one. */
double lnt_series_view_median(const LntSeriesView *view, guint first, guint end);

/* Its findings, less the suspects that were later raised as what they turned out to be. */
GPtrArray *lnt_series_view_settled(const LntSeriesView *view);

/* The finding whose change begins at this run, the latest if there are several; or NULL. */
const LntEntry *lnt_series_view_finding_at(const LntSeriesView *view, LntPosition position);

/* The largest change since a trend's baseline that would be noise, as a fraction, or NAN; and
 * whether that of the total is no larger. */
double lnt_total_view_noise(const LntTotalView *total);
bool lnt_total_view_is_within_noise(const LntTotalView *total);

/* The move of a computed total at one of its points, as a fraction; or NAN. */
double lnt_total_view_move(const LntTotalView *total, guint point);

/* The few points (guint), largest move first, at which a total moved far beyond its noise though no
 * finding begins there: as when a few tests move it. One odd run is left out. */
GArray *lnt_total_view_other_moves(const LntTotalView *total);

/* The name of a mover's test. */
const char *lnt_mover_test(const LntMover *mover, const LntCatalog *catalog);
