/* Figures and findings in words, the same in every format. Each function returns new text that is
 * not yet escaped. */
#pragma once

#include "model/report.h"

/* "1.302 ms", "41.8 kB", "284.5 M": four digits. `unit` is a base unit or NULL. "" for NAN. */
char *lnt_phrase_value(double value, const char *unit);

/* "+12.3%". "" for NAN. */
char *lnt_phrase_percent(double fraction);

/* "1 regression", "1,224 tests". */
char *lnt_phrase_count(size_t count, const char *one, const char *many);

/* A git hash is cut to 12 digits. "" for NULL. */
char *lnt_phrase_revision(const char *revision);

/* "+12.3%" or, from zero, the absolute change. "" for a change of status. */
char *lnt_phrase_change(const LntEntry *entry);

/* "+10.1% to +14.0%", or "". */
char *lnt_phrase_interval(const LntEntry *entry);

/* "1.302 ms → 1.460 ms", or "". */
char *lnt_phrase_levels(double before, double after, const char *unit);

/* "1040..1041" */
char *lnt_phrase_range(const LntEntry *entry);

/* "new binary", "same binary" or "". */
const char *lnt_phrase_binary(const LntEntry *entry);

/* The test, and its metric unless that is the default one. */
char *lnt_phrase_series(const LntEntry *entry);

/* All else that a reader should know: "slow drift; confirmed by rerun; accepted: ...". May be "".
 */
char *lnt_phrase_remarks(const LntEntry *entry);

/* A heading for entries of one verdict: "Regressions". */
const char *lnt_phrase_heading(LntVerdict verdict);

/* "1 failure, 3 regressions, 2 suspects" from counts by verdict, or "nothing changed". */
char *lnt_phrase_counts(const guint counts[LNT_VERDICTS]);

/* "x86 at 1041", "x86, 50 runs from 1 to 50" or "before.json → after.json". */
char *lnt_phrase_title(const LntReport *report, const LntSection *section);

/* A probability: "0.004", "<0.001", ">0.999". "" for NAN. */
char *lnt_phrase_probability(double probability);

/* lnt_phrase_counts for a section's entries. It says so where there is nothing to compare against.
 */
char *lnt_phrase_headline(const LntSection *section);

/* "160 series measured; 128 not tested for a regression because their binary is unchanged". */
char *lnt_phrase_coverage(const LntCoverage *coverage);

/* "geomean +1.2% (noise ±0.4%)" and "sum +2.5% (12.10 s → 12.40 s)". Either may be "". */
char *lnt_phrase_mean(const LntTotal *total);
char *lnt_phrase_sum(const LntTotal *total, const char *unit);

/* "3 series moved together at 1040..1041" */
char *lnt_phrase_group(const LntEntry *first, guint size);

/* "61 known changes: 50 found (31 on their own run), 11 missed; 2 false alarms; 13 errors" */
char *lnt_phrase_score(const LntScore *score);

/* What the report assumed about directions and order, and the triage in force: one line each. */
GStrv lnt_phrase_notes(const LntReport *report, const LntSection *section);

/* The http(s) address of the commits between two revisions, or NULL if none is configured. */
char *lnt_phrase_commits_url(const LntSettings *settings, const char *last_good, const char *since);
