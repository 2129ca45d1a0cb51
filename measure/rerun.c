#include "measure/rerun.h"

#include "measure/reference.h"
#include "measure/scale.h"

typedef struct {
    LntLab lab;
    LntStanding *standing;
    bool interleaved;
    GHashTable *open;   /* a test's name -> GSList of its open LntExperiment, newest first */
    GHashTable *broken; /* names of controls that the command cannot measure */
} Session;

static GHashTable *index_open(const LntHistory *history)
{
    GHashTable *open =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_slist_free);
    for (guint i = 0; i < history->experiments->len; i++) {
        LntExperiment *experiment = history->experiments->pdata[i];
        if (experiment->kind != LNT_EXPERIMENT_RERUN ||
            experiment->conclusion != LNT_CONCLUSION_OPEN)
            continue;
        GSList *others = g_hash_table_lookup(open, experiment->test);
        g_hash_table_steal(open, experiment->test);
        g_hash_table_insert(open, experiment->test, g_slist_prepend(others, experiment));
    }
    return open;
}

/* One on this doubt that was interrupted tonight, or that used most of its rounds on any night: to
 * try until it works would undo the bound on errors. */
static LntExperiment *find_earlier(const Session *session, const LntEntry *entry,
                                   const char *newest)
{
    for (GSList *link = g_hash_table_lookup(session->open, entry->test); link; link = link->next) {
        LntExperiment *experiment = link->data;
        if (g_strcmp0(experiment->metric, entry->metric) == 0 &&
            g_strcmp0(experiment->since, entry->since) == 0 &&
            g_strcmp0(experiment->last_good, entry->last_good) == 0 &&
            (lnt_experiment_arm_at(experiment, entry->last_good) != NULL) == session->interleaved &&
            (g_strcmp0(experiment->revision, newest) == 0 ||
             lnt_experiment_samples(experiment, experiment->revision) > LNT_MOST_ROUNDS / 2))
            return experiment;
    }
    return NULL;
}

static bool judge_interleaved(const LntTrial *trial, guint rounds, GError **error)
{
    lnt_trial_confirm(trial, rounds, error);
    /* In another unit the ratio still holds, but the levels must be those of the history. */
    LntFigures *figures = &trial->experiment->figures;
    if (figures->before > 0 && lnt_scale_differs(trial->suspicion, figures->before)) {
        figures->before = trial->suspicion.before;
        figures->after = figures->before * (1 + figures->change);
    }
    return lnt_scale_check_timing(trial, rounds, error);
}

static bool run_trial(Session *session, const LntDoubt *doubt, LntExperiment *experiment,
                      GError **error)
{
    const LntEntry *entry = &doubt->entry;
    const LntFigures *suspected = &entry->finding.figures;
    LntSubject old = {entry->test, entry->last_good, doubt->old_hash, NULL};
    LntTrial trial = {.experiment = experiment,
                      .quantity = {entry->metric, entry->traits.unit, doubt->is_main,
                                   session->standing->history->catalog},
                      .suspicion = {suspected->before, suspected->after, entry->traits.min_change,
                                    suspected->confidence},
                      .timed = session->lab.meter->timed,
                      .subject = {entry->test, experiment->revision, doubt->new_hash, NULL}};
    if (!session->interleaved)
        return lnt_reference_trial(&session->lab, session->standing, doubt, &trial, session->broken,
                                   error);
    trial.baselines = &old;
    trial.n_baselines = 1;
    trial.judge = judge_interleaved;
    return lnt_trial_run(&session->lab, &trial, error);
}

static LntRerun settle(Session *session, const LntDoubt *doubt)
{
    const char *newest =
        lnt_history_revision(session->standing->history, session->standing->newest);
    LntExperiment *experiment = find_earlier(session, &doubt->entry, newest);
    if (!experiment)
        experiment = lnt_experiment_begin(LNT_EXPERIMENT_RERUN, session->standing->history,
                                          doubt->entry.test, doubt->entry.metric,
                                          doubt->entry.last_good, doubt->entry.since);

    GError *failure = NULL;
    if (g_strcmp0(experiment->revision, newest) == 0)
        run_trial(session, doubt, experiment, &failure);
    return (LntRerun){doubt, experiment->conclusion, experiment->figures,
                      lnt_experiment_total(experiment), failure};
}

static void clear_rerun(gpointer rerun)
{
    g_clear_error(&((LntRerun *)rerun)->failure);
}

/* NULL if the doubts are about several. */
static const char *only_test(const GArray *doubts)
{
    const LntDoubt *all = (const LntDoubt *)doubts->data;
    for (guint i = 1; i < doubts->len; i++) {
        if (all[i].entry.finding.test != all[0].entry.finding.test)
            return NULL;
    }
    return doubts->len > 0 ? all[0].entry.test : NULL;
}

GArray *lnt_rerun(LntStanding *standing, const GArray *doubts, LntMeter *meter, GError **error)
{
    g_autoptr(GHashTable) open = index_open(standing->history);
    g_autoptr(GHashTable) broken = g_hash_table_new(g_str_hash, g_str_equal);
    meter->only_test = only_test(doubts);
    Session session = {.lab = {standing->engine, standing->history->machine, meter},
                       .standing = standing,
                       .interleaved = lnt_command_has(meter->words, "{revision}") ||
                                      lnt_command_has(meter->words, "{hash}"),
                       .open = open,
                       .broken = broken};
    g_autoptr(GArray) reruns = g_array_new(FALSE, FALSE, sizeof(LntRerun));
    g_array_set_clear_func(reruns, clear_rerun);
    const GError *stop = NULL;
    for (guint i = 0; i < doubts->len; i++) {
        const LntDoubt *doubt = &g_array_index(doubts, LntDoubt, i);
        LntRerun rerun = stop ? (LntRerun){.doubt = doubt,
                                           .figures = lnt_figures_none(),
                                           .failure = g_error_copy(stop)}
                              : settle(&session, doubt);
        if (rerun.failure && rerun.failure->domain != LNT_MEASURE_ERROR) {
            g_propagate_error(error, rerun.failure);
            return NULL;
        }
        g_array_append_val(reruns, rerun);
        if (rerun.failure && lnt_measure_must_stop(rerun.failure))
            stop = rerun.failure;
    }
    return g_steal_pointer(&reruns);
}
