#include "cli/cli.h"
#include "measure/counters/check.h"
#include "report/measure/write.h"
#include "store/store.h"

static char *machine;

/* Stores a result under both of the event's names. A counter that could not be checked this time
 * stays wrong if it was. */
static bool store_result(LntStore *store, const LntCounterEvent *event,
                         const LntCounterResult *result, GError **error)
{
    g_auto(GStrv) wrong = lnt_store_wrong_counters(store, machine, error);
    if (!wrong)
        return false;
    if (result->verdict == LNT_COUNTER_UNAVAILABLE &&
        g_strv_contains((const char *const *)wrong, event->name))
        return true;
    const char *verdict = lnt_counter_verdict_name(result->verdict);
    const LntStoredCounter counters[] = {{event->name, verdict, result->reason},
                                         {event->alias, verdict, result->reason}};
    return lnt_store_set_counters(store, machine, counters, event->alias ? 2 : 1, error);
}

static bool is_asked_for(const LntCli *cli, const LntCounterEvent *event)
{
    for (guint i = 0; i < cli->n_args; i++) {
        if (lnt_counter_event_find(cli->args[i]) == event)
            return true;
    }
    return cli->n_args == 0;
}

static bool check_arguments(const LntCli *cli, GError **error)
{
    for (guint i = 0; i < cli->n_args; i++) {
        if (!lnt_counter_event_find(cli->args[i]))
            return lnt_fail(error,
                            "there is no check of the event '%s'" LNT_HINT
                            "without events, 'counters check' lists all that it knows",
                            cli->args[i]);
    }
    return !machine || *machine || lnt_fail(error, "--machine needs a name");
}

static void clear_result(gpointer result)
{
    g_free(((LntCounterResult *)result)->reason);
}

static bool run(LntCli *cli, GError **error)
{
    if (!check_arguments(cli, error) || (machine && !lnt_cli_open(cli, LNT_ACCESS_CREATE, error)))
        return false;
    g_autoptr(GArray) results = lnt_array_new_full(LntCounterResult, clear_result);
    for (const LntCounterEvent *event = lnt_counter_events;
         event < lnt_counter_events + lnt_n_counter_events; event++) {
        if (!is_asked_for(cli, event))
            continue;
        lnt_cli_progress("checking %s", event->name);
        LntCounterResult result = lnt_counter_check(event);
        g_array_append_val(results, result);
        if (result.verdict == LNT_COUNTER_WRONG)
            cli->status = LNT_EXIT_FINDINGS;
        if (machine && !store_result(cli->engine->store, event, &result, error))
            return false;
    }
    lnt_counter_results_write(results, &cli->out);
    return true;
}

static const LntOption options[] = {
    {"machine", "NAME", "store the result for this machine", .text = &machine},
    {0},
};

const LntCommand lnt_command_counters_check = {
    .name = "counters check",
    .arguments = "[EVENT...]",
    .summary = "test this machine's event counters on work of known size",
    .description =
        "Says of each event whether it is ok, wrong or unavailable, and exits with 1 if\n"
        "one is wrong. With --machine the result is stored, and a finding on a counter\n"
        "that is wrong on that machine is only ever a suspect.",
    .examples = "# all events\n"
                "lnt-analyze counters check\n"
                "# on a benchmark machine, so that its reports allow for the result\n"
                "lnt-analyze counters check --machine arm-01\n",
    .formats = LNT_TABLE_FORMATS,
    .options = options,
    .run = run,
};
