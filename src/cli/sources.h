/* Where a command gets its store, its settings and its histories. */
#pragma once

#include "cli/cli.h"
#include "engine/engine.h"

/* --db, else $LNT_ANALYZE_DB, else ./lnt-analyze.db. */
const char *lnt_cli_store_path(const LntCli *cli);
bool lnt_cli_has_store(const LntCli *cli);

/* The store and the settings. */
LntEngine *lnt_cli_open(const LntCli *cli, LntStoreMode mode, GError **error);

/* The settings alone. */
LntEngine *lnt_cli_open_storeless(const LntCli *cli, GError **error);

/* The one stored machine that --machine names, or the only one there is. */
LntHistory *lnt_cli_one_history(const LntCli *cli, const LntEngine *engine, GError **error);

/* The run that --revision names, else the newest. LNT_NO_POSITION on an error. */
LntPosition lnt_cli_position(const LntCli *cli, const LntHistory *history, GError **error);
