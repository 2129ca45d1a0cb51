/* The text of --help. */
#pragma once

#include "cli/cli.h"

/* Lists the commands whose first word is `family`, or all of them if it is NULL. */
void lnt_help_overview(const char *family, GString *out);

void lnt_help_command(const LntCommand *command, GString *out);

/* Whether the command's name is `family` and a second word. */
bool lnt_command_is_in(const LntCommand *command, const char *family);
