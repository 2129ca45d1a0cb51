#include "store/store.h"

#include <string.h>

#include "cli/cli.h"
#include "engine/triage.h"
#include "ingest/date.h"
#include "ingest/submission.h"
#include "report/decisions.h"

static struct {
    char *metric, *revision, *note, *url, *until;
} options;

static bool list(LntCli *cli, GError **error)
{
    if (!lnt_cli_open(cli, LNT_ACCESS_READ, error))
        return false;
    /* Only to refuse a machine that is not there. */
    g_autoptr(GPtrArray) named =
        cli->machine ? lnt_engine_stored(cli->engine, cli->machine, error) : g_ptr_array_new();
    if (!named)
        return false;
    g_autoptr(GPtrArray) triage = g_ptr_array_new();
    LNT_FOR_EACH_POINTER (LntTriage, one, cli->engine->triage) {
        if (!cli->machine || lnt_triage_applies(one, cli->machine))
            g_ptr_array_add(triage, one);
    }
    lnt_write_decisions(triage, cli->engine->now, &cli->out);
    return true;
}

/* A date with no time of day includes that day. */
static bool read_until(gint64 *until, GError **error)
{
    *until = lnt_date_time(options.until);
    if (options.until && *until == LNT_NO_TIME)
        return lnt_fail(
            error, "--until '%s' is not a date, or could be two" LNT_HINT "write it as 2024-03-01",
            options.until);
    if (options.until && !strchr(options.until, ':') && *until % G_TIME_SPAN_DAY == 0)
        *until += G_TIME_SPAN_DAY - G_TIME_SPAN_SECOND;
    return true;
}

static bool check_text(const LntCli *cli, GError **error)
{
    const char *const texts[] = {cli->args[0], cli->args[1], options.note, options.url};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        if (texts[i] && !g_utf8_validate(texts[i], -1, NULL))
            return lnt_fail(error, "'%s' is not UTF-8 text" LNT_HINT "set the terminal to UTF-8",
                            texts[i]);
    }
    return true;
}

/* The command's variant is the kind of the decision. */
static bool add(LntCli *cli, GError **error)
{
    LntTriageKind kind = cli->variant;
    if (!check_text(cli, error))
        return false;
    /* As an import would spell it, or the test's next results would not be found under it. */
    g_autofree char *new_name = cli->args[1] ? lnt_name_compose(cli->args[1]) : NULL;
    char *argument = (char *)cli->args[0];
    LntTriage request = {
        .kind = kind,
        .machine = cli->machine,
        .test = kind == LNT_TRIAGE_DROP ? NULL : argument,
        .metric = options.metric,
        .revision = kind == LNT_TRIAGE_DROP ? argument : options.revision,
        .new_name = new_name,
        .note = options.note,
        .url = options.url,
    };
    if (!read_until(&request.until, error) || !lnt_cli_open(cli, LNT_ACCESS_WRITE, error))
        return false;
    g_autoptr(GPtrArray) triage = lnt_triage_from_request(cli->engine, &request, error);
    if (!triage || !lnt_store_add_triage(cli->engine->store, triage, error))
        return false;
    lnt_write_decided(triage, cli->engine->now, &cli->out);
    return true;
}

/* Marks the stored triage that "7" or "7-12" means. */
static bool choose_ids(const GPtrArray *stored, const char *ids, bool *chosen, GError **error)
{
    g_auto(GStrv) ends = g_strsplit(ids, "-", 2);
    gint64 low = 0, high = 0;
    bool found = false;
    if (ends[0] && g_ascii_string_to_signed(ends[0], 10, 0, G_MAXINT64, &low, NULL) &&
        g_ascii_string_to_signed(ends[ends[1] ? 1 : 0], 10, 0, G_MAXINT64, &high, NULL)) {
        for (guint i = 0; i < stored->len; i++) {
            gint64 id = ((const LntTriage *)stored->pdata[i])->stored_id;
            if (low <= id && id <= high)
                chosen[i] = found = true;
        }
    }
    return found ||
           lnt_fail(error, "no triage has the id '%s'" LNT_HINT "'lnt-analyze triage' lists them",
                    ids);
}

static GPtrArray *choose_undone(const LntCli *cli, GError **error)
{
    const GPtrArray *stored = cli->engine->triage;
    g_autofree bool *chosen = g_new0(bool, stored->len + 1);
    for (const char *const *ids = cli->args; *ids; ids++) {
        if (!choose_ids(stored, *ids, chosen, error))
            return NULL;
    }
    GPtrArray *undone = g_ptr_array_new();
    for (guint i = 0; i < stored->len; i++) {
        if (chosen[i])
            g_ptr_array_add(undone, stored->pdata[i]);
    }
    return undone;
}

/* Removes the decisions that ids name or, for the variant LNT_TRIAGE_DROP, the drops of a run. */
static bool take_back(LntCli *cli, GError **error)
{
    if (!lnt_cli_open(cli, LNT_ACCESS_WRITE, error))
        return false;
    g_autoptr(GPtrArray) triage =
        cli->variant == LNT_TRIAGE_DROP
            ? lnt_triage_find_drops(cli->engine, cli->machine, cli->args[0], error)
            : choose_undone(cli, error);
    if (!triage || !lnt_store_remove_triage(cli->engine->store, triage, error))
        return false;
    lnt_write_undone(triage, cli->engine->now, &cli->out);
    return true;
}

