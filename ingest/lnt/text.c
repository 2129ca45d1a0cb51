/* The input of `lnt importreport`: lines of TEST.METRIC VALUE. */
#include "ingest/lnt/run.h"

static void read_line(char *line, gpointer data)
{
    LntSuiteRun *run = data;
    g_autoptr(GPtrArray) words = lnt_line_words(line);
    if (words->len == 0)
        return;
    const char *metric =
        words->len == 2 ? lnt_suite_split_name(words->pdata[0], LNT_DEFAULT_SUITE) : NULL;
    if (!metric) {
        lnt_input_fail(run->input, "the line is not of the form TEST.METRIC VALUE");
        return;
    }
    const char *test = words->pdata[0], *value = words->pdata[1];
    double number = 0;
    if (lnt_schema_field(NULL, metric).type == LNT_FIELD_REAL &&
        !lnt_parse_number(value, &number) && !lnt_word_find(value, "nan"))
        lnt_input_fail(run->input, "%s '%s' of test '%s' is not a number", metric, value, test);
    lnt_suite_test_append(run, lnt_suite_run_test(run, test), metric,
                          lnt_tree_new_string(run->pool, value));
}

static bool starts_with_result(const char *head)
{
    static LntPattern first_line = {
        "^\\S+\\.(?:(?:hash|profile)\\s+\\S+|[A-Za-z_]\\w*\\s+[-+]?[\\d.]+(?:[eE][-+]?\\d+)?)\\s*$",
        NULL};
    g_autofree char *line = lnt_first_line(head + strspn(head, LNT_SPACES));
    return lnt_pattern_test(&first_line, line);
}

static void read_file(LntInput *input)
{
    g_auto(LntSuiteRun) run = lnt_suite_run_new(input);
    if (!lnt_lines_read(input, read_line, &run))
        return;
    LntTree *tests = lnt_tree_new_list(run.pool);
    LNT_FOR_EACH (const LntReportedTest, test, run.tests)
        lnt_tree_add(run.pool, tests, NULL, test->metrics);
    run.schema = lnt_schema_choose(input->call, NULL, tests);
    lnt_suite_run_submit(&run);
}

const LntReader lnt_reader_lnt_text = {"lnt-text", read_file, .matches_head = starts_with_result};
