/* A new database is written beside its place, as PATH-draft, and renamed when it is whole. So a
 * failure leaves nothing behind, and the next attempt reuses what a killed one left.
 * Private to this folder. */
#pragma once

#include "model/error.h"

/* SQLite's name for access without locks. Its own would collide with the draft's lock on NFS. */
#define LNT_DRAFT_VFS "unix-none"
/* A draft that fails is thrown away, and one that succeeds is synced once. */
#define LNT_DRAFT_PRAGMAS "PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF"

/* Starts with "/" or "./", so that SQLite takes it for nothing but a file. */
char *lnt_draft_path(const char *path);

/* The descriptor of the empty draft, once no other process has it. -1 on an error. */
int lnt_draft_begin(const char *path, GError **error);

/* Each closes the descriptor. */
bool lnt_draft_publish(int draft, const char *path, GError **error);
void lnt_draft_discard(int draft, const char *path);
