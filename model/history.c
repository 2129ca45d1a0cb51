#include "model/history.h"

#include <string.h>

#include "model/builder.h"
#include "model/revision.h"
#include "model/settings.h"
#include "model/triage.h"

static void clear_batch(gpointer data)
{
    LntBatch *batch = data;
    lnt_results_unref(batch->results);
    lnt_facts_clear(&batch->facts);
}

static void free_attachment(gpointer data)
{
    LntAttachment *attachment = data;
    g_free(attachment->test);
    g_bytes_unref(attachment->bytes);
    g_free(attachment);
}

static void clear_run(gpointer data)
{
    LntRun *run = data;
    g_free(run->revision);
    g_clear_pointer(&run->spellings, g_ptr_array_unref);
    g_free(run->commit);
    g_array_unref(run->batches);
    g_clear_pointer(&run->profiles, g_ptr_array_unref);
}

static void release_run(gpointer run)
{
    g_atomic_rc_box_release_full(run, clear_run);
}

/* Gives a history the parts that a line does not borrow from its whole. */
static void begin_runs(LntHistory *history)
{
    history->runs = g_ptr_array_new_with_free_func(release_run);
    history->triage = NULL;
    history->successors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    history->positions = g_hash_table_new(g_str_hash, g_str_equal);
}

LntHistory *lnt_history_new(const char *machine)
{
    LntHistory *history = g_atomic_rc_box_new(LntHistory);
    *history = (LntHistory){
        .machine = g_strdup(machine),
        .catalog = lnt_catalog_new(),
        .experiments = g_ptr_array_new_with_free_func((GDestroyNotify)lnt_experiment_free),
        .tallies = lnt_tallies_new(),
        .unread_until = LNT_NO_TIME,
        .explanations = g_ptr_array_new_with_free_func((GDestroyNotify)lnt_explanation_free),
        .first_trial = LNT_NO_POSITION,
        .owners = lnt_array_new(LntOwner),
    };
    begin_runs(history);
    return history;
}

LntHistory *lnt_history_ref(LntHistory *history)
{
    return g_atomic_rc_box_acquire(history);
}

/* A line borrows the catalog of its whole history. */
static void free_own_catalog(const LntHistory *history, LntCatalog *catalog)
{
    if (!history->whole || catalog != history->whole->catalog)
        lnt_catalog_free(catalog);
}

static void clear_history(gpointer data)
{
    LntHistory *history = data;
    lnt_triage_index_free(history->triage);
    g_hash_table_unref(history->positions);
    g_hash_table_unref(history->successors);
    g_ptr_array_unref(history->runs);
    lnt_id_map_free(history->renamed);
    free_own_catalog(history, history->submitted);
    free_own_catalog(history, history->catalog);
    if (history->whole) {
        lnt_history_unref(history->whole);
        return;
    }
    if (history->free_source)
        history->free_source(history->source);
    g_array_unref(history->owners);
    g_ptr_array_unref(history->experiments);
    g_array_unref(history->tallies);
    g_ptr_array_unref(history->explanations);
    g_free(history->machine);
}

void lnt_history_unref(LntHistory *history)
{
    if (history)
        g_atomic_rc_box_release_full(history, clear_history);
}

GPtrArray *lnt_history_array_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)lnt_history_unref);
}

static void index_run(LntHistory *history, LntPosition position)
{
    const LntRun *run = lnt_history_run(history, position);
    gpointer value = GUINT_TO_POINTER(position + 1);
    g_hash_table_insert(history->positions, run->revision, value);
    for (guint i = 0; run->spellings && i < run->spellings->len; i++)
        g_hash_table_insert(history->positions, run->spellings->pdata[i], value);
}

static void index_runs(LntHistory *history)
{
    g_hash_table_remove_all(history->positions);
    for (LntPosition position = 0; position < history->runs->len; position++)
        index_run(history, position);
}

LntRun *lnt_history_add_batch(LntHistory *history, const char *revision, LntBatch batch)
{
    LntPosition position = lnt_history_find(history, revision);
    if (position == LNT_NO_POSITION) {
        position = history->runs->len;
        LntRun *run = g_atomic_rc_box_new(LntRun);
        *run = (LntRun){.revision = g_strdup(revision),
                        .arrival = position,
                        .batches = lnt_array_new_full(LntBatch, clear_batch)};
        g_ptr_array_add(history->runs, run);
        index_run(history, position);
    }
    LntRun *run = lnt_history_run(history, position);
    g_array_append_val(run->batches, batch);
    return run;
}

