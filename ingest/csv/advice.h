/* Suggests a --columns for a table that cannot be read as it is. */
#pragma once

#include "ingest/csv/choice.h"

/* The option as it is typed, with advice on any unit that it lacks; or NULL if the table has no
 * measurements. `rows` is a preview. The columns (int) in `labels` are known to tell tests apart.
 * It and `choice` may be NULL. */
char *lnt_advise_columns(const LntColumnChoice *choice, char **header, const GPtrArray *rows,
                         const GArray *labels);

/* Why a file that looks like a table is not read, with a hint. NULL if it looks like none. */
char *lnt_explain_table(LntInput *input);
