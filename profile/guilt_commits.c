/* Scores a commit by how near its edits come to the guilty lines. */
#include <math.h>

#include "model/text.h"
#include "profile/guilt.h"

/* What an edit counts for, times the growth of the function: on its guilty line, elsewhere in it,
 * in a constant that it uses, and elsewhere in its file. Any other edit of code counts least, since
 * a flag of the build or a type in a header can slow anything. */
static const double ON_LINE = 1, IN_FUNCTION = 0.5, IN_CONSTANT = 0.4, IN_FILE = 0.02,
                    ELSEWHERE = 0.001;

/* An edit that only renames counts for this share of that. */
static const double RENAMING = 0.25;

typedef struct {
    const LntGuilt *guilt;
    char *file;
    guint line, first_line, last_line;
} Place;

static void clear_place(gpointer place)
{
    g_free(((Place *)place)->file);
}

GArray *lnt_guilt_places(const GArray *functions)
{
    GArray *places = lnt_array_new_full(Place, clear_place);
    LNT_FOR_EACH (const LntGuilt, guilt, functions) {
        Place place = {guilt, g_strdup(guilt->file), guilt->line,
                       guilt->first_line ? guilt->first_line : guilt->line,
                       MAX(guilt->last_line, guilt->line)};
        g_array_append_val(places, place);
    }
    return places;
}

static bool defines_any(const LntHunk *hunk, GHashTable *words)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    lnt_hunk_add_definitions(hunk, names);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, names);
    for (gpointer name; words && g_hash_table_iter_next(&iterator, &name, NULL);) {
        if (g_hash_table_contains(words, name))
            return true;
    }
    return false;
}

static double nearness(const Place *place, const LntFilePatch *file, const LntHunk *hunk)
{
    bool is_own = place->file && g_strcmp0(file->paths[LNT_NEW], place->file) == 0;
    if (is_own && lnt_hunk_touches(hunk, place->first_line, place->last_line))
        return lnt_hunk_touches(hunk, place->line, place->line) ? ON_LINE : IN_FUNCTION;
    return defines_any(hunk, place->guilt->words) ? IN_CONSTANT : is_own ? IN_FILE : 0;
}

static bool is_prose(const LntFilePatch *file)
{
    const char *path = file->paths[LNT_NEW] ? file->paths[LNT_NEW] : file->paths[LNT_OLD];
    return !path ||
           g_regex_match_simple("(\\.(md|rst|adoc)|(^|/)(README|NEWS|CHANGES|CHANGELOG)(\\.txt)?)$",
                                path, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static void move_to_parent(Place *place, const GArray *patch)
{
    const LntFilePatch *file = lnt_patch_find(patch, LNT_NEW, place->file);
    if (!file)
        return;
    place->line = lnt_patch_follow(file, LNT_NEW, place->line);
    place->first_line = lnt_patch_follow(file, LNT_NEW, place->first_line);
    place->last_line = lnt_patch_follow(file, LNT_NEW, place->last_line);
    lnt_text_replace(&place->file, g_strdup(file->paths[LNT_OLD]));
}

double lnt_guilt_score_commit(GArray *places, const GArray *patch)
{
    g_autofree double *nearest = g_new0(double, places->len + 1);
    double score = 0;
    LNT_FOR_EACH (const LntFilePatch, file, patch) {
        for (guint i = 0; !is_prose(file) && i < file->hunks->len; i++) {
            const LntHunk *hunk = &g_array_index(file->hunks, LntHunk, i);
            if (!lnt_hunk_changes_code(hunk, NULL))
                continue;
            score = ELSEWHERE;
            double weight = lnt_hunk_only_renames(hunk) ? RENAMING : 1;
            for (guint j = 0; j < places->len; j++)
                nearest[j] = fmax(nearest[j],
                                  weight * nearness(&g_array_index(places, Place, j), file, hunk));
        }
    }
    double growth = 0;
    LNT_FOR_EACH (const Place, place, places)
        growth += place->guilt->after - place->guilt->before;
    for (guint j = 0; j < places->len; j++) {
        Place *place = &g_array_index(places, Place, j);
        score += nearest[j] * (place->guilt->after - place->guilt->before) / growth;
        move_to_parent(place, patch);
    }
    return score;
}