void lnt_history_append(LntHistory *history, const char *revision, LntBatch batch)
{
    g_autoptr(GString) name = g_string_new(revision);
    while (lnt_history_find(history, name->str) != LNT_NO_POSITION ||
           (history->whole && lnt_history_find(history->whole, name->str) != LNT_NO_POSITION))
        g_string_append_c(name, '+');
    lnt_history_add_batch(history, name->str, batch);
}

void lnt_run_attach(LntRun *run, const char *test, GBytes *bytes)
{
    if (!run->profiles)
        run->profiles = g_ptr_array_new_with_free_func(free_attachment);
    LntAttachment attachment = {g_strdup(test), g_bytes_ref(bytes)};
    g_ptr_array_add(run->profiles, g_memdup2(&attachment, sizeof attachment));
}

bool lnt_history_rename(LntHistory *history, GHashTable *renames, GError **error)
{
    if (history->submitted)
        lnt_catalog_free(history->catalog);
    else
        history->submitted = history->catalog;
    lnt_id_map_free(history->renamed);
    history->catalog = lnt_catalog_new_in_base_units();
    history->renamed = lnt_catalog_merge(history->catalog, history->submitted, renames, error);
    return history->renamed;
}

bool lnt_history_use_base_units(LntHistory *history, GError **error)
{
    return history->submitted || !lnt_catalog_has_scales(history->catalog) ||
           lnt_history_rename(history, NULL, error);
}

void lnt_history_filter(LntHistory *history, bool (*keep)(const LntRun *, LntPosition, gpointer),
                        gpointer data)
{
    gsize count = 0;
    g_autofree gpointer *runs = g_ptr_array_steal(history->runs, &count);
    for (LntPosition position = 0; position < count; position++) {
        if (keep(runs[position], position, data))
            g_ptr_array_add(history->runs, runs[position]);
        else
            release_run(runs[position]);
    }
    index_runs(history);
}

void lnt_run_add_spelling(LntRun *run, const char *name)
{
    if (!run->spellings)
        run->spellings = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(run->spellings, g_strdup(name));
}

GPtrArray *lnt_history_names(const LntHistory *history)
{
    GPtrArray *names = g_ptr_array_sized_new(history->runs->len);
    LNT_FOR_EACH_POINTER (const LntRun, run, history->runs)
        g_ptr_array_add(names, run->naming == LNT_NAMED_BY_INPUT ? run->revision : NULL);
    return names;
}

static bool has_stored_copy(const LntRun *run, const LntBatch *batch)
{
    LNT_FOR_EACH (const LntBatch, other, run->batches) {
        if (batch->fingerprint && other->fingerprint == batch->fingerprint &&
            other->replaced == batch->replaced)
            return true;
    }
    return false;
}

int lnt_batch_compare_arrivals(gconstpointer a, gconstpointer b)
{
    return LNT_COMPARE(((const LntBatch *)a)->stored_id, ((const LntBatch *)b)->stored_id);
}

/* An import that had no repository may have stored the same results under both spellings. They
 * count once. */
static void absorb(LntRun *run, const LntRun *other)
{
    lnt_run_add_spelling(run, other->revision);
    if (!run->commit)
        run->commit = g_strdup(other->commit);
    LNT_FOR_EACH (const LntBatch, batch, other->batches) {
        if (has_stored_copy(run, batch))
            continue;
        LntBatch copy = *batch;
        copy.results = batch->results ? lnt_results_ref(batch->results) : NULL;
        copy.facts = lnt_facts_ref(batch->facts);
        g_array_append_val(run->batches, copy);
    }
    g_array_sort(run->batches, lnt_batch_compare_arrivals);
}

static bool is_first_spelling(G_GNUC_UNUSED const LntRun *run, LntPosition position,
                              gpointer firsts)
{
    return ((const guint *)firsts)[position] == position;
}

