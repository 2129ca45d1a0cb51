/* What people have decided about findings, tests and runs. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    LNT_TRIAGE_ACCEPT,  /* the regressions of `test` that began at `revision` or before */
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
} LntTriage;

void lnt_triage_free(LntTriage *triage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntTriage, lnt_triage_free)

bool lnt_triage_applies(const LntTriage *triage, const char *machine);

/* "accept", "mute", "rename", "restart" or "drop". */
const char *lnt_triage_kind_name(LntTriageKind kind);
