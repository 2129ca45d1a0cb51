/* Reads back what `plan` printed. */
#pragma once

#include "measure/programs.h"

typedef struct {
    GHashTable *measured, *skipped; /* LntProgram by test */
    bool is_list;                   /* it has only the names of the measured tests */
} LntPlanFile;

/* JSON, CSV, or one name a line. */
LntPlanFile *lnt_plan_file_read(const char *path, GError **error);
void lnt_plan_file_free(LntPlanFile *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntPlanFile, lnt_plan_file_free)
