/* LNT's reports of versions 0 and 1: a record for each test and metric, named SUITE.TEST.SUFFIX. */
#include <string.h>

#include "ingest/lnt/run.h"
#include "ingest/readers.h"

static bool add_record(LntReading *reading, LntSuiteRun *run, const json_object *record)
{
    const char *full_name = lnt_tree_get_text(record, "Name");
    if (!full_name || !lnt_tree_has_list(record, "Data"))
        return lnt_reading_fail(reading, "an entry of 'Tests' lacks its 'Name' or its list 'Data'");
    if (lnt_tree_first(lnt_tree_get(record, "Info")))
        return lnt_reading_fail(
            reading,
            "test '%s' has parameters in its 'Info', as in the reports of 2009, which "
            "LNT refuses too" LNT_HINT "move them into the name, and leave 'Info' empty",
            full_name);
    size_t prefix = run->suite ? strlen(run->suite) : 0;
    if (!run->suite || !g_str_has_prefix(full_name, run->suite) || full_name[prefix] != '.')
        return lnt_reading_fail(
            reading, "test '%s' does not start with the 'tag' of the run's 'Info' and a dot",
            full_name);
    g_autofree char *name = g_strdup(full_name + prefix + 1);
    const char *metric = lnt_cut_suffix(name, run->suite);
    if (!metric)
        return lnt_reading_fail(reading, "test '%s' does not end with a metric, such as '.exec'",
                                full_name);
    json_object *data = lnt_tree_get(record, "Data");
    for (size_t i = 0; i < lnt_tree_length(data); i++)
        lnt_record_append(lnt_suite_run_record(run, name), metric,
                          json_object_get(lnt_tree_item(data, i)));
    return true;
}

static bool recognises(const LntReading *reading)
{
    return lnt_tree_get(reading->tree, "Run") &&
           (lnt_tree_get(reading->tree, "Machine") || lnt_tree_get(reading->tree, "Tests"));
}

static void read_file(LntReading *reading)
{
    const json_object *fields = lnt_tree_get(reading->tree, "Run"),
                      *info = lnt_tree_get(fields, "Info");
    json_object *records = lnt_tree_get(reading->tree, "Tests");
    if (!lnt_tree_has_list(reading->tree, "Tests"))
        lnt_reading_fail(reading, "there is no list 'Tests'");
    g_auto(LntSuiteRun) run = lnt_suite_run_new();
    run.machine = lnt_tree_get_text(lnt_tree_get(reading->tree, "Machine"), "Name");
    run.suite = lnt_tree_get_text(info, "tag");
    run.schema = lnt_schema_choose(reading->call, run.suite, NULL);
    g_autoptr(GString) revision = g_string_new(NULL);
    lnt_order_append(revision, lnt_tree_get_text(info, "run_order"));
    run.revision = revision->str;
    gint64 start = lnt_tree_get_time(reading, fields, "Start Time");
    lnt_suite_run_set_times(&run, start, lnt_tree_get_time(reading, fields, "End Time"));
    for (size_t i = 0; i < lnt_tree_length(records) && !reading->error; i++)
        add_record(reading, &run, lnt_tree_item(records, i));
    lnt_suite_run_submit(reading, &run);
}

const LntReader lnt_reader_lnt_report_v1 = {"lnt", LNT_FORM_TREE, recognises, read_file};
