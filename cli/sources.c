#include "cli/sources.h"

#include <sys/stat.h>

#include "ingest/config.h"
#include "ingest/ingest.h"

const char *lnt_cli_store_path(const LntCli *cli)
{
    const char *from_environment = g_getenv("LNT_ANALYZE_DB");
    if (cli->db)
        return cli->db;
    return from_environment && *from_environment ? from_environment : "lnt-analyze.db";
}

bool lnt_cli_has_store(const LntCli *cli)
{
    struct stat file;
    return stat(lnt_cli_store_path(cli), &file) == 0 && file.st_size > 0;
}

static LntSettings *read_settings(const LntCli *cli, GError **error)
{
    g_autoptr(LntSettings) settings = lnt_settings_new();
    g_autofree char *folder = g_path_get_dirname(lnt_cli_store_path(cli));
    g_autofree char *beside = g_build_filename(folder, "lnt-analyze.ini", NULL);
    if ((cli->config || g_file_test(beside, G_FILE_TEST_EXISTS)) &&
        !lnt_config_read(cli->config ? cli->config : beside, settings, error))
        return NULL;
    if (cli->repo) {
        g_free(settings->repository);
        settings->repository = g_strdup(cli->repo);
    }
    return g_steal_pointer(&settings);
}

/* Takes over `store`. */
static LntEngine *engine_new(const LntCli *cli, LntStore *store, GError **error)
{
    LntSettings *settings = read_settings(cli, error);
    if (!settings) {
        g_clear_pointer(&store, lnt_store_close);
        return NULL;
    }
    LntEngine *engine = lnt_engine_new(store, settings, error);
    if (engine)
        engine->progress = lnt_cli_progress;
    return engine;
}

LntEngine *lnt_cli_open(const LntCli *cli, LntStoreMode mode, GError **error)
{
    LntStore *store = lnt_store_open(lnt_cli_store_path(cli), mode, error);
    LntEngine *engine = store ? engine_new(cli, store, error) : NULL;
    if (engine)
        engine->writes_cache = mode != LNT_STORE_READ;
    return engine;
}

LntEngine *lnt_cli_open_storeless(const LntCli *cli, GError **error)
{
    return engine_new(cli, NULL, error);
}

GPtrArray *lnt_cli_stores_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)lnt_store_close);
}

static void note_passed_over(const char *path, const char *reason)
{
    lnt_cli_note("passed over '%s': %s", path, reason);
}

static void note_on_file(const char *path, const char *message)
{
    lnt_cli_note("note: '%s': %s", path, message);
}

static GPtrArray *read_files(const LntCli *cli, const LntEngine *engine, const char *const *paths,
                             const LntReadAs *as, GError **error)
{
    g_auto(GStrv) machines = lnt_engine_machines(engine, error);
    if (!machines)
        return NULL;
    const char *only = !machines[0] ? LNT_DEFAULT_MACHINE : machines[1] ? NULL : machines[0];
    LntIngestOptions options = {
        .from = cli->from,
        .machine = as ? as->machine : NULL,
        .revision = as ? as->revision : NULL,
        .fallback_machine = cli->machine ? cli->machine : only,
        .now = as ? engine->now : LNT_NO_TIME,
        .note = note_on_file,
        .passed_over = cli->verbose ? note_passed_over : NULL,
    };
    return lnt_ingest(paths, &options, error);
}

static bool read_store(const char *path, const LntReadAs *as, GPtrArray *stores,
                       GPtrArray *histories, GError **error)
{
    if (!stores)
        return lnt_fail(error, "'%s' is a store" LNT_HINT "give it as --db", path);
    if (as && (as->machine || as->revision))
        return lnt_fail(error,
                        "'%s' is a store, whose machines and revisions keep their names" LNT_HINT
                        "to rename them, import its export",
                        path);
    LntStore *store = lnt_store_open(path, LNT_STORE_READ, error);
    if (!store)
        return false;
    g_ptr_array_add(stores, store);
    g_auto(GStrv) machines = lnt_store_all_machines(store, error);
    for (char **machine = machines; machines && *machine; machine++) {
        LntHistory *history = lnt_store_history(store, *machine, error);
        if (!history)
            return false;
        g_ptr_array_add(histories, history);
    }
    return machines;
}

