/* The rows of machines, and of their tests, series and runs. */
#include "store/machine.h"

#include "store/bulk.h"

static const char *const DIRECTIONS[] = {NULL, "lower", "higher", "neither"}; /* by LntBetter */
static const char *const COVERS[] = {NULL, "binary", "none"};      /* by LntFollowsHash */
static const char *const NAMINGS[] = {"input", "time", "arrival"}; /* by LntNaming */

static GStrv machine_names(LntStore *store, gint64 least_runs, GError **error)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    lnt_store_begin_read(store);
    LntQuery rows = lnt_sql_rows(store, "machines", "ORDER BY name", LNT_NO_VALUES);
    while (lnt_query_next(&rows)) {
        if (rows.row.machine.runs.integer >= least_runs)
            g_strv_builder_add(names, rows.row.machine.name.text);
    }
    return lnt_store_end(store, error) ? g_strv_builder_end(names) : NULL;
}

GStrv lnt_store_machines(LntStore *store, GError **error)
{
    return machine_names(store, 1, error);
}

GStrv lnt_store_all_machines(LntStore *store, GError **error)
{
    return machine_names(store, 0, error);
}

LntMachine lnt_machine_find(LntStore *store, const char *name)
{
    /* Every row is read and verified. A search by name would miss a row whose name is damaged, and
     * the machine would look new. */
    g_auto(LntQuery) rows = lnt_sql_rows(store, "machines", "", LNT_NO_VALUES);
    while (lnt_query_next(&rows)) {
        if (strcmp(rows.row.machine.name.text, name) == 0)
            return (LntMachine){.id = rows.row.machine.id.integer,
                                .name = name,
                                .n_tests = (guint32)rows.row.machine.tests.integer,
                                .n_series = (guint32)rows.row.machine.series.integer,
                                .n_runs = (guint32)rows.row.machine.runs.integer,
                                .n_batches = (guint32)rows.row.machine.batches.integer,
                                .n_experiments = (guint32)rows.row.machine.experiments.integer};
    }
    return (LntMachine){.name = name};
}

LntMachine lnt_machine_require(LntStore *store, const char *name)
{
    LntMachine machine = lnt_machine_find(store, name);
    if (!machine.id)
        lnt_store_fail(store, "the store '%s' has no machine '%s'", store->path, name);
    return machine;
}

LntMachine lnt_machine_find_or_add(LntStore *store, const char *name)
{
    LntMachine machine = lnt_machine_find(store, name);
    if (!machine.id) {
        machine.id = lnt_sql_number(store, "SELECT max(id) FROM machines", LNT_NO_VALUES) + 1;
        lnt_machine_save(store, &machine);
    }
    return machine;
}

void lnt_machine_save(LntStore *store, const LntMachine *machine)
{
    lnt_sql_replace(store, "machines",
                    LNT_VALUES(lnt_sql_int(machine->id), lnt_sql_text(machine->name),
                               lnt_sql_int(machine->n_tests), lnt_sql_int(machine->n_series),
                               lnt_sql_int(machine->n_runs), lnt_sql_int(machine->n_batches),
                               lnt_sql_int(machine->n_experiments)));
}

static LntQuery rows_of(LntStore *store, const LntMachine *machine, const char *table)
{
    return lnt_sql_rows(store, table, "WHERE machine = ? ORDER BY id",
                        LNT_VALUES(lnt_sql_int(machine->id)));
}

/* Steps to the next row, and reports damage unless it has this id. The tables that are numbered
 * within a machine all start with the columns `machine` and `id`, as `runs` does. */
static bool next_row(LntQuery *rows, const LntMachine *machine, gint64 id)
{
    if (lnt_query_next(rows) && rows->row.run.machine.integer == machine->id &&
        rows->row.run.id.integer == id)
        return true;
    lnt_store_damaged(rows->store, "some %s of machine '%s' are missing", rows->table,
                      machine->name);
    return false;
}

/* Most series have the unit of the one before, and comparing is faster than interning. */
static const char *intern(const char *text, const char **last)
{
    if (g_strcmp0(text, *last) != 0)
        *last = g_intern_string(text);
    return *last;
}

