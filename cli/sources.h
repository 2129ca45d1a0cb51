/* Where a command gets its store, its settings and its histories. */
#pragma once

#include "cli/cli.h"
#include "engine/engine.h"

/* --db, else $LNT_ANALYZE_DB, else ./lnt-analyze.db. */
const char *lnt_cli_store_path(const LntCli *cli);
/* False too for an empty file, such as mktemp leaves. */
bool lnt_cli_has_store(const LntCli *cli);

/* The store and the settings. */
LntEngine *lnt_cli_open(const LntCli *cli, LntStoreMode mode, GError **error);

/* The settings alone. */
LntEngine *lnt_cli_open_storeless(const LntCli *cli, GError **error);

/* The LntHistory of each machine in the files, unsorted. `as` says what the files are, as `import`
 * does; without it, their own names stand. A file with no machine belongs to --machine, else to the
 * store's only one. Paths that are stores of ours are opened into `stores`, which must outlive the
 * histories; where `stores` is NULL they are an error. */
typedef struct {
    const char *machine, *revision;
} LntReadAs;
GPtrArray *lnt_cli_read(const LntCli *cli, const LntEngine *engine, const char *const *paths,
                        const LntReadAs *as, GPtrArray *stores, GError **error);

/* An empty GPtrArray that owns its LntStore. */
GPtrArray *lnt_cli_stores_new(void);

/* Keeps the LntHistory that --machine names and that have the run that --revision names. It is an
 * error if none is left. */
bool lnt_cli_select(const LntCli *cli, GPtrArray *histories, GError **error);

/* The selected LntHistory, sorted: those in the files or, where there are no paths, the store's. */
GPtrArray *lnt_cli_histories(const LntCli *cli, const LntEngine *engine, const char *const *paths,
                             GError **error);

/* The one stored machine that --machine names, or the only one there is. */
LntHistory *lnt_cli_one_history(const LntCli *cli, const LntEngine *engine, GError **error);

/* The run that --revision names, else the newest. LNT_NO_POSITION on an error. */
LntPosition lnt_cli_position(const LntCli *cli, const LntHistory *history, GError **error);
