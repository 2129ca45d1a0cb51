#include "cli/first_night.h"

LntHistory *lnt_cli_history_so_far(const LntCli *cli, const LntEngine *engine, GError **error)
{
    g_auto(GStrv) machines = lnt_store_machines(engine->store, error);
    if (!machines)
        return NULL;
    if (!cli->machine && g_strv_length(machines) > 1)
        return lnt_cli_one_history(cli, engine, error);
    const char *machine = cli->machine  ? cli->machine
                          : machines[0] ? machines[0]
                                        : LNT_DEFAULT_MACHINE;
    if (g_strv_contains((const char *const *)machines, machine))
        return lnt_engine_history(engine, machine, error);
    if (machines[0])
        lnt_cli_note("machine '%s' has no runs yet", machine);
    g_auto(GStrv) all = lnt_store_all_machines(engine->store, error);
    if (!all)
        return NULL;
    return g_strv_contains((const char *const *)all, machine)
               ? lnt_store_history(engine->store, machine, error)
               : lnt_history_new(machine);
}
