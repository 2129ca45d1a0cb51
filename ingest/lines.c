#include "ingest/lines.h"

#include <string.h>

/* Longer lines are not matched, which bounds the time that a failed match can take. */
enum { LONGEST_MATCH = 2048 };

char *lnt_first_line(const char *text)
{
    return g_strndup(text, strcspn(text, "\r\n"));
}

/* Copies the line at `text` without its colour codes, and returns the start of the next. */
static const char *copy_line(const char *text, GString *line)
{
    g_string_truncate(line, 0);
    while (true) {
        size_t length = strcspn(text, "\r\n\033");
        g_string_append_len(line, text, (gssize)length);
        text += length;
        if (*text != '\033')
            return text + (strncmp(text, "\r\n", 2) == 0 ? 2 : *text != '\0');
        if (*++text == '[') {
            text += 1 + strspn(text + 1, "0123456789;");
            text += g_ascii_isalpha(*text);
        }
    }
}

bool lnt_lines_read(LntInput *input, LntLineFunc take, gpointer data)
{
    const GString *whole = lnt_input_text(input, LNT_MAX_DOCUMENT_MIB);
    g_autoptr(GString) line = g_string_new(NULL);
    gsize number = 0;
    for (const char *text = whole ? whole->str : ""; *text && !input->error;) {
        text = copy_line(text, line);
        input->line = ++number;
        input->line_is_open = !*text && !strchr("\r\n", text[-1]);
        if (line->len > (gsize)LNT_MAX_ROW_MIB * LNT_MIB)
            lnt_input_fail(input, "the line is longer than the limit of %d MiB", LNT_MAX_ROW_MIB);
        else
            take(line->str, data);
    }
    if (number > 0)
        g_prefix_error(&input->error, "line %zu: ", number);
    return !input->error;
}

void lnt_lines_pass_over(LntInput *input, const char *format, ...)
{
    enum { MOST_NOTES = 10 };
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (input->line_is_open)
        lnt_input_fail(input, "%s, as if the file were cut off", reason);
    else if (++input->n_odd_lines <= MOST_NOTES)
        lnt_input_note(input, "line %zu: %s, and is left out", input->line, reason);
    else if (input->n_odd_lines == MOST_NOTES + 1)
        lnt_input_note(input, "from line %zu on, more such lines are left out", input->line);
}

bool lnt_lines_any(const char *text, bool (*test)(char *line))
{
    g_autoptr(GString) line = g_string_new(NULL);
    while (*text) {
        text = copy_line(text, line);
        if (line->len > 0 && test(line->str))
            return true;
    }
    return false;
}

char **lnt_pattern_match(LntPattern *pattern, const char *line)
{
    if (g_once_init_enter(&pattern->compiled))
        g_once_init_leave(&pattern->compiled,
                          g_regex_new(pattern->source, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL));
    g_autoptr(GMatchInfo) match = NULL;
    if (strlen(line) > LONGEST_MATCH || !g_regex_match(pattern->compiled, line, 0, &match))
        return NULL;
    int count = g_regex_get_capture_count(pattern->compiled) + 1;
    char **groups = g_new0(char *, (gsize)count + 1);
    for (int i = 0; i < count; i++)
        groups[i] =
            i < g_match_info_get_match_count(match) ? g_match_info_fetch(match, i) : g_strdup("");
    return groups;
}

bool lnt_pattern_test(LntPattern *pattern, const char *line)
{
    g_auto(GStrv) groups = lnt_pattern_match(pattern, line);
    return groups != NULL;
}

GPtrArray *lnt_line_words(char *line)
{
    GPtrArray *words = g_ptr_array_new();
    char *rest = NULL;
    for (char *word = strtok_r(line, " \t", &rest); word; word = strtok_r(NULL, " \t", &rest))
        g_ptr_array_add(words, word);
    return words;
}
