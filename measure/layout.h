/* Which binary belongs to which test. */
#pragma once

#include "model/error.h"

typedef struct LntLayout LntLayout;

/* A test's binary is under `folder`, where the mapping file `map` says (its columns are test and
 * binary; a test may be a pattern), or else at the test's name. Either may be NULL. */
LntLayout *lnt_layout_new(const char *folder, const char *map, GError **error);
void lnt_layout_free(LntLayout *layout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntLayout, lnt_layout_free)

/* The path of a test's binary, or NULL if there is no such file. */
char *lnt_layout_find(const LntLayout *layout, const char *test);

/* The names of the tests that the layout itself shows: those of the mapping file or, without one,
 * the programs under the folder. If some have a .test file of lit beside them, only those count. */
GPtrArray *lnt_layout_tests(const LntLayout *layout);

/* The part of a test's name that is its binary's path: "Micro/sort" for lit's name
 * "test-suite :: Micro/sort.test:BM_sort/8". */
char *lnt_layout_stem(const char *test);
