/* A function's samples by source line, with the lines of the two builds side by side. A line's
 * count includes whatever was inlined there and, with call chains, whatever it called. */
#pragma once

#include "profile/source_rows.h"

typedef struct {
    guint number;        /* 0 where this side has no line in the row */
    const char *text;    /* NULL where the file is not shown */
    const LntFrame *hot; /* the place of its largest stack; NULL without samples */
} LntSourceLine;

typedef struct {
    LntSourceLine sides[LNT_SIDES];
    LntParts parts; /* of the function's inclusive count */
} LntLineRow;

typedef struct {
    guint first, last; /* rows */
    guint depth;       /* how many loops it is inside */
    LntParts parts;
} LntLoop;

typedef struct {
    const LntDefinition *definitions[LNT_SIDES];
    GPtrArray *texts[LNT_SIDES]; /* of the files; NULL where there is a problem, or no definition */
    char *problems[LNT_SIDES];   /* why there is no text, or NULL */
    GArray *rows;                /* LntLineRow */
    GArray *loops;               /* LntLoop, which lnt_source_loops_find adds */
    LntParts elsewhere;          /* the samples that have no line of the function's file */
} LntSourceLines;

/* The two functions differ where one was renamed to the other. NULL if neither has lines. */
LntSourceLines *lnt_source_lines_new(const LntSamples *samples,
                                     const LntSourcePair *const functions[LNT_SIDES]);
void lnt_source_lines_free(LntSourceLines *lines);

static inline const LntLineRow *lnt_source_lines_row(const LntSourceLines *lines, guint row)
{
    return &g_array_index(lines->rows, LntLineRow, row);
}

/* The new side if it has a line in this row, and else the old. */
static inline int lnt_line_last_side(const LntLineRow *row)
{
    return row->sides[LNT_NEW].number ? LNT_NEW : LNT_OLD;
}

/* The new text if the row has it, and else the old. May be NULL. */
const char *lnt_line_text(const LntLineRow *row);

/* Whether both files are shown, and the row is not the same in both. */
bool lnt_line_is_edited(const LntSourceLines *lines, const LntLineRow *row);

/* The row with the largest change that is not noise. NULL if there is none, or if the samples
 * without a line of the function's file changed more. */
const LntLineRow *lnt_source_lines_most_changed(const LntSourceLines *lines, LntScale scale);

/* The LntLineRow to show, in order: all of a short function, or else those that matter with a few
 * lines around them. A NULL stands for rows that are left out. */
GPtrArray *lnt_source_lines_listed(const LntSourceLines *lines, bool all);
