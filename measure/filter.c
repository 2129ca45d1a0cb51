#include "measure/filter.h"

#include <string.h>

/* The same in Python's expressions and in POSIX's extended ones. */
static void add_alternative(GString *choice, const char *name)
{
    if (choice->len > 0)
        g_string_append_c(choice, '|');
    for (; *name; name++) {
        if (strchr("\\.[()*+?{|^$", *name))
            g_string_append_c(choice, '\\');
        g_string_append_c(choice, *name);
    }
}

/* lit searches "SUITE :: PATH.test". */
static char *lit_filter(const GArray *plan)
{
    g_autoptr(GString) choice = g_string_new(NULL);
    g_autoptr(GHashTable) stems = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool all = true;
    for (guint i = 0; i < plan->len; i++) {
        const LntPlanned *planned = &g_array_index(plan, LntPlanned, i);
        all &= planned->reason != LNT_REASON_UNCHANGED;
        g_autofree char *stem = lnt_layout_stem(planned->program->test);
        if (planned->reason != LNT_REASON_UNCHANGED && g_hash_table_add(stems, g_strdup(stem)))
            add_alternative(choice, stem);
    }
    return all ? g_strdup(".") : g_strdup_printf(" :: (%s)(\\.test)?$", choice->str);
}

/* It names what to leave out, since a rebuilt program may hold benchmarks that are new. */
static char *google_benchmark_filter(const GArray *plan)
{
    g_autoptr(GString) choice = g_string_new(NULL);
    for (guint i = 0; i < plan->len; i++) {
        const LntPlanned *planned = &g_array_index(plan, LntPlanned, i);
        if (planned->reason == LNT_REASON_UNCHANGED)
            add_alternative(choice, planned->program->test);
    }
    return choice->len == 0 ? g_strdup(".") : g_strdup_printf("-^(%s)$", choice->str);
}

char *lnt_plan_filter(const GArray *plan, const char *harness, GError **error)
{
    if (g_ascii_strcasecmp(harness, "lit") == 0)
        return lit_filter(plan);
    if (g_ascii_strcasecmp(harness, "google-benchmark") == 0)
        return google_benchmark_filter(plan);
    return lnt_fail_null(
        error, "there is no filter for '%s'" LNT_HINT "give lit or google-benchmark", harness);
}
