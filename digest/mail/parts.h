/* What the files that write a mail share. Text that is returned is new, and not yet escaped. */
#pragma once

#include "digest/digest.h"

/* How much of a digest is shown. */
typedef struct {
    guint listed;   /* machines that get a line: silent ones, and those that are not detailed */
    guint detailed; /* machines whose findings are listed */
    guint rows;     /* in each list of the HTML part */
} LntMailLimits;

/* How many sections, up to `most`, are shown in full: those with news, which come first. In a mail
 * with no news, all are, for their totals. */
guint lnt_mail_n_detailed(const LntDigest *digest, guint most);

/* "1 failure, 3 regressions on 2 machines; arm is silent" */
char *lnt_mail_headline(const LntDigest *digest);

/* The same, with the worst findings by name. */
char *lnt_mail_subject(const LntDigest *digest);

/* "Its last run was revision 1041, on 2024-03-01; it usually reports every day." */
char *lnt_mail_silence(const LntSilence *silence);

void lnt_mail_write_text(const LntDigest *digest, LntMailLimits limits, GString *text);
void lnt_mail_write_html(const LntDigest *digest, LntMailLimits limits, GString *out);
