/* Writes and reads a machine's packed batches, takes their fingerprints, and hands the machine out
 * as a history that reads its batches on demand. */
#include "store/machine.h"

/* The first of each group of this many batches holds all of its hashes, so reading a batch takes
 * only the outcomes of its own group. The number is part of the format. */
enum { GROUP_SIZE = 16 };

LntBatches *lnt_batches_new(LntStore *store, const LntMachine *machine)
{
    LntBatches *batches = g_new(LntBatches, 1);
    *batches = (LntBatches){store, *machine, lnt_known_hashes_new(machine->n_tests), 0};
    batches->machine.name = g_strdup(machine->name);
    return batches;
}

void lnt_batches_free(LntBatches *batches)
{
    if (!batches)
        return;
    lnt_known_hashes_free(batches->known);
    g_free((char *)batches->machine.name);
    g_free(batches);
}

static LntQuery query_blob(const LntBatches *batches, const char *table, gint64 id)
{
    return lnt_sql_rows(batches->store, table, "WHERE machine = ? AND batch = ?",
                        LNT_VALUES(lnt_sql_int(batches->machine.id), lnt_sql_int(id)));
}

static bool next_blob(LntQuery *rows, LntUnpacker *blob)
{
    if (!lnt_query_next(rows) || rows->row.blob.encoding.integer != LNT_PACK_ENCODING)
        return false;
    *blob = lnt_unpacker(rows->row.blob.packed.text, rows->row.blob.packed.size);
    return true;
}

static void read_outcomes(LntBatches *batches, gint64 id, LntResults *results)
{
    g_auto(LntQuery) rows = query_blob(batches, "outcomes", id);
    LntUnpacker blob;
    if (!next_blob(&rows, &blob) || !lnt_unpack_outcomes(blob, batches->known, results))
        lnt_store_damaged(batches->store, "statuses and hashes are missing or unreadable");
    batches->known_at = batches->store->failure ? 0 : id;
}

/* Reads the outcomes of the earlier batches in the group of `id`, whose hashes it may refer to. */
static void catch_up(LntBatches *batches, gint64 id)
{
    gint64 first = id - (id - 1) % GROUP_SIZE, next = batches->known_at + 1;
    if (next <= first || next > id) {
        lnt_known_hashes_forget(batches->known);
        next = first;
    }
    for (; next < id; next++)
        read_outcomes(batches, next, NULL);
}

LntResults *lnt_batches_read(LntBatches *batches, gint64 id)
{
    g_auto(LntQuery) rows = query_blob(batches, "samples", id);
    g_autoptr(LntResults) results = NULL;
    LntUnpacker blob;
    if (next_blob(&rows, &blob))
        results = lnt_unpack_samples(blob, batches->machine.n_tests, batches->machine.n_series);
    if (!results) {
        lnt_store_damaged(batches->store, "samples are missing or unreadable");
        return NULL;
    }
    catch_up(batches, id);
    read_outcomes(batches, id, results);
    lnt_intervals_read(batches->store, &batches->machine, id, results);
    return batches->store->failure ? NULL : g_steal_pointer(&results);
}

static void write_blob(const LntBatches *batches, const char *table, gint64 id, GBytes *blob)
{
    lnt_sql_insert(batches->store, table,
                   LNT_VALUES(lnt_sql_int(batches->machine.id), lnt_sql_int(id),
                              lnt_sql_int(LNT_PACK_ENCODING), lnt_sql_bytes(blob)));
}

void lnt_batches_append(LntBatches *batches, gint64 id, const LntResults *results)
{
    catch_up(batches, id);
    g_autoptr(GBytes) outcomes = lnt_pack_outcomes(results, batches->known);
    g_autoptr(GBytes) samples = lnt_pack_samples(results);
    batches->known_at = id;
    write_blob(batches, "outcomes", id, outcomes);
    write_blob(batches, "samples", id, samples);
}

/* Adds the revision of the batch `id` to the error, unless that cannot be read either. */
static void name_run(const LntBatches *batches, gint64 id, GError **error)
{
    LntStore *store = batches->store;
    g_autofree char *revision = NULL;
    lnt_store_begin_read(store);
    LntQuery rows = lnt_sql_rows(
        store, "runs",
        "WHERE machine = ?1 AND id = (SELECT run FROM batches WHERE machine = ?1 AND id = ?2)",
        LNT_VALUES(lnt_sql_int(batches->machine.id), lnt_sql_int(id)));
    while (lnt_query_next(&rows) && !revision)
        revision = g_strdup(rows.row.run.revision.text);
    lnt_query_clear(&rows);
    if (lnt_store_end(store, NULL) && revision)
        g_prefix_error(error, "cannot read revision '%s' of machine '%s': ", revision,
                       batches->machine.name);
}

