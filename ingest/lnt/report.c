/* LNT's reports, as JSON or plists. Version 2, which LNT's server also exports, has an entry for
 * each test. Versions 0 and 1 have one for each test and metric, named SUITE.TEST.SUFFIX. */
#include "ingest/lnt/run.h"

/* Uses the order fields that the schema names, else those that an export names, else a usual key.
 */
static void find_revision(LntSuiteRun *run, const LntTree *fields)
{
    lnt_suite_run_add_schema_order(run, fields);
    const char *order_by = lnt_tree_get_text(fields, "order_by");
    g_auto(GStrv) keys = g_strsplit(order_by && run->revision->len == 0 ? order_by : "", ",", -1);
    for (char **key = keys; *key; key++)
        lnt_suite_run_add_order(run, fields, *key);
    static const char *const usual[] = {"llvm_project_revision", "run_order", "revision", "commit"};
    for (size_t i = 0; i < G_N_ELEMENTS(usual) && run->revision->len == 0; i++)
        lnt_suite_run_add_order(run, fields, usual[i]);
}

static bool has_only_lists_of_numbers(const LntTree *object)
{
    LNT_FOR_MEMBERS (member, object) {
        const LntTree *values = member->value;
        if (lnt_tree_type(values) != LNT_TREE_LIST ||
            isnan(lnt_tree_number(lnt_tree_item(values, 0))))
            return false;
    }
    return lnt_tree_first(object);
}

/* Reads what `export --format lnt` keeps in the fields of the run, since LNT has no place for it.
 */
static void read_exported_fields(LntSuiteRun *run, const LntTree *fields)
{
    g_autoptr(GHashTable) skipped = g_hash_table_new(g_str_hash, g_str_equal);
    const LntTree *names = lnt_tree_get(fields, "skipped_tests");
    for (size_t i = 0; i < lnt_tree_length(names); i++) {
        const char *name = lnt_tree_text(lnt_tree_item(names, i));
        if (name)
            g_hash_table_add(skipped, (char *)name);
    }
    LNT_FOR_EACH (LntReportedTest, test, run->tests)
        test->skipped = names && g_hash_table_contains(skipped, test->name);
    const LntTree *totals = lnt_tree_get(fields, "totals");
    if (has_only_lists_of_numbers(totals)) {
        LntReportedTest total = {.name = LNT_TOTAL_TEST, .metrics = totals};
        g_array_append_val(run->tests, total);
    }
}

static bool read_v2(LntInput *input, LntSuiteRun *run)
{
    const LntTree *tree = input->tree, *fields = lnt_tree_get(tree, "run");
    const char *version = lnt_tree_get_text(tree, "format_version");
    if (version && !lnt_word_find(version, "2 2.0"))
        return lnt_input_fail(
            input,
            "format_version is '%s', and only reports up to version 2 and of version 5 are read",
            version);
    if (lnt_tree_type(fields) != LNT_TREE_OBJECT)
        return lnt_input_fail(input, "there is no object 'run'");
    if (!lnt_tree_has_list(tree, "tests"))
        return lnt_input_fail(input, "there is no list 'tests'");

    const LntTree *entries = lnt_tree_get(tree, "tests");
    run->machine = lnt_tree_get_text(lnt_tree_get(tree, "machine"), "name");
    run->machine_fields = lnt_tree_get(tree, "machine");
    run->suite = lnt_tree_get_text(tree, "schema");
    run->schema = lnt_schema_choose(input->call, run->suite, entries);
    run->suite = run->schema ? run->schema->name : run->suite;
    run->units = lnt_tree_get(fields, "metric_units");
    find_revision(run, fields);
    gint64 start = lnt_tree_get_time(input, fields, "start_time");
    lnt_suite_run_set_times(run, start, lnt_tree_get_time(input, fields, "end_time"));
    if (!lnt_suite_run_add_entries(run, entries))
        return false;
    read_exported_fields(run, fields);
    input->may_be_export = !run->suite || g_str_equal(run->suite, "exported");
    return true;
}

static bool add_v1_entry(LntInput *input, LntSuiteRun *run, const LntTree *entry)
{
    const char *full_name = lnt_tree_get_text(entry, "Name");
    if (!full_name || !lnt_tree_has_list(entry, "Data"))
        return lnt_input_fail(input, "an entry of 'Tests' lacks its 'Name' or its list 'Data'");
    if (lnt_tree_first(lnt_tree_get(entry, "Info")))
        return lnt_input_fail(
            input,
            "test '%s' has parameters in its 'Info', as in the reports of 2009, which "
            "LNT refuses too" LNT_HINT "move them into the name, and leave 'Info' empty",
            full_name);
    size_t prefix = run->suite ? strlen(run->suite) : 0;
    if (!run->suite || !g_str_has_prefix(full_name, run->suite) || full_name[prefix] != '.')
        return lnt_input_fail(
            input, "test '%s' does not start with the 'tag' of the run's 'Info' and a dot",
            full_name);
    g_autofree char *name = g_strdup(full_name + prefix + 1);
    const char *metric = lnt_suite_split_name(name, run->suite);
    if (!metric)
        return lnt_input_fail(input, "test '%s' does not end with a metric, such as '.exec'",
                              full_name);
    const LntTree *data = lnt_tree_get(entry, "Data");
    LntReportedTest *test = lnt_tree_length(data) > 0 ? lnt_suite_run_test(run, name) : NULL;
    LNT_FOR_ITEMS (value, data)
        lnt_suite_test_append(run, test, metric, value);
    return true;
}

static bool read_v1(LntInput *input, LntSuiteRun *run)
{
    const LntTree *tree = input->tree, *fields = lnt_tree_get(tree, "Run");
    if (!lnt_tree_has_list(tree, "Tests"))
        return lnt_input_fail(input, "there is no list 'Tests'");

    const LntTree *entries = lnt_tree_get(tree, "Tests"), *info = lnt_tree_get(fields, "Info");
    run->machine = lnt_tree_get_text(lnt_tree_get(tree, "Machine"), "Name");
    run->machine_fields = lnt_tree_get(lnt_tree_get(tree, "Machine"), "Info");
    run->suite = lnt_tree_get_text(info, "tag");
    run->schema = lnt_schema_choose(input->call, run->suite, NULL);
    lnt_suite_run_add_order(run, info, "run_order");
    gint64 start = lnt_tree_get_time(input, fields, "Start Time");
    lnt_suite_run_set_times(run, start, lnt_tree_get_time(input, fields, "End Time"));
    for (size_t i = 0; i < lnt_tree_length(entries) && !input->error; i++)
        add_v1_entry(input, run, lnt_tree_item(entries, i));
    return !input->error;
}

static bool is_v2(const LntTree *tree)
{
    return lnt_tree_get(tree, "machine") &&
           (lnt_tree_get(tree, "run") || lnt_tree_get(tree, "tests"));
}

static bool is_report(const LntTree *tree)
{
    return is_v2(tree) || (lnt_tree_get(tree, "Run") &&
                           (lnt_tree_get(tree, "Machine") || lnt_tree_get(tree, "Tests")));
}

static void read_file(LntInput *input)
{
    g_auto(LntSuiteRun) run = lnt_suite_run_new(input);
    if (is_v2(input->tree) ? read_v2(input, &run) : read_v1(input, &run))
        lnt_suite_run_submit(&run);
}

const LntReader lnt_reader_lnt_report = {"lnt", read_file, .matches_tree = is_report};
