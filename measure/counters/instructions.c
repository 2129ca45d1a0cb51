#include "measure/counters/instructions.h"

#include <math.h>
#include <string.h>

#include "measure/counters/check.h"
#include "measure/counters/debug_info.h"
#include "measure/valgrind.h"
#include "model/array.h"
#include "os/folder.h"

static bool is_pmu_right(const LntCounterEvent *event)
{
    static enum { UNKNOWN, RIGHT, WRONG } known;
    if (known == UNKNOWN) {
        LntCounterResult result = lnt_counter_check(event);
        known = result.verdict == LNT_COUNTER_OK ? RIGHT : WRONG;
        g_free(result.reason);
    }
    return known == RIGHT;
}

/* Each process leaves a file whose last line is "summary: COUNT". */
static double add_summaries(const char *folder)
{
    static const char label[] = "\nsummary:";
    g_autoptr(GPtrArray) names = lnt_folder_list(folder);
    double sum = 0;
    LNT_FOR_EACH_POINTER (const char, name, names) {
        g_autofree char *path = g_build_filename(folder, name, NULL), *text = NULL;
        const char *line =
            g_file_get_contents(path, &text, NULL, NULL) ? g_strrstr(text, label) : NULL;
        sum += line ? g_ascii_strtod(line + strlen(label), NULL) : 0;
    }
    return sum;
}

static bool count_by_valgrind(const LntJob *job, const GPtrArray *programs, LntBudget *budget,
                              double *count, GError **error)
{
    g_autofree char *valgrind = g_find_program_in_path("valgrind");
    if (!valgrind)
        return lnt_measure_fail(error, LNT_MEASURE_OTHER_METRIC,
                                "this machine has no counter for them that can be believed, and "
                                "valgrind is not installed");
    g_autofree char *folder = g_dir_make_tmp("lnt-analyze-counts-XXXXXX", error);
    if (!folder)
        return false;
    g_autofree char *option = lnt_valgrind_path_option("--cachegrind-out-file", folder);
    g_autofree char *files = g_strconcat(option, "/%p", NULL);
    const char *const options[] = {"--tool=cachegrind", "--cache-sim=no", "--trace-children=yes",
                                   files, NULL};
    lnt_debug_info_hide(programs, job->checkout, true);
    g_auto(LntExecution) execution = lnt_valgrind_run(job, options, budget);
    lnt_debug_info_hide(programs, job->checkout, false);
    *count = add_summaries(folder);
    lnt_folder_remove(folder, NULL);
    return lnt_execution_check(&execution, error) &&
           (*count > 0 || lnt_measure_fail(error, LNT_MEASURE_FAILED, "valgrind counted nothing"));
}

bool lnt_count_instructions(const LntJob *job, const GPtrArray *programs, LntBudget *budget,
                            double *count, GError **error)
{
    const LntCounterEvent *event = lnt_counter_event_find(LNT_INSTRUCTIONS_METRIC);
    int counter = is_pmu_right(event) ? lnt_counter_of_children(event) : -1;
    if (counter < 0)
        return count_by_valgrind(job, programs, budget, count, error);
    g_auto(LntExecution) execution = lnt_job_run(job, NULL, budget);
    *count = lnt_counter_finish(counter);
    return lnt_execution_check(&execution, error) &&
           (*count > 0 || lnt_measure_fail(error, LNT_MEASURE_FAILED,
                                           "the counter was shared with other programs"));
}
