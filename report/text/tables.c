/* A replay and a comparison for the terminal: one line a finding, with the name last. */
#include "report/phrase.h"
#include "report/table.h"
#include "report/text/text.h"

static void add_change(LntTable *table, const LntEntry *entry)
{
    const LntFinding *finding = &entry->finding;
    lnt_table_text(table, lnt_verdict_name(finding->verdict));
    lnt_table_style(table, lnt_text_style(finding->verdict));
    lnt_table_take(table, lnt_phrase_change(entry));
    lnt_table_style(table, lnt_text_style(finding->verdict));
    lnt_table_take(table, lnt_phrase_interval(entry));
    lnt_table_style(table, LNT_STYLE_FAINT);
}

static void add_name(LntTable *table, const LntEntry *entry)
{
    g_autofree char *name = lnt_phrase_series(entry), *remarks = lnt_phrase_remarks(entry);
    lnt_table_take(table, *remarks ? g_strdup_printf("%s  (%s)", name, remarks) : g_strdup(name));
}

static void write_table(const LntTable *table, LntOutput *out)
{
    g_string_append(out->text, lnt_table_rows(table) ? "\n" : "");
    lnt_table_write_text(table, out, "", true);
}

void lnt_text_replay(const LntReport *report, const LntSection *section, LntOutput *out)
{
    static const char *const columns[] = {"run",     "verdict", ">change", "95% interval",
                                          "between", "binary",  "test",    NULL};
    g_autoptr(LntTable) table = lnt_table_new("findings", columns);
    for (guint i = 0; i < section->entries->len; i++) {
        const LntEntry *entry = &g_array_index(section->entries, LntEntry, i);
        LntVerdict verdict = entry->finding.verdict;
        bool minor = verdict == LNT_VERDICT_SUSPECT || verdict == LNT_VERDICT_MISSING ||
                     verdict == LNT_VERDICT_NEW;
        if (minor && !report->all)
            continue;
        lnt_table_take(table, lnt_phrase_revision(entry->revision));
        add_change(table, entry);
        lnt_table_take(table, lnt_phrase_range(entry));
        lnt_table_text(table, lnt_phrase_binary(entry));
        add_name(table, entry);
    }
    write_table(table, out);
    g_autofree char *rest = lnt_phrase_rest(section->entries->len - lnt_table_rows(table), NULL);
    if (rest)
        lnt_output_line(out, LNT_STYLE_FAINT,
                        "%s that are suspect, missing or new (--all lists them)", rest);
}

void lnt_text_comparison(const LntSection *section, LntOutput *out)
{
    static const char *const columns[] = {"verdict", ">change",  "95% interval", ">before",
                                          ">after",  ">samples", ">q",           "binary",
                                          "test",    NULL};
    g_autoptr(LntTable) table = lnt_table_new("findings", columns);
    for (guint i = 0; i < section->entries->len; i++) {
        const LntEntry *entry = &g_array_index(section->entries, LntEntry, i);
        const LntFinding *finding = &entry->finding;
        add_change(table, entry);
        lnt_table_take(table, lnt_phrase_value(finding->figures.before, entry->traits.unit));
        lnt_table_take(table, lnt_phrase_value(finding->figures.after, entry->traits.unit));
        lnt_table_take(table, finding->n_before && finding->n_after
                                  ? g_strdup_printf("%u, %u", finding->n_before, finding->n_after)
                                  : NULL);
        lnt_table_take(table, lnt_phrase_q(entry));
        lnt_table_text(table, lnt_phrase_binary(entry));
        add_name(table, entry);
    }
    write_table(table, out);
}
