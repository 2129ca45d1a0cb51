#include "measure/why/record.h"

#include <math.h>

#include "measure/placement.h"
#include "measure/valgrind.h"
#include "os/folder.h"
#include "profile/merge.h"

/* Three executions are the fewest whose spread says anything. */
enum { FEWEST_EXECUTIONS = 3, MOST_EXECUTIONS = 12 };

/* Each sample holds 8 kB of the stack, and a higher rate makes perf lose some. */
static const double LOWEST_RATE = 99, HIGHEST_RATE = 5000;
static const double FEWEST_SAMPLES = 400, MOST_SAMPLES = 10000;

typedef struct {
    const LntRunnable *sides;
    LntBudget *budget;
    const char *path; /* for a recording */
    double slowdown, seconds;
    LntProfile **profiles; /* the result, for each side */
} Recorder;

static const char *const LABELS[LNT_SIDES] = {"old", "new"};

static bool is_installed(const char *program, const char *package, GError **error)
{
    g_autofree char *path = g_find_program_in_path(program);
    return path || lnt_measure_fail(error, LNT_MEASURE_FAILED,
                                    "it is not installed, and is in Debian's package %s", package);
}

/* Old, new, new, old: that cancels a steady drift. */
static int side_of_turn(guint turn)
{
    return (int)((turn + 1) / 2 % 2);
}

static void append_quoted(GString *script, const char *before, const char *text)
{
    g_autofree char *quoted = g_shell_quote(text);
    g_string_append_printf(script, "%s%s", before, quoted);
}

/* Defines a shell function that runs the job in a process of its own. The shell has the environment
 * `given`. */
static void append_function(GString *script, const char *name, const LntJob *job, GStrv given)
{
    g_string_append_printf(script, "%s() (", name);
    append_quoted(script, "cd ", job->folder ? job->folder : ".");
    for (char **variable = job->environment; variable && *variable; variable++) {
        if (!given || !g_strv_contains((const char *const *)given, *variable))
            append_quoted(script, " && export ", *variable);
    }
    g_string_append(script, " && exec");
    for (char **word = job->words; *word; word++)
        append_quoted(script, " ", *word);
    g_string_append(script, ")\n");
}

/* perf takes longer to start, and to load the symbols of a large program, than many a test takes to
 * run. So one shell runs all the turns, under one perf. */
static LntJob *job_of_turns(const Recorder *recorder, guint n_turns)
{
    const LntJob *new = lnt_runnable_job(&recorder->sides[LNT_NEW]);
    g_autoptr(GString) script = g_string_new("set -e\n");
    for (int side = 0; side < LNT_SIDES; side++)
        append_function(script, LABELS[side], lnt_runnable_job(&recorder->sides[side]),
                        new->environment);
    for (guint turn = 0; turn < n_turns; turn++)
        g_string_append_printf(script, "%s\n", LABELS[side_of_turn(turn)]);
    LntJob *job = lnt_job_new(g_strdupv((char *[]){"sh", "-c", script->str, NULL}));
    job->name = lnt_job_describe(new);
    job->environment = g_strdupv(new->environment);
    job->checkout = g_strdup(new->checkout);
    job->timeout_seconds = n_turns * lnt_job_time_limit(new, recorder->budget);
    return job;
}

static bool read_turns(const Recorder *recorder, guint n_turns, GError **error)
{
    g_autoptr(GPtrArray) turns = lnt_profile_read_children(recorder->path, error);
    if (!turns)
        return false;
    if (turns->len != n_turns)
        return lnt_fail(error, "it recorded %u of %u executions", turns->len, n_turns);
    for (int side = 0; side < LNT_SIDES; side++) {
        g_autoptr(GPtrArray) own = g_ptr_array_new();
        for (guint turn = 0; turn < n_turns; turn++) {
            if (side_of_turn(turn) == side)
                g_ptr_array_add(own, turns->pdata[turn]);
        }
        if (!(recorder->profiles[side] = lnt_recordings_merge(own, LABELS[side], error)))
            return false;
    }
    return true;
}

