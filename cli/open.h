/* How a command gets its store, its settings and its histories. */
#pragma once

#include "cli/cli.h"
#include "engine/engine.h"

/* --db, else $LNT_ANALYZE_DB, else ./lnt-analyze.db. */
const char *lnt_cli_store_path(const LntCli *cli);

/* False too for an empty file, such as mktemp leaves. */
bool lnt_cli_has_store(const LntCli *cli);

/* What a command does with the store. */
typedef enum {
    LNT_ACCESS_NONE,
    LNT_ACCESS_IF_ANY, /* reads it if there is one */
    LNT_ACCESS_READ,
    LNT_ACCESS_WRITE,
    LNT_ACCESS_CREATE,
} LntAccess;

/* The settings, and the store if the command needs it. */
LntEngine *lnt_cli_open(const LntCli *cli, LntAccess access, GError **error);

/* The histories that the command's options select, in the files or, if `paths` is NULL or empty, in
 * the store. It is for lnt_engine_histories and its relatives. */
LntSource lnt_cli_source(const LntCli *cli, const char *const *paths);
