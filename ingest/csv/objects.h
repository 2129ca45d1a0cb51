/* A harness's CSV in the shape of its JSON, so that one reader serves both. */
#pragma once

#include "ingest/csv/table.h"
#include "ingest/tree.h"

/* An array with an object for each row, which has a string for each cell that is not empty. NULL
 * after a fault. `header_wanted` is as in LntTableReader. */
json_object *lnt_table_objects(LntReading *reading, LntHeaderTest is_header,
                               const char *header_wanted);
