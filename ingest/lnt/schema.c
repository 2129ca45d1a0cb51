#include "ingest/lnt/schema.h"

/* The measured metrics of the suites nts and compile. */
static const LntInputMetric BUILTIN[] = {
    {.name = "execution_time", LNT_UNIT_SECONDS, LNT_BETTER_LOWER, LNT_FOLLOWS_HASH_YES},
    {.name = "compile_time", LNT_UNIT_SECONDS, LNT_BETTER_LOWER, LNT_FOLLOWS_HASH_NO},
    {.name = "code_size", LNT_UNIT_BYTES, LNT_BETTER_LOWER, LNT_FOLLOWS_HASH_NO},
    {.name = "mem_bytes", LNT_UNIT_BYTES, LNT_BETTER_LOWER, LNT_FOLLOWS_HASH_NO},
    {.name = "score", NULL, LNT_BETTER_HIGHER, LNT_FOLLOWS_HASH_YES},
    {.name = "user_time", LNT_UNIT_SECONDS, LNT_BETTER_LOWER, LNT_FOLLOWS_HASH_UNKNOWN},
    {.name = "sys_time", LNT_UNIT_SECONDS, LNT_BETTER_LOWER, LNT_FOLLOWS_HASH_UNKNOWN},
    {.name = "wall_time", LNT_UNIT_SECONDS, LNT_BETTER_LOWER, LNT_FOLLOWS_HASH_UNKNOWN},
    {.name = "size_bytes", LNT_UNIT_BYTES, LNT_BETTER_LOWER, LNT_FOLLOWS_HASH_UNKNOWN},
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

static const LntInputMetric *find_builtin(const char *key)
{
    for (size_t i = 0; i < G_N_ELEMENTS(BUILTIN); i++) {
        if (BUILTIN[i].name[0] == key[0] && strcmp(BUILTIN[i].name, key) == 0)
            return &BUILTIN[i];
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
    const LntInputMetric *builtin = find_builtin(key);
    if (!builtin)
        return (LntField){type_by_name(key), {.name = key}};
    LntField field = {LNT_FIELD_REAL, *builtin};
    field.metric.is_builtin = true;
    return field;
}

static bool is_convertible(const char *unit)
{
    return unit && *unit && strcmp(lnt_unit_parse(unit).base, unit) != 0;
}

/* A schema may give a unit and its abbreviation. The abbreviation is used, unless only the full
 * name is one that we can convert. */
static const char *choose_unit(const LntTree *entry)
{
    const char *unit = lnt_tree_get_text(entry, "unit"),
               *brief = lnt_tree_get_text(entry, "unit_abbrev");
    bool takes_brief = brief && *brief && (is_convertible(brief) || !is_convertible(unit));
    const char *chosen = takes_brief ? brief : unit;
    return chosen && *chosen ? g_intern_string(chosen) : NULL;
}

static bool read_flag(const LntTree *entry, const char *key, bool *flag, GError **error)
{
    const char *text = lnt_tree_show(lnt_tree_get(entry, key));
    return !text || lnt_parse_flag(text, flag) ||
           lnt_fail(error, "%s of metric '%s' is '%s', not true or false", key,
                    lnt_tree_get_text(entry, "name"), text);
}

static bool declare_metric(LntSchema *schema, const LntTree *entry, GError **error)
{
    const char *name = g_intern_string(lnt_tree_get_text(entry, "name"));
    const char *type = lnt_tree_get_text(entry, "type");
    if (!name)
        return lnt_fail(error, "a metric has no name");
    LntField field = lnt_schema_field(schema, name);
    if (!type || lnt_word_find(type, "real"))
        field.type = LNT_FIELD_REAL;
    else if (lnt_word_find(type, "status"))
        field.type = strcmp(name, "hash_status") == 0 ? LNT_FIELD_IGNORED : LNT_FIELD_STATUS;
    else if (lnt_word_find(type, "hash"))
        field.type = strcmp(name, "hash") == 0 ? LNT_FIELD_HASH : LNT_FIELD_IGNORED;
    else
        return lnt_fail(error, "the type of metric '%s' is '%s', not Real, Status or Hash", name,
                        type);

    LntInputMetric *metric = &field.metric;
    bool higher = metric->better == LNT_BETTER_HIGHER,
         follows_hash = metric->follows_hash == LNT_FOLLOWS_HASH_YES;
    if (!read_flag(entry, "bigger_is_better", &higher, error) ||
        !read_flag(entry, "ignore_same_hash", &follows_hash, error))
        return false;
    const char *unit = choose_unit(entry);
    /* Reports have no units. The series keeps the schema's unit, so that it can also take a later
     * report that comes without the schema. */
    *metric =
        (LntInputMetric){.name = name,
                         .has_schema_unit = unit || metric->has_schema_unit,
                         .is_builtin = metric->is_builtin,
                         .unit = unit ? unit : metric->unit,
                         .better = higher ? LNT_BETTER_HIGHER : LNT_BETTER_LOWER,
                         .follows_hash = follows_hash ? LNT_FOLLOWS_HASH_YES : LNT_FOLLOWS_HASH_NO};
    g_hash_table_insert(schema->fields, (gpointer)name, g_memdup2(&field, sizeof field));
    return true;
}

void lnt_schema_declare(LntInput *input, LntSchema *schema, const LntTree *metrics)
{
    for (size_t i = 0; i < lnt_tree_length(metrics) && !input->error; i++)
        declare_metric(schema, lnt_tree_item(metrics, i), &input->error);
}

/* How many of the tests' keys the schema declares. NULL stands for the built-in suites. */
static size_t count_known(const LntSchema *schema, const LntTree *tests)
{
    size_t count = 0;
    for (size_t i = 0; i < lnt_tree_length(tests); i++) {
        LNT_FOR_MEMBERS (member, lnt_tree_item(tests, i)) {
            const char *key = member->key;
            bool known =
                schema ? g_hash_table_contains(schema->fields, key) : find_builtin(key) != NULL;
            count += known && type_by_name(key) == LNT_FIELD_REAL;
        }
    }
    return count;
}

const LntSchema *lnt_schema_choose(const LntIngestCall *call, const char *suite,
                                   const LntTree *tests)
{
    const LntSchema *best = NULL;
    size_t most = call->schemas->len && !suite ? count_known(NULL, tests) : 0;
    LNT_FOR_EACH_POINTER (const LntSchema, schema, call->schemas) {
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

static bool is_schema(const char *head)
{
    if (head[strspn(head, LNT_SPACES)] == '{')
        return (strstr(head, "\"run_fields\"") || strstr(head, "\"machine_fields\"")) &&
               strstr(head, "\"metrics\"");
    return has_line(head, "metrics:") &&
           (has_line(head, "run_fields:") || has_line(head, "format_version:") ||
            has_line(head, "commit_fields:") || has_line(head, "machine_fields:"));
}

static void read_file(LntInput *input)
{
    const GString *text = lnt_input_text(input, LNT_MAX_SETTINGS_MIB);
    const LntTree *tree =
        text ? lnt_yaml_parse(input->pool, text->str, text->len, &input->error) : NULL;
    const char *name = lnt_tree_get_text(tree, "name");
    if (!name || !lnt_tree_has_list(tree, "metrics")) {
        lnt_input_fail(input, "a schema needs a 'name' and a list 'metrics'");
        return;
    }
    LntSchema *schema = lnt_schema_new(name);
    g_ptr_array_add(input->call->schemas, schema);
    lnt_schema_declare(input, schema, lnt_tree_get(tree, "metrics"));
    const LntTree *fields = lnt_tree_get(tree, "run_fields");
    for (size_t i = 0; i < lnt_tree_length(fields); i++) {
        const LntTree *field = lnt_tree_item(fields, i);
        if (lnt_tree_get_flag(field, "order") && lnt_tree_get_text(field, "name"))
            g_ptr_array_add(schema->order_fields, g_strdup(lnt_tree_get_text(field, "name")));
    }
}

const LntReader lnt_reader_lnt_schema = {"lnt-schema", read_file, .matches_head = is_schema};
