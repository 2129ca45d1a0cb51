/* Adds histories to the store, leaving out what it already holds. The rules are in
 * docs/internals/store.md. */
#include "model/builder.h"
#include "store/machine.h"

/* The import of one history. */
typedef struct {
    LntStore *store;
    const LntHistory *history;
    const LntIdMap *map; /* from the history's ids to the stored ones */
    const LntFingerprinter *fingerprinter;
    /* These convert to base units. They are NULL unless `map` converts units. */
    const LntIdMap *stored_to_base, *given_to_base;
    LntMachine *machine;
    LntBatches *batches;
    GHashTable *renamed; /* see lnt_stored_revision */
    LntImported *counts;
    gint64 now;
    gint64 n_batches_before;
    bool replaces;
} Import;

/* A batch that was stored before the submission in hand. */
typedef struct {
    gint64 id, run, time, fingerprint, replaced;
    bool paired; /* with a batch of another store */
} Held;

/* The stored run that a submitted run goes to. */
typedef struct {
    gint64 id;          /* 0 until it is found or added */
    GArray *held;       /* Held, under every spelling of its revision, oldest first */
    bool is_replaced;   /* this import has taken batches out of it */
    bool is_outdated;   /* the submission has results that the run has replaced */
    gint64 latest_time; /* that a new batch may have, or LNT_NO_TIME for any */
} Target;

static bool run_holds(const Import *import, gint64 run, gint64 fingerprint)
{
    return lnt_sql_number(
        import->store, "SELECT 1 FROM batches WHERE machine = ? AND digest = ? AND run = ?",
        LNT_VALUES(lnt_sql_int(import->machine->id), lnt_sql_int(fingerprint), lnt_sql_int(run)));
}

static int compare_held(gconstpointer a, gconstpointer b)
{
    return LNT_COMPARE(((const Held *)a)->id, ((const Held *)b)->id);
}

/* Makes the stored run with this id, unless that is 0, a part of the target. */
static void include_run(const Import *import, Target *target, gint64 run)
{
    if (!run)
        return;
    target->id = target->id ? target->id : run;
    g_auto(LntQuery) rows =
        lnt_sql_rows(import->store, "batches", "WHERE machine = ? AND run = ?",
                     LNT_VALUES(lnt_sql_int(import->machine->id), lnt_sql_int(run)));
    while (lnt_query_next(&rows)) {
        gint64 id = rows.row.batch.id.integer;
        Held held = {.id = id,
                     .run = run,
                     .time = lnt_value_time(rows.row.batch.time),
                     .fingerprint = rows.row.batch.fingerprint.integer,
                     .replaced = lnt_replaced_time(import->store, import->machine, id)};
        g_array_append_val(target->held, held);
    }
    g_array_sort(target->held, compare_held);
}

static void find_named(const Import *import, Target *target, const LntRun *run)
{
    for (guint i = 0; i < (run->spellings ? run->spellings->len : 1); i++) {
        const char *name = run->spellings ? run->spellings->pdata[i] : run->revision;
        gint64 id = lnt_machine_find_run(import->store, import->machine, name);
        if (id && !target->id)
            g_hash_table_insert(import->renamed, run->revision, g_strdup(name));
        include_run(import, target, id);
    }
    if (!target->id) /* another process may have stored it since its spellings were looked up */
        include_run(import, target,
                    lnt_machine_find_run(import->store, import->machine, run->revision));
}

/* The batch of the target that `given` is an export of, or NULL. An export is in base units, and a
 * number of 17 digits may lose its last on the way from ms to seconds and back. So both batches
 * are compared in base units. */
static Held *find_exported(const Import *import, const Target *target, LntResults *given)
{
    if (!import->given_to_base)
        return NULL;
    g_autoptr(LntResults) converted = lnt_results_renumber(given, import->given_to_base);
    gint64 fingerprint = lnt_fingerprint(import->fingerprinter, converted);

    g_autoptr(LntBatches) reader = lnt_batches_new(import->store, import->machine);
    LNT_FOR_EACH (Held, held, target->held) {
        g_autoptr(LntResults) stored = held->paired ? NULL : lnt_batches_read(reader, held->id);
        g_autoptr(LntResults) exported =
            stored ? lnt_results_renumber(stored, import->stored_to_base) : NULL;
        if (exported && lnt_fingerprint(import->fingerprinter, exported) == fingerprint)
            return held;
    }
    return NULL;
}

