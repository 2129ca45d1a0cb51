/* Where readers put what they find: the results of one machine at one revision. Faults go to the
 * input. */
#pragma once

#include "ingest/input.h"

typedef struct LntSubmission LntSubmission;

typedef struct {
    const char *name;
    const char *unit; /* as the file spells it; NULL or "" if it does not */
    LntBetter better;
    LntCover cover;
    bool multiplexed;
    bool has_schema_unit; /* the unit is a schema's: values in "ms" are stored in it */
    bool is_builtin;      /* of LNT's own suites, whose unit is assumed unless a schema gives one */
} LntInputMetric;

/* UTF-8 text in the form in which names are kept: with accents composed, which macOS splits off,
 * and without the no-break spaces that spreadsheets slip in. */
char *lnt_name_compose(const char *name);

/* `machine` is NULL or "" where the file names none. `suite`, which may be NULL, keeps results of
 * one machine apart. The options overrule both. Returns NULL after any fault. */
LntSubmission *lnt_submission_new(LntInput *input, const char *machine, const char *suite);
void lnt_submission_free(LntSubmission *submission);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntSubmission, lnt_submission_free)

/* Makes `test` the one that samples belong to. See lnt_builder_test. */
void lnt_submission_test(LntSubmission *submission, const char *test, LntStatus status,
                         const char *hash, const char *own_hash);

/* Adds a sample in the metric's unit. One that is not finite is no sample. */
void lnt_submission_sample(LntSubmission *submission, const LntInputMetric *metric, double value);

/* Adds a JSON number, or the numbers in arrays of any depth. Null and NaN are no samples, and
 * anything else is an error, for which the current test's name must still be valid. */
void lnt_submission_samples(LntSubmission *submission, const LntInputMetric *metric,
                            struct json_object *values);

/* Adds the time that the whole run took, if that is positive and the run has tests. */
void lnt_submission_wall_time(LntSubmission *submission, double seconds);

void lnt_submission_profile(LntSubmission *submission, const char *test, GBytes *bytes);

/* Adds the results to their machine's history, unless it has the very same. `revision` is NULL or
 * "" and `time` is LNT_NO_TIME where the file has none. It may only be freed afterwards. */
void lnt_submission_finish(LntSubmission *submission, const char *revision, gint64 time);
