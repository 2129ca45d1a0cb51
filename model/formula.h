/* A spreadsheet runs a CSV cell that starts with = + - or @. Such text is written with an
 * apostrophe in front, and read back without it. */
#pragma once

#include <stdbool.h>

/* Whether `text` needs the apostrophe. So does text that already looks guarded, which makes the
 * round trip exact. */
bool lnt_formula_needs_guard(const char *text);

/* `text` without that apostrophe. */
const char *lnt_formula_unguard(const char *text);
