/* LNT's report of version 2, also as its server exports it. */
#include <string.h>

#include "ingest/lnt/run.h"
#include "ingest/readers.h"
#include "ingest/words.h"

/* From the order fields that the schema or an export names, else from the usual keys. */
static void find_revision(const json_object *fields, const LntSchema *schema, GString *revision)
{
    for (guint i = 0; schema && i < schema->order_fields->len; i++)
        lnt_order_append(revision, lnt_tree_get_text(fields, schema->order_fields->pdata[i]));
    const char *order_by = lnt_tree_get_text(fields, "order_by");
    g_auto(GStrv) keys = g_strsplit(order_by && revision->len == 0 ? order_by : "", ",", -1);
    for (char **key = keys; *key; key++)
        lnt_order_append(revision, lnt_tree_get_text(fields, *key));
    static const char *const usual[] = {"llvm_project_revision", "run_order", "revision", "commit"};
    for (size_t i = 0; i < G_N_ELEMENTS(usual) && revision->len == 0; i++)
        lnt_order_append(revision, lnt_tree_get_text(fields, usual[i]));
}

static bool check_shape(LntReading *reading)
{
    const char *version = lnt_tree_get_text(reading->tree, "format_version");
    if (version && !lnt_word_rank(version, "2 2.0"))
        return lnt_reading_fail(
            reading, "format_version is '%s', and only reports up to version 2 are read", version);
    if (!json_object_is_type(lnt_tree_get(reading->tree, "run"), json_type_object))
        return lnt_reading_fail(reading, "there is no object 'run'");
    return lnt_tree_has_list(reading->tree, "tests") ||
           lnt_reading_fail(reading, "there is no list 'tests'");
}

static bool recognises(const LntReading *reading)
{
    const json_object *tree = reading->tree;
    return lnt_tree_get(tree, "machine") &&
           (lnt_tree_get(tree, "run") || lnt_tree_get(tree, "tests"));
}

static void read_file(LntReading *reading)
{
    if (!check_shape(reading))
        return;
    json_object *fields = lnt_tree_get(reading->tree, "run"),
                *tests = lnt_tree_get(reading->tree, "tests");
    g_auto(LntSuiteRun) run = lnt_suite_run_new();
    run.machine = lnt_tree_get_text(lnt_tree_get(reading->tree, "machine"), "name");
    run.suite = lnt_tree_get_text(reading->tree, "schema");
    run.schema = lnt_schema_choose(reading->call, run.suite, tests);
    run.suite = run.schema ? run.schema->name : run.suite;
    run.units = lnt_tree_get(fields, "metric_units");
    g_autoptr(GString) revision = g_string_new(NULL);
    find_revision(fields, run.schema, revision);
    run.revision = revision->str;
    gint64 start = lnt_tree_get_time(reading, fields, "start_time");
    lnt_suite_run_set_times(&run, start, lnt_tree_get_time(reading, fields, "end_time"));
    for (size_t i = 0; i < lnt_tree_length(tests); i++) {
        json_object *test = lnt_tree_item(tests, i);
        LntRecord record = {.name = lnt_tree_get_text(test, "name"),
                            .metrics = json_object_get(test)};
        g_array_append_val(run.records, record);
        if (!record.name)
            lnt_reading_fail(reading, "entry %zu of 'tests' has no 'name'", i + 1);
    }
    lnt_suite_run_submit(reading, &run);
}

const LntReader lnt_reader_lnt_report = {"lnt", LNT_FORM_TREE, recognises, read_file};
