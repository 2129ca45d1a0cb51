/* The experiment on the two ends also records, as arms without samples, the hash of each revision
 * that has been built. Every other binary has an experiment against the good end. So all that a
 * bisection knows can be read back from the store. */
#include "measure/bisect.h"

#include <math.h>

#include "measure/duel.h"
#include "measure/standing.h"

/* While no more distinct binaries than this have been seen, builds go on to find them all, so that
 * each measurement halves the binaries and not just the revisions. Past it, that would take more
 * builds than it saves measurements. */
enum { FEW_BINARIES = 8 };

/* The ends count as equal once half of this change is ruled out. */
static const double SMALL_REGRESSION = 0.04;

typedef enum { SIDE_UNKNOWN, SIDE_GOOD, SIDE_BAD, SIDE_SKIPPED } Side;

typedef struct {
    LntArena arena;
    LntBuilds *builds;
    LntBisection *result; /* its last_good and first_bad close in */
    LntExperiment *ends;
    LntSuspicion suspicion;
    GHashTable *sides; /* every hash that has been seen -> Side */
} Search;

static Side side_of(const Search *search, guint index)
{
    const LntBuild *build = &search->builds->at[index];
    if (!build->hash)
        return build->skipped ? SIDE_SKIPPED : SIDE_UNKNOWN;
    return GPOINTER_TO_UINT(g_hash_table_lookup(search->sides, build->hash));
}

static void set_side(Search *search, guint index, Side side)
{
    g_hash_table_insert(search->sides, search->builds->at[index].hash, GUINT_TO_POINTER(side));
}

static void add_step(Search *search, guint index, const LntExperiment *experiment)
{
    LntBisectStep step = {index, experiment};
    g_array_append_val(search->result->steps, step);
    set_side(search, index,
             experiment->conclusion == LNT_CONCLUSION_CHANGED ? SIDE_BAD : SIDE_GOOD);
}

static void resume(Search *search)
{
    LntBuilds *builds = search->builds;
    g_autoptr(GHashTable) hashes = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < search->ends->arms->len; i++) {
        LntArm *arm = search->ends->arms->pdata[i];
        if (arm->revision)
            g_hash_table_insert(hashes, arm->revision, arm->hash);
    }
    for (guint i = 1; i + 1 < builds->count; i++) {
        builds->at[i].hash = g_strdup(g_hash_table_lookup(hashes, builds->at[i].revision));
        if (!builds->at[i].hash || side_of(search, i) != SIDE_UNKNOWN)
            continue;
        const LntExperiment *step = lnt_duel_find(&search->arena, 0, i);
        if (step && step->conclusion != LNT_CONCLUSION_OPEN)
            add_step(search, i, step);
        else
            set_side(search, i, SIDE_UNKNOWN);
    }
}

static void close_in(Search *search)
{
    LntBisection *result = search->result;
    for (guint i = result->last_good + 1; i < result->first_bad; i++) {
        if (side_of(search, i) == SIDE_GOOD)
            result->last_good = i;
        else if (side_of(search, i) == SIDE_BAD)
            result->first_bad = i;
    }
}

/* The middle of the longest stretch of unbuilt revisions in which the hash changes, or 0. */
static guint choose_build(const Search *search)
{
    const LntBuild *at = search->builds->at;
    g_autoptr(GArray) stretch = g_array_new(FALSE, FALSE, sizeof(guint));
    guint chosen = 0, longest = 0, known = search->result->last_good;
    for (guint i = known + 1; i <= search->result->first_bad; i++) {
        if (!at[i].hash) {
            if (!at[i].skipped)
                g_array_append_val(stretch, i);
            continue;
        }
        if (stretch->len > longest && !g_str_equal(at[i].hash, at[known].hash)) {
            longest = stretch->len;
            chosen = g_array_index(stretch, guint, longest / 2);
        }
        g_array_set_size(stretch, 0);
        known = i;
    }
    return chosen;
}

