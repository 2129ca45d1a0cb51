#include "ingest/git.h"

#include <string.h>

#include "ingest/program.h"

char **lnt_git_run(const char *const *words, const char *input, GError **error)
{
    g_autofree char *program = g_find_program_in_path(words[0]);
    if (!program)
        return lnt_fail_null(error,
                             "'git' is not installed" LNT_HINT "it is in Debian's package git");
    g_autoptr(GBytes) bytes = g_bytes_new_static(input, strlen(input));
    /* A partial clone would ask its remote about every hash that it lacks. */
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "GIT_NO_LAZY_FETCH", "1", TRUE);
    /* In a hook, this names the hook's repository, and would overrule -C. */
    environment = g_environ_unsetenv(environment, "GIT_DIR");
    g_autofree char *output = NULL, *complaint = NULL;
    int status = 0;
    if (!lnt_program_run(words, environment, bytes, &output, &complaint, &status, error))
        return NULL;
    if (status != 0)
        return lnt_fail_null(error, "git says: %s", g_strchomp(complaint));
    return g_strsplit(output, "\n", -1);
}
