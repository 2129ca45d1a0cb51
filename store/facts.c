/* What files state beside their results: the facts and the intervals of batches, the series that
 * are exact, and the programs that tests came from. No count of these rows is stored, so only the
 * structure of a table shows that one is lost. */
#include "store/bulk.h"
#include "store/machine.h"

/* The machine's rows of a table that the store may lack. */
static LntQuery rows_of(LntStore *store, const LntMachine *machine, const char *table)
{
    if (!lnt_store_has_table(store, table))
        return (LntQuery){.store = store};
    lnt_sql_verify_pages(store, table);
    return lnt_sql_rows(store, table, "WHERE machine = ?", LNT_VALUES(lnt_sql_int(machine->id)));
}

/* Writes a row, unless the table has one with the same machine and `key`, its first two columns. */
static void add_row(LntStore *store, const char *table, const char *key, LntValues row)
{
    lnt_store_need_table(store, table);
    g_autofree char *sql =
        g_strdup_printf("SELECT 1 FROM %s WHERE machine = ? AND %s = ?", table, key);
    if (!lnt_sql_number(store, sql, (LntValues){row.items, 2}))
        lnt_sql_insert(store, table, row);
}

/* Stores a table of facts as its keys and values, in the order of the keys and each ended by a NUL.
 * Returns its id, which is a hash of those bytes, or 0 for no table. */
static gint64 add_table(LntStore *store, const LntMachine *machine, GHashTable *table)
{
    if (!table)
        return 0;
    g_autoptr(GString) packed = g_string_new(NULL);
    g_autoptr(GList) keys = g_list_sort(g_hash_table_get_keys(table), (GCompareFunc)strcmp);
    for (const GList *key = keys; key; key = key->next) {
        g_string_append_c(g_string_append(packed, key->data), '\0');
        g_string_append_c(g_string_append(packed, lnt_facts_get(table, key->data)), '\0');
    }
    LntValue blob = lnt_sql_blob(packed->str, packed->len);
    gint64 id = (gint64)(lnt_sql_checksum(LNT_VALUES(blob)) | 1);
    add_row(store, "facts", "id", LNT_VALUES(lnt_sql_int(machine->id), lnt_sql_int(id), blob));
    return id;
}

static GHashTable *unpack_table(LntValue packed)
{
    GHashTable *table = NULL;
    const char *key = NULL;
    for (const char *at = packed.text, *end = at + packed.size, *nul;
         at < end && (nul = memchr(at, '\0', (size_t)(end - at))); at = nul + 1) {
        if (key)
            lnt_facts_set(&table, key, at);
        key = key ? NULL : at;
    }
    return table;
}

/* A batch's intervals are a number for each of its cells: the bits of the margin. */
static void add_intervals(LntStore *store, const LntMachine *machine, gint64 batch,
                          const LntResults *results)
{
    bool any = false;
    for (size_t i = 0; i < results->n_cells; i++)
        any |= results->cells[i].margin > 0;
    if (!any)
        return;
    g_autofree guint8 *start = g_malloc_n(results->n_cells, LNT_NUMBER_MAX_BYTES);
    guint8 *at = start;
    for (size_t i = 0; i < results->n_cells; i++) {
        guint32 bits;
        memcpy(&bits, &results->cells[i].margin, sizeof bits);
        at = lnt_put_number(at, bits);
    }
    add_row(store, "intervals", "batch",
            LNT_VALUES(lnt_sql_int(machine->id), lnt_sql_int(batch), lnt_sql_int(LNT_PACK_ENCODING),
                       lnt_sql_blob(start, (size_t)(at - start))));
}

void lnt_intervals_read(LntStore *store, const LntMachine *machine, gint64 batch,
                        LntResults *results)
{
    if (!lnt_store_has_table(store, "intervals"))
        return;
    g_auto(LntQuery) rows = lnt_sql_rows(store, "intervals", "WHERE machine = ? AND batch = ?",
                                         LNT_VALUES(lnt_sql_int(machine->id), lnt_sql_int(batch)));
    if (!lnt_query_next(&rows))
        return;
    LntUnpacker from = lnt_unpacker(rows.row.blob.packed.text, rows.row.blob.packed.size);
    for (size_t i = 0; i < results->n_cells; i++) {
        guint32 bits = (guint32)lnt_take_number(&from);
        memcpy(&results->cells[i].margin, &bits, sizeof bits);
    }
    if (from.broken || lnt_unpacker_left(&from) > 0)
        lnt_store_damaged(store, "intervals are unreadable");
}

