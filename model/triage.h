/* What people have decided about findings, tests and runs, and what that means for one history.
 *
 * Stored decisions name things by text. They are applied once, when a history is opened, and all
 * later code asks the functions at the end of this file. So nothing else follows a chain of
 * renames, or looks for the run that stands in for a dropped one. */
#pragma once

#include "model/finding.h"

typedef enum {
    LNT_TRIAGE_ACCEPT,  /* the regressions of `test` that began by `revision`, up to `level` */
    LNT_TRIAGE_MUTE,    /* all findings of the tests that match the pattern `test`, up to `until` */
    LNT_TRIAGE_RENAME,  /* `test` is now called `new_name` */
    LNT_TRIAGE_RESTART, /* `test` is compared with nothing before `revision` */
    LNT_TRIAGE_DROP,    /* the run at `revision` is left out */
    LNT_TRIAGE_KINDS,
} LntTriageKind;

/* It names things by text, not by position, so that it survives a late import. Each string is
 * NULL where it does not apply; a NULL machine or metric means all of them. */
typedef struct {
    gint64 stored_id;
    LntTriageKind kind;
    gint64 time, until; /* `until` may be LNT_NO_TIME */
    char *machine, *test, *metric, *revision, *new_name, *note, *url;
    /* An accept of one finding leaves out the regressions that began at this revision or before. */
    char *after;
    double level; /* the value that an accepted regression had reached; NAN if it is not known */
} LntTriage;

void lnt_triage_free(LntTriage *triage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntTriage, lnt_triage_free)

bool lnt_triage_applies(const LntTriage *triage, const char *machine);

/* "accept", "mute", "rename", "restart" or "drop". */
const char *lnt_triage_kind_name(LntTriageKind kind);

/* A stored decision in the terms of one history. */
typedef struct {
    const LntTriage *stored;
    const char *test;     /* the current name of its test; NULL for a drop */
    LntPosition position; /* its run, or the next one if that is dropped; or LNT_NO_POSITION */
} LntDecision;

/* Gives the tests their current names, converts the series to base units, and indexes the decisions
 * in `triage` (LntTriage, oldest first) that apply to the history's machine. The runs must be in
 * their final order, with the dropped ones removed. The history borrows the decisions, and forgets
 * any that were applied before. Mutes that expired before `now` cover nothing. */
bool lnt_triage_apply(LntHistory *history, const GPtrArray *triage, gint64 now, GError **error);

/* The same for a history that is put together from others, whose tests have their current names.
 * Renaming those a second time could join two tests, where one has taken the other's former name.
 */
void lnt_triage_index(LntHistory *history, const GPtrArray *triage, gint64 now);
void lnt_triage_index_free(LntTriageIndex *index);

/* These take a history that has been through one of those two. */

/* Every LntDecision, oldest first. */
const GArray *lnt_triage_decisions(const LntHistory *history);

/* What a test that has, or once had, this name is called today. */
const char *lnt_triage_current_name(const LntHistory *history, const char *test);

/* The series of a test that has, or once had, this name; or LNT_NO_ID. */
LntId lnt_triage_find_series(const LntHistory *history, const char *test, const char *metric);

/* The LntId of the series whose baseline restarts at this run, or NULL if there are none. */
const GArray *lnt_triage_restarts(const LntHistory *history, LntPosition position);

/* Whether the baseline of this series restarts at this run. */
bool lnt_triage_is_restart(const LntHistory *history, LntId series, LntPosition position);

/* The newest mute of this test and metric, or with no `metric` of the whole test; or NULL. */
const LntTriage *lnt_triage_mute(const LntHistory *history, const char *test, const char *metric);

/* Whether the machine is retired, by a mute of its own of all tests and metrics. */
bool lnt_triage_is_retired(const LntHistory *history);

/* The newest decision that accepts or mutes a finding of this test and metric; or NULL. An accept
 * covers no regression that goes clearly beyond the level that was accepted. */
const LntTriage *lnt_triage_covering(const LntHistory *history, const LntFinding *finding,
                                     const char *test, const char *metric, const LntTraits *traits);
