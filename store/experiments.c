/* Experiments, with the samples of their arms. */
#include "store/machine.h"

static void read_arms(LntStore *store, LntExperiment *experiment)
{
    g_auto(LntQuery) rows = lnt_sql_rows(store, "arms", "WHERE experiment = ? ORDER BY id",
                                         LNT_VALUES(lnt_sql_int(experiment->stored_id)));
    while (lnt_query_next(&rows)) {
        LntArm *arm = g_new(LntArm, 1);
        *arm = (LntArm){g_strdup(rows.row.arm.test.text), g_strdup(rows.row.arm.revision.text),
                        g_strdup(rows.row.arm.hash.text), lnt_array_new(double)};
        g_ptr_array_add(experiment->arms, arm);
        LntUnpacker samples = lnt_unpacker(rows.row.arm.samples.text, rows.row.arm.samples.size);
        g_array_set_size(arm->samples, (guint)(rows.row.arm.samples.size / sizeof(double)));
        for (guint i = 0; i < arm->samples->len; i++)
            g_array_index(arm->samples, double, i) = lnt_take_double(&samples);
    }
}

static LntExperiment *experiment_from(const LntSqlRow *row)
{
    const char *kinds[LNT_EXPERIMENT_KINDS];
    for (LntExperimentKind kind = 0; kind < LNT_EXPERIMENT_KINDS; kind++)
        kinds[kind] = lnt_experiment_kind_name(kind);
    const char *conclusions[] = {lnt_conclusion_name(LNT_CONCLUSION_OPEN),
                                 lnt_conclusion_name(LNT_CONCLUSION_CHANGED),
                                 lnt_conclusion_name(LNT_CONCLUSION_UNCHANGED)};
    LntExperiment *experiment =
        lnt_experiment_new(lnt_value_choice(row->experiment.kind, kinds, G_N_ELEMENTS(kinds)));
    experiment->stored_id = row->experiment.id.integer;
    experiment->time = lnt_value_time(row->experiment.time);
    experiment->test = g_strdup(row->experiment.test.text);
    experiment->metric = g_strdup(row->experiment.metric.text);
    experiment->revision = g_strdup(row->experiment.revision.text);
    experiment->last_good = g_strdup(row->experiment.last_good.text);
    experiment->since = g_strdup(row->experiment.since.text);
    experiment->conclusion =
        lnt_value_choice(row->experiment.conclusion, conclusions, G_N_ELEMENTS(conclusions));
    experiment->figures = (LntFigures){.before = lnt_value_real(row->experiment.median_before),
                                       .after = lnt_value_real(row->experiment.median_after),
                                       .change = lnt_value_real(row->experiment.change),
                                       .change_low = lnt_value_real(row->experiment.change_low),
                                       .change_high = lnt_value_real(row->experiment.change_high),
                                       .p_value = lnt_value_real(row->experiment.p_value),
                                       .confidence = lnt_value_real(row->experiment.confidence)};
    return experiment;
}

void lnt_experiments_are_missing(LntStore *store, const LntMachine *machine)
{
    lnt_store_damaged(store, "some experiments of machine '%s' are missing", machine->name);
}

void lnt_experiments_read(LntStore *store, const LntMachine *machine, gint64 from, gint64 until,
                          gint64 least, GPtrArray *experiments)
{
    /* LNT_NO_TIME is before all times, but is stored as NULL. */
    const char *clauses =
        from == LNT_NO_TIME ? "WHERE machine = ?1 AND (time IS NULL OR time < ?3) ORDER BY time, id"
                            : "WHERE machine = ?1 AND time >= ?2 AND time < ?3 ORDER BY time, id";
    g_auto(LntQuery) rows =
        lnt_sql_rows(store, "experiments", clauses,
                     LNT_VALUES(lnt_sql_int(machine->id), lnt_sql_int(from), lnt_sql_int(until)));
    while (lnt_query_next(&rows)) {
        LntExperiment *experiment = experiment_from(&rows.row);
        g_ptr_array_add(experiments, experiment);
        read_arms(store, experiment);
        if (experiment->arms->len != rows.row.experiment.arms.integer)
            lnt_store_damaged(store, "samples of an experiment on '%s' are missing",
                              experiment->test);
    }
    if (experiments->len < least)
        lnt_experiments_are_missing(store, machine);
}

