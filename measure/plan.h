/* Which of tonight's programs need measuring. */
#pragma once

#include "measure/programs.h"
#include "measure/standing.h"

typedef enum {
    LNT_REASON_NEW_TEST, /* or not measured for LNT_POOLED_RUNS runs */
    LNT_REASON_NO_HASH,
    LNT_REASON_NEW_HASH,
    LNT_REASON_FAILED,
    LNT_REASON_SUSPECT,
    LNT_REASON_FEW_SAMPLES,
    LNT_REASON_CONTROL,
    LNT_REASON_UNCHANGED, /* the only one that is not measured */
    LNT_REASONS,
} LntReason;

typedef struct {
    const LntProgram *program;
    LntReason reason;
    double seconds; /* that its samples took when it was last measured; 0 if unknown */
} LntPlanned;

typedef struct {
    guint min_samples; /* of a binary, before it may be skipped; 0 for the default */
    int controls;      /* how many; negative for a share of the unchanged tests */
} LntPlanRules;

/* An LntPlanned for each LntProgram, by name. `standing` is NULL if there are no runs yet. */
GArray *lnt_plan(LntStanding *standing, GHashTable *programs, LntPlanRules rules, GError **error);

const char *lnt_reason_name(LntReason reason);
