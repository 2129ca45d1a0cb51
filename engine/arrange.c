#include "engine/arrange.h"

#include <string.h>

#include "model/branches.h"
#include "model/order.h"
#include "model/revision.h"
#include "os/git.h"

/* Whether any name is more than digits, and so may be a hash or a tag. */
static bool has_words(const GPtrArray *names)
{
    LNT_FOR_EACH_POINTER (const char, name, names) {
        if (name && name[strspn(name, G_CSET_DIGITS)])
            return true;
    }
    return false;
}

bool lnt_engine_find_commits(const LntEngine *engine, const GPtrArray *names, bool are_stored,
                             GPtrArray **commits, GError **error)
{
    const char *repository = engine->settings->repository;
    *commits = NULL;
    if (!repository || !has_words(names))
        return true;
    /* Versions such as v1.2 may be tags, but they have an order without git too. */
    g_autoptr(GPtrArray) numbers = lnt_revisions_numbers(names);
    *commits = lnt_git_find_commits(repository, names,
                                    are_stored ? LNT_GIT_LASTING_NAMES : LNT_GIT_ALL_NAMES,
                                    numbers ? NULL : error);
    return *commits || numbers;
}

static void mark_dropped(LntHistory *history, const GPtrArray *triage)
{
    LNT_FOR_EACH_POINTER (const LntTriage, decision, triage) {
        LntPosition position = lnt_history_find(history, decision->revision);
        if (decision->kind == LNT_TRIAGE_DROP && position != LNT_NO_POSITION &&
            lnt_triage_applies(decision, history->machine))
            lnt_history_run(history, position)->dropped = true;
    }
}

static char *find_commit(const char *repository, const char *name)
{
    return lnt_git_find_commit(repository, name, NULL);
}

static bool follow_repository(const LntEngine *engine, LntHistory *history, LntTrialPlace *trial,
                              GError **error)
{
    const LntSettings *settings = engine->settings;
    g_autoptr(GPtrArray) commits = g_ptr_array_new();
    LNT_FOR_EACH_POINTER (const LntRun, run, history->runs) {
        if (run->commit)
            g_ptr_array_add(commits, run->commit);
    }
    if (commits->len == 0 && history->order == LNT_ORDER_NUMBER)
        return true;
    if (trial && trial->commit)
        g_ptr_array_add(commits, (char *)trial->commit);
    g_autoptr(LntCommitGraph) graph =
        lnt_git_read_graph(settings->repository, commits, settings->branch, error);
    if (!graph || !lnt_history_follow_ancestry(history, graph, trial, error))
        return false;
    history->repository = settings->repository;
    history->find_commit = find_commit;
    if (graph->is_shallow && history->n_unplaced > 0 && history->runs->len > 1)
        engine->note("note: '%s' is a shallow clone, which cannot place %u of the runs of '%s'; "
                     "'git fetch --unshallow' gets the missing commits",
                     settings->repository, history->n_unplaced, history->machine);
    return true;
}

bool lnt_engine_arrange(const LntEngine *engine, LntHistory *history, const GPtrArray *triage,
                        LntTrialPlace *trial, GError **error)
{
    g_autoptr(GPtrArray) names = lnt_history_names(history);
    g_autoptr(GPtrArray) commits = NULL;
    bool arranged = lnt_engine_find_commits(engine, names, history->load, &commits, error);
    lnt_history_join_spellings(history, commits);
    lnt_history_remove_replaced(history);
    if (triage) {
        mark_dropped(history, triage);
        lnt_history_remove_spoiled_reruns(history);
    }
    lnt_history_sort(history);
    if (!arranged || (commits && !follow_repository(engine, history, trial, error))) {
        g_prefix_error(error,
                       "cannot order revisions by repository '%s': ", engine->settings->repository);
        return false;
    }
    if (history->order != LNT_ORDER_ANCESTRY)
        lnt_history_follow_branches(history, engine->settings->branch);
    lnt_history_set_stray_aside(history);
    return true;
}
