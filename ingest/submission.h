/* A submission collects the results of one machine at one revision, as a reader finds them. It
 * checks names and limits, and converts units. Errors are recorded in the LntInput. */
#pragma once

#include "ingest/input.h"

typedef struct LntSubmission LntSubmission;

/* What a file says about the metric of a sample. */
typedef struct {
    const char *name;
    const char *unit; /* as the file spells it; NULL or "" if it does not */
    LntBetter better; /* LNT_BETTER_NEITHER for a figure that only follows the speed */
    LntFollowsHash follows_hash;
    /* An export gives the unit of a schema that its store had seen, for reports that come without
     * it. NULL or "" if there is none. */
    const char *earlier_schema_unit;
    bool multiplexed;
    /* A schema gave the unit, so the values are stored in it and not in the base unit. */
    bool has_schema_unit;
    /* It is a metric of LNT's built-in suites, whose unit is assumed unless a schema gives one. */
    bool is_builtin;
    bool is_exact; /* the file says that it has no noise, so one sample decides */
} LntInputMetric;

/* Normalises a name, which must be valid UTF-8. Accents, which macOS splits off, are composed, and
 * the no-break spaces that spreadsheets insert become spaces. */
char *lnt_name_compose(const char *name);

/* `machine` is NULL or "" where the file names none. With a `suite`, the results go to the machine
 * MACHINE/SUITE. The option `machine` overrules both. Returns NULL if the input has an error. */
LntSubmission *lnt_submission_new(LntInput *input, const char *machine, const char *suite);
void lnt_submission_free(LntSubmission *submission);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntSubmission, lnt_submission_free)

/* Whether the store or an earlier file has this series, for a file that names no machine. A reader
 * asks this to continue a history that has another name for it. */
bool lnt_series_is_known(LntInput *input, const char *test, const char *metric);

/* Each says what the tests that follow came from, so that a test of the same name from another
 * program or interpreter is kept apart: see ingest/programs.h. A NULL name says nothing. Of a path,
 * only the file's name counts; of a version, only the first two numbers. An interpreter, such as
 * "PyPy", also becomes the setup's compiler. */
void lnt_submission_program(LntSubmission *submission, const char *path);
void lnt_submission_interpreter(LntSubmission *submission, const char *name, const char *version);

/* The name for one of several benchmarks that a program calls `name`: the first keeps it, and the
 * next are NAME#2, NAME#3 and so on. Calls with the same `key`, such as the index that a harness
 * gives all repetitions of a benchmark, mean the same one. With a NULL key, each call means
 * another. The result belongs to the submission. It is NULL for a NULL name. */
const char *lnt_submission_distinct(LntSubmission *submission, const char *name, const char *key);

/* Makes `test` the one that samples belong to. See lnt_builder_test. */
void lnt_submission_test(LntSubmission *submission, const char *test, LntStatus status,
                         const char *hash, const char *own_hash);

/* Adds a sample in the metric's unit. One that is not finite is no sample. */
void lnt_submission_sample(LntSubmission *submission, const LntInputMetric *metric, double value);

/* Gives the sample that was just added, which must be finite, the `margin` of LntCell. */
void lnt_submission_margin(LntSubmission *submission, double margin);

/* Adds a harness's one estimate as a sample, with the harness's own interval around it, which is
 * then evidence of the noise. Give an interval of 95% or a wider one. NAN is no bound. An interval
 * without width is none, since harnesses write that for a single measurement. */
void lnt_submission_estimate(LntSubmission *submission, const LntInputMetric *metric, double value,
                             double low, double high);

/* The same for the median of `count` measurements with this standard deviation. Each is NAN if the
 * file does not give it. */
void lnt_submission_median(LntSubmission *submission, const LntInputMetric *metric, double value,
                           double deviation, double count);

/* Adds a JSON number, or the numbers in arrays of any depth. Null and NaN are no samples, and
 * anything else is an error, for which the current test's name must still be valid. */
void lnt_submission_samples(LntSubmission *submission, const LntInputMetric *metric,
                            const struct LntTree *values);

/* Adds the time that the whole run took, if that is positive and the run has tests. */
void lnt_submission_wall_time(LntSubmission *submission, double seconds);

/* Records that the harness crashed or failed, where no test can be named for it. `part`, which may
 * be NULL, is what the names of that harness's tests begin with, such as a Go package and a dot. */
void lnt_submission_crash(LntSubmission *submission, const char *part);

/* Record what the file states of the machine or the harness, and of the current test's source. A
 * NULL value is ignored. model/facts.h has the usual names. */
void lnt_submission_setup(LntSubmission *submission, const char *name, const char *value);
void lnt_submission_version(LntSubmission *submission, const char *version);

void lnt_submission_profile(LntSubmission *submission, const char *test, GBytes *bytes);

/* Adds the results to their machine's history, unless it has an identical batch. `revision` is NULL
 * or "" and `time` is LNT_NO_TIME where the file has none. Afterwards the submission may only be
 * freed. */
void lnt_submission_finish(LntSubmission *submission, const char *revision, gint64 time);
