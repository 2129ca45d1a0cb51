#include "cli/plans.h"

#include "cli/cli.h"
#include "report/phrase.h"
#include "report/table.h"

typedef struct {
    guint counts[LNT_REASONS];
    double saved_seconds, full_seconds;
} Tally;

static Tally tally_of(const GArray *plan)
{
    Tally tally = {0};
    for (guint i = 0; i < plan->len; i++) {
        const LntPlanned *planned = &g_array_index(plan, LntPlanned, i);
        tally.counts[planned->reason]++;
        tally.full_seconds += planned->seconds;
        tally.saved_seconds += planned->reason == LNT_REASON_UNCHANGED ? planned->seconds : 0;
    }
    return tally;
}

static void write_json(const GArray *plan, const LntTable *table, LntOutput *out)
{
    Tally tally = tally_of(plan);
    g_autoptr(json_object) document = json_object_new_object();
    lnt_json_set(document, "saved_seconds", lnt_json_number(tally.saved_seconds));
    lnt_json_set(document, "full_seconds", lnt_json_number(tally.full_seconds));
    lnt_json_set(document, "plan", lnt_table_to_json(table));
    lnt_json_write(out->text, document);
}

void lnt_plan_write(const GArray *plan, LntOutput *out)
{
    static const char *const columns[] = {"test", "measure", "reason", "hash", "binary", NULL};
    g_autoptr(LntTable) table = lnt_table_new("plan", columns);
    for (guint i = 0; i < plan->len; i++) {
        const LntPlanned *planned = &g_array_index(plan, LntPlanned, i);
        bool measure = planned->reason != LNT_REASON_UNCHANGED;
        if (out->format == LNT_FORMAT_TEXT) {
            if (measure)
                lnt_output_line(out, LNT_STYLE_PLAIN, "%s", planned->program->test);
            continue;
        }
        lnt_table_text(table, planned->program->test);
        lnt_table_flag(table, measure);
        lnt_table_text(table, lnt_reason_name(planned->reason));
        lnt_table_text(table, planned->program->hash);
        lnt_table_text(table, planned->program->binary);
    }
    if (out->format == LNT_FORMAT_JSON)
        write_json(plan, table, out);
    else if (out->format != LNT_FORMAT_TEXT)
        lnt_table_write(table, out);
}

void lnt_plan_announce(const GArray *plan)
{
    for (guint i = 0; i < plan->len; i++) {
        const GError *error = g_array_index(plan, LntPlanned, i).program->error;
        if (error)
            lnt_cli_complain(error);
    }
    Tally tally = tally_of(plan);
    g_autoptr(GString) reasons = g_string_new(NULL);
    for (LntReason reason = 0; reason < LNT_REASON_UNCHANGED; reason++) {
        if (tally.counts[reason] > 0)
            g_string_append_printf(reasons, "%s%s %u", reasons->len ? ", " : ": ",
                                   lnt_reason_name(reason), tally.counts[reason]);
    }
    guint skipped = tally.counts[LNT_REASON_UNCHANGED];
    lnt_cli_note("measure %u of %u %s%s", plan->len - skipped, plan->len,
                 plan->len == 1 ? "test" : "tests", reasons->str);
    g_autofree char *saved = lnt_phrase_value(tally.saved_seconds, LNT_UNIT_SECONDS);
    g_autofree char *full = lnt_phrase_value(tally.full_seconds, LNT_UNIT_SECONDS);
    /* No process is this quick: these are times of one iteration, which say nothing of the cost. */
    const double shortest_run_seconds = 0.001;
    if (skipped > 0 && tally.saved_seconds < skipped * shortest_run_seconds)
        lnt_cli_note("saves %.0f%% of the tests", 100.0 * skipped / plan->len);
    else if (skipped > 0)
        lnt_cli_note("saves about %s of %s of machine time (%.0f%%)", saved, full,
                     100 * tally.saved_seconds / tally.full_seconds);
}
