/* A bisection first confirms that its two ends differ. It then builds revisions to learn their
 * hashes, and measures each new binary against the good end to learn on which side it lies.
 *
 * The experiment on the ends also records the hash of each revision that has been built, as an arm
 * without samples. So all that a bisection knows can be read back from the store, and the same
 * command goes on after an interruption. Revisions are given by their index in the builds. */
#include "measure/bisect.h"

#include <math.h>

#include "engine/analysis.h"
#include "measure/experiment.h"
#include "store/store.h"

/* While no more distinct binaries than this have been seen, builds go on to find them all, so that
 * each measurement halves the binaries and not just the revisions. Past it, that would take more
 * builds than it saves measurements. */
enum { FEW_BINARIES = 8 };

/* The ends count as equal once half of this change is ruled out. */
static const double SMALL_REGRESSION = 0.04;

typedef enum { SIDE_UNKNOWN, SIDE_GOOD, SIDE_BAD, SIDE_SKIPPED } Side;

/* lnt_sequential_confirm asks whether two revisions differ, and lnt_sequential_locate whether more
 * than half of the change between the ends lies between them. */
typedef LntConclusion (*SequentialTest)(LntSuspicion suspicion, LntSides sides,
                                        LntFigures *figures);

typedef struct {
    LntBuilds *builds;
    LntDesign design; /* what all its experiments have in common */
    gint64 began;     /* earlier experiments than this belong to another bisection */
    bool in_blocks;   /* one build was found to replace another, so they cannot take turns */

    LntExperiment *ends;
    const LntExperiment **steps; /* by revision: its experiment against the good end, or NULL */
    GHashTable *sides;           /* every hash that has been seen -> Side */
    guint last_good, first_bad;
} Search;

/* The two revisions of one experiment, and how they are judged. */
typedef struct {
    LntBuilds *builds;
    guint old, new;
    SequentialTest test;
} Pair;

static LntQuestion question_of(const Search *search, guint old, guint new)
{
    const LntBuilds *builds = search->builds;
    return (LntQuestion){LNT_EXPERIMENT_BISECT, builds->test, search->design.metric.name,
                         builds->at[old].revision, builds->at[new].revision};
}

static bool has_build(const LntExperiment *experiment, const LntBuild *build)
{
    const LntArm *arm = lnt_experiment_arm_at(experiment, build->revision);
    return arm && g_strcmp0(arm->hash, build->hash) == 0;
}

static void add_build(LntExperiment *experiment, const LntBuild *build)
{
    lnt_experiment_arm(experiment, experiment->test, build->revision, build->hash);
}

/* The newest experiment of this bisection on these two binaries, or NULL. */
static LntExperiment *find_experiment(const Search *search, guint old, guint new)
{
    LntQuestion question = question_of(search, old, new);
    const GPtrArray *experiments = search->design.history->experiments;
    for (guint i = experiments->len; i-- > 0;) {
        LntExperiment *stored = experiments->pdata[i];
        if (stored->time >= search->began && lnt_experiment_asks(stored, &question) &&
            has_build(stored, &search->builds->at[old]) &&
            has_build(stored, &search->builds->at[new]))
            return stored;
    }
    return NULL;
}

static LntExperiment *open_experiment(const Search *search, guint old, guint new)
{
    LntExperiment *experiment = find_experiment(search, old, new);
    if (experiment)
        return experiment;
    LntQuestion question = question_of(search, old, new);
    experiment = lnt_experiment_begin(search->design.history, &question);
    add_build(experiment, &search->builds->at[old]);
    add_build(experiment, &search->builds->at[new]);
    return experiment;
}

static bool make_intact(LntBuilds *builds, guint index, GError **error)
{
    return lnt_builds_is_intact(builds, index) || lnt_builds_make(builds, index, error);
}

static bool prepare_block(const LntDesign *design, LntSubject *subject, GError **error)
{
    const Pair *pair = design->data;
    guint index = subject == &design->subject ? pair->new : pair->old;
    if (!make_intact(pair->builds, index, error))
        return false;
    *subject = lnt_builds_subject(pair->builds, index);
    return true;
}

