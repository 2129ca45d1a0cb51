/* Cuts the disassembly of x86-64 or AArch64 code into basic blocks. */
#pragma once

#include "profile/profile.h"

#define LNT_NO_BLOCK G_MAXUINT

typedef struct {
    const LntFunction *function;
    guint first, count; /* of the function's instructions */
    guint jump;         /* the block that its last instruction may jump to, or LNT_NO_BLOCK */
    bool falls;         /* whether it may run on into the next block */
    bool in_loop;       /* whether it can be reached from itself */
    guint64 shape;      /* a bit for each mnemonic, so that similar blocks share many */
} LntBlock;

/* The LntBlock of the LntFunction, one function after the other. Jumps between them, as to a cold
 * fragment, are followed. */
GArray *lnt_flow_blocks(const GPtrArray *functions);

static inline const LntInstruction *lnt_block_instruction(const LntBlock *block, guint index)
{
    return &g_array_index(block->function->code, LntInstruction, block->first + index);
}

/* The instruction's text, with the target of the block's jump written as "B3". */
char *lnt_block_text(const LntBlock *block, guint index);
