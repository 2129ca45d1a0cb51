/* What the configuration file can set, and how a series is treated as a result. */
#pragma once

#include "model/benchmark.h"
#include "model/catalog.h"

#define LNT_DEFAULT_MIN_CHANGE 0.01
/* The least that a finding needs. The detector's own bar is higher: see docs/internals/detector.md.
 */
#define LNT_DEFAULT_CONFIDENCE 0.5

enum { LNT_DEFAULT_MAIL_WAIT_DAYS = 7 };

/* Settings for the series that match. Later rules win. */
typedef struct {
    char *test, *metric;           /* patterns with * and ?; NULL matches all */
    double min_change, confidence; /* NAN where not set */
    double min_amount;             /* min_change as an amount of `amount_unit` */
    const char *amount_unit;       /* an interned base unit; NULL where no amount is set */
    LntBetter better;
    LntFollowsHash follows_hash;
} LntRule;

typedef struct {
    GArray *rules;    /* LntRule */
    char *repository; /* each of these is NULL where not set */
    char *branch;     /* the main line, in place of the repository's default branch */
    char *commit_url; /* with {revision}, or {since} and {last_good}, in it */
    char *mail_to, *mail_sender;
    guint mail_wait_days; /* the longest that news which is not urgent waits for a mail */
    LntRecipe recipe;
} LntSettings;

LntSettings *lnt_settings_new(void);
void lnt_settings_free(LntSettings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntSettings, lnt_settings_free)

/* Appends a rule that sets nothing yet. The pointer lasts until the next rule is added. */
LntRule *lnt_settings_add_rule(LntSettings *settings, const char *test, const char *metric);

/* Whether `name` matches a pattern with * and ?. A NULL pattern matches all. */
bool lnt_pattern_matches(const char *pattern, const char *name);

typedef struct {
    const char *unit; /* interned base unit, or NULL */
    bool higher_is_better;
    bool direction_assumed;   /* nothing says which way is better, so lower is taken to be */
    bool is_neutral;          /* neither way is better, so its moves are no findings */
    bool is_exact;            /* the input says that it has no noise */
    bool follows_hash;        /* equal hashes mean an equal level */
    bool follows_hash_is_set; /* by the configuration */
    double min_change;        /* the smallest change worth reporting, as a fraction */
    double min_amount;        /* the same in `unit`, which must be reached too; or 0 */
    double confidence;        /* the probability that a finding needs */
} LntTraits;

/* From the settings, else from the input, else from the metric's name and unit. */
LntTraits lnt_series_traits(const LntCatalog *catalog, LntId series, const LntSettings *settings);

/* The smallest fraction worth reporting for a value at this level. */
double lnt_min_change_at(double min_change, double min_amount, double level);
