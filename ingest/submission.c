#include "ingest/submission.h"

#include <math.h>
#include <string.h>

#include "ingest/date.h"
#include "ingest/lines.h"
#include "ingest/parse.h"
#include "ingest/programs.h"
#include "ingest/tree.h"
#include "model/builder.h"

struct LntSubmission {
    LntInput *input;
    LntHistory *history;
    LntBuilder *builder;
    GHashTable *profiles;  /* test -> GBytes; NULL if there are none */
    const char *test_name; /* of the current test, as the file spells it; borrowed */
    LntFacts facts;
    LntOwner owner; /* the program that the current tests come from, if its `program` is set */
    GString *long_name, *owned_name; /* scratch */
    GHashTable *name_uses;      /* a name -> how many benchmarks lnt_submission_distinct has seen */
    GHashTable *distinct_names; /* a name and a key -> what it has made of them */
    GStringChunk *text;         /* owns the strings of those two */

    /* The latest test, series and unit. Every run lists its tests in the same order, so the next id
     * is mostly the same or one higher. Trying those first saves most of the cost of a row. */
    LntId test, series;
    const char *unit_text;
    const LntUnit *unit;
};

static bool check_limit(LntInput *input, size_t count, int limit, const char *things)
{
    return lnt_limit_check(count, limit, things, input->error ? NULL : &input->error);
}

char *lnt_name_compose(const char *name)
{
    g_autofree char *composed = g_utf8_normalize(name, -1, G_NORMALIZE_NFC);
    GString *text = g_string_new(composed);
    g_string_replace(text, LNT_NO_BREAK_SPACE, " ", 0);
    return g_string_free(text, FALSE);
}

/* Checks and normalises a name. Returns NULL after an error. */
static char *checked_name(LntInput *input, const char *name, const char *kind)
{
    if (!name || !*name)
        lnt_input_fail(input, "a %s has no name", kind);
    else if (strlen(name) > LNT_MAX_NAME_BYTES)
        lnt_input_fail(input, "the name of a %s is longer than the limit of %d bytes", kind,
                       LNT_MAX_NAME_BYTES);
    else if (g_str_is_ascii(name))
        return g_strdup(name);
    else if (g_utf8_validate(name, -1, NULL))
        return lnt_name_compose(name);
    else {
        g_autofree char *shown = g_utf8_make_valid(name, -1);
        lnt_input_fail(input, "%s '%s' is not UTF-8 text" LNT_HINT "save the file as UTF-8", kind,
                       shown);
    }
    return NULL;
}

static char *machine_name(LntInput *input, const char *machine, const char *suite)
{
    const LntIngestOptions *options = input->call->options;
    if (options->machine)
        return checked_name(input, options->machine, "machine");
    if (!machine || !*machine)
        machine = options->fallback_machine;
    if (!machine) {
        const char *choices = options->machine_choices;
        lnt_input_fail(input,
                       "it names no machine, and there are several" LNT_HINT
                       "say which with --machine%s%s",
                       choices ? ", one of " : "", choices ? choices : "");
        return NULL;
    }
    g_autofree char *name = g_strjoin("/", machine, suite, NULL);
    return checked_name(input, name, "machine");
}

LntSubmission *lnt_submission_new(LntInput *input, const char *machine, const char *suite)
{
    LntIngestCall *call = input->call;
    g_autofree char *name = input->error ? NULL : machine_name(input, machine, suite);
    if (!name || !check_limit(input, ++call->n_batches, LNT_MAX_BATCHES, "runs"))
        return NULL;
    LntHistory *history = g_hash_table_lookup(call->histories, name);
    if (!history) {
        history = lnt_history_new(name);
        g_hash_table_insert(call->histories, history->machine, history);
    }
    if (!check_limit(input, g_hash_table_size(call->histories), LNT_MAX_MACHINES, "machines"))
        return NULL;
    history->format = input->format;
    LntSubmission *submission = g_new(LntSubmission, 1);
    *submission = (LntSubmission){.input = input,
                                  .history = history,
                                  .builder = lnt_builder_new(),
                                  .long_name = g_string_new(NULL),
                                  .owned_name = g_string_new(NULL),
                                  .name_uses = g_hash_table_new(g_str_hash, g_str_equal),
                                  .distinct_names = g_hash_table_new(g_str_hash, g_str_equal),
                                  .text = g_string_chunk_new(256),
                                  .test = LNT_NO_ID,
                                  .series = LNT_NO_ID};
    return submission;
}