/* The middle one of the distinct binaries that are not yet measured, or 0. */
static guint choose_measurement(const Search *search)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GArray) unknown = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = search->result->last_good + 1; i < search->result->first_bad; i++) {
        char *hash = search->builds->at[i].hash;
        if (hash && side_of(search, i) == SIDE_UNKNOWN && g_hash_table_add(seen, hash))
            g_array_append_val(unknown, i);
    }
    return unknown->len > 0 ? g_array_index(unknown, guint, unknown->len / 2) : 0;
}

static bool build(Search *search, guint index, GError **error)
{
    if (!lnt_builds_make(search->builds, index, error))
        return false;
    if (search->builds->at[index].skipped)
        return true;
    set_side(search, index, side_of(search, index));
    LntSubject built = lnt_builds_subject(search->builds, index);
    lnt_experiment_arm(search->ends, built.test, built.revision, built.hash);
    const LntLab *lab = &search->arena.lab;
    return lnt_store_save_experiment(lab->engine->store, lab->machine, search->ends, error);
}

static bool measure(Search *search, guint index, GError **error)
{
    LntExperiment *step = lnt_duel_open(&search->arena, 0, index);
    g_autoptr(GError) cause = NULL;
    if (lnt_duel(&search->arena, step, 0, index, search->suspicion, true, &cause)) {
        add_step(search, index, step);
    } else if (g_error_matches(cause, LNT_MEASURE_ERROR, LNT_MEASURE_SKIPPED)) {
        set_side(search, index, SIDE_SKIPPED);
    } else {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    return true;
}

static bool narrow(Search *search, GError **error)
{
    for (;;) {
        close_in(search);
        guint to_build = choose_build(search), to_measure = choose_measurement(search);
        if (!to_build && !to_measure)
            return true;
        bool surveying = to_build && g_hash_table_size(search->sides) <= FEW_BINARIES;
        if (!(surveying || !to_measure ? build(search, to_build, error)
                                       : measure(search, to_measure, error)))
            return false;
    }
}

/* The evidence is that of the two binaries themselves, measured against each other. */
static bool conclude(Search *search, GError **error)
{
    LntBisection *result = search->result;
    const LntBuild *at = search->builds->at;
    const LntExperiment *evidence = NULL;
    for (guint i = 0; i < result->steps->len; i++) {
        const LntBisectStep *step = &g_array_index(result->steps, LntBisectStep, i);
        if (g_str_equal(at[result->last_good].hash, at[0].hash) &&
            g_str_equal(at[result->first_bad].hash, at[step->index].hash))
            evidence = step->experiment;
    }
    if (!evidence) {
        LntExperiment *last = lnt_duel_open(&search->arena, result->last_good, result->first_bad);
        if (!lnt_duel(&search->arena, last, result->last_good, result->first_bad, search->suspicion,
                      false, error))
            return false;
        evidence = last;
    }
    result->figures = evidence->figures;
    result->outcome = evidence->conclusion != LNT_CONCLUSION_CHANGED ? LNT_BISECT_GRADUAL
                      : result->first_bad > result->last_good + 1    ? LNT_BISECT_AMBIGUOUS
                                                                     : LNT_BISECT_FOUND;
    return true;
}

static bool build_ends(LntBuilds *builds, const LntMeter *meter, GError **error)
{
    builds->keeps_copies = lnt_command_has(meter->words, "{binary}");
    const guint ends[] = {0, builds->count - 1};
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
        if (!lnt_builds_make(builds, ends[i], error))
            return false;
        if (builds->at[ends[i]].skipped)
            return lnt_fail(error, "the build skips '%s'" LNT_HINT "both ends must build",
                            builds->at[ends[i]].revision);
    }
    builds->keeps_copies &= g_str_equal(builds->at[0].path, builds->at[ends[1]].path);
    return true;
}

