#include "os/git.h"

#include <string.h>

#include "model/revision.h"
#include "os/process.h"

GStrv lnt_git_plain_environment(void)
{
    static const char *const of_one_repository[] = {
        "GIT_DIR",        "GIT_WORK_TREE",        "GIT_INDEX_FILE",
        "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"};
    GStrv environment = g_get_environ();
    for (size_t i = 0; i < G_N_ELEMENTS(of_one_repository); i++)
        environment = g_environ_unsetenv(environment, of_one_repository[i]);
    return environment;
}

bool lnt_git_run(const char *repository, const char **arguments, const char *input,
                 LntProcessOptions options, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "git", "-C", repository ? repository : ".", NULL);
    g_strv_builder_addv(builder, arguments);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    /* A partial clone would ask its remote about every hash that it lacks. */
    g_auto(GStrv) environment =
        g_environ_setenv(lnt_git_plain_environment(), "GIT_NO_LAZY_FETCH", "1", TRUE);
    environment = g_environ_unsetenv(environment, "GIT_DIFF_OPTS"); /* it overrules --unified */

    g_autoptr(GBytes) bytes = g_bytes_new_static(input, strlen(input));
    g_autoptr(GString) messages = g_string_new(NULL);
    options.package = "git";
    options.environment = environment;
    options.input = bytes;
    options.messages = messages;
    options.closes_files = true;
    LntProcessResult result;
    return lnt_process_run((const char *const *)argv, &options, &result, error) &&
           (result.status == 0 || lnt_fail(error, "git says: %s", g_strchomp(messages->str)));
}

/* The lines that git prints for `input`. */
static GStrv git_lines(const char *repository, const char **arguments, const char *input,
                       GError **error)
{
    g_autoptr(GString) output = g_string_new(NULL);
    if (!lnt_git_run(repository, arguments, input, (LntProcessOptions){.output = output}, error))
        return NULL;
    if (g_str_has_suffix(output->str, "\n"))
        g_string_truncate(output, output->len - 1);
    return g_strsplit(output->str, "\n", -1);
}

static char *git_first_line(const char *repository, const char **arguments, GError **error)
{
    g_auto(GStrv) lines = git_lines(repository, arguments, "", error);
    return lines ? g_strdup(lines[0]) : NULL;
}

/* For each line of `questions`, the full hash of the commit that it names, or NULL. */
static GPtrArray *ask_for_commits(const char *repository, const char *questions, guint count,
                                  GError **error)
{
    const char *arguments[] = {"cat-file", "--batch-check=%(objectname)", NULL};
    g_auto(GStrv) answers = git_lines(repository, arguments, questions, error);
    if (!answers)
        return NULL;
    GPtrArray *commits = g_ptr_array_new_full(count, g_free);
    /* For a name that it does not know, git prints a remark such as "NAME missing". */
    for (char **answer = answers; *answer; answer++)
        g_ptr_array_add(commits, strchr(*answer, ' ') ? NULL : g_strdup(*answer));
    g_ptr_array_set_size(commits, (gint)count);
    return commits;
}

/* What a tag may be made of, and what a name such as HEAD~2 adds. Anything else could make git
 * search, as ":/text" does, or give up, as a mistaken "@{upstream}" does. */
static bool is_safe(const char *name, bool may_be_relative)
{
    for (const char *at = name; *at; at++) {
        if ((guchar)*at <= ' ' || strchr(may_be_relative ? ":{" : ":{~^", *at))
            return false;
    }
    return true;
}

/* Appends the line that asks for a revision. A number is looked for among the tags alone, since git
 * would take 1040 for the start of a hash. */
static void append_question(GString *questions, const char *revision, bool is_number,
                            LntGitNames which)
{
    g_autofree char *name = g_strdup(revision ? revision : "");
    if (g_str_has_suffix(name, LNT_DIRTY_SUFFIX))
        name[strlen(name) - strlen(LNT_DIRTY_SUFFIX)] = '\0';
    g_autofree char *hash = lnt_revision_hash(name);
    is_number |= strlen(name) < LNT_USUAL_HASH && !name[strspn(name, G_CSET_DIGITS)];
    bool is_tag = is_number || (!hash && which == LNT_GIT_LASTING_NAMES);
    const char *prefix = is_tag && !g_str_has_prefix(name, "refs/tags/") ? "refs/tags/" : "";
    if (*name && is_safe(name, !is_tag))
        g_string_append_printf(questions, "%s%s", prefix, name);
    g_string_append(questions, "^{commit}\n");
}