void lnt_submission_free(LntSubmission *submission)
{
    if (!submission)
        return;
    lnt_builder_free(submission->builder);
    g_clear_pointer(&submission->profiles, g_hash_table_unref);
    lnt_facts_clear(&submission->facts);
    g_string_free(submission->long_name, TRUE);
    g_string_free(submission->owned_name, TRUE);
    g_hash_table_unref(submission->name_uses);
    g_hash_table_unref(submission->distinct_names);
    g_string_chunk_free(submission->text);
    g_free(submission);
}

static bool has_series(const LntHistory *history, const char *test, const char *metric)
{
    return history &&
           lnt_catalog_find_series(history->catalog, lnt_catalog_find_test(history->catalog, test),
                                   metric) != LNT_NO_ID;
}

bool lnt_series_is_known(LntInput *input, const char *test, const char *metric)
{
    LntIngestCall *call = input->call;
    g_autofree char *machine = machine_name(input, NULL, NULL);
    return machine && (has_series(g_hash_table_lookup(call->histories, machine), test, metric) ||
                       has_series(lnt_programs_stored(call, machine), test, metric));
}

static const char *intern_name(LntSubmission *submission, const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    g_autofree char *checked = *valid ? checked_name(submission->input, valid, "program") : NULL;
    return g_intern_string(checked);
}

void lnt_submission_program(LntSubmission *submission, const char *path)
{
    /* A hash at the end of the name, as cargo adds one, changes with each build. */
    static LntPattern file_name = {"([^/\\\\]*?)(?:[-_.][0-9a-f]{7,})?(?:\\.exe)?$", NULL};
    g_auto(GStrv) match = path ? lnt_pattern_match(&file_name, path) : NULL;
    submission->owner = (LntOwner){.program = match ? intern_name(submission, match[1]) : NULL};
}

void lnt_submission_interpreter(LntSubmission *submission, const char *name, const char *version)
{
    static LntPattern release = {"^\\d+(?:\\.\\d+)?", NULL};
    submission->owner = (LntOwner){0};
    if (!name || !*name)
        return;
    g_auto(GStrv) match = version ? lnt_pattern_match(&release, version) : NULL;
    g_autofree char *program = g_strjoin(" ", name, match ? match[0] : NULL, NULL);
    submission->owner = (LntOwner){.program = intern_name(submission, program),
                                   .family = intern_name(submission, name)};
    g_autofree char *in_full = g_strjoin(" ", name, version, NULL);
    lnt_submission_setup(submission, LNT_SETUP_COMPILER, in_full);
}

const char *lnt_submission_distinct(LntSubmission *submission, const char *name, const char *key)
{
    if (!name)
        return NULL;
    const char *program = submission->owner.program ? submission->owner.program : "";
    g_string_append_c(g_string_assign(submission->owned_name, program), '\n');
    const char *owned = g_string_append(submission->owned_name, name)->str;
    g_autofree char *both = key ? g_strconcat(key, "\n", owned, NULL) : NULL;
    char *distinct = both ? g_hash_table_lookup(submission->distinct_names, both) : NULL;
    if (distinct)
        return distinct;
    guint uses = GPOINTER_TO_UINT(g_hash_table_lookup(submission->name_uses, owned)) + 1;
    distinct = g_string_chunk_insert(submission->text, owned);
    g_hash_table_insert(submission->name_uses, distinct, GUINT_TO_POINTER(uses));
    distinct += strlen(program) + 1;
    if (uses > 1) {
        g_autofree char *numbered = g_strdup_printf("%s#%u", name, uses);
        distinct = g_string_chunk_insert(submission->text, numbered);
    }
    if (both)
        g_hash_table_insert(submission->distinct_names,
                            g_string_chunk_insert(submission->text, both), distinct);
    return distinct;
}

static LntId find_test(LntSubmission *submission, const char *test)
{
    LntCatalog *catalog = submission->history->catalog;
    LntId count = lnt_catalog_n_tests(catalog);
    for (LntId step = 0; test && step < 2; step++) {
        LntId guess = submission->test + step;
        if (guess < count && strcmp(lnt_catalog_test(catalog, guess), test) == 0)
            return guess;
    }
    g_autofree char *name = checked_name(submission->input, test, "test");
    LntId id = name ? lnt_catalog_add_test(catalog, name) : LNT_NO_ID;
    check_limit(submission->input, lnt_catalog_n_tests(catalog), LNT_MAX_TESTS, "tests");
    return id;
}

/* A test of a known program has a long name until all files are read. A crash or a total is about
 * the whole run, whichever program it came from. */
