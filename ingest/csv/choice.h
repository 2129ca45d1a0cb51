/* The option --columns, with which a user names the columns of a table:
 *
 *     test=A+B,value=C:ms,value=D,revision=E,ignore=F+G
 *
 * It is applied by rewriting the table's header, so that the readers find a column by its usual
 * name as they always do. Whatever it does not name is still found by its heading. */
#pragma once

#include "ingest/csv/table.h"

typedef struct {
    int column;
    const char *unit; /* interned; NULL unless the option gives one */
} LntChosenValue;

typedef struct {
    GPtrArray *terms; /* for each "role=columns", those two strings; empty without the option */
    /* The columns of `test` (int) and `value` (LntChosenValue), once it is applied. */
    GArray *tests, *values;
} LntColumnChoice;

/* Parses the input's option, if it has one. A mistake in it is recorded in the input. */
LntColumnChoice lnt_choice_parse(LntInput *input);
void lnt_choice_clear(LntColumnChoice *choice);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LntColumnChoice, lnt_choice_clear)

bool lnt_choice_has(const LntColumnChoice *choice, const char *role);

/* An LntHeaderTest whose data is an LntColumnChoice: whether all of its columns are there. */
bool lnt_choice_fits(const LntHeaderCandidate *candidate);

/* The first name in the option that `header` lacks, or NULL. */
char *lnt_choice_missing(const LntColumnChoice *choice, char **header);

/* Fills `tests` and `values`, and rewrites the header, which fits. A column with another role gets
 * that as its heading. Columns of `test`, `value` and `ignore` get "". */
void lnt_choice_apply(LntColumnChoice *choice, LntCsvTable *table);

/* The option with these tests and values, as it is typed in a shell. `revision` may be -1. The
 * other terms are those of `choice`, which may be NULL. */
char *lnt_choice_format(const LntColumnChoice *choice, char **header, const GArray *tests,
                        const GArray *values, int revision);

/* A column as the option names it: by its heading or, where that would not do, by its number. */
char *lnt_choice_name(char **header, int column);
