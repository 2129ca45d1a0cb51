#include "ingest/lnt/run.h"

/* Between the name of a test and that of one of its micro-benchmarks. */
#define MICRO_SEPARATOR ".test:"

enum { LNT_PASS, LNT_FAIL, LNT_XFAIL };

/* The first byte of a profile of version 2. One of version 1 is a zlib stream. */
enum { PROFILE_VERSION = 2 };

/* What all the rows of one test say together. */
typedef struct {
    const char *hash; /* the first; or NULL */
    bool several_hashes, failed, has_rows;
    size_t n_rows;
} Summary;

typedef struct {
    const LntSuiteRun *run;
    LntSubmission *submission;
    GHashTable *parents; /* test -> Summary; made when the first micro-benchmark is met */
    guint n_old_profiles;
    bool lacks_schema;
} Submitter;

LntSuiteRun lnt_suite_run_new(LntInput *input)
{
    LntSuiteRun run = {.input = input,
                       .pool = lnt_tree_pool_new(),
                       .revision = g_string_new(NULL),
                       .time = LNT_NO_TIME,
                       .wall_seconds = NAN,
                       .tests = g_array_new(FALSE, FALSE, sizeof(LntReportedTest)),
                       .by_name = g_hash_table_new(g_str_hash, g_str_equal)};
    return run;
}

void lnt_suite_run_clear(LntSuiteRun *run)
{
    g_string_free(run->revision, TRUE);
    g_array_unref(run->tests);
    g_hash_table_unref(run->by_name);
    lnt_tree_pool_free(run->pool);
}

LntReportedTest *lnt_suite_run_test(LntSuiteRun *run, const char *name)
{
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(run->by_name, name));
    if (number == 0) {
        LntReportedTest test = {.name = lnt_tree_pool_copy(run->pool, name, strlen(name)),
                                .metrics = lnt_tree_new_object(run->pool)};
        g_array_append_val(run->tests, test);
        number = run->tests->len;
        g_hash_table_insert(run->by_name, (gpointer)test.name, GUINT_TO_POINTER(number));
    }
    return &g_array_index(run->tests, LntReportedTest, number - 1);
}

void lnt_suite_test_append(LntSuiteRun *run, LntReportedTest *test, const char *metric,
                           const LntTree *value)
{
    /* The object and its lists were made by this file, so they may be changed. */
    LntTree *list = (LntTree *)lnt_tree_get(test->metrics, metric);
    if (!list) {
        list = lnt_tree_new_list(run->pool);
        lnt_tree_add(run->pool, (LntTree *)test->metrics, metric, list);
    }
    lnt_tree_add(run->pool, list, NULL, value);
}

bool lnt_suite_run_add_entries(LntSuiteRun *run, const LntTree *entries)
{
    for (size_t i = 0; i < lnt_tree_length(entries); i++) {
        const LntTree *entry = lnt_tree_item(entries, i);
        LntReportedTest test = {.name = lnt_tree_get_text(entry, "name"), .metrics = entry};
        if (!test.name)
            return lnt_input_fail(run->input, "entry %zu of 'tests' has no 'name'", i + 1);
        g_array_append_val(run->tests, test);
    }
    return true;
}

void lnt_suite_run_set_times(LntSuiteRun *run, gint64 start, gint64 end)
{
    run->time = start;
    if (start != LNT_NO_TIME && end != LNT_NO_TIME)
        run->wall_seconds = (double)(end - start) / G_USEC_PER_SEC;
}

void lnt_suite_run_add_order(LntSuiteRun *run, const LntTree *fields, const char *key)
{
    const char *text = lnt_tree_get_text(fields, key);
    g_autofree char *part = g_strstrip(g_strdup(text ? text : ""));
    g_string_append_printf(run->revision, "%s%s", run->revision->len && *part ? "." : "", part);
}

void lnt_suite_run_add_schema_order(LntSuiteRun *run, const LntTree *fields)
{
    for (guint i = 0; run->schema && i < run->schema->order_fields->len; i++)
        lnt_suite_run_add_order(run, fields, run->schema->order_fields->pdata[i]);
}

