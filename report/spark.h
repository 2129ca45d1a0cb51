/* The recent course of a finding's series. */
#pragma once

#include "model/report.h"

/* How many runs a sparkline in characters shows: as many as fit beside a name on a phone. */
enum { LNT_SPARK_RUNS = 16 };

/* What is drawn in characters spans at least this part of its values' size, so that noise does not
 * look large. */
#define LNT_LEAST_RANGE 0.02

typedef struct {
    double value;         /* the run's median; NAN if it has none */
    LntIdentity identity; /* of its binary */
} LntSparkPoint;

/* LntSparkPoint for the newest LNT_SPARK_RUNS of the section's window. For a
 * computed total, the values are the geometric mean chained from 1. */
GArray *lnt_spark_points(const LntSection *section, const LntEntry *entry);

/* The same as block characters, with a space for a run that has no value. */
char *lnt_spark_text(const LntSection *section, const LntEntry *entry);
