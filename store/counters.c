/* The last verdict of `counters check` on each event of each machine. */
#include "store/machine.h"

bool lnt_store_set_counters(LntStore *store, const char *machine, const LntStoredCounter *counters,
                            size_t count, GError **error)
{
    gint64 now = g_get_real_time();
    lnt_store_begin_write(store);
    for (size_t i = 0; i < count; i++)
        lnt_sql_replace(store, "counters",
                        LNT_VALUES(lnt_sql_text(machine), lnt_sql_text(counters[i].event),
                                   lnt_sql_time(now), lnt_sql_text(counters[i].verdict),
                                   lnt_sql_text(counters[i].reason)));
    return lnt_store_end(store, error);
}

GStrv lnt_store_wrong_counters(LntStore *store, const char *machine, GError **error)
{
    g_autoptr(GStrvBuilder) events = g_strv_builder_new();
    lnt_store_begin_read(store);
    LntQuery rows = lnt_sql_rows(store, "counters", "WHERE machine = ? ORDER BY event",
                                 LNT_VALUES(lnt_sql_text(machine)));
    while (lnt_query_next(&rows)) {
        if (g_strcmp0(rows.row.counter.verdict.text, "wrong") == 0)
            g_strv_builder_add(events, rows.row.counter.event.text);
    }
    return lnt_store_end(store, error) ? g_strv_builder_end(events) : NULL;
}

void lnt_counters_merge(LntStore *store, LntStore *other)
{
    lnt_store_begin_read(other);
    LntQuery rows = lnt_sql_rows(other, "counters", "", LNT_NO_VALUES);
    while (lnt_query_next(&rows)) {
        if (!lnt_sql_number(store,
                            "SELECT 1 FROM counters WHERE machine = ? AND event = ? AND time >= ?",
                            LNT_VALUES(rows.row.counter.machine, rows.row.counter.event,
                                       rows.row.counter.time)))
            lnt_sql_replace(store, "counters", LNT_ROW_VALUES(rows.row, counter));
    }
    lnt_store_end_other(store, other);
}