/* The batch of the target that `given` repeats, or NULL. Results can be replaced and then brought
 * back, so the n-th copy in another store is paired with the n-th copy here. */
static Held *find_repeat(const Import *import, const Target *target, LntResults *given,
                         gint64 fingerprint)
{
    LNT_FOR_EACH (Held, held, target->held) {
        if (held->fingerprint == fingerprint && !held->paired)
            return held;
    }
    return find_exported(import, target, given);
}

/* The profiles of the run go too, since they are of the same spoiled measurement. */
static void take_out(const Import *import, Target *target, Held *held, gint64 time)
{
    lnt_replaced_add(import->store, import->machine, held->id, time);
    lnt_profiles_remove(import->store, import->machine, held->run);
    held->replaced = time;
    import->counts->replaced_runs += !target->is_replaced;
    target->is_replaced = true;
}

/* Whether the submitted batches are just those that the target has now. */
static bool changes_nothing(const Import *import, const Target *target, const LntRun *run)
{
    g_autofree gint64 *given = g_new(gint64, run->batches->len);
    g_autoptr(GHashTable) submitted = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GHashTable) standing = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < run->batches->len; i++) {
        g_autoptr(LntResults) results =
            lnt_results_renumber(g_array_index(run->batches, LntBatch, i).results, import->map);
        given[i] = lnt_fingerprint(import->fingerprinter, results);
        g_hash_table_add(submitted, &given[i]);
    }
    LNT_FOR_EACH (Held, held, target->held) {
        if (!held->replaced && !g_hash_table_contains(submitted, &held->fingerprint))
            return false;
        if (!held->replaced)
            g_hash_table_add(standing, &held->fingerprint);
    }
    return g_hash_table_size(standing) == g_hash_table_size(submitted);
}

/* Takes the batches of earlier imports out of the target. The run keeps its time, so that it keeps
 * its place in a history that is ordered by time. */
static void empty_target(const Import *import, Target *target)
{
    for (guint i = target->held->len; i-- > 0;) {
        Held *held = &g_array_index(target->held, Held, i);
        if (held->id > import->n_batches_before)
            continue;
        if (!held->replaced && held->time != LNT_NO_TIME &&
            (target->latest_time == LNT_NO_TIME || held->time < target->latest_time))
            target->latest_time = held->time;
        if (!held->replaced)
            take_out(import, target, held, import->now);
        g_array_remove_index(target->held, i);
    }
}

#define UNNAMED_RUN_WITH(batch)                                                                    \
    "WHERE machine = ?1 AND named_by <> 'input' AND id IN"                                         \
    " (SELECT run FROM batches INDEXED BY batches_by_digest WHERE machine = ?1 AND " batch ")"

/* Whether the history is a single submission that holds only sizes. Reverting a change brings back
 * exactly the old sizes, so it counts as a repeat only of the machine's last run. */
static bool is_one_run_of_sizes(const LntHistory *history)
{
    bool sizes = history->runs->len == 1 && !lnt_history_batches(history);
    for (LntId id = 0; sizes && id < lnt_catalog_n_series(history->catalog); id++) {
        const LntSeries *series = lnt_catalog_series(history->catalog, id);
        const char *unit = lnt_unit_of(series->declared.unit).base;
        sizes = g_strcmp0(unit ? unit : lnt_metric_unit(series->metric), LNT_UNIT_BYTES) == 0;
    }
    return sizes;
}

/* The stored run that a run with no revision of its own repeats, or 0. Equal results at another
 * time are a new run: sizes and counts are often the same for nights on end. */
static gint64 find_repeated(const Import *import, const LntRun *run, gint64 fingerprint)
{
    gint64 namesake = lnt_machine_find_run(import->store, import->machine, run->revision);
    if (namesake && run_holds(import, namesake, fingerprint))
        return namesake;
    gint64 time = g_array_index(run->batches, LntBatch, 0).time;
    bool timed = run->naming == LNT_NAMED_BY_TIME;
    gint64 last = import->machine->n_runs;
    if (!timed && is_one_run_of_sizes(import->history))
        return run_holds(import, last, fingerprint) ? last : 0;
    LntValues values =
        LNT_VALUES(lnt_sql_int(import->machine->id), lnt_sql_int(fingerprint), lnt_sql_time(time));
    values.count = timed ? 3 : 2;
    g_auto(LntQuery) rows = lnt_sql_rows(import->store, "runs",
                                         timed ? UNNAMED_RUN_WITH("digest = ?2 AND time = ?3")
                                               : UNNAMED_RUN_WITH("digest = ?2"),
                                         values);
    if (!lnt_query_next(&rows))
        return 0;
    g_hash_table_insert(import->renamed, run->revision, g_strdup(rows.row.run.revision.text));
    return rows.row.run.id.integer;
}