static LntResults *load(gpointer source, gint64 id, GError **error)
{
    LntBatches *batches = source;
    lnt_store_begin_read(batches->store);
    g_autoptr(LntResults) results = lnt_batches_read(batches, id);
    if (lnt_store_end(batches->store, error))
        return g_steal_pointer(&results);
    name_run(batches, id, error);
    return NULL;
}

const LntBatches *lnt_history_batches(const LntHistory *history)
{
    return history->load == load ? history->source : NULL;
}

static GPtrArray *load_experiments(gpointer source, gint64 from, gint64 until, gint64 least,
                                   GError **error)
{
    const LntBatches *batches = source;
    g_autoptr(GPtrArray) experiments =
        g_ptr_array_new_with_free_func((GDestroyNotify)lnt_experiment_free);
    lnt_store_begin_read(batches->store);
    lnt_experiments_read(batches->store, &batches->machine, from, until, least, experiments);
    return lnt_store_end(batches->store, error) ? g_steal_pointer(&experiments) : NULL;
}

static LntHistory *read_history(LntStore *store, const char *machine, bool with_experiments,
                                GError **error)
{
    g_autoptr(LntHistory) history = lnt_history_new(machine);
    lnt_store_begin_read(store);
    LntMachine stored = lnt_machine_require(store, machine);
    lnt_machine_read_catalog(store, &stored, history->catalog);
    lnt_machine_read_runs(store, &stored, history);
    lnt_facts_read(store, &stored, history);
    lnt_owners_read(store, &stored, history->owners);
    lnt_tallies_read(store, &stored, history->tallies);
    if (with_experiments)
        lnt_experiments_read(store, &stored, LNT_NO_TIME, G_MAXINT64, stored.n_experiments,
                             history->experiments);
    else
        history->unread_until = G_MAXINT64;
    lnt_explanations_read(store, &stored, history->explanations);
    if (!lnt_store_end(store, error))
        return NULL;
    history->load = load;
    history->load_experiments = load_experiments;
    history->source = lnt_batches_new(store, &stored);
    history->free_source = (GDestroyNotify)lnt_batches_free;
    return g_steal_pointer(&history);
}

LntHistory *lnt_store_history(LntStore *store, const char *machine, GError **error)
{
    return read_history(store, machine, true, error);
}

LntHistory *lnt_store_runs(LntStore *store, const char *machine, GError **error)
{
    return read_history(store, machine, false, error);
}

/* A hash of the name of each test and series, by id. Both arrays are in one allocation. */
struct LntFingerprinter {
    guint64 *series; /* follows `tests` */
    guint64 tests[];
};

LntFingerprinter *lnt_fingerprinter_new(const LntCatalog *catalog)
{
    size_t n_tests = lnt_catalog_n_tests(catalog), n_series = lnt_catalog_n_series(catalog);
    LntFingerprinter *fingerprinter =
        g_malloc(sizeof *fingerprinter + (n_tests + n_series) * sizeof(guint64));
    fingerprinter->series = fingerprinter->tests + n_tests;
    for (LntId test = 0; test < n_tests; test++)
        fingerprinter->tests[test] = lnt_mix(lnt_hash_key(lnt_catalog_test(catalog, test)));
    for (LntId id = 0; id < n_series; id++) {
        const LntSeries *series = lnt_catalog_series(catalog, id);
        fingerprinter->series[id] =
            lnt_mix(fingerprinter->tests[series->test] + lnt_hash_key(series->metric));
    }
    return fingerprinter;
}

/* The fingerprint is a sum, so that it does not depend on the order of its terms. */
gint64 lnt_fingerprint(const LntFingerprinter *fingerprinter, const LntResults *results)
{
    guint64 sum = 0;
    for (size_t i = 0; i < results->n_outcomes; i++) {
        const LntOutcome *outcome = &results->outcomes[i];
        guint64 own = outcome->identity.key[LNT_HASH_OWN];
        /* An export shows our own hash in the place of a given one that is absent. */
        guint64 given = outcome->identity.key[LNT_HASH_GIVEN];
        guint64 hashes = lnt_mix(given ? given : own) + own;
        sum += lnt_mix(lnt_mix(fingerprinter->tests[outcome->test] + outcome->status) ^ hashes);
    }
    for (size_t i = 0; i < results->n_cells; i++) {
        const LntCell *cell = &results->cells[i];
        guint64 key = lnt_mix(fingerprinter->series[cell->series] + cell->multiplexed);
        for (size_t k = 0; k < cell->count; k++)
            sum += lnt_mix(key ^ lnt_double_bits(results->samples[cell->first + k]));
    }
    return (gint64)sum;
}
