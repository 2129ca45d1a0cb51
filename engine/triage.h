/* Checks what a `triage` command asks for against the stored history, and turns it into the
 * decisions to store or to remove. */
#pragma once

#include "engine/engine.h"

/* `request` holds what the user typed: its test may be a part of a name or, except for a rename, a
 * pattern; its revision may be abbreviated, or NULL for the newest run. Returns at least one new
 * LntTriage, with exact names, and stores nothing.
 *
 * An accept gives one for each open regression, at the run that raised it, so that it holds when a
 * late import moves the regression's start. Its test may be the id of a finding or an incident. */
GPtrArray *lnt_triage_from_request(const LntEngine *engine, const LntTriage *request,
                                   GError **error);

/* The stored drops of the run that a user means. `machine` may be NULL. The LntTriage are the
 * engine's; none is an error. */
GPtrArray *lnt_triage_find_drops(const LntEngine *engine, const char *machine, const char *revision,
                                 GError **error);
