/* Fills a report with one machine's findings. */
#pragma once

#include "engine/engine.h"

/* What is older than this is history: an open regression is then listed only with --all, and a run
 * that is imported this far before the last mailed one is no news. */
enum { LNT_RECENT_RUNS = 30 };

typedef struct {
    LntPosition first, last; /* the runs whose findings are the section's entries */
    guint window;            /* how many runs, up to `last`, to keep for sparklines and charts */
    const char *explain;     /* a test whose evidence is wanted; or NULL */
} LntRequest;

/* The section belongs to `report`. */
LntSection *lnt_section_build(const LntEngine *engine, LntReport *report, LntHistory *history,
                              LntRequest request, GError **error);

/* The tests that a user means: the one with exactly this name, else those that match it as a
 * pattern, else those whose name contains it. Returns their LntId by name; none is an error. */
GArray *lnt_tests_named(const LntHistory *history, const char *name, GError **error);
