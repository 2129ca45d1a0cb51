/* Groups the rows of a CSV history, which may come in any order, into runs and batches. */
#pragma once

#include "ingest/csv/table.h"
#include "ingest/submission.h"

/* Lists of headings, each with the preferred one first. */
#define LNT_REVISION_NAMES                                                                         \
    "revision rev commit commit_hash commit_id git_hash git_sha sha "                              \
    "order " LNT_LATER_REVISION_NAMES
/* A store may have named the runs of a table with one of these by their times. */
#define LNT_LATER_REVISION_NAMES                                                                   \
    "commit_sha git_commit git_rev git_revision git_commit_hash short_sha"
/* These name the revision only in a table that has no better column for it, and no time. */
#define LNT_WEAK_REVISION_NAMES "version build night nightly release"
#define LNT_TIME_NAMES "time timestamp datetime date"
#define LNT_MACHINE_NAMES "machine machine_name host hostname"
#define LNT_BRANCH_NAMES "branch git_branch branch_name"

/* The columns that say which run a row belongs to. Each is -1 where there is no such column. */
typedef struct {
    int machine, revision, time, batch, branch;
    int clock; /* the time of day, beside a date */
} LntRunColumns;

/* Finds them by their headings, without LNT_WEAK_REVISION_NAMES. `batch` is left to the caller. */
LntRunColumns lnt_run_columns_find(LntCsvTable *table);

/* Whether a column holds times, under whatever heading. `cell` is its first. */
bool lnt_column_is_time(const char *heading, const char *cell);

bool lnt_run_columns_have(LntRunColumns columns, int column);

typedef struct LntCsvRuns LntCsvRuns;

/* `rows` is a preview. Columns of text such as "cpu" and "compiler" become each run's setup, as do
 * those that `export` writes for it. */
LntCsvRuns *lnt_csv_runs_new(LntCsvTable *table, const GPtrArray *rows, LntRunColumns columns);

/* Finishes every submission unless the input has an error, and frees `runs`, which may be NULL.
 * Runs are named only here, since it takes all rows to know whether 01/02/2024 is in January. */
void lnt_csv_runs_finish(LntCsvRuns *runs);

/* Whether the current row, such as "Average", sums up the others. If so, the user is told. */
bool lnt_csv_runs_is_summary(const LntCsvRuns *runs, const LntCsvTable *table);

/* The submission that the current row belongs to. Returns NULL after an error. */
LntSubmission *lnt_csv_runs_find(LntCsvRuns *runs, const LntCsvTable *table);
