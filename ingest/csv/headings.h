/* What the words of a heading say about a column that has no fixed name, and which columns of a
 * table therefore hold its measurements. */
#pragma once

#include "ingest/csv/table.h"

typedef enum {
    LNT_COLUMN_UNKNOWN,
    LNT_COLUMN_REMARK,      /* a comment, a date, or a number that counts repeats */
    LNT_COLUMN_SPREAD,      /* a standard deviation, or a bound of an interval */
    LNT_COLUMN_MEASUREMENT, /* "time_ns", "max_rss" */
    LNT_COLUMN_PARAMETER,   /* "size", "threads" */
    LNT_COLUMN_SETTING,     /* "compiler", "backend" */
} LntColumnKind;

/* `cell` is the column's first that is not empty, or "". */
LntColumnKind lnt_column_kind(const char *heading, const char *cell);

/* Whether that gives LNT_COLUMN_PARAMETER. It is quicker where most columns are none. */
bool lnt_column_is_parameter(const char *heading, const char *cell);

/* The interned unit in a heading, in brackets or as its last word; else that of `cell`; or NULL. */
const char *lnt_column_unit(const char *heading, const char *cell);

/* Whether a heading says no more than that the column is the test's time, as "median", "wall_ms"
 * and "ns_per_op" do. */
bool lnt_heading_is_plain_time(const char *heading);

/* Whether a number is whole or has few digits, as one that somebody chose has. */
bool lnt_number_is_round(const char *text);

/* Whether that holds for a column in all rows of a preview. */
bool lnt_column_is_round(const GPtrArray *rows, int column);

/* Whether a column says how a step of each test ended, as "build_status" does with "ok" and
 * "failed", but not "http_status" with numbers. */
bool lnt_column_is_status(const char *heading, const GPtrArray *rows, int column);

/* The columns (int) that are worth reading as measurements, of those whose `header` is not "". Of
 * several statistics of one quantity it is the median, else the mean. `cells` has the first cell of
 * each column. With `need_units` only columns that have a unit count, and the result is empty if a
 * time lacks one. */
GArray *lnt_measured_columns(char **header, const char *const *cells, bool need_units);

/* Where one of these columns (int) is a rate such as "ops_sec", another such as "gc_sec" may be a
 * rate or a time. This takes it out, unless its heading says that it is a time. */
void lnt_drop_doubtful_times(char **header, GArray *columns);
