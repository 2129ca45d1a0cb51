#include "store/digest.h"

#include "store/mix.h"

/* A key for each name, by id. */
struct LntDigester {
    guint64 *tests, *series;
};

LntDigester *lnt_digester_new(const LntCatalog *catalog)
{
    LntId n_tests = lnt_catalog_n_tests(catalog), n_series = lnt_catalog_n_series(catalog);
    LntDigester *digester = g_new(LntDigester, 1);
    *digester = (LntDigester){g_new(guint64, n_tests), g_new(guint64, n_series)};
    for (LntId test = 0; test < n_tests; test++)
        digester->tests[test] = lnt_mix(lnt_hash_key(lnt_catalog_test(catalog, test)));
    for (LntId id = 0; id < n_series; id++) {
        const LntSeries *series = lnt_catalog_series(catalog, id);
        digester->series[id] =
            lnt_mix(digester->tests[series->test] + lnt_hash_key(series->metric));
    }
    return digester;
}

void lnt_digester_free(LntDigester *digester)
{
    if (!digester)
        return;
    g_free(digester->tests);
    g_free(digester->series);
    g_free(digester);
}

/* A sum, since that does not depend on the order of its terms. */
gint64 lnt_digest(const LntDigester *digester, const LntResults *results)
{
    guint64 sum = 0;
    for (size_t i = 0; i < results->n_outcomes; i++) {
        const LntOutcome *outcome = &results->outcomes[i];
        guint64 own = outcome->identity.key[LNT_HASH_OWN];
        /* An export shows our own hash in the place of a given one that is absent. */
        guint64 given = outcome->identity.key[LNT_HASH_GIVEN];
        guint64 hashes = lnt_mix(given ? given : own) + own;
        sum += lnt_mix(lnt_mix(digester->tests[outcome->test] + outcome->status) ^ hashes);
    }
    for (size_t i = 0; i < results->n_cells; i++) {
        const LntCell *cell = &results->cells[i];
        guint64 key = lnt_mix(digester->series[cell->series] + cell->multiplexed);
        for (size_t k = 0; k < cell->count; k++)
            sum += lnt_mix(key ^ lnt_double_bits(results->samples[cell->first + k]));
    }
    return (gint64)sum;
}