static LntId find_owned_test(LntSubmission *submission, const char *test)
{
    LntOwner owner = submission->owner;
    if (!owner.program || !test || !*test || g_str_equal(test, LNT_HARNESS_TEST) ||
        g_str_equal(test, LNT_TOTAL_TEST))
        return find_test(submission, test);
    g_string_assign(submission->long_name, owner.program);
    g_string_append(g_string_append(submission->long_name, LNT_PROGRAM_SEPARATOR), test);
    LntId count = lnt_catalog_n_tests(submission->history->catalog);
    owner.test = find_test(submission, submission->long_name->str);
    if (owner.test == count)
        g_array_append_val(submission->history->owners, owner);
    return owner.test;
}

void lnt_submission_test(LntSubmission *submission, const char *test, LntStatus status,
                         const char *hash, const char *own_hash)
{
    if (submission->input->error)
        return;
    submission->input->has_results |= status != LNT_STATUS_PASS;
    submission->test_name = test;
    submission->test = find_owned_test(submission, test);
    if (submission->test != LNT_NO_ID)
        lnt_builder_test(submission->builder, submission->test, status, hash, own_hash);
}

static LntId find_series(LntSubmission *submission, const char *metric)
{
    LntCatalog *catalog = submission->history->catalog;
    LntId count = lnt_catalog_n_series(catalog);
    for (LntId step = 0; step < 2; step++) {
        LntId guess = submission->series + step;
        const LntSeries *series = guess < count ? lnt_catalog_series(catalog, guess) : NULL;
        if (series && series->test == submission->test && strcmp(series->metric, metric) == 0)
            return guess;
    }
    g_autofree char *name = checked_name(submission->input, metric, "metric");
    LntId id = name ? lnt_catalog_add_series(catalog, submission->test, name) : LNT_NO_ID;
    check_limit(submission->input, lnt_catalog_n_series(catalog), LNT_MAX_SERIES, "series");
    GHashTable *metrics = submission->input->call->metrics;
    if (id == count && g_hash_table_add(metrics, (gpointer)lnt_catalog_series(catalog, id)->metric))
        check_limit(submission->input, g_hash_table_size(metrics), LNT_MAX_METRICS, "metrics");
    return id;
}

/* Parses each spelling of a unit only once. Returns NULL after an error. */
static const LntUnit *find_unit(LntSubmission *submission, const char *text)
{
    static const LntUnit none = {NULL, 1, 1};
    if (!text || !*text)
        return &none;
    if (submission->unit_text && strcmp(submission->unit_text, text) == 0)
        return submission->unit;
    GHashTable *units = submission->input->call->units;
    if (!g_hash_table_contains(units, text)) {
        g_autofree char *name = checked_name(submission->input, text, "unit");
        if (!name ||
            !check_limit(submission->input, g_hash_table_size(units) + 1, LNT_MAX_METRICS, "units"))
            return NULL;
        LntUnit unit = lnt_unit_parse(name);
        g_hash_table_insert(units, g_strdup(text), g_memdup2(&unit, sizeof unit));
    }
    g_hash_table_lookup_extended(units, text, (gpointer *)&submission->unit_text,
                                 (gpointer *)&submission->unit);
    return submission->unit;
}

static guint unit_flags(const LntInputMetric *metric, const LntUnit *unit)
{
    if (!unit->base || (metric->is_builtin && !metric->has_schema_unit))
        return LNT_NUMBERS_BARE;
    return LNT_NUMBERS_STATED | (metric->is_builtin ? LNT_NUMBERS_BUILTIN : 0);
}

static bool recall_schema_unit(LntSubmission *submission, const char *text, LntDeclared *declared)
{
    const LntUnit *unit = find_unit(submission, text);
    if (!unit || unit->base != declared->unit)
        return lnt_input_fail(submission->input, "schema_unit '%s' cannot be converted to '%s'",
                              text, declared->unit ? declared->unit : "");
    declared->schema_unit = g_intern_string(text);
    return true;
}

