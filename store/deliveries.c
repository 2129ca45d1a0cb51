/* What digests have delivered, and when results arrived. */
#include "store/machine.h"

LntDeliveries *lnt_deliveries_new(void)
{
    LntDeliveries *deliveries = g_new(LntDeliveries, 1);
    *deliveries = (LntDeliveries){.marks = lnt_array_new(LntMailMark),
                                  .mailed = lnt_array_new(LntMailed),
                                  .text = g_string_chunk_new(1024)};
    return deliveries;
}

void lnt_deliveries_free(LntDeliveries *deliveries)
{
    if (!deliveries)
        return;
    g_array_unref(deliveries->marks);
    g_array_unref(deliveries->mailed);
    g_string_chunk_free(deliveries->text);
    g_free(deliveries);
}

static const char *keep(LntDeliveries *deliveries, LntValue value)
{
    return g_string_chunk_insert(deliveries->text, value.text ? value.text : "");
}

LntDeliveries *lnt_store_deliveries(LntStore *store, GError **error)
{
    g_autoptr(LntDeliveries) all = lnt_deliveries_new();
    lnt_store_begin_read(store);
    LntQuery rows = lnt_sql_rows(store, "mail_marks", "", LNT_NO_VALUES);
    while (lnt_query_next(&rows)) {
        LntMailMark mark = {keep(all, rows.row.mail_mark.machine),
                            keep(all, rows.row.mail_mark.revision),
                            rows.row.mail_mark.newest_batch.integer};
        g_array_append_val(all->marks, mark);
    }
    rows = lnt_sql_rows(store, "mailed", "", LNT_NO_VALUES);
    while (lnt_query_next(&rows)) {
        LntMailed mailed = {
            keep(all, rows.row.mailed.machine),   keep(all, rows.row.mailed.test),
            keep(all, rows.row.mailed.metric),    keep(all, rows.row.mailed.verdict),
            keep(all, rows.row.mailed.last_good), keep(all, rows.row.mailed.since),
            keep(all, rows.row.mailed.revision)};
        g_array_append_val(all->mailed, mailed);
    }
    return lnt_store_end(store, error) ? g_steal_pointer(&all) : NULL;
}

bool lnt_store_record_delivery(LntStore *store, const LntDeliveries *delivered, GError **error)
{
    lnt_store_begin_write(store);
    LNT_FOR_EACH (const LntMailMark, mark, delivered->marks)
        lnt_sql_replace(store, "mail_marks",
                        LNT_VALUES(lnt_sql_text(mark->machine), lnt_sql_text(mark->revision),
                                   lnt_sql_int(mark->newest_batch)));
    LNT_FOR_EACH (const LntMailed, mailed, delivered->mailed)
        lnt_sql_replace(store, "mailed",
                        LNT_VALUES(lnt_sql_text(mailed->machine), lnt_sql_text(mailed->test),
                                   lnt_sql_text(mailed->metric), lnt_sql_text(mailed->verdict),
                                   lnt_sql_text(mailed->last_good), lnt_sql_text(mailed->since),
                                   lnt_sql_text(mailed->revision)));
    return lnt_store_end(store, error);
}

GArray *lnt_store_import_times(LntStore *store, const char *machine, guint most, GError **error)
{
    g_autoptr(GArray) times = lnt_array_new(gint64);
    lnt_store_begin_read(store);
    LntQuery rows = lnt_sql_rows(store, "batches", "WHERE machine = ? ORDER BY id DESC",
                                 LNT_VALUES(lnt_sql_int(lnt_machine_find(store, machine).id)));
    while (times->len < most && lnt_query_next(&rows)) {
        gint64 time = rows.row.batch.imported.integer;
        if (times->len == 0 || time < g_array_index(times, gint64, 0))
            g_array_prepend_val(times, time);
    }
    lnt_query_clear(&rows);
    return lnt_store_end(store, error) ? g_steal_pointer(&times) : NULL;
}
