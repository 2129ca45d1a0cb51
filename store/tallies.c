/* The tallies of a machine's experiments. Format 1 has no table for them, so there they are worked
 * out from the experiments each time. */
#include "store/machine.h"

static bool has_tallies(LntStore *store, const LntMachine *machine)
{
    return lnt_store_has_table(store, "tallies") &&
           lnt_sql_number(store, "SELECT 1 FROM tallies WHERE machine = ?",
                          LNT_VALUES(lnt_sql_int(machine->id)));
}

static LntExperimentTally tally_from(const LntSqlRow *row)
{
    return (LntExperimentTally){g_strdup(row->tally.revision.text), row->tally.experiments.integer,
                                lnt_value_time(row->tally.earliest), row->tally.digest.integer};
}

void lnt_tallies_read(LntStore *store, const LntMachine *machine, GArray *tallies)
{
    LntValues id = LNT_VALUES(lnt_sql_int(machine->id));
    g_auto(LntQuery) rows =
        has_tallies(store, machine)
            ? lnt_sql_rows(store, "tallies", "WHERE machine = ?", id)
            : lnt_sql_query(store,
                            "SELECT machine, coalesce(revision, ''), count(*),"
                            " iif(count(time) = count(*), min(time), NULL),"
                            " sum(checksum & 0xffffffff) FROM experiments WHERE machine = ?"
                            " GROUP BY 2",
                            id);
    gint64 count = 0;
    while (lnt_query_next(&rows)) {
        LntExperimentTally tally = tally_from(&rows.row);
        g_array_append_val(tallies, tally);
        count += tally.count;
    }
    if (count != machine->n_experiments)
        lnt_experiments_are_missing(store, machine);
}

static void write_tally(LntStore *store, const LntMachine *machine, const LntExperimentTally *tally)
{
    lnt_sql_replace(store, "tallies",
                    LNT_VALUES(lnt_sql_int(machine->id), lnt_sql_text(tally->revision),
                               lnt_sql_int(tally->count), lnt_sql_time(tally->earliest),
                               lnt_sql_int(tally->digest)));
}

bool lnt_tallies_prepare(LntStore *store, const LntMachine *machine)
{
    if (has_tallies(store, machine))
        return true;
    if (!lnt_store_has_table(store, "tallies"))
        return false;
    g_autoptr(GArray) tallies = lnt_tallies_new();
    lnt_tallies_read(store, machine, tallies);
    LNT_FOR_EACH (const LntExperimentTally, tally, tallies)
        write_tally(store, machine, tally);
    return true;
}

void lnt_tallies_count(LntStore *store, const LntMachine *machine, gint64 experiment, int sign)
{
    g_auto(LntQuery) own =
        lnt_sql_query(store,
                      "SELECT machine, coalesce(revision, ''), 1, time, checksum & 0xffffffff"
                      " FROM experiments WHERE id = ?",
                      LNT_VALUES(lnt_sql_int(experiment)));
    if (!lnt_query_next(&own))
        return;
    LntExperimentTally tally = tally_from(&own.row);
    g_autofree char *revision = tally.revision;
    tally.count *= sign;
    tally.digest *= sign;
    LntQuery others = lnt_sql_rows(store, "tallies", "WHERE machine = ? AND revision = ?",
                                   LNT_VALUES(lnt_sql_int(machine->id), lnt_sql_text(revision)));
    if (lnt_query_next(&others)) {
        tally.count += others.row.tally.experiments.integer;
        tally.digest += others.row.tally.digest.integer;
        tally.earliest = MIN(tally.earliest, lnt_value_time(others.row.tally.earliest));
    }
    lnt_query_clear(&others);
    write_tally(store, machine, &tally);
}
