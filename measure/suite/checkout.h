/* One revision's files and its build, in a folder of their own:
 *
 *     source/     the checkout, in which all commands run
 *     build/      empty until the build
 *     build.log   what the build printed
 *     built       written last: how the build ended, and the files that it left
 *
 * The folder's name is a hash. All such names are equally long, so that the paths in two builds,
 * and in the environments of their programs, take the same room. */
#pragma once

#include "measure/job.h"
#include "model/settings.h"

/* One command that measures: a benchmark, or one of the files of its `each`. */
typedef struct {
    const LntBenchmark *benchmark;
    char *file;          /* relative to the checkout; or NULL */
    char *key;           /* tells it from all others */
    const char *name;    /* of its test, unless it prints names: the file's, else the benchmark's */
    bool ignores_filter; /* it was found not to run one test alone */
} LntInvocation;

/* The words of a benchmark's command, with their placeholders. */
GStrv lnt_benchmark_words(const LntBenchmark *benchmark, GError **error);

LntInvocation *lnt_invocation_new(const LntBenchmark *benchmark, const char *file);
void lnt_invocation_free(LntInvocation *invocation);

typedef struct {
    const LntSettings *settings;
    const LntConfiguration *configuration; /* may be NULL */
    char *commit;                          /* NULL for the working tree */
    char *folder;                          /* absolute */
    const char *name;                      /* the last part of `folder` */

    /* These are set once it is built. */
    GHashTable *files; /* each path that was there then, relative to `folder`; NULL until then */
    gint64 built_at;
    char *failure;   /* how the build failed, or NULL; what it did make can still be run */
    bool is_skipped; /* that failure is exit status 125: the revision is not to be tested */

    GVariant *record; /* private */
} LntCheckout;

/* One that is not built yet, under the folder `parent`. */
LntCheckout *lnt_checkout_new(const LntSettings *settings, const LntConfiguration *configuration,
                              const char *parent, const char *commit);
void lnt_checkout_free(LntCheckout *checkout);

/* Takes up the build that its folder holds, and returns whether there is a finished one. */
bool lnt_checkout_load(LntCheckout *checkout);

/* Forgets that it is built. */
void lnt_checkout_unload(LntCheckout *checkout);

/* Empties its folder, checks it out and builds it. A build that fails or hangs sets `failure`, and
 * is no error. */
bool lnt_checkout_build(LntCheckout *checkout, const char *repository, LntBudget *budget,
                        GError **error);

/* Removes the checkout in a folder, which need not exist. */
bool lnt_checkout_remove(const char *folder, GError **error);

/* Notes that it is in use now. */
void lnt_checkout_touch(const LntCheckout *checkout);

/* Of the checkout in a folder: when it was last used, and its size. False if it is unfinished. */
bool lnt_checkout_inspect(const char *folder, gint64 *used_at, double *bytes);

/* The files of the source that match a pattern of `each`, sorted. They belong to the checkout. */
GPtrArray *lnt_checkout_match(const LntCheckout *checkout, const char *pattern);

/* Whether the file of an invocation, if it has one, exists at this revision. */
bool lnt_checkout_has(const LntCheckout *checkout, const LntInvocation *invocation);

/* The first word of the job below, which is much quicker to find. NULL if there is no job. */
char *lnt_checkout_program(const LntCheckout *checkout, const LntInvocation *invocation);

/* The job that runs an invocation here. Fails only for a command that cannot be split. */
LntJob *lnt_checkout_job(const LntCheckout *checkout, const LntInvocation *invocation,
                         GError **error);
