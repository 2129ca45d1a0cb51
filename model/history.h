/* One machine's runs, from files or from a store.
 *
 * A whole history has all of them, of every branch. What is analysed is one line of it, in which
 * each run follows the runs of its own ancestors: see lnt_history_line. */
#pragma once

#include "model/experiment.h"
#include "model/explanation.h"
#include "model/facts.h"
#include "model/results.h"
#include "model/text.h"

#define LNT_DEFAULT_MACHINE "default"

/* What an export for LNT appends to a metric whose name means something else there. */
#define LNT_RENAMED_METRIC_SUFFIX "_value"

/* The index of a run in its history's order. */
typedef guint32 LntPosition;
#define LNT_NO_POSITION G_MAXUINT32

/* A test's profile, as the bytes of a file that profile/ reads. */
typedef struct {
    char *test;
    GBytes *bytes;
} LntAttachment;

/* One submission. */
typedef struct {
    gint64 time;         /* or LNT_NO_TIME */
    gint64 stored_id;    /* 0 unless it is in a store; rises with the order of arrival */
    gint64 imported;     /* the time of the import that stored it, or 0 */
    gint64 fingerprint;  /* of its results, if it is stored; else 0 */
    gint64 replaced;     /* the time at which other results took its place, or 0 */
    bool may_be_export;  /* it is from an LNT report that `export` may have written */
    LntResults *results; /* NULL while it is only in the store */
    LntFacts facts;
} LntBatch;

/* A program or an interpreter that has reported a test. ingest/programs.h says what for. */
typedef struct {
    LntId test;          /* as it was submitted */
    const char *program; /* interned: "micro", or "CPython 3.12" */
    const char *family;  /* interned: "CPython"; NULL unless it is an interpreter */
} LntOwner;

/* Orders stored LntBatch by their arrival. */
int lnt_batch_compare_arrivals(gconstpointer a, gconstpointer b);

/* Where a run's revision came from. */
typedef enum {
    LNT_NAMED_BY_INPUT,
    LNT_NAMED_BY_TIME,    /* the input has no revision, but a time */
    LNT_NAMED_BY_ARRIVAL, /* it has neither: the name is the file's, or the time of the import */
} LntNaming;

typedef enum {
    LNT_ON_MAIN_LINE,
    LNT_ON_BRANCH,
    LNT_STRAY, /* its number or time is a mistake, so it is kept apart as a branch is */
} LntRunPlace;

/* A run is shared by a whole history and its lines. */
typedef struct LntRun {
    char *revision;
    GPtrArray *spellings; /* further names under which its revision is stored, or NULL */
    char *commit;         /* the full hash, where a repository knows the revision; else NULL */
    guint height;         /* from the repository: see set_heights in ancestry.c; else 0 */
    LntNaming naming;
    guint arrival;       /* its index before any sorting */
    GArray *batches;     /* LntBatch in the order of arrival; never empty */
    GPtrArray *profiles; /* LntAttachment, on their way to a store; NULL if there are none */

    gint64 replaced; /* the last time at which its results were replaced, or 0 */
    bool dropped;    /* by triage, so that no line has it */
    LntRunPlace place;
    struct LntRun *previous; /* off the main line: the run that it follows, or NULL */
} LntRun;

typedef enum {
    LNT_ORDER_NUMBER,
    LNT_ORDER_ANCESTRY,
    LNT_ORDER_TIME,
    LNT_ORDER_FILE_NAME,
    LNT_ORDER_ARRIVAL,
} LntOrder;

typedef struct LntTriageIndex LntTriageIndex; /* described in triage.h */

/* Reads a stored batch. */
typedef LntResults *(*LntLoader)(gpointer source, gint64 stored_id, GError **error);

/* The stored LntExperiment that began at the time `from` or later but before `until`, oldest
 * first. There must be `least` or more of them. */
typedef GPtrArray *(*LntExperimentLoader)(gpointer source, gint64 from, gint64 until, gint64 least,
                                          GError **error);

/* The full hash of the commit that a name means to git, or NULL. */
typedef char *(*LntCommitFinder)(const char *repository, const char *name);

typedef struct LntHistory {
    char *machine;
    LntCatalog *catalog;
    GPtrArray *runs; /* LntRun, oldest first once sorted */
    LntOrder order;
    GPtrArray *experiments;  /* LntExperiment, oldest first; see lnt_history_read_experiments */
    GArray *tallies;         /* LntExperimentTally of all its stored experiments */
    GPtrArray *explanations; /* LntExplanation */

    const char *format; /* the name of the format of its files, or of its trial runs; or NULL */
    GArray *owners;     /* LntOwner */

    struct LntHistory *whole; /* what this is a line of; NULL if it is none */
    const char *repository;   /* borrowed; NULL unless it was asked about the revisions */
    LntCommitFinder find_commit;
    guint n_unplaced; /* runs whose place the repository could not tell */

    LntLoader load; /* NULL unless some batches are only in a store */
    LntExperimentLoader load_experiments;
    gint64 unread_until; /* of a whole history: experiments before this time are only in a store */
    gint64 n_experiments_read;
    gpointer source;
    GDestroyNotify free_source;
    /* Once tests are renamed or units converted: the batches' catalog, and the map to `catalog`. */
    LntCatalog *submitted;
    LntIdMap *renamed;

    LntTriageIndex *triage;  /* what has been decided about it; NULL until that is applied */
    LntPosition first_trial; /* its first trial run, which is not stored; or LNT_NO_POSITION */

    GHashTable *successors; /* a dropped run's revision -> that of the next run that is kept */
    GHashTable *positions;  /* each spelling of a revision -> position + 1; private */
} LntHistory;

