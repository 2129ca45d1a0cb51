#include "measure/plan.h"

#include "analysis/stats/statistics.h"

/* With one control in twenty, each unchanged test is measured every twenty nights. */
enum { TESTS_PER_CONTROL = 20 };

/* More than one night's usual three, so that a change which one night's mood hides is seen on the
 * next. Where reruns settle each doubt on its own night, a second night adds little. */
enum { MIN_SAMPLES = 5, MIN_SAMPLES_WITH_RERUNS = 3 };

/* What the history says of one program. */
typedef struct {
    LntPlanned *planned; /* NULL for a test that is not among tonight's */
    guint64 key;
    LntPosition measured; /* its last measurement; LNT_NO_POSITION until that is found */
    guint samples;        /* of tonight's binary */
} Past;

static void note_last_measurement(Past *past, const LntResults *results, const LntCell *cell,
                                  const LntSeries *series, bool same)
{
    if (!cell)
        past->planned->reason = LNT_REASON_FAILED;
    else
        past->planned->reason = same ? LNT_REASON_UNCHANGED : LNT_REASON_NEW_HASH;
    if (cell &&
        g_strcmp0(series->declared.unit ? series->declared.unit : lnt_metric_unit(series->metric),
                  LNT_UNIT_SECONDS) == 0)
        past->planned->seconds =
            cell->count * lnt_median(results->samples + cell->first, cell->count);
}

/* Returns whether older runs may still tell something of the test. */
static bool look_back(Past *past, const LntResults *results, LntPosition position,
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

static bool read_runs(LntStanding *standing, Past *pasts, guint min_samples, GError **error)
{
    const LntCatalog *catalog = standing->history->catalog;
    g_autofree LntId *main_series = lnt_main_series(catalog);
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(LntId));
    for (LntId test = 0; test < lnt_catalog_n_tests(catalog); test++) {
        if (pasts[test].planned && main_series[test] != LNT_NO_ID)
            g_array_append_val(pending, test);
    }
    for (guint age = 0; pending->len > 0 && age <= MIN(standing->newest, LNT_POOLED_RUNS); age++) {
        LntPosition position = standing->newest - age;
        g_autoptr(LntResults) results = lnt_history_load(standing->history, position, error);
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

/* A rerun that came to a conclusion has measured its binaries well enough. */
static void count_reruns(const LntStanding *standing, Past *pasts)
{
    const LntHistory *history = standing->history;
    for (guint i = 0; i < history->experiments->len; i++) {
        const LntExperiment *experiment = history->experiments->pdata[i];
        LntId series = lnt_standing_settled(standing, experiment);
        for (guint j = 0; series != LNT_NO_ID && j < experiment->arms->len; j++) {
            const LntArm *arm = experiment->arms->pdata[j];
            Past *past = &pasts[lnt_catalog_series(history->catalog, series)->test];
            if (g_strcmp0(arm->test, experiment->test) == 0 && lnt_hash_key(arm->hash) == past->key)
                past->samples += arm->samples->len;
        }
    }
}

static bool has_recent_reruns(const LntStanding *standing)
{
    const GPtrArray *experiments = standing->history->experiments;
    for (guint i = experiments->len; i-- > 0;) {
        const LntExperiment *experiment = experiments->pdata[i];
        if (lnt_standing_settled(standing, experiment) == LNT_NO_ID)
            continue;
        LntPosition position = lnt_history_find(standing->history, experiment->revision);
        if (position != LNT_NO_POSITION)
            return standing->newest - position < LNT_POOLED_RUNS;
    }
    return false;
}

static int longest_ago_first(gconstpointer a, gconstpointer b)
{
    const Past *left = *(Past *const *)a, *right = *(Past *const *)b;
    if (left->measured != right->measured)
        return left->measured < right->measured ? -1 : 1;
    /* Their hashes shuffle them, so that a night's controls are not all from one folder. */
    if (left->key != right->key)
        return left->key < right->key ? -1 : 1;
    return left->planned < right->planned ? -1 : 1;
}

static void choose_among_unchanged(const LntStanding *standing, Past *pasts, LntPlanRules rules)
{
    for (guint i = 0; i < standing->open->len; i++) {
        const LntEntry *entry = &g_array_index(standing->open, LntEntry, i);
        LntPlanned *planned = pasts[entry->finding.test].planned;
        if (entry->finding.verdict == LNT_VERDICT_SUSPECT && entry->traits.follows_hash &&
            planned && planned->reason == LNT_REASON_UNCHANGED)
            planned->reason = LNT_REASON_SUSPECT;
    }
    g_autoptr(GPtrArray) unchanged = g_ptr_array_new();
    for (LntId test = 0; test < lnt_catalog_n_tests(standing->history->catalog); test++) {
        Past *past = &pasts[test];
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
        ((Past *)unchanged->pdata[i])->planned->reason = LNT_REASON_CONTROL;
}

GArray *lnt_plan(LntStanding *standing, GHashTable *programs, LntPlanRules rules, GError **error)
{
    g_autoptr(GPtrArray) sorted = lnt_programs_sorted(programs);
    g_autoptr(GArray) plan = g_array_new(FALSE, FALSE, sizeof(LntPlanned));
    for (guint i = 0; i < sorted->len; i++) {
        const LntProgram *program = sorted->pdata[i];
        LntPlanned planned = {program, program->hash ? LNT_REASON_NEW_TEST : LNT_REASON_NO_HASH, 0};
        g_array_append_val(plan, planned);
    }
    if (!standing)
        return g_steal_pointer(&plan);

    const LntCatalog *catalog = standing->history->catalog;
    g_autofree Past *pasts = g_new0(Past, lnt_catalog_n_tests(catalog) + 1);
    for (guint i = 0; i < plan->len; i++) {
        LntPlanned *planned = &g_array_index(plan, LntPlanned, i);
        const char *name = lnt_engine_current_name(standing->engine, standing->history->machine,
                                                   planned->program->test);
        LntId test = lnt_catalog_find_test(catalog, name);
        if (test != LNT_NO_ID && planned->program->hash)
            pasts[test] = (Past){planned, lnt_hash_key(planned->program->hash), LNT_NO_POSITION, 0};
    }
    if (rules.min_samples == 0)
        rules.min_samples = has_recent_reruns(standing) ? MIN_SAMPLES_WITH_RERUNS : MIN_SAMPLES;
    count_reruns(standing, pasts);
    if (!read_runs(standing, pasts, rules.min_samples, error))
        return NULL;
    choose_among_unchanged(standing, pasts, rules);
    return g_steal_pointer(&plan);
}

const char *lnt_reason_name(LntReason reason)
{
    static const char *const names[LNT_REASONS] = {"new test", "no hash",  "new hash",
                                                   "failed",   "suspect",  "few samples",
                                                   "control",  "unchanged"};
    return names[reason];
}
