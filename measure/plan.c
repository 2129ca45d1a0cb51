#include "measure/plan.h"

#include "analysis/stats/statistics.h"

/* With one control in twenty, each unchanged test is measured every twenty nights. */
enum { TESTS_PER_CONTROL = 20 };

/* A night usually gives three samples. Asking for more has a new binary measured on two nights, so
 * a change that one noisy night hides is seen on the next. On a machine where reruns decide each
 * suspect on its own night, a second night adds little. */
enum { MIN_SAMPLES = 5, MIN_SAMPLES_WITH_RERUNS = 3 };

/* No process is quicker than this. Shorter times are those of one iteration of a benchmark, and say
 * nothing of what it costs to run. */
static const double SHORTEST_RUN_SECONDS = 0.001;

/* What the history says of one test. */
typedef struct {
    LntPlannedTest *planned; /* NULL for a test that is not among tonight's */
    guint64 key;             /* of tonight's hash */
    LntPosition measured;    /* its last measurement; LNT_NO_POSITION until that is found */
    guint samples;           /* of tonight's binary */
} TestPast;

static void note_last_measurement(TestPast *past, const LntResults *results, const LntCell *cell,
                                  const LntSeries *series, bool same)
{
    if (!cell)
        past->planned->reason = LNT_REASON_FAILED;
    else
        past->planned->reason = same ? LNT_REASON_UNCHANGED : LNT_REASON_NEW_HASH;
    if (cell && lnt_unit_is_time(series->declared.unit ? series->declared.unit
                                                       : lnt_metric_unit(series->metric)))
        past->planned->seconds =
            cell->count * lnt_median(results->samples + cell->first, cell->count);
}

/* Takes in what one run says of a test. Runs come newest first. Returns whether older ones could
 * still change its plan. */
static bool look_back(TestPast *past, const LntResults *results, LntPosition position,
                      const LntSeries *series, guint min_samples)
{
    g_assert(past->planned);
    const LntOutcome *outcome = lnt_results_outcome(results, series->test);
    const LntCell *cell = lnt_results_measured(results, series->id);
    if (!outcome || (!cell && outcome->status != LNT_STATUS_FAIL))
        return true;
    bool same = outcome->identity.key[LNT_HASH_OWN] == past->key ||
                outcome->identity.key[LNT_HASH_GIVEN] == past->key;
    if (past->measured == LNT_NO_POSITION) {
        past->measured = position;
        note_last_measurement(past, results, cell, series, same);
    }
    if (cell && same)
        past->samples += lnt_metric_is_size(series->metric) ? min_samples : cell->count;
    return past->planned->reason == LNT_REASON_UNCHANGED && past->samples < min_samples;
}

static bool read_runs(LntAnalysis *analysis, TestPast *pasts, guint min_samples, GError **error)
{
    const LntCatalog *catalog = analysis->history->catalog;
    g_autofree LntId *main_series = lnt_main_series(catalog);
    g_autoptr(GArray) pending = lnt_array_new(LntId);
    for (LntId test = 0; test < lnt_catalog_n_tests(catalog); test++) {
        if (pasts[test].planned && main_series[test] != LNT_NO_ID)
            g_array_append_val(pending, test);
    }
    for (guint age = 0; pending->len > 0 && age <= MIN(analysis->last, LNT_POOLED_RUNS); age++) {
        LntPosition position = analysis->last - age;
        g_autoptr(LntResults) results = lnt_history_load(analysis->history, position, error);
        if (!results)
            return false;
        for (guint i = pending->len; i-- > 0;) {
            LntId test = g_array_index(pending, LntId, i);
            if (!look_back(&pasts[test], results, position,
                           lnt_catalog_series(catalog, main_series[test]), min_samples))
                g_array_remove_index_fast(pending, i);
        }
    }
    return true;
}

/* The samples that a concluded rerun took of tonight's binary count as well. */
static void count_reruns(const LntAnalysis *analysis, TestPast *pasts)
{
    const LntHistory *history = analysis->history;
    LNT_FOR_EACH_POINTER (const LntExperiment, experiment, history->experiments) {
        LntId series = lnt_rerun_series(analysis->history, experiment);
        for (guint j = 0; series != LNT_NO_ID && j < experiment->arms->len; j++) {
            const LntArm *arm = experiment->arms->pdata[j];
            TestPast *past = &pasts[lnt_catalog_series(history->catalog, series)->test];
            if (g_strcmp0(arm->test, experiment->test) == 0 && lnt_hash_key(arm->hash) == past->key)
                past->samples += arm->samples->len;
        }
    }
}

static bool has_recent_reruns(const LntAnalysis *analysis)
{
    const GPtrArray *experiments = analysis->history->experiments;
    for (guint i = experiments->len; i-- > 0;) {
        const LntExperiment *experiment = experiments->pdata[i];
        if (lnt_rerun_series(analysis->history, experiment) == LNT_NO_ID)
            continue;
        LntPosition position = lnt_history_find(analysis->history, experiment->revision);
        if (position != LNT_NO_POSITION)
            return analysis->last - position < LNT_POOLED_RUNS;
    }
    return false;
}

