/* What `history` prints: each series in the windows of a report's sections. */
#pragma once

#include "model/report.h"
#include "report/output.h"

/* In out->format. `name` is what the user asked for. */
void lnt_write_history(const LntReport *report, const char *name, LntOutput *out);

/* The parts of it for people (text, Markdown) and for programs (CSV, JSON). */
void lnt_write_history_text(const LntReport *report, LntOutput *out);
void lnt_write_history_data(const LntReport *report, LntOutput *out);
