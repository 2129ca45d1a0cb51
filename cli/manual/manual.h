/* The descriptions of the commands, in the forms that are installed. */
#pragma once

#include "cli/cli.h"

/* GOptionEntry of one command or, for NULL, those that every command takes. */
GArray *manual_options(const LntCommand *command);

/* "lnt-analyze-profile-diff", or "lnt-analyze" for NULL. */
char *manual_page_name(const LntCommand *command);

/* The man page of one command or, for NULL, of the program. */
void manual_write_man(const LntCommand *command, GString *out);

void manual_write_markdown(GString *out);
void manual_write_bash(GString *out);
void manual_write_zsh(GString *out);
