#include "store/batches.h"

/* The first of each group of this many batches has all of its hashes, so reading any batch takes
 * only the outcomes of its group. Part of the encoding. */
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
    if (!lnt_query_next(rows) || rows->column[2].integer != LNT_PACK_ENCODING)
        return false;
    *blob = lnt_unpacker(rows->column[3].text, rows->column[3].size);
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

/* Learns the hashes that the batch `id` may refer to. */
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
