#include "ingest/harness/go_names.h"

#include "ingest/readers.h"

struct LntGoNames {
    LntInput *input;
    GHashTable *given; /* a test as Go calls it -> its name in the history */
    GHashTable *uses;  /* a name of the action's -> how many of Go's tests have come to it */
};

const char *lnt_go_metric(const char *unit)
{
    static const char *const metrics[][2] = {
        {"ns/op", LNT_DEFAULT_METRIC}, {"sec/op", LNT_DEFAULT_METRIC}, {"MB/s", "throughput"},
        {"B/op", "allocated_bytes"},   {"allocs/op", "allocations"},   {NULL}};
    return lnt_word_translate(unit, metrics, unit);
}

const char *lnt_go_processors(const char *name)
{
    const char *dash = strrchr(name, '-');
    return dash && dash[1] && !dash[1 + strspn(dash + 1, G_CSET_DIGITS)] ? dash : "";
}

LntGoNames *lnt_go_names_new(LntInput *input)
{
    LntGoNames *names = g_new(LntGoNames, 1);
    *names = (LntGoNames){.input = input,
                          .given = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                          .uses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return names;
}

void lnt_go_names_free(LntGoNames *names)
{
    if (!names)
        return;
    g_hash_table_unref(names->given);
    g_hash_table_unref(names->uses);
    g_free(names);
}

static bool is_known(const LntGoNames *names, const char *test)
{
    return lnt_series_is_known(names->input, test, LNT_DEFAULT_METRIC);
}

/* Several tests can have one name in the action's history, as with `-cpu 1,4`. Its reader calls the
 * later ones NAME#2 and so on. Returns the next of these, or NULL if the history lacks it. */
static char *take_next(LntGoNames *names, const char *name)
{
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(names->uses, name)) + 1;
    g_hash_table_insert(names->uses, g_strdup(name), GUINT_TO_POINTER(number));
    g_autofree char *next = number == 1 ? g_strdup(name) : g_strdup_printf("%s#%u", name, number);
    return is_known(names, next) ? g_steal_pointer(&next) : NULL;
}

/* NULL if the history has the test under none of the action's names. */
static char *name_of_action(LntGoNames *names, const char *test)
{
    const char *dot = strstr(test, ".Benchmark");
    if (!dot)
        return NULL;
    const char *name = dot + 1;
    g_autofree char *plain = g_strndup(name, strlen(name) - strlen(lnt_go_processors(name)));
    g_autofree char *with_package = g_strdup_printf("%s (%.*s)", plain, (int)(dot - test), test);
    return take_next(names, is_known(names, with_package) ? with_package : plain);
}

const char *lnt_go_names_find(LntGoNames *names, const char *test)
{
    char *name = g_hash_table_lookup(names->given, test);
    if (name)
        return name;
    name = is_known(names, test) ? NULL : name_of_action(names, test);
    name = name ? name : g_strdup(test);
    g_hash_table_insert(names->given, g_strdup(test), name);
    return name;
}
