/* The formats of `profile diff`. */
#pragma once

#include "profile/diff.h"
#include "report/output.h"

typedef struct {
    LntScale scale;    /* on a page, where its switch starts */
    bool instructions; /* give each instruction's count too */
    bool all;          /* cut no list short */

    /* For a page. Both are plain text, and may be NULL. */
    const char *title;          /* in place of the two labels */
    const char *const *summary; /* lines to show under the title; it ends with NULL */
} LntDiffOptions;

/* How many functions a page shows the code of. */
enum { LNT_FUNCTIONS_ON_A_PAGE = 6 };

/* Each draws a diff that comes from lnt_diff_new_with_code. */
void lnt_diff_write_text(const LntDiff *diff, const LntDiffOptions *options, LntOutput *out);
void lnt_diff_write_json(const LntDiff *diff, const LntDiffOptions *options, LntOutput *out);
void lnt_diff_write_html(const LntDiff *diff, const LntDiffOptions *options, LntOutput *out);
