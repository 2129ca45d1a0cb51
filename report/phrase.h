/* Figures and findings in words, the same in every format. A function that returns `char *` returns
 * new text that is not yet escaped. */
#pragma once

#include "engine/incident.h"
#include "report/output.h"

/* phrase/figures.c */

/* "1.302 ms", "4.182 MB", "284.5 M": four digits. `unit` is a base unit or NULL. "" for NAN. */
char *lnt_phrase_value(double value, const char *unit);

/* The unit in which lnt_phrase_value shows this value, such as "ms". `factor` turns it into that.
 */
char *lnt_phrase_unit(double value, const char *unit, double *factor);

/* "1.302 ms → 1.460 ms", or "". */
char *lnt_phrase_levels(double before, double after, const char *unit);

/* "+12.3%", and the same without a sign. "" for NAN. */
char *lnt_phrase_percent(double fraction);
char *lnt_phrase_size(double fraction);

/* lnt_rise as a percentage or, from zero, the difference: "+5 ms". */
char *lnt_phrase_move(double before, double after, const char *unit);

/* "0.004", "<0.001", ">0.999". "" for NAN. */
char *lnt_phrase_probability(double probability);

/* "1 regression", "1,224 tests". */
char *lnt_phrase_count(size_t count, const char *one, const char *many);

/* "and 3 more machines", or "and 3 more" where `noun` is NULL. NULL if there are no more. */
char *lnt_phrase_rest(size_t count, const char *noun);

/* A git hash is cut to 12 digits. "" for NULL. */
char *lnt_phrase_revision(const char *revision);
char *lnt_phrase_run(const LntHistory *history, LntPosition position);

/* The time of a run: "2024-02-28 18:05", in UTC; or NULL. */
char *lnt_phrase_time(const LntHistory *history, LntPosition position);

/* The start of a test's hash where that is a long run of hex digits, else all of it; or NULL. */
char *lnt_phrase_hash(const LntOutcome *outcome);

/* These three put phrases together, and free them. One that is empty or NULL is left out, with its
 * separator or the words around it. */
void lnt_phrase_append(GString *list, const char *separator, char *part);
char *lnt_phrase_join(const char *separator, char *const *parts, size_t count);
char *lnt_phrase_wrap(const char *before, char *part, const char *after);
#define LNT_PHRASE_JOIN(separator, ...) lnt_phrase_join(separator, LNT_ITEMS(char *, __VA_ARGS__))

/* Text with its colour, such as a part of a headline between its commas, or a cell. */
typedef struct {
    char *text;
    LntStyle style;
} LntStyled;

/* An array of LntStyled that owns their text. */
GArray *lnt_styled_array_new(void);

/* phrase/findings.c */

/* How a verdict is coloured, in every format. */
LntStyle lnt_verdict_style(LntVerdict verdict);

/* The change and its interval with the sign that lnt_rise gives. */
LntFigures lnt_figures_as_rise(LntFigures figures);

/* "+12.3%" or, from zero, the difference. For a change of status, the first gives "" and the second
 * its verdict. */
char *lnt_phrase_change(const LntEntry *entry);
char *lnt_phrase_outcome(const LntEntry *entry);

/* "+10.1% to +14.0%", "exact" or "". */
char *lnt_phrase_interval(const LntEntry *entry);

/* Whether the change was counted and not estimated, so that no test of significance applies. */
bool lnt_figures_are_exact(const LntFigures *figures);

/* Its q value; "" for an exact change. */
char *lnt_phrase_q(const LntEntry *entry);

/* "for 3 runs", or "" for a finding that was raised on its first run. Without this, a finding would
 * puzzle its reader on a night when no binary changed. */
char *lnt_phrase_held(const LntEntry *entry);

/* Its levels before and after. */
char *lnt_phrase_medians(const LntEntry *entry);

/* "1040..1041" */
char *lnt_phrase_range(const LntEntry *entry);

/* The http(s) address of the commits between two revisions, or NULL if none is configured. */
char *lnt_phrase_commits_url(const LntSettings *settings, const char *last_good, const char *since);

/* "new binary", "same binary" or "". */
const char *lnt_phrase_binary(const LntEntry *entry);

/* The metric where a name needs it, which the default one and a failure do not; else NULL. */
const char *lnt_phrase_metric(const LntEntry *entry);

/* The test, with that metric. */
char *lnt_phrase_series(const LntEntry *entry);

/* `text`, which it takes over, followed by the note and the URL of a decision. */
char *lnt_phrase_with_reasons(GString *text, const LntTriage *triage);

/* All else that a reader should know, or "": "slow drift; confirmed by rerun; accepted: ...". */
char *lnt_phrase_remarks(const LntEntry *entry);
char *lnt_phrase_remarks_after(const char *lead, const LntEntry *entry);
/* The same for programs, with no list cut short. */
char *lnt_phrase_full_remarks(const LntEntry *entry);

/* The same without what lnt_phrase_incident_cause has said above it. */
char *lnt_phrase_remarks_in(const LntIncident *incident, const char *lead, const LntEntry *entry);

/* "commit a1b2c3d4e5f6, check_operands (lvm.c:212), by Ada: Check each operand; more work", or "".
 */
