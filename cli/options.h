/* The options of the program and of each command. */
#pragma once

#include "cli/cli.h"

/* The LntOption of one command or, for NULL, those that every command takes. They write into
 * `cli`. */
GArray *lnt_options_of(const LntCommand *command, LntCli *cli);

/* Takes the options out of `*argv`, whose first word is ignored. */
bool lnt_options_parse(const GArray *options, char ***argv, GError **error);

/* Sets cli->out.format from --format or, without it, from the ending of --output. */
bool lnt_options_choose_format(const LntCommand *command, LntCli *cli, GError **error);
