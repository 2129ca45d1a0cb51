#include "engine/engine.h"

#include "engine/arrange.h"
#include "ingest/ingest.h"
#include "model/builder.h"
#include "os/git.h"
#include "store/store.h"

static G_GNUC_PRINTF(1, 2) void say_nothing(G_GNUC_UNUSED const char *format, ...)
{
}

LntEngine *lnt_engine_new(LntStore *store, LntSettings *settings, GError **error)
{
    g_autoptr(LntEngine) engine = g_new(LntEngine, 1);
    *engine = (LntEngine){.store = store,
                          .settings = settings,
                          .now = g_get_real_time(),
                          .lists = g_ptr_array_new_with_free_func(g_free),
                          .note = say_nothing,
                          .progress = say_nothing};
    engine->triage = store ? lnt_store_triage(store, error) : g_ptr_array_new();
    return engine->triage ? g_steal_pointer(&engine) : NULL;
}

void lnt_engine_free(LntEngine *engine)
{
    if (!engine)
        return;
    g_clear_pointer(&engine->triage, g_ptr_array_unref);
    g_ptr_array_unref(engine->lists);
    lnt_settings_free(engine->settings);
    g_clear_pointer(&engine->store, lnt_store_close);
    g_free(engine);
}

static GStrv machines_with_runs(const LntEngine *engine, GError **error)
{
    return engine->store ? lnt_store_machines(engine->store, error) : g_new0(char *, 1);
}

static bool is_among(const char *name, GStrv names)
{
    return g_strv_contains((const char *const *)names, name);
}

/* Takes over `history`, which may be NULL after an error, and returns it ready to analyse. */
static LntHistory *with_triage(const LntEngine *engine, LntHistory *history, GError **error)
{
    if (history && !lnt_triage_apply(history, engine->triage, engine->now, error))
        g_clear_pointer(&history, lnt_history_unref);
    return history;
}

/* The whole history of a stored machine. `trial` may be NULL. */
static LntHistory *stored_runs(const LntEngine *engine, const char *machine, LntTrialPlace *trial,
                               GError **error)
{
    g_autoptr(LntHistory) whole = lnt_store_runs(engine->store, machine, error);
    return whole && lnt_engine_arrange(engine, whole, engine->triage, trial, error)
               ? g_steal_pointer(&whole)
               : NULL;
}

static bool is_never_kept(G_GNUC_UNUSED const LntRun *run, G_GNUC_UNUSED LntPosition position,
                          G_GNUC_UNUSED gpointer data)
{
    return false;
}

/* The line that ends at a trial's base, or the main line if the trial has no known place. */
static LntHistory *runs_behind(LntHistory *whole, const LntTrialPlace *place)
{
    LntHistory *line = lnt_history_line(whole, place->base);
    if (place->placed && !place->base)
        lnt_history_filter(line, is_never_kept, NULL);
    return line;
}

/* The commit that a name means, where a repository is known and has it. */
static char *commit_named(const LntEngine *engine, const char *name)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GPtrArray) commits = NULL;
    g_ptr_array_add(names, (char *)name);
    lnt_engine_find_commits(engine, names, false, &commits, NULL);
    return commits ? g_strdup(commits->pdata[0]) : NULL;
}

static LntHistory *line_to_continue(const LntEngine *engine, const char *machine, const char *next,
                                    GError **error)
{
    g_autofree char *commit = commit_named(engine, next);
    LntTrialPlace place = {.commit = commit};
    g_autoptr(LntHistory) whole = stored_runs(engine, machine, &place, error);
    if (!whole || !lnt_history_read_experiments(whole, 0, error))
        return NULL;
    /* A checkout of the main line often lags behind what is built and measured. */
    bool may_lag = place.on_main_line && g_strcmp0(next, "HEAD") == 0;
    return may_lag ? lnt_history_line(whole, NULL) : runs_behind(whole, &place);
}

LntHistory *lnt_engine_history(const LntEngine *engine, const char *machine, const char *next,
                               GError **error)
{
    g_auto(GStrv) machines =
        engine->store ? lnt_store_all_machines(engine->store, error) : g_new0(char *, 1);
    if (!machines)
        return NULL;
    return with_triage(engine,
                       is_among(machine, machines) ? line_to_continue(engine, machine, next, error)
                                                   : lnt_history_new(machine),
                       error);
}

/* Of these stored machines, all or only the one named. Takes over `machines`, which is NULL after
 * an error. */