void lnt_submission_sample(LntSubmission *submission, const LntInputMetric *metric, double value)
{
    LntInput *input = submission->input;
    if (input->error || !isfinite(value))
        return;
    input->has_results = true;
    submission->series = find_series(submission, metric->name);
    const LntUnit *unit = find_unit(submission, metric->unit);
    if (input->error || !check_limit(input, ++input->call->n_samples, LNT_MAX_SAMPLES, "samples"))
        return;
    LntUnit kept;
    if (metric->has_schema_unit && unit->multiplier != unit->divisor) {
        kept = (LntUnit){g_intern_string(metric->unit), 1, 1};
        unit = &kept;
    }
    LntCatalog *catalog = submission->history->catalog;
    LntDeclared declared = {unit->base,
                            metric->better,
                            metric->follows_hash,
                            metric->has_schema_unit ? unit->base : NULL,
                            unit_flags(metric, unit),
                            metric->is_exact};
    if (metric->earlier_schema_unit && *metric->earlier_schema_unit &&
        !recall_schema_unit(submission, metric->earlier_schema_unit, &declared))
        return;
    if (!lnt_catalog_declare(catalog, submission->series, declared, &input->error))
        return;
    double converted = lnt_unit_convert(unit, value);
    if (lnt_catalog_has_scales(catalog)) {
        LntUnit to_series_unit =
            lnt_series_conversion(lnt_catalog_series(catalog, submission->series), declared);
        converted = lnt_unit_convert(&to_series_unit, converted);
    }
    if (isfinite(converted))
        lnt_builder_samples(submission->builder, submission->series, &converted, 1,
                            metric->multiplexed);
    else
        lnt_input_fail(input, "%g %s is too large a value", value, metric->unit);
}

void lnt_submission_margin(LntSubmission *submission, double margin)
{
    /* Harnesses round what they print, so even the narrowest interval stands for some noise. */
    const double least = 1e-4, most = 1e4;
    if (!submission->input->error && isfinite(margin))
        lnt_builder_margin(submission->builder, (float)CLAMP(margin, least, most));
}

void lnt_submission_estimate(LntSubmission *submission, const LntInputMetric *metric, double value,
                             double low, double high)
{
    lnt_submission_sample(submission, metric, value);
    if (low < high)
        lnt_submission_margin(submission,
                              fmax(fabs(high - value), fabs(value - low)) / fabs(value));
}

void lnt_submission_median(LntSubmission *submission, const LntInputMetric *metric, double value,
                           double deviation, double count)
{
    /* These multiples of the deviation cover a median's interval of 95%. More than ten measurements
     * do not narrow it, since they mostly come from one process. */
    double reach = deviation * (count < 3 ? NAN : count < 5 ? 3.1 : count < 10 ? 1.6 : 1);
    lnt_submission_estimate(submission, metric, value, value - reach, value + reach);
}

void lnt_submission_samples(LntSubmission *submission, const LntInputMetric *metric,
                            const LntTree *values)
{
    if (lnt_tree_type(values) == LNT_TREE_LIST) {
        for (size_t i = 0; i < lnt_tree_length(values); i++)
            lnt_submission_samples(submission, metric, lnt_tree_item(values, i));
        return;
    }
    double value = lnt_tree_number(values);
    const char *text = isnan(value) ? lnt_tree_show(values) : NULL;
    if (text && *text &&
        !lnt_word_find(text, "nan -nan inf +inf -inf infinity +infinity -infinity"))
        lnt_input_fail(submission->input,
                       "%s '%.100s' of test '%s' is not a number" LNT_HINT
                       "write null where there is no measurement",
                       metric->name, text, submission->test_name);
    lnt_submission_sample(submission, metric, value);
}

void lnt_submission_wall_time(LntSubmission *submission, double seconds)
{
    if (submission->test == LNT_NO_ID || !(seconds > 0))
        return;
    lnt_submission_test(submission, LNT_TOTAL_TEST, LNT_STATUS_PASS, NULL, NULL);
    lnt_submission_sample(submission, &(LntInputMetric){.name = "wall_time", .unit = "s"}, seconds);
}

void lnt_submission_crash(LntSubmission *submission, const char *part)
{
    g_autofree char *test = g_strconcat(part ? part : "", LNT_HARNESS_TEST, NULL);
    lnt_submission_test(submission, test, LNT_STATUS_FAIL, NULL, NULL);
}

static void state(GHashTable **table, const char *key, const char *value)
{
    g_autofree char *line = g_utf8_make_valid(value ? value : "", -1);
    if (*g_strstrip(g_strdelimit(line, "\r\n", ' ')))
        lnt_facts_set(table, key, line);
}

void lnt_submission_setup(LntSubmission *submission, const char *name, const char *value)
{
    state(&submission->facts.setup, name, value);
}

void lnt_submission_version(LntSubmission *submission, const char *version)
{
    if (!submission->input->error)
        state(&submission->facts.versions,
              lnt_catalog_test(submission->history->catalog, submission->test), version);
}

