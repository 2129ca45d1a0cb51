/* The lists of findings in the HTML part of a mail, and the markup that the rest of it shares.
 *
 * Gmail and Outlook keep only tables and inline styles, and Outlook pads nothing but a cell. */
#pragma once

#include "engine/view.h"

#define LNT_MAIL_FAINT "#59636e"
#define LNT_MAIL_RULE "border-top:1px solid #e6e9ed"
#define LNT_MAIL_SMALL "color:" LNT_MAIL_FAINT ";font-size:12px"

/* A colour that is readable as text on white. */
const char *lnt_mail_colour(LntVerdict verdict);

/* Appends `markup` with each $ replaced by the next string, clipped and escaped. */
void lnt_mail_put(GString *out, const char *markup, ...);

/* The section's entries under a heading for each verdict, with about `rows` in the longest list. */
void lnt_mail_write_findings(const LntSettings *settings, const LntSection *section, guint rows,
                             GString *out);
