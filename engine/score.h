/* Scores a replay against a table of known changes. docs/replay.md gives the rule. */
#pragma once

#include "engine/view.h"

/* Sets report->score. */
bool lnt_score_report(LntReport *report, const char *truth_path, GError **error);