static int longest_ago_first(gconstpointer a, gconstpointer b)
{
    const TestPast *left = *(TestPast *const *)a, *right = *(TestPast *const *)b;
    if (left->measured != right->measured)
        return left->measured < right->measured ? -1 : 1;
    /* Ties are ordered by hash, so that a night's controls are not all from one folder. */
    if (left->key != right->key)
        return left->key < right->key ? -1 : 1;
    return left->planned < right->planned ? -1 : 1;
}

/* Of the tests whose binary is unchanged, marks the suspects, those with few samples, and the
 * controls. */
static void choose_among_unchanged(const LntAnalysis *analysis, TestPast *pasts, LntPlanRules rules)
{
    LNT_FOR_EACH (const LntEntry, entry, analysis->open) {
        LntPlannedTest *planned =
            entry->finding.test == LNT_NO_ID ? NULL : pasts[entry->finding.test].planned;
        if (entry->finding.verdict == LNT_VERDICT_SUSPECT && entry->traits.follows_hash &&
            planned && planned->reason == LNT_REASON_UNCHANGED)
            planned->reason = LNT_REASON_SUSPECT;
    }
    g_autoptr(GPtrArray) unchanged = g_ptr_array_new();
    for (LntId test = 0; test < lnt_catalog_n_tests(analysis->history->catalog); test++) {
        TestPast *past = &pasts[test];
        if (!past->planned || past->planned->reason != LNT_REASON_UNCHANGED)
            continue;
        if (past->samples < rules.min_samples)
            past->planned->reason = LNT_REASON_FEW_SAMPLES;
        else
            g_ptr_array_add(unchanged, past);
    }
    g_ptr_array_sort(unchanged, longest_ago_first);
    guint controls = rules.controls >= 0
                         ? MIN((guint)rules.controls, unchanged->len)
                         : (unchanged->len + TESTS_PER_CONTROL - 1) / TESTS_PER_CONTROL;
    for (guint i = 0; i < controls; i++)
        ((TestPast *)unchanged->pdata[i])->planned->reason = LNT_REASON_CONTROL;
}

static bool consult_history(LntAnalysis *analysis, LntPlan *plan, LntPlanRules rules,
                            GError **error)
{
    const LntCatalog *catalog = analysis->history->catalog;
    g_autofree TestPast *pasts = g_new0(TestPast, lnt_catalog_n_tests(catalog) + 1);
    for (guint i = 0; i < plan->n_tests; i++) {
        const LntProgram *program = plan->tests[i].program;
        const char *name = lnt_triage_current_name(analysis->history, program->test);
        LntId test = lnt_catalog_find_test(catalog, name);
        if (test != LNT_NO_ID && program->hash)
            pasts[test] =
                (TestPast){&plan->tests[i], lnt_hash_key(program->hash), LNT_NO_POSITION, 0};
    }
    if (rules.min_samples == 0)
        rules.min_samples = has_recent_reruns(analysis) ? MIN_SAMPLES_WITH_RERUNS : MIN_SAMPLES;
    count_reruns(analysis, pasts);
    if (!read_runs(analysis, pasts, rules.min_samples, error))
        return false;
    choose_among_unchanged(analysis, pasts, rules);
    return true;
}

static void add_up(LntPlan *plan)
{
    for (guint i = 0; i < plan->n_tests; i++) {
        const LntPlannedTest *planned = &plan->tests[i];
        plan->counts[planned->reason]++;
        plan->full_seconds += planned->seconds;
        plan->saved_seconds += planned->reason == LNT_REASON_UNCHANGED ? planned->seconds : 0;
    }
    guint skipped = plan->counts[LNT_REASON_UNCHANGED];
    plan->knows_cost = plan->saved_seconds >= skipped * SHORTEST_RUN_SECONDS;
    plan->saved_percent = plan->knows_cost ? 100 * plan->saved_seconds / plan->full_seconds
                                           : 100.0 * skipped / plan->n_tests;
}

LntPlan *lnt_plan(LntAnalysis *analysis, GHashTable *programs, LntPlanRules rules, GError **error)
{
    g_autoptr(GPtrArray) sorted = lnt_programs_sorted(programs);
    g_autoptr(LntPlan) plan = g_new(LntPlan, 1);
    *plan = (LntPlan){.tests = g_new(LntPlannedTest, sorted->len), .n_tests = sorted->len};
    for (guint i = 0; i < sorted->len; i++) {
        const LntProgram *program = sorted->pdata[i];
        plan->tests[i] =
            (LntPlannedTest){program, program->hash ? LNT_REASON_NEW_TEST : LNT_REASON_NO_HASH, 0};
    }
    if (analysis && !consult_history(analysis, plan, rules, error))
        return NULL;
    add_up(plan);
    return g_steal_pointer(&plan);
}

void lnt_plan_free(LntPlan *plan)
{
    if (plan)
        g_free(plan->tests);
    g_free(plan);
}
