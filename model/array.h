/* Short ways to make, sort and walk GLib's arrays. */
#pragma once

#include <glib.h>

/* An empty GArray whose elements are of this type. */
#define lnt_array_new(Type) g_array_new(FALSE, FALSE, sizeof(Type))

/* The same, with a function that frees what an element owns. */
#define lnt_array_new_full(Type, clear) lnt_array_with_clear_func(lnt_array_new(Type), clear)

static inline GArray *lnt_array_with_clear_func(GArray *array, GDestroyNotify clear)
{
    g_array_set_clear_func(array, clear);
    return array;
}

/* The GArray that a table has under `key`. If it has none, an empty one of this type is added. */
#define lnt_array_in(table, key, Type) lnt_array_in_sized(table, key, sizeof(Type))

static inline GArray *lnt_array_in_sized(GHashTable *table, gconstpointer key, guint element_size)
{
    if (!g_hash_table_contains(table, key))
        g_hash_table_insert(table, (gpointer)key, g_array_new(FALSE, FALSE, element_size));
    return g_hash_table_lookup(table, key);
}

/* -1, 0 or 1 as the number `a` is below, equal to or above `b`. Each is evaluated twice. */
#define LNT_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static inline int lnt_compare_ints(gconstpointer a, gconstpointer b)
{
    return LNT_COMPARE(*(const int *)a, *(const int *)b);
}

/* Runs the statement that follows with `item` pointing to each element of a GArray. */
#define LNT_FOR_EACH(Type, item, array)                                                            \
    LNT_FOR_INDEX(Type, item, array, &g_array_index(array, Type, item##_index))

/* The same with `item` being each element of a GPtrArray. */
#define LNT_FOR_EACH_POINTER(Type, item, array)                                                    \
    LNT_FOR_INDEX(Type, item, array, (array)->pdata[item##_index])

/* The outer loop counts, so the array may grow meanwhile. The inner one declares `item` and runs
 * once. A `break` leaves it with `busy` set, which ends the outer loop too. */
#define LNT_FOR_INDEX(Type, item, array, element)                                                  \
    for (guint item##_index = 0, item##_busy = 0; !item##_busy && item##_index < (array)->len;     \
         item##_index++)                                                                           \
        for (Type *item = (item##_busy = 1, element); item##_busy; item##_busy = 0)
