/* Files that hold no results. */
#pragma once

#include "ingest/reading.h"

/* Why no reader wants the file, with advice where its kind can be told. */
const char *lnt_foreign_explain(const LntReading *reading);

/* Prose and scripts quote results, which their content alone does not give away. */
bool lnt_foreign_is_prose(const char *path);