static GStrv select_machines(GStrv machines, const char *machine, GError **error)
{
    if (!machines || !machine)
        return machines;
    g_autofree char *known = g_strjoinv("', '", machines);
    bool stored = is_among(machine, machines);
    g_strfreev(machines);
    if (!stored)
        return lnt_fail_null(error, "the store has no machine '%s'" LNT_HINT "it has '%s'", machine,
                             known);
    return g_strdupv((char *[]){(char *)machine, NULL});
}

static bool has_kept_run(const LntHistory *whole)
{
    LNT_FOR_EACH_POINTER (const LntRun, run, whole->runs) {
        if (!run->dropped)
            return true;
    }
    return false;
}

/* The whole history of each machine that has a run that is not dropped, or of the one named. */
static GPtrArray *stored_machines(const LntEngine *engine, const char *machine, GError **error)
{
    g_auto(GStrv) machines =
        select_machines(lnt_store_machines(engine->store, error), machine, error);
    g_autoptr(GPtrArray) wholes = machines ? lnt_history_array_new() : NULL;
    for (char **name = machines; name && *name; name++) {
        g_autoptr(LntHistory) whole = stored_runs(engine, *name, NULL, error);
        if (!whole)
            return NULL;
        if (has_kept_run(whole))
            g_ptr_array_add(wholes, g_steal_pointer(&whole));
    }
    return g_steal_pointer(&wholes);
}

/* Appends the line of each branch that has a batch from the id `first_batch` on, up to the last run
 * that has one. In files, that is every branch. */
static void add_branches(GPtrArray *lines, LntHistory *whole, gint64 first_batch)
{
    g_autoptr(GHashTable) covered = g_hash_table_new(NULL, NULL);
    for (LntPosition position = whole->runs->len; position-- > 0;) {
        LntRun *run = lnt_history_run(whole, position);
        if (run->place == LNT_ON_MAIN_LINE || run->dropped ||
            lnt_run_newest_batch(run) < first_batch || g_hash_table_contains(covered, run))
            continue;
        g_ptr_array_add(lines, lnt_history_line(whole, run));
        for (; run && run->place != LNT_ON_MAIN_LINE; run = run->previous)
            g_hash_table_add(covered, run);
    }
}

/* Appends the lines of a whole history that the source asks for. Their names and units are as they
 * were submitted. */
static void add_lines(GPtrArray *lines, LntHistory *whole, const LntSource *source)
{
    if (source->revision) {
        const LntRun *run =
            lnt_history_run(whole, lnt_history_resolve(whole, source->revision, NULL));
        g_ptr_array_add(lines,
                        lnt_history_line(whole, run->place == LNT_ON_MAIN_LINE ? NULL : run));
        return;
    }
    g_autoptr(LntHistory) main_line = lnt_history_line(whole, NULL);
    guint first = lines->len;
    if (main_line->runs->len > 0)
        g_ptr_array_add(lines, lnt_history_ref(main_line));
    gint64 import = lnt_history_last_import(whole);
    if (source->lines != LNT_MAIN_LINE)
        add_branches(lines, whole, import);
    if (source->lines != LNT_LAST_IMPORTED_LINE || lines->len < first + 2)
        return;
    bool main_is_new = false;
    LNT_FOR_EACH_POINTER (const LntRun, run, main_line->runs)
        main_is_new |= lnt_run_newest_batch(run) >= import;
    if (!main_is_new && main_line->runs->len > 0)
        g_ptr_array_remove_index(lines, first);
    g_ptr_array_set_size(lines, (gint)first + 1);
}

/* Takes over `wholes`, which may be NULL after an error. */
static GPtrArray *lines_of(GPtrArray *wholes, const LntSource *source)
{
    if (!wholes)
        return NULL;
    GPtrArray *lines = lnt_history_array_new();
    LNT_FOR_EACH_POINTER (LntHistory, whole, wholes)
        add_lines(lines, whole, source);
    g_ptr_array_unref(wholes);
    return lines;
}

/* Takes over `lines`, which may be NULL after an error. */
static GPtrArray *all_with_triage(const LntEngine *engine, GPtrArray *lines, GError **error)
{
    for (guint i = 0; lines && i < lines->len; i++) {
        if (!lnt_triage_apply(lines->pdata[i], engine->triage, engine->now, error))
            g_clear_pointer(&lines, g_ptr_array_unref);
    }
    return lines;
}