void lnt_history_join_spellings(LntHistory *history, const GPtrArray *commits)
{
    g_autoptr(GPtrArray) names = lnt_history_names(history);
    g_autofree guint *firsts = lnt_revisions_group(names, commits);
    bool joined = false;
    for (LntPosition i = 0; i < history->runs->len; i++) {
        LntRun *run = lnt_history_run(history, i);
        run->commit = commits ? g_strdup(commits->pdata[i]) : NULL;
        if (firsts[i] != i)
            absorb(lnt_history_run(history, firsts[i]), run);
        joined |= firsts[i] != i;
    }
    if (joined)
        lnt_history_filter(history, is_first_spelling, firsts);
}

static bool has_batches(const LntRun *run, G_GNUC_UNUSED LntPosition position,
                        G_GNUC_UNUSED gpointer data)
{
    return run->batches->len > 0;
}

void lnt_history_remove_empty_runs(LntHistory *history)
{
    lnt_history_filter(history, has_batches, NULL);
}

void lnt_history_remove_replaced(LntHistory *history)
{
    bool emptied = false;
    LNT_FOR_EACH_POINTER (LntRun, run, history->runs) {
        for (guint i = run->batches->len; i-- > 0;) {
            gint64 replaced = g_array_index(run->batches, LntBatch, i).replaced;
            run->replaced = MAX(run->replaced, replaced);
            if (replaced)
                g_array_remove_index(run->batches, i);
        }
        emptied |= run->batches->len == 0;
    }
    if (emptied) /* two merged stores have each replaced the results of the other */
        lnt_history_remove_empty_runs(history);
}

static bool is_replaced_after(const LntHistory *history, const char *revision, gint64 time)
{
    LntPosition position = lnt_history_find(history, revision);
    gint64 replaced =
        position == LNT_NO_POSITION ? 0 : lnt_history_run(history, position)->replaced;
    return replaced && replaced > time;
}

void lnt_history_remove_spoiled_reruns(LntHistory *history)
{
    for (guint i = history->experiments->len; i-- > 0;) {
        const LntExperiment *rerun = history->experiments->pdata[i];
        if (rerun->kind != LNT_EXPERIMENT_BISECT &&
            (is_replaced_after(history, rerun->revision, rerun->time) ||
             is_replaced_after(history, rerun->since, rerun->time) ||
             is_replaced_after(history, rerun->last_good, rerun->time)))
            g_ptr_array_remove_index(history->experiments, i);
    }
}

/* The time at which the first experiment of the runs from `first` on began. */
static gint64 find_earliest_experiment(const LntHistory *history, LntPosition first)
{
    gint64 earliest = G_MAXINT64;
    LNT_FOR_EACH (const LntExperimentTally, tally, history->tallies) {
        LntPosition position = lnt_history_find(history, tally->revision);
        if (first == 0 || (position != LNT_NO_POSITION && position >= first))
            earliest = MIN(earliest, tally->earliest);
    }
    return earliest;
}

bool lnt_history_read_experiments(LntHistory *history, LntPosition first, GError **error)
{
    LntHistory *whole = history->whole ? history->whole : history;
    gint64 from = find_earliest_experiment(history, first), until = whole->unread_until, least = 0;
    if (from >= until)
        return true;
    LNT_FOR_EACH (const LntExperimentTally, tally, whole->tallies)
        least += tally->earliest >= from ? tally->count : 0;
    GPtrArray *earlier = whole->load_experiments(whole->source, from, until,
                                                 least - whole->n_experiments_read, error);
    if (!earlier)
        return false;
    whole->unread_until = from;
    whole->n_experiments_read += earlier->len;
    gsize n_later = 0;
    g_autofree gpointer *later = g_ptr_array_steal(whole->experiments, &n_later);
    g_ptr_array_extend_and_steal(whole->experiments, earlier);
    for (gsize i = 0; i < n_later; i++)
        g_ptr_array_add(whole->experiments, later[i]);
    lnt_history_remove_spoiled_reruns(whole);
    return true;
}

void lnt_history_set_revision(LntHistory *history, LntPosition position, const char *revision)
{
    lnt_text_replace(&lnt_history_run(history, position)->revision, g_strdup(revision));
    index_runs(history);
}

/* Which runs of a whole history lead to `last`. Each run follows its `previous` in the order. */
static bool *mark_line(const LntHistory *whole, const LntRun *last)
{
    bool *marks = g_new(bool, whole->runs->len);
    bool on_main = !last;
    for (LntPosition i = whole->runs->len; i-- > 0;) {
        const LntRun *run = lnt_history_run(whole, i);
        marks[i] = on_main ? run->place == LNT_ON_MAIN_LINE : run == last;
        if (!on_main && run == last) {
            on_main = run->place == LNT_ON_MAIN_LINE;
            last = run->previous;
        }
    }
    return marks;
}

