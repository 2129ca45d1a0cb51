/* What the analysis needs to know of a series from its names alone. */
#pragma once

#include "model/catalog.h"

/* Whether a metric is a size of the program, such as code_size, which has no noise. */
bool lnt_metric_is_size(const char *metric);

/* Whether a base unit, which may be NULL, is read from a clock. */
bool lnt_unit_is_time(const char *unit);

/* Whether this is the test that holds the harness's own totals. */
bool lnt_test_is_total(const LntCatalog *catalog, LntId test);

/* Sorts an array of series ids by metric, then by test: an order that no numbering affects. */
void lnt_series_sort(const LntCatalog *catalog, GArray *series);

/* Of two series of one test, either of which may be LNT_NO_ID, the one that stands for the test. */
LntId lnt_series_main(const LntCatalog *catalog, LntId a, LntId b);
