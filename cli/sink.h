/* Where a command's result goes. */
#pragma once

#include "cli/cli.h"
#include "os/sink.h"

/* Makes `path` the command's sink, in place of any that it has. Refuses to overwrite a store. */
bool lnt_cli_redirect(LntCli *cli, const char *path, GError **error);
