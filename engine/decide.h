/* Checks what a user decides against the stored history, and turns it into triage to store. */
#pragma once

#include "engine/engine.h"

/* `wish` holds what the user typed: its test may be a part of a name or, except for a rename, a
 * pattern; its revision may be abbreviated, or NULL for the newest run. Returns at least one new
 * LntTriage, with exact names, and stores nothing.
 *
 * An accept gives one for each open regression, at the run that raised it, so that it holds when a
 * late import moves the regression's start. */
GPtrArray *lnt_triage_from_wish(const LntEngine *engine, const LntTriage *wish, GError **error);

/* The stored drops of the run that a user means. `machine` may be NULL. The LntTriage are the
 * engine's; none is an error. */
GPtrArray *lnt_drops_of(const LntEngine *engine, const char *machine, const char *revision,
                        GError **error);
