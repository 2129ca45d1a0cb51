/* The SQLite database of an LNT instance, of any version of LNT. It is never written to. */
#include <sqlite3.h>

#include "ingest/lnt/run.h"
#include "store/store.h"

#define SQLITE_MAGIC "SQLite format 3"

/* How long to wait for a lock, since an LNT server may be writing to the database. */
enum { BUSY_MILLISECONDS = 30000 };

/* Offsets in the file's header. */
enum { WRITE_VERSION = 18, READ_VERSION = 19 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3, sqlite3_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

typedef struct {
    LntInput *input;
    sqlite3 *db;
    const char *prefix; /* of its tables' names */
    LntSchema *schema;
} Suite;

static bool fail(const Suite *suite)
{
    return lnt_input_fail(suite->input, "SQLite says: %s", sqlite3_errmsg(suite->db));
}

/* Prepares a statement, with the format of sqlite3_mprintf. Returns NULL after an error. */
static sqlite3_stmt *query(const Suite *suite, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *sql = sqlite3_vmprintf(format, arguments);
    va_end(arguments);
    sqlite3_stmt *statement = NULL;
    if (sqlite3_prepare_v2(suite->db, sql, -1, &statement, NULL) != SQLITE_OK)
        fail(suite);
    sqlite3_free(sql);
    return statement;
}

static bool next_row(const Suite *suite, sqlite3_stmt *statement)
{
    if (suite->input->error)
        return false;
    int code = sqlite3_step(statement);
    return code == SQLITE_ROW || (code != SQLITE_DONE && fail(suite));
}

static const char *text_at(sqlite3_stmt *row, int column)
{
    return (const char *)sqlite3_column_text(row, column);
}

/* A column as a value of a tree. SQL's NULL gives NULL. */
static const LntTree *value_at(LntTreePool *pool, sqlite3_stmt *row, int column)
{
    int type = sqlite3_column_type(row, column);
    if (type == SQLITE_FLOAT) /* its text is costly, and only hashes and statuses need theirs */
        return lnt_tree_new_number(pool, sqlite3_column_double(row, column), "");
    return text_at(row, column) ? lnt_tree_new_string(pool, text_at(row, column)) : NULL;
}

/* A row as an object, since the order and number of columns depend on how the file was migrated. */
static const LntTree *row_object(LntTreePool *pool, sqlite3_stmt *row)
{
    LntTree *object = lnt_tree_new_object(pool);
    for (int i = 0; i < sqlite3_column_count(row); i++) {
        if (text_at(row, i))
            lnt_tree_add(pool, object, sqlite3_column_name(row, i),
                         lnt_tree_new_string(pool, text_at(row, i)));
    }
    return object;
}

static bool has_table(sqlite3 *db, const char *name)
{
    return sqlite3_table_column_metadata(db, NULL, name, NULL, NULL, NULL, NULL, NULL, NULL) ==
           SQLITE_OK;
}

/* The copy of the suite's schema file is the only place that has units. */
static void read_units(const Suite *suite)
{
    g_autoptr(sqlite3_stmt) rows =
        query(suite, "SELECT JSONSchema FROM TestSuiteJSONSchemas WHERE TestSuiteName = %Q",
              suite->schema->name);
    if (!next_row(suite, rows) || !text_at(rows, 0))
        return;
    const char *text = text_at(rows, 0), *rest = NULL;
    g_autoptr(LntTreePool) pool = lnt_tree_pool_new();
    const LntTree *tree = lnt_json_parse(pool, text, strlen(text), &rest, &suite->input->error);
    lnt_schema_declare(suite->input, suite->schema, lnt_tree_get(tree, "metrics"));
}

static void read_schema(const Suite *suite, sqlite3_int64 id)
{
    g_autoptr(sqlite3_stmt) metrics =
        query(suite,
              "SELECT f.*, f.Name AS name, t.Name AS type FROM TestSuiteSampleFields f"
              " JOIN SampleType t ON t.ID = f.Type WHERE TestSuiteID = %lld",
              id);
    while (next_row(suite, metrics)) {
        const LntTree *metric = row_object(suite->input->pool, metrics);
        lnt_schema_declare(suite->input, suite->schema, metric);
    }
    if (has_table(suite->db, "TestSuiteJSONSchemas"))
        read_units(suite);
    g_autoptr(sqlite3_stmt) orders = query(suite,
                                           "SELECT Name FROM TestSuiteOrderFields WHERE "
                                           "TestSuiteID = %lld AND Name NOT NULL ORDER BY Ordinal",
                                           id);
    while (next_row(suite, orders))
        g_ptr_array_add(suite->schema->order_fields, g_strdup(text_at(orders, 0)));
}

enum { SAMPLE_RUN, SAMPLE_TEST, SAMPLE_FIELDS };
enum { RUN_ID, RUN_MACHINE, RUN_START, RUN_END };

/* Appends a row to its test's lists. Shorter lists are first padded with nulls, so that the values
 * of one row have one index. */
static void add_sample(LntSuiteRun *run, sqlite3_stmt *row, const GPtrArray *metrics)
{
    LntReportedTest *test = lnt_suite_run_test(run, text_at(row, SAMPLE_TEST));
    size_t n_rows = 0;
    LNT_FOR_MEMBERS (member, test->metrics)
        n_rows = MAX(n_rows, lnt_tree_length(member->value));
    for (guint i = 0; i < metrics->len; i++) {
        const LntTree *value =
            metrics->pdata[i] ? value_at(run->pool, row, SAMPLE_FIELDS + (int)i) : NULL;
        if (!value)
            continue;
        for (size_t have = lnt_tree_length(lnt_tree_get(test->metrics, metrics->pdata[i]));
             have < n_rows; have++)
            lnt_suite_test_append(run, test, metrics->pdata[i], NULL);
        lnt_suite_test_append(run, test, metrics->pdata[i], value);
    }
}

static void submit_run(const Suite *suite, sqlite3_stmt *row, LntSuiteRun *run)
{
    const LntTree *fields = row_object(run->pool, row);
    run->machine = text_at(row, RUN_MACHINE);
    run->machine_fields = fields;
    run->suite = suite->schema->name;
    run->schema = suite->schema;
    lnt_suite_run_add_schema_order(run, fields);
    lnt_suite_run_set_times(run, lnt_date_time(text_at(row, RUN_START)),
                            lnt_date_time(text_at(row, RUN_END)));
    lnt_suite_run_submit(run);
}

/* Walks the runs and the samples side by side, which needs no index. */
static void read_runs(const Suite *suite)
{
    const char *prefix = suite->prefix;
    g_autoptr(sqlite3_stmt) runs =
        query(suite,
              "SELECT r.ID, m.Name, r.StartTime, r.EndTime, m.*, o.* FROM \"%w_Run\" r"
              " JOIN \"%w_Machine\" m ON m.ID = r.MachineID"
              " LEFT JOIN \"%w_Order\" o ON o.ID = r.OrderID ORDER BY r.ID",
              prefix, prefix, prefix);
    g_autoptr(sqlite3_stmt) samples =
        query(suite,
              "SELECT s.RunID, t.Name, s.* FROM \"%w_Sample\" s CROSS JOIN \"%w_Test\" t"
              " ON t.ID = s.TestID WHERE t.Name NOT NULL ORDER BY s.RunID, s.ID",
              prefix, prefix);
    g_autoptr(GPtrArray) metrics = g_ptr_array_new(); /* for each column its metric, or NULL */
    for (int i = SAMPLE_FIELDS; i < sqlite3_column_count(samples); i++) {
        gpointer metric = NULL;
        g_hash_table_lookup_extended(suite->schema->fields, sqlite3_column_name(samples, i),
                                     &metric, NULL);
        g_ptr_array_add(metrics, metric);
    }
    bool more = next_row(suite, samples);
    while (next_row(suite, runs)) {
        sqlite3_int64 id = sqlite3_column_int64(runs, RUN_ID);
        g_auto(LntSuiteRun) run = lnt_suite_run_new(suite->input);
        for (; more && sqlite3_column_int64(samples, SAMPLE_RUN) <= id;
             more = next_row(suite, samples)) {
            if (sqlite3_column_int64(samples, SAMPLE_RUN) == id)
                add_sample(&run, samples, metrics);
        }
        submit_run(suite, runs, &run);
    }
}

/* A file that is packed or comes through a pipe is read from memory. NULL after an error. */
static sqlite3 *open_database(LntInput *input)
{
    const char *path = input->plain_path;
    const GString *bytes = path ? NULL : lnt_input_whole(input, LNT_MAX_DOCUMENT_MIB);
    if (!path && !bytes)
        return NULL;
    /* Some builds of SQLite take a name that starts with "file:" for a URI. */
    g_autofree char *name = path ? g_canonicalize_filename(path, NULL) : g_strdup(":memory:");
    g_autoptr(sqlite3) db = NULL;
    int code = sqlite3_open_v2(name, &db, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, NULL);
    /* SQLite cannot read from memory if the header names a write-ahead log, so that is cleared. */
    if (bytes && bytes->len > READ_VERSION)
        bytes->str[WRITE_VERSION] = bytes->str[READ_VERSION] = 1;
    if (code == SQLITE_OK && bytes)
        code =
            sqlite3_deserialize(db, "main", (unsigned char *)bytes->str, (sqlite3_int64)bytes->len,
                                (sqlite3_int64)bytes->len, SQLITE_DESERIALIZE_READONLY);
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_busy_timeout(db, BUSY_MILLISECONDS);
    /* One transaction, so that all tables are of the same moment. */
    if (code == SQLITE_OK && sqlite3_exec(db, "BEGIN; SELECT count(*) FROM sqlite_master", NULL,
                                          NULL, NULL) == SQLITE_OK)
        return g_steal_pointer(&db);
    fail(&(Suite){.input = input, .db = db});
    return NULL;
}

static bool is_sqlite(const char *head)
{
    return strcmp(head, SQLITE_MAGIC) == 0;
}

static void read_file(LntInput *input)
{
    if (lnt_store_has_signature(input->bytes->str, input->bytes->len)) {
        input->why_not_results =
            "it is a store of lnt-analyze" LNT_HINT "give it, unpacked, as --db or to 'import'";
        return;
    }
    g_autoptr(sqlite3) db = open_database(input);
    if (!db)
        return;
    if (!has_table(db, "TestSuite")) {
        input->why_not_results = "it is an SQLite database, but not that of an LNT instance";
        return;
    }
    Suite suite = {.input = input, .db = db};
    g_autoptr(sqlite3_stmt) suites = query(
        &suite,
        "SELECT ID, Name, DBKeyName FROM TestSuite WHERE Name NOT NULL AND DBKeyName NOT NULL");
    while (next_row(&suite, suites)) {
        g_autoptr(LntSchema) schema = suite.schema = lnt_schema_new(text_at(suites, 1));
        suite.prefix = text_at(suites, 2);
        read_schema(&suite, sqlite3_column_int64(suites, 0));
        /* A suite's tables are made when it is first used. */
        g_autofree char *table = g_strconcat(suite.prefix, "_Run", NULL);
        if (has_table(db, table))
            read_runs(&suite);
        g_prefix_error(&input->error, "suite '%s': ", schema->name);
    }
}

const LntReader lnt_reader_lnt_instance = {"lnt-db", read_file, .matches_head = is_sqlite};
