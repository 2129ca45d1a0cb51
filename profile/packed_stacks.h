/* The part of a stored profile that holds its stacks. */
#pragma once

#include "profile/stacks.h"

/* name, file, line, first line, function, offset, whether it is inlined. Texts and functions
 * are indexes, and the text 0 stands for NULL. */
#define LNT_PACKED_FRAME "(uuuuutb)"
/* frames, event, recording, count, variance, samples */
#define LNT_PACKED_STACK "(auuuddd)"
/* the number of recordings, texts, frames, stacks; and from version 3 on, the home of each frame */
#define LNT_PACKED_STACKS_2 "(uaaya" LNT_PACKED_FRAME "a" LNT_PACKED_STACK ")"
#define LNT_PACKED_STACKS "(uaaya" LNT_PACKED_FRAME "a" LNT_PACKED_STACK "au)"

/* A floating value. An event with very many stacks keeps a sample of its rare ones. */
GVariant *lnt_stacks_pack(LntProfile *profile);

/* The stack's tally as a part of its innermost function's own count. A stack that stands for a
 * group has a large variance, because its line and its callers were drawn by chance. Its function
 * was not, so here it has its share of the variance that was recorded for the symbol. */
LntTally lnt_stack_own_tally(const LntStack *stack);

/* Records the stacks in a profile that has its events and functions. False if they are damaged. */
bool lnt_stacks_unpack(LntProfile *profile, GVariant *packed);
