/* The formats of `profile diff`. */
#pragma once

#include "profile/diff.h"
#include "report/output.h"

typedef struct {
    LntScale scale;    /* on a page, where its switch starts */
    bool instructions; /* give each instruction's count too */
    bool all;          /* cut no list short */
} LntDiffOptions;

void lnt_diff_write_text(const LntDiff *diff, const LntDiffOptions *options, LntOutput *out);
void lnt_diff_write_json(const LntDiff *diff, const LntDiffOptions *options, LntOutput *out);
void lnt_diff_write_html(const LntDiff *diff, const LntDiffOptions *options, LntOutput *out);