GPtrArray *lnt_git_find_commits(const char *repository, const GPtrArray *names, LntGitNames which,
                                GError **error)
{
    g_autoptr(GPtrArray) numbers = lnt_revisions_numbers(names);
    g_autoptr(GString) questions = g_string_new(NULL);
    for (guint i = 0; i < names->len; i++)
        append_question(questions, names->pdata[i], numbers && numbers->pdata[i], which);
    return ask_for_commits(repository, questions->str, names->len, error);
}

/* The commits, each of which may be NULL, that a branch is at here and on the remote "origin". */
static GPtrArray *find_branch(const char *repository, const char *branch, GError **error)
{
    const char *name = is_safe(branch, false) ? branch : "";
    g_autofree char *questions =
        g_strdup_printf("%s^{commit}\nrefs/remotes/origin/%s^{commit}\n", name, name);
    return ask_for_commits(repository, questions, 2, error);
}

static bool is_found(const GPtrArray *tips)
{
    return tips->pdata[0] || tips->pdata[1];
}

static GPtrArray *find_default_branch(const char *repository, GError **error)
{
    static const char remote[] = "refs/remotes/origin/";
    const char *arguments[] = {"symbolic-ref", "--quiet", "refs/remotes/origin/HEAD", NULL};
    g_autofree char *target = git_first_line(repository, arguments, NULL);
    bool is_named = target && g_str_has_prefix(target, remote);
    const char *names[] = {is_named ? target + strlen(remote) : NULL, "main", "master", "trunk"};
    for (size_t i = !is_named; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(GPtrArray) tips = find_branch(repository, names[i], error);
        if (!tips || is_found(tips))
            return g_steal_pointer(&tips);
    }
    return find_branch(repository, "HEAD", error);
}

static void append_commits(GString *lines, const char *prefix, const GPtrArray *commits)
{
    LNT_FOR_EACH_POINTER (const char, commit, commits) {
        if (commit)
            g_string_append_printf(lines, "%s%s\n", prefix, commit);
    }
}

/* Adds a line "TIME HASH PARENT..." to the graph, which has the parents already. */
static void add_commit(LntCommitGraph *graph, char *line)
{
    char *rest = NULL;
    LntCommit commit = {.time = g_ascii_strtoll(line, &rest, 10),
                        .first_parent = graph->parents->len};
    const char *hash = strtok_r(rest, " ", &rest);
    for (const char *word; hash && (word = strtok_r(NULL, " ", &rest));) {
        guint parent = lnt_commit_graph_find(graph, word);
        if (parent != LNT_NO_COMMIT)
            g_array_append_val(graph->parents, parent);
    }
    commit.n_parents = graph->parents->len - commit.first_parent;
    g_array_append_val(graph->commits, commit);
    if (hash)
        g_hash_table_insert(graph->indexes, g_string_chunk_insert(graph->text, hash),
                            GUINT_TO_POINTER(graph->commits->len));
}

static bool add_commits(gpointer graph, const char *text, size_t length,
                        G_GNUC_UNUSED GError **error)
{
    g_autofree char *lines = g_strndup(text, length);
    for (char *line, *rest = lines; (line = strtok_r(rest, "\n", &rest));)
        add_commit(graph, line);
    return true;
}

static bool mark_other_branches(const char *repository, LntCommitGraph *graph,
                                const GPtrArray *tips, GError **error)
{
    g_autoptr(GString) excluded = g_string_new(NULL);
    append_commits(excluded, "^", tips);
    const char *arguments[] = {"rev-list", "--branches", "--remotes", "--stdin", NULL};
    g_auto(GStrv) hashes = git_lines(repository, arguments, excluded->str, error);
    for (char **hash = hashes; hash && *hash; hash++) {
        guint index = lnt_commit_graph_find(graph, *hash);
        if (index != LNT_NO_COMMIT)
            g_array_index(graph->commits, LntCommit, index).on_other_branch = true;
    }
    return hashes;
}

bool lnt_git_is_shallow(const char *repository)
{
    const char *arguments[] = {"rev-parse", "--is-shallow-repository", NULL};
    g_autofree char *answer = git_first_line(repository, arguments, NULL);
    return g_strcmp0(answer, "true") == 0;
}

