/* What one batch, or one whole run, holds: each test's status, its samples, and the identity of the
 * binary that they came from. Results never change once built, and are shared by reference. */
#pragma once

#include "model/catalog.h"

typedef enum {
    LNT_HASH_GIVEN, /* opaque text from the input */
    LNT_HASH_OWN,   /* as `lnt-analyze hash` prints it */
    LNT_HASH_KINDS,
} LntHashKind;

/* The key of each kind of hash, or 0 where there is none. */
typedef struct {
    guint64 key[LNT_HASH_KINDS];
} LntIdentity;

typedef enum { LNT_BINARY_UNKNOWN, LNT_BINARY_SAME, LNT_BINARY_CHANGED } LntBinary;

/* The key of a hash, the same in every release. 0 for NULL or "". */
guint64 lnt_hash_key(const char *hash);

/* Compares like with like, our own hash first. A change of the kind of hash is not a rebuild. */
static inline LntBinary lnt_identity_compare(LntIdentity a, LntIdentity b)
{
    for (int kind = LNT_HASH_KINDS - 1; kind >= 0; kind--) {
        if (a.key[kind] && b.key[kind])
            return a.key[kind] == b.key[kind] ? LNT_BINARY_SAME : LNT_BINARY_CHANGED;
    }
    /* Each side has one kind at most. The input may carry our own hash as its text. */
    guint64 only_a = a.key[LNT_HASH_GIVEN] | a.key[LNT_HASH_OWN];
    guint64 only_b = b.key[LNT_HASH_GIVEN] | b.key[LNT_HASH_OWN];
    return only_a && only_a == only_b ? LNT_BINARY_SAME : LNT_BINARY_UNKNOWN;
}

typedef enum { LNT_STATUS_PASS, LNT_STATUS_FAIL, LNT_STATUS_SKIPPED } LntStatus;

typedef struct {
    LntId test;
    LntStatus status;
    LntIdentity identity;
    const char *hash[LNT_HASH_KINDS]; /* NULL where there is none */
} LntOutcome;

/* The samples of one series: finite, in its unit, in the order of the input. A failed test may
 * have cells, which are kept and exported but never compared. */
typedef struct {
    LntId series;
    guint32 outcome;  /* index of its test's outcome */
    guint32 first;    /* index of its first sample */
    guint32 count;    /* at least 1 */
    bool multiplexed; /* a counter that ran for part of the time, so the values are estimates */
    /* Where each sample is a harness's own estimate: how far its interval reaches to either side,
     * as a fraction of the sample. Else 0. */
    float margin;
} LntCell;

/* The text of hashes. Few change from one batch to the next, so stored batches share it. */
typedef struct {
    GStringChunk *chunk;
} LntHashTexts;

/* With room for about that many at a time. */
LntHashTexts *lnt_hash_texts_new(size_t count);
LntHashTexts *lnt_hash_texts_ref(LntHashTexts *texts);
void lnt_hash_texts_unref(LntHashTexts *texts);

typedef struct {
    LntOutcome *outcomes; /* by rising test id; a test that is not here is missing */
    LntCell *cells;       /* by rising series id */
    double *samples;
    size_t n_outcomes, n_cells, n_samples;
    LntHashTexts *texts; /* owns the hashes */
} LntResults;

/* Room for that many of each, uninitialised. Most code uses an LntBuilder instead. */
LntResults *lnt_results_new(size_t n_outcomes, size_t n_cells, size_t n_samples);
LntResults *lnt_results_ref(LntResults *results);
void lnt_results_unref(LntResults *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntResults, lnt_results_unref)

/* An empty GPtrArray that owns its LntResults. */
GPtrArray *lnt_results_array_new(void);

/* Each returns NULL where there is none. */
const LntOutcome *lnt_results_outcome(const LntResults *results, LntId test);
const LntCell *lnt_results_cell(const LntResults *results, LntId series);
/* The cell of a series whose test passed: the only kind that may be compared. */
const LntCell *lnt_results_measured(const LntResults *results, LntId series);

/* A copy that has only these series (LntId, rising), and the outcomes of their tests. */
LntResults *lnt_results_subset(const LntResults *results, const LntCatalog *catalog,
                               const GArray *series);

/* The same results, but if any test is skipped, so is the one that holds the harness's totals. They
 * cover only a part of the suite, and cannot be compared with those of other runs. Their samples
 * stay, for an export. */
LntResults *lnt_results_skip_partial_total(LntResults *results, const LntCatalog *catalog);

/* The hash to show: our own where there is one. */
const char *lnt_outcome_hash(const LntOutcome *outcome);

/* Whether a run tells how the test did: it was measured, or skipped since it was known to be the
 * same. One that was skipped for a failed build has no hash. `outcome` may be NULL. */
bool lnt_outcome_has_worked(const LntOutcome *outcome);

/* "pass", "fail" or "skipped". */
const char *lnt_status_name(LntStatus status);