void lnt_submission_profile(LntSubmission *submission, const char *test, GBytes *bytes)
{
    char *name = checked_name(submission->input, test, "test");
    if (!name)
        return;
    if (!submission->profiles)
        submission->profiles =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    g_hash_table_insert(submission->profiles, name, g_bytes_ref(bytes));
}

static bool same_results(const LntResults *a, const LntResults *b)
{
    bool same =
        a->n_outcomes == b->n_outcomes && a->n_cells == b->n_cells && a->n_samples == b->n_samples;
    for (size_t i = 0; same && i < a->n_cells; i++) {
        const LntCell *left = &a->cells[i], *right = &b->cells[i];
        same = left->series == right->series && left->count == right->count &&
               left->multiplexed == right->multiplexed &&
               memcmp(a->samples + left->first, b->samples + right->first,
                      left->count * sizeof(double)) == 0;
    }
    for (size_t i = 0; same && i < a->n_outcomes; i++) {
        const LntOutcome *left = &a->outcomes[i], *right = &b->outcomes[i];
        same = left->test == right->test && left->status == right->status &&
               memcmp(&left->identity, &right->identity, sizeof(LntIdentity)) == 0;
    }
    return same;
}

static bool has_batch(const LntRun *run, LntBatch batch)
{
    LNT_FOR_EACH (const LntBatch, other, run->batches) {
        if (other->time == batch.time && same_results(other->results, batch.results))
            return true;
    }
    return false;
}

/* Makes up a name, unique within this call, for a run with neither revision nor time. */
static char *name_by_arrival(const LntInput *input)
{
    gint64 now = input->call->options->now;
    char *name = now == LNT_NO_TIME ? g_utf8_make_valid(input->label, -1) : lnt_time_format(now);
    guint uses = GPOINTER_TO_UINT(g_hash_table_lookup(input->call->made_up_names, name)) + 1;
    char *distinct = uses == 1 ? g_strdup(name) : g_strdup_printf("%s#%u", name, uses);
    g_hash_table_insert(input->call->made_up_names, name, GUINT_TO_POINTER(uses));
    return distinct;
}

/* Most files state what the one before did. Sharing its tables saves memory and comparisons. */
static LntFacts share_facts(const LntHistory *history, LntFacts facts)
{
    if (history->runs->len > 0) {
        const GArray *batches = lnt_history_run(history, history->runs->len - 1)->batches;
        LntFacts last = g_array_index(batches, LntBatch, batches->len - 1).facts;
        facts.setup = lnt_facts_equal(facts.setup, last.setup) ? last.setup : facts.setup;
        facts.versions =
            lnt_facts_equal(facts.versions, last.versions) ? last.versions : facts.versions;
    }
    return lnt_facts_ref(facts);
}

static void add_batches(LntSubmission *submission, const char *name, LntNaming naming, gint64 time)
{
    LntHistory *history = submission->history;
    LntPosition position = lnt_history_find(history, name);
    LntRun *run = position == LNT_NO_POSITION ? NULL : lnt_history_run(history, position);
    g_autoptr(GPtrArray) layers = lnt_builder_finish(submission->builder);
    for (guint i = 0; i < layers->len; i++) {
        LntBatch batch = {.time = time,
                          .may_be_export = submission->input->may_be_export,
                          .results = layers->pdata[i]};
        if (run && has_batch(run, batch))
            continue;
        lnt_results_ref(batch.results);
        batch.facts = share_facts(history, submission->facts);
        run = lnt_history_add_batch(history, name, batch);
        run->naming = naming;
    }
    g_autoptr(GList) tests =
        submission->profiles ? g_hash_table_get_keys(submission->profiles) : NULL;
    for (const GList *test = tests; test; test = test->next)
        lnt_run_attach(run, test->data, g_hash_table_lookup(submission->profiles, test->data));
}

void lnt_submission_finish(LntSubmission *submission, const char *revision, gint64 time)
{
    LntInput *input = submission->input;
    const LntIngestOptions *options = input->call->options;
    revision = options->revision ? options->revision : revision;
    g_autofree char *name = NULL;
    LntNaming naming = LNT_NAMED_BY_INPUT;
    if (revision && *revision) {
        name = checked_name(input, revision, "revision");
        time = time == LNT_NO_TIME ? lnt_date_time(revision) : time;
    } else if (time != LNT_NO_TIME) {
        name = lnt_date_name(time);
        naming = LNT_NAMED_BY_TIME;
    } else {
        name = name_by_arrival(input);
        naming = LNT_NAMED_BY_ARRIVAL;
        time = options->now;
    }
    if (!input->error)
        add_batches(submission, name, naming, time);
}
