#include "measure/job.h"

#include <math.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "model/text.h"

enum { EXIT_SKIP = 125 };

/* There is always a limit, so that a hang cannot hold up a nightly job for ever. */
static const double DEFAULT_TIMEOUT_SECONDS = 3600;

static double seconds_left(const LntBudget *budget)
{
    return budget->deadline - (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

bool lnt_budget_start(LntBudget *budget, const char *total, const char *timeout, GError **error)
{
    double seconds = INFINITY;
    *budget = (LntBudget){.began = g_get_real_time()};
    if (!lnt_duration_parse(timeout, "--timeout", &budget->timeout_seconds, error) ||
        !lnt_duration_parse(total, "--budget", &seconds, error))
        return false;
    budget->deadline = seconds - seconds_left(budget);
    return true;
}

bool lnt_budget_check(const LntBudget *budget, GError **error)
{
    if (lnt_process_interrupted())
        return lnt_measure_fail(error, LNT_MEASURE_INTERRUPTED,
                                "interrupted" LNT_HINT
                                "all samples are kept; the same command goes on from here");
    return seconds_left(budget) > 0 ||
           lnt_measure_fail(error, LNT_MEASURE_OUT_OF_TIME, "the budget is spent");
}

LntJob *lnt_job_new(GStrv words)
{
    LntJob *job = g_new0(LntJob, 1);
    job->words = words;
    return job;
}

void lnt_job_free(LntJob *job)
{
    if (!job)
        return;
    g_strfreev(job->words);
    g_strfreev(job->environment);
    g_free(job->name);
    g_free(job->folder);
    g_free(job->output_file);
    g_free(job->checkout);
    g_free(job);
}

char *lnt_job_describe(const LntJob *job)
{
    return job->name ? g_strdup(job->name) : g_strjoinv(" ", job->words);
}

double lnt_job_time_limit(const LntJob *job, const LntBudget *budget)
{
    return job->timeout_seconds > 0      ? job->timeout_seconds
           : budget->timeout_seconds > 0 ? budget->timeout_seconds
                                         : DEFAULT_TIMEOUT_SECONDS;
}

void lnt_execution_clear(LntExecution *execution)
{
    if (execution->output)
        g_string_free(g_steal_pointer(&execution->output), TRUE);
    g_clear_error(&execution->error);
}

bool lnt_execution_check(LntExecution *execution, GError **error)
{
    if (!execution->error)
        return true;
    g_propagate_error(error, g_steal_pointer(&execution->error));
    return false;
}

static void hide_checkout(const LntJob *job, GString *text)
{
    if (!job->checkout || !text)
        return;
    g_autofree char *prefix = g_strconcat(job->checkout, "/", NULL);
    g_string_replace(text, prefix, "", 0);
}

/* The line of a program's messages that says why it failed. That is the last one, except that Go
 * and Rust follow the cause of a panic with a stack or a note. */
static char *cause_of_failure(const GString *messages)
{
    g_autoptr(GRegex) panic =
        g_regex_new("^(?:panic: |fatal error: |thread '.*' (?:\\(\\d+\\) )?panicked at ).*",
                    G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(panic, messages->str, 0, &match) ? g_match_info_fetch(match, 0)
                                                          : lnt_last_line(messages);
}

static void fail_status(const char *command, int status, const GString *messages, GError **error)
{
    g_autofree char *line = cause_of_failure(messages);
    const char *colon = *line ? ": " : "";
    if (WIFSIGNALED(status))
        (void)lnt_measure_fail(error, LNT_MEASURE_FAILED, "'%s' was killed by signal %d%s%.200s",
                               command, WTERMSIG(status), colon, line);
    else
        (void)lnt_measure_fail(
            error, WEXITSTATUS(status) == EXIT_SKIP ? LNT_MEASURE_SKIPPED : LNT_MEASURE_FAILED,
            "'%s' exited with %d%s%.200s", command, WEXITSTATUS(status), colon, line);
}

/* The call owns its words, its name and its texts until conclude_call. */
static LntProcessCall prepare_call(const LntJob *job, const char *const *wrapper, double timeout)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    if (wrapper)
        g_strv_builder_addv(words, (const char **)wrapper);
    g_strv_builder_addv(words, (const char **)job->words);
    if (job->output_file)
        unlink(job->output_file);
    bool reads_output = job->prints && !job->output_file;
    return (LntProcessCall){.argv = (const char *const *)g_strv_builder_end(words),
                            .options = {.name = lnt_job_describe(job),
                                        .folder = job->folder,
                                        .environment = job->environment,
                                        .output = reads_output ? g_string_new(NULL) : NULL,
                                        .messages = g_string_new(NULL),
                                        .timeout_seconds = timeout,
                                        .ends_descendants = job->checkout}};
}

static GString *read_output_file(const char *path)
{
    g_autofree char *text = NULL;
    gsize size = 0;
    g_file_get_contents(path, &text, &size, NULL);
    return g_string_new_len(text, (gssize)size);
}

static LntExecution conclude_call(const LntJob *job, LntProcessCall *call, const LntBudget *budget)
{
    g_auto(GStrv) words = (GStrv)call->argv;
    g_autofree char *name = (char *)call->options.name;
    g_autoptr(GString) messages = call->options.messages;
    g_autoptr(GError) cause = call->error;
    LntExecution execution = {
        call->result, job->output_file ? read_output_file(job->output_file) : call->options.output,
        NULL};
    hide_checkout(job, execution.output);
    hide_checkout(job, messages);
    /* A command that we had to end has not failed by itself. */
    if ((!cause && call->result.status == 0) || !lnt_budget_check(budget, &execution.error))
        return execution;
    if (cause)
        (void)lnt_measure_fail(&execution.error, LNT_MEASURE_FAILED, "%s", cause->message);
    else
        fail_status(name, call->result.status, messages, &execution.error);
    return execution;
}

static void run_jobs(const LntJob *const *jobs, guint count, const char *const *wrapper,
                     LntBudget *budget, LntExecution *executions)
{
    /* Jobs that share a core each take as long as all of them. */
    double timeout = fmin(lnt_job_time_limit(jobs[0], budget) * count, seconds_left(budget));
    LntProcessCall calls[LNT_MOST_CALLS];
    if (timeout <= 0 || lnt_process_interrupted()) {
        for (guint i = 0; i < count; i++) {
            executions[i] = (LntExecution){0};
            lnt_budget_check(budget, &executions[i].error);
        }
        return;
    }
    for (guint i = 0; i < count; i++)
        calls[i] = prepare_call(jobs[i], wrapper, timeout);
    budget->executions += count;
    lnt_process_run_together(calls, count);
    for (guint i = 0; i < count; i++)
        executions[i] = conclude_call(jobs[i], &calls[i], budget);
}

LntExecution lnt_job_run(const LntJob *job, const char *const *wrapper, LntBudget *budget)
{
    LntExecution execution;
    run_jobs(&job, 1, wrapper, budget, &execution);
    return execution;
}

void lnt_jobs_run_together(const LntJob *const jobs[2], LntBudget *budget,
                           LntExecution executions[2])
{
    run_jobs(jobs, 2, NULL, budget, executions);
}
