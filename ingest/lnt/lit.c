/* The results that lit writes for LLVM's test suite. Tests and metrics get LNT's names, so that
 * they continue a history that came from LNT. */
#include <math.h>
#include <string.h>

#include "ingest/lnt/run.h"
#include "ingest/readers.h"
#include "ingest/words.h"

/* The sections that hold a program's own code and data, in ELF and in Mach-O. The two dozen others
 * are the linker's tables, which would all move with one change; `size` has their sum. */
static const char *const RENAMED[][2] = {
    {"hash", "hash"},
    {"exec_time", LNT_DEFAULT_METRIC},
    {"size..text", "code_size"},
    {"size.__text", "code_size"},
    {"size..rodata", "rodata_size"},
    {"size.__const", "rodata_size"},
    {"size..data", "data_size"},
    {"size.__data", "data_size"},
    {"size..bss", "bss_size"},
    {"size.__bss", "bss_size"},
};

/* One of the compiler's own counters, PASS.Counter. There are hundreds for each test, and more is
 * neither better nor worse. */
static bool is_statistic(const char *key)
{
    const char *dot = strchr(key, '.');
    return dot && g_ascii_isupper(dot[1]) && !g_str_has_prefix(key, "size.");
}

/* NULL for what is left out. */
static const char *metric_name(const char *key, json_object *value)
{
    for (size_t i = 0; i < G_N_ELEMENTS(RENAMED); i++) {
        if (strcmp(key, RENAMED[i][0]) == 0)
            return RENAMED[i][1];
    }
    if (g_str_has_prefix(key, "size.") || is_statistic(key) || strcmp(key, "MicroBenchmarks") == 0)
        return NULL;
    double number = lnt_tree_number(value);
    bool unmeasured = number == 0 && g_str_has_suffix(key, "maxrss");
    bool is_time = g_str_has_suffix(key, "_time"); /* text there is a fault, not a remark */
    return (isnan(number) && !is_time) || unmeasured ? NULL : key;
}

static bool add_test(LntReading *reading, LntSuiteRun *run, const json_object *test,
                     bool *has_statistics)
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
        *has_statistics |= is_statistic(lh_entry_k(member));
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
    bool has_statistics = false;
    for (size_t i = 0; i < lnt_tree_length(tests) && !reading->error; i++)
        add_test(reading, &run, lnt_tree_item(tests, i), &has_statistics);
    if (has_statistics)
        lnt_reading_note(reading, "the compiler's statistics, PASS.Counter, are left out");
    lnt_suite_run_submit(reading, &run);
}

const LntReader lnt_reader_lit = {"lit", LNT_FORM_TREE, recognises, read_file};