GPtrArray *lnt_engine_stored(const LntEngine *engine, const char *machine, GError **error)
{
    return all_with_triage(
        engine, lines_of(stored_machines(engine, machine, error), &(LntSource){0}), error);
}

GPtrArray *lnt_engine_branches(const LntEngine *engine, const LntHistory *line, gint64 first_batch,
                               GError **error)
{
    GPtrArray *lines = lnt_history_array_new();
    add_branches(lines, line->whole, first_batch);
    return all_with_triage(engine, lines, error);
}

GPtrArray *lnt_engine_untriaged(const LntEngine *engine, const char *machine, GError **error)
{
    g_auto(GStrv) machines =
        select_machines(lnt_store_all_machines(engine->store, error), machine, error);
    g_autoptr(GPtrArray) histories = machines ? lnt_history_array_new() : NULL;
    for (char **name = machines; name && *name; name++) {
        g_autoptr(LntHistory) history = lnt_store_history(engine->store, *name, error);
        if (!history || !lnt_engine_arrange(engine, history, NULL, NULL, error) ||
            !lnt_history_use_base_units(history, error))
            return NULL;
        g_ptr_array_add(histories, g_steal_pointer(&history));
    }
    return g_steal_pointer(&histories);
}

/* Notes and errors are left to the command, which reads or writes the same history afterwards. */
static LntHistory *stored_quietly(gconstpointer engine, const char *machine)
{
    LntEngine quiet = *(const LntEngine *)engine;
    quiet.note = say_nothing;
    g_autoptr(LntHistory) whole = lnt_store_runs(quiet.store, machine, NULL);
    if (whole && !lnt_engine_arrange(&quiet, whole, NULL, NULL, NULL))
        return lnt_store_runs(quiet.store, machine, NULL);
    return g_steal_pointer(&whole);
}

/* `now` names a run that has neither a revision nor a time, as LntIngestOptions says. */
static GPtrArray *read_files(const LntEngine *engine, const LntSource *source, gint64 now,
                             bool to_import, GError **error)
{
    g_auto(GStrv) machines = machines_with_runs(engine, error);
    if (!machines)
        return NULL;
    guint count = g_strv_length(machines);
    const char *fallback = count == 1                               ? machines[0]
                           : count == 0 || source->needs_no_machine ? LNT_DEFAULT_MACHINE
                                                                    : NULL;
    g_autofree char *known = g_strjoinv("', '", machines);
    g_autofree char *choices = g_strdup_printf("'%s'", known);
    LntIngestOptions options = {
        .from = source->format,
        .columns = source->columns,
        .machine = source->as_machine,
        .revision = source->as_revision,
        .fallback_machine = source->machine ? source->machine : fallback,
        .machine_choices = choices,
        .now = now,
        .n_empty_files = source->n_empty_files,
        .stored = count > 0 ? stored_quietly : NULL,
        .stored_data = engine,
        .joins_stored_runs = to_import,
        .note = source->note,
        .passed_over = source->passed_over,
    };
    return lnt_ingest(source->paths, &options, error);
}

GPtrArray *lnt_engine_read(const LntEngine *engine, const LntSource *source, GError **error)
{
    return read_files(engine, source, engine->now, true, error);
}

/* The whole history of each machine in the source's files. */
static GPtrArray *file_runs(const LntEngine *engine, const LntSource *source, GError **error)
{
    for (const char *const *path = source->paths; *path; path++) {
        if (lnt_store_is_ours(*path))
            return lnt_fail_null(error, "'%s' is a store" LNT_HINT "give it as --db", *path);
    }
    g_autoptr(GPtrArray) histories = read_files(engine, source, LNT_NO_TIME, false, error);
    for (guint i = 0; histories && i < histories->len; i++) {
        if (!lnt_engine_arrange(engine, histories->pdata[i], NULL, NULL, error))
            return NULL;
    }
    return g_steal_pointer(&histories);
}

static bool share_a_test(const LntCatalog *catalog, const LntRun *run, const LntResults *results)
{
    LNT_FOR_EACH (const LntBatch, batch, run->batches) {
        for (size_t i = 0; i < results->n_outcomes; i++) {
            LntId test = results->outcomes[i].test;
            if (lnt_results_outcome(batch->results, test) && !lnt_test_is_total(catalog, test))
                return true;
        }
    }
    return false;
}

