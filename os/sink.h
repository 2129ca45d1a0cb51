/* Standard output, or a file that is replaced only by a whole result. */
#pragma once

#include "model/error.h"

typedef struct LntSink LntSink;

/* `path` is NULL or "-" for standard output. A file that exists keeps its permissions, and its
 * contents until the commit. A pipe or a device is written to directly. */
LntSink *lnt_sink_open(const char *path, GError **error);

/* The width of the terminal that it writes to, or 0 if it is none. */
guint lnt_sink_columns(const LntSink *sink);

bool lnt_sink_write(LntSink *sink, const char *bytes, size_t size, GError **error);

/* Puts the file in its place. */
bool lnt_sink_commit(LntSink *sink, GError **error);

/* Removes what was not committed. */
void lnt_sink_free(LntSink *sink);

/* Whether the reader of a pipe has gone, which needs no message. */
bool lnt_sink_is_closed(const LntSink *sink);
