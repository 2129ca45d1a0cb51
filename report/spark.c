#include "report/spark.h"

#include <math.h>

#include "analysis/stats/statistics.h"
#include "report/steps.h"

static double cell_median(const LntResults *results, const LntCell *cell)
{
    return cell ? lnt_median(results->samples + cell->first, cell->count) : NAN;
}

/* The factor by which a metric's geometric mean moved at a run of the window. */
static double total_move(const LntSection *section, const char *metric, guint run)
{
    g_autoptr(LntSettings) defaults = lnt_settings_new(); /* no setting bears on a mean */
    g_autoptr(GArray) totals = lnt_window_step(section, defaults, run);
    const LntTotal *total = lnt_totals_find(totals, section->history->catalog, metric);
    return total && total->geomean_before > 0 ? total->geomean_after / total->geomean_before : 1;
}

GArray *lnt_spark_points(const LntSection *section, const LntEntry *entry)
{
    GArray *points = g_array_new(FALSE, FALSE, sizeof(LntSparkPoint));
    const GPtrArray *window = section->window;
    double chained = 1;
    for (guint i = window->len - MIN(LNT_SPARK_RUNS, window->len); i < window->len && entry->metric;
         i++) {
        const LntResults *results = window->pdata[i];
        LntSparkPoint point = {0};
        if (entry->finding.test == LNT_NO_ID) {
            if (points->len > 0)
                chained *= total_move(section, entry->metric, i);
            point.value = chained;
        } else {
            const LntOutcome *outcome = lnt_results_outcome(results, entry->finding.test);
            point.value =
                cell_median(results, lnt_results_measured(results, entry->finding.series));
            point.identity = outcome ? outcome->identity : point.identity;
        }
        g_array_append_val(points, point);
    }
    return points;
}

char *lnt_spark_text(const LntSection *section, const LntEntry *entry)
{
    static const char *const blocks[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    enum { TOP = G_N_ELEMENTS(blocks) - 1 };
    g_autoptr(GArray) points = lnt_spark_points(section, entry);
    double low = INFINITY, high = -INFINITY;
    for (guint i = 0; i < points->len; i++) {
        low = fmin(low, g_array_index(points, LntSparkPoint, i).value);
        high = fmax(high, g_array_index(points, LntSparkPoint, i).value);
    }
    high = fmax(high, low + LNT_LEAST_RANGE * fabs(low));
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < points->len && low <= high; i++) {
        double value = g_array_index(points, LntSparkPoint, i).value;
        double height = (value / 2 - low / 2) / (high / 2 - low / 2);
        g_string_append(text, isnan(value) ? " " : blocks[height > 0 ? lround(height * TOP) : 0]);
    }
    return g_string_free(text, FALSE);
}
