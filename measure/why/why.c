#include "measure/why/why.h"

#include <math.h>
#include <string.h>

#include "engine/blame.h"
#include "measure/counters/instructions.h"
#include "measure/suite/source.h"
#include "measure/why/commits.h"
#include "measure/why/record.h"

/* With fewer, a function that changed could have been missed. */
enum { ENOUGH_SAMPLES = 200 };

typedef struct {
    const LntEngine *engine;
    LntWhy *why;
    const char *revisions[LNT_SIDES];
    double slowdown;
    bool could_be_layout; /* the test only computes, and none of its inputs has changed */
} Inquiry;

static G_GNUC_PRINTF(2, 3) void note(LntWhy *why, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(why->notes, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

/* Takes over `cause`. It becomes a note after `lead`, unless measuring must stop. */
static bool note_or_stop(LntWhy *why, const char *lead, GError *cause, GError **error)
{
    if (cause->domain == LNT_MEASURE_ERROR && lnt_measure_must_stop(cause)) {
        g_propagate_error(error, cause);
        return false;
    }
    g_autofree char *reason = lnt_measure_describe(cause->message);
    note(why, "%s: %s.", lead, reason);
    g_error_free(cause);
    return true;
}

static void find_functions(const Inquiry *inquiry, const char *const folders[LNT_SIDES],
                           double slowdown)
{
    LntWhy *why = inquiry->why;
    g_autoptr(GArray) patch =
        lnt_commits_patch(inquiry->engine->settings->repository, inquiry->revisions[LNT_OLD],
                          inquiry->revisions[LNT_NEW]);
    LntBlame *blame =
        lnt_guilt_find(&(LntSuspects){{why->profiles[LNT_OLD], why->profiles[LNT_NEW]},
                                      {folders[LNT_OLD], folders[LNT_NEW]},
                                      patch,
                                      slowdown});
    why->blame = blame;
    const LntGuilt *first = blame->functions->len ? (LntGuilt *)blame->functions->data : NULL;
    if (first && !first->file)
        note(why,
             "%s has no debug information, so no line or inlined function is named: build with -g.",
             first->name);
    if (!blame->has_call_chains)
        note(
            why,
            "There are no call chains, so a function may stand for the caller that calls it more.");
    if (blame->n_samples < ENOUGH_SAMPLES)
        note(why, "The test spends so little time on the CPU that there are only %.0f samples.",
             blame->n_samples);
    else if (blame->functions->len == 0)
        note(why, "No function grew by more than its error.");
}

static bool count_instructions(LntWhy *why, const LntRunnable sides[LNT_SIDES], LntBudget *budget,
                               GError **error)
{
    double counts[LNT_SIDES];
    GError *cause = NULL;
    for (int side = 0; side < LNT_SIDES; side++) {
        if (!lnt_count_instructions(sides[side].job, sides[side].programs, budget, &counts[side],
                                    &cause))
            return note_or_stop(why, "The instructions are not counted", cause, error);
    }
    memcpy(why->instructions, counts, sizeof counts);
    return true;
}

static void compare_footprints(Inquiry *inquiry, const LntWorkspace *workspace,
                               const LntRunnable sides[LNT_SIDES])
{
    const LntFootprint *old = lnt_workspace_footprint(workspace, sides[LNT_OLD].identity);
    const LntFootprint *new = lnt_workspace_footprint(workspace, sides[LNT_NEW].identity);
    if (!old || !new || old == new)
        return;
    g_autoptr(LntExplanation) found = lnt_explanation_new("", NULL, "");
    inquiry->could_be_layout =
        !lnt_footprints_explain(old, new, found) && !old->obstacle && !new->obstacle;
    lnt_text_replace(&inquiry->why->files, g_steal_pointer(&found->files));
    if (found->cause == LNT_CAUSE_INPUT || inquiry->why->cause == LNT_CAUSE_INPUT)
        inquiry->why->cause = found->cause;
}

static bool is_hot_code_changed(const LntWhy *why)
{
    return why->blame && why->blame->is_hot_code_changed;
}

static bool examine(Inquiry *inquiry, LntWorkspace *workspace, const LntRunnable sides[LNT_SIDES],
                    GError **error)
{
    LntWhy *why = inquiry->why;
    if (sides[LNT_OLD].identity &&
        g_strcmp0(sides[LNT_OLD].identity, sides[LNT_NEW].identity) == 0) {
        note(why,
             "Today both revisions run and read the same files, so there is nothing to compare.");
        return true;
    }
    compare_footprints(inquiry, workspace, sides);
    inquiry->engine->note("%s: profiling %s at %.12s and before it", why->machine, why->entry.test,
                          inquiry->revisions[LNT_NEW]);
    double seconds = 0;
    if (!lnt_record_builds(sides, inquiry->slowdown, workspace->budget, why->profiles, &seconds,
                           why->notes, error))
        return false;
    /* The time of a test that waits, or uses threads, need not grow as its CPU time does. */
    bool is_cpu_time =
        sides[LNT_NEW].job->prints || !(sides[LNT_OLD].obstacle || sides[LNT_NEW].obstacle);
    if (why->profiles[LNT_NEW])
        find_functions(inquiry,
                       (const char *[]){sides[LNT_OLD].job->checkout, sides[LNT_NEW].job->checkout},
                       is_cpu_time ? inquiry->slowdown : NAN);
    /* A harness that names its tests repeats each for as long as it sees fit, and the count of a
     * command that hardly runs is that of its start. */
    bool has_fixed_work = sides[LNT_NEW].takes_nameless && seconds >= LNT_SHORTEST_PROFILED_SECONDS;
    /* valgrind takes twenty times as long as the test. Where hot code has changed, the commit is to
     * blame whatever the count would be. */
    return !has_fixed_work || why->cause == LNT_CAUSE_INPUT || is_hot_code_changed(why) ||
           count_instructions(why, sides, workspace->budget, error);
}

static bool examine_builds(Inquiry *inquiry, LntWorkspace *workspace, GError **error)
{
    g_autoptr(LntSampler) sampler = lnt_sampler_of_workspace(workspace);
    LntRunnable sides[LNT_SIDES] = {0};
    GError *cause = NULL;
    for (int side = 0; !cause && side < LNT_SIDES; side++)
        sampler->resolve(
            sampler, &(LntSubject){inquiry->why->entry.test, inquiry->revisions[side], NULL, NULL},
            &sides[side], &cause);
    bool done = cause ? note_or_stop(inquiry->why, "The builds cannot be profiled", cause, error)
                      : examine(inquiry, workspace, sides, error);
    for (int side = 0; side < LNT_SIDES; side++)
        lnt_runnable_clear(&sides[side]);
    return done;
}

static bool examine_stored(const Inquiry *inquiry, const LntHistory *history, GError **error)
{
    LntWhy *why = inquiry->why;
    g_autoptr(GError) cause = NULL;
    for (int side = 0; !cause && side < LNT_SIDES; side++)
        why->profiles[side] = lnt_engine_profile(inquiry->engine, history, inquiry->revisions[side],
                                                 why->entry.test, &cause);
    if (why->profiles[LNT_OLD] && why->profiles[LNT_NEW]) {
        find_functions(inquiry, (const char *[LNT_SIDES]){0}, inquiry->slowdown);
        return true;
    }
    for (int side = 0; side < LNT_SIDES; side++)
        g_clear_pointer(&why->profiles[side], lnt_profile_free);
    if (cause)
        return note_or_stop(why, "A stored profile cannot be read", g_steal_pointer(&cause), error);
    note(
        why,
        "To name a function, describe the benchmark in lnt-analyze.ini, or store a profile of both "
        "runs with 'profile add'.");
    return true;
}

static LntCause cause_of(const Inquiry *inquiry)
{
    const LntWhy *why = inquiry->why;
    const LntBlame *blame = why->blame;
    if (why->cause == LNT_CAUSE_INPUT || why->cause == LNT_CAUSE_MACHINE)
        return why->cause;
    LntCause by_count =
        lnt_cause_of_work(why->instructions[LNT_NEW] / why->instructions[LNT_OLD] - 1, 0);
    by_count = by_count == LNT_CAUSE_UNKNOWN ? why->cause : by_count;
    if (by_count == LNT_CAUSE_UNKNOWN)
        return is_hot_code_changed(why) ? LNT_CAUSE_MORE_WORK : LNT_CAUSE_UNKNOWN;
    /* Even a caller that takes no time must be the same, since it may pass other arguments. */
    bool is_same_code = blame && blame->recompiled->len == 0 && blame->n_compared > 0 &&
                        blame->has_same_data && !(blame->n_samples < ENOUGH_SAMPLES);
    return by_count == LNT_CAUSE_SAME_WORK && is_same_code && inquiry->could_be_layout
               ? LNT_CAUSE_LAYOUT
               : by_count;
}

/* A stored profile has the paths of the machine that recorded it, which end in those of the patch.
 */
static void use_paths_of_patch(GArray *functions, const GArray *patch)
{
    LNT_FOR_EACH (LntGuilt, guilt, functions) {
        LNT_FOR_EACH (const LntFilePatch, file, patch) {
            g_autofree char *end = g_strconcat("/", file->paths[LNT_NEW], NULL);
            if (guilt->file && g_path_is_absolute(guilt->file) &&
                g_str_has_suffix(guilt->file, end))
                lnt_text_replace(&guilt->file, g_strdup(file->paths[LNT_NEW]));
        }
    }
}

static void follow_lines(GArray *functions, const GArray *patch)
{
    LNT_FOR_EACH (LntGuilt, guilt, functions) {
        const LntFilePatch *file = lnt_patch_find(patch, LNT_OLD, guilt->file);
        if (!file || !file->paths[LNT_NEW])
            continue;
        guint *lines[] = {&guilt->line, &guilt->first_line, &guilt->last_line};
        for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
            *lines[i] = *lines[i] ? lnt_patch_follow(file, LNT_OLD, *lines[i]) : 0;
        lnt_text_replace(&guilt->file, g_strdup(file->paths[LNT_NEW]));
    }
}

static void rank_commits(const Inquiry *inquiry, const char *bad, const char *culprit)
{
    LntWhy *why = inquiry->why;
    const char *repository = inquiry->engine->settings->repository;
    GArray *functions = why->blame ? why->blame->functions : NULL;
    g_autoptr(GArray) whole =
        functions ? lnt_commits_patch(repository, why->entry.last_good, bad) : NULL;
    g_autoptr(GArray) later =
        whole ? lnt_commits_patch(repository, inquiry->revisions[LNT_NEW], bad) : NULL;
    if (later) {
        use_paths_of_patch(functions, whole);
        follow_lines(functions, later);
    }
    GError *cause = NULL;
    if (repository)
        why->commits =
            lnt_commits_rank(repository, why->entry.last_good, bad, functions, culprit, &cause);
    if (cause)
        note_or_stop(why, "The commits are not listed", cause, NULL);
    else if (!repository)
        note(why, "To list the commits, give their git repository with --repo.");
    why->commits = why->commits ? why->commits : lnt_array_new(LntSuspectCommit);
}

LntWhy *lnt_why(const LntEngine *engine, const LntHistory *history, const LntEntry *entry,
                const char *culprit, LntWorkspace *workspace, GError **error)
{
    g_autoptr(LntWhy) why = g_new(LntWhy, 1);
    *why = (LntWhy){.entry = *entry,
                    .machine = history->machine,
                    .cause = lnt_entry_cause(entry),
                    .files = g_strdup(entry->explanation ? entry->explanation->files : NULL),
                    .instructions = {NAN, NAN},
                    .notes = g_ptr_array_new_with_free_func(g_free)};
    const char *bad = lnt_entry_bad_end(entry);
    g_autofree char *parent = culprit && workspace ? g_strconcat(culprit, "^", NULL) : NULL;
    Inquiry inquiry = {.engine = engine,
                       .why = why,
                       .revisions = {parent ? parent : entry->last_good, parent ? culprit : bad},
                       .slowdown = lnt_slowdown(&entry->finding.figures, &entry->traits)};
    if (!(workspace ? examine_builds(&inquiry, workspace, error)
                    : examine_stored(&inquiry, history, error)))
        return NULL;
    why->cause = cause_of(&inquiry);
    if (why->cause == LNT_CAUSE_UNKNOWN && !workspace)
        note(why, "The cause is not known, since the runs have no count of instructions.");
    rank_commits(&inquiry, bad, culprit);
    return g_steal_pointer(&why);
}

void lnt_why_free(LntWhy *why)
{
    if (!why)
        return;
    lnt_guilt_free(why->blame);
    for (int side = 0; side < LNT_SIDES; side++)
        lnt_profile_free(why->profiles[side]);
    if (why->commits)
        g_array_unref(why->commits);
    g_ptr_array_unref(why->notes);
    g_free(why->files);
    g_free(why);
}

const char *lnt_why_likeliest(const LntWhy *why)
{
    const LntSuspectCommit *first =
        why->commits->len ? &g_array_index(why->commits, LntSuspectCommit, 0) : NULL;
    return first && first->score >= LNT_LIKELY_SCORE ? first->revision : NULL;
}

void lnt_why_explain(const LntWhy *why, LntExplanation *explanation)
{
    static const LntGuilt none;
    bool has_first = why->blame && why->blame->functions->len > 0;
    const LntGuilt *first = has_first ? &g_array_index(why->blame->functions, LntGuilt, 0) : &none;
    /* Where the code is not to blame, naming the function that took the time would mislead. So
     * would naming an edited caller of that function, if no more work is done. */
    if (why->cause == LNT_CAUSE_INPUT || why->cause == LNT_CAUSE_LAYOUT ||
        (why->cause == LNT_CAUSE_SAME_WORK && first->callee))
        first = &none;
    explanation->cause = why->cause;
    lnt_text_replace(&explanation->function, g_strdup(first->name));
    lnt_text_replace(&explanation->file, g_strdup(first->file));
    explanation->line = first->line;
}

void lnt_why_guide(const LntWhy *why, LntBuilds *builds)
{
    const char *likeliest = lnt_why_likeliest(why);
    for (guint i = 1; likeliest && i < builds->count; i++)
        builds->likeliest = g_str_equal(builds->at[i].revision, likeliest) ? i : builds->likeliest;
}
