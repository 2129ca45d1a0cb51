/* The batches that `import --replace` has taken out of their runs. */
#include "store/machine.h"

gint64 *lnt_replaced_read(LntStore *store, const LntMachine *machine)
{
    gint64 *times = g_new0(gint64, machine->n_batches + 1);
    if (!lnt_store_has_table(store, "replaced"))
        return times;
    /* No count of these rows is stored, so only the structure of the table shows a lost one. */
    lnt_sql_verify_pages(store, "replaced");
    g_auto(LntQuery) rows =
        lnt_sql_rows(store, "replaced", "WHERE machine = ?", LNT_VALUES(lnt_sql_int(machine->id)));
    while (lnt_query_next(&rows)) {
        gint64 batch = rows.row.replaced.batch.integer;
        if (batch >= 1 && batch <= machine->n_batches)
            times[batch] = rows.row.replaced.time.integer;
    }
    return times;
}

gint64 lnt_replaced_time(LntStore *store, const LntMachine *machine, gint64 batch)
{
    return lnt_store_has_table(store, "replaced")
               ? lnt_sql_number(store, "SELECT time FROM replaced WHERE machine = ? AND batch = ?",
                                LNT_VALUES(lnt_sql_int(machine->id), lnt_sql_int(batch)))
               : 0;
}

void lnt_replaced_add(LntStore *store, const LntMachine *machine, gint64 batch, gint64 time)
{
    lnt_store_need_table(store, "replaced");
    lnt_sql_insert(store, "replaced",
                   LNT_VALUES(lnt_sql_int(machine->id), lnt_sql_int(batch), lnt_sql_time(time)));
}

void lnt_replaced_lift_drops(LntStore *store, const LntMachine *machine)
{
    if (lnt_store_has_table(store, "replaced"))
        lnt_sql_run(store,
                    "DELETE FROM triage WHERE kind = 'drop' AND machine = ?2 AND time < ("
                    " SELECT max(replaced.time) FROM runs"
                    " JOIN batches ON batches.machine = ?1 AND batches.run = runs.id"
                    " JOIN replaced ON replaced.machine = ?1 AND replaced.batch = batches.id"
                    " WHERE runs.machine = ?1 AND runs.revision = triage.revision)",
                    LNT_VALUES(lnt_sql_int(machine->id), lnt_sql_text(machine->name)));
}