static bool compare_ends(Search *search, GError **error)
{
    guint bad = search->builds->count - 1;
    LntArena *arena = &search->arena;
    search->ends = lnt_duel_find(arena, 0, bad);
    /* Whoever tries again after a failure to reproduce has changed something. */
    if (search->ends &&
        (search->ends->conclusion == LNT_CONCLUSION_UNCHANGED ||
         (search->ends->conclusion == LNT_CONCLUSION_OPEN &&
          lnt_experiment_samples(search->ends, search->ends->since) >= LNT_MOST_ROUNDS)))
        arena->began = search->ends->time + 1;
    search->ends = lnt_duel_open(arena, 0, bad);
    arena->began = search->ends->time;
    if (!lnt_duel(arena, search->ends, 0, bad, search->suspicion, false, error))
        return false;
    search->result->figures = search->ends->figures;
    search->suspicion.before = search->ends->figures.before;
    search->suspicion.after = search->ends->figures.after;
    set_side(search, 0, SIDE_GOOD);
    add_step(search, bad, search->ends);
    return true;
}

static bool search_revisions(Search *search, GError **error)
{
    LntBisection *result = search->result;
    const LntBuild *at = search->builds->at;
    if (g_str_equal(at[0].hash, at[result->first_bad].hash)) {
        result->outcome = LNT_BISECT_SAME_BINARY;
        return true;
    }
    if (!compare_ends(search, error))
        return false;
    if (search->ends->conclusion != LNT_CONCLUSION_CHANGED) {
        result->outcome = search->ends->conclusion == LNT_CONCLUSION_OPEN
                              ? LNT_BISECT_UNDECIDED
                              : LNT_BISECT_NOT_REPRODUCED;
        return true;
    }
    resume(search);
    return narrow(search, error) && conclude(search, error);
}

static LntId choose_series(LntCatalog *catalog, const char *name, const char *metric)
{
    LntId test = lnt_catalog_add_test(catalog, name);
    g_autofree LntId *main_series = lnt_main_series(catalog);
    if (!metric && main_series[test] != LNT_NO_ID)
        return main_series[test];
    return lnt_catalog_add_series(catalog, test, metric ? metric : LNT_DEFAULT_METRIC);
}

static int by_revision(gconstpointer a, gconstpointer b)
{
    return (int)((const LntBisectStep *)a)->index - (int)((const LntBisectStep *)b)->index;
}

LntBisection *lnt_bisect(const LntEngine *engine, LntHistory *history, LntBuilds *builds,
                         const char *metric, LntMeter *meter, GError **error)
{
    LntId series = choose_series(history->catalog, builds->test, metric);
    LntTraits traits = lnt_series_traits(history->catalog, series, engine->settings);
    g_autoptr(LntBisection) result = g_new(LntBisection, 1);
    *result = (LntBisection){.first_bad = builds->count - 1,
                             .figures = lnt_figures_none(),
                             .metric = lnt_catalog_series(history->catalog, series)->metric,
                             .unit = traits.unit,
                             .steps = g_array_new(FALSE, FALSE, sizeof(LntBisectStep))};
    g_autoptr(GHashTable) sides = g_hash_table_new(g_str_hash, g_str_equal);
    double worse = traits.higher_is_better ? -SMALL_REGRESSION : SMALL_REGRESSION;
    Search search = {.arena = {.lab = {engine, history->machine, meter},
                               .builds = builds,
                               .history = history,
                               .quantity = {result->metric, traits.unit, true, history->catalog}},
                     .builds = builds,
                     .result = result,
                     .suspicion = {1, 1 + worse, traits.min_change, NAN},
                     .sides = sides};
    meter->only_test = builds->test;
    if (!build_ends(builds, meter, error) || !search_revisions(&search, error))
        return NULL;
    result->in_blocks = search.arena.in_blocks;
    g_array_sort(result->steps, by_revision);
    return g_steal_pointer(&result);
}

void lnt_bisection_free(LntBisection *bisection)
{
    if (bisection)
        g_array_unref(bisection->steps);
    g_free(bisection);
}
