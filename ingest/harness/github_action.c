/* The files of github-action-benchmark: the history that it keeps in data.js or in a JSON file, and
 * the list of results that its "custom" tools take. Each suite of a history is a machine. */
#include "ingest/harness/go_names.h"
#include "ingest/readers.h"

#define SCRIPT_PREFIX "window.BENCHMARK_DATA"

/* The results of one run of the action. */
typedef struct {
    LntInput *input;
    LntSubmission *submission;
    const char *suite;         /* if not NULL, it goes before each test's name */
    const char *tool;          /* "" if the file does not say */
    GHashTable *uses;          /* metric -> name -> how many different benchmarks have had both */
    const LntTree *previous;   /* the last result that was added */
    const char *previous_name; /* that of its benchmark */
} Run;

/* One number of a result. */
typedef struct {
    const char *name, *unit;
    const LntTree *value;
    bool is_repetition; /* it belongs to the benchmark that had this name last */
} Figure;

static bool is_go(const Run *run)
{
    return g_str_equal(run->tool, "go");
}

/* The file has only units. Naming the metric after the base unit keeps a time apart from a size of
 * the same name, and joins a benchmark's results in "ms" and in "us". Where the harness's own
 * reader has another name, that is taken, so that its output can continue the history. */
static const char *metric_name(const Run *run, const char *unit)
{
    static const char *const of_base[][2] = {
        {LNT_UNIT_SECONDS, LNT_DEFAULT_METRIC}, {LNT_UNIT_BYTES, "bytes"}, {NULL}};
    const char *base = lnt_unit_of(g_intern_string(unit)).base;
    if (!base || !*base)
        return "value";
    if (is_go(run) || g_str_equal(unit, "B/op") || g_str_equal(unit, "allocs/op"))
        return lnt_go_metric(unit);
    if (g_str_equal(run->tool, "googlecpp") && g_str_equal(base, LNT_UNIT_SECONDS))
        return "real_time";
    return lnt_word_translate(base, of_base, base);
}

static LntInputMetric metric_of(const Run *run, const char *unit)
{
    return (LntInputMetric){
        .name = metric_name(run, unit),
        .unit = unit,
        .better = g_str_equal(run->tool, "customBiggerIsBetter")    ? LNT_BETTER_HIGHER
                  : g_str_equal(run->tool, "customSmallerIsBetter") ? LNT_BETTER_LOWER
                                                                    : LNT_BETTER_UNKNOWN};
}

/* One name in several units is one test, but twice in the same unit it is two. Go's figures for
 * one benchmark follow each other, so there the unit plays no part. */
static const char *test_of(const Run *run, const Figure *figure, const char *metric)
{
    GHashTable *uses = g_hash_table_lookup(run->uses, metric);
    if (!uses) {
        uses = g_hash_table_new(g_str_hash, g_str_equal);
        g_hash_table_insert(run->uses, (gpointer)metric, uses);
    }
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(uses, figure->name));
    number += number == 0 || !figure->is_repetition;
    g_hash_table_insert(uses, (gpointer)figure->name, GUINT_TO_POINTER(number));
    if (number == 1)
        return figure->name;
    g_autofree char *key = g_strdup_printf("%u", number);
    lnt_submission_distinct(run->submission, figure->name, "1");
    return lnt_submission_distinct(run->submission, figure->name, key);
}

static void add_figure(const Run *run, Figure figure)
{
    if (run->input->error)
        return;
    LntInputMetric metric = metric_of(run, figure.unit);
    const char *test = test_of(run, &figure, is_go(run) ? "" : metric.name);
    g_autofree char *in_suite = run->suite ? g_strconcat(run->suite, "/", test, NULL) : NULL;
    lnt_submission_test(run->submission, in_suite ? in_suite : test, LNT_STATUS_PASS, NULL, NULL);
    lnt_submission_samples(run->submission, &metric, figure.value);
}

