/* Which of a run's findings a list of limited length shows, in the terminal and in a mail. */
#pragma once

#include "engine/view.h"

/* Entries that are shown together. Most groups are of one. */
typedef struct {
    const LntEntry *entries;
    guint size, shown;
} LntGroup;

/* The entries of one verdict. */
typedef struct {
    guint count;
    GArray *groups; /* LntGroup */
    guint rest;     /* entries after the last of those */
} LntOutline;

/* Shows at most `most` of the ranked `entries` that have `verdict`, and fewer where that is not
 * urgent. G_MAXUINT shows all. */
LntOutline lnt_outline(const GArray *entries, LntVerdict verdict, guint most);
void lnt_outline_clear(LntOutline *outline);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LntOutline, lnt_outline_clear)
