/* Short ways to make and to walk GLib's arrays. */
#pragma once

#include <glib.h>

/* An empty GArray whose elements are of this type. */
#define lnt_array_new(Type) g_array_new(FALSE, FALSE, sizeof(Type))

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
