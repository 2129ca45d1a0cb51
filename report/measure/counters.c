/* The table of `counters check`. */
#include <math.h>

#include "measure/counters/check.h"
#include "report/measure/write.h"

static char *percent(double fraction)
{
    return isnan(fraction) ? NULL : g_strdup_printf("%.1f%%", 100 * fraction);
}

static char *tolerance(const LntCounterResult *result)
{
    double below = 1 - result->low / result->expected, above = result->high / result->expected - 1;
    return round(100 * below) == round(100 * above)
               ? g_strdup_printf("±%.0f%%", 100 * above)
               : g_strdup_printf("-%.0f%% to +%.0f%%", 100 * below, 100 * above);
}

static void add_row(LntTable *table, const LntCounterResult *result, bool for_people)
{
    static const LntStyle styles[] = {LNT_STYLE_GOOD, LNT_STYLE_BAD, LNT_STYLE_FAINT};
    lnt_table_text(table, result->event);
    lnt_table_number(table, result->expected);
    lnt_table_number(table, result->measured);
    if (for_people) {
        lnt_table_take(table, tolerance(result));
        lnt_table_take(table, percent(result->spread));
        lnt_table_take(table, percent(result->running));
    } else {
        LNT_TABLE_NUMBERS(table, result->low, result->high, result->spread, result->running);
    }
    lnt_table_styled(table, g_strdup(lnt_counter_verdict_name(result->verdict)),
                     styles[result->verdict]);
    lnt_table_text(table, result->reason);
}

void lnt_counter_results_write(const GArray *results, LntOutput *out)
{
    bool for_people = out->format == LNT_FORMAT_TEXT || out->format == LNT_FORMAT_MARKDOWN;
    g_autoptr(LntTable) table = lnt_table_new(
        for_people ? "event,>expected,>measured,>tolerance,>spread,>running,verdict,reason"
                   : "event,expected,measured,low,high,spread,running,verdict,reason");
    LNT_FOR_EACH (const LntCounterResult, result, results)
        add_row(table, result, for_people);
    lnt_table_write(table, "counters", out);
}