#define OPTION(name, placeholder, description)                                                     \
    {                                                                                              \
        G_STRINGIFY(name), placeholder, description, .text = &options.name                         \
    }
#define METRIC OPTION(metric, "NAME", "only this metric")
#define REASONS OPTION(note, "TEXT", "why"), OPTION(url, "URL", "the bug or review that tells more")

const LntCommand lnt_command_triage_list = {
    .name = "triage list",
    .summary = "list what has been decided",
    .description = "Lists the stored triage, oldest first, with the ids that 'triage undo' takes.\n"
                   "'triage' alone does the same.\n",
    .examples = "# all decisions\n"
                "lnt-analyze triage\n",
    .shared = LNT_TAKES_MACHINE,
    .formats = LNT_TABLE_FORMATS,
    .run = list,
};

const LntCommand lnt_command_triage_accept = {
    .name = "triage accept",
    .arguments = "TEST|ID",
    .summary = "close open regressions",
    .description =
        "An accepted regression is not mailed and does not fail --check. A later one of\n"
        "the same test is reported as usual. TEST is a name, a part of one name, or a\n"
        "pattern with * and ?. ID is that of a finding or an incident, as reports show\n"
        "it, and closes only the regressions that it stands for.\n",
    .examples = "# this one is the price of a fix\n"
                "lnt-analyze triage accept Olden/bh --note 'new bounds checks'\n"
                "# all that one commit did, on every machine\n"
                "lnt-analyze triage accept i4k9x2bd\n",
    .shared = LNT_TAKES_MACHINE,
    .options =
        (const LntOption[]){
            REASONS, METRIC, OPTION(revision, "REV", "only those that began here or before"), {0}},
    .run = add,
    .variant = LNT_TRIAGE_ACCEPT,
};

const LntCommand lnt_command_triage_mute = {
    .name = "triage mute",
    .arguments = "PATTERN",
    .summary = "silence the tests that match a pattern",
    .description = "The findings of a muted test are not mailed and do not fail --check. It is\n"
                   "still analysed, so a regression that stands when the mute ends is reported\n"
                   "then. PATTERN has * and ?, or is a name, or a part of one name.\n",
    .examples = "# until the disk is replaced\n"
                "lnt-analyze triage mute 'io/*' --until 2030-03-01\n",
    .shared = LNT_TAKES_MACHINE,
    .options =
        (const LntOption[]){
            OPTION(until, "DATE", "the last day of the mute, in UTC"), REASONS, METRIC, {0}},
    .run = add,
    .variant = LNT_TRIAGE_MUTE,
};

const LntCommand lnt_command_triage_rename = {
    .name = "triage rename",
    .arguments = "OLD NEW",
    .summary = "keep a test's history under a new name",
    .description = "The results of OLD count as those of NEW, also in runs that are imported\n"
                   "later. NEW need not have been measured yet.\n",
    .examples = "# a test has moved\n"
                "lnt-analyze triage rename sort algorithms/sort\n",
    .shared = LNT_TAKES_MACHINE,
    .options = (const LntOption[]){REASONS, {0}},
    .run = add,
    .variant = LNT_TRIAGE_RENAME,
};

const LntCommand lnt_command_triage_restart = {
    .name = "triage restart",
    .arguments = "TEST",
    .summary = "start a new baseline for an edited test",
    .description = "From the newest run on, or from --revision, the test is compared with nothing\n"
                   "that came before. TEST is a name, a part of one name, or a pattern.\n",
    .examples = "# its input was doubled at 1041\n"
                "lnt-analyze triage restart sort/large --revision 1041\n",
    .shared = LNT_TAKES_MACHINE,
    .options =
        (const LntOption[]){
            OPTION(revision, "REV", "the first run of the edited test"), REASONS, METRIC, {0}},
    .run = add,
    .variant = LNT_TRIAGE_RESTART,
};

const LntCommand lnt_command_triage_drop = {
    .name = "triage drop",
    .arguments = "REV",
    .summary = "leave out a bad run",
    .description = "The run stays in the store, and is left out of every analysis until 'triage\n"
                   "restore'. So is anything else that is imported for it.\n",
    .examples = "# a backup ran at the same time\n"
                "lnt-analyze triage drop 1041 --machine x86 --note backup\n",
    .shared = LNT_TAKES_MACHINE,
    .options = (const LntOption[]){REASONS, {0}},
    .run = add,
    .variant = LNT_TRIAGE_DROP,
};

const LntCommand lnt_command_triage_restore = {
    .name = "triage restore",
    .arguments = "REV",
    .summary = "bring back a dropped run",
    .description = "Undoes 'triage drop'.\n",
    .examples = "# it was not the backup after all\n"
                "lnt-analyze triage restore 1041\n",
    .shared = LNT_TAKES_MACHINE,
    .run = take_back,
    .variant = LNT_TRIAGE_DROP,
};

const LntCommand lnt_command_triage_undo = {
    .name = "triage undo",
    .arguments = "ID...",
    .summary = "take back decisions",
    .description = "Removes stored triage: all that is named, or none. An ID is one that 'triage\n"
                   "list' shows, or a range of them.\n",
    .examples = "# one decision, and six more\n"
                "lnt-analyze triage undo 3 7-12\n",
    .run = take_back,
};
