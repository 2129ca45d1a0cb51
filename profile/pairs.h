/* Finds each function's counterpart in the other profile. */
#pragma once

#include "profile/delta.h"

/* A function on both sides. Its clones and fragments count as one, since a compiler may number
 * and split them differently each time. */
typedef struct {
    GPtrArray *functions[LNT_SIDES]; /* LntFunction; empty where it is absent */
    char *names[LNT_SIDES];          /* "f.isra.0 + f.cold"; NULL where it is absent */
    char *name;                      /* as lnt_symbol_family gives it, or "old → new" */
    char *dso;                       /* the file name of its binary; may be "" */
    bool chosen;                     /* the user asked for it */
} LntFunctionPair;

/* Puts every function in one LntFunctionPair. `choices`, which may be NULL, are names or OLD=NEW;
 * their pairs come first. Fails for a choice that is unknown or ambiguous. */
GPtrArray *lnt_pairs_find(LntProfile *const profiles[LNT_SIDES], const char *const *choices,
                          GError **error);
