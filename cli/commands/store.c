#include "store/store.h"
#include "cli/cli.h"
#include "report/phrase.h"

static bool run_check(LntCli *cli, GError **error)
{
    const char *path = lnt_cli_store_path(cli);
    g_autoptr(LntStore) store = lnt_store_open(path, LNT_STORE_READ, error);
    if (!store)
        return false;
    g_auto(LntCheck) check = lnt_store_check(store);
    for (guint i = 0; i < check.problems->len; i++)
        lnt_cli_note("%s", (const char *)check.problems->pdata[i]);
    if (check.problems->len > 0)
        return lnt_fail(error,
                        "the store '%s' has failed its check" LNT_HINT
                        "restore a backup; 'lnt-analyze export --revision REV' may still save "
                        "the runs that are not named above",
                        path);
    if (check.cache_damaged)
        return lnt_fail(error,
                        "the cache in the store '%s' was damaged; all results are intact" LNT_HINT
                        "reports rebuild the cache, but check the disk",
                        path);
    g_autofree char *machines = lnt_phrase_count(check.machines, "machine", "machines");
    g_autofree char *runs = lnt_phrase_count(check.runs, "run", "runs");
    g_autofree char *samples = lnt_phrase_count(check.samples, "sample", "samples");
    lnt_output_line(&cli->out, LNT_STYLE_PLAIN, "%s is intact: %s, %s, %s", path, machines, runs,
                    samples);
    return true;
}

const LntCommand lnt_command_store_check = {
    .name = "store check",
    .summary = "verify all that the store holds",
    .description = "Reads every page, row and run of the store, and compares each with its\n"
                   "checksum. Names what is damaged, and then exits with 2. Other commands may\n"
                   "use the store meanwhile.",
    .examples = "# verify a backup\n"
                "lnt-analyze --db backup.db store check",
    .run = run_check,
};

static bool run_backup(LntCli *cli, GError **error)
{
    const char *path = lnt_cli_store_path(cli);
    g_autoptr(LntStore) store = lnt_store_open(path, LNT_STORE_READ, error);
    if (!store || !lnt_store_backup(store, cli->args[0], error))
        return false;
    lnt_output_line(&cli->out, LNT_STYLE_PLAIN, "copied %s to %s", path, cli->args[0]);
    return true;
}

const LntCommand lnt_command_store_backup = {
    .name = "store backup",
    .arguments = "FILE",
    .summary = "copy the store, even while it is in use",
    .description = "Checks the store, then copies it as it is at one moment. FILE is a store like\n"
                   "any other. It is replaced only if it is an earlier backup of this store, and\n"
                   "only once the new copy is whole.",
    .examples = "# after the nightly import\n"
                "lnt-analyze store backup /mnt/backup/lnt-analyze.db",
    .run = run_backup,
};