static const char *text_or_empty(const LntTree *object, const char *key)
{
    const char *text = lnt_tree_get_text(object, key);
    return text ? text : "";
}

/* The action moves the "-8" of a Go benchmark's name to the second line of `extra`. */
static const char *go_processors(const LntTree *result)
{
    return strchr(text_or_empty(result, "extra"), '\n');
}

/* `go test -count` and Google Benchmark's repetitions give one name several times in a row. */
static bool repeats_previous(const Run *run, const char *name, const LntTree *result)
{
    return g_strcmp0(run->previous_name, name) == 0 &&
           (g_str_equal(run->tool, "googlecpp") ||
            (is_go(run) && g_strcmp0(go_processors(run->previous), go_processors(result)) == 0));
}

/* Some versions of the action call each figure of a Go benchmark "NAME - UNIT". */
static const char *without_unit(const Run *run, const char *name, const char *unit)
{
    const char *dash = is_go(run) ? g_strrstr(name, " - ") : NULL;
    return dash && g_str_equal(dash + strlen(" - "), unit)
               ? lnt_tree_pool_copy(run->input->pool, name, (size_t)(dash - name))
               : name;
}

/* Others take all of the line after the first figure for its unit: "ns/op 16 B/op 1 allocs/op". */
static void add_go_line(const Run *run, Figure figure)
{
    LntTreePool *pool = run->input->pool;
    g_autoptr(GPtrArray) words =
        lnt_line_words((char *)lnt_tree_pool_copy(pool, figure.unit, strlen(figure.unit)));
    for (guint i = 0; i < words->len; i += 2) {
        figure.unit = words->pdata[i];
        figure.value = i ? lnt_tree_new_string(pool, words->pdata[i - 1]) : figure.value;
        add_figure(run, figure);
        figure.is_repetition = true;
    }
}

/* Google Benchmark's mean and median serve only where its repetitions are left out. */
static bool is_aggregate(const Run *run, const char *name)
{
    const char *suffix = strrchr(name, '_'), *previous = run->previous_name;
    if (!suffix || !g_str_equal(run->tool, "googlecpp"))
        return false;
    return lnt_word_find(suffix, "_stddev _cv _bigo _rms") ||
           (lnt_word_find(suffix, "_mean _median") && previous &&
            g_str_has_prefix(name, previous) && name + strlen(previous) == suffix);
}

static void add_result(Run *run, const LntTree *result)
{
    const char *written = lnt_tree_get_text(result, "name"), *unit = text_or_empty(result, "unit");
    if (!written) {
        lnt_input_fail(run->input, "a result has no 'name'");
        return;
    }
    const char *name = without_unit(run, written, unit);
    Figure figure = {name, unit, lnt_tree_get(result, "value"),
                     repeats_previous(run, name, result)};
    /* The newest versions write a Go benchmark in both ways: the whole line, then each figure. */
    bool is_in_previous = name != written && figure.is_repetition &&
                          strpbrk(text_or_empty(run->previous, "unit"), " \t");
    if (is_in_previous || is_aggregate(run, name))
        return;
    if (is_go(run) && strpbrk(unit, " \t"))
        add_go_line(run, figure);
    else
        add_figure(run, figure);
    run->previous = result;
    run->previous_name = name;
}

static void add_results(Run run, const LntTree *results)
{
    g_autoptr(GHashTable) uses =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_hash_table_unref);
    run.uses = uses;
    for (size_t i = 0; i < lnt_tree_length(results) && !run.input->error; i++)
        add_result(&run, lnt_tree_item(results, i));
}

