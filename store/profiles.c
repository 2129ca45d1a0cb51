/* The profiles of stored runs, as opaque bytes. */
#include "store/machine.h"

void lnt_profiles_put(LntStore *store, const LntMachine *machine, gint64 run, const char *test,
                      LntValue bytes)
{
    lnt_sql_replace(
        store, "profiles",
        LNT_VALUES(lnt_sql_int(machine->id), lnt_sql_int(run), lnt_sql_text(test), bytes));
}

void lnt_profiles_remove(LntStore *store, const LntMachine *machine, gint64 run)
{
    lnt_sql_run(store, "DELETE FROM profiles WHERE machine = ? AND run = ?",
                LNT_VALUES(lnt_sql_int(machine->id), lnt_sql_int(run)));
}

bool lnt_store_add_profile(LntStore *store, const char *machine, const char *revision,
                           const char *test, GBytes *bytes, GError **error)
{
    lnt_store_begin_write(store);
    LntMachine stored = lnt_machine_require(store, machine);
    gint64 run = lnt_machine_find_run(store, &stored, revision);
    if (!run)
        lnt_store_fail(store, "machine '%s' has no run at revision '%s'", machine, revision);
    lnt_profiles_put(store, &stored, run, test, lnt_sql_bytes(bytes));
    return lnt_store_end(store, error);
}

bool lnt_store_profile(LntStore *store, const char *machine, const char *revision, const char *test,
                       GBytes **bytes, GError **error)
{
    lnt_store_begin_read(store);
    LntMachine stored = lnt_machine_find(store, machine);
    gint64 run = lnt_machine_find_run(store, &stored, revision);
    LntQuery rows =
        lnt_sql_rows(store, "profiles", "WHERE machine = ? AND run = ? AND test = ?",
                     LNT_VALUES(lnt_sql_int(stored.id), lnt_sql_int(run), lnt_sql_text(test)));
    const LntValue *blob = &rows.row.profile.bytes;
    g_autoptr(GBytes) found = lnt_query_next(&rows) ? g_bytes_new(blob->text, blob->size) : NULL;
    lnt_query_clear(&rows);
    bool done = lnt_store_end(store, error);
    *bytes = done ? g_steal_pointer(&found) : NULL;
    return done;
}

bool lnt_store_has_profiles(LntStore *store)
{
    lnt_store_begin_read(store);
    bool any = lnt_sql_number(store, "SELECT 1 FROM profiles", LNT_NO_VALUES);
    return !lnt_store_end(store, NULL) || any;
}

void lnt_profiles_merge(LntStore *store, const LntBatches *from, const char *revision,
                        const LntMachine *machine, gint64 run)
{
    lnt_store_begin_read(from->store);
    gint64 their_run = lnt_machine_find_run(from->store, &from->machine, revision);
    LntQuery rows = lnt_sql_rows(from->store, "profiles", "WHERE machine = ? AND run = ?",
                                 LNT_VALUES(lnt_sql_int(from->machine.id), lnt_sql_int(their_run)));
    while (lnt_query_next(&rows)) {
        if (!lnt_sql_number(
                store, "SELECT 1 FROM profiles WHERE machine = ? AND run = ? AND test = ?",
                LNT_VALUES(lnt_sql_int(machine->id), lnt_sql_int(run), rows.row.profile.test)))
            lnt_profiles_put(store, machine, run, rows.row.profile.test.text,
                             rows.row.profile.bytes);
    }
    lnt_store_end_other(store, from->store);
}
