#include "ingest/lnt/schema.h"

#include <string.h>

#include "ingest/bounds.h"
#include "ingest/readers.h"
#include "ingest/words.h"

/* The measured metrics of the suites nts and compile. */
static const LntQuantity STOCK[] = {
    {.metric = "execution_time", LNT_UNIT_SECONDS, LNT_BETTER_LOWER, LNT_COVER_BINARY},
    {.metric = "compile_time", LNT_UNIT_SECONDS, LNT_BETTER_LOWER, LNT_COVER_NONE},
    {.metric = "code_size", LNT_UNIT_BYTES, LNT_BETTER_LOWER, LNT_COVER_NONE},
    {.metric = "mem_bytes", LNT_UNIT_BYTES, LNT_BETTER_LOWER, LNT_COVER_NONE},
    {.metric = "score", NULL, LNT_BETTER_HIGHER, LNT_COVER_BINARY},
    {.metric = "user_time", LNT_UNIT_SECONDS, LNT_BETTER_LOWER, LNT_COVER_UNKNOWN},
    {.metric = "sys_time", LNT_UNIT_SECONDS, LNT_BETTER_LOWER, LNT_COVER_UNKNOWN},
    {.metric = "wall_time", LNT_UNIT_SECONDS, LNT_BETTER_LOWER, LNT_COVER_UNKNOWN},
    {.metric = "size_bytes", LNT_UNIT_BYTES, LNT_BETTER_LOWER, LNT_COVER_UNKNOWN},
};

LntSchema *lnt_schema_new(const char *name)
{
    LntSchema *schema = g_new(LntSchema, 1);
    *schema =
        (LntSchema){g_strdup(name), g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
                    g_ptr_array_new_with_free_func(g_free)};
    return schema;
}

void lnt_schema_free(LntSchema *schema)
{
    if (!schema)
        return;
    g_free(schema->name);
    g_hash_table_unref(schema->fields);
    g_ptr_array_unref(schema->order_fields);
    g_free(schema);
}

static const LntQuantity *find_stock(const char *key)
{
    for (size_t i = 0; i < G_N_ELEMENTS(STOCK); i++) {
        if (STOCK[i].metric[0] == key[0] && strcmp(STOCK[i].metric, key) == 0)
            return &STOCK[i];
    }
    return NULL;
}

static LntFieldType type_by_name(const char *key)
{
    if (strcmp(key, "hash") == 0)
        return LNT_FIELD_HASH;
    if (strcmp(key, "profile") == 0)
        return LNT_FIELD_PROFILE;
    /* hash_status says that the hash could not be taken, not that the test failed. */
    if (strcmp(key, "name") == 0 || strcmp(key, "id") == 0 || strcmp(key, "hash_status") == 0 ||
        g_str_has_suffix(key, "_id") || g_str_has_suffix(key, "_hash"))
        return LNT_FIELD_IGNORED;
    return strcmp(key, "status") == 0 || g_str_has_suffix(key, "_status") ? LNT_FIELD_STATUS
                                                                          : LNT_FIELD_REAL;
}

LntField lnt_schema_field(const LntSchema *schema, const char *key)
{
    const LntField *declared = schema ? g_hash_table_lookup(schema->fields, key) : NULL;
    if (declared)
        return *declared;
    const LntQuantity *stock = find_stock(key);
    if (!stock)
        return (LntField){type_by_name(key), {.metric = key}};
    LntField field = {LNT_FIELD_REAL, *stock};
    field.quantity.is_stock = true;
    return field;
}

static bool is_known_unit(const char *unit)
{
    return unit && *unit && strcmp(lnt_unit_parse(unit).base, unit) != 0;
}

/* A schema has two labels for a unit. The brief one is better, unless only the other is known. */
static const char *choose_unit(const json_object *metric)
{
    const char *unit = lnt_tree_get_text(metric, "unit"),
               *brief = lnt_tree_get_text(metric, "unit_abbrev");
    bool takes_brief = brief && *brief && (is_known_unit(brief) || !is_known_unit(unit));
    const char *chosen = takes_brief ? brief : unit;
    return chosen && *chosen ? g_intern_string(chosen) : NULL;
}

static bool read_flag(const json_object *metric, const char *key, bool *flag, GError **error)
{
    const char *text = json_object_get_string(lnt_tree_get(metric, key));
    return !text || lnt_parse_flag(text, flag) ||
           lnt_fail(error, "%s of metric '%s' is '%s', not true or false", key,
                    lnt_tree_get_text(metric, "name"), text);
}

