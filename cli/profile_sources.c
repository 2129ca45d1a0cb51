#include "cli/profile_sources.h"

#include "cli/open.h"
#include "engine/blame.h"
#include "ingest/ingest.h"
#include "profile/profile.h"

typedef struct {
    const char *path;
    LntProfile *profile;
    GError *error;
} Job;

static gpointer read_file(gpointer data)
{
    Job *job = data;
    job->profile = lnt_profile_read(job->path, &job->error);
    return NULL;
}

static void note_left_out(const char *path, const char *message)
{
    lnt_cli_note("note: %s: %s", path, message);
}

/* The LntAttachment of the test, or of all tests, in any run. */
static GPtrArray *find_attachments(const GPtrArray *histories, const char *test)
{
    GPtrArray *found = g_ptr_array_new();
    for (guint h = 0; h < histories->len; h++) {
        const LntHistory *history = histories->pdata[h];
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
static LntProfile *read_embedded(const char *path, const char *test, const GError *refusal,
                                 GError **error)
{
    const char *const paths[] = {path, NULL};
    LntIngestOptions options = {
        .fallback_machine = LNT_DEFAULT_MACHINE, .now = LNT_NO_TIME, .note = note_left_out};
    g_autoptr(GPtrArray) histories = lnt_ingest(paths, &options, NULL);
    if (!histories)
        return lnt_fail_null(error, "%s", refusal->message);
    g_autoptr(GPtrArray) found = find_attachments(histories, test);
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

static LntProfile *read_stored(const LntCli *cli, const char *name, const char *test,
                               GError **error)
{
    if (!test)
        return lnt_fail_null(
            error, "there is no file '%s'" LNT_HINT "for a stored revision, add --test NAME", name);
    g_autoptr(LntEngine) engine = lnt_cli_open(cli, LNT_ACCESS_READ, error);
    LntSource source = lnt_cli_source(cli, NULL);
    g_autoptr(LntHistory) history = engine ? lnt_engine_one_history(engine, &source, error) : NULL;
    LntPosition position = history ? lnt_history_resolve(history, name, error) : LNT_NO_POSITION;
    if (position == LNT_NO_POSITION)
        return NULL;
    const char *revision = lnt_history_revision(history, position);
    g_autoptr(GError) cause = NULL;
    LntProfile *profile = lnt_engine_profile(engine, history, revision,
                                             lnt_triage_current_name(history, test), &cause);
    if (cause)
        return lnt_fail_null(error, "%s", cause->message);
    return profile ? profile
                   : lnt_fail_null(error,
                                   "test '%s' has no profile at revision '%s'" LNT_HINT
                                   "'lnt-analyze profile add' attaches one",
                                   test, revision);
}

static LntProfile *finish(const LntCli *cli, const Job *job, const char *test, GError **error)
{
    if (!g_file_test(job->path, G_FILE_TEST_EXISTS))
        return read_stored(cli, job->path, test, error);
    if (job->error->domain == LNT_NOT_A_PROFILE)
        return read_embedded(job->path, test, job->error, error);
    return lnt_fail_null(error, "%s", job->error->message);
}

bool lnt_cli_profiles(const LntCli *cli, const char *test, LntProfile *profiles[LNT_SIDES],
                      GError **error)
{
    /* Nearly all of the time is perf's, so the two run at once. */
    Job jobs[LNT_SIDES] = {{.path = cli->args[LNT_OLD]}, {.path = cli->args[LNT_NEW]}};
    GThread *thread = g_thread_new("profile", read_file, &jobs[LNT_OLD]);
    read_file(&jobs[LNT_NEW]);
    g_thread_join(thread);

    bool done = true;
    for (int side = 0; side < LNT_SIDES; side++) {
        profiles[side] = jobs[side].profile;
        if (done && !profiles[side])
            done = (profiles[side] = finish(cli, &jobs[side], test, error));
        g_clear_error(&jobs[side].error);
    }
    return done;
}
