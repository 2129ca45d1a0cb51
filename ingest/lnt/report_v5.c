/* The reports of LNT's version 5. Their tests are those of version 2, but a commit takes the place
 * of the order fields. Its design is not settled: the commit is a string beside `commit_fields`, or
 * an object with `value` and `fields`. */
#include "ingest/lnt/run.h"

static bool is_report(const LntTree *tree)
{
    const char *version = lnt_tree_get_text(tree, "format_version");
    return version && strcmp(version, "5") == 0 && lnt_tree_get(tree, "machine");
}

static void read_file(LntInput *input)
{
    const LntTree *tree = input->tree, *commit = lnt_tree_get(tree, "commit");
    bool is_nested = lnt_tree_type(commit) == LNT_TREE_OBJECT;
    const LntTree *fields =
        is_nested ? lnt_tree_get(commit, "fields") : lnt_tree_get(tree, "commit_fields");
    const LntTree *parameters = lnt_tree_get(tree, "run_parameters");
    const LntTree *tests = lnt_tree_get(tree, "tests");

    g_auto(LntSuiteRun) run = lnt_suite_run_new(input);
    run.machine_fields = lnt_tree_get(tree, "machine");
    run.machine = lnt_tree_get_text(run.machine_fields, "name");
    run.schema = lnt_schema_choose(input->call, NULL, tests);
    run.suite = run.schema ? run.schema->name : NULL;
    lnt_suite_run_add_order(&run, is_nested ? commit : tree, is_nested ? "value" : "commit");
    if (run.revision->len == 0)
        lnt_input_fail(input, "there is no 'commit'");
    if (!lnt_tree_has_list(tree, "tests"))
        lnt_input_fail(input, "there is no list 'tests'");
    gint64 start = lnt_tree_get_time(input, parameters, "start_time");
    lnt_suite_run_set_times(&run, start, lnt_tree_get_time(input, parameters, "end_time"));
    /* With the commit's own time, an old commit that is measured late sorts correctly. */
    gint64 committed = lnt_tree_get_time(input, fields, "commit_timestamp");
    run.time = committed != LNT_NO_TIME ? committed : start;
    lnt_suite_run_add_entries(&run, tests);
    lnt_suite_run_submit(&run);
}

const LntReader lnt_reader_lnt_report_v5 = {"lnt-v5", read_file, .matches_tree = is_report};