void lnt_facts_merge(LntStore *store, const LntMachine *machine, gint64 batch, LntFacts facts,
                     const LntResults *results)
{
    add_intervals(store, machine, batch, results);
    if (!facts.setup && !facts.versions)
        return;
    gint64 setup = add_table(store, machine, facts.setup);
    gint64 versions = add_table(store, machine, facts.versions);
    add_row(store, "batch_facts", "batch",
            LNT_VALUES(lnt_sql_int(machine->id), lnt_sql_int(batch), lnt_sql_int(setup),
                       lnt_sql_int(versions)));
}

static GHashTable *find_table(LntStore *store, GHashTable *tables, gint64 id)
{
    GHashTable *table = g_hash_table_lookup(tables, &id);
    if (id && !table)
        lnt_store_damaged(store, "some facts are missing");
    return table;
}

void lnt_facts_read(LntStore *store, const LntMachine *machine, LntHistory *history)
{
    g_autoptr(GHashTable) tables = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free,
                                                         (GDestroyNotify)g_hash_table_unref);
    g_auto(LntQuery) packed = rows_of(store, machine, "facts");
    while (lnt_query_next(&packed)) {
        GHashTable *table = unpack_table(packed.row.facts.packed);
        if (table)
            g_hash_table_insert(tables, g_memdup2(&packed.row.facts.id.integer, sizeof(gint64)),
                                table);
    }
    g_autofree LntFacts *by_batch = g_new0(LntFacts, machine->n_batches + 1);
    g_auto(LntQuery) rows = rows_of(store, machine, "batch_facts");
    while (lnt_query_next(&rows)) {
        gint64 batch = rows.row.batch_facts.batch.integer;
        if (batch >= 1 && batch <= machine->n_batches)
            by_batch[batch] = (LntFacts){
                .setup = find_table(store, tables, rows.row.batch_facts.setup.integer),
                .versions = find_table(store, tables, rows.row.batch_facts.versions.integer)};
    }
    LNT_FOR_EACH_POINTER (const LntRun, run, history->runs) {
        LNT_FOR_EACH (LntBatch, batch, run->batches)
            batch->facts = lnt_facts_ref(by_batch[batch->stored_id]);
    }
}

void lnt_exact_read(LntStore *store, const LntMachine *machine, LntCatalog *catalog)
{
    g_auto(LntQuery) rows = rows_of(store, machine, "exact");
    while (lnt_query_next(&rows)) {
        LntId series = (LntId)rows.row.exact.series.integer;
        if (series < lnt_catalog_n_series(catalog))
            lnt_catalog_declare(catalog, series, (LntDeclared){.is_exact = true}, NULL);
    }
}

void lnt_exact_add(LntStore *store, const LntMachine *machine, LntId series)
{
    lnt_store_need_table(store, "exact");
    lnt_sql_insert(store, "exact", LNT_VALUES(lnt_sql_int(machine->id), lnt_sql_int(series)));
}

void lnt_owners_read(LntStore *store, const LntMachine *machine, GArray *owners)
{
    g_auto(LntQuery) rows = rows_of(store, machine, "owners");
    while (lnt_query_next(&rows)) {
        LntOwner owner = {(LntId)rows.row.owner.test.integer,
                          g_intern_string(rows.row.owner.program.text),
                          g_intern_string(rows.row.owner.family.text)};
        if (owner.test < machine->n_tests)
            g_array_append_val(owners, owner);
    }
}

static int compare_owners(gconstpointer a, gconstpointer b)
{
    const LntOwner *left = a, *right = b;
    return left->test != right->test ? LNT_COMPARE(left->test, right->test)
                                     : strcmp(left->program, right->program);
}

void lnt_owners_merge(LntStore *store, const LntMachine *machine, const GArray *owners,
                      const LntIdMap *map)
{
    if (owners->len == 0)
        return;
    lnt_store_need_table(store, "owners");
    g_autoptr(GArray) stored = lnt_array_new(LntOwner);
    lnt_owners_read(store, machine, stored);
    g_array_sort(stored, compare_owners);
    g_autoptr(GArray) given = lnt_array_new(LntOwner);
    g_array_append_vals(given, owners->data, owners->len);
    LNT_FOR_EACH (LntOwner, owner, given)
        owner->test = map->tests[owner->test];
    g_array_sort(given, compare_owners);
    LntBulk added = {.store = store, .table = "owners"};
    const LntOwner *last = NULL;
    LNT_FOR_EACH (const LntOwner, owner, given) {
        if (!(last && compare_owners(last, owner) == 0) &&
            !g_array_binary_search(stored, owner, compare_owners, NULL))
            lnt_bulk_insert(&added,
                            LNT_VALUES(lnt_sql_int(machine->id), lnt_sql_int(owner->test),
                                       lnt_sql_text(owner->program), lnt_sql_text(owner->family)));
        last = owner;
    }
    lnt_bulk_flush(&added);
}
