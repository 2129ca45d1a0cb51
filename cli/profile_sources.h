/* Where `profile diff` gets its two profiles. */
#pragma once

#include "cli/cli.h"
#include "profile/delta.h"

/* Each of the first two arguments is a profile, a report with profiles in it, or a stored revision.
 * `test`, which may be NULL, picks among a report's or a run's profiles. The caller frees
 * `profiles`, also after a failure. */
bool lnt_cli_profiles(const LntCli *cli, const char *test, LntProfile *profiles[LNT_SIDES],
                      GError **error);
