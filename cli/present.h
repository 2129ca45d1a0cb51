/* The end that report, replay and compare share. */
#pragma once

#include "cli/cli.h"
#include "model/report.h"

/* How many runs the chosen format draws. */
guint lnt_cli_window(const LntCli *cli);

/* Writes the report in the chosen format, and applies --check. */
bool lnt_cli_present(LntCli *cli, const LntReport *report, GError **error);
