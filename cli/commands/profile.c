#include "profile/profile.h"
#include "cli/cli.h"
#include "engine/blame.h"
#include "ingest/ingest.h"
#include "model/parallel.h"
#include "report/phrase.h"
#include "report/profile/write.h"
#include "store/store.h"

static char *test, *event;
static char **functions;
static gboolean absolute, relative, instructions;

typedef struct {
    const char *path;
    LntProfile *profile;
    GError *error;
} Job;

static void read_files(gpointer data, size_t first, size_t end)
{
    Job *jobs = data;
    for (Job *job = jobs + first; job < jobs + end; job++) {
        job->profile = lnt_profile_read(job->path, &job->error);
        if (job->profile)
            lnt_profile_stacks(job->profile);
    }
}

static void note_left_out(const char *path, const char *message)
{
    lnt_cli_note("note: %s: %s", path, message);
}

/* The LntAttachment of --test, or without it of all tests, in any run. */
static GPtrArray *find_attachments(const GPtrArray *histories)
{
    GPtrArray *found = g_ptr_array_new();
    LNT_FOR_EACH_POINTER (const LntHistory, history, histories) {
        for (LntPosition position = 0; position < history->runs->len; position++) {
            const GPtrArray *all = lnt_history_run(history, position)->profiles;
            for (guint i = 0; all && i < all->len; i++) {
                if (!test || g_str_equal(((const LntAttachment *)all->pdata[i])->test, test))
                    g_ptr_array_add(found, all->pdata[i]);
            }
        }
    }
    return found;
}

/* `refusal` says why the file is no profile, and stands if it is no report either. */
static LntProfile *read_embedded(const char *path, const GError *refusal, GError **error)
{
    const char *const paths[] = {path, NULL};
    LntIngestOptions how = {
        .fallback_machine = LNT_DEFAULT_MACHINE, .now = LNT_NO_TIME, .note = note_left_out};
    g_autoptr(GPtrArray) histories = lnt_ingest(paths, &how, NULL);
    if (!histories)
        return lnt_fail_null(error, "%s", refusal->message);
    g_autoptr(GPtrArray) found = find_attachments(histories);
    if (found->len == 0 && test)
        return lnt_fail_null(error, "'%s' holds no profile of test '%s'", path, test);
    if (found->len == 0)
        return lnt_fail_null(error, "'%s' holds results, but no profile", path);
    const LntAttachment *first = found->pdata[0];
    if (found->len > 1)
        return lnt_fail_null(error, "'%s' holds %u profiles" LNT_HINT "pick one, as in --test '%s'",
                             path, found->len, first->test);
    g_autofree char *label = g_strdup_printf("%s in %s", first->test, path);
    return lnt_profile_from_bytes(first->bytes, label, error);
}

static LntProfile *read_stored(LntCli *cli, const char *name, GError **error)
{
    if (!test)
        return lnt_fail_null(
            error, "there is no file '%s'" LNT_HINT "for a stored revision, add --test NAME", name);
    LntSource source = lnt_cli_source(cli, NULL);
    source.revision = name;
    g_autoptr(LntHistory) history = lnt_cli_open(cli, LNT_ACCESS_READ, error)
                                        ? lnt_engine_one_history(cli->engine, &source, error)
                                        : NULL;
    LntPosition position = history ? lnt_history_resolve(history, name, error) : LNT_NO_POSITION;
    if (position == LNT_NO_POSITION)
        return NULL;
    const char *revision = lnt_history_revision(history, position);
    g_autoptr(GError) cause = NULL;
    LntProfile *profile = lnt_engine_profile(cli->engine, history, revision,
                                             lnt_triage_current_name(history, test), &cause);
    if (cause)
        return lnt_fail_null(error, "%s", cause->message);
    return profile ? profile
                   : lnt_fail_null(error,
                                   "test '%s' has no profile at revision '%s'" LNT_HINT
                                   "'lnt-analyze profile add' attaches one",
                                   test, revision);
}

static LntProfile *finish(LntCli *cli, const Job *job, GError **error)
{
    if (!g_file_test(job->path, G_FILE_TEST_EXISTS))
        return read_stored(cli, job->path, error);
    if (job->error->domain == LNT_NOT_A_PROFILE)
        return read_embedded(job->path, job->error, error);
    return lnt_fail_null(error, "%s", job->error->message);
}

/* Each of the first two arguments is a profile, a report with profiles in it, or a stored revision.
 * --test picks among a report's or a run's profiles. The caller frees `profiles`, also after a
 * failure. */
static bool read_profiles(LntCli *cli, LntProfile *profiles[LNT_SIDES], GError **error)
{
    /* Nearly all of the time goes to perf and the debug information, so the two run at once. */
    Job jobs[LNT_SIDES] = {{.path = cli->args[LNT_OLD]}, {.path = cli->args[LNT_NEW]}};
    lnt_parallel_tasks(LNT_SIDES, read_files, jobs);

    bool done = true;
    for (int side = 0; side < LNT_SIDES; side++) {
        profiles[side] = jobs[side].profile;
        if (done && !profiles[side])
            done = (profiles[side] = finish(cli, &jobs[side], error));
        g_clear_error(&jobs[side].error);
    }
    return done;
}

static void print_notes(const GPtrArray *notes)
{
    LNT_FOR_EACH_POINTER (const char, note, notes)
        lnt_cli_note("note: %s", note);
}