char *lnt_phrase_incident_cause(const LntIncident *incident);

/* phrase/incidents.c */

/* "1040..1041" */
char *lnt_phrase_incident_range(const LntIncident *incident);

/* "12 regressions, 1 improvement on 3 machines": its findings in one listing. */
char *lnt_phrase_incident_counts(const LntIncident *incident, LntListed listing);

/* "3 earlier findings of it are still open", or NULL. */
char *lnt_phrase_incident_past(const LntIncident *incident);

/* "net effect on the suite: execution_time +1.2% on arm, +0.9% on x86; code_size ...", or "". */
char *lnt_phrase_effects(const LntIncident *incident);

/* "on arm", where a report has several machines; else "". */
char *lnt_phrase_place(const LntMember *member);

/* "regressed +12.0%", "clean" or "not measured". The caller frees its text. */
LntStyled lnt_phrase_state(LntTestState state);

/* A table of tests by machine. Its first row is the header, and its first column the tests. */
typedef struct {
    guint n_columns;
    GArray *cells; /* LntStyled, row by row; none if there are no rows */
} LntGrid;

/* From some LntIncidentRow. */
LntGrid lnt_phrase_grid(const LntReport *report, const GPtrArray *rows);
void lnt_grid_clear(LntGrid *grid);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LntGrid, lnt_grid_clear)

/* phrase/commands.c. Each gives NULL for a command that would be shown otherwise than it is typed,
 * as when a name has a control character. */

/* `command` is literal text. Each later part may be NULL, and `operand` is the value of `option`
 * if there is one. */
char *lnt_phrase_command(const LntOrigin *origin, const char *command, const char *machine,
                         const char *option, const char *operand);

/* The commands that tell more of a regression, and that accept an incident. */
char *lnt_phrase_look_command(const LntOrigin *origin, const LntMember *member);
char *lnt_phrase_accept_command(const LntOrigin *origin, const LntIncident *incident);

/* phrase/sections.c */

/* A heading for entries of one verdict: "Regressions". */
const char *lnt_phrase_heading(LntVerdict verdict);

/* "1 failure, 3 regressions, 2 suspects" from counts by verdict. */
char *lnt_phrase_verdicts(const guint counts[LNT_VERDICTS]);

/* "2 incidents (1 failure and 7 regressions), 3 improvements": the new findings of a report, but
 * not its suspects, up to the verdict `last`. */
char *lnt_phrase_news(const LntReport *report, LntVerdict last);

/* "2 incidents (7 regressions) still open": what the report's sections do not list as new; or "".
 */
char *lnt_phrase_still_open(const LntReport *report);

/* The LntStyled parts of the headline of one section or several: what was found, what is still
 * open, and how small a slowdown would have shown. */
GArray *lnt_phrase_headline_parts(const LntSection *const *sections, guint count);

/* The same as text, for one section and, with a capital, for a whole report. */
char *lnt_phrase_headline(const LntSection *section);
char *lnt_phrase_report_headline(const LntReport *report);

/* "a slowdown of 3.1% would have shown", or "" for NAN. */
char *lnt_phrase_detectable(double detectable);

/* The heading of a section's `open` entries. */
const char *lnt_phrase_open_heading(const LntSection *section);

/* "32 runs, 1 to 32". */
char *lnt_phrase_runs(const LntSection *section);

/* Which runs a section is about, and how much of them was looked at. */
GPtrArray *lnt_phrase_facts(const LntSection *section);

/* "x86 at 1041", "x86, 50 runs from 1 to 50" or "before.json → after.json". */
char *lnt_phrase_title(const LntSection *section);

/* "160 series measured; 128 not tested for a regression because their binary is unchanged". */
char *lnt_phrase_coverage(const LntCoverage *coverage);

/* " against 1040": the run that its totals are set against. "" on the first run. */
char *lnt_phrase_against(const LntSection *section);

/* "±0.4%": the usual move of a total. "" if it has none, or if that is not known. */
char *lnt_phrase_noise(const LntRunTotal *total);

/* "a +12.0%, b -3.1%": at most that many of a total's movers. "" for NULL. */
char *lnt_phrase_movers(const LntTotal *total, const LntCatalog *catalog, guint most);

/* "+12.0%" or "from zero", and whether that is for the worse or the better. */
char *lnt_phrase_mover(const LntMover *mover);
LntStyle lnt_mover_style(const LntMover *mover, const LntTraits *traits);

/* "61 known changes: 50 found (31 on their own run), 11 missed; 2 false alarms; 13 errors" */
char *lnt_phrase_score(const LntScore *score);

/* phrase/doubts.c */

/* For each reason that leaves a section undecided, a line that gives it and says what to run. None
 * for a section that passes or fails. */
GPtrArray *lnt_phrase_doubts(const LntSection *section);

/* phrase/notes.c */

/* What the report assumed about directions and order, and the triage in force: one line each. */
GPtrArray *lnt_phrase_notes(const LntSection *section);

/* "check_operands (lvm.c:212)". `file` may be NULL, and `line` 0. */
char *lnt_phrase_function(const char *name, const char *file, guint line);
