#include "cli/cli.h"
#include "engine/section.h"
#include "report/phrase.h"
#include "store/store.h"

static char **tests, **metrics;

/* OLD or NEW: a path, a stored revision, MACHINE@REV or MACHINE@. */
typedef struct {
    const char *text;
    bool is_path;
    char *machine;        /* NULL unless it names one */
    const char *revision; /* NULL for a path, and for a machine's newest run */
    GPtrArray *histories; /* the machines that the file holds, or that have such a run */
} Argument;

static void argument_clear(Argument *argument)
{
    g_free(argument->machine);
    g_clear_pointer(&argument->histories, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Argument, argument_clear)

static bool is_path(const char *argument)
{
    return g_str_equal(argument, "-") || g_file_test(argument, G_FILE_TEST_EXISTS);
}

/* A machine and a revision may each have an "@" in them, so the stored names say where to split. */
static bool split_machine(const LntCli *cli, Argument *argument, GError **error)
{
    g_auto(GStrv) machines = lnt_store_machines(cli->engine->store, error);
    if (!machines)
        return false;
    const char *text = argument->text;
    size_t length = 0;
    for (char **name = machines; *name; name++) {
        if (g_str_has_prefix(text, *name) && text[strlen(*name)] == '@')
            length = MAX(length, strlen(*name));
    }
    if (length == 0 && g_str_has_suffix(text, "@"))
        length = strlen(text) - 1;
    argument->machine = length ? g_strndup(text, length) : NULL;
    argument->revision = length == 0 ? text : text[length + 1] ? text + length + 1 : NULL;
    return true;
}

static bool parse_argument(const LntCli *cli, const char *text, Argument *argument, GError **error)
{
    *argument = (Argument){.text = text, .is_path = is_path(text)};
    if (!argument->is_path && !cli->engine->store)
        return lnt_fail(error, "'%s' is no file, and there is no store '%s' to find it in", text,
                        lnt_cli_store_path(cli));
    return argument->is_path || split_machine(cli, argument, error);
}

static bool load(const LntCli *cli, Argument *argument, const Argument *other, GError **error)
{
    const char *const paths[] = {argument->text, NULL};
    LntSource source = lnt_cli_source(cli, argument->is_path ? paths : NULL);
    source.revision = argument->revision;
    source.machine = argument->machine ? argument->machine : source.machine;
    /* A store with several machines must not stand in the way where it need not say which. */
    source.needs_no_machine = argument->is_path && (other->is_path || other->machine);
    argument->histories = lnt_engine_histories(cli->engine, &source, error);
    return argument->histories;
}

static bool side_of(LntHistory *history, const Argument *argument, LntSide *side, GError **error)
{
    if (!argument->is_path) {
        LntPosition position = lnt_history_resolve(history, argument->revision, error);
        *side = (LntSide){history, position, position, lnt_history_revision(history, position)};
        return position != LNT_NO_POSITION;
    }
    /* Files with no revision are repeats of one run. */
    *side = (LntSide){history, 0, history->runs->len - 1, argument->text};
    const GPtrArray *runs = history->whole->runs;
    LNT_FOR_EACH_POINTER (const LntRun, run, runs) {
        if (run->naming != LNT_NAMED_BY_INPUT)
            continue;
        if (runs->len > 1)
            return lnt_fail(error,
                            "'%s' holds %u runs, not one" LNT_HINT
                            "use 'replay', or import it and compare two of its revisions",
                            argument->text, runs->len);
        side->name = run->revision;
    }
    return true;
}

/* Adds the names of the tests that `wanted` means in any of the histories. */
static bool find_tests(const GPtrArray *histories, const char *wanted, GHashTable *names,
                       GError **error)
{
    /* A whole name on one side must not count as a part of other names on the other. */
    LNT_FOR_EACH_POINTER (const LntHistory, history, histories) {
        if (lnt_catalog_find_test(history->catalog, wanted) != LNT_NO_ID) {
            g_hash_table_add(names, (char *)wanted);
            return true;
        }
    }
    bool found = false;
    for (guint i = 0; i < histories->len; i++) {
        const LntHistory *history = histories->pdata[i];
        bool last_chance = !found && i + 1 == histories->len;
        g_autoptr(GArray) ids =
            lnt_history_match_tests(history, wanted, last_chance ? error : NULL);
        for (guint k = 0; ids && k < ids->len; k++)
            g_hash_table_add(
                names, (char *)lnt_catalog_test(history->catalog, g_array_index(ids, LntId, k)));
        found |= ids != NULL;
    }
    return found;
}

/* A mistyped metric must not pass a gate. `names` is the chosen tests, or NULL for all. */
static bool check_metrics(const GPtrArray *histories, GHashTable *names, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) list = g_string_new(NULL);
    LNT_FOR_EACH_POINTER (const LntHistory, history, histories) {
        for (LntId id = 0; id < lnt_catalog_n_series(history->catalog); id++) {
            const LntSeries *series = lnt_catalog_series(history->catalog, id);
            if ((!names ||
                 g_hash_table_contains(names, lnt_catalog_test(history->catalog, series->test))) &&
                g_hash_table_add(seen, (char *)series->metric))
                lnt_phrase_append(list, ", ", g_strdup(series->metric));
        }
    }
    for (char **metric = metrics; *metric; metric++) {
        if (!g_hash_table_contains(seen, *metric))
            return lnt_fail(error, "%s no metric '%s'" LNT_HINT "the metrics are: %s",
                            names ? "those tests have" : "there is", *metric, list->str);
    }
    return true;
}

