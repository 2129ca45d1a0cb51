#include "cli/open.h"

#include <sys/stat.h>

#include "ingest/config.h"
#include "store/store.h"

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

LntEngine *lnt_cli_open(const LntCli *cli, LntAccess access, GError **error)
{
    bool wanted = access == LNT_ACCESS_IF_ANY ? lnt_cli_has_store(cli) : access != LNT_ACCESS_NONE;
    LntStoreMode mode = access == LNT_ACCESS_CREATE  ? LNT_STORE_CREATE
                        : access == LNT_ACCESS_WRITE ? LNT_STORE_WRITE
                                                     : LNT_STORE_READ;
    g_autoptr(LntStore) store =
        wanted ? lnt_store_open(lnt_cli_store_path(cli), mode, error) : NULL;
    LntSettings *settings = store || !wanted ? read_settings(cli, error) : NULL;
    LntEngine *engine = settings ? lnt_engine_new(g_steal_pointer(&store), settings, error) : NULL;
    if (!engine)
        return NULL;
    engine->writes_cache = mode != LNT_STORE_READ;
    engine->note = lnt_cli_note;
    engine->progress = lnt_cli_progress;
    return engine;
}

static void note_passed_over(const char *path, const char *reason)
{
    lnt_cli_note("passed over '%s': %s", path, reason);
}

static void note_on_file(const char *path, const char *message)
{
    lnt_cli_note("note: '%s': %s", path, message);
}

LntSource lnt_cli_source(const LntCli *cli, const char *const *paths)
{
    return (LntSource){.machine = cli->machine,
                       .revision = cli->revision,
                       .paths = paths,
                       .format = cli->from,
                       .note = note_on_file,
                       .passed_over = cli->verbose ? note_passed_over : NULL};
}