static bool judge(LntDesign *design, guint rounds, G_GNUC_UNUSED GError **error)
{
    const Pair *pair = design->data;
    design->experiment->conclusion = pair->test(design->suspicion, lnt_design_sides(design, rounds),
                                                &design->experiment->figures);
    return true;
}

/* Measures two revisions against each other, building them as needed, unless their experiment has
 * a conclusion. The error is LNT_MEASURE_SKIPPED only if the command skips `new`. */
static LntExperiment *compare(Search *search, guint old, guint new, SequentialTest test,
                              GError **error)
{
    LntBuilds *builds = search->builds;
    LntDesign design = search->design;
    design.experiment = open_experiment(search, old, new);
    if (design.experiment->conclusion != LNT_CONCLUSION_OPEN)
        return design.experiment;
    if (!search->in_blocks) {
        if (!make_intact(builds, old, error) || !make_intact(builds, new, error))
            return NULL;
        search->in_blocks = !lnt_builds_is_intact(builds, old);
    }
    LntSubject baseline = lnt_builds_subject(builds, old);
    design.subject = lnt_builds_subject(builds, new);
    design.baselines = &baseline;
    design.n_baselines = 1;
    design.judge = judge;
    design.prepare = search->in_blocks ? prepare_block : NULL;
    design.data = &(Pair){builds, old, new, test};
    g_autoptr(GError) cause = NULL;
    if (lnt_design_run(&design, &cause)) {
        search->design.method = design.method;
        return design.experiment;
    }
    if (design.failed == &baseline && cause->code == LNT_MEASURE_SKIPPED)
        cause->code = LNT_MEASURE_FAILED;
    g_propagate_error(error, g_steal_pointer(&cause));
    return NULL;
}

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
    search->steps[index] = experiment;
    set_side(search, index,
             experiment->conclusion == LNT_CONCLUSION_CHANGED ? SIDE_BAD : SIDE_GOOD);
}

/* Reads back the hashes and the steps that earlier calls stored. */
static void resume(Search *search)
{
    LntBuilds *builds = search->builds;
    g_autoptr(GHashTable) hashes = g_hash_table_new(g_str_hash, g_str_equal);
    LNT_FOR_EACH_POINTER (LntArm, arm, search->ends->arms) {
        if (arm->revision)
            g_hash_table_insert(hashes, arm->revision, arm->hash);
    }
    for (guint i = 1; i + 1 < builds->count; i++) {
        builds->at[i].hash = g_strdup(g_hash_table_lookup(hashes, builds->at[i].revision));
        if (!builds->at[i].hash || side_of(search, i) != SIDE_UNKNOWN)
            continue;
        const LntExperiment *step = find_experiment(search, 0, i);
        if (step && step->conclusion != LNT_CONCLUSION_OPEN)
            add_step(search, i, step);
        else
            set_side(search, i, SIDE_UNKNOWN);
    }
}

/* Moves the last good and the first bad revision inwards, as far as the known sides allow. */
static void close_in(Search *search)
{
    for (guint i = search->last_good + 1; i < search->first_bad; i++) {
        if (side_of(search, i) == SIDE_GOOD)
            search->last_good = i;
        else if (side_of(search, i) == SIDE_BAD)
            search->first_bad = i;
    }
}

