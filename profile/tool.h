/* Runs perf and objdump. */
#pragma once

#include "os/process.h"

/* Runs `argv` off the network and in the C locale. `options` name its package and say where its
 * output goes. `messages`, which may be NULL, gets the start of its standard error, on one line. */
bool lnt_tool_run(const char *const *argv, LntProcessOptions options, char **messages,
                  GError **error);

/* The lines of its output. `package` is the Debian package to name if the program is missing. */
GStrv lnt_tool_lines(const char *const *argv, const char *package, GError **error);
