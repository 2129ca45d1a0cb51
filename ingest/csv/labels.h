/* Keeps different things from being pooled as samples of one series.
 *
 * A table may have columns that its reader has no use for. Most are harmless, but one such as
 * "size" or "compiler" tells tests apart. This watches those columns while the rows are streamed,
 * and finds the ones that differ between rows of one series: within one run, or back and forth from
 * run to run. Such a table is refused rather than renamed, since a name that depends on which
 * columns vary tonight would not last until tomorrow. */
#pragma once

#include "ingest/csv/choice.h"

typedef struct LntLabels LntLabels;

/* Watches those of the columns (int) that may tell tests apart. Returns NULL if there are none.
 * `rows` is a preview. `first_value` is the first column of measurements. */
LntLabels *lnt_labels_new(const LntCsvTable *table, const GPtrArray *rows, const GArray *columns,
                          int first_value, bool has_revisions);
void lnt_labels_free(LntLabels *labels);

/* Takes the current row. `series` ends with NULL, and has the cells that name what it measures.
 * `run` stands for its run, and `value` is its first measurement, in `unit`. */
void lnt_labels_add(LntLabels *labels, const LntCsvTable *table, const char *const *series,
                    gconstpointer run, double value, const char *unit);

/* After the last row: the columns (int) that tell tests apart. The user is told of those that
 * differ but are taken to be measurements. */
GArray *lnt_labels_found(const LntLabels *labels, const LntInput *input);

/* Refuses the table for those columns, of which there is at least one. `option` is the --columns
 * that keeps its tests apart. */
void lnt_labels_refuse(const LntLabels *labels, LntInput *input, const GArray *found,
                       const char *option);
