#include "model/settings.h"

#include <math.h>

static void clear_rule(gpointer data)
{
    LntRule *rule = data;
    g_free(rule->test);
    g_free(rule->metric);
}

LntSettings *lnt_settings_new(void)
{
    LntSettings *settings = g_new0(LntSettings, 1);
    settings->rules = lnt_array_new_full(LntRule, clear_rule);
    settings->recipe = lnt_recipe_new();
    settings->mail_wait_days = LNT_DEFAULT_MAIL_WAIT_DAYS;
    return settings;
}

void lnt_settings_free(LntSettings *settings)
{
    if (!settings)
        return;
    g_array_unref(settings->rules);
    g_free(settings->repository);
    g_free(settings->branch);
    g_free(settings->commit_url);
    g_free(settings->mail_to);
    g_free(settings->mail_sender);
    lnt_recipe_clear(&settings->recipe);
    g_free(settings);
}

LntRule *lnt_settings_add_rule(LntSettings *settings, const char *test, const char *metric)
{
    LntRule rule = {
        .test = g_strdup(test), .metric = g_strdup(metric), .min_change = NAN, .confidence = NAN};
    g_array_append_val(settings->rules, rule);
    return &g_array_index(settings->rules, LntRule, settings->rules->len - 1);
}

bool lnt_pattern_matches(const char *pattern, const char *name)
{
    /* GLib takes both for UTF-8, and aborts on other bytes. */
    return !pattern || (g_utf8_validate(pattern, -1, NULL) && g_utf8_validate(name, -1, NULL) &&
                        g_pattern_match_simple(pattern, name));
}

/* Fills in what is unknown from the metric's name. Thousands of series share a few metrics, so
 * the last answers are remembered. */
static LntDeclared complete(const char *metric, LntDeclared declared)
{
    enum { REMEMBERED = 31 };
    static _Thread_local struct {
        const char *metric, *declared_unit;
        LntDeclared implied;
    } memos[REMEMBERED];
    size_t slot = (GPOINTER_TO_SIZE(metric) ^ GPOINTER_TO_SIZE(declared.unit)) % REMEMBERED;
    LntDeclared *implied = &memos[slot].implied;
    if (memos[slot].metric != metric || memos[slot].declared_unit != declared.unit) {
        memos[slot].metric = metric;
        memos[slot].declared_unit = declared.unit;
        implied->unit = declared.unit ? declared.unit : lnt_metric_unit(metric);
        implied->better = lnt_metric_better(metric, implied->unit);
        implied->follows_hash =
            lnt_metric_follows_hash(metric) ? LNT_FOLLOWS_HASH_YES : LNT_FOLLOWS_HASH_NO;
    }
    declared.unit = implied->unit;
    declared.better = declared.better == LNT_BETTER_UNKNOWN ? implied->better : declared.better;
    declared.follows_hash = declared.follows_hash == LNT_FOLLOWS_HASH_UNKNOWN
                                ? implied->follows_hash
                                : declared.follows_hash;
    return declared;
}

static bool applies(const LntRule *rule, const LntCatalog *catalog, const LntSeries *series)
{
    return lnt_pattern_matches(rule->metric, series->metric) &&
           lnt_pattern_matches(rule->test, lnt_catalog_test(catalog, series->test));
}

LntTraits lnt_series_traits(const LntCatalog *catalog, LntId series, const LntSettings *settings)
{
    const LntSeries *names = lnt_catalog_series(catalog, series);
    LntDeclared declared = names->declared;
    LntTraits traits = {.min_change = LNT_DEFAULT_MIN_CHANGE, .confidence = LNT_DEFAULT_CONFIDENCE};
    LNT_FOR_EACH (const LntRule, rule, settings->rules) {
        if (!applies(rule, catalog, names))
            continue;
        traits.min_change = isnan(rule->min_change) ? traits.min_change : rule->min_change;
        traits.confidence = isnan(rule->confidence) ? traits.confidence : rule->confidence;
        declared.better = rule->better == LNT_BETTER_UNKNOWN ? declared.better : rule->better;
        declared.follows_hash = rule->follows_hash == LNT_FOLLOWS_HASH_UNKNOWN
                                    ? declared.follows_hash
                                    : rule->follows_hash;
        traits.follows_hash_is_set |= rule->follows_hash != LNT_FOLLOWS_HASH_UNKNOWN;
    }
    declared = complete(names->metric, declared);
    traits.unit = declared.unit;
    LNT_FOR_EACH (const LntRule, rule, settings->rules) {
        if (rule->amount_unit && rule->amount_unit == traits.unit && applies(rule, catalog, names))
            traits.min_amount = rule->min_amount;
    }
    traits.higher_is_better = declared.better == LNT_BETTER_HIGHER;
    traits.is_neutral = declared.better == LNT_BETTER_NEITHER;
    traits.is_exact = declared.is_exact;
    traits.direction_assumed = declared.better == LNT_BETTER_UNKNOWN;
    traits.follows_hash = declared.follows_hash == LNT_FOLLOWS_HASH_YES;
    return traits;
}

double lnt_min_change_at(double min_change, double min_amount, double level)
{
    return level == 0 ? min_change : fmax(min_change, min_amount / fabs(level));
}
