/* Names the tests of files that say which program or interpreter they came from.
 *
 * While the files are read, each such test is called PROGRAM::NAME. Once all are read, it gets its
 * plain name back, unless that name belongs to a different test of another program. So the history
 * of a test continues when its program is renamed, and when a namesake joins the suite. */
#pragma once

#include "ingest/input.h"

#define LNT_PROGRAM_SEPARATOR "::"

/* Gives the tests in `history->owners` their final names, which agree with those in the store. */
bool lnt_programs_name_tests(LntHistory *history, LntIngestCall *call, GError **error);

/* The machine's stored history, which belongs to the call; or NULL. */
const LntHistory *lnt_programs_stored(LntIngestCall *call, const char *machine);
