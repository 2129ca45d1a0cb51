#include "report/output.h"

#include <csv.h>
#include <string.h>

#include "model/text.h"

static bool is_invisible(gunichar c)
{
    return g_unichar_iscntrl(c) || (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

void lnt_escape_terminal(GString *out, const char *text)
{
    while (*text) {
        const char *plain = text;
        while (*text >= ' ' && *text <= '~')
            text++;
        g_string_append_len(out, plain, text - plain);
        if (!*text)
            break;
        gunichar c = g_utf8_get_char_validated(text, -1);
        bool valid = g_unichar_validate(c);
        if (c == '\n' || c == '\t' || c == '\r')
            g_string_append(out, c == '\n' ? "\\n" : c == '\t' ? "\\t" : "\\r");
        else if (!valid || c < 0x80)
            g_string_append_printf(out, "\\x%02x", (guchar)*text);
        else if (is_invisible(c))
            g_string_append_printf(out, "\\u%04x", c);
        else
            g_string_append_unichar(out, c);
        text = valid ? g_utf8_next_char(text) : text + 1;
    }
}

static char *visible(const char *text)
{
    GString *out = g_string_new(NULL);
    lnt_escape_terminal(out, text);
    return g_string_free(out, FALSE);
}

void lnt_escape_html(GString *out, const char *text)
{
    g_autofree char *shown = visible(text);
    g_autofree char *escaped = g_markup_escape_text(shown, -1);
    g_string_append(out, escaped);
}

void lnt_escape_markdown(GString *out, const char *text)
{
    g_autofree char *shown = visible(text);
    for (const char *c = shown; *c; c++) {
        if (*c == '<' || *c == '>' || *c == '&') {
            g_string_append(out, *c == '<' ? "&lt;" : *c == '>' ? "&gt;" : "&amp;");
            continue;
        }
        if (strchr("\\`*_[]|~$#!", *c))
            g_string_append_c(out, '\\');
        g_string_append_c(out, *c);
        /* GitHub finds mentions, issues and addresses after it has removed backslashes. */
        bool address = g_str_has_prefix(c, "://") ||
                       (*c == '.' && c - shown >= 3 && g_ascii_strncasecmp(c - 3, "www", 3) == 0);
        if (*c == '@' || *c == '#' || address)
            g_string_append(out, "&#8203;");
    }
}

void lnt_escape_csv(GString *out, const char *text)
{
    g_autofree char *guarded = lnt_formula_needs_guard(text) ? g_strconcat("'", text, NULL) : NULL;
    text = guarded ? guarded : text;
    size_t length = strlen(text);
    if (length == 0 || (!strpbrk(text, ",;\"\t\r\n") && *text != ' ' && text[length - 1] != ' ')) {
        g_string_append_len(out, text, (gssize)length);
        return;
    }
    size_t start = out->len, quoted = csv_write(NULL, 0, text, length);
    g_string_set_size(out, start + quoted);
    csv_write(out->str + start, quoted, text, length);
}

guint lnt_terminal_width(const char *text)
{
    g_autofree char *shown = visible(text);
    guint width = 0;
    for (const char *at = shown; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        width += c < 0x80 ? 1 : g_unichar_iszerowidth(c) ? 0 : g_unichar_iswide(c) ? 2 : 1;
    }
    return width;
}

void lnt_output_drain(LntOutput *out)
{
    enum { MOST_HELD_BYTES = 1 << 20 };
    if (out->drain && out->text->len > MOST_HELD_BYTES)
        out->drain(out->drain_data);
}

void lnt_output_put(LntOutput *out, LntStyle style, const char *text)
{
    static const char *const codes[] = {NULL, "1", "2", "31", "32", "33"};
    bool styled = out->colour && codes[style] && *text;
    if (styled)
        g_string_append_printf(out->text, "\033[%sm", codes[style]);
    lnt_escape_terminal(out->text, text);
    if (styled)
        g_string_append(out->text, "\033[0m");
}

void lnt_output_line(LntOutput *out, LntStyle style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    lnt_output_put(out, style, line);
    g_string_append_c(out->text, '\n');
}

void lnt_output_phrase(LntOutput *out, LntStyle style, const char *before, char *phrase,
                       const char *after)
{
    if (phrase)
        lnt_output_line(out, style, "%s%s%s", before, phrase, after);
    g_free(phrase);
}