static bool compare(LntCli *cli, LntProfile *old, LntProfile *new, GError **error)
{
    LntDiffOptions shown = {relative ? LNT_RELATIVE : LNT_ABSOLUTE, instructions, .all = cli->all};
    LntFormat format = cli->out.format;
    LntDiffRequest request = {(const char *const *)functions, event, .scale = shown.scale,
                              .n_details = format == LNT_FORMAT_HTML ? LNT_FUNCTIONS_ON_A_PAGE : 1};
    g_autoptr(LntDiff) diff = lnt_diff_new_with_code(old, new, request, error);
    if (!diff)
        return false;
    print_notes(diff->notes);
    if (format == LNT_FORMAT_HTML)
        lnt_diff_write_html(diff, &shown, &cli->out);
    else if (format == LNT_FORMAT_JSON)
        lnt_diff_write_json(diff, &shown, &cli->out);
    else
        lnt_diff_write_text(diff, &shown, &cli->out);
    return true;
}

static bool run_diff(LntCli *cli, GError **error)
{
    if (absolute && relative)
        return lnt_fail(error, "give --absolute or --relative, not both");
    LntProfile *profiles[LNT_SIDES];
    bool done = read_profiles(cli, profiles, error) &&
                compare(cli, profiles[LNT_OLD], profiles[LNT_NEW], error);
    lnt_profile_free(profiles[LNT_OLD]);
    lnt_profile_free(profiles[LNT_NEW]);
    return done;
}

static const LntOption diff_options[] = {
    {"function", "NAME", "show its lines and code; OLD=NEW pairs two names; may be repeated",
     .texts = &functions},
    {"instructions", NULL, "show the assembly, with each instruction's count",
     .flag = &instructions},
    {"absolute", NULL, "compare counts (the default)", .flag = &absolute},
    {"relative", NULL, "compare shares, for runs of different lengths", .flag = &relative},
    {"event", "NAME", "only this event", .text = &event},
    {"test", "NAME", "whose profiles, in reports or stored runs", .text = &test},
    {0},
};

const LntCommand lnt_command_profile_diff = {
    .name = "profile diff",
    .arguments = "OLD NEW",
    .summary = "show where two profiles differ",
    .description = "Ranks functions by how much of the difference they explain, with the error,\n"
                   "and shows their code side by side. With debug information it names inlined\n"
                   "functions, source lines and loops, and with call chains the callers. OLD and\n"
                   "NEW are perf.data files, the text of 'perf script', files of callgrind or\n"
                   "cachegrind, folders of such recordings, .lntprof files of version 2, LNT\n"
                   "reports that hold such profiles, or stored revisions.",
    .examples = "# which functions got slower\n"
                "lnt-analyze profile diff before.data after.data\n"
                "# the code of one that was renamed\n"
                "lnt-analyze profile diff before.data after.data --function scan=scan_avx2\n"
                "# a page from two stored profiles\n"
                "lnt-analyze profile diff 1040 1041 --test sort/large --output sort.html\n",
    .shared = LNT_TAKES_MACHINE | LNT_TAKES_ALL,
    .formats = LNT_FORMAT_BIT(LNT_FORMAT_TEXT) | LNT_FORMAT_BIT(LNT_FORMAT_JSON) |
               LNT_FORMAT_BIT(LNT_FORMAT_HTML),
    .options = diff_options,
    .run = run_diff,
};

static bool check_test(const LntHistory *history, LntPosition position, const char *name,
                       GError **error)
{
    g_autoptr(LntResults) results = lnt_history_load(history, position, error);
    LntId id = lnt_catalog_find_test(history->catalog, name);
    if (!results || (id != LNT_NO_ID && lnt_results_outcome(results, id)))
        return results;
    return lnt_fail(error, "the run at '%s' on '%s' has no test '%s'" LNT_HINT "import it first",
                    lnt_history_revision(history, position), history->machine, name);
}

static bool run_add(LntCli *cli, GError **error)
{
    if (!test)
        return lnt_fail(error, "'profile add' needs --test NAME");
    g_autoptr(LntHistory) history = lnt_cli_one_history(cli, LNT_ACCESS_WRITE, error);
    if (!history)
        return false;
    LntPosition position = lnt_history_resolve(history, cli->revision, NULL);
    const char *name = lnt_triage_current_name(history, test);
    if (!check_test(history, position, name, error))
        return false;
    g_autoptr(LntProfile) profile = lnt_profile_read(cli->args[0], error);
    if (!profile || !lnt_profile_capture_code(profile, error))
        return false;
    print_notes(profile->notes);

    const char *revision = lnt_history_revision(history, position);
    g_autoptr(GBytes) bytes = lnt_profile_pack(profile);
    if (!lnt_store_add_profile(cli->engine->store, history->machine, revision, name, bytes, error))
        return false;
    guint with_code = 0;
    LNT_FOR_EACH_POINTER (const LntFunction, function, profile->functions)
        with_code += function->code->len > 0;
    g_autofree char *count = lnt_phrase_count(profile->functions->len, "function", "functions");
    lnt_output_line(&cli->out, LNT_STYLE_PLAIN,
                    "added a profile of %s at %s on %s: %s, %u with code", name, revision,
                    history->machine, count, with_code);
    return true;
}

static const LntOption add_options[] = {
    {"test", "NAME", "the test that was profiled", .text = &test},
    {0},
};

const LntCommand lnt_command_profile_add = {
    .name = "profile add",
    .arguments = "FILE",
    .summary = "attach a profile to a stored run and test",
    .description =
        "Stores the counts of every function and the code of the busy ones, so that the\n"
        "profile outlives its binary. It replaces any that the test has in that run. A\n"
        "regression with a profile on both sides names its functions in the report.",
    .examples = "# after importing tonight's results\n"
                "lnt-analyze profile add perf.data --test sort/large\n"
                "# for an earlier run\n"
                "lnt-analyze profile add old.data --test sort/large --revision 1040\n",
    .shared = LNT_TAKES_MACHINE | LNT_TAKES_REVISION,
    .options = add_options,
    .run = run_add,
};
