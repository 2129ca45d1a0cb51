/* YAML, in which LNT's schemas are written. */
#include <yaml.h>

#include "ingest/parsers/builder.h"
#include "ingest/parsers/parsers.h"

static bool take_yaml_event(LntTreeBuilder *builder, const yaml_event_t *event, GError **error)
{
    switch (event->type) {
    case YAML_MAPPING_START_EVENT:
        return lnt_tree_builder_open(builder, LNT_TREE_OBJECT, error);
    case YAML_SEQUENCE_START_EVENT:
        return lnt_tree_builder_open(builder, LNT_TREE_LIST, error);
    case YAML_MAPPING_END_EVENT:
    case YAML_SEQUENCE_END_EVENT:
        lnt_tree_builder_close(builder);
        return true;
    case YAML_ALIAS_EVENT:
        return lnt_fail(error, "aliases such as '*%s' are not read" LNT_HINT "write the value out",
                        (const char *)event->data.alias.anchor);
    case YAML_SCALAR_EVENT:
        if (!lnt_tree_builder_wants_key(builder))
            return lnt_tree_builder_add(
                builder, lnt_tree_new_string(builder->pool, (char *)event->data.scalar.value),
                error);
        lnt_tree_builder_key(builder, (char *)event->data.scalar.value, event->data.scalar.length);
        return true;
    default:
        return true;
    }
}

const LntTree *lnt_yaml_parse(LntTreePool *pool, const char *text, size_t length, GError **error)
{
    yaml_parser_t parser;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, length);
    g_auto(LntTreeBuilder) builder = {.pool = pool};
    bool ok = true;
    for (bool done = false; ok && !done;) {
        yaml_event_t event;
        bool parsed = yaml_parser_parse(&parser, &event);
        ok = parsed ? take_yaml_event(&builder, &event, error)
                    : lnt_fail(error, "not valid YAML: %s", parser.problem);
        /* For a bad byte, libyaml has only an offset. */
        if (parser.error == YAML_READER_ERROR)
            g_prefix_error(error, "byte %zu: ", parser.problem_offset + 1);
        else if (!ok)
            g_prefix_error(
                error, "line %zu: ", (parsed ? event.start_mark : parser.problem_mark).line + 1);
        done = event.type == YAML_DOCUMENT_END_EVENT || event.type == YAML_STREAM_END_EVENT;
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
    if (ok && !builder.root)
        return lnt_fail_null(error, "there is nothing in it");
    return ok ? builder.root : NULL;
}
