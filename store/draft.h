/* A new database is written beside its place, as PATH-draft, and renamed when it is whole. So a
 * failure leaves nothing behind, and the next attempt reuses what a killed one left.
 * Private to this folder. */
#pragma once

#include "model/error.h"

/* SQLite opens a draft without locking it, since on NFS its locks would collide with our flock. */
#define LNT_DRAFT_VFS "unix-none"
/* A draft needs no journal on disk and no syncs: it is discarded on failure, and synced when it
 * is published. */
#define LNT_DRAFT_PRAGMAS "PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF"

/* Starts with "/" or "./", so that SQLite takes it for nothing but a file. */
char *lnt_draft_path(const char *path);

/* Waits until no other process has the draft, empties it and returns its descriptor, or -1. */
int lnt_draft_begin(const char *path, GError **error);

/* The first renames the draft to `path`, and the second removes it. Each closes the descriptor. */
bool lnt_draft_publish(int draft, const char *path, GError **error);
void lnt_draft_discard(int draft, const char *path);
