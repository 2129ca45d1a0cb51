/* Triage decisions. Their ids are never used twice, since people undo a decision by its id. */
#include <math.h>

#include "store/machine.h"

/* The column `new_name` holds what the test has become: a rename's name, or an accept's level. A
 * space and the revision `after` follow the level of an accept that has one. */
static const char *new_name_of(const LntTriage *triage)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    if (triage->kind != LNT_TRIAGE_ACCEPT || (isnan(triage->level) && !triage->after))
        return triage->new_name;
    g_autofree char *text =
        g_strjoin(" ", g_ascii_dtostr(number, sizeof number, triage->level), triage->after, NULL);
    return g_intern_string(text);
}

static LntSqlRow row_from(const LntTriage *triage, gint64 id)
{
    return (LntSqlRow){
        {lnt_sql_int(id), lnt_sql_text(lnt_triage_kind_name(triage->kind)),
         lnt_sql_time(triage->time), lnt_sql_time(triage->until), lnt_sql_text(triage->machine),
         lnt_sql_text(triage->test), lnt_sql_text(triage->metric), lnt_sql_text(triage->revision),
         lnt_sql_text(new_name_of(triage)), lnt_sql_text(triage->note), lnt_sql_text(triage->url)}};
}

static LntTriage *triage_from(const LntSqlRow *row)
{
    const char *kinds[LNT_TRIAGE_KINDS];
    for (guint kind = 0; kind < LNT_TRIAGE_KINDS; kind++)
        kinds[kind] = lnt_triage_kind_name(kind);
    LntTriage triage = {.stored_id = row->triage.id.integer,
                        .kind = lnt_value_choice(row->triage.kind, kinds, LNT_TRIAGE_KINDS),
                        .time = lnt_value_time(row->triage.time),
                        .until = lnt_value_time(row->triage.until),
                        .machine = g_strdup(row->triage.machine.text),
                        .test = g_strdup(row->triage.test.text),
                        .metric = g_strdup(row->triage.metric.text),
                        .revision = g_strdup(row->triage.revision.text),
                        .new_name = g_strdup(row->triage.new_name.text),
                        .note = g_strdup(row->triage.note.text),
                        .url = g_strdup(row->triage.url.text),
                        .level = NAN};
    if (triage.kind == LNT_TRIAGE_ACCEPT && triage.new_name) {
        char *rest = NULL;
        triage.level = g_ascii_strtod(triage.new_name, &rest);
        triage.after = *rest == ' ' ? g_strdup(rest + 1) : NULL;
        g_clear_pointer(&triage.new_name, g_free);
    }
    return g_memdup2(&triage, sizeof triage);
}

static GPtrArray *read_triage(LntStore *store)
{
    GPtrArray *all = g_ptr_array_new_with_free_func((GDestroyNotify)lnt_triage_free);
    /* No count of these rows is stored, so only the structure of the table shows a lost one. */
    lnt_sql_verify_pages(store, "triage");
    g_auto(LntQuery) rows = lnt_sql_rows(store, "triage", "ORDER BY id", LNT_NO_VALUES);
    while (lnt_query_next(&rows))
        g_ptr_array_add(all, triage_from(&rows.row));
    return all;
}

GPtrArray *lnt_store_triage(LntStore *store, GError **error)
{
    lnt_store_begin_read(store);
    g_autoptr(GPtrArray) all = read_triage(store);
    return lnt_store_end(store, error) ? g_steal_pointer(&all) : NULL;
}

static gint64 add(LntStore *store, const LntTriage *triage)
{
    const char *last_id = "SELECT seq FROM sqlite_sequence WHERE name = 'triage'";
    gint64 id = lnt_sql_number(store, last_id, LNT_NO_VALUES) + 1;
    LntSqlRow row = row_from(triage, id);
    lnt_sql_insert(store, "triage", LNT_ROW_VALUES(row, triage));
    return id;
}

bool lnt_store_add_triage(LntStore *store, const GPtrArray *triage, GError **error)
{
    g_autofree gint64 *ids = g_new0(gint64, triage->len);
    lnt_store_begin_write(store);
    for (guint i = 0; i < triage->len; i++)
        ids[i] = add(store, triage->pdata[i]);
    if (!lnt_store_end(store, error))
        return false;
    for (guint i = 0; i < triage->len; i++)
        ((LntTriage *)triage->pdata[i])->stored_id = ids[i];
    return true;
}

bool lnt_store_remove_triage(LntStore *store, const GPtrArray *triage, GError **error)
{
    lnt_store_begin_write(store);
    LNT_FOR_EACH_POINTER (const LntTriage, decision, triage) {
        gint64 id = decision->stored_id;
        lnt_sql_run(store, "DELETE FROM triage WHERE id = ?", LNT_VALUES(lnt_sql_int(id)));
        if (!store->failure && sqlite3_changes(store->db) == 0)
            lnt_store_fail(store, "there is no triage number %" G_GINT64_FORMAT, id);
    }
    return lnt_store_end(store, error);
}

/* Equal for triage that differs only in its id. */
static guint64 content_key(const LntTriage *triage)
{
    LntSqlRow row = row_from(triage, 0);
    return lnt_sql_checksum(LNT_ROW_VALUES(row, triage));
}

void lnt_triage_merge(LntStore *store, const LntBatches *from, const char *machine,
                      GHashTable *renamed)
{
    g_autoptr(GPtrArray) ours = read_triage(store);
    g_autofree guint64 *keys = g_new(guint64, ours->len);
    g_autoptr(GHashTable) held = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < ours->len; i++) {
        keys[i] = content_key(ours->pdata[i]);
        g_hash_table_add(held, &keys[i]);
    }

    lnt_store_begin_read(from->store);
    g_autoptr(GPtrArray) theirs = read_triage(from->store);
    lnt_store_end_other(store, from->store);
    LNT_FOR_EACH_POINTER (const LntTriage, original, theirs) {
        if (original->machine && strcmp(original->machine, from->machine.name) != 0)
            continue;
        LntTriage moved = *original;
        moved.machine = (char *)machine;
        moved.revision = lnt_stored_revision(renamed, moved.revision);
        moved.after = lnt_stored_revision(renamed, moved.after);
        bool held_for_all =
            !original->machine && g_hash_table_contains(held, &(guint64){content_key(original)});
        if (!held_for_all && !g_hash_table_contains(held, &(guint64){content_key(&moved)}))
            add(store, &moved);
    }
}
