#include "profile/guilt_source.h"

#include <string.h>

#include "profile/names.h"

struct LntRoutines {
    const LntSuspects *suspects;
    GPtrArray *all;
    GHashTable *by_key;   /* a file and name, interned -> a GArray of LntRoutine pointers */
    GHashTable *by_frame; /* LntFrame -> LntRoutine */
    GHashTable *renames;  /* a function's old bare name -> its new one */
    GHashTable *sources;  /* a file -> its lines on the new side, in a GPtrArray */
};

/* The path within the project, or NULL if it lies outside. A relative one has had the project's
 * folder mapped away. Generated files keep "build/" in front. */
static const char *path_within(const char *path, const char *folder)
{
    if (!path || !g_path_is_absolute(path))
        return path && g_str_has_prefix(path, "./") ? path + 2 : path;
    if (!folder)
        return g_str_has_prefix(path, "/usr/") ? NULL : path;
    if (!g_str_has_prefix(path, folder) || path[strlen(folder)] != '/')
        return NULL;
    const char *inner = path + strlen(folder) + 1;
    return g_str_has_prefix(inner, "source/") ? inner + strlen("source/") : inner;
}

static const LntFilePatch *patch_of(const LntRoutines *routines, int side, const char *file)
{
    return routines->suspects->patch ? lnt_patch_find(routines->suspects->patch, side, file) : NULL;
}

/* Where a frame is, in the terms of the new side. */
typedef struct {
    char *file;             /* or NULL */
    guint line, first_line; /* in that file; 0 if unknown */
    bool is_ours;
} Location;

static Location locate(const LntRoutines *routines, int side, const LntFrame *frame)
{
    const char *folder = routines->suspects->folders[side];
    /* Code from a system header that has no frame of its own is that of the function around it. */
    bool is_borrowed = frame->home && (!frame->file || lnt_path_is_system(frame->file));
    const char *source = is_borrowed ? frame->home : frame->file;
    guint line = source == frame->file ? frame->line : 0;
    guint first_line = source == frame->home || !frame->home ? frame->first_line : 0;
    g_autofree char *path = source && g_path_is_absolute(source)
                                ? g_canonicalize_filename(source, "/")
                                : g_strdup(source);
    const char *within = path_within(path, folder), *binary = frame->function->dso->path;
    bool is_our_binary = g_path_is_absolute(binary) && path_within(binary, folder) &&
                         !g_str_has_prefix(binary, "/lib");
    const LntFilePatch *patch = side == LNT_OLD ? patch_of(routines, side, within) : NULL;
    const char *file = patch && patch->paths[LNT_NEW] ? patch->paths[LNT_NEW]
                       : within                       ? within
                                                      : path;
    return (Location){
        g_strdup(file), line ? lnt_patch_follow(patch, side, line) : 0,
        first_line ? lnt_patch_follow(patch, side, first_line) : 0,
        is_our_binary && (within || !path) && !g_str_equal(frame->name, LNT_UNKNOWN_SYMBOL) &&
            !g_str_has_suffix(frame->name, "@plt") && !g_str_equal(frame->name, "_start")};
}

static void free_routine(gpointer data)
{
    LntRoutine *routine = data;
    g_free(routine->file);
    if (routine->words)
        g_hash_table_unref(routine->words);
    g_free(routine);
}

/* Overloads share their name and file, and are told apart by the line on which they begin. That of
 * the old side is inexact where the patch has touched it, so there the nearest is taken. */
static LntRoutine *find_overload(const GArray *overloads, int side, guint first_line)
{
    LntRoutine *nearest = NULL;
    guint least = G_MAXUINT;
    for (guint i = 0; i < overloads->len; i++) {
        LntRoutine *routine = g_array_index(overloads, LntRoutine *, i);
        guint distance =
            first_line && routine->first_line
                ? MAX(first_line, routine->first_line) - MIN(first_line, routine->first_line)
                : 0;
        if (distance < least && (distance == 0 || (side == LNT_OLD && routine->is_on[LNT_NEW]))) {
            nearest = routine;
            least = distance;
        }
    }
    return nearest;
}