const char *lnt_suite_split_name(char *name, const char *suite)
{
    static const struct {
        const char *suite, *suffix, *metric;
    } suffixes[] = {
        {"nts", ".exec", "execution_time"},     {"nts", ".exec.status", "execution_status"},
        {"nts", ".compile", "compile_time"},    {"nts", ".compile.status", "compile_status"},
        {"nts", ".hash.status", "hash_status"}, {"nts", ".mem", "mem_bytes"},
        {"compile", ".user", "user_time"},      {"compile", ".user.status", "user_status"},
        {"compile", ".sys", "sys_time"},        {"compile", ".sys.status", "sys_status"},
        {"compile", ".wall", "wall_time"},      {"compile", ".wall.status", "wall_status"},
        {"compile", ".size", "size_bytes"},     {"compile", ".size.status", "size_status"},
        {"compile", ".mem", "mem_bytes"},       {"compile", ".mem.status", "mem_status"},
    };
    char *end = name + strlen(name);
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
        if (*suffixes[i].suite != *suite || strcmp(suffixes[i].suite, suite) != 0)
            continue;
        size_t length = strlen(suffixes[i].suffix);
        if (length <= (size_t)(end - name) && strcmp(end - length, suffixes[i].suffix) == 0) {
            *(end - length) = '\0';
            return suffixes[i].metric;
        }
    }
    char *dot = strrchr(name, '.');
    if (!dot)
        return NULL;
    *dot = '\0';
    return dot + 1;
}

static void summarise_value(const Submitter *submitter, const LntReportedTest *test,
                            const LntField *field, const LntTree *value, Summary *summary)
{
    const char *hash = field->type == LNT_FIELD_HASH ? lnt_tree_text(value) : NULL;
    if (hash && *hash) {
        summary->several_hashes |= summary->hash && strcmp(summary->hash, hash) != 0;
        summary->hash = summary->hash ? summary->hash : hash;
    }
    if (field->type != LNT_FIELD_STATUS || !value)
        return;
    double status = lnt_tree_number(value);
    summary->failed |= status == LNT_FAIL;
    if (status != LNT_PASS && status != LNT_FAIL && status != LNT_XFAIL)
        lnt_input_fail(
            submitter->run->input,
            "%s of test '%s' is '%.100s', not 0 (pass), 1 (fail) or 2 (expected failure)",
            field->metric.name, test->name, lnt_tree_show(value));
}

static void summarise(const Submitter *submitter, const LntReportedTest *test, Summary *summary)
{
    bool has_profile = false, has_more = false;
    LNT_FOR_MEMBERS (member, test->metrics) {
        LntField field = lnt_schema_field(submitter->run->schema, member->key);
        const LntTree *values = member->value;
        has_profile |= field.type == LNT_FIELD_PROFILE;
        has_more |= field.type != LNT_FIELD_PROFILE && field.type != LNT_FIELD_IGNORED;
        summary->n_rows = MAX(summary->n_rows, lnt_tree_length(values));
        for (size_t i = 0; field.type != LNT_FIELD_REAL && i < lnt_tree_length(values); i++)
            summarise_value(submitter, test, &field, lnt_tree_item(values, i), summary);
    }
    summary->has_rows |= has_more || !has_profile;
}

/* A micro-benchmark is part of its parent's binary, and fails with it. */
static void inherit_from_parent(Submitter *submitter, const char *parent, Summary *summary)
{
    const GArray *tests = submitter->run->tests;
    if (!submitter->parents) {
        submitter->parents = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
        LNT_FOR_EACH (const LntReportedTest, test, tests) {
            if (!g_hash_table_contains(submitter->parents, test->name))
                g_hash_table_insert(submitter->parents, (gpointer)test->name, g_new0(Summary, 1));
            summarise(submitter, test, g_hash_table_lookup(submitter->parents, test->name));
        }
    }
    const Summary *inherited = g_hash_table_lookup(submitter->parents, parent);
    if (inherited) {
        summary->failed |= inherited->failed;
        summary->hash = summary->hash ? summary->hash : inherited->hash;
    }
}

static void submit_profile(Submitter *submitter, const char *test, const LntTree *values)
{
    const char *text = lnt_tree_text(lnt_tree_item(values, lnt_tree_length(values) - 1));
    if (!text || !*text)
        return;
    gsize length = 0;
    guchar *data = g_base64_decode(text, &length);
    g_autoptr(GBytes) bytes = g_bytes_new_take(data, length);
    if (length > 0 && data[0] == PROFILE_VERSION)
        lnt_submission_profile(submitter->submission, test, bytes);
    else
        submitter->n_old_profiles++;
}

