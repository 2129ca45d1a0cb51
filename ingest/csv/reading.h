/* What the readers of long and wide tables share: they read under the option --columns. */
#pragma once

#include "ingest/csv/choice.h"
#include "ingest/readers.h"

/* The reader for a file whose header has all that --columns names; else NULL. */
const LntReader *lnt_chosen_reader(LntInput *input);

/* As lnt_csv_read, but with the option the header is the line that has its columns. */
bool lnt_chosen_read(LntInput *input, const LntColumnChoice *choice, LntCsvHandlers handlers,
                     gpointer data);