/* The new side must come first, since it has the exact places. */
static void add_frame(LntRoutines *routines, int side, const LntFrame *frame)
{
    Location location = locate(routines, side, frame);
    g_autofree char *file = location.file;
    g_autofree char *key = g_strconcat(frame->name, "\n", file, NULL);
    GArray *overloads = lnt_array_in(routines->by_key, lnt_name_intern(key), LntRoutine *);
    guint first_line = location.first_line;
    LntRoutine *routine = find_overload(overloads, side, first_line);
    if (!routine) {
        routine = g_new(LntRoutine, 1);
        *routine = (LntRoutine){
            .name = frame->name, .file = g_steal_pointer(&file), .is_ours = location.is_ours};
        g_ptr_array_add(routines->all, routine);
        g_array_append_val(overloads, routine);
    }
    g_hash_table_insert(routines->by_frame, (gpointer)frame, routine);
    routine->is_on[side] = true;
    routine->first_line = routine->first_line ? routine->first_line : first_line;
    if (first_line == routine->first_line || !first_line)
        routine->last_line = MAX(routine->last_line, location.line);
}

/* "find" of "ns::Table<int>::find<long>". */
static char *bare_name(const char *name)
{
    g_autoptr(GString) plain = g_string_new(NULL);
    for (int depth = 0; *name; name++) {
        depth += *name == '<';
        if (depth == 0)
            g_string_append_c(plain, *name);
        depth -= *name == '>' && depth > 0;
    }
    const char *colon = strrchr(plain->str, ':');
    return g_strdup(colon ? colon + 1 : plain->str);
}

/* A function that has left, and one that has come and begins on the same line, are one. So are two
 * instantiations of a template. */
static void pair_renamed(LntRoutines *routines)
{
    LNT_FOR_EACH_POINTER (LntRoutine, old, routines->all) {
        for (guint i = 0;
             old->is_ours && !old->is_on[LNT_NEW] && old->first_line && i < routines->all->len;
             i++) {
            LntRoutine *new = routines->all->pdata[i];
            if (new->is_on[LNT_OLD] || new->first_line != old->first_line ||
                g_strcmp0(new->file, old->file) != 0)
                continue;
            old->renamed = new;
            new->is_on[LNT_OLD] = true;
            g_hash_table_insert(routines->renames, bare_name(old->name), bare_name(new->name));
            break;
        }
    }
}

static const GPtrArray *lines_of(const LntRoutines *routines, const char *file)
{
    GPtrArray *lines = g_hash_table_lookup(routines->sources, file);
    if (lines)
        return lines;
    lines = g_ptr_array_new_with_free_func(g_free);
    g_hash_table_insert(routines->sources, g_strdup(file), lines);
    const char *folder = routines->suspects->folders[LNT_NEW];
    g_autofree char *path = folder ? g_build_filename(folder, "source", file, NULL) : NULL,
                    *text = NULL;
    if (!path || !g_file_get_contents(path, &text, NULL, NULL))
        return lines;
    g_autofree char **split = g_strsplit(text, "\n", -1);
    for (char **line = split; *line; line++)
        g_ptr_array_add(lines, *line);
    return lines;
}

/* Debug information says where a function's name is. Its type and attributes may stand above that,
 * and it ends where its braces close. */
static void find_extent(const LntRoutines *routines, LntRoutine *routine)
{
    const GPtrArray *lines = lines_of(routines, routine->file);
    if (routine->first_line == 0 || routine->first_line > lines->len)
        return;
    routine->words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool has_opened = false;
    guint line = routine->first_line;
    for (int depth = 0; line <= lines->len && (depth > 0 || !has_opened); line++) {
        g_autoptr(GPtrArray) tokens = lnt_source_tokens(lines->pdata[line - 1]);
        LNT_FOR_EACH_POINTER (const char, token, tokens) {
            depth += (*token == '{') - (*token == '}');
            has_opened |= *token == '{' || (*token == ';' && depth == 0);
            if (g_ascii_isalpha(*token) || *token == '_')
                g_hash_table_add(routine->words, g_strdup(token));
        }
    }
    routine->last_line = MAX(routine->last_line, line - 1);
    for (; routine->first_line > 1; routine->first_line--) {
        g_autoptr(GPtrArray) above = lnt_source_tokens(lines->pdata[routine->first_line - 2]);
        if (above->len == 0 || strchr(";{}:", *(char *)above->pdata[above->len - 1]) ||
            (*(char *)above->pdata[0] == '#' &&
             !g_ptr_array_find_with_equal_func(above, "pragma", g_str_equal, NULL)))
            break;
    }
}

