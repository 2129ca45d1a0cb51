/* Commands that a reader can paste into a shell. */
#include <string.h>

#include "report/phrase.h"

static void append_word(GString *line, const char *word)
{
    bool is_plain =
        *word && !word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+:,./@")];
    lnt_phrase_append(line, " ", is_plain ? g_strdup(word) : g_shell_quote(word));
}

static void append_option(GString *line, const char *option, const char *value)
{
    if (!value)
        return;
    append_word(line, option);
    append_word(line, value);
}

char *lnt_phrase_command(const LntOrigin *origin, const char *command, const char *machine,
                         const char *option, const char *operand)
{
    g_autoptr(GString) line = g_string_new("lnt-analyze "), shown = g_string_new(NULL);
    g_string_append(line, command);
    append_option(line, "--machine", machine);
    if (option)
        append_option(line, option, operand);
    else if (operand && *operand != '-')
        append_word(line, operand);
    append_option(line, "--db", g_strcmp0(origin->db, LNT_DEFAULT_STORE) ? origin->db : NULL);
    append_option(line, "--config", origin->config);
    append_option(line, "--repo", origin->repo);
    if (!option && operand && *operand == '-')
        append_option(line, "--", operand);
    lnt_escape_terminal(shown, line->str);
    return g_string_equal(line, shown) ? g_strdup(line->str) : NULL;
}

char *lnt_phrase_look_command(const LntOrigin *origin, const LntMember *member)
{
    const LntEntry *entry = member->entry;
    const char *machine =
        member->section->report->machines->len > 1 ? entry->history->machine : NULL;
    if (entry->finding.test == LNT_NO_ID)
        return lnt_phrase_command(origin, "trend", machine, NULL, NULL);
    if (entry->explanation && entry->explanation->function)
        return lnt_phrase_command(origin, "why", machine, NULL, entry->test);
    return lnt_phrase_command(origin, "report", machine, "--explain", entry->test);
}

char *lnt_phrase_accept_command(const LntOrigin *origin, const LntIncident *incident)
{
    return lnt_phrase_command(origin, "triage accept", NULL, NULL, incident->id);
}