static void note_successor(LntHistory *line, const LntRun *dropped, const char *next_kept)
{
    g_hash_table_insert(line->successors, g_strdup(dropped->revision), g_strdup(next_kept));
    for (guint i = 0; dropped->spellings && i < dropped->spellings->len; i++)
        g_hash_table_insert(line->successors, g_strdup(dropped->spellings->pdata[i]),
                            g_strdup(next_kept));
}

LntHistory *lnt_history_line(LntHistory *whole, const LntRun *last)
{
    g_assert(!whole->whole && !whole->submitted);
    LntHistory *line = g_atomic_rc_box_dup(sizeof *whole, whole);
    line->whole = lnt_history_ref(whole);
    begin_runs(line);

    g_autofree bool *marks = mark_line(whole, last);
    const char *next_kept = NULL;
    for (LntPosition i = whole->runs->len; i-- > 0;) {
        const LntRun *run = lnt_history_run(whole, i);
        if (marks[i] && run->dropped)
            note_successor(line, run, next_kept);
        else if (marks[i])
            next_kept = run->revision;
    }
    for (LntPosition i = 0; i < whole->runs->len; i++) {
        LntRun *run = lnt_history_run(whole, i);
        if (marks[i] && !run->dropped)
            g_ptr_array_add(line->runs, g_atomic_rc_box_acquire(run));
    }
    index_runs(line);
    return line;
}

void lnt_history_sort_by(LntHistory *history, GCompareDataFunc compare, gpointer data)
{
    g_ptr_array_sort_with_data(history->runs, compare, data);
    index_runs(history);
}

const char *lnt_history_revision(const LntHistory *history, LntPosition position)
{
    return position == LNT_NO_POSITION ? NULL : lnt_history_run(history, position)->revision;
}

LntPosition lnt_history_find(const LntHistory *history, const char *revision)
{
    guint found =
        revision ? GPOINTER_TO_UINT(g_hash_table_lookup(history->positions, revision)) : 0;
    return found ? found - 1 : LNT_NO_POSITION;
}

LntPosition lnt_history_find_kept(const LntHistory *history, const char *revision)
{
    const char *successor = revision ? g_hash_table_lookup(history->successors, revision) : NULL;
    return lnt_history_find(history, successor ? successor : revision);
}

/* 1041 is not short for 10412. */
static bool is_same_hash(const char *a, const char *b)
{
    return a && b && MAX(strlen(a), strlen(b)) >= LNT_USUAL_HASH &&
           strncmp(a, b, MIN(strlen(a), strlen(b))) == 0;
}

/* The runs (LntRun) whose revision may be what `name` spells. */
static GPtrArray *match_spelling(const LntHistory *history, const char *name)
{
    GPtrArray *matches = g_ptr_array_new();
    g_autofree char *number = lnt_revision_number(name);
    g_autofree char *hash =
        number && history->order == LNT_ORDER_NUMBER ? NULL : lnt_revision_hash(name);
    LNT_FOR_EACH_POINTER (LntRun, run, history->runs) {
        g_autofree char *its_number = number ? lnt_revision_number(run->revision) : NULL;
        g_autofree char *its_hash = hash ? lnt_revision_hash(run->revision) : NULL;
        if ((number && g_strcmp0(number, its_number) == 0) || is_same_hash(hash, its_hash))
            g_ptr_array_add(matches, run);
    }
    return matches;
}

static LntRun *find_by_git_name(const LntHistory *history, const char *name)
{
    g_autofree char *commit =
        history->repository ? history->find_commit(history->repository, name) : NULL;
    LNT_FOR_EACH_POINTER (LntRun, run, history->runs) {
        if (commit && g_strcmp0(run->commit, commit) == 0)
            return run;
    }
    return NULL;
}