static gint64 add_run(const Import *import, const LntRun *run)
{
    char *name = run->revision;
    for (guint suffix = 2; lnt_machine_find_run(import->store, import->machine, name); suffix++) {
        name = g_strdup_printf("%s-%u", run->revision, suffix);
        g_hash_table_insert(import->renamed, run->revision, name);
    }
    import->counts->new_runs++;
    return lnt_machine_add_run(import->store, import->machine, name, run->naming);
}

static void add_batch(const Import *import, Target *target, const LntBatch *batch,
                      gint64 fingerprint, const LntResults *results)
{
    gint64 time = batch->time;
    if (target->latest_time != LNT_NO_TIME && (time == LNT_NO_TIME || time > target->latest_time))
        time = target->latest_time;
    gint64 id = ++import->machine->n_batches;
    lnt_sql_insert(import->store, "batches",
                   LNT_VALUES(lnt_sql_int(import->machine->id), lnt_sql_int(id),
                              lnt_sql_int(target->id), lnt_sql_time(time),
                              lnt_sql_time(import->now), lnt_sql_int(fingerprint)));
    lnt_batches_append(import->batches, id, results);
    lnt_facts_merge(import->store, import->machine, id, batch->facts, results);
    if (batch->replaced)
        lnt_replaced_add(import->store, import->machine, id, batch->replaced);
    else
        import->counts->samples += results->n_samples;
    Held held = {id, target->id, time, fingerprint, batch->replaced, .paired = batch->stored_id};
    g_array_append_val(target->held, held);
}

static void import_batch(const Import *import, const LntRun *run, const LntBatch *batch,
                         Target *target)
{
    g_autoptr(LntResults) given =
        lnt_history_load_batch(import->history, batch, &import->store->failure);
    if (!given)
        return;
    g_autoptr(LntResults) results = lnt_results_renumber(given, import->map);
    gint64 fingerprint = lnt_fingerprint(import->fingerprinter, results);
    if (!target->id && run->naming != LNT_NAMED_BY_INPUT)
        include_run(import, target, find_repeated(import, run, fingerprint));

    Held *repeat = target->id ? find_repeat(import, target, given, fingerprint) : NULL;
    if (repeat) {
        /* The stored copy may have come from an export, which has no facts. */
        lnt_facts_merge(import->store, import->machine, repeat->id, batch->facts, results);
        repeat->paired = batch->stored_id;
        target->is_outdated |= repeat->replaced && !batch->replaced;
        if (batch->replaced && !repeat->replaced)
            take_out(import, target, repeat, batch->replaced);
        else
            import->counts->repeats++;
        return;
    }
    if (!target->id)
        target->id = add_run(import, run);
    else if (!target->is_replaced && !batch->replaced)
        import->counts->further_batches++;
    add_batch(import, target, batch, fingerprint, results);
}

static void import_profiles(const Import *import, const LntRun *run, gint64 id)
{
    for (guint i = 0; run->profiles && i < run->profiles->len; i++) {
        const LntAttachment *profile = run->profiles->pdata[i];
        lnt_profiles_put(import->store, import->machine, id, profile->test,
                         lnt_sql_bytes(profile->bytes));
    }
    const LntBatches *source = lnt_history_batches(import->history);
    if (source)
        lnt_profiles_merge(import->store, source, run->revision, import->machine, id);
}

static void import_run(const Import *import, const LntRun *run)
{
    g_autoptr(GArray) held = lnt_array_new(Held);
    Target target = {.held = held, .latest_time = LNT_NO_TIME};
    if (run->naming == LNT_NAMED_BY_INPUT)
        find_named(import, &target, run);
    bool is_as_wanted = import->replaces && changes_nothing(import, &target, run);
    if (import->replaces && !is_as_wanted)
        empty_target(import, &target);
    for (guint i = 0; i < run->batches->len && !import->store->failure; i++)
        import_batch(import, run, &g_array_index(run->batches, LntBatch, i), &target);
    if (is_as_wanted || !target.is_outdated)
        import_profiles(import, run, target.id);
}