static bool record_with_perf(const Recorder *recorder, GError **error)
{
    /* A share of the samples is known to about the root of their number. */
    double wanted = CLAMP(16 / pow(recorder->slowdown, 2), FEWEST_SAMPLES, MOST_SAMPLES);
    double count = CLAMP(ceil(wanted / (HIGHEST_RATE * recorder->seconds)), FEWEST_EXECUTIONS,
                         MOST_EXECUTIONS);
    g_autofree char *rate = g_strdup_printf(
        "--freq=%.0f", CLAMP(wanted / (count * recorder->seconds), LOWEST_RATE, HIGHEST_RATE));
    if (!is_installed("perf", "linux-perf", error))
        return false;
    for (const LntRunnable *side = recorder->sides; side < recorder->sides + LNT_SIDES; side++)
        lnt_placement_renew(side->programs, side->job->checkout);
    const char *const perf[] = {"perf",
                                "record",
                                "--quiet",
                                "--no-buildid-cache",
                                "--no-bpf-event",
                                "--event=cpu-clock",
                                rate,
                                "--call-graph=dwarf",
                                "--output",
                                recorder->path,
                                "--",
                                NULL};
    guint n_turns = (guint)count * LNT_SIDES;
    g_autoptr(LntJob) job = job_of_turns(recorder, n_turns);
    g_auto(LntExecution) execution = lnt_job_run(job, perf, recorder->budget);
    return lnt_execution_check(&execution, error) && read_turns(recorder, n_turns, error);
}

static bool record_with_callgrind(const Recorder *recorder, GError **error)
{
    if (!is_installed("valgrind", "valgrind", error))
        return false;
    g_autofree char *output = lnt_valgrind_path_option("--callgrind-out-file", recorder->path);
    const char *const options[] = {"--tool=callgrind", "--dump-instr=yes", output, NULL};
    for (int side = 0; side < LNT_SIDES; side++) {
        g_auto(LntExecution) execution =
            lnt_valgrind_run(lnt_runnable_job(&recorder->sides[side]), options, recorder->budget);
        if (!lnt_execution_check(&execution, error) ||
            !(recorder->profiles[side] = lnt_profile_read_all(
                  (const char *[]){recorder->path, NULL}, LABELS[side], error)))
            return false;
    }
    return true;
}

/* Tries each tool until one works. */
static bool record(const Recorder *recorder, GPtrArray *notes, GError **error)
{
    static const char *const failures[] = {
        "perf cannot record, so callgrind counts instructions in its place",
        "Nor can callgrind, so no function is named"};
    for (int tool = 0; tool < 2; tool++) {
        g_autoptr(GError) cause = NULL;
        if ((tool == 0 ? record_with_perf : record_with_callgrind)(recorder, &cause))
            return true;
        g_clear_pointer(&recorder->profiles[LNT_OLD], lnt_profile_free);
        if (cause->domain == LNT_MEASURE_ERROR && lnt_measure_must_stop(cause)) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return false;
        }
        g_autofree char *reason = lnt_measure_describe(cause->message);
        g_ptr_array_add(notes, g_strdup_printf("%s: %s.", failures[tool], reason));
    }
    return true;
}

bool lnt_record_builds(const LntRunnable sides[LNT_SIDES], double slowdown, LntBudget *budget,
                       LntProfile *profiles[LNT_SIDES], double *seconds, GPtrArray *notes,
                       GError **error)
{
    g_auto(LntExecution) plain = lnt_job_run(lnt_runnable_job(&sides[LNT_NEW]), NULL, budget);
    *seconds = plain.result.cpu_seconds;
    if (plain.error && lnt_measure_must_stop(plain.error))
        return lnt_execution_check(&plain, error);
    if (*seconds < LNT_SHORTEST_PROFILED_SECONDS) {
        g_ptr_array_add(notes,
                        g_strdup("The test spends too little time on the CPU to be profiled."));
        return true;
    }
    g_autofree char *folder = g_dir_make_tmp("lnt-analyze-recordings-XXXXXX", error);
    if (!folder)
        return false;
    g_autofree char *path = g_build_filename(folder, "recording", NULL);
    Recorder recorder = {sides,    budget,  path, isfinite(slowdown) ? slowdown : 1,
                         *seconds, profiles};
    bool done = record(&recorder, notes, error);
    lnt_folder_remove(folder, NULL);
    return done;
}
