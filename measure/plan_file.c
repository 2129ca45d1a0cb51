#include "measure/plan_file.h"

#include <json.h>
#include <string.h>

#include "ingest/ingest.h"

static const char *const COLUMNS[] = {"test", "measure", "hash", "binary", NULL};
enum { TEST, MEASURE, HASH, BINARY, N_COLUMNS };

static bool add_row(const char *const *cells, gpointer data, GError **error)
{
    LntPlanFile *plan = data;
    g_autofree char *word = g_ascii_strdown(cells[MEASURE], -1);
    bool measured = g_str_equal(word, "yes") || g_str_equal(word, "true");
    if (!*cells[TEST] || !(measured || g_str_equal(word, "no") || g_str_equal(word, "false")))
        return lnt_fail(error, "each test needs a name, and a 'measure' that is yes or no");
    return lnt_programs_add(measured ? plan->measured : plan->skipped, cells[TEST],
                            *cells[BINARY] ? cells[BINARY] : NULL, cells[HASH], error);
}

static bool read_json(LntPlanFile *plan, const char *text, GError **error)
{
    json_object *document = json_tokener_parse(text);
    json_object *tests = json_object_object_get(document, "plan");
    bool sound = json_object_is_type(tests, json_type_array) ||
                 lnt_fail(error, "it is not the whole JSON that 'lnt-analyze plan' prints");
    for (size_t i = 0; sound && i < json_object_array_length(tests); i++) {
        const char *cells[N_COLUMNS];
        for (int column = 0; column < N_COLUMNS; column++) {
            const char *cell = json_object_get_string(
                json_object_object_get(json_object_array_get_idx(tests, i), COLUMNS[column]));
            cells[column] = cell ? cell : "";
        }
        sound = add_row(cells, plan, error);
    }
    json_object_put(document);
    return sound;
}

LntPlanFile *lnt_plan_file_read(const char *path, GError **error)
{
    g_autoptr(LntPlanFile) plan = g_new(LntPlanFile, 1);
    *plan = (LntPlanFile){lnt_programs_new(), lnt_programs_new(), false};
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return lnt_fail_null(error, "cannot read the plan '%s'", path);
    if (g_regex_match_simple("\\A.*\\btest\\W+measure\\b", text, G_REGEX_CASELESS | G_REGEX_RAW, 0))
        return lnt_ingest_table(path, COLUMNS, MEASURE + 1, add_row, plan, error)
                   ? g_steal_pointer(&plan)
                   : NULL;
    plan->is_list = text[strspn(text, " \t\r\n")] != '{';
    if (!plan->is_list && !read_json(plan, text, error)) {
        g_prefix_error(error, "cannot read the plan '%s': ", path);
        return NULL;
    }
    for (char *line, *rest = text; plan->is_list && (line = strtok_r(rest, "\r\n", &rest));)
        lnt_programs_add(plan->measured, line, NULL, NULL, NULL);
    return g_steal_pointer(&plan);
}

void lnt_plan_file_free(LntPlanFile *plan)
{
    if (!plan)
        return;
    g_hash_table_unref(plan->measured);
    g_hash_table_unref(plan->skipped);
    g_free(plan);
}
