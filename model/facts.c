#include "model/facts.h"

#include <string.h>

#include "model/array.h"

void lnt_facts_set(GHashTable **table, const char *key, const char *value)
{
    if (!*table)
        *table = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_hash_table_insert(*table, g_strdup(key), g_strdup(value));
}

const char *lnt_facts_get(GHashTable *table, const char *key)
{
    return table ? g_hash_table_lookup(table, key) : NULL;
}

static gboolean is_lacking(gpointer key, gpointer value, gpointer table)
{
    return g_strcmp0(value, g_hash_table_lookup(table, key)) != 0;
}

bool lnt_facts_equal(GHashTable *a, GHashTable *b)
{
    return a == b || (a && b && g_hash_table_size(a) == g_hash_table_size(b) &&
                      !g_hash_table_find(a, is_lacking, b));
}

LntFacts lnt_facts_ref(LntFacts facts)
{
    return (LntFacts){.setup = facts.setup ? g_hash_table_ref(facts.setup) : NULL,
                      .versions = facts.versions ? g_hash_table_ref(facts.versions) : NULL};
}

void lnt_facts_clear(LntFacts *facts)
{
    g_clear_pointer(&facts->setup, g_hash_table_unref);
    g_clear_pointer(&facts->versions, g_hash_table_unref);
}

static bool has_all_lines(const char *text, const char *wanted)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_auto(GStrv) wanted_lines = g_strsplit(wanted, "\n", -1);
    for (char **line = wanted_lines; *line; line++) {
        if (!g_strv_contains((const char *const *)lines, *line))
            return false;
    }
    return true;
}

static void replace_value(gpointer key, gpointer value, gpointer table)
{
    lnt_facts_set(table, key, value);
}

static void add_value(gpointer key, gpointer value, gpointer table)
{
    enum { LONGEST_LIST = 4096 }; /* of values; it bounds the cost of a run with many batches */
    const char *known = lnt_facts_get(*(GHashTable **)table, key);
    if (known && strlen(known) > LONGEST_LIST)
        return;
    g_autofree char *both = known ? g_strconcat(known, "\n", value, NULL) : NULL;
    if (!known || !has_all_lines(known, value))
        lnt_facts_set(table, key, known ? both : value);
}

/* A table may be shared, so it is copied before it is first changed. Returns whether it has been.
 */
static bool merge(GHashTable **table, bool is_copy, GHashTable *later, GHFunc add)
{
    if (!later || later == *table)
        return is_copy;
    if (!*table) {
        *table = g_hash_table_ref(later);
        return false;
    }
    g_autoptr(GHashTable) shared = is_copy ? NULL : g_steal_pointer(table);
    if (shared)
        g_hash_table_foreach(shared, replace_value, table);
    g_hash_table_foreach(later, add, table);
    return true;
}

void lnt_facts_add(LntFacts *facts, LntFacts later)
{
    merge(&facts->setup, false, later.setup, add_value);
    facts->has_own_versions =
        merge(&facts->versions, facts->has_own_versions, later.versions, replace_value);
}

static const char *keep_as_list(GStringChunk *text, const char *lines)
{
    g_autoptr(GString) list = g_string_new(lines);
    g_string_replace(list, "\n", ", ", 0);
    return g_string_chunk_insert(text, list->str);
}

static void compare_tables(GHashTable *before, GHashTable *after, bool of_tests,
                           GArray *differences, GStringChunk *text)
{
    if (!before || !after || before == after)
        return;
    g_autoptr(GList) keys = g_list_sort(g_hash_table_get_keys(before), (GCompareFunc)strcmp);
    for (const GList *key = keys; key; key = key->next) {
        const char *old = lnt_facts_get(before, key->data), *new = lnt_facts_get(after, key->data);
        if (!new || (!of_tests && g_str_equal(key->data, LNT_SETUP_BRANCH)) ||
            has_all_lines(old, new) || has_all_lines(new, old))
            continue;
        const char *name = g_string_chunk_insert(text, key->data);
        LntDifference difference = {of_tests ? name : NULL, of_tests ? "the version" : name,
                                    keep_as_list(text, old), keep_as_list(text, new)};
        g_array_append_val(differences, difference);
    }
}

void lnt_facts_compare(LntFacts before, LntFacts after, GArray *differences, GStringChunk *text)
{
    compare_tables(before.setup, after.setup, false, differences, text);
    compare_tables(before.versions, after.versions, true, differences, text);
}
