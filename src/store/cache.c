#include "store/cache.h"

#include "store/sql.h"

GArray *lnt_store_checkpoints(LntStore *store, const char *machine)
{
    GArray *checkpoints = g_array_new(FALSE, FALSE, sizeof(LntCheckpoint));
    lnt_store_begin_read(store);
    /* Verifying these would mean reading their bytes. That is done for the one that is used. */
    LntQuery rows = lnt_sql_query(
        store, "SELECT slot, position, key FROM checkpoints WHERE machine = ? ORDER BY slot",
        LNT_VALUES(lnt_sql_text(machine)));
    while (lnt_query_next(&rows)) {
        LntCheckpoint checkpoint = {.slot = (guint)rows.column[0].integer,
                                    .position = (LntPosition)rows.column[1].integer,
                                    .key = (guint64)rows.column[2].integer};
        g_array_append_val(checkpoints, checkpoint);
    }
    lnt_store_end(store, NULL);
    return checkpoints;
}

GBytes *lnt_store_read_checkpoint(LntStore *store, const char *machine, LntCheckpoint checkpoint)
{
    lnt_store_begin_read(store);
    LntQuery rows = lnt_sql_rows(
        store, "checkpoints", "WHERE machine = ? AND slot = ? AND position = ? AND key = ?",
        LNT_VALUES(lnt_sql_text(machine), lnt_sql_int(checkpoint.slot),
                   lnt_sql_int(checkpoint.position), lnt_sql_int((gint64)checkpoint.key)));
    GBytes *bytes =
        lnt_query_next(&rows) ? g_bytes_new(rows.column[4].text, rows.column[4].size) : NULL;
    lnt_query_clear(&rows);
    lnt_store_end(store, NULL);
    return bytes;
}

void lnt_store_write_checkpoint(LntStore *store, const char *machine, LntCheckpoint checkpoint,
                                GBytes *bytes)
{
    lnt_store_begin_optional_write(store);
    lnt_sql_replace(store, "checkpoints",
                    LNT_VALUES(lnt_sql_text(machine), lnt_sql_int(checkpoint.slot),
                               lnt_sql_int(checkpoint.position),
                               lnt_sql_int((gint64)checkpoint.key), lnt_sql_bytes(bytes)));
    lnt_store_end(store, NULL);
}
