#include "ingest/lnt/run.h"

#include <math.h>
#include <string.h>

#include "ingest/words.h"

/* Between the name of a test and that of one of its micro-benchmarks. */
#define MICRO_MARK ".test:"

enum { LNT_PASS, LNT_FAIL, LNT_XFAIL };

/* The first byte of a profile of version 2. One of version 1 is a zlib stream. */
enum { PROFILE_VERSION = 2 };

typedef struct {
    const char *hash; /* the first; or NULL */
    bool several_hashes, failed, has_rows;
    size_t n_rows;
} Facts;

typedef struct {
    LntReading *reading;
    const LntSuiteRun *run;
    LntSubmission *submission;
    GHashTable *parents; /* test -> Facts; made when the first micro-benchmark is met */
    guint n_old_profiles;
    bool lacks_schema;
} Sender;

static void clear_record(gpointer data)
{
    json_object_put(((LntRecord *)data)->metrics);
}

LntSuiteRun lnt_suite_run_new(void)
{
    LntSuiteRun run = {.time = LNT_NO_TIME,
                       .wall_seconds = NAN,
                       .records = g_array_new(FALSE, FALSE, sizeof(LntRecord)),
                       .places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_array_set_clear_func(run.records, clear_record);
    return run;
}

void lnt_suite_run_clear(LntSuiteRun *run)
{
    g_array_unref(run->records);
    g_hash_table_unref(run->places);
}

LntRecord *lnt_suite_run_record(LntSuiteRun *run, const char *test)
{
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(run->places, test));
    if (place == 0) {
        LntRecord record = {.name = g_strdup(test), .metrics = json_object_new_object()};
        g_array_append_val(run->records, record);
        place = run->records->len;
        g_hash_table_insert(run->places, (gpointer)record.name, GUINT_TO_POINTER(place));
    }
    return &g_array_index(run->records, LntRecord, place - 1);
}

void lnt_record_append(LntRecord *record, const char *metric, json_object *value)
{
    json_object *list = lnt_tree_get(record->metrics, metric);
    if (!list) {
        list = json_object_new_array_ext(1);
        json_object_object_add(record->metrics, metric, list);
    }
    json_object_array_add(list, value);
}

void lnt_suite_run_set_times(LntSuiteRun *run, gint64 start, gint64 end)
{
    run->time = start;
    if (start != LNT_NO_TIME && end != LNT_NO_TIME)
        run->wall_seconds = (double)(end - start) / G_USEC_PER_SEC;
}

void lnt_order_append(GString *revision, const char *part)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(part ? part : ""));
    g_string_append_printf(revision, "%s%s", revision->len && *trimmed ? "." : "", trimmed);
}

const char *lnt_cut_suffix(char *name, const char *suite)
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
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
        if (g_str_has_suffix(name, suffixes[i].suffix) && strcmp(suffixes[i].suite, suite) == 0) {
            name[strlen(name) - strlen(suffixes[i].suffix)] = '\0';
            return suffixes[i].metric;
        }
    }
    char *dot = strrchr(name, '.');
    if (!dot)
        return NULL;
    *dot = '\0';
    return dot + 1;
}

static void note_value(const Sender *sender, const LntRecord *record, const LntField *field,
                       json_object *value, Facts *facts)
{
    const char *hash = field->type == LNT_FIELD_HASH ? lnt_tree_text(value) : NULL;
    if (hash && *hash) {
        facts->several_hashes |= facts->hash && strcmp(facts->hash, hash) != 0;
        facts->hash = facts->hash ? facts->hash : hash;
    }
    if (field->type != LNT_FIELD_STATUS || !value)
        return;
    double status = lnt_tree_number(value);
    facts->failed |= status == LNT_FAIL;
    if (status != LNT_PASS && status != LNT_FAIL && status != LNT_XFAIL)
        lnt_reading_fail(
            sender->reading,
            "%s of test '%s' is '%.100s', not 0 (pass), 1 (fail) or 2 (expected failure)",
            field->quantity.metric, record->name, json_object_get_string(value));
}

static void gather_facts(const Sender *sender, const LntRecord *record, Facts *facts)
{
    bool has_profile = false, has_more = false;
    LNT_FOR_MEMBERS (member, record->metrics) {
        LntField field = lnt_schema_field(sender->run->schema, lh_entry_k(member));
        json_object *values = lh_entry_v(member);
        has_profile |= field.type == LNT_FIELD_PROFILE;
        has_more |= field.type != LNT_FIELD_PROFILE && field.type != LNT_FIELD_IGNORED;
        facts->n_rows = MAX(facts->n_rows, lnt_tree_length(values));
        for (size_t i = 0; field.type != LNT_FIELD_REAL && i < lnt_tree_length(values); i++)
            note_value(sender, record, &field, lnt_tree_item(values, i), facts);
    }
    facts->has_rows |= has_more || !has_profile;
}

