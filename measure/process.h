/* Runs a user's command, with no shell and no input, and never waits for it for ever. */
#pragma once

#include "model/error.h"

#define LNT_MEASURE_ERROR (lnt_measure_error_quark())
GQuark lnt_measure_error_quark(void);

typedef enum {
    LNT_MEASURE_FAILED,       /* it crashed, hung, or printed no result */
    LNT_MEASURE_SKIPPED,      /* it exited with 125: "this cannot be tested", as to git bisect */
    LNT_MEASURE_OTHER_METRIC, /* it measures something else */
    LNT_MEASURE_OUT_OF_TIME,  /* the budget is spent */
    LNT_MEASURE_INTERRUPTED,  /* we got Ctrl-C, SIGTERM or SIGHUP */
} LntMeasureCode;

#define lnt_measure_fail(error, code, ...)                                                         \
    (g_set_error((error), LNT_MEASURE_ERROR, (code), __VA_ARGS__), false)

/* Whether an error ends all measuring, and not only that of one test. */
bool lnt_measure_must_stop(const GError *error);

/* Appends standard output to `output`, or discards it if that is NULL, and sets `seconds`, unless
 * it is NULL, to the wall time. `timeout_seconds` may be INFINITY.
 *
 * From the first call on, Ctrl-C no longer ends us: it ends the command with its children, and
 * makes this and every later call fail, so that the caller can keep what it has. */
bool lnt_process_run(char **words, double timeout_seconds, GString *output, double *seconds,
                     GError **error);

/* The last line of `text` that is not blank, or "". */
char *lnt_last_line(const GString *text);
