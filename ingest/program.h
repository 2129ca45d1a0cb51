/* Reads what another program prints for a given input. */
#pragma once

#include "model/error.h"

/* As g_spawn_sync, with `input` on standard input. `environment`, `out` and `err` may be NULL. */
bool lnt_program_run(const char *const *argv, char **environment, GBytes *input, char **out,
                     char **err, int *status, GError **error);
