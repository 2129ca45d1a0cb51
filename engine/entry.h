/* A finding as people see it, with its names and its triage, and the one ranking of findings. */
#pragma once

#include "model/settings.h"
#include "model/triage.h"

typedef struct LntIncident LntIncident; /* described in incident.h */

/* The strings belong to the history, `functions` to the section, and `members` to the engine. */
typedef struct {
    LntFinding finding;
    const LntHistory *history;
    const LntIncident *incident; /* once its report has found them, if it lists the entry */
    const char *test;            /* LNT_TOTAL_TEST for a total */
    const char *metric;          /* NULL for a test that never had a value */
    const char *revision, *since, *last_good; /* last_good may be NULL */
    LntTraits traits;
    const LntTriage *triage;           /* what accepted or muted it; or NULL */
    const char *functions;             /* the functions that its profiles blame; or NULL */
    const LntExplanation *explanation; /* its culprit and cause; or NULL */
    const char *setup_change;   /* what the files state differently on its two sides; or NULL */
    const char *method;         /* `try`: how its two sides were measured; or NULL */
    const char *const *members; /* the tests that a change of the machine hit, then NULL; or NULL */
    bool closed; /* a regression or failure that no longer stands; see LntRequest.as_they_stand */
    bool inherited; /* in the report of a patch, it began before the patch */
} LntEntry;

/* Gives a finding its names. */
LntEntry lnt_entry_new(const LntFinding *finding, const LntHistory *history,
                       const LntSettings *settings);

/* New text that tells a finding from the machine's others. It leaves out the run that raised it,
 * since a drift that grows, or a regression that a rerun confirms, is raised again. */
char *lnt_entry_identify(const LntEntry *entry);

/* Its short name, such as "f3k9x2bd", as new text. That is the same in every report for as long as
 * the finding begins at the same revision: also when a suspect is confirmed, a drift is raised
 * again, or the test is renamed. */
char *lnt_entry_id(const LntEntry *entry);

/* For a hash table of entries, in which those with one id are equal. */
guint lnt_entry_hash(gconstpointer entry);
gboolean lnt_entry_equal(gconstpointer a, gconstpointer b);

/* An id is one of these letters, and then a hash of `identity`. */
enum { LNT_FINDING_ID = 'f', LNT_INCIDENT_ID = 'i' };
char *lnt_short_id(char letter, const char *identity);
bool lnt_is_short_id(const char *text);

/* Its first bad revision, or NULL if that is not known. */
const char *lnt_entry_culprit(const LntEntry *entry);

/* A copy of its explanation, which explains nothing yet if it has none. */
LntExplanation *lnt_explanation_of(const LntEntry *entry);

/* From its explanation, else from its verdict and the stored instruction counts. */
LntCause lnt_entry_cause(const LntEntry *entry);

/* The revision that has all of its change: its first, or for a drift the one that raised it. */
const char *lnt_entry_bad_end(const LntEntry *entry);

/* Whether the value moved in the bad direction. */
bool lnt_entry_is_worse(const LntEntry *entry);

/* Negative if `left` ranks before `right`, groups aside. */
int lnt_entry_compare(const LntEntry *left, const LntEntry *right);

/* The verdict among which it ranks by harm. That is its own, except that a suspect which would be a
 * large slowdown ranks among the regressions. */
LntVerdict lnt_entry_tier(const LntEntry *entry);

/* As lnt_entry_compare, with the tier in place of the verdict. */
int lnt_entry_compare_harm(const LntEntry *left, const LntEntry *right);

/* Sorts LntEntry by verdict. Within each, sizes come after all other metrics, the causes `same
 * work` and `layout` after all other causes, and a larger change before a smaller one. A group
 * stands where its first member does. The entries before `start` stay in place. */
void lnt_entries_rank(GArray *entries, guint start);

/* How many of the LntEntry have this verdict. */
guint lnt_entries_count(const GArray *entries, LntVerdict verdict);
