/* Made-up results, and stores in a folder of their own. */
#pragma once

#include "model/builder.h"
#include "store/store.h"
#include "support/check.h"

enum { MADE_TESTS = 12, MADE_METRICS = 2 };

/* A history with no runs, and with each metric of each test in its catalog. */
LntHistory *made_history(const char *machine);

/* Any mix of missing tests, statuses, kinds of hash and kinds of number, for that catalog. */
LntResults *made_results(GRand *random);

/* Adds such results to a run. */
LntRun *made_batch(LntHistory *history, const char *revision, GRand *random);

void assert_same_results(const LntResults *a, const LntResults *b);

/* Imports one history, which must succeed. */
LntImported made_import(LntStore *store, LntHistory *history, LntStore *other);

/* Setup and teardown: the test runs in an empty folder. */
int enter_folder(void **state);
int leave_folder(void **state);
#define FOLDER_TEST(test) cmocka_unit_test_setup_teardown(test, enter_folder, leave_folder)

LntStore *made_store(const char *path);
