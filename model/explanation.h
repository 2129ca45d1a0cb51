/* What measuring has shown of why a finding came about. It is stored beside the runs, and shown
 * with the finding. */
#pragma once

#include <stdbool.h>

#include "model/array.h"

typedef enum {
    LNT_CAUSE_UNKNOWN,
    LNT_CAUSE_INPUT,     /* a file that the test reads has changed, and none of its machine code */
    LNT_CAUSE_MACHINE,   /* the same program measures differently, or the build's tools changed */
    LNT_CAUSE_MORE_WORK, /* the instruction count rose or, where that is unknown, hot code changed
                          */
    LNT_CAUSE_LESS_WORK,
    LNT_CAUSE_SAME_WORK, /* the instruction count is the same */
    LNT_CAUSE_LAYOUT,    /* so are the hot code and the data, at other addresses */
    LNT_CAUSES,
} LntCause;

/* "input", "more work" and so on; NULL if it is unknown. */
const char *lnt_cause_name(LntCause cause);

/* What a relative change of the instruction count says, given the count's own relative noise. It is
 * unknown for NAN. */
LntCause lnt_cause_of_work(double change, double noise);

/* Each text that is not known is NULL. */
typedef struct {
    /* These name the finding. The metric of a failure is "". */
    char *test, *metric, *since;

    char *culprit;          /* the revision that did it */
    char *author, *subject; /* of that commit */
    guint culprit_height;   /* as LntRun.height; it is not stored */
    bool is_searched;       /* the culprit has been looked for, so no later night need do that */
    LntCause cause;
    char *function, *file; /* the guiltiest function, and where its guilty line is */
    guint line;            /* 0 if unknown */
    char *files;           /* those of the test that changed, with commas between them */
    char *failure;         /* how the command failed, or why the search for the culprit did */
} LntExplanation;

/* One that explains nothing yet. `metric` is NULL for a failure. */
LntExplanation *lnt_explanation_new(const char *test, const char *metric, const char *since);
void lnt_explanation_free(LntExplanation *explanation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntExplanation, lnt_explanation_free)