static GHashTable *edited_names(const LntRoutines *routines)
{
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; routines->suspects->patch && i < routines->suspects->patch->len; i++) {
        LNT_FOR_EACH (const LntHunk, hunk,
                      g_array_index(routines->suspects->patch, LntFilePatch, i).hunks) {
            if (hunk->count[LNT_OLD] > 0 && lnt_hunk_changes_code(hunk, routines->renames))
                lnt_hunk_add_definitions(hunk, names);
        }
    }
    return names;
}

/* 0 if the patch has not changed its code. */
static guint nearest_edit(const LntRoutines *routines, const LntRoutine *routine, guint line)
{
    const LntFilePatch *file = patch_of(routines, LNT_NEW, routine->file);
    guint nearest = 0;
    for (guint i = 0; file && routine->first_line && i < file->hunks->len; i++) {
        const LntHunk *hunk = &g_array_index(file->hunks, LntHunk, i);
        if (!lnt_hunk_touches(hunk, routine->first_line, routine->last_line) ||
            !lnt_hunk_changes_code(hunk, routines->renames))
            continue;
        guint first = MAX(hunk->start[LNT_NEW], routine->first_line);
        guint last =
            MIN(hunk->start[LNT_NEW] + MAX(hunk->count[LNT_NEW], 1) - 1, routine->last_line);
        guint edited = CLAMP(line, first, last);
        if (!nearest || ABS((gint64)edited - line) < ABS((gint64)nearest - line))
            nearest = edited;
    }
    return nearest;
}

static void find_edits(LntRoutines *routines)
{
    g_autoptr(GHashTable) names = edited_names(routines);
    LNT_FOR_EACH_POINTER (LntRoutine, routine, routines->all) {
        if (!routine->is_ours || !routine->file || routine->renamed)
            continue;
        find_extent(routines, routine);
        routine->is_edited = nearest_edit(routines, routine, 0);
        GHashTableIter iterator;
        g_hash_table_iter_init(&iterator, names);
        for (gpointer name; routine->words && g_hash_table_iter_next(&iterator, &name, NULL);)
            routine->uses_edited_name |= g_hash_table_contains(routine->words, name);
    }
}

LntRoutines *lnt_routines_new(const LntSuspects *suspects)
{
    LntRoutines *routines = g_new(LntRoutines, 1);
    *routines = (LntRoutines){
        .suspects = suspects,
        .all = g_ptr_array_new_with_free_func(free_routine),
        .by_key = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
        .by_frame = g_hash_table_new(NULL, NULL),
        .renames = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .sources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                         (GDestroyNotify)g_ptr_array_unref)};
    for (int side = LNT_NEW; side >= LNT_OLD; side--) {
        const GArray *stacks = lnt_profile_stacks(suspects->profiles[side])->all;
        LNT_FOR_EACH (const LntStack, stack, stacks) {
            for (guint i = 0; i < stack->depth; i++) {
                if (!g_hash_table_contains(routines->by_frame, stack->frames[i]))
                    add_frame(routines, side, stack->frames[i]);
            }
        }
    }
    pair_renamed(routines);
    find_edits(routines);
    return routines;
}

void lnt_routines_free(LntRoutines *routines)
{
    g_hash_table_unref(routines->sources);
    g_hash_table_unref(routines->renames);
    g_hash_table_unref(routines->by_frame);
    g_hash_table_unref(routines->by_key);
    g_ptr_array_unref(routines->all);
    g_free(routines);
}

const LntRoutine *lnt_routine_of(const LntRoutines *routines, const LntFrame *frame)
{
    const LntRoutine *routine = g_hash_table_lookup(routines->by_frame, frame);
    return routine->renamed ? routine->renamed : routine;
}

guint lnt_routine_line(const LntRoutines *routines, int side, const LntFrame *frame)
{
    Location location = locate(routines, side, frame);
    g_free(location.file);
    return location.line;
}

guint lnt_routine_edited_line(const LntRoutines *routines, const LntRoutine *routine, guint line)
{
    guint edited = nearest_edit(routines, routine, line);
    return edited ? edited : line;
}

char *lnt_routine_text(const LntRoutines *routines, const LntRoutine *routine, guint line)
{
    const GPtrArray *lines =
        routine->is_ours && routine->file ? lines_of(routines, routine->file) : NULL;
    return lines && line > 0 && line <= lines->len
               ? g_strstrip(g_utf8_make_valid(lines->pdata[line - 1], -1))
               : NULL;
}
