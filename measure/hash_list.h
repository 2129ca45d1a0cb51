/* Reads tonight's hashes, as another machine or another tool wrote them down. */
#pragma once

#include "model/error.h"

typedef struct {
    const char *name, *hash; /* the hash may be "" */
    bool is_path;            /* the name is that of a binary, and not of a test */
    bool is_ours;            /* the hash has the form that `hash` prints */
} LntListed;

typedef bool (*LntListedFunc)(const LntListed *listed, gpointer data, GError **error);

/* Takes a table with the columns test and hash; a test and its hash on each line; or a hash and a
 * path on each line, as `hash` and md5sum print. `path` may be "-". */
bool lnt_hash_list_read(const char *path, LntListedFunc found, gpointer data, GError **error);

/* Whether a path that was given as a binary is meant as such a list. */
bool lnt_hash_list_is_named(const char *path);
