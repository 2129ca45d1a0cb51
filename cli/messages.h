/* The start and end of the progress line. Commands use the functions in cli.h. */
#pragma once

#include "cli/cli.h"

void lnt_messages_begin(void);
void lnt_messages_clear_progress(void);
