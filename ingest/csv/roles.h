/* Which columns of a wide table say what run a row is, and which are tests. A heading alone does
 * not tell: a job may be called Build, Order or Time, and the dates may stand under any name. */
#pragma once

#include "ingest/csv/runs.h"

typedef struct {
    LntRunColumns run;
    int metric, unit; /* -1 where there is no such column */
    bool *is_test;    /* for each column; to be freed */
} LntRoles;

bool lnt_roles_is_header(const LntCandidate *candidate);

/* `rows` is the table's preview. */
LntRoles lnt_roles_find(LntTable *table, const GPtrArray *rows);
