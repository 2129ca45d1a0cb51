/* A series drawn with characters: a whole plot, or a sparkline. */
#pragma once

#include "engine/view.h"
#include "report/output.h"

/* Appends the plot and its key, as wide as the terminal allows. In Markdown it is a code block.
 * Nothing if the series has fewer than two runs or no value. */
void lnt_plot(const LntSeriesView *view, LntOutput *out);

/* How many runs a sparkline shows: as many as fit beside a name on a phone. */
enum { LNT_SPARK_RUNS = 16 };

/* A block character for each of the newest runs of an entry's series or total, or a space for one
 * that has no value. "" if none has. */
char *lnt_spark_text(const LntSection *section, const LntEntry *entry);
