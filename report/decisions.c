#include "report/decisions.h"

#include "report/phrase.h"
#include "report/table.h"

/* Of the decisions that one command makes or undoes. */
enum { SHOWN = 20 };

/* What follows the name of its kind: "'sort' [size] on x86, raised at 1041". */
static char *describe(const LntTriage *triage, gint64 now)
{
    static const char *const before_revision[LNT_TRIAGE_KINDS] = {
        [LNT_TRIAGE_ACCEPT] = ", raised at ", [LNT_TRIAGE_RESTART] = ", from "};
    g_autofree char *revision = lnt_phrase_revision(triage->revision);
    g_autofree char *until = lnt_time_format(triage->until);
    GString *text = g_string_new(NULL);
    if (triage->kind == LNT_TRIAGE_DROP)
        g_string_printf(text, "the run at %s", revision);
    else
        g_string_printf(text, "'%s'", triage->test);
    if (triage->metric &&
        !(triage->kind == LNT_TRIAGE_ACCEPT && g_str_equal(triage->metric, LNT_DEFAULT_METRIC)))
        g_string_append_printf(text, " [%s]", triage->metric);
    if (triage->new_name)
        g_string_append_printf(text, " to '%s'", triage->new_name);
    if (triage->machine)
        g_string_append_printf(text, " on %s", triage->machine);
    if (before_revision[triage->kind])
        g_string_append_printf(text, "%s%s", before_revision[triage->kind], revision);
    if (until)
        g_string_append_printf(text, " until %.10s%s", until,
                               triage->until <= now ? " (expired)" : "");
    return lnt_phrase_with_reasons(text, triage);
}

static void write_lines(const GPtrArray *triage, guint most, gint64 now, LntOutput *out)
{
    g_autoptr(LntTable) table = lnt_table_new(">id,date,kind,what");
    for (guint i = 0; i < MIN(most, triage->len); i++) {
        const LntTriage *one = triage->pdata[i];
        g_autofree char *time = lnt_time_format(one->time);
        lnt_table_number(table, (double)one->stored_id);
        lnt_table_styled(table, g_strndup(time, sizeof "2024-03-01" - 1), LNT_STYLE_FAINT);
        lnt_table_text(table, lnt_triage_kind_name(one->kind));
        lnt_table_take(table, describe(one, now));
    }
    lnt_table_write_text(table, out, "  ", false);
    lnt_output_phrase(out, LNT_STYLE_FAINT, "  ",
                      lnt_phrase_rest(triage->len - MIN(most, triage->len), NULL), "");
}

static void write_table(const GPtrArray *triage, LntOutput *out)
{
    g_autoptr(LntTable) table =
        lnt_table_new(">id,kind,machine,test,metric,revision,new_name,note,url,until,time");
    LNT_FOR_EACH_POINTER (const LntTriage, one, triage) {
        lnt_table_number(table, (double)one->stored_id);
        LNT_TABLE_TEXTS(table, lnt_triage_kind_name(one->kind), one->machine, one->test,
                        one->metric, one->revision, one->new_name, one->note, one->url);
        lnt_table_take(table, lnt_time_format(one->until));
        lnt_table_take(table, lnt_time_format(one->time));
    }
    lnt_table_write(table, "triage", out);
}

void lnt_write_decisions(const GPtrArray *triage, gint64 now, LntOutput *out)
{
    if (out->format != LNT_FORMAT_TEXT)
        write_table(triage, out);
    else if (triage->len > 0)
        write_lines(triage, triage->len, now, out);
    else
        lnt_output_line(out, LNT_STYLE_PLAIN,
                        "Nothing is triaged. 'lnt-analyze triage --help' tells what can be.");
}

void lnt_write_decided(const GPtrArray *triage, gint64 now, LntOutput *out)
{
    const LntTriage *first = triage->pdata[0], *last = triage->pdata[triage->len - 1];
    lnt_output_line(out, LNT_STYLE_STRONG, "Stored");
    write_lines(triage, SHOWN, now, out);
    g_autofree char *end = g_strdup_printf("-%" G_GINT64_FORMAT, last->stored_id);
    lnt_output_line(out, LNT_STYLE_FAINT,
                    "To undo it: lnt-analyze triage undo %" G_GINT64_FORMAT "%s", first->stored_id,
                    last != first ? end : "");
}

void lnt_write_undone(const GPtrArray *triage, gint64 now, LntOutput *out)
{
    lnt_output_line(out, LNT_STYLE_STRONG, "Undone");
    write_lines(triage, SHOWN, now, out);
}
