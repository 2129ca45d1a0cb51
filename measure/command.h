/* A user's command line, with placeholders. It is split into words once and no shell sees it, so
 * what is put into a word stays text. */
#pragma once

#include "model/error.h"

/* What is measured or built. Strings are borrowed, and NULL where unknown. */
typedef struct {
    const char *test, *revision, *hash, *binary;
} LntSubject;

/* Splits by the quoting rules of the shell. `option` names the text in messages. */
GStrv lnt_command_split(const char *text, const char *option, GError **error);

/* `placeholder` is "{test}", "{revision}", "{hash}" or "{binary}". */
bool lnt_command_has(char **words, const char *placeholder);

/* Fails if a placeholder's value is unknown. Other braces are left as they are. */
GStrv lnt_command_fill(char **words, const LntSubject *subject, GError **error);

/* Reads "90", "90s", "1.5m" or "2h". NULL leaves `seconds` as it is. */
bool lnt_duration_parse(const char *text, const char *option, double *seconds, GError **error);
