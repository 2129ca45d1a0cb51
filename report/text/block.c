/* Documents that are written either as text or as Markdown, within the size that GitHub takes. */
#include "report/text/text.h"

#include "report/phrase.h"

void lnt_markdown_fit(LntOutput *out)
{
    GString *text = out->text;
    if (out->format != LNT_FORMAT_MARKDOWN || text->len <= LNT_MARKDOWN_LIMIT)
        return;
    const char *end = g_strrstr_len(text->str, LNT_MARKDOWN_LIMIT, "\n");
    g_string_truncate(text, end ? (gsize)(end - text->str) : 0);
    g_string_append(text, "\n\n*The rest does not fit in a comment; `--format html` has it.*\n");
}

static void write_block(LntOutput *out, bool heading, const char *text)
{
    bool markdown = out->format == LNT_FORMAT_MARKDOWN;
    if (out->text->len > 0 && (heading || markdown))
        g_string_append_c(out->text, '\n');
    if (markdown) {
        g_string_append(out->text, heading ? "### " : "");
        lnt_escape_markdown(out->text, text);
    } else {
        lnt_output_put(out, heading ? LNT_STYLE_STRONG : LNT_STYLE_PLAIN, text);
    }
    g_string_append_c(out->text, '\n');
}

void lnt_block_heading(LntOutput *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    write_block(out, true, text);
}

void lnt_block_line(LntOutput *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    write_block(out, false, text);
}

void lnt_block_table(LntOutput *out, const char *title, const LntTable *table)
{
    if (lnt_table_rows(table) == 0)
        return;
    g_string_append_c(out->text, '\n');
    if (out->format == LNT_FORMAT_MARKDOWN) {
        g_string_append(out->text, "**");
        lnt_escape_markdown(out->text, title);
        g_string_append(out->text, "**\n\n");
        lnt_table_write_markdown(table, out->text);
    } else {
        lnt_output_line(out, LNT_STYLE_PLAIN, "%s", title);
        lnt_table_write_text(table, out, "  ", true);
    }
}

void lnt_block_newest(LntOutput *out, const char *title, const LntTable *table, guint count)
{
    guint shown = lnt_table_rows(table);
    g_autofree char *cut =
        g_strdup_printf("%s: the newest %u of %u (--all lists all)", title, shown, count);
    lnt_block_table(out, shown < count ? cut : title, table);
}

LntTable *lnt_changes_table_new(void)
{
    return lnt_table_new("revisions,verdict,>change,>95% interval,median,notes");
}

void lnt_changes_table_add(LntTable *table, const LntEntry *entry, const char *note)
{
    lnt_table_take(table, lnt_phrase_range(entry));
    lnt_table_styled(table, g_strdup(lnt_verdict_name(entry->finding.verdict)),
                     lnt_verdict_style(entry->finding.verdict));
    lnt_table_take(table, lnt_phrase_change(entry));
    lnt_table_take(table, lnt_phrase_interval(entry));
    lnt_table_take(table, lnt_phrase_medians(entry));
    lnt_table_take(table, lnt_phrase_remarks_after(note, entry));
}
