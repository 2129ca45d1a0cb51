/* Which incidents, and which of their findings, a list of limited length shows. The terminal,
 * Markdown and the mail all follow it. */
#pragma once

#include "engine/incident.h"

/* What one list shows of an incident. */
typedef struct {
    const LntIncident *incident;
    GPtrArray *members; /* its LntMember that belong in the list, the worst first */
    GPtrArray *shown;   /* those of them that get a row, in the same order */
    GPtrArray *rows;    /* the LntIncidentRow of its table of tests by machine, if it gets one */
    guint rest;         /* the members that are in no row and not in the table */
    LntListed listing;
    LntVerdict heading;
    bool has_frame; /* it is more than one row, and needs a title */
} LntExcerpt;

typedef struct {
    GArray *excerpts;           /* LntExcerpt, the worst first */
    guint count;                /* the findings of the list that have the heading's verdict */
    guint rest, rest_incidents; /* the findings and the incidents that follow the last excerpt */
} LntOutline;

/* G_MAXUINT is no limit. Each incident that is shown gets a row, however few `rows` there are. */
typedef struct {
    guint incidents, rows;
    guint minor_rows; /* the limit on both where nothing has failed or regressed */
    guint rows_each;  /* if it is not 0, each incident gets this many rows, and no table */
} LntOutlineLimits;

#define LNT_OUTLINE_ALL ((LntOutlineLimits){G_MAXUINT, G_MAXUINT, G_MAXUINT, 0})

/* The list of one listing under one heading. An incident stands under the gravest verdict of its
 * findings there, and the lists of all verdicts hold each finding once. */
LntOutline lnt_outline(const LntReport *report, LntListed listing, LntVerdict heading,
                       LntOutlineLimits limits);
void lnt_outline_clear(LntOutline *outline);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LntOutline, lnt_outline_clear)

/* Its worst regression that is shown, or NULL. */
const LntMember *lnt_excerpt_regression(const LntExcerpt *excerpt);

/* "12 regressions on 3 machines at 61..63 (incident i4k9x2bd)" */
char *lnt_excerpt_title(const LntExcerpt *excerpt);

/* The remarks on a member after `lead`. They say that it is a suspect where the heading does not,
 * and leave out what the frame of a new incident says. */
char *lnt_excerpt_remarks(const LntExcerpt *excerpt, const LntMember *member, const char *lead);

/* "and 12 more in 3 incidents", or NULL. */
char *lnt_outline_phrase_rest(const LntOutline *outline);
