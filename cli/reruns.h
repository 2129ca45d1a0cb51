/* What `rerun` prints. */
#pragma once

#include "measure/rerun.h"
#include "report/table.h"

/* A row for each LntDoubt: what to measure again, and how often. */
LntTable *lnt_doubts_table_new(void);
void lnt_doubts_table_add(LntTable *table, const LntStanding *standing, const GArray *doubts,
                          LntFormat format);

/* What became of each LntRerun. */
void lnt_reruns_write(const LntStanding *standing, const GArray *reruns, LntOutput *out);
