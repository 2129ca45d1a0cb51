/* The parts of a report's CSV and JSON that other commands print too. */
#pragma once

#include "model/report.h"
#include "report/table.h"

/* The raised and the open findings or, with `triaged`, the accepted and muted ones. */
LntTable *lnt_findings_table(const LntReport *report, bool triaged);

/* An array with the test, before, after and change of each mover. */
json_object *lnt_movers_to_json(const LntTotal *total, const LntCatalog *catalog);