static void import_experiment(const Import *import, LntExperiment experiment)
{
    experiment.revision = lnt_stored_revision(import->renamed, experiment.revision);
    experiment.last_good = lnt_stored_revision(import->renamed, experiment.last_good);
    experiment.since = lnt_stored_revision(import->renamed, experiment.since);
    lnt_experiments_merge(import->store, import->machine, &experiment);
}

static void import_history(LntStore *store, const LntHistory *history, bool replaces, gint64 now,
                           LntImported *counts)
{
    g_assert(!history->renamed);
    const LntMachine before = lnt_machine_find_or_add(store, history->machine);
    LntMachine machine = before;
    counts->new_machine = machine.n_runs == 0 && history->runs->len > 0;
    g_autoptr(LntCatalog) catalog = lnt_catalog_new();
    g_autoptr(LntIdMap) map =
        lnt_machine_extend_catalog(store, &machine, history->catalog, catalog);
    if (!map)
        return;
    g_autoptr(LntFingerprinter) fingerprinter = lnt_fingerprinter_new(catalog);
    g_autoptr(LntCatalog) base = map->conversions ? lnt_catalog_new_in_base_units() : NULL;
    g_autoptr(LntIdMap) stored_to_base = base ? lnt_catalog_merge(base, catalog, NULL, NULL) : NULL;
    g_autoptr(LntIdMap) given_to_base =
        base ? lnt_catalog_merge(base, history->catalog, NULL, NULL) : NULL;
    g_autoptr(LntBatches) batches = lnt_batches_new(store, &machine);
    g_autoptr(GHashTable) renamed = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    const Import import = {.store = store,
                           .history = history,
                           .map = map,
                           .fingerprinter = fingerprinter,
                           .stored_to_base = stored_to_base,
                           .given_to_base = given_to_base,
                           .machine = &machine,
                           .batches = batches,
                           .renamed = renamed,
                           .counts = counts,
                           .now = now,
                           .n_batches_before = before.n_batches,
                           .replaces = replaces};

    lnt_owners_merge(store, &machine, history->owners, map);
    for (LntPosition i = 0; i < history->runs->len && !store->failure; i++)
        import_run(&import, lnt_history_run(history, i));
    LNT_FOR_EACH_POINTER (const LntExperiment, experiment, history->experiments)
        import_experiment(&import, *experiment);
    LNT_FOR_EACH_POINTER (const LntExplanation, explanation, history->explanations) {
        LntExplanation copy = *explanation;
        copy.since = lnt_stored_revision(renamed, copy.since);
        lnt_explanations_merge(store, &machine, &copy);
    }
    if (lnt_history_batches(history))
        lnt_triage_merge(store, lnt_history_batches(history), machine.name, renamed);
    if (replaces || lnt_history_batches(history))
        lnt_replaced_lift_drops(store, &machine);
    if (machine.n_batches != before.n_batches || machine.n_series != before.n_series ||
        machine.n_tests != before.n_tests)
        lnt_machine_save(store, &machine);
}

bool lnt_store_import(LntStore *store, const GPtrArray *histories, LntImportOptions options,
                      GArray *imported, GError **error)
{
    guint n_before = imported->len;
    const GPtrArray *others = options.others;
    lnt_store_begin_write(store);
    gint64 now = g_get_real_time(); /* one for all, by which `report` finds them */
    /* Keep all changed pages in memory until the commit, since writing them locks readers out. One
     * of the other stores may be this very file, or a process that holds its lock may be reading
     * this file for a merge of its own. */
    if (others && others->len > 0)
        lnt_sql_run(store, "PRAGMA cache_spill = 2147483647", LNT_NO_VALUES);
    for (guint i = 0; i < histories->len && !store->failure; i++) {
        const LntHistory *history = histories->pdata[i];
        LntImported counts = {.machine = history->machine};
        import_history(store, history, options.replaces, now, &counts);
        g_array_append_val(imported, counts);
    }
    for (guint i = 0; others && i < others->len; i++)
        lnt_counters_merge(store, others->pdata[i]);
    if (lnt_store_end(store, error))
        return true;
    g_array_set_size(imported, n_before);
    return false;
}