bool lnt_schema_declare(LntSchema *schema, const json_object *metric, GError **error)
{
    const char *name = g_intern_string(lnt_tree_get_text(metric, "name"));
    const char *type = lnt_tree_get_text(metric, "type");
    if (!name)
        return lnt_fail(error, "a metric has no name");
    LntField field = lnt_schema_field(schema, name);
    if (!type || lnt_word_rank(type, "real"))
        field.type = LNT_FIELD_REAL;
    else if (lnt_word_rank(type, "status"))
        field.type = strcmp(name, "hash_status") == 0 ? LNT_FIELD_IGNORED : LNT_FIELD_STATUS;
    else if (lnt_word_rank(type, "hash"))
        field.type = strcmp(name, "hash") == 0 ? LNT_FIELD_HASH : LNT_FIELD_IGNORED;
    else
        return lnt_fail(error, "the type of metric '%s' is '%s', not Real, Status or Hash", name,
                        type);

    LntQuantity *quantity = &field.quantity;
    bool higher = quantity->better == LNT_BETTER_HIGHER,
         covered = quantity->cover == LNT_COVER_BINARY;
    if (!read_flag(metric, "bigger_is_better", &higher, error) ||
        !read_flag(metric, "ignore_same_hash", &covered, error))
        return false;
    const char *unit = choose_unit(metric);
    /* Reports have bare numbers, so the series must remember the unit for one that comes without
     * its schema. */
    *quantity = (LntQuantity){.metric = name,
                              .keeps_scale = unit || quantity->keeps_scale,
                              .is_stock = quantity->is_stock,
                              .unit = unit ? unit : quantity->unit,
                              .better = higher ? LNT_BETTER_HIGHER : LNT_BETTER_LOWER,
                              .cover = covered ? LNT_COVER_BINARY : LNT_COVER_NONE};
    g_hash_table_insert(schema->fields, (gpointer)name, g_memdup2(&field, sizeof field));
    return true;
}

/* How many of the tests' keys the schema knows. NULL stands for the stock suites. */
static size_t count_known(const LntSchema *schema, json_object *tests)
{
    size_t count = 0;
    for (size_t i = 0; i < lnt_tree_length(tests); i++) {
        LNT_FOR_MEMBERS (member, lnt_tree_item(tests, i)) {
            const char *key = lh_entry_k(member);
            bool known =
                schema ? g_hash_table_contains(schema->fields, key) : find_stock(key) != NULL;
            count += known && type_by_name(key) == LNT_FIELD_REAL;
        }
    }
    return count;
}

const LntSchema *lnt_schema_choose(const LntCall *call, const char *suite, json_object *tests)
{
    const LntSchema *best = NULL;
    size_t most = call->schemas->len && !suite ? count_known(NULL, tests) : 0;
    for (guint i = 0; i < call->schemas->len; i++) {
        const LntSchema *schema = call->schemas->pdata[i];
        if (suite && strcmp(schema->name, suite) == 0)
            return schema;
        size_t known = suite ? 0 : count_known(schema, tests);
        bool wins_tie = known > 0 && (!best || strcmp(schema->name, LNT_DEFAULT_SUITE) == 0);
        if (known > most || (known == most && wins_tie)) {
            best = schema;
            most = known;
        }
    }
    return best;
}

static bool has_line(const char *text, const char *start)
{
    for (const char *found = text; (found = strstr(found, start)); found++) {
        if (found == text || found[-1] == '\n' || found[-1] == '\r')
            return true;
    }
    return false;
}

bool lnt_schema_recognises(const char *head)
{
    if (head[strspn(head, " \t\r\n")] == '{')
        return strstr(head, "\"run_fields\"") && strstr(head, "\"metrics\"");
    return has_line(head, "metrics:") &&
           (has_line(head, "run_fields:") || has_line(head, "format_version:"));
}

static bool recognises(const LntReading *reading)
{
    return lnt_schema_recognises(lnt_reading_head(reading));
}

static void read_file(LntReading *reading)
{
    const GString *text = lnt_reading_text(reading, LNT_MAX_SETTINGS_MIB);
    g_autoptr(json_object) tree =
        text ? lnt_yaml_parse(text->str, text->len, &reading->error) : NULL;
    const char *name = lnt_tree_get_text(tree, "name");
    if (!name || !lnt_tree_has_list(tree, "metrics")) {
        lnt_reading_fail(reading, "a schema needs a 'name' and a list 'metrics'");
        return;
    }
    LntSchema *schema = lnt_schema_new(name);
    g_ptr_array_add(reading->call->schemas, schema);
    json_object *metrics = lnt_tree_get(tree, "metrics"),
                *fields = lnt_tree_get(tree, "run_fields");
    for (size_t i = 0; i < lnt_tree_length(metrics) && !reading->error; i++)
        lnt_schema_declare(schema, lnt_tree_item(metrics, i), &reading->error);
    for (size_t i = 0; i < lnt_tree_length(fields); i++) {
        const json_object *field = lnt_tree_item(fields, i);
        if (lnt_tree_get_flag(field, "order") && lnt_tree_get_text(field, "name"))
            g_ptr_array_add(schema->order_fields, g_strdup(lnt_tree_get_text(field, "name")));
    }
}

const LntReader lnt_reader_lnt_schema = {"lnt-schema", LNT_FORM_TEXT, recognises, read_file};
