/* Puts users' text into the HTML part of the digest. */
#include "digest/markup.h"

#include <string.h>

enum {
    LONGEST_TEXT = 300, /* characters; one huge name must not crowd out the other findings */
    LONG_WORD = 14,     /* bytes; a longer word may not fit in a column on a phone */
};

/* `text` with its middle left out if it is too long. */
static char *clip(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    glong length = g_utf8_strlen(valid, -1);
    if (length <= LONGEST_TEXT)
        return g_strdup(text);
    g_autofree char *start = g_utf8_substring(valid, 0, LONGEST_TEXT / 2);
    return g_strconcat(start, "…", g_utf8_offset_to_pointer(valid, length - LONGEST_TEXT / 2),
                       NULL);
}

/* <wbr> lets a line break without adding a character, so a name can be copied whole. */
static void append_word(GString *out, const char *word)
{
    bool is_long = strlen(word) > LONG_WORD;
    /* A line would else break between an option's hyphens and its name. */
    bool is_option = !is_long && g_str_has_prefix(word, "--");
    g_string_append(out, is_option ? "<span style=\"white-space:nowrap\">" : "");
    while (*word) {
        size_t length = is_long ? strcspn(word, "/._:,") : strlen(word);
        length += strspn(word + length, "/._:,");
        g_autofree char *part = g_strndup(word, length);
        lnt_escape_html(out, part);
        word += length;
        g_string_append(out, *word ? "<wbr>" : "");
    }
    g_string_append(out, is_option ? "</span>" : "");
}

static void append_wrapping(GString *out, const char *text)
{
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    for (char **word = words; *word; word++) {
        g_string_append(out, word == words ? "" : " ");
        append_word(out, *word);
    }
}

void lnt_mail_put(GString *out, const char *markup, ...)
{
    va_list strings;
    va_start(strings, markup);
    for (const char *c = markup; *c; c++) {
        g_autofree char *text = strchr("$^", *c) ? clip(va_arg(strings, const char *)) : NULL;
        if (!text)
            g_string_append_c(out, *c);
        else if (*c == '$')
            lnt_escape_html(out, text);
        else
            append_wrapping(out, text);
    }
    va_end(strings);
}

void lnt_mail_write_command(const char *purpose, const char *command, GString *out)
{
    if (!command)
        return;
    lnt_mail_put(out,
                 "<div style=\"margin-top:4px;" SMALL "\">$</div>"
                 "<div style=\"font-size:12px\"><code style=\"white-space:pre-wrap\">",
                 purpose);
    append_wrapping(out, command);
    g_string_append(out, "</code></div>\n");
}
