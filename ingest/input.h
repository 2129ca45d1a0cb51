/* The bytes of one file, unpacked if it is gzipped and without a byte-order mark. */
#pragma once

#include "model/error.h"

typedef struct LntInput LntInput;

/* "-" is standard input. Errors here and below do not name the file. */
LntInput *lnt_input_open(const char *path, GError **error);
LntInput *lnt_input_from_bytes(GBytes *bytes);
void lnt_input_free(LntInput *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntInput, lnt_input_free)

/* The bytes in hand, with a NUL after them. At first they are the head of the file, which is what
 * formats are recognised by. */
const GString *lnt_input_bytes(const LntInput *input);

/* Replaces the bytes in hand with those that follow; with none at the end of the file. */
bool lnt_input_advance(LntInput *input, GError **error);

/* Extends the bytes in hand to the end of the file. */
const GString *lnt_input_whole(LntInput *input, int limit_mib, GError **error);

/* The path of a regular file that is not packed, which a library may open itself; else NULL. */
const char *lnt_input_plain_path(const LntInput *input);
