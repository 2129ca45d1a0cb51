/* The results that lit writes for LLVM's test suite. Tests and metrics get LNT's names, so that
 * they continue a history that came from LNT. */
#include "ingest/lnt/run.h"

/* lit's keys and our names for them. Only the sizes of the sections with a program's own code and
 * data are kept, in ELF and in Mach-O. The two dozen others are the linker's tables, which would
 * all move with one change; `size` includes them. */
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
    {NULL},
};

/* One of the compiler's own counters, PASS.Counter. There are hundreds for each test, and more is
 * neither better nor worse. */
static bool is_statistic(const char *key)
{
    const char *dot = strchr(key, '.');
    return dot && g_ascii_isupper(dot[1]) && !g_str_has_prefix(key, "size.");
}

/* Our name for one of lit's metrics, or NULL if it is left out. */
static const char *metric_name(const char *key, const LntTree *value)
{
    const char *renamed = lnt_word_translate(key, RENAMED, NULL);
    if (renamed)
        return renamed;
    if (g_str_has_prefix(key, "size.") || is_statistic(key) || strcmp(key, "MicroBenchmarks") == 0)
        return NULL;
    double number = lnt_tree_number(value);
    bool unmeasured = number == 0 && g_str_has_suffix(key, "maxrss");
    bool is_time = g_str_has_suffix(key, "_time"); /* kept even if text, to report the error */
    return (isnan(number) && !is_time) || unmeasured ? NULL : key;
}

static bool add_test(LntInput *input, LntSuiteRun *run, const LntTree *entry, bool *has_statistics)
{
    const char *full_name = lnt_tree_get_text(entry, "name"),
               *code = lnt_tree_get_text(entry, "code");
    if (!full_name || !code)
        return lnt_input_fail(input, "an entry of 'tests' lacks its 'name' or its 'code'");
    /* lit did not get to it, as after --max-time or an interrupt. So it is missing. */
    if (lnt_word_find(code, "skipped"))
        return true;
    const char *after_suite = strstr(full_name, " :: ");
    g_autofree char *name = g_strdup(after_suite ? after_suite + strlen(" :: ") : full_name);
    if (g_str_has_suffix(name, ".test"))
        *strrchr(name, '.') = '\0';

    LntSuiteTest *test = lnt_suite_run_test(run, name);
    if (lnt_word_find(code, "fail unresolved noexe timeout"))
        lnt_suite_test_append(run, test, "execution_status", lnt_tree_new_string(run->pool, "1"));
    else if (lnt_word_find(code, "nochange unsupported excluded"))
        test->skipped = true;
    else if (!lnt_word_find(code, "pass xfail xpass flakypass fixed"))
        return lnt_input_fail(input, "test '%s' has the unknown code '%s'", name, code);
    LNT_FOR_MEMBERS (member, lnt_tree_get(entry, "metrics")) {
        const char *metric = metric_name(member->key, member->value);
        *has_statistics |= is_statistic(member->key);
        if (metric)
            lnt_suite_test_append(run, test, metric, member->value);
    }
    return true;
}

static bool is_lit_results(const LntTree *tree)
{
    return lnt_tree_has_list(tree, "tests") &&
           (lnt_tree_get(tree, "__version__") ||
            lnt_tree_get(lnt_tree_item(lnt_tree_get(tree, "tests"), 0), "code"));
}

static void read_file(LntInput *input)
{
    const LntTree *tests = lnt_tree_get(input->tree, "tests");
    g_auto(LntSuiteRun) run = lnt_suite_run_new(input);
    run.wall_seconds = lnt_tree_get_number(input->tree, "elapsed");
    bool has_statistics = false;
    for (size_t i = 0; i < lnt_tree_length(tests) && !input->error; i++)
        add_test(input, &run, lnt_tree_item(tests, i), &has_statistics);
    if (has_statistics)
        lnt_input_note(input, "the compiler's statistics, PASS.Counter, are left out");
    lnt_suite_run_submit(&run);
}

const LntReader lnt_reader_lit = {"lit", read_file, .matches_tree = is_lit_results};
