/* The names of Go's tests and metrics, which the output of `go test` and a history of
 * github-action-benchmark must agree on. */
#pragma once

#include "ingest/input.h"

/* The metric that Go reports in this unit. It is the unit itself if Go does not define it. */
const char *lnt_go_metric(const char *unit);

/* The number of processors at the end of a name, as in "-8"; or "". */
const char *lnt_go_processors(const char *name);

/* The names that the tests of one file of `go test` have been given. */
typedef struct LntGoNames LntGoNames;

LntGoNames *lnt_go_names_new(LntInput *input);
void lnt_go_names_free(LntGoNames *names);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntGoNames, lnt_go_names_free)

/* The name under which the machine's history has the test PACKAGE.BenchmarkName-8. That is the same
 * name, unless the history only has the action's: "BenchmarkName (PACKAGE)", or "BenchmarkName".
 * The result belongs to `names`. */
const char *lnt_go_names_find(LntGoNames *names, const char *test);