/* Submits the measured values of one row or, for G_MAXSIZE, of all rows. */
static void submit_values(const Submitter *submitter, const LntReportedTest *test, bool is_micro,
                          size_t row)
{
    LNT_FOR_MEMBERS (member, test->metrics) {
        LntField field = lnt_schema_field(submitter->run->schema, member->key);
        if (field.type != LNT_FIELD_REAL)
            continue;
        const LntTree *units = submitter->run->units;
        const char *unit = units ? lnt_tree_get_text(units, member->key) : NULL;
        if (is_micro && strcmp(field.metric.name, LNT_DEFAULT_METRIC) == 0)
            unit = LNT_UNIT_UNSTATED;
        if (unit) {
            field.metric.unit = unit;
            field.metric.has_schema_unit = field.metric.is_builtin = false;
        } else if (submitter->lacks_schema) {
            field.metric = (LntInputMetric){.name = field.metric.name};
        }
        const LntTree *values = member->value;
        lnt_submission_samples(submitter->submission, &field.metric,
                               row == G_MAXSIZE ? values : lnt_tree_item(values, row));
    }
}

static void submit_test(Submitter *submitter, const LntReportedTest *test)
{
    Summary summary = {0};
    summarise(submitter, test, &summary);
    const char *separator = strstr(test->name, MICRO_SEPARATOR);
    if (separator) {
        g_autofree char *parent = g_strndup(test->name, (gsize)(separator - test->name));
        inherit_from_parent(submitter, parent, &summary);
    }
    submit_profile(submitter, test->name, lnt_tree_get(test->metrics, "profile"));
    if (!summary.has_rows)
        return;
    LntStatus status = summary.failed  ? LNT_STATUS_FAIL
                       : test->skipped ? LNT_STATUS_SKIPPED
                                       : LNT_STATUS_PASS;
    if (!summary.several_hashes) {
        lnt_submission_test(submitter->submission, test->name, status, summary.hash, NULL);
        submit_values(submitter, test, separator, G_MAXSIZE);
        return;
    }
    const LntTree *hashes = lnt_tree_get(test->metrics, "hash");
    for (size_t row = 0; row < summary.n_rows; row++) {
        lnt_submission_test(submitter->submission, test->name, status,
                            lnt_tree_text(lnt_tree_item(hashes, row)), NULL);
        submit_values(submitter, test, separator, row);
    }
}

void lnt_suite_run_submit(const LntSuiteRun *run)
{
    LntInput *input = run->input;
    /* `export --format lnt` calls its suite "exported", and its machines have their full names. */
    bool is_plain = !run->suite || lnt_word_find(run->suite, LNT_DEFAULT_SUITE " exported");
    const char *suite = is_plain ? NULL : run->suite;
    g_autoptr(LntSubmission) submission = lnt_submission_new(input, run->machine, suite);
    if (!submission)
        return;
    /* The compiler is what LNT measures, so it is no part of the setup. */
    static const char *const fields[][2] = {{"hw.model", "hardware"},
                                            {"hardware", "hardware"},
                                            {"kern.version", LNT_SETUP_KERNEL},
                                            {"os_version", LNT_SETUP_KERNEL},
                                            {"os", LNT_SETUP_KERNEL}};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        lnt_submission_setup(submission, fields[i][1],
                             lnt_tree_get_text(run->machine_fields, fields[i][0]));
    Submitter submitter = {.run = run, .submission = submission};
    /* In an unknown suite even execution_time may be in ms. So no unit or direction is assumed, and
     * what the history already knows of each metric holds. */
    submitter.lacks_schema = suite && !run->schema && strcmp(suite, "compile") != 0;
    if (submitter.lacks_schema && g_hash_table_add(input->call->unknown_suites, g_strdup(suite)))
        lnt_input_note(input,
                       "the schema of suite '%s', which gives its order, units and directions, "
                       "is not among the files",
                       suite);
    bool has_total = false;
    for (guint i = 0; i < run->tests->len && !input->error; i++) {
        const LntReportedTest *test = &g_array_index(run->tests, LntReportedTest, i);
        submit_test(&submitter, test);
        has_total |= strcmp(test->name, LNT_TOTAL_TEST) == 0;
    }
    g_clear_pointer(&submitter.parents, g_hash_table_unref);
    if (!has_total)
        lnt_submission_wall_time(submission, run->wall_seconds);
    lnt_submission_finish(submission, run->revision->str, run->time);
    if (submitter.n_old_profiles > 0 && !input->error)
        lnt_input_note(input,
                       "%u %s left out: only version 2 is read, and version 1 is a Python "
                       "pickle, which 'lnt profile upgrade' converts",
                       submitter.n_old_profiles,
                       submitter.n_old_profiles == 1 ? "profile is" : "profiles are");
}
