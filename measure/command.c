#include "measure/command.h"

#include <string.h>

#include "measure/process.h"

GStrv lnt_command_split(const char *text, const char *option, GError **error)
{
    static const char *const operators[] = {"|", "&&", "||", ">", "<", "2>&1", NULL};
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(text, NULL, &words, NULL))
        return lnt_fail_null(error, "%s '%s' is empty or has an open quote", option, text);
    for (char **word = words; *word; word++) {
        if (g_strv_contains(operators, *word))
            return lnt_fail_null(
                error, "%s is run with no shell, so '%s' means nothing" LNT_HINT "use a script",
                option, *word);
    }
    return g_steal_pointer(&words);
}

bool lnt_command_has(char **words, const char *placeholder)
{
    while (*words && !strstr(*words, placeholder))
        words++;
    return *words;
}

/* In one pass, since a value may itself look like a placeholder. */
static bool fill_word(GString *filled, const char *word, const LntSubject *subject, GError **error)
{
    const struct {
        const char *placeholder, *value;
    } known[] = {{"{test}", subject->test},
                 {"{revision}", subject->revision},
                 {"{hash}", subject->hash},
                 {"{binary}", subject->binary}};
    while (*word) {
        size_t i = 0;
        while (i < G_N_ELEMENTS(known) && !g_str_has_prefix(word, known[i].placeholder))
            i++;
        if (i == G_N_ELEMENTS(known)) {
            g_string_append_c(filled, *word++);
            continue;
        }
        if (!known[i].value)
            return lnt_measure_fail(error, LNT_MEASURE_FAILED,
                                    "%s is not known for '%s' at revision '%s'",
                                    known[i].placeholder, subject->test, subject->revision);
        g_string_append(filled, known[i].value);
        word += strlen(known[i].placeholder);
    }
    return true;
}

GStrv lnt_command_fill(char **words, const LntSubject *subject, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (; *words; words++) {
        g_autoptr(GString) filled = g_string_new(NULL);
        if (!fill_word(filled, *words, subject, error))
            return NULL;
        g_strv_builder_add(builder, filled->str);
    }
    return g_strv_builder_end(builder);
}

bool lnt_duration_parse(const char *text, const char *option, double *seconds, GError **error)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"", 1}, {"ms", 0.001}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}};
    if (!text)
        return true;
    char *unit;
    double number = g_ascii_strtod(text, &unit);
    for (size_t i = 0; number > 0 && i < G_N_ELEMENTS(units); i++) {
        if (g_ascii_strcasecmp(unit + strspn(unit, " "), units[i].name) == 0) {
            *seconds = number * units[i].seconds;
            return true;
        }
    }
    return lnt_fail(error, "%s '%s' is not a length of time" LNT_HINT "write 90s, 20m or 1.5h",
                    option, text);
}
