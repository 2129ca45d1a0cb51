/* What the files of the digest share. Returned text is new and, unless it is a whole subject or
 * part, not yet escaped. */
#pragma once

#include "digest/digest.h"
#include "report/text/outline.h"
#include "store/store.h"

/* digest.c */

/* A machine that has stopped reporting. The strings belong to its history. */
typedef struct {
    const char *machine, *revision; /* its last run */
    gint64 last_heard;              /* the time of that run, or else of its last import */
    gint64 usual_gap;               /* microseconds between its runs; 0 if that is not known */
} LntStaleMachine;

/* A regression or failure that was raised since the last mail, and no longer stands. */
typedef struct {
    LntEntry entry;
    const LntSection *section;
    const char *fixed_at; /* the revision at which its test recovered; NULL if it ended otherwise */
} LntClosedFinding;

/* How many of those a mail names at most. Only they get a `fixed_at`. */
enum { LNT_MOST_CLOSED = 10 };

typedef struct {
    /* A section for each machine, the worst first. Its entries are the findings that have not been
     * mailed and are not closed, and the suspects of its newest run. Its `open` are the
     * regressions and failures that have been mailed. */
    LntReport *report;
    LntOrigin origin;
    GArray *closed; /* LntClosedFinding that have not been mailed, the worst first */
    GArray *stale;  /* LntStaleMachine that have not been mailed */

    /* For each machine that has had no digest, its newest run and the earlier findings that have
     * ended. It is recorded before sending, so that a refused first mail keeps its runs when more
     * arrive. */
    LntDeliveries *start;
    /* To be recorded once the digest is delivered, or if it has no news. */
    LntDeliveries *delivered;
} LntDigest;

/* The digest must not outlive the engine or the options. */
LntDigest *lnt_digest_new(const LntEngine *engine, const LntDigestOptions *options, GError **error);
void lnt_digest_free(LntDigest *digest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntDigest, lnt_digest_free)

/* The worst entry of a section, or of the whole digest; or NULL. A suspect is worth no mail, and
 * does not count. */
const LntEntry *lnt_digest_lead_of(const LntSection *section);
const LntEntry *lnt_digest_lead(const LntDigest *digest);

bool lnt_digest_has_news(const LntDigest *digest);

/* due.c */

/* Whether some of its news is urgent, or has waited as long as the settings allow. */
bool lnt_digest_is_due(const LntDigest *digest, gint64 now);

/* mailed.c */

/* The machine's mark, or NULL if it has had no digest. */
const LntMailMark *lnt_mail_mark_find(const LntDeliveries *deliveries, const char *machine);

/* The mark of a digest that covers all of the history. */
LntMailMark lnt_mail_mark_at_end(const LntHistory *history);

/* The first run that may hold news. That is a recent one with a batch that was imported after the
 * mark, or else the marked run itself, on which a rerun may have confirmed a suspect. */
LntPosition lnt_mail_mark_first_unmailed(const LntMailMark *mark, const LntHistory *history);

/* An index that tells which of a section's findings are among the LntMailed in `mailed`. */
GHashTable *lnt_mailed_index_new(const LntSection *section, const GArray *mailed);
bool lnt_mailed_index_has(GHashTable *index, const LntEntry *entry);

/* Appends the record of an entry, whose strings it borrows. */
void lnt_mailed_add(LntDeliveries *deliveries, const char *machine, const LntEntry *entry);

/* stale.c */

/* Adds the stale machines among the LntHistory to the digest, unless `before` has them. */
bool lnt_digest_add_stale(LntDigest *digest, const LntEngine *engine, const GPtrArray *histories,
                          const LntDeliveries *before, GError **error);

/* compose.c */

/* The subject is one line, and the text has no control characters but newlines. */
char *lnt_digest_subject(const LntDigest *digest);
char *lnt_digest_text(const LntDigest *digest);
char *lnt_digest_html(const LntDigest *digest);

/* "1 incident (3 regressions) on 2 machines; 1 regression still open; arm has stopped reporting" */
char *lnt_digest_headline(const LntDigest *digest);

/* The headline of a machine that gets only one line. */
char *lnt_digest_phrase_machine(const LntDigest *digest, const LntSection *section);

/* "Its last run was revision 1041, on 2024-03-01; it usually reports every day." */
char *lnt_digest_phrase_stale(const LntStaleMachine *stale);

#define LNT_CLOSED_HEADING "Fixed or no longer standing"

/* "Olden/bh on x86 had regressed by +12.3% at 1040..1041, fixed at 1043" */
char *lnt_digest_phrase_closed(const LntClosedFinding *closed);

/* The command that lists all that stands, or NULL. */
char *lnt_digest_phrase_report_command(const LntDigest *digest);

/* html.c */

/* How much of a digest a part shows. */
typedef struct {
    guint listed;   /* machines that get a line: stale ones, and those that are not detailed */
    guint detailed; /* machines whose totals and notes are shown */
    LntOutlineLimits outline;
    guint closed; /* findings that no longer stand */
} LntDigestLimits;

void lnt_digest_write_html(const LntDigest *digest, LntDigestLimits limits, GString *out);