/* Applies --test and --metric. `names` receives the tests. */
static bool find_scope(const Argument *old, const Argument *new, GHashTable *names, LntScope *scope,
                       GError **error)
{
    g_autoptr(GPtrArray) both = g_ptr_array_new();
    g_ptr_array_extend(both, old->histories, NULL, NULL);
    g_ptr_array_extend(both, new->histories, NULL, NULL);
    for (char **test = tests; test && *test; test++) {
        if (!find_tests(both, *test, names, error))
            return false;
    }
    *scope = (LntScope){tests ? names : NULL, (const char *const *)metrics,
                        old->machine && new->machine && !g_str_equal(old->machine, new->machine)};
    return !metrics || check_metrics(both, scope->tests, error);
}

static LntHistory *same_machine(const GPtrArray *histories, const char *machine)
{
    LNT_FOR_EACH_POINTER (LntHistory, history, histories) {
        if (g_str_equal(history->machine, machine))
            return history;
    }
    return NULL;
}

static char *name_with_machine(LntSide side)
{
    g_autofree char *revision = lnt_phrase_revision(side.name);
    return g_strconcat(side.history->machine, "@", revision, NULL);
}

static bool add_pair(const LntCli *cli, LntReport *report, LntSide before, LntSide after,
                     LntScope scope, GError **error)
{
    g_autofree char *old_name = name_with_machine(before), *new_name = name_with_machine(after);
    if (scope.is_of_machines) {
        before.name = old_name;
        after.name = new_name;
    } else if (g_str_equal(before.name, after.name)) {
        before.name = cli->args[0];
        after.name = cli->args[1];
    }
    LntHistory *old = before.history, *new = after.history;
    if (!scope.is_of_machines && !g_str_equal(old->machine, new->machine))
        lnt_cli_note("note: comparing different machines, '%s' and '%s'", old->machine,
                     new->machine);
    LntHistory *stored = old->load ? old : new->load ? new : NULL;
    g_autoptr(LntHistory) known = stored
                                      ? lnt_history_ref(stored)
                                      : lnt_engine_history(cli->engine, new->machine, NULL, error);
    return known && lnt_section_of_sides(cli->engine, report, before, after,
                                         known->runs->len ? known : NULL, scope, error);
}

static bool run(LntCli *cli, GError **error)
{
    g_auto(Argument) old = {0}, new = {0};
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    LntScope scope;
    if (!lnt_cli_open(cli, LNT_ACCESS_IF_ANY, error) ||
        !parse_argument(cli, cli->args[0], &old, error) ||
        !parse_argument(cli, cli->args[1], &new, error) || !load(cli, &old, &new, error) ||
        !load(cli, &new, &old, error) || !find_scope(&old, &new, names, &scope, error))
        return false;

    /* Two files from throwaway hosts are still meant to be compared. */
    bool one_each = old.histories->len == 1 && new.histories->len == 1 &&
                    (old.is_path || new.is_path || scope.is_of_machines);
    g_autoptr(LntReport) report =
        lnt_report_new(LNT_REPORT_COMPARE, cli->engine->settings, cli->all);
    LNT_FOR_EACH_POINTER (LntHistory, history, new.histories) {
        LntHistory *other =
            one_each ? old.histories->pdata[0] : same_machine(old.histories, history->machine);
        LntSide before, after;
        if (other &&
            !(side_of(other, &old, &before, error) && side_of(history, &new, &after, error) &&
              add_pair(cli, report, before, after, scope, error)))
            return false;
    }
    if (report->sections->len == 0)
        return lnt_fail(error,
                        "'%s' and '%s' have no machine in common" LNT_HINT
                        "to compare stored runs of two machines, write each as MACHINE@REV",
                        old.text, new.text);
    return lnt_cli_present(cli, report, error);
}

static const LntOption options[] = {
    {"test", "TEST", "only this name, part of one, or pattern; may be repeated", .texts = &tests},
    {"metric", "NAME", "only this metric; may be repeated", .texts = &metrics},
    {0},
};

const LntCommand lnt_command_compare = {
    .name = "compare",
    .arguments = "OLD NEW",
    .summary = "compare two files or stored revisions, test by test",
    .description =
        "Gives, for every series, the medians, the change with its interval, and the\n"
        "Mann-Whitney p corrected for the number of tests. OLD and NEW are files, folders\n"
        "of repeats, stored revisions, MACHINE@REV, or MACHINE@ for its newest run. Two\n"
        "files need no store; where the store knows the machine, the noise of its\n"
        "history is used.",
    .examples = "# before and after a patch\n"
                "lnt-analyze compare before.json after.json\n"
                "# two stored runs\n"
                "lnt-analyze compare 1040 1041\n"
                "# how two machines compare tonight, in one metric\n"
                "lnt-analyze compare gcc@ clang@ --metric execution_time\n"
                "# a comment for a pull request, and exit 1 if anything regressed\n"
                "lnt-analyze compare main.json pr.json --format markdown --check\n",
    .shared = LNT_TAKES_MACHINE | LNT_TAKES_FILES | LNT_TAKES_CHECK | LNT_TAKES_ALL,
    .formats = LNT_ALL_FORMATS,
    .options = options,
    .run = run,
};
