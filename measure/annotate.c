#include "measure/annotate.h"

#include <json.h>
#include <string.h>

#include "ingest/ingest.h"
#include "measure/programs.h"
#include "model/builder.h"
#include "store/store.h"

static const char *const COLUMNS[] = {"test", "measure", "hash", "binary", NULL};
enum { TEST, MEASURE, HASH, BINARY, N_COLUMNS }; /* of a plan */

/* What is known of the run's tests. Each table has an LntProgram by test, and may be empty. */
typedef struct {
    LntHistory *history;
    LntLayout *layout;              /* or NULL */
    GHashTable *built;              /* from the layout */
    GHashTable *measured, *skipped; /* from the plan */
} Sources;

static bool add_plan_row(const char *const *cells, gpointer data, GError **error)
{
    Sources *sources = data;
    g_autofree char *word = g_ascii_strdown(cells[MEASURE], -1);
    bool measured = g_str_equal(word, "yes") || g_str_equal(word, "true");
    if (!*cells[TEST] || !(measured || g_str_equal(word, "no") || g_str_equal(word, "false")))
        return lnt_fail(error, "each test needs a name, and a 'measure' that is yes or no");
    return lnt_programs_add(measured ? sources->measured : sources->skipped, cells[TEST],
                            *cells[BINARY] ? cells[BINARY] : NULL, cells[HASH], error);
}

static bool read_json_plan(Sources *sources, const char *text, GError **error)
{
    json_object *document = json_tokener_parse(text);
    json_object *tests = json_object_object_get(document, "plan");
    bool sound = json_object_is_type(tests, json_type_array) ||
                 lnt_fail(error, "it is not the whole JSON that 'lnt-analyze plan' prints");
    for (size_t i = 0; sound && i < json_object_array_length(tests); i++) {
        const char *cells[N_COLUMNS];
        for (int column = 0; column < N_COLUMNS; column++) {
            const char *cell = json_object_get_string(
                json_object_object_get(json_object_array_get_idx(tests, i), COLUMNS[column]));
            cells[column] = cell ? cell : "";
        }
        sound = add_plan_row(cells, sources, error);
    }
    json_object_put(document);
    return sound;
}

/* A hash that comes with a binary is one of ours. Any other is kept only if the results have none.
 */
static void take_hash(const char *hashes[LNT_HASH_KINDS], const LntProgram *program)
{
    if (program && program->hash && program->binary)
        hashes[LNT_HASH_OWN] = program->hash;
    else if (program && !hashes[LNT_HASH_GIVEN])
        hashes[LNT_HASH_GIVEN] = program->hash;
}

static void begin_test(LntBuilder *builder, const Sources *sources, const LntOutcome *outcome)
{
    const char *test = lnt_catalog_test(sources->history->catalog, outcome->test);
    const char *hashes[] = {outcome->hash[LNT_HASH_GIVEN], outcome->hash[LNT_HASH_OWN]};
    take_hash(hashes, g_hash_table_lookup(sources->measured, test));
    take_hash(hashes, g_hash_table_lookup(sources->skipped, test));
    take_hash(hashes, g_hash_table_lookup(sources->built, test));
    lnt_builder_test(builder, outcome->test, outcome->status, hashes[LNT_HASH_GIVEN],
                     hashes[LNT_HASH_OWN]);
}

/* Builds a batch's results again with the hashes. The catalog's tests from `first_skipped` on are
 * added to them as skipped. */
static void annotate_batch(LntBatch *batch, const Sources *sources, LntId first_skipped)
{
    const LntResults *old = batch->results;
    g_autoptr(LntBuilder) builder = lnt_builder_new();
    for (size_t i = 0; i < old->n_outcomes; i++)
        begin_test(builder, sources, &old->outcomes[i]);
    for (const LntCell *cell = old->cells; cell < old->cells + old->n_cells; cell++) {
        begin_test(builder, sources, &old->outcomes[cell->outcome]);
        lnt_builder_cell(builder, old, cell);
    }
    for (LntId test = first_skipped; test < lnt_catalog_n_tests(sources->history->catalog); test++)
        begin_test(builder, sources, &(LntOutcome){.test = test, .status = LNT_STATUS_SKIPPED});
    g_autoptr(GPtrArray) built = lnt_builder_finish(builder);
    g_assert(built->len == 1); /* each test still has one hash */
    lnt_results_unref(batch->results);
    batch->results = lnt_results_ref(built->pdata[0]);
}

/* A plain list of names does not say which tests were left out. They are taken to be the other
 * tests of the newest stored run, except those whose binary is known to be gone. */
static bool complete_list(const LntEngine *engine, Sources *sources, GError **error)
{
    g_auto(GStrv) machines = lnt_store_machines(engine->store, error);
    if (!machines || !g_strv_contains((const char *const *)machines, sources->history->machine))
        return machines;
    g_autoptr(LntHistory) stored = lnt_engine_history(
        engine, sources->history->machine, lnt_history_revision(sources->history, 0), error);
    if (!stored || stored->runs->len == 0)
        return stored;
    g_autoptr(LntResults) newest = lnt_history_load(stored, stored->runs->len - 1, error);
    for (size_t i = 0; newest && i < newest->n_outcomes; i++) {
        LntId id = newest->outcomes[i].test;
        const char *test = lnt_catalog_test(stored->catalog, id);
        g_autofree char *binary = sources->layout ? lnt_layout_find(sources->layout, test) : NULL;
        if (!g_hash_table_contains(sources->measured, test) &&
            !lnt_test_is_total(stored->catalog, id) && (binary || !sources->layout))
            lnt_programs_add(sources->skipped, test, NULL, NULL, NULL);
    }
    return newest;
}

