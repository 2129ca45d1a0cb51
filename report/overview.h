/* What stands at the top of a page and of Markdown. The text is new, and not yet escaped. */
#pragma once

#include "model/report.h"

/* "1 failure, 3 regressions", over all machines, with a capital. */
char *lnt_overview_headline(const LntReport *report);

/* The report's LntSection, gravest first. */
GPtrArray *lnt_overview_sections(const LntReport *report);

/* Which runs a section is about, and how much of them was looked at. */
GStrv lnt_overview_facts(const LntReport *report, const LntSection *section);

/* Whether it is about the newest run in a store, which `rerun` and `triage` can act on. */
bool lnt_overview_is_current(const LntSection *section);

/* "32 runs, 1 to 32". */
char *lnt_overview_runs(const LntSection *section);

/* "2024-02-28 18:05", in UTC; or NULL. */
char *lnt_overview_time(const LntHistory *history, LntPosition position);
