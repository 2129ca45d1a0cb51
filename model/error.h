/* Errors for the user: lower case, no final stop, the user's own text in quotes. Advice follows
 * LNT_HINT. Only cli prints them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define LNT_ERROR (lnt_error_quark())
#define LNT_HINT "\nhint: "

typedef enum {
    LNT_ERROR_FAILED,
} LntErrorCode;

GQuark lnt_error_quark(void);

/* Sets `error` and is false, for `return lnt_fail(error, "no run at '%s'", revision);`. */
#define lnt_fail(error, ...) (g_set_error((error), LNT_ERROR, LNT_ERROR_FAILED, __VA_ARGS__), false)

/* Sets `error` and is NULL, for functions that return a pointer. */
#define lnt_fail_null(error, ...) ((void)lnt_fail(error, __VA_ARGS__), NULL)