/* Files that name no revision and share no test are parts of one run, as when each program of a
 * suite writes its own. Returns the first run from `first` on that `results` completes, or NULL. */
static const LntRun *run_to_complete(const LntHistory *history, LntPosition first,
                                     const LntResults *results)
{
    for (LntPosition position = first; position < history->runs->len; position++) {
        const LntRun *run = lnt_history_run(history, position);
        if (!share_a_test(history->catalog, run, results))
            return run;
    }
    return NULL;
}

static bool append_runs(LntHistory *history, const LntHistory *trial, LntPosition last,
                        GError **error)
{
    g_autoptr(LntIdMap) map = lnt_catalog_merge(history->catalog, trial->catalog, NULL, error);
    LntPosition first = history->runs->len;
    for (LntPosition position = 0; map && position <= last; position++) {
        const LntRun *run = lnt_history_run(trial, position);
        g_autoptr(LntResults) results = lnt_history_load(trial, position, error);
        if (!results)
            return false;
        LntBatch batch = {.time = lnt_run_time(run),
                          .results = lnt_results_renumber(results, map),
                          .facts = lnt_history_facts(trial, position, position)};
        const LntRun *whole = run->naming == LNT_NAMED_BY_INPUT
                                  ? NULL
                                  : run_to_complete(history, first, batch.results);
        if (whole)
            lnt_history_add_batch(history, whole->revision, batch);
        else
            lnt_history_append(history, run->revision, batch);
    }
    return map;
}

/* The stored runs that the trial follows: those up to the source's base, else up to the nearest
 * ancestor of its first commit, else the main line. */
static LntHistory *runs_before_trial(const LntEngine *engine, const LntSource *source,
                                     const LntHistory *trial, GError **error)
{
    g_autofree char *commit = source->base ? commit_named(engine, source->base)
                                           : g_strdup(lnt_history_run(trial, 0)->commit);
    LntTrialPlace place = {.commit = commit};
    g_autoptr(LntHistory) whole = stored_runs(engine, trial->machine, &place, error);
    if (!whole)
        return NULL;
    /* A base that has no run of its own stands for its nearest ancestor that has one. */
    LntPosition base = source->base
                           ? lnt_history_resolve(whole, source->base, place.placed ? NULL : error)
                           : LNT_NO_POSITION;
    if (base != LNT_NO_POSITION)
        place.base = lnt_history_run(whole, base);
    else if (source->base && !place.placed)
        return NULL;
    if (place.placed && !place.base)
        engine->note("note: no ancestor of '%s' has a run on machine '%s'; --base names another "
                     "run to follow",
                     source->base ? source->base : lnt_history_revision(trial, 0), trial->machine);
    return runs_behind(whole, &place);
}

static LntHistory *trial_runs(const LntEngine *engine, const LntSource *source, LntHistory *trial,
                              GError **error)
{
    g_autoptr(LntHistory) history = runs_before_trial(engine, source, trial, error);
    if (!history || !lnt_history_use_base_units(trial, error))
        return NULL;
    history->first_trial = history->runs->len;
    history->format = trial->format;
    return append_runs(history, trial, lnt_source_position(source, trial), error)
               ? g_steal_pointer(&history)
               : NULL;
}

/* Places the runs of each file after those of its stored machine, if they are trial runs, and
 * applies the triage. */
static GPtrArray *place_files(const LntEngine *engine, const LntSource *source,
                              const GPtrArray *files, GError **error)
{
    g_auto(GStrv) stored = machines_with_runs(engine, error);
    if (!stored)
        return NULL;
    g_autoptr(GPtrArray) histories = lnt_history_array_new();
    LNT_FOR_EACH_POINTER (LntHistory, file, files) {
        bool trial = source->trial && is_among(file->machine, stored);
        if (!trial && (source->base || source->as_machine))
            return lnt_fail_null(error, "the store has no machine '%s' to try the run on",
                                 file->machine);
        if (!trial && source->trial && *stored && file->runs->len == 1)
            engine->note("note: the store has no machine '%s'; --as names the one to compare with",
                         file->machine);
        LntHistory *history = with_triage(
            engine, trial ? trial_runs(engine, source, file, error) : lnt_history_ref(file), error);
        if (!history)
            return NULL;
        g_ptr_array_add(histories, history);
    }
    return g_steal_pointer(&histories);
}

