/* Errors for the user: lower case, no final stop, the user's own text in quotes. Advice follows
 * LNT_HINT. Only cli prints them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define LNT_ERROR (g_quark_from_static_string("lnt-error"))
#define LNT_HINT "\nhint: "

/* Sets `error` and is false, for `return lnt_fail(error, "no run at '%s'", revision);`. */
#define lnt_fail(error, ...) (g_set_error((error), LNT_ERROR, 0, __VA_ARGS__), false)

/* Sets `error` and is NULL, for functions that return a pointer. */
#define lnt_fail_null(error, ...) ((void)lnt_fail(error, __VA_ARGS__), NULL)

/* Sets `kept`, unless it holds an error already, and returns false. */
bool lnt_fail_first(GError **kept, const char *format, ...) G_GNUC_PRINTF(2, 3);