/* A micro-benchmark is part of its parent's binary, and fails with it. */
static void inherit_facts(Sender *sender, const char *parent, Facts *facts)
{
    const GArray *records = sender->run->records;
    if (!sender->parents) {
        sender->parents = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
        for (guint i = 0; i < records->len; i++) {
            const LntRecord *record = &g_array_index(records, LntRecord, i);
            if (!g_hash_table_contains(sender->parents, record->name))
                g_hash_table_insert(sender->parents, (gpointer)record->name, g_new0(Facts, 1));
            gather_facts(sender, record, g_hash_table_lookup(sender->parents, record->name));
        }
    }
    const Facts *inherited = g_hash_table_lookup(sender->parents, parent);
    if (inherited) {
        facts->failed |= inherited->failed;
        facts->hash = facts->hash ? facts->hash : inherited->hash;
    }
}

static void send_profile(Sender *sender, const char *test, json_object *values)
{
    const char *text = lnt_tree_text(lnt_tree_item(values, lnt_tree_length(values) - 1));
    if (!text || !*text)
        return;
    gsize length = 0;
    guchar *data = g_base64_decode(text, &length);
    g_autoptr(GBytes) bytes = g_bytes_new_take(data, length);
    if (length > 0 && data[0] == PROFILE_VERSION)
        lnt_submission_profile(sender->submission, test, bytes);
    else
        sender->n_old_profiles++;
}

/* Sends the measured values of one row or, for G_MAXSIZE, of all. */
static void send_values(const Sender *sender, const LntRecord *record, bool is_micro, size_t row)
{
    LNT_FOR_MEMBERS (member, record->metrics) {
        LntField field = lnt_schema_field(sender->run->schema, lh_entry_k(member));
        if (field.type != LNT_FIELD_REAL)
            continue;
        const json_object *units = sender->run->units;
        const char *unit = units ? lnt_tree_get_text(units, lh_entry_k(member)) : NULL;
        if (is_micro && strcmp(field.quantity.metric, LNT_DEFAULT_METRIC) == 0)
            unit = LNT_UNIT_UNSTATED;
        if (unit) {
            field.quantity.unit = unit;
            field.quantity.keeps_scale = field.quantity.is_stock = false;
        } else if (sender->lacks_schema) {
            field.quantity = (LntQuantity){.metric = field.quantity.metric};
        }
        json_object *values = lh_entry_v(member);
        lnt_tree_samples(sender->reading, sender->submission, record->name, &field.quantity,
                         row == G_MAXSIZE ? values : lnt_tree_item(values, row));
    }
}

static void send_record(Sender *sender, const LntRecord *record)
{
    Facts facts = {0};
    gather_facts(sender, record, &facts);
    const char *mark = strstr(record->name, MICRO_MARK);
    if (mark) {
        g_autofree char *parent = g_strndup(record->name, (gsize)(mark - record->name));
        inherit_facts(sender, parent, &facts);
    }
    send_profile(sender, record->name, lnt_tree_get(record->metrics, "profile"));
    if (!facts.has_rows)
        return;
    LntStatus status = facts.failed      ? LNT_STATUS_FAIL
                       : record->skipped ? LNT_STATUS_SKIPPED
                                         : LNT_STATUS_PASS;
    if (!facts.several_hashes) {
        lnt_submission_test(sender->submission, record->name, status, facts.hash, NULL);
        send_values(sender, record, mark, G_MAXSIZE);
        return;
    }
    json_object *hashes = lnt_tree_get(record->metrics, "hash");
    for (size_t row = 0; row < facts.n_rows; row++) {
        lnt_submission_test(sender->submission, record->name, status,
                            lnt_tree_text(lnt_tree_item(hashes, row)), NULL);
        send_values(sender, record, mark, row);
    }
}

void lnt_suite_run_submit(LntReading *reading, const LntSuiteRun *run)
{
    /* `export --format lnt` calls its suite "exported", and its machines have their full names. */
    bool is_plain = !run->suite || lnt_word_rank(run->suite, LNT_DEFAULT_SUITE " exported");
    const char *suite = is_plain ? NULL : run->suite;
    g_autoptr(LntSubmission) submission = lnt_submission_new(reading, run->machine, suite);
    if (!submission)
        return;
    Sender sender = {.reading = reading, .run = run, .submission = submission};
    /* Then even execution_time may be in ms, so what the history knows of each metric stands. */
    sender.lacks_schema = suite && !run->schema && strcmp(suite, "compile") != 0;
    if (sender.lacks_schema && g_hash_table_add(reading->call->unknown_suites, g_strdup(suite)))
        lnt_reading_note(reading,
                         "the schema of suite '%s', which gives its order, units and directions, "
                         "is not among the files",
                         suite);
    bool has_total = false;
    for (guint i = 0; i < run->records->len && !reading->error; i++) {
        const LntRecord *record = &g_array_index(run->records, LntRecord, i);
        send_record(&sender, record);
        has_total |= strcmp(record->name, LNT_TOTAL_TEST) == 0;
    }
    g_clear_pointer(&sender.parents, g_hash_table_unref);
    if (!has_total)
        lnt_submission_wall_time(submission, run->wall_seconds);
    lnt_submission_finish(submission, run->revision, run->time);
    if (sender.n_old_profiles > 0 && !reading->error)
        lnt_reading_note(reading,
                         "%u %s left out: only version 2 is read, and version 1 is a Python "
                         "pickle, which 'lnt profile upgrade' converts",
                         sender.n_old_profiles,
                         sender.n_old_profiles == 1 ? "profile is" : "profiles are");
}