/* The middle of the longest stretch of unbuilt revisions in which the hash changes, or 0. */
static guint choose_build(const Search *search)
{
    const LntBuild *at = search->builds->at;
    g_autoptr(GArray) stretch = lnt_array_new(guint);
    guint chosen = 0, longest = 0, known = search->last_good;
    for (guint i = known + 1; i <= search->first_bad; i++) {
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
    g_autoptr(GArray) unknown = lnt_array_new(guint);
    for (guint i = search->last_good + 1; i < search->first_bad; i++) {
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
    set_side(search, index, side_of(search, index)); /* so that a new hash counts as seen */
    add_build(search->ends, &search->builds->at[index]);
    const LntDesign *design = &search->design;
    return lnt_store_save_experiment(design->engine->store, design->history->machine, search->ends,
                                     error);
}

static bool measure(Search *search, guint index, GError **error)
{
    g_autoptr(GError) cause = NULL;
    const LntExperiment *step = compare(search, 0, index, lnt_sequential_locate, &cause);
    if (step) {
        add_step(search, index, step);
    } else if (g_error_matches(cause, LNT_MEASURE_ERROR, LNT_MEASURE_SKIPPED)) {
        set_side(search, index, SIDE_SKIPPED);
    } else {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    return true;
}

/* If the suspicion is right, this revision and the one before it settle the search. */
static bool try_likeliest(Search *search, GError **error)
{
    guint likeliest = search->builds->likeliest;
    for (guint index = likeliest; likeliest && index + 2 > likeliest; index--) {
        close_in(search);
        const LntBuild *candidate = &search->builds->at[index];
        if (index == search->first_bad)
            continue;
        if (index <= search->last_good || index > search->first_bad)
            break;
        if ((!candidate->hash && !candidate->skipped && !build(search, index, error)) ||
            (side_of(search, index) == SIDE_UNKNOWN && !measure(search, index, error)))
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

/* The figures must be those of the last good and the first bad binary against each other. A step
 * has them already if the last good binary is that of the good end. */
static bool conclude(Search *search, LntBisection *result, GError **error)
{
    const LntBuild *at = search->builds->at;
    const LntExperiment *evidence = NULL;
    for (guint i = 0; i < search->builds->count; i++) {
        if (search->steps[i] && g_str_equal(at[search->last_good].hash, at[0].hash) &&
            g_str_equal(at[search->first_bad].hash, at[i].hash))
            evidence = search->steps[i];
    }
    if (!evidence)
        evidence =
            compare(search, search->last_good, search->first_bad, lnt_sequential_confirm, error);
    if (!evidence)
        return false;
    result->figures = evidence->figures;
    result->outcome = evidence->conclusion != LNT_CONCLUSION_CHANGED ? LNT_BISECT_GRADUAL
                      : search->first_bad > search->last_good + 1    ? LNT_BISECT_AMBIGUOUS
                                                                     : LNT_BISECT_FOUND;
    return true;
}

/* Copies are kept only if both ends leave their binary at one path, and the command can be given
 * another. */
static bool build_ends(LntBuilds *builds, const LntSampler *sampler, GError **error)
{
    builds->keeps_copies = sampler && sampler->is_told_binary;
    const guint ends[] = {0, builds->count - 1};
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
        if (!lnt_builds_make(builds, ends[i], error))
            return false;
        if (builds->at[ends[i]].skipped)
            return lnt_fail(
                error, "cannot test '%.12s': %s" LNT_HINT "both ends must build, and have the test",
                builds->at[ends[i]].revision, builds->at[ends[i]].skipped);
    }
    builds->keeps_copies &= g_strcmp0(builds->at[0].path, builds->at[ends[1]].path) == 0;
    return true;
}

static bool has_hash(const LntExperiment *experiment, const char *revision, const LntBuild *build)
{
    const LntArm *arm = lnt_experiment_arm_at(experiment, revision);
    return arm && g_strcmp0(arm->hash, build->hash) == 0;
}

/* Where the builds are ours, a rerun may have shown already that just these two differ. */
static bool adopt_rerun(Search *search, GError **error)
{
    const LntBuilds *builds = search->builds;
    const LntDesign *design = &search->design;
    double worse = design->suspicion.after - design->suspicion.before;
    if (!builds->make || find_experiment(search, 0, search->first_bad))
        return true;
    LNT_FOR_EACH_POINTER (const LntExperiment, rerun, design->history->experiments) {
        if (rerun->kind == LNT_EXPERIMENT_BISECT || rerun->conclusion != LNT_CONCLUSION_CHANGED ||
            !g_str_equal(rerun->test, builds->test) ||
            !g_str_equal(rerun->metric, design->metric.name) ||
            !has_hash(rerun, rerun->last_good, &builds->at[0]) ||
            !has_hash(rerun, rerun->revision, &builds->at[search->first_bad]) ||
            worse * (rerun->figures.after - rerun->figures.before) <= 0)
            continue;
        LntExperiment *ends = open_experiment(search, 0, search->first_bad);
        ends->conclusion = LNT_CONCLUSION_CHANGED;
        ends->figures = rerun->figures;
        return lnt_store_save_experiment(design->engine->store, design->history->machine, ends,
                                         error);
    }
    return true;
}

static bool compare_ends(Search *search, GError **error)
{
    guint bad = search->first_bad;
    /* If an earlier bisection failed to reproduce the regression, the user has probably changed
     * something since, so this one starts afresh. */
    const LntExperiment *earlier = find_experiment(search, 0, bad);
    if (earlier && (earlier->conclusion == LNT_CONCLUSION_UNCHANGED ||
                    (earlier->conclusion == LNT_CONCLUSION_OPEN &&
                     lnt_experiment_samples(earlier, earlier->since) >= LNT_MOST_ROUNDS)))
        search->began = earlier->time + 1;
    if (!adopt_rerun(search, error))
        return false;
    search->ends = compare(search, 0, bad, lnt_sequential_confirm, error);
    if (!search->ends)
        return false;
    search->began = search->ends->time;
    search->design.suspicion.before = search->ends->figures.before;
    search->design.suspicion.after = search->ends->figures.after;
    set_side(search, 0, SIDE_GOOD);
    add_step(search, bad, search->ends);
    return true;
}

/* Without measuring, there is a culprit only if the hash changes just once. */
static bool search_hashes(Search *search, LntBisection *result, GError **error)
{
    LntBuilds *builds = search->builds;
    set_side(search, 0, SIDE_GOOD);
    set_side(search, search->first_bad, SIDE_BAD);
    for (guint index; !choose_measurement(search) && (index = choose_build(search));
         close_in(search)) {
        if (!lnt_builds_make(builds, index, error))
            return false;
    }
    result->outcome =
        search->first_bad == search->last_good + 1 ? LNT_BISECT_FOUND : LNT_BISECT_AMBIGUOUS;
    return true;
}

/* Sets the outcome and the figures. */
static bool search_revisions(Search *search, LntBisection *result, GError **error)
{
    const LntBuild *at = search->builds->at;
    if (g_str_equal(at[0].hash, at[search->first_bad].hash)) {
        result->outcome = LNT_BISECT_SAME_BINARY;
        return true;
    }
    if (!search->design.sampler)
        return search_hashes(search, result, error);
    if (!compare_ends(search, error))
        return false;
    if (search->ends->conclusion != LNT_CONCLUSION_CHANGED) {
        result->figures = search->ends->figures;
        result->outcome = search->ends->conclusion == LNT_CONCLUSION_OPEN
                              ? LNT_BISECT_UNDECIDED
                              : LNT_BISECT_NOT_REPRODUCED;
        return true;
    }
    resume(search);
    return try_likeliest(search, error) && narrow(search, error) && conclude(search, result, error);
}

/* Fills in the names, the counts and the steps. */
static void describe_search(const Search *search, LntBisection *result)
{
    const LntBuilds *builds = search->builds;
    result->test = builds->test;
    result->metric = search->design.metric.name;
    result->unit = search->design.metric.unit;
    result->good_end = builds->at[0].revision;
    result->last_good = builds->at[search->last_good].revision;
    result->first_bad = builds->at[search->first_bad].revision;
    if (result->outcome == LNT_BISECT_FOUND)
        lnt_builds_describe(builds, search->first_bad, &result->author, &result->subject);
    if (search->design.method.together || search->design.method.reason)
        result->method = lnt_method_describe(search->design.method);
    result->n_builds = builds->n_built;
    result->n_revisions = builds->count;
    result->in_blocks = search->in_blocks;
    result->steps = lnt_array_new(LntBisectStep);
    for (guint i = 0; i < builds->count; i++) {
        const LntExperiment *experiment = search->steps[i];
        if (!experiment)
            continue;
        const LntBuild *build = &builds->at[i];
        LntBisectStep step = {build->revision, build->hash, experiment->conclusion,
                              experiment->figures.change,
                              lnt_experiment_samples(experiment, build->revision)};
        g_array_append_val(result->steps, step);
    }
}

static LntId choose_series(LntCatalog *catalog, const char *name, const char *metric)
{
    LntId test = lnt_catalog_add_test(catalog, name);
    g_autofree LntId *main_series = lnt_main_series(catalog);
    if (!metric && main_series[test] != LNT_NO_ID)
        return main_series[test];
    return lnt_catalog_add_series(catalog, test, metric ? metric : LNT_DEFAULT_METRIC);
}

LntBisection *lnt_bisect(const LntEngine *engine, LntHistory *history, LntBuilds *builds,
                         const char *metric, LntSampler *sampler, GError **error)
{
    LntId series = choose_series(history->catalog, builds->test, metric);
    LntTraits traits = lnt_series_traits(history->catalog, series, engine->settings);
    double worse = traits.higher_is_better ? -SMALL_REGRESSION : SMALL_REGRESSION;
    LntDesign design = {
        .engine = engine,
        .history = history,
        .sampler = sampler,
        .metric = {lnt_catalog_series(history->catalog, series)->metric, traits.unit, true},
        .suspicion = {1, 1 + worse, traits.min_change, NAN}};
    if (sampler) {
        sampler->known_tests = history->catalog;
        sampler->only_test = builds->test;
    }

    g_autofree const LntExperiment **steps = g_new0(const LntExperiment *, builds->count);
    g_autoptr(GHashTable) sides = g_hash_table_new(g_str_hash, g_str_equal);
    Search search = {builds, design, .steps = steps, .sides = sides,
                     .first_bad = builds->count - 1};
    LntBisection result = {.figures = lnt_figures_none()};
    if (!build_ends(builds, sampler, error) || !search_revisions(&search, &result, error))
        return NULL;
    describe_search(&search, &result);
    return g_memdup2(&result, sizeof result);
}

void lnt_bisection_free(LntBisection *bisection)
{
    if (!bisection)
        return;
    g_array_unref(bisection->steps);
    g_free(bisection->author);
    g_free(bisection->subject);
    g_free(bisection->method);
    g_free(bisection);
}

/* Whether the culprit has caused clearly less than the change between the ends. */
static bool is_partial(const LntBisection *bisection)
{
    const double most_of_it = 0.8;
    const GArray *steps = bisection->steps;
    if (steps->len < 2)
        return false;
    double whole = log1p(g_array_index(steps, LntBisectStep, steps->len - 1).change);
    return fmax(log1p(bisection->figures.change_low) / whole,
                log1p(bisection->figures.change_high) / whole) < most_of_it;
}

/* Why no single commit is to blame for all of it, or NULL if there is nothing to say. */
static char *describe_failure(const LntBisection *bisection)
{
    switch (bisection->outcome) {
    case LNT_BISECT_FOUND:
        return is_partial(bisection) ? g_strdup_printf("that commit alone gives %+.0f%%",
                                                       100 * bisection->figures.change)
                                     : NULL;
    case LNT_BISECT_AMBIGUOUS:
        return g_strdup_printf(
            "one of the commits %.12s..%.12s, since those between could not be built or run",
            bisection->last_good, bisection->first_bad);
    case LNT_BISECT_GRADUAL:
        return g_strdup("no single commit: it came in several small steps");
    case LNT_BISECT_NOT_REPRODUCED:
        return g_strdup("no commit found: fresh builds of both ends measure alike");
    case LNT_BISECT_UNDECIDED:
        return g_strdup("no commit found: too noisy to bisect");
    default:
        return NULL;
    }
}

void lnt_bisection_explain(const LntBisection *bisection, LntExplanation *explanation)
{
    explanation->is_searched = true;
    lnt_text_replace(&explanation->failure, describe_failure(bisection));
    if (bisection->outcome != LNT_BISECT_FOUND)
        return;
    lnt_text_replace(&explanation->culprit, g_strdup(bisection->first_bad));
    lnt_text_replace(&explanation->author, g_strdup(bisection->author));
    lnt_text_replace(&explanation->subject, g_strdup(bisection->subject));
}