static void read_entry(LntInput *input, const char *suite, bool has_others, const LntTree *entry)
{
    const LntTree *commit = lnt_tree_get(entry, "commit");
    if (!lnt_tree_has_list(entry, "benches"))
        lnt_input_fail(input, "an entry of suite '%s' has no list 'benches'", suite);
    /* Pull requests must not become steps in the main line. They are a machine of their own or,
     * where the user names the machine, branches. */
    static LntPattern pull_request = {"/(pull/\\d+)/commits/", NULL};
    g_auto(GStrv) request = lnt_pattern_match(&pull_request, text_or_empty(commit, "url"));
    g_autoptr(LntSubmission) submission =
        lnt_submission_new(input, suite, request ? "pull-requests" : NULL);
    if (!submission)
        return;
    if (input->call->options->machine)
        lnt_submission_setup(submission, LNT_SETUP_BRANCH, request ? request[1] : "main");
    bool shares_machine = has_others && input->call->options->machine;
    add_results((Run){.input = input,
                      .submission = submission,
                      .suite = shares_machine ? suite : NULL,
                      .tool = text_or_empty(entry, "tool")},
                lnt_tree_get(entry, "benches"));
    lnt_submission_finish(submission, lnt_tree_get_text(commit, "id"),
                          lnt_date_from_seconds(lnt_tree_get_number(entry, "date") / 1000));
}

static void read_history(LntInput *input, const LntTree *history)
{
    const LntTree *suites = lnt_tree_get(history, "entries");
    if (lnt_tree_type(suites) != LNT_TREE_OBJECT)
        lnt_input_fail(input, "there is no object 'entries'");
    LNT_FOR_MEMBERS (suite, suites) {
        bool has_others = lnt_tree_first(suites) + 1 != lnt_tree_end(suites);
        for (size_t i = 0; i < lnt_tree_length(suite->value) && !input->error; i++)
            read_entry(input, suite->key, has_others, lnt_tree_item(suite->value, i));
    }
}

static bool is_script(const char *head)
{
    return g_str_has_prefix(head + strspn(head, LNT_SPACES), SCRIPT_PREFIX);
}

static const LntTree *parse_script(LntInput *input)
{
    const GString *text = lnt_input_text(input, LNT_MAX_DOCUMENT_MIB);
    if (!text)
        return NULL;
    const char *sign = is_script(text->str) ? strchr(text->str, '=') : NULL, *rest = NULL;
    if (!sign)
        return lnt_fail_null(&input->error, "it does not begin with '" SCRIPT_PREFIX " ='");
    const LntTree *tree =
        lnt_json_parse(input->pool, sign + 1, strlen(sign + 1), &rest, &input->error);
    if (tree && rest[strspn(rest, ";" LNT_SPACES)])
        return lnt_fail_null(&input->error, "more text follows the JSON");
    return tree;
}

static bool is_list_of_results(const LntTree *tree)
{
    const LntTree *first = lnt_tree_type(tree) == LNT_TREE_LIST ? lnt_tree_item(tree, 0) : NULL;
    return lnt_tree_get_text(first, "name") && lnt_tree_get_text(first, "unit") &&
           (lnt_tree_get_text(first, "value") ||
            lnt_tree_get_text(lnt_tree_item(tree, lnt_tree_length(tree) - 1), "value"));
}

static bool is_action_json(const LntTree *tree)
{
    return is_list_of_results(tree) ||
           (lnt_tree_get(tree, "lastUpdate") &&
            lnt_tree_type(lnt_tree_get(tree, "entries")) == LNT_TREE_OBJECT);
}

static void read_file(LntInput *input)
{
    if (!is_list_of_results(input->tree)) {
        read_history(input, input->tree ? input->tree : parse_script(input));
        return;
    }
    g_autoptr(LntSubmission) submission = lnt_submission_new(input, NULL, NULL);
    if (!submission)
        return;
    add_results((Run){.input = input, .submission = submission, .tool = ""}, input->tree);
    lnt_submission_finish(submission, NULL, LNT_NO_TIME);
}

const LntReader lnt_reader_github_action = {
    "github-action", read_file, .matches_tree = is_action_json, .matches_head = is_script};
