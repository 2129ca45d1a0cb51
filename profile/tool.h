/* Runs perf and objdump. */
#pragma once

#include "model/error.h"

/* Is given whole lines. */
typedef bool (*LntLineReader)(gpointer data, const char *text, size_t length, GError **error);

/* Runs `argv` off the network and in the C locale, and hands its output to `reader` as it comes.
 * `package` is the Debian package to name if the program is missing. `messages`, which may be
 * NULL, gets its standard error. */
bool lnt_tool_run(const char *const *argv, const char *package, LntLineReader reader, gpointer data,
                  char **messages, GError **error);

/* The lines of its output. */
GStrv lnt_tool_lines(const char *const *argv, const char *package, GError **error);
