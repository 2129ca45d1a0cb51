/* Parses documents into trees, within the limits on input. Each function returns a tree that
 * belongs to `pool`, or NULL and an error that names the line. A NUL must follow the text. */
#pragma once

#include "ingest/tree.h"

#define LNT_BINARY_PLIST "bplist00" /* the first bytes of one */

/* Parses the JSON value at the start of `text`. `rest` is set to what follows it and its spaces.
 * Beyond the standard, NaN, nan, Infinity and inf are numbers. */
const LntTree *lnt_json_parse(LntTreePool *pool, const char *text, size_t length, const char **rest,
                              GError **error);

/* Parses a property list, XML or binary. Its scalars all become strings. */
const LntTree *lnt_plist_parse(LntTreePool *pool, const char *bytes, size_t length, GError **error);

/* Parses YAML, whose scalars all become strings. */
const LntTree *lnt_yaml_parse(LntTreePool *pool, const char *text, size_t length, GError **error);
