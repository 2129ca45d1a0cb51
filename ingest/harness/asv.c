/* A result file of airspeed velocity: one commit, on one machine, in one environment. */
#include <math.h>
#include <string.h>

#include "ingest/date.h"
#include "ingest/readers.h"
#include "ingest/tree.h"

/* `result` and `samples` have an item for each combination of the lists in `params`. */
typedef struct {
    json_object *result, *params, *samples;
} Benchmark;

static json_object *column(json_object *entry, json_object *columns, const char *name)
{
    for (size_t i = 0; i < lnt_tree_length(columns); i++) {
        if (g_strcmp0(lnt_tree_text(lnt_tree_item(columns, i)), name) == 0)
            return lnt_tree_item(entry, i);
    }
    return NULL;
}

/* Since asv 0.5 an entry is a list of columns. Before, it was an object or a bare result. */
static Benchmark unpack(json_object *entry, json_object *columns)
{
    if (columns)
        return (Benchmark){column(entry, columns, "result"), column(entry, columns, "params"),
                           column(entry, columns, "samples")};
    if (json_object_is_type(entry, json_type_object))
        return (Benchmark){lnt_tree_get(entry, "result"), lnt_tree_get(entry, "params"),
                           lnt_tree_get(entry, "samples")};
    return (Benchmark){.result = entry};
}

/* The file has no units, but a benchmark's kind is the start of its function's name. */
static LntQuantity quantity_of(const char *name)
{
    const char *function = strrchr(name, '.') ? strrchr(name, '.') + 1 : name;
    if (g_ascii_strncasecmp(function, "track", strlen("track")) == 0)
        return (LntQuantity){.metric = "value"};
    if (g_ascii_strncasecmp(function, "mem", strlen("mem")) == 0 ||
        g_ascii_strncasecmp(function, "peakmem", strlen("peakmem")) == 0)
        return (LntQuantity){.metric = "mem_bytes", .unit = LNT_UNIT_BYTES};
    return (LntQuantity){.metric = LNT_DEFAULT_METRIC, .unit = LNT_UNIT_SECONDS};
}

/* As asv shows it: name(1, 'a'). The last parameter varies fastest. */
static char *combination_name(const char *name, json_object *params, size_t index)
{
    GString *text = g_string_new(NULL);
    for (size_t i = lnt_tree_length(params); i-- > 0;) {
        json_object *values = lnt_tree_item(params, i);
        size_t count = MAX(lnt_tree_length(values), 1);
        const char *value = lnt_tree_text(lnt_tree_item(values, index % count));
        g_string_prepend(text, text->len ? ", " : ")");
        g_string_prepend(text, value ? value : "");
        index /= count;
    }
    g_string_prepend(text, text->len ? "(" : "");
    return g_string_free(g_string_prepend(text, name), FALSE);
}

static void add_benchmark(LntReading *reading, LntSubmission *submission, const char *name,
                          Benchmark benchmark)
{
    /* Far more than can be run, and few enough to list as failures. */
    const size_t most_combinations = 100000;
    size_t count = 1;
    for (size_t i = 0; i < lnt_tree_length(benchmark.params) && count <= most_combinations; i++)
        count *= lnt_tree_length(lnt_tree_item(benchmark.params, i));
    if (count > most_combinations)
        lnt_reading_fail(reading, "'%s' has more than the limit of %zu combinations of parameters",
                         name, most_combinations);
    else if (benchmark.result && lnt_tree_length(benchmark.result) != count)
        lnt_reading_fail(reading, "'%s' has %zu results for %zu combinations of parameters", name,
                         lnt_tree_length(benchmark.result), count);
    LntQuantity quantity = quantity_of(name);
    for (size_t i = 0; i < count && !reading->error; i++) {
        g_autofree char *test = combination_name(name, benchmark.params, i);
        json_object *result = lnt_tree_item(benchmark.result, i),
                    *samples = lnt_tree_item(benchmark.samples, i);
        bool skipped =
            json_object_is_type(result, json_type_double) && isnan(lnt_tree_number(result));
        lnt_submission_test(submission, test,
                            !result   ? LNT_STATUS_FAIL
                            : skipped ? LNT_STATUS_SKIPPED
                                      : LNT_STATUS_PASS,
                            NULL, NULL);
        lnt_tree_samples(reading, submission, test, &quantity,
                         lnt_tree_length(samples) ? samples : result);
    }
}

static bool recognises(const LntReading *reading)
{
    return lnt_tree_get(reading->tree, "commit_hash") &&
           json_object_is_type(lnt_tree_get(reading->tree, "results"), json_type_object);
}

static void read_file(LntReading *reading)
{
    const json_object *tree = reading->tree;
    g_autoptr(LntSubmission) submission =
        lnt_submission_new(reading, lnt_tree_get_text(lnt_tree_get(tree, "params"), "machine"),
                           lnt_tree_get_text(tree, "env_name"));
    if (!submission)
        return;
    LNT_FOR_MEMBERS (member, lnt_tree_get(tree, "results"))
        add_benchmark(reading, submission, lh_entry_k(member),
                      unpack(lh_entry_v(member), lnt_tree_get(tree, "result_columns")));
    lnt_submission_finish(submission, lnt_tree_get_text(tree, "commit_hash"),
                          lnt_date_from_seconds(lnt_tree_get_number(tree, "date") / 1000));
}

const LntReader lnt_reader_asv = {"asv", LNT_FORM_TREE, recognises, read_file};
