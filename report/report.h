/* Writes a report of any kind in any format. A new format is a file, and a row in report.c. */
#pragma once

#include "engine/view.h"
#include "report/table.h"

/* Appends the report in out->format. */
void lnt_report_write(const LntReport *report, LntOutput *out);

/* The value of --format. */
const char *lnt_format_name(LntFormat format);

/* How many of a history's runs this format draws in a report of this kind. */
guint lnt_format_window(LntFormat format, LntReportKind kind, const LntHistory *history);

/* The writers behind lnt_report_write. Those for people write text or Markdown, and those for
 * programs, whose names end in "data", write CSV or JSON. */
void lnt_write_text(const LntReport *report, LntOutput *out);
void lnt_write_markdown(const LntReport *report, LntOutput *out);
void lnt_write_data(const LntReport *report, LntOutput *out);
void lnt_write_history_text(const LntReport *report, LntOutput *out);
void lnt_write_history_data(const LntReport *report, LntOutput *out);
void lnt_write_trend_text(const LntReport *report, LntOutput *out);
void lnt_write_trend_data(const LntReport *report, LntOutput *out);
void lnt_write_page(const LntReport *report, LntOutput *out);

/* The raised and the open findings or, with `triaged`, the accepted and muted ones. */
LntTable *lnt_findings_table(const LntReport *report, bool triaged);

/* Sets "movers" to the test, before, after and change of each mover. `total` may be NULL. */
void lnt_json_set_movers(json_object *object, const LntTotal *total, const LntCatalog *catalog);

/* Sets a member for each of the figures but the confidence. */
void lnt_json_set_figures(json_object *object, const LntFigures *figures);