static void write_arm(LntStore *store, gint64 experiment, guint index, const LntArm *arm)
{
    g_autofree guint8 *samples = g_malloc_n(arm->samples->len, sizeof(double));
    for (guint i = 0; i < arm->samples->len; i++)
        lnt_put_double(samples + i * sizeof(double), g_array_index(arm->samples, double, i));
    lnt_sql_insert(store, "arms",
                   LNT_VALUES(lnt_sql_int(experiment), lnt_sql_int(index), lnt_sql_text(arm->test),
                              lnt_sql_text(arm->revision), lnt_sql_text(arm->hash),
                              lnt_sql_blob(samples, arm->samples->len * sizeof(double))));
}

/* Writes the experiment under `id` or, if that is 0, under a new id. Returns the id. */
static gint64 write_experiment(LntStore *store, LntMachine *machine, gint64 id,
                               const LntExperiment *experiment)
{
    if (experiment->kind > LNT_EXPERIMENT_BISECT)
        lnt_store_need_table(store, "tallies");
    bool is_tallied = lnt_tallies_prepare(store, machine);
    if (id && is_tallied)
        lnt_tallies_count(store, machine, id, -1);
    if (!id) {
        id = lnt_sql_number(store, "SELECT max(id) FROM experiments", LNT_NO_VALUES) + 1;
        machine->n_experiments++;
        lnt_machine_save(store, machine);
    }
    const LntFigures *figures = &experiment->figures;
    lnt_sql_replace(
        store, "experiments",
        LNT_VALUES(lnt_sql_int(id), lnt_sql_int(machine->id), lnt_sql_time(experiment->time),
                   lnt_sql_text(lnt_experiment_kind_name(experiment->kind)),
                   lnt_sql_text(experiment->test), lnt_sql_text(experiment->metric),
                   lnt_sql_text(experiment->revision), lnt_sql_text(experiment->last_good),
                   lnt_sql_text(experiment->since),
                   lnt_sql_text(lnt_conclusion_name(experiment->conclusion)),
                   lnt_sql_int(experiment->arms->len), lnt_sql_real(figures->before),
                   lnt_sql_real(figures->after), lnt_sql_real(figures->change),
                   lnt_sql_real(figures->change_low), lnt_sql_real(figures->change_high),
                   lnt_sql_real(figures->p_value), lnt_sql_real(figures->confidence)));
    if (is_tallied)
        lnt_tallies_count(store, machine, id, 1);
    lnt_sql_run(store, "DELETE FROM arms WHERE experiment = ?", LNT_VALUES(lnt_sql_int(id)));
    for (guint i = 0; i < experiment->arms->len; i++)
        write_arm(store, id, i, experiment->arms->pdata[i]);
    return id;
}

void lnt_experiments_merge(LntStore *store, LntMachine *machine, const LntExperiment *experiment)
{
    LntQuery same = lnt_sql_rows(
        store, "experiments",
        "WHERE machine = ? AND time IS ? AND kind = ? AND test IS ? AND metric IS ? AND since IS ?",
        LNT_VALUES(lnt_sql_int(machine->id), lnt_sql_time(experiment->time),
                   lnt_sql_text(lnt_experiment_kind_name(experiment->kind)),
                   lnt_sql_text(experiment->test), lnt_sql_text(experiment->metric),
                   lnt_sql_text(experiment->since)));
    g_autoptr(LntExperiment) stored = lnt_query_next(&same) ? experiment_from(&same.row) : NULL;
    lnt_query_clear(&same);
    if (!stored)
        write_experiment(store, machine, 0, experiment);
    else if (stored->conclusion == LNT_CONCLUSION_OPEN &&
             experiment->conclusion != LNT_CONCLUSION_OPEN)
        write_experiment(store, machine, stored->stored_id, experiment);
}

bool lnt_store_save_experiment(LntStore *store, const char *machine, LntExperiment *experiment,
                               GError **error)
{
    lnt_store_begin_write(store);
    LntMachine stored = lnt_machine_find_or_add(store, machine);
    gint64 id = write_experiment(store, &stored, experiment->stored_id, experiment);
    if (!lnt_store_end(store, error))
        return false;
    experiment->stored_id = id;
    return true;
}