LntHistory *lnt_history_new(const char *machine);
LntHistory *lnt_history_ref(LntHistory *history);
void lnt_history_unref(LntHistory *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntHistory, lnt_history_unref)

/* An empty GPtrArray that owns its LntHistory. */
GPtrArray *lnt_history_array_new(void);

/* Adds a batch, taking over its results and facts, to the run at `revision`, which is appended if
 * new. */
LntRun *lnt_history_add_batch(LntHistory *history, const char *revision, LntBatch batch);

/* Appends a run of its own, whose name gets a "+" for each time that it is taken, even by a
 * run of its whole history. */
void lnt_history_append(LntHistory *history, const char *revision, LntBatch batch);

/* Attaches a profile to a run. */
void lnt_run_attach(LntRun *run, const char *test, GBytes *bytes);

/* Gives tests their new names (`renames`: old -> new), joining those that now share one, and
 * series their base units. `renames` may be NULL. It replaces any earlier renames. */
bool lnt_history_rename(LntHistory *history, GHashTable *renames, GError **error);

/* Gives the series their base units, unless lnt_history_rename has done so. */
bool lnt_history_use_base_units(LntHistory *history, GError **error);

/* Notes that the run's revision is also stored under this name. */
void lnt_run_add_spelling(LntRun *run, const char *name);

/* The runs' revisions, borrowed, with NULL for a run that is not named by its input. */
GPtrArray *lnt_history_names(const LntHistory *history);

/* Makes one run of those whose revisions are spellings of each other, and names it as the first of
 * them. The runs must be in the order of arrival. `commits` is as lnt_revisions_group takes it, and
 * gives the runs their `commit`. */
void lnt_history_join_spellings(LntHistory *history, const GPtrArray *commits);

/* Removes the batches that have been replaced, and sets `replaced` in their runs. */
void lnt_history_remove_replaced(LntHistory *history);

/* Removes the reruns that rest on results which were replaced since. */
void lnt_history_remove_spoiled_reruns(LntHistory *history);

/* Where a history has left its experiments in the store, this reads those that were made at the run
 * `first` or later, and all that began after any of them. For 0 it reads every one. Spoiled reruns
 * are left out. */
bool lnt_history_read_experiments(LntHistory *history, LntPosition first, GError **error);

/* Removes the runs whose batches have all been taken out. */
void lnt_history_remove_empty_runs(LntHistory *history);

void lnt_history_set_revision(LntHistory *history, LntPosition position, const char *revision);

/* A history of the runs of `whole`, which is sorted, that lead to `last` and are not dropped. For
 * NULL, it is all of the main line. It borrows its runs, catalog and all else from `whole`. */
LntHistory *lnt_history_line(LntHistory *whole, const LntRun *last);

/* Keeps the runs for which `keep` is true, in their order. */
void lnt_history_filter(LntHistory *history, bool (*keep)(const LntRun *, LntPosition, gpointer),
                        gpointer data);

/* Puts the runs in the order of `compare`, which is given two LntRun **. Stable. */
void lnt_history_sort_by(LntHistory *history, GCompareDataFunc compare, gpointer data);

static inline LntRun *lnt_history_run(const LntHistory *history, LntPosition position)
{
    g_assert(position < history->runs->len);
    return history->runs->pdata[position];
}

/* NULL for LNT_NO_POSITION. */
const char *lnt_history_revision(const LntHistory *history, LntPosition position);

/* The run that is stored under exactly this name. LNT_NO_POSITION if there is none, and for NULL.
 */
LntPosition lnt_history_find(const LntHistory *history, const char *revision);

/* The same, but the next run stands in for one that is dropped. */
LntPosition lnt_history_find_kept(const LntHistory *history, const char *revision);

/* The run that a user means: by any spelling of its revision, by any name that its commit has in
 * the repository, or the newest run for NULL. LNT_NO_POSITION, with an error that says why, if
 * there is none. */
LntPosition lnt_history_resolve(const LntHistory *history, const char *revision, GError **error);

/* The tests that a user means: the one with exactly this name, else those that match it as a
 * pattern, else those whose name contains it. Returns their LntId by name; none is an error. */
GArray *lnt_history_match_tests(const LntHistory *history, const char *name, GError **error);

/* The LntId, rising, of the series of these tests (LntId). `metric` is NULL for all metrics. */
GArray *lnt_history_series(const LntHistory *history, const GArray *tests, const char *metric);

/* The id of the first batch that the machine's last import stored. All later ones are from that
 * import too. It is 0 for files. */
gint64 lnt_history_last_import(const LntHistory *history);

/* The id of the batch that came last. */
gint64 lnt_run_newest_batch(const LntRun *run);

/* The time of the run's earliest batch, or LNT_NO_TIME. */
gint64 lnt_run_time(const LntRun *run);

/* The facts of all batches of the runs `first` to `last`. Free them with lnt_facts_clear. */
LntFacts lnt_history_facts(const LntHistory *history, LntPosition first, LntPosition last);

/* One batch as it was submitted: `renamed` is not applied. */
LntResults *lnt_history_load_batch(const LntHistory *history, const LntBatch *batch,
                                   GError **error);

/* Some LntBatch, which are in the order of arrival, merged and in the ids of `catalog`. They count
 * as newer by their time where all have one, and else by their arrival. Of a test that they have in
 * several versions, only the last to arrive counts. */
LntResults *lnt_history_load_merged(const LntHistory *history, const GArray *arrived,
                                    GError **error);

/* The same for all batches of a run. The harness's totals of a run that skipped tests count as
 * skipped. */
LntResults *lnt_history_load(const LntHistory *history, LntPosition position, GError **error);