/* The run that `name` means among all runs of the machine. */
static const LntRun *find_meant(const LntHistory *history, const char *name, GError **error)
{
    const LntHistory *whole = history->whole ? history->whole : history;
    LntPosition exact = lnt_history_find(whole, name);
    if (exact != LNT_NO_POSITION)
        return lnt_history_run(whole, exact);
    g_autoptr(GPtrArray) matches = match_spelling(whole, name);
    const LntRun *run = matches->len == 1 ? matches->pdata[0] : find_by_git_name(whole, name);
    if (run)
        return run;
    if (matches->len > 1)
        return lnt_fail_null(
            error, "'%s' matches %u revisions of machine '%s'" LNT_HINT "give more digits", name,
            matches->len, history->machine);
    return lnt_fail_null(
        error, "machine '%s' has no run at revision '%s'" LNT_HINT "its runs go from '%s' to '%s'",
        history->machine, name, lnt_history_revision(whole, 0),
        lnt_history_revision(whole, whole->runs->len - 1));
}

LntPosition lnt_history_resolve(const LntHistory *history, const char *revision, GError **error)
{
    LntPosition found = revision ? lnt_history_find(history, revision) : history->runs->len - 1;
    const LntRun *run = NULL;
    if (history->runs->len == 0)
        (void)lnt_fail(error, "machine '%s' has no runs", history->machine);
    else
        run = found == LNT_NO_POSITION ? find_meant(history, revision, error)
                                       : lnt_history_run(history, found);
    if (!run)
        return LNT_NO_POSITION;
    found = run->dropped ? LNT_NO_POSITION : lnt_history_find(history, run->revision);
    if (run->dropped)
        (void)lnt_fail(error,
                       "the run at '%s' of machine '%s' is dropped" LNT_HINT
                       "'lnt-analyze triage restore' brings it back",
                       revision, history->machine);
    else if (found == LNT_NO_POSITION)
        (void)lnt_fail(
            error, "the run at '%s' of machine '%s' is not on the line that leads to '%s'",
            revision, history->machine, lnt_history_revision(history, history->runs->len - 1));
    return found;
}

static bool contains(const char *part, const char *name)
{
    return strstr(name, part);
}

static int compare_names(gconstpointer a, gconstpointer b, gpointer catalog)
{
    return strcmp(lnt_catalog_test(catalog, *(const LntId *)a),
                  lnt_catalog_test(catalog, *(const LntId *)b));
}

GArray *lnt_history_match_tests(const LntHistory *history, const char *name, GError **error)
{
    static bool (*const looser[])(const char *, const char *) = {lnt_pattern_matches, contains};
    g_autoptr(GArray) tests = lnt_array_new(LntId);
    LntId exact = lnt_catalog_find_test(history->catalog, name);
    if (exact != LNT_NO_ID)
        g_array_append_val(tests, exact);
    for (size_t i = 0; i < G_N_ELEMENTS(looser) && tests->len == 0; i++) {
        for (LntId test = 0; test < lnt_catalog_n_tests(history->catalog); test++) {
            if (looser[i](name, lnt_catalog_test(history->catalog, test)))
                g_array_append_val(tests, test);
        }
    }
    if (tests->len == 0)
        return lnt_fail_null(error,
                             "machine '%s' has no test '%s'" LNT_HINT
                             "give a part of its name, or a pattern with * and ?",
                             history->machine, name);
    g_array_sort_with_data(tests, compare_names, history->catalog);
    return g_steal_pointer(&tests);
}

GArray *lnt_history_series(const LntHistory *history, const GArray *tests, const char *metric)
{
    const LntCatalog *catalog = history->catalog;
    g_autofree bool *wanted = g_new0(bool, lnt_catalog_n_tests(catalog));
    for (guint i = 0; i < tests->len; i++)
        wanted[g_array_index(tests, LntId, i)] = true;
    GArray *found = lnt_array_new(LntId);
    for (LntId id = 0; id < lnt_catalog_n_series(catalog); id++) {
        const LntSeries *series = lnt_catalog_series(catalog, id);
        if (wanted[series->test] && (!metric || strcmp(metric, series->metric) == 0))
            g_array_append_val(found, id);
    }
    return found;
}

static const LntBatch *last_batch_of(const LntRun *run)
{
    return &g_array_index(run->batches, LntBatch, run->batches->len - 1);
}

gint64 lnt_history_last_import(const LntHistory *history)
{
    const LntHistory *whole = history->whole ? history->whole : history;
    const LntBatch *last = NULL;
    LNT_FOR_EACH_POINTER (const LntRun, run, whole->runs) {
        if (!last || last_batch_of(run)->stored_id > last->stored_id)
            last = last_batch_of(run);
    }
    gint64 first = last ? last->stored_id : 0;
    LNT_FOR_EACH_POINTER (const LntRun, run, whole->runs) {
        LNT_FOR_EACH (const LntBatch, batch, run->batches)
            first = batch->imported == last->imported ? MIN(first, batch->stored_id) : first;
    }
    return first;
}

