#include "model/formula.h"

#include <string.h>

bool lnt_formula_needs_guard(const char *text)
{
    while (*text == '\'')
        text++;
    return *text && strchr("=+-@\t\r", *text);
}

const char *lnt_formula_unguard(const char *text)
{
    return text[0] == '\'' && lnt_formula_needs_guard(text) ? text + 1 : text;
}
