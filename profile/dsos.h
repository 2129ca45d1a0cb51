/* Finds the files that hold a recording's code, and never settles for another build. */
#pragma once

#include "profile/profile.h"

/* Gives each binary its file or its problem, and notes the problems of those that matter. `source`
 * is the file that the profile was read from, and `is_text` whether it already names its functions.
 * Otherwise perf has just named them, and the names are dropped where the binary has changed. */
void lnt_dsos_locate(LntProfile *profile, const char *source, bool is_text);
