/* Stored histories in forms that other programs, and `import`, read. Histories are taken as they
 * were submitted, so they must have no renames. All text is appended to `out`. */
#pragma once

#include "model/history.h"

/* The CSV form. Within a batch, rows go by the names of test and metric, so that they do not
 * depend on the order of import. */
typedef struct LntCsvExport LntCsvExport;

/* Borrows the history. */
LntCsvExport *lnt_csv_export_new(const LntHistory *history);
void lnt_csv_export_free(LntCsvExport *export);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntCsvExport, lnt_csv_export_free)

void lnt_csv_export_header(GString *out);
bool lnt_csv_export_run(const LntCsvExport *export, LntPosition position, GString *out,
                        GError **error);
void lnt_csv_export_experiment(const LntCsvExport *export, const LntExperiment *experiment,
                               GString *out);

/* One run, with its batches merged, as an LNT report of version 2. */
bool lnt_export_report(const LntHistory *history, LntPosition position, GString *out,
                       GError **error);

/* The schema of a suite that takes the reports of these LntHistory. False, with nothing written,
 * if LNT's own suite "nts" takes them. */
bool lnt_export_schema(const GPtrArray *histories, GString *out);
#define LNT_EXPORT_SUITE "exported"
