/* The results that lit writes for LLVM's test suite. Tests and metrics get LNT's names, so that
 * they continue a history that came from LNT. */
#include <math.h>
#include <string.h>

#include "ingest/lnt/run.h"
#include "ingest/readers.h"
#include "ingest/words.h"

/* NULL for what is left out. */
static const char *metric_name(const char *key, json_object *value)
{
    if (strcmp(key, "hash") == 0)
        return key;
    if (strcmp(key, "exec_time") == 0)
        return "execution_time";
    if (strcmp(key, "size..text") == 0 || strcmp(key, "size.__text") == 0)
        return "code_size";
    /* A dot marks the size of another section or a compiler's statistic: dozens for each test,
     * which would all move with one change. */
    if (strchr(key, '.') || strcmp(key, "MicroBenchmarks") == 0)
        return NULL;
    double number = lnt_tree_number(value);
    bool unmeasured = number == 0 && g_str_has_suffix(key, "maxrss");
    bool is_time = g_str_has_suffix(key, "_time"); /* text there is a fault, not a remark */
    return (isnan(number) && !is_time) || unmeasured ? NULL : key;
}

static bool add_test(LntReading *reading, LntSuiteRun *run, const json_object *test)
{
    const char *full_name = lnt_tree_get_text(test, "name"),
               *code = lnt_tree_get_text(test, "code");
    if (!full_name || !code)
        return lnt_reading_fail(reading, "an entry of 'tests' lacks its 'name' or its 'code'");
    const char *after_suite = strstr(full_name, " :: ");
    g_autofree char *name = g_strdup(after_suite ? after_suite + strlen(" :: ") : full_name);
    if (g_str_has_suffix(name, ".test"))
        *strrchr(name, '.') = '\0';

    LntRecord *record = lnt_suite_run_record(run, name);
    if (lnt_word_rank(code, "fail unresolved noexe timeout"))
        lnt_record_append(record, "execution_status", json_object_new_int(1));
    else if (lnt_word_rank(code, "nochange unsupported skipped excluded"))
        record->skipped = true;
    else if (!lnt_word_rank(code, "pass xfail xpass flakypass fixed"))
        return lnt_reading_fail(reading, "test '%s' has the unknown code '%s'", name, code);
    LNT_FOR_MEMBERS (member, lnt_tree_get(test, "metrics")) {
        const char *metric = metric_name(lh_entry_k(member), lh_entry_v(member));
        if (metric)
            lnt_record_append(record, metric, json_object_get(lh_entry_v(member)));
    }
    return true;
}

static bool recognises(const LntReading *reading)
{
    return lnt_tree_has_list(reading->tree, "tests") &&
           (lnt_tree_get(reading->tree, "__version__") ||
            lnt_tree_get(lnt_tree_item(lnt_tree_get(reading->tree, "tests"), 0), "code"));
}

static void read_file(LntReading *reading)
{
    json_object *tests = lnt_tree_get(reading->tree, "tests");
    g_auto(LntSuiteRun) run = lnt_suite_run_new();
    run.wall_seconds = lnt_tree_get_number(reading->tree, "elapsed");
    for (size_t i = 0; i < lnt_tree_length(tests) && !reading->error; i++)
        add_test(reading, &run, lnt_tree_item(tests, i));
    lnt_suite_run_submit(reading, &run);
}

const LntReader lnt_reader_lit = {"lit", LNT_FORM_TREE, recognises, read_file};
