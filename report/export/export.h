/* Stored histories in forms that other programs, and `import`, read. Histories are taken as they
 * were submitted, so they must have no renames. All text is appended to `out`. */
#pragma once

#include "model/history.h"

/* The CSV form of the LntHistory. Within a batch, rows go by the names of test and metric, so that
 * they do not depend on the order of import. After each run, `flush` may empty `out`. */
bool lnt_export_csv(const GPtrArray *histories, GString *out, bool (*flush)(gpointer, GError **),
                    gpointer data, GError **error);

/* One run, with its batches merged, as an LNT report of version 2. */
bool lnt_export_report(const LntHistory *history, LntPosition position, GString *out,
                       GError **error);

/* The schema of a suite that takes the reports of these LntHistory. False, with nothing written,
 * if LNT's own suite "nts" takes them. */
bool lnt_export_schema(const GPtrArray *histories, GString *out);
#define LNT_EXPORT_SUITE "exported"
