/* Checkpoints of the analysis. */
#include "store/sql.h"

/* A checkpoint is kept in rows of at most this many bytes. SQLite copies each row that it reads or
 * writes. Small copies reuse the same memory, whereas one of megabytes would cause page faults. */
enum { PART_SIZE = 100000 };

GArray *lnt_store_checkpoints(LntStore *store, const char *machine)
{
    GArray *checkpoints = lnt_array_new(LntCheckpoint);
    lnt_store_begin_read(store);
    /* Verifying these rows would mean reading their bytes, so only the checkpoint that is then read
     * is verified. */
    LntQuery rows = lnt_sql_query(store,
                                  "SELECT machine, slot, start, position, key FROM checkpoints "
                                  "WHERE machine = ? AND start = 0",
                                  LNT_VALUES(lnt_sql_text(machine)));
    while (lnt_query_next(&rows)) {
        LntCheckpoint checkpoint = {.slot = (guint)rows.row.checkpoint.slot.integer,
                                    .position = (LntPosition)rows.row.checkpoint.position.integer,
                                    .key = (guint64)rows.row.checkpoint.key.integer};
        g_array_append_val(checkpoints, checkpoint);
    }
    lnt_store_end(store, NULL);
    return checkpoints;
}

static GBytes *join_parts(LntQuery *rows)
{
    if (!lnt_query_next(rows))
        return NULL;
    size_t size = (size_t)rows->row.checkpoint.size.integer, done = 0;
    g_autofree char *data = g_malloc(size + 1);
    do {
        const LntValue *part = &rows->row.checkpoint.bytes;
        if ((size_t)rows->row.checkpoint.start.integer != done || part->size > size - done)
            return NULL;
        memcpy(data + done, part->text, part->size);
        done += part->size;
    } while (lnt_query_next(rows));
    return done == size ? g_bytes_new_take(g_steal_pointer(&data), size) : NULL;
}

GBytes *lnt_store_read_checkpoint(LntStore *store, const char *machine, LntCheckpoint checkpoint)
{
    lnt_store_begin_read(store);
    LntQuery rows = lnt_sql_rows(
        store, "checkpoints",
        "WHERE machine = ? AND slot = ? AND position = ? AND key = ? ORDER BY start",
        LNT_VALUES(lnt_sql_text(machine), lnt_sql_int(checkpoint.slot),
                   lnt_sql_int(checkpoint.position), lnt_sql_int((gint64)checkpoint.key)));
    GBytes *bytes = join_parts(&rows);
    lnt_query_clear(&rows);
    lnt_store_end(store, NULL);
    return bytes;
}

void lnt_store_write_checkpoint(LntStore *store, const char *machine, LntCheckpoint checkpoint,
                                GBytes *const *pieces, size_t n_pieces)
{
    /* The old checkpoint is deleted in a transaction of its own. If one transaction freed pages and
     * reused them, SQLite would copy them all into the journal. */
    lnt_store_begin_optional_write(store);
    lnt_sql_run(store, "DELETE FROM checkpoints WHERE machine = ? AND slot = ?",
                LNT_VALUES(lnt_sql_text(machine), lnt_sql_int(checkpoint.slot)));
    if (!lnt_store_end(store, NULL))
        return;

    /* If another process has filled the slot meanwhile, inserting the first row fails. */
    gsize size = 0, start = 0;
    for (size_t i = 0; i < n_pieces; i++)
        size += g_bytes_get_size(pieces[i]);
    lnt_store_begin_optional_write(store);
    for (size_t i = 0; i < n_pieces; i++) {
        gsize length = 0;
        const char *data = g_bytes_get_data(pieces[i], &length);
        for (gsize at = 0; at < length; at += PART_SIZE)
            lnt_sql_insert(
                store, "checkpoints",
                LNT_VALUES(lnt_sql_text(machine), lnt_sql_int(checkpoint.slot),
                           lnt_sql_int((gint64)(start + at)), lnt_sql_int(checkpoint.position),
                           lnt_sql_int((gint64)checkpoint.key), lnt_sql_int((gint64)size),
                           lnt_sql_blob(data + at, MIN(PART_SIZE, length - at))));
        start += length;
    }
    lnt_store_end(store, NULL);
}