gint64 lnt_run_newest_batch(const LntRun *run)
{
    return last_batch_of(run)->stored_id;
}

gint64 lnt_run_time(const LntRun *run)
{
    gint64 earliest = LNT_NO_TIME;
    LNT_FOR_EACH (const LntBatch, batch, run->batches) {
        if (batch->time != LNT_NO_TIME && (earliest == LNT_NO_TIME || batch->time < earliest))
            earliest = batch->time;
    }
    return earliest;
}

LntFacts lnt_history_facts(const LntHistory *history, LntPosition first, LntPosition last)
{
    LntFacts facts = {0};
    for (LntPosition position = first; position <= last; position++) {
        LNT_FOR_EACH (const LntBatch, batch, lnt_history_run(history, position)->batches)
            lnt_facts_add(&facts, batch->facts);
    }
    return facts;
}

LntResults *lnt_history_load_batch(const LntHistory *history, const LntBatch *batch, GError **error)
{
    return batch->results ? lnt_results_ref(batch->results)
                          : history->load(history->source, batch->stored_id, error);
}

static int compare_batch_times(gconstpointer a, gconstpointer b)
{
    return LNT_COMPARE(((const LntBatch *)a)->time, ((const LntBatch *)b)->time);
}

/* Loads a batch without the tests that a later batch of its run has in another version. */
static LntResults *load_current(const LntHistory *history, const LntBatch *batch, LntFacts of_run,
                                GError **error)
{
    g_autoptr(LntResults) results = lnt_history_load_batch(history, batch, error);
    if (!results || !batch->facts.versions || batch->facts.versions == of_run.versions)
        return g_steal_pointer(&results);
    const LntCatalog *catalog = history->submitted ? history->submitted : history->catalog;
    g_autoptr(LntBuilder) builder = lnt_builder_new();
    for (const LntOutcome *outcome = results->outcomes;
         outcome < results->outcomes + results->n_outcomes; outcome++) {
        const char *test = lnt_catalog_test(catalog, outcome->test);
        const char *version = lnt_facts_get(batch->facts.versions, test);
        if (version && !g_str_equal(version, lnt_facts_get(of_run.versions, test)))
            continue;
        lnt_builder_test(builder, outcome->test, outcome->status, outcome->hash[LNT_HASH_GIVEN],
                         outcome->hash[LNT_HASH_OWN]);
        for (LntId id = lnt_catalog_series_of(catalog, outcome->test); id != LNT_NO_ID;
             id = lnt_catalog_series(catalog, id)->sibling)
            lnt_builder_cell(builder, results, lnt_results_cell(results, id));
    }
    g_autoptr(GPtrArray) layers = lnt_builder_finish(builder);
    return lnt_results_ref(layers->pdata[0]);
}

LntResults *lnt_history_load_merged(const LntHistory *history, const GArray *arrived,
                                    GError **error)
{
    g_autoptr(GArray) batches = lnt_array_new(LntBatch);
    g_array_append_vals(batches, arrived->data, arrived->len);
    bool all_timed = true;
    g_auto(LntFacts) facts = {0};
    LNT_FOR_EACH (const LntBatch, batch, batches) {
        all_timed &= batch->time != LNT_NO_TIME;
        lnt_facts_add(&facts, (LntFacts){.versions = batch->facts.versions});
    }
    if (all_timed)
        g_array_sort(batches, compare_batch_times);

    g_autoptr(GPtrArray) parts = lnt_results_array_new();
    LNT_FOR_EACH (const LntBatch, batch, batches) {
        LntResults *part = load_current(history, batch, facts, error);
        if (!part)
            return NULL;
        g_ptr_array_add(parts, part);
    }
    g_autoptr(LntResults) results = lnt_results_merge(parts, history->renamed);
    return lnt_results_skip_partial_total(results, history->catalog);
}

LntResults *lnt_history_load(const LntHistory *history, LntPosition position, GError **error)
{
    return lnt_history_load_merged(history, lnt_history_run(history, position)->batches, error);
}
