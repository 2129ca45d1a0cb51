/* The recent course of a finding's series. */
#pragma once

#include "model/report.h"

/* How many runs a sparkline in text shows. */
enum { LNT_SPARK_RUNS = 16 };

typedef struct {
    double value;         /* the run's median; NAN if it has none */
    LntIdentity identity; /* of its binary */
} LntSparkPoint;

/* LntSparkPoint for the last `most` runs of the section's window, or all if it has fewer. For a
 * computed total, the values are the geometric mean chained from 1. */
GArray *lnt_spark_points(const LntSection *section, const LntEntry *entry, guint most);

/* The same as block characters, with a space for a run that has no value. */
char *lnt_spark_text(const LntSection *section, const LntEntry *entry, guint most);