static char *machine_names(const GPtrArray *histories)
{
    GString *names = g_string_new(NULL);
    LNT_FOR_EACH_POINTER (const LntHistory, history, histories)
        g_string_append_printf(names, "%s'%s'", names->len ? ", " : "", history->machine);
    return g_string_free(names, FALSE);
}

static bool fail_for_no_runs(GError **error)
{
    return lnt_fail(error, "there are no runs" LNT_HINT
                           "'lnt-analyze import' adds some, and 'triage restore' brings back "
                           "dropped ones");
}

static bool keep_selected(GPtrArray *histories, const LntSource *source, GError **error)
{
    if (histories->len == 0)
        return fail_for_no_runs(error);
    g_autofree char *names = machine_names(histories);
    g_autoptr(GError) no_run = NULL;
    for (guint i = histories->len; i-- > 0;) {
        const LntHistory *history = histories->pdata[i];
        if ((source->machine && !g_str_equal(history->machine, source->machine)) ||
            (source->revision && lnt_history_resolve(history, source->revision,
                                                     no_run ? NULL : &no_run) == LNT_NO_POSITION))
            g_ptr_array_remove_index(histories, i);
    }
    if (histories->len > 0)
        return true;
    if (no_run)
        return lnt_fail(error, "%s", no_run->message);
    return lnt_fail(error, "there is no machine '%s'" LNT_HINT "the machines are %s",
                    source->machine, names);
}

static bool keep_with_metric(GPtrArray *histories, const char *metric, GError **error)
{
    if (!metric)
        return true;
    const char *wanted = g_intern_string(metric);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = histories->len; i-- > 0;) {
        const LntCatalog *catalog = ((const LntHistory *)histories->pdata[i])->catalog;
        bool found = false;
        for (LntId id = 0; !found && id < lnt_catalog_n_series(catalog); id++) {
            const char *name = lnt_catalog_series(catalog, id)->metric;
            found = name == wanted;
            if (g_hash_table_add(seen, (gpointer)name))
                g_string_append_printf(names, "%s%s", names->len ? ", " : "", name);
        }
        if (!found)
            g_ptr_array_remove_index(histories, i);
    }
    return histories->len > 0 ||
           lnt_fail(error, "there is no metric '%s'" LNT_HINT "the metrics are: %s", metric,
                    names->str);
}

GPtrArray *lnt_engine_histories(const LntEngine *engine, const LntSource *source, GError **error)
{
    bool files = source->paths && *source->paths;
    g_autoptr(GPtrArray) histories =
        files ? file_runs(engine, source, error) : stored_machines(engine, source->machine, error);
    if (!histories || !keep_selected(histories, source, error) ||
        !keep_with_metric(histories, source->metric, error))
        return NULL;
    g_autoptr(GPtrArray) lines = lines_of(g_steal_pointer(&histories), source);
    if (lines->len == 0 && !fail_for_no_runs(error))
        return NULL;
    return files ? place_files(engine, source, lines, error)
                 : all_with_triage(engine, g_steal_pointer(&lines), error);
}

LntHistory *lnt_engine_one_history(const LntEngine *engine, const LntSource *source, GError **error)
{
    g_auto(GStrv) machines = machines_with_runs(engine, error);
    if (!machines)
        return NULL;
    if (source->may_be_empty && (source->machine || g_strv_length(machines) <= 1)) {
        const char *machine = source->machine ? source->machine
                              : *machines     ? *machines
                                              : LNT_DEFAULT_MACHINE;
        if (*machines && !is_among(machine, machines))
            engine->note("machine '%s' has no runs yet", machine);
        if (source->revision || source->lines == LNT_MAIN_LINE || !is_among(machine, machines))
            return lnt_engine_history(engine, machine, source->revision, error);
    }
    LntSource stored = *source;
    stored.revision = source->may_be_empty ? NULL : source->revision;
    g_autoptr(GPtrArray) histories = lnt_engine_histories(engine, &stored, error);
    if (!histories || histories->len == 1)
        return histories && lnt_history_read_experiments(histories->pdata[0], 0, error)
                   ? lnt_history_ref(histories->pdata[0])
                   : NULL;
    g_autofree char *names = machine_names(histories);
    return lnt_fail_null(
        error, "the store has several machines" LNT_HINT "give --machine, one of %s", names);
}

LntPosition lnt_source_position(const LntSource *source, const LntHistory *history)
{
    bool trial = history->first_trial != LNT_NO_POSITION;
    return lnt_history_resolve(history, trial ? NULL : source->revision, NULL);
}
