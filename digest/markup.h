/* What the files of the HTML part share. html.c writes the cards, and html_incidents.c what is
 * in those of the findings.
 *
 * Gmail and Outlook keep only tables and inline styles, and Outlook pads nothing but a cell. The
 * dark colours in assets/mail.html are chosen by the light ones that stand here. */
#pragma once

#include "digest/internal.h"

#define FAINT "#59636e"
#define RULE "border-top:1px solid #e6e9ed"
#define SMALL "color:" FAINT ";font-size:12px"
#define CELL "padding:5px 0;" RULE
#define TABLE "<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\""

/* A colour that is readable as text on white. */
const char *lnt_mail_colour(LntStyle style);

/* Appends `markup` with each $ replaced by the next string, clipped and escaped. A ^ does the same
 * for a name, and lets a long one wrap between its parts. */
void lnt_mail_put(GString *out, const char *markup, ...);

/* A command under its purpose, never clipped. Nothing if `command` is NULL. */
void lnt_mail_write_command(const char *purpose, const char *command, GString *out);

/* The new incidents under one heading. */
void lnt_mail_write_outline(const LntDigest *digest, const LntOutline *outline, GString *out);