/* Format 1 has one column, `unit`, for two units: that of the samples, and that which an LNT schema
 * declares for the metric. The second is written only where it differs, as in "s, schema: ms".
 * pack_units and unpack_units are all the code that knows this. Their strings are interned. */
#define BEFORE_SCHEMA_UNIT ", schema: "

static const char *pack_units(LntDeclared declared)
{
    if (!declared.schema_unit || declared.schema_unit == declared.unit)
        return declared.unit;
    g_autofree char *text =
        g_strconcat(declared.unit, BEFORE_SCHEMA_UNIT, declared.schema_unit, NULL);
    return g_intern_string(text);
}

static LntDeclared unpack_units(const char *text)
{
    const char *mark = text ? strstr(text, BEFORE_SCHEMA_UNIT) : NULL;
    LntDeclared declared = {.unit = text,
                            .schema_unit = lnt_unit_is_scaled(text) ? text : NULL,
                            .numbers = text ? LNT_NUMBERS_STATED : LNT_NUMBERS_BARE};
    if (!mark)
        return declared;
    g_autofree char *start = g_strndup(text, (gsize)(mark - text));
    const char *unit = g_intern_string(start);
    const char *schema_unit = g_intern_string(mark + strlen(BEFORE_SCHEMA_UNIT));
    /* Unless both measure the same quantity, the text is one unit that happens to hold the mark. */
    if (*unit && lnt_unit_of(unit).base == lnt_unit_of(schema_unit).base) {
        declared.unit = unit;
        declared.schema_unit = schema_unit;
    }
    return declared;
}

void lnt_machine_read_catalog(LntStore *store, const LntMachine *machine, LntCatalog *catalog)
{
    g_auto(LntQuery) tests = rows_of(store, machine, "tests");
    for (LntId id = 0; id < machine->n_tests && next_row(&tests, machine, id); id++)
        lnt_catalog_add_test(catalog, tests.row.test.name.text);

    g_auto(LntQuery) series = rows_of(store, machine, "series");
    const char *unit = NULL;
    for (LntId id = 0; id < machine->n_series && next_row(&series, machine, id); id++) {
        LntDeclared declared = unpack_units(intern(series.row.series.unit.text, &unit));
        declared.better =
            lnt_value_choice(series.row.series.better, DIRECTIONS, G_N_ELEMENTS(DIRECTIONS));
        declared.follows_hash =
            lnt_value_choice(series.row.series.cover, COVERS, G_N_ELEMENTS(COVERS));
        LntId added = lnt_catalog_add_series(catalog, (LntId)series.row.series.test.integer,
                                             series.row.series.metric.text);
        lnt_catalog_declare(catalog, added, declared, NULL);
    }
    lnt_exact_read(store, machine, catalog);
}

/* `added` is NULL if the series is already stored. */
static void save_series(LntStore *store, const LntMachine *machine, const LntSeries *series,
                        LntBulk *added)
{
    LntValues row =
        LNT_VALUES(lnt_sql_int(machine->id), lnt_sql_int(series->id), lnt_sql_int(series->test),
                   lnt_sql_text(series->metric), lnt_sql_text(pack_units(series->declared)),
                   lnt_sql_text(DIRECTIONS[series->declared.better]),
                   lnt_sql_text(COVERS[series->declared.follows_hash]));
    if (added)
        lnt_bulk_insert(added, row);
    else
        lnt_sql_replace(store, "series", row);
}

static bool same_declaration(LntDeclared a, LntDeclared b)
{
    return pack_units(a) == pack_units(b) && a.better == b.better &&
           a.follows_hash == b.follows_hash;
}

