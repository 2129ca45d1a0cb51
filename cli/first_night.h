/* For commands that also work before anything has been imported. */
#pragma once

#include "cli/sources.h"

/* As lnt_cli_one_history, but a machine that has no runs yet gets an empty history. */
LntHistory *lnt_cli_history_so_far(const LntCli *cli, const LntEngine *engine, GError **error);
