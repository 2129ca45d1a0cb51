/* The text of --help. */
#pragma once

#include "cli/cli.h"

/* The program as a whole, described as a command is. */
extern const LntCommand lnt_program;

/* "lnt-analyze compare [OPTION...] OLD NEW" */
char *lnt_help_usage(const LntCommand *command);

/* As lnt_options_of, for describing them. */
GArray *lnt_help_options(const LntCommand *command);

/* "--output FILE" */
char *lnt_help_option_usage(const LntOption *option);

/* Lists the commands whose first word is `family`, or all of them if it is NULL. */
void lnt_help_overview(const char *family, GString *out);

void lnt_help_command(const LntCommand *command, GString *out);

/* Whether the command's name is `family` and a second word. */
bool lnt_command_is_in(const LntCommand *command, const char *family);
