/* The identity of a test: its command, its configured environment, and every file that it ran, read
 * or looked for in vain. As with a compiler's dependency file, a footprint that was traced at one
 * revision holds at any other at which all of those are the same. */
#pragma once

#include "measure/suite/checkout.h"
#include "measure/trace.h"
#include "model/explanation.h"

typedef struct {
    char *path;   /* relative to the checkout's folder, or absolute if it lies outside */
    char *digest; /* of its content; "" if there is no such file */
    bool is_listed, is_code;
} LntDependency;

typedef struct {
    char *key;     /* of its invocation */
    char *command; /* with all else of the configuration that decides what it does */
    char *hash;    /* of the command and the files that exist; NULL if it could not be traced */
    GArray *dependencies; /* LntDependency, by path */

    const char *obstacle; /* interned; these two are as in LntTrace */
    double peak_bytes;
    /* The tests whose names it prints, and in which format. Both are empty if it is timed or prints
     * a bare number. */
    GStrv tests;
    char *format;
    GStrv former_tests; /* those that it printed at other revisions, and does not now */

    GError *failure;  /* why it measures nothing, or NULL; it then has no hash */
    GVariant *packed; /* private: what it was read from, which is written again as it is; or NULL */
} LntFootprint;

/* The digests of a checkout's files. Each is worked out once, so they last as long as its build. */
typedef struct LntDigests LntDigests;
LntDigests *lnt_digests_new(const LntCheckout *checkout);
void lnt_digests_free(LntDigests *digests);

/* It prints no tests, and has not failed. */
LntFootprint *lnt_footprint_new(LntDigests *digests, const LntInvocation *invocation,
                                const LntTrace *trace);
void lnt_footprint_free(LntFootprint *footprint);

/* Whether it holds for the invocation in the checkout of `digests`. */
bool lnt_footprint_holds(const LntFootprint *footprint, LntDigests *digests,
                         const LntInvocation *invocation);

/* The absolute paths of its programs and libraries in a checkout. */
GPtrArray *lnt_footprint_programs(const LntFootprint *footprint, const LntCheckout *checkout);

/* Sets the `files` and the `cause` of an explanation from what differs between two footprints.
 * Returns whether anything but machine code does. */
bool lnt_footprints_explain(const LntFootprint *before, const LntFootprint *after,
                            LntExplanation *explanation);

/* A checkout's folder keeps its LntFootprint. Reading gives none if that file is missing, and the
 * array does not own them. */
GPtrArray *lnt_footprints_read(const LntCheckout *checkout);
bool lnt_footprints_write(const LntCheckout *checkout, const GPtrArray *footprints, GError **error);