GPtrArray *lnt_cli_read(const LntCli *cli, const LntEngine *engine, const char *const *paths,
                        const LntReadAs *as, GPtrArray *stores, GError **error)
{
    g_autoptr(GPtrArray) histories = lnt_history_array_new();
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    for (const char *const *path = paths; *path; path++) {
        if (!lnt_store_is_ours(*path))
            g_ptr_array_add(files, (char *)*path);
        else if (!read_store(*path, as, stores, histories, error))
            return NULL;
    }
    if (files->len > 0) {
        g_ptr_array_add(files, NULL);
        GPtrArray *read = read_files(cli, engine, (const char *const *)files->pdata, as, error);
        if (!read)
            return NULL;
        g_ptr_array_extend_and_steal(histories, read);
    }
    return g_steal_pointer(&histories);
}

static char *machine_names(const GPtrArray *histories)
{
    GString *names = g_string_new(NULL);
    for (guint i = 0; i < histories->len; i++)
        g_string_append_printf(names, "%s'%s'", i ? ", " : "",
                               ((const LntHistory *)histories->pdata[i])->machine);
    return g_string_free(names, FALSE);
}

bool lnt_cli_select(const LntCli *cli, GPtrArray *histories, GError **error)
{
    if (histories->len == 0)
        return lnt_fail(error, LNT_NO_RUNS);
    g_autofree char *names = machine_names(histories);
    g_autoptr(GError) no_revision = NULL;
    for (guint i = histories->len; i-- > 0;) {
        const LntHistory *history = histories->pdata[i];
        if ((cli->machine && !g_str_equal(history->machine, cli->machine)) ||
            lnt_cli_position(cli, history, no_revision ? NULL : &no_revision) == LNT_NO_POSITION)
            g_ptr_array_remove_index(histories, i);
    }
    if (histories->len > 0)
        return true;
    if (no_revision)
        return lnt_fail(error, "%s", no_revision->message);
    return lnt_fail(error, "there is no machine '%s'" LNT_HINT "the machines are %s", cli->machine,
                    names);
}

LntHistory *lnt_cli_one_history(const LntCli *cli, const LntEngine *engine, GError **error)
{
    g_autoptr(GPtrArray) histories = lnt_engine_histories(engine, cli->machine, error);
    if (!histories || !lnt_cli_select(cli, histories, error))
        return NULL;
    if (histories->len == 1)
        return lnt_history_ref(histories->pdata[0]);
    g_autofree char *names = machine_names(histories);
    return lnt_fail_null(
        error, "the store has several machines" LNT_HINT "give --machine, one of %s", names);
}

LntPosition lnt_cli_position(const LntCli *cli, const LntHistory *history, GError **error)
{
    if (cli->revision)
        return lnt_history_resolve(history, cli->revision, error);
    if (history->runs->len == 0)
        (void)lnt_fail(error, "machine '%s' has no runs", history->machine);
    return history->runs->len - 1;
}

GPtrArray *lnt_cli_histories(const LntCli *cli, const LntEngine *engine, const char *const *paths,
                             GError **error)
{
    g_autoptr(GPtrArray) histories = *paths ? lnt_cli_read(cli, engine, paths, NULL, NULL, error)
                                            : lnt_engine_histories(engine, cli->machine, error);
    for (guint i = 0; histories && *paths && i < histories->len; i++) {
        if (!lnt_engine_sort(engine, histories->pdata[i], error))
            return NULL;
    }
    return histories && lnt_cli_select(cli, histories, error) ? g_steal_pointer(&histories) : NULL;
}
