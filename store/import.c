/* Adds histories to the store, leaving out what it already holds. docs/store.md has the rules. */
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
} Import;

static bool run_holds(const Import *import, gint64 run, gint64 fingerprint)
{
    return lnt_sql_number(
        import->store, "SELECT 1 FROM batches WHERE machine = ? AND digest = ? AND run = ?",
        LNT_VALUES(lnt_sql_int(import->machine->id), lnt_sql_int(fingerprint), lnt_sql_int(run)));
}

/* Whether `given` is an export of a batch that the run holds. An export is in base units, and a
 * number of 17 digits may lose its last on the way from ms to seconds and back. So both batches
 * are compared in base units. */
static bool run_exports(const Import *import, gint64 run, LntResults *given)
{
    if (!import->given_to_base)
        return false;
    g_autoptr(LntResults) converted = lnt_results_renumber(given, import->given_to_base);
    gint64 fingerprint = lnt_fingerprint(import->fingerprinter, converted);

    g_autoptr(LntBatches) reader = lnt_batches_new(import->store, import->machine);
    g_auto(LntQuery) rows =
        lnt_sql_rows(import->store, "batches", "WHERE machine = ? AND run = ?",
                     LNT_VALUES(lnt_sql_int(import->machine->id), lnt_sql_int(run)));
    while (lnt_query_next(&rows)) {
        g_autoptr(LntResults) stored = lnt_batches_read(reader, rows.row.batch.id.integer);
        g_autoptr(LntResults) exported =
            stored ? lnt_results_renumber(stored, import->stored_to_base) : NULL;
        if (exported && lnt_fingerprint(import->fingerprinter, exported) == fingerprint)
            return true;
    }
    return false;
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

static void add_batch(const Import *import, gint64 run, gint64 time, gint64 fingerprint,
                      const LntResults *results)
{
    gint64 id = ++import->machine->n_batches;
    lnt_sql_insert(import->store, "batches",
                   LNT_VALUES(lnt_sql_int(import->machine->id), lnt_sql_int(id), lnt_sql_int(run),
                              lnt_sql_time(time), lnt_sql_time(import->now),
                              lnt_sql_int(fingerprint)));
    lnt_batches_append(import->batches, id, results);
    import->counts->samples += results->n_samples;
}

/* Returns the id of the stored run, which the caller passes as `id` after the first batch. */
static gint64 import_batch(const Import *import, const LntRun *run, const LntBatch *batch,
                           gint64 id)
{
    g_autoptr(LntResults) given =
        lnt_history_load_batch(import->history, batch, &import->store->failure);
    if (!given)
        return 0;
    g_autoptr(LntResults) results = lnt_results_renumber(given, import->map);
    gint64 fingerprint = lnt_fingerprint(import->fingerprinter, results);
    if (!id && run->naming == LNT_NAMED_BY_INPUT)
        id = lnt_machine_find_run(import->store, import->machine, run->revision);
    else if (!id)
        id = find_repeated(import, run, fingerprint);

    if (id && (run_holds(import, id, fingerprint) || run_exports(import, id, given))) {
        import->counts->repeats++;
        return id;
    }
    if (id)
        import->counts->further_batches++;
    else
        id = add_run(import, run);
    add_batch(import, id, batch->time, fingerprint, results);
    return id;
}

static void import_run(const Import *import, const LntRun *run)
{
    gint64 id = 0;
    for (guint i = 0; i < run->batches->len && !import->store->failure; i++)
        id = import_batch(import, run, &g_array_index(run->batches, LntBatch, i), id);
    for (guint i = 0; run->profiles && i < run->profiles->len; i++) {
        const LntAttachment *profile = run->profiles->pdata[i];
        lnt_profiles_put(import->store, import->machine, id, profile->test,
                         lnt_sql_bytes(profile->bytes));
    }
    const LntBatches *source = lnt_history_batches(import->history);
    if (source)
        lnt_profiles_merge(import->store, source, run->revision, import->machine, id);
}

static void import_experiment(const Import *import, LntExperiment experiment)
{
    experiment.revision = lnt_stored_revision(import->renamed, experiment.revision);
    experiment.last_good = lnt_stored_revision(import->renamed, experiment.last_good);
    experiment.since = lnt_stored_revision(import->renamed, experiment.since);
    lnt_experiments_merge(import->store, import->machine, &experiment);
}

static void import_history(LntStore *store, const LntHistory *history, LntImported *counts)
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
                           .now = g_get_real_time()};

    for (LntPosition i = 0; i < history->runs->len && !store->failure; i++)
        import_run(&import, lnt_history_run(history, i));
    LNT_FOR_EACH_POINTER (const LntExperiment, experiment, history->experiments)
        import_experiment(&import, *experiment);
    if (lnt_history_batches(history))
        lnt_triage_merge(store, lnt_history_batches(history), machine.name, renamed);
    if (machine.n_batches != before.n_batches || machine.n_series != before.n_series ||
        machine.n_tests != before.n_tests)
        lnt_machine_save(store, &machine);
}

bool lnt_store_import(LntStore *store, const GPtrArray *histories, const GPtrArray *others,
                      GArray *imported, GError **error)
{
    guint n_before = imported->len;
    lnt_store_begin_write(store);
    /* Keep all changed pages in memory until the commit, since writing them locks readers out. One
     * of the other stores may be this very file, or a process that holds its lock may be reading
     * this file for a merge of its own. */
    if (others && others->len > 0)
        lnt_sql_run(store, "PRAGMA cache_spill = 2147483647", LNT_NO_VALUES);
    for (guint i = 0; i < histories->len && !store->failure; i++) {
        const LntHistory *history = histories->pdata[i];
        LntImported counts = {.machine = history->machine};
        import_history(store, history, &counts);
        g_array_append_val(imported, counts);
    }
    for (guint i = 0; others && i < others->len; i++)
        lnt_counters_merge(store, others->pdata[i]);
    if (lnt_store_end(store, error))
        return true;
    g_array_set_size(imported, n_before);
    return false;
}