LntIdMap *lnt_machine_extend_catalog(LntStore *store, LntMachine *machine, const LntCatalog *from,
                                     LntCatalog *catalog)
{
    lnt_machine_read_catalog(store, machine, catalog);
    if (store->failure)
        return NULL;
    LntId n_stored = machine->n_series;
    g_autofree LntDeclared *stored = g_new(LntDeclared, n_stored);
    for (LntId id = 0; id < n_stored; id++)
        stored[id] = lnt_catalog_series(catalog, id)->declared;

    LntIdMap *map = lnt_catalog_merge(catalog, from, NULL, &store->failure);
    if (!map) {
        g_prefix_error(&store->failure, "cannot add to machine '%s': ", machine->name);
        return NULL;
    }
    LntBulk added = {.store = store, .table = "tests"};
    for (; machine->n_tests < lnt_catalog_n_tests(catalog); machine->n_tests++)
        lnt_bulk_insert(&added,
                        LNT_VALUES(lnt_sql_int(machine->id), lnt_sql_int(machine->n_tests),
                                   lnt_sql_text(lnt_catalog_test(catalog, machine->n_tests))));
    lnt_bulk_flush(&added);
    added.table = "series";
    machine->n_series = lnt_catalog_n_series(catalog);
    for (LntId id = 0; id < machine->n_series; id++) {
        const LntSeries *series = lnt_catalog_series(catalog, id);
        if (id >= n_stored || !same_declaration(stored[id], series->declared))
            save_series(store, machine, series, id >= n_stored ? &added : NULL);
        if (series->declared.is_exact && (id >= n_stored || !stored[id].is_exact))
            lnt_exact_add(store, machine, id);
    }
    lnt_bulk_flush(&added);
    return map;
}

gint64 lnt_machine_find_run(LntStore *store, const LntMachine *machine, const char *revision)
{
    g_auto(LntQuery) rows =
        lnt_sql_rows(store, "runs", "WHERE machine = ? AND revision = ?",
                     LNT_VALUES(lnt_sql_int(machine->id), lnt_sql_text(revision)));
    return lnt_query_next(&rows) ? rows.row.run.id.integer : 0;
}

GPtrArray *lnt_store_revisions(LntStore *store, const char *machine, GError **error)
{
    g_autoptr(GPtrArray) revisions = g_ptr_array_new_with_free_func(g_free);
    lnt_store_begin_read(store);
    LntMachine stored = lnt_machine_find(store, machine);
    LntQuery runs = rows_of(store, &stored, "runs");
    while (lnt_query_next(&runs))
        g_ptr_array_add(revisions, g_strdup(runs.row.run.revision.text));
    return lnt_store_end(store, error) ? g_steal_pointer(&revisions) : NULL;
}

gint64 lnt_machine_add_run(LntStore *store, LntMachine *machine, const char *revision,
                           LntNaming naming)
{
    machine->n_runs++;
    lnt_sql_insert(store, "runs",
                   LNT_VALUES(lnt_sql_int(machine->id), lnt_sql_int(machine->n_runs),
                              lnt_sql_text(revision), lnt_sql_text(NAMINGS[naming])));
    return machine->n_runs;
}

/* A run is stored together with its first batch, so runs come up in the order of their ids when
 * the batches are read in the order of theirs. */
void lnt_machine_read_runs(LntStore *store, const LntMachine *machine, LntHistory *history)
{
    g_autofree gint64 *replaced = lnt_replaced_read(store, machine);
    g_auto(LntQuery) runs = rows_of(store, machine, "runs");
    g_auto(LntQuery) batches = rows_of(store, machine, "batches");
    for (gint64 id = 1; id <= machine->n_batches && next_row(&batches, machine, id); id++) {
        gint64 run = batches.row.batch.run.integer;
        LntBatch batch = {.time = lnt_value_time(batches.row.batch.time),
                          .stored_id = id,
                          .replaced = replaced[id],
                          .imported = batches.row.batch.imported.integer,
                          .fingerprint = batches.row.batch.fingerprint.integer};
        if (run >= 1 && run <= history->runs->len)
            g_array_append_val(lnt_history_run(history, (LntPosition)run - 1)->batches, batch);
        else if (next_row(&runs, machine, run))
            lnt_history_add_batch(history, runs.row.run.revision.text, batch)->naming =
                lnt_value_choice(runs.row.run.named_by, NAMINGS, G_N_ELEMENTS(NAMINGS));
    }
}
