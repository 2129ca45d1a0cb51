/* One order for the revisions of all machines, by whatever orders each machine's own runs: their
 * numbers, their commits' ancestry, or the time at which any machine first measured them. Without
 * those, the machine with the most runs gives the order of the revisions that it has. */
#include <math.h>
#include <string.h>

#include "engine/incident/parts.h"
#include "model/revision.h"

struct LntTimeline {
    GHashTable *ranks;         /* a revision's usual spelling -> 1 + its rank among the numbers */
    GHashTable *first_runs;    /* a revision -> the LntRun that measured it first */
    GHashTable *places;        /* a history -> a double for each of its runs */
    const LntHistory *longest; /* NULL for a single machine, which needs no places */
};

/* Numbers with different prefixes, such as "a7" and "b7", stay apart. */
static int compare_numbers(gconstpointer a, gconstpointer b)
{
    const char *left = *(char *const *)a, *right = *(char *const *)b;
    size_t prefix = strcspn(left, G_CSET_DIGITS);
    int order = LNT_COMPARE(prefix, strcspn(right, G_CSET_DIGITS));
    order = order ? order : strncmp(left, right, prefix);
    return order ? order : lnt_revision_compare_numbers(left, right);
}

static void add_number(GHashTable *ranks, const char *revision)
{
    char *number = revision ? lnt_revision_number(revision) : NULL;
    if (number)
        g_hash_table_insert(ranks, number, NULL);
}

static void rank_numbers(GHashTable *ranks)
{
    guint count = 0;
    g_autofree gpointer *numbers = g_hash_table_get_keys_as_array(ranks, &count);
    qsort(numbers, count, sizeof *numbers, compare_numbers);
    for (guint i = 0; i < count; i++)
        g_hash_table_insert(ranks, g_strdup(numbers[i]), GUINT_TO_POINTER(i + 1));
}

static void add_revisions(LntTimeline *timeline, const LntHistory *history)
{
    if (!timeline->longest || history->runs->len > timeline->longest->runs->len)
        timeline->longest = history;
    LNT_FOR_EACH_POINTER (LntRun, run, history->runs) {
        if (history->order == LNT_ORDER_NUMBER)
            add_number(timeline->ranks, run->revision);
        if (history->order != LNT_ORDER_TIME || lnt_run_time(run) == LNT_NO_TIME)
            continue;
        const LntRun *other = g_hash_table_lookup(timeline->first_runs, run->revision);
        if (!other || lnt_run_time(run) < lnt_run_time(other))
            g_hash_table_insert(timeline->first_runs, run->revision, run);
    }
    LNT_FOR_EACH_POINTER (const LntExplanation, explanation, history->explanations)
        add_number(timeline->ranks, explanation->culprit);
}

static double place_of(const LntTimeline *timeline, LntOrder order, const char *revision,
                       guint height)
{
    if (order == LNT_ORDER_ANCESTRY)
        return height ? (double)height : NAN;
    if (order == LNT_ORDER_NUMBER) {
        g_autofree char *number = lnt_revision_number(revision);
        guint rank = number ? GPOINTER_TO_UINT(g_hash_table_lookup(timeline->ranks, number)) : 0;
        return rank ? (double)rank : NAN;
    }
    if (order == LNT_ORDER_TIME) {
        const LntRun *run = g_hash_table_lookup(timeline->first_runs, revision);
        return run ? (double)lnt_run_time(run) : NAN;
    }
    LntPosition position = lnt_history_find(timeline->longest, revision);
    return position == LNT_NO_POSITION ? NAN : (double)position;
}

static double *place_runs(const LntTimeline *timeline, const LntHistory *history)
{
    double *places = g_new(double, history->runs->len);
    for (LntPosition at = 0; at < history->runs->len; at++) {
        const LntRun *run = lnt_history_run(history, at);
        bool on_main_line = run->place == LNT_ON_MAIN_LINE && at < history->first_trial;
        places[at] =
            on_main_line ? place_of(timeline, history->order, run->revision, run->height) : NAN;
    }
    return places;
}

LntTimeline *lnt_timeline_new(const LntReport *report)
{
    LntTimeline *timeline = g_new(LntTimeline, 1);
    *timeline = (LntTimeline){.ranks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                              .first_runs = g_hash_table_new(g_str_hash, g_str_equal),
                              .places = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    if (report->machines->len < 2)
        return timeline;
    LNT_FOR_EACH_POINTER (const LntSection, section, report->sections)
        add_revisions(timeline, section->history);
    rank_numbers(timeline->ranks);
    LNT_FOR_EACH_POINTER (const LntSection, section, report->sections)
        g_hash_table_insert(timeline->places, section->history,
                            place_runs(timeline, section->history));
    return timeline;
}

void lnt_timeline_free(LntTimeline *timeline)
{
    if (!timeline)
        return;
    g_hash_table_unref(timeline->ranks);
    g_hash_table_unref(timeline->first_runs);
    g_hash_table_unref(timeline->places);
    g_free(timeline);
}

double lnt_timeline_run(const LntTimeline *timeline, const LntHistory *history,
                        LntPosition position)
{
    const double *places = g_hash_table_lookup(timeline->places, history);
    return places && position < history->runs->len ? places[position] : NAN;
}

double lnt_timeline_culprit(const LntTimeline *timeline, const LntEntry *entry)
{
    const LntExplanation *explanation = entry->explanation;
    return timeline->longest ? place_of(timeline, entry->history->order, explanation->culprit,
                                        explanation->culprit_height)
                             : NAN;
}

LntRevisionSpan lnt_timeline_span(const LntTimeline *timeline, const LntEntry *entry)
{
    return (LntRevisionSpan){entry->history->order,
                             lnt_timeline_run(timeline, entry->history, entry->finding.last_good),
                             lnt_timeline_run(timeline, entry->history, entry->finding.since)};
}

bool lnt_spans_overlap(LntRevisionSpan a, LntRevisionSpan b)
{
    return a.order == b.order && a.low < a.high && b.low < b.high && a.low < b.high &&
           b.low < a.high;
}
