#include "profile/tool.h"

#include <string.h>

enum { MESSAGE_BYTES = 2000 };

bool lnt_tool_run(const char *const *argv, LntProcessOptions options, char **messages,
                  GError **error)
{
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LC_ALL", "C", TRUE);
    environment = g_environ_setenv(environment, "DEBUGINFOD_URLS", "", TRUE);
    g_autoptr(GString) log = g_string_new(NULL);
    options.environment = environment;
    options.messages = log;
    LntProcessResult result;
    if (!lnt_process_run(argv, &options, &result, error))
        return false;
    char *said = g_strstrip(g_strdelimit(g_string_truncate(log, MESSAGE_BYTES)->str, "\n\t", ' '));
    /* Ubuntu's perf is a script, which says this and names the package that it lacks. */
    bool is_stub = strstr(said, "not found for kernel");
    if (result.status != 0)
        return lnt_fail(error, "%s failed: %s%s", argv[0], *said ? said : "it gave no reason",
                        is_stub ? "" : LNT_HINT "the file may be damaged or cut short");
    if (messages)
        *messages = g_strdup(said);
    return true;
}

GStrv lnt_tool_lines(const char *const *argv, const char *package, GError **error)
{
    g_autoptr(GString) all = g_string_new(NULL);
    if (!lnt_tool_run(argv, (LntProcessOptions){.package = package, .output = all}, NULL, error))
        return NULL;
    return g_strsplit_set(all->str, "\n", -1);
}