/* Reads what `plan` printed: CSV, JSON, or the name of a measured test on each line. */
static bool read_plan(const LntEngine *engine, Sources *sources, const char *path, GError **error)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return lnt_fail(error, "cannot read the plan '%s'", path);
    if (g_regex_match_simple("\\A.*\\btest\\W+measure\\b", text, G_REGEX_CASELESS | G_REGEX_RAW, 0))
        return lnt_ingest_table(path, COLUMNS, MEASURE + 1, add_plan_row, sources, error);
    if (text[strspn(text, " \t\r\n")] == '{') {
        if (read_json_plan(sources, text, error))
            return true;
        g_prefix_error(error, "cannot read the plan '%s': ", path);
        return false;
    }
    for (char *line, *rest = text; (line = strtok_r(rest, "\r\n", &rest));)
        lnt_programs_add(sources->measured, line, NULL, NULL, NULL);
    return complete_list(engine, sources, error);
}

/* Adds to `set`, or removes from it, the program of each test. The tests of one program share its
 * hash. */
static void mark_programs(GHashTable *set, GHashTable *tests, bool adds)
{
    g_autoptr(GPtrArray) sorted = lnt_programs_sorted(tests);
    LNT_FOR_EACH_POINTER (LntProgram, program, sorted) {
        char *key = program->hash ? program->hash : program->test;
        adds ? g_hash_table_add(set, key) : g_hash_table_remove(set, key);
    }
}

/* Google Benchmark leaves an empty file when its filter selects nothing. Any further empty file is
 * from a harness that broke down. */
static bool check_empty_files(const Sources *sources, guint count, GError **error)
{
    if (count == 0)
        return true;
    g_autoptr(GHashTable) idle = g_hash_table_new(g_str_hash, g_str_equal);
    mark_programs(idle, sources->skipped, true);
    mark_programs(idle, sources->measured, false);
    return count <= g_hash_table_size(idle) ||
           lnt_fail(error, "a file of results is empty, although the plan has tests for it" LNT_HINT
                           "see what the harness printed, and run it again");
}

static bool hash_binaries(const Sources *sources, GPtrArray *remarks, GError **error)
{
    const LntCatalog *catalog = sources->history->catalog;
    if (!lnt_programs_add_known(sources->built, sources->layout, catalog, error))
        return false;
    lnt_programs_hash(sources->built);
    for (LntId id = 0; id < lnt_catalog_n_tests(catalog); id++) {
        const char *test = lnt_catalog_test(catalog, id);
        const LntProgram *program = g_hash_table_lookup(sources->built, test);
        if (program && program->error)
            g_ptr_array_add(remarks, g_strdup(program->error->message));
        else if (!program && !lnt_test_is_total(catalog, id))
            g_ptr_array_add(remarks, g_strdup_printf("no binary for test '%s'", test));
    }
    return true;
}

static LntRun *only_run(const GPtrArray *histories, GError **error)
{
    const LntHistory *history = histories->len == 1 ? histories->pdata[0] : NULL;
    if (history && history->runs->len == 1 && !history->load)
        return lnt_history_run(history, 0);
    return lnt_fail_null(
        error, "--binaries, --map and --plan describe one run, and there are several" LNT_HINT
               "import each by itself, or join them with --machine and --revision");
}

bool lnt_annotate(const LntEngine *engine, GPtrArray *histories, const LntAnnotations *annotations,
                  GPtrArray *remarks, GError **error)
{
    bool has_layout = annotations->binaries || annotations->map;
    if (!has_layout && !annotations->plan)
        return true;
    LntRun *run = only_run(histories, error);
    g_autoptr(LntLayout) layout = NULL;
    if (!run ||
        (has_layout && !(layout = lnt_layout_new(annotations->binaries, annotations->map, error))))
        return false;
    g_autoptr(GHashTable) built = lnt_programs_new();
    g_autoptr(GHashTable) measured = lnt_programs_new(), skipped = lnt_programs_new();
    Sources sources = {histories->pdata[0], layout, built, measured, skipped};
    if (annotations->plan && (!read_plan(engine, &sources, annotations->plan, error) ||
                              !check_empty_files(&sources, annotations->n_empty_files, error)))
        return false;
    LntId first_skipped = lnt_catalog_n_tests(sources.history->catalog);
    g_autoptr(GPtrArray) skipped_by_name = lnt_programs_sorted(skipped);
    LNT_FOR_EACH_POINTER (const LntProgram, program, skipped_by_name)
        lnt_catalog_add_test(sources.history->catalog, program->test);
    if (layout && !hash_binaries(&sources, remarks, error))
        return false;
    LNT_FOR_EACH (LntBatch, batch, run->batches)
        annotate_batch(batch, &sources, first_skipped);
    return true;
}