LntCommitGraph *lnt_git_read_graph(const char *repository, const GPtrArray *commits,
                                   const char *branch, GError **error)
{
    g_autoptr(GPtrArray) tips =
        branch ? find_branch(repository, branch, error) : find_default_branch(repository, error);
    if (!tips)
        return NULL;
    if (branch && !is_found(tips))
        return lnt_fail_null(
            error, "it has no branch '%s'" LNT_HINT "fetch it, or change 'branch' in the settings",
            branch);
    g_autoptr(GString) wanted = g_string_new(NULL);
    append_commits(wanted, "", tips);
    append_commits(wanted, "", commits);
    g_autoptr(LntCommitGraph) graph = lnt_commit_graph_new();
    const char *arguments[] = {"rev-list",    "--topo-order", "--reverse", "--parents",
                               "--timestamp", "--stdin",      NULL};
    LntProcessOptions options = {.reader = add_commits, .reader_data = graph};
    if (!lnt_git_run(repository, arguments, wanted->str, options, error))
        return NULL;
    LNT_FOR_EACH_POINTER (const char, tip, tips) {
        guint index = lnt_commit_graph_find(graph, tip);
        if (index != LNT_NO_COMMIT)
            g_array_append_val(graph->tips, index);
    }
    graph->tips_are_chosen = branch;
    graph->is_shallow = lnt_git_is_shallow(repository);
    if (graph->is_shallow && !mark_other_branches(repository, graph, tips, error))
        return NULL;
    return g_steal_pointer(&graph);
}

char *lnt_git_find_commit(const char *repository, const char *name, GError **error)
{
    g_autofree char *commit = g_strconcat(name, "^{commit}", NULL);
    const char *arguments[] = {"rev-parse", "--verify", "--end-of-options", commit, NULL};
    char *found = git_first_line(repository, arguments, NULL);
    if (found || !error)
        return found;
    g_autoptr(GError) cause = NULL;
    g_autofree char *top = lnt_git_top_folder(repository, &cause);
    const char *place = repository ? repository : ".";
    if (!top)
        return lnt_fail_null(
            error, "cannot find revision '%s' in '%s': %s%s", name, place, cause->message,
            strstr(cause->message, LNT_HINT) ? "" : LNT_HINT "give the repository with --repo");
    return lnt_fail_null(error, "cannot find revision '%s' in '%s'" LNT_HINT "%s", name, place,
                         lnt_git_is_shallow(repository)
                             ? "this is a shallow clone; 'git fetch --unshallow' gets the rest"
                             : "fetch or commit it, or give another repository with --repo");
}

bool lnt_git_is_ancestor(const char *repository, const char *ancestor, const char *commit)
{
    const char *arguments[] = {"merge-base", ancestor, commit, NULL};
    g_autofree char *base = git_first_line(repository, arguments, NULL);
    return g_strcmp0(base, ancestor) == 0 && !g_str_equal(ancestor, commit);
}

GStrv lnt_git_first_parent_line(const char *repository, const char *first, const char *last,
                                GError **error)
{
    g_autofree char *range = g_strconcat(first, "..", last, NULL);
    const char *arguments[] = {"rev-list", "--first-parent", "--ancestry-path", "--reverse", range,
                               NULL};
    g_auto(GStrv) later = git_lines(repository, arguments, "", error);
    if (!later)
        return NULL;
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    g_strv_builder_add(all, first);
    g_strv_builder_addv(all, (const char **)later);
    return g_strv_builder_end(all);
}

GStrv lnt_git_range(const char *repository, const char *first, const char *last, GError **error)
{
    g_autofree char *range = g_strconcat(first, "..", last, NULL);
    const char *arguments[] = {"rev-list", "--first-parent", "--reverse", range, NULL};
    return git_lines(repository, arguments, "", error);
}

char *lnt_git_branch_point(const char *repository, const char *branch, GError **error)
{
    g_autoptr(GPtrArray) tips =
        branch ? find_branch(repository, branch, error) : find_default_branch(repository, error);
    if (!tips)
        return NULL;
    /* With both tips, git takes the newer of their merge bases with HEAD. */
    const char *local = tips->pdata[0], *remote = tips->pdata[1];
    const char *arguments[] = {"merge-base", "HEAD", local ? local : remote, remote, NULL};
    char *base = is_found(tips) ? git_first_line(repository, arguments, NULL) : NULL;
    return base ? base
                : lnt_fail_null(error,
                                "HEAD shares no commit with the %s branch" LNT_HINT
                                "fetch the whole history, or give --base",
                                branch ? branch : "default");
}

bool lnt_git_describe(const char *repository, const char *revision, char **author, char **subject)
{
    const char *arguments[] = {
        "log", "-1", "--no-show-signature", "--format=%an%n%s%n.", "--end-of-options", revision,
        "--",  NULL};
    g_auto(GStrv) lines = git_lines(repository, arguments, "", NULL);
    if (!lines || g_strv_length(lines) < 2)
        return false;
    *author = g_utf8_make_valid(lines[0], -1);
    *subject = g_utf8_make_valid(lines[1], -1);
    return true;
}

char *lnt_git_top_folder(const char *folder, GError **error)
{
    const char *of_tree[] = {"rev-parse", "--show-toplevel", NULL};
    const char *of_bare[] = {"rev-parse", "--absolute-git-dir", NULL};
    char *top = git_first_line(folder, of_tree, NULL);
    return top ? top : git_first_line(folder, of_bare, error);
}
