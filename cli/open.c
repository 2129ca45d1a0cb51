/* How a command gets its store, its settings and its histories. */
#include <sys/stat.h>

#include "cli/cli.h"
#include "ingest/config.h"
#include "store/store.h"

const char *lnt_cli_store_path(const LntCli *cli)
{
    const char *from_environment = g_getenv("LNT_ANALYZE_DB");
    if (cli->db)
        return cli->db;
    return from_environment && *from_environment ? from_environment : LNT_DEFAULT_STORE;
}

bool lnt_cli_has_store(const LntCli *cli)
{
    struct stat file;
    return stat(lnt_cli_store_path(cli), &file) == 0 && file.st_size > 0;
}

static bool is_in_repository(const char *folder)
{
    g_autofree char *git = g_build_filename(folder, ".git", NULL),
                    *above = g_path_get_dirname(folder);
    return g_file_test(git, G_FILE_TEST_EXISTS) ||
           (!g_str_equal(above, folder) && is_in_repository(above));
}

/* A configuration with benchmarks is about the repository that holds it, unless it names another.
 */
static char *repository_around(const char *configuration)
{
    g_autofree char *relative = g_path_get_dirname(configuration);
    g_autofree char *folder = g_canonicalize_filename(relative, NULL);
    return is_in_repository(folder) ? g_steal_pointer(&relative) : NULL;
}

static LntSettings *read_settings(const LntCli *cli, GError **error)
{
    g_autoptr(LntSettings) settings = lnt_settings_new();
    g_autofree char *folder = g_path_get_dirname(lnt_cli_store_path(cli));
    g_autofree char *beside = g_build_filename(folder, "lnt-analyze.ini", NULL);
    if ((cli->config || g_file_test(beside, G_FILE_TEST_EXISTS)) &&
        !lnt_config_read(cli->config ? cli->config : beside, settings, error))
        return NULL;
    if (!settings->repository && settings->recipe.benchmarks->len > 0)
        settings->repository = repository_around(cli->config ? cli->config : beside);
    if (cli->repo) {
        g_free(settings->repository);
        settings->repository = g_strdup(cli->repo);
    }
    return g_steal_pointer(&settings);
}

bool lnt_cli_open(LntCli *cli, LntAccess access, GError **error)
{
    g_clear_pointer(&cli->engine, lnt_engine_free);
    bool wanted = access == LNT_ACCESS_IF_ANY ? lnt_cli_has_store(cli) : access != LNT_ACCESS_NONE;
    LntStoreMode mode = access == LNT_ACCESS_CREATE  ? LNT_STORE_CREATE
                        : access == LNT_ACCESS_WRITE ? LNT_STORE_WRITE
                                                     : LNT_STORE_READ;
    g_autoptr(LntStore) store =
        wanted ? lnt_store_open(lnt_cli_store_path(cli), mode, error) : NULL;
    LntSettings *settings = store || !wanted ? read_settings(cli, error) : NULL;
    cli->engine = settings ? lnt_engine_new(g_steal_pointer(&store), settings, error) : NULL;
    if (!cli->engine)
        return false;
    cli->engine->writes_cache = mode != LNT_STORE_READ;
    cli->out.origin = (LntOrigin){wanted ? lnt_cli_store_path(cli) : NULL, cli->config, cli->repo};
    cli->engine->note = lnt_cli_note;
    cli->engine->progress = lnt_cli_progress;
    return true;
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
                       .columns = cli->columns,
                       .note = note_on_file,
                       .passed_over = cli->verbose ? note_passed_over : NULL};
}

GPtrArray *lnt_cli_histories(LntCli *cli, const LntSource *source, GError **error)
{
    LntAccess access = source->paths && *source->paths ? LNT_ACCESS_NONE : LNT_ACCESS_READ;
    return lnt_cli_open(cli, access, error) ? lnt_engine_histories(cli->engine, source, error)
                                            : NULL;
}

LntHistory *lnt_cli_one_history(LntCli *cli, LntAccess access, GError **error)
{
    LntSource source = lnt_cli_source(cli, NULL);
    source.lines = LNT_LAST_IMPORTED_LINE;
    source.may_be_empty = access == LNT_ACCESS_CREATE;
    return lnt_cli_open(cli, access, error) ? lnt_engine_one_history(cli->engine, &source, error)
                                            : NULL;
}
