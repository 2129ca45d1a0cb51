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

typedef struct {
    LntInput *input;
    LntSuiteRun *run;
    GHashTable *full_names; /* a test -> what lit calls the first of that name, with its suite */
    bool has_statistics;
} Lit;

/* The name without the suite, unless that is taken by a test of another suite. */
static const char *test_name(const Lit *lit, const char *full_name)
{
    const char *after_suite = strstr(full_name, " :: ");
    size_t start = after_suite ? (size_t)(after_suite - full_name) + strlen(" :: ") : 0;
    char *name = (char *)lnt_tree_pool_copy(lit->run->pool, full_name, strlen(full_name));
    if (g_str_has_suffix(name + start, ".test"))
        *strrchr(name, '.') = '\0';
    const char *first = g_hash_table_lookup(lit->full_names, name + start);
    if (!first)
        g_hash_table_insert(lit->full_names, name + start, (char *)full_name);
    return first && strcmp(first, full_name) != 0 ? name : name + start;
}

/* LNT keeps what linking a test took as a test of its own, NAME-link. Where a history has that, the
 * figure goes there. Returns whether it did. A NULL value marks that test as skipped. */
static bool continue_link_test(const Lit *lit, const char *name, const char *key,
                               const LntTree *value)
{
    static const char *const metrics[][2] = {
        {"link_time", "compile_time"}, {"link_mem_bytes", "mem_bytes"}, {NULL}};
    const char *metric = lnt_word_translate(key, metrics, NULL);
    g_autofree char *link_name = metric ? g_strconcat(name, "-link", NULL) : NULL;
    if (!metric || !lnt_series_is_known(lit->input, link_name, metric))
        return false;
    LntReportedTest *test = lnt_suite_run_test(lit->run, link_name);
    if (value)
        lnt_suite_test_append(lit->run, test, metric, value);
    test->skipped = !value;
    return true;
}

static void add_metrics(Lit *lit, const char *name, const LntTree *metrics)
{
    LNT_FOR_MEMBERS (member, metrics) {
        const char *metric = metric_name(member->key, member->value);
        lit->has_statistics |= is_statistic(member->key);
        if (metric && !continue_link_test(lit, name, member->key, member->value))
            lnt_suite_test_append(lit->run, lnt_suite_run_test(lit->run, name), metric,
                                  member->value);
    }
}

static void add_test(Lit *lit, const LntTree *entry)
{
    LntSuiteRun *run = lit->run;
    const char *full_name = lnt_tree_get_text(entry, "name"),
               *code = lnt_tree_get_text(entry, "code");
    if (!full_name || !code) {
        lnt_input_fail(lit->input, "an entry of 'tests' lacks its 'name' or its 'code'");
        return;
    }
    const char *name = test_name(lit, full_name);
    const LntTree *metrics = lnt_tree_get(entry, "metrics"),
                  *elapsed = lnt_tree_get(entry, "elapsed");
    if (lnt_word_find(code, "fail unresolved noexe timeout")) {
        lnt_suite_test_append(run, lnt_suite_run_test(run, name), "execution_status",
                              lnt_tree_new_string(run->pool, "1"));
    } else if (lnt_word_find(code, "nochange unsupported excluded")) {
        lnt_suite_run_test(run, name)->skipped = true;
        continue_link_test(lit, name, "link_time", NULL);
    } else if (lnt_word_find(code, "pass xfail xpass flakypass fixed")) {
        LntReportedTest *test = lnt_suite_run_test(run, name);
        /* Outside of LLVM's test suite, lit only times the whole test. */
        if (!lnt_tree_first(metrics) && lnt_tree_number(elapsed) > 0)
            lnt_suite_test_append(run, test, LNT_DEFAULT_METRIC, elapsed);
    } else {
        /* A test that lit did not get to, as after --max-time or an interrupt, is missing. */
        if (!lnt_word_find(code, "skipped"))
            lnt_input_note(lit->input, "test '%s' has the unknown code '%s', and is left out", name,
                           code);
        return;
    }
    add_metrics(lit, name, metrics);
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
    g_autoptr(GHashTable) full_names = g_hash_table_new(g_str_hash, g_str_equal);
    Lit lit = {input, &run, full_names, false};
    for (size_t i = 0; i < lnt_tree_length(tests) && !input->error; i++)
        add_test(&lit, lnt_tree_item(tests, i));
    if (lit.has_statistics)
        lnt_input_note(input, "the compiler's statistics, PASS.Counter, are left out");
    lnt_suite_run_submit(&run);
}

const LntReader lnt_reader_lit = {"lit", read_file, .matches_tree = is_lit_results};
