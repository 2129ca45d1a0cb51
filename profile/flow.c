/* Cuts disassembly into basic blocks, and finds their loops. No mnemonic has different effects on
 * x86-64 and AArch64, so one table serves both, and a profile need not say which it is for. A call
 * does not end a block. */
#include "profile/listing.h"

typedef enum { GOES_ON, MAY_JUMP, JUMPS, STOPS } Effect;

typedef struct {
    Effect effect;
    const char *target; /* where the text gives the address that is jumped to, or NULL */
    guint64 address;    /* that address */
    guint hash;         /* of the mnemonic */
} Decoded;

static Effect effect_of(const char *mnemonic)
{
    static const char *const stops[] = {"ret",  "retq", "retl",  "retaa", "retab",
                                        "ud2",  "hlt",  "brk",   "udf",   "br",
                                        "braa", "brab", "braaz", "brabz", NULL};
    static const char *const jumps[] = {"jmp", "jmpq", "b", NULL};
    static const char *const tests[] = {"cbz",  "cbnz",  "tbz",    "tbnz",
                                        "loop", "loope", "loopne", NULL};
    if (g_strv_contains(stops, mnemonic))
        return STOPS;
    if (g_strv_contains(jumps, mnemonic))
        return JUMPS;
    bool conditional = mnemonic[0] == 'j' || g_str_has_prefix(mnemonic, "b.") ||
                       g_str_has_prefix(mnemonic, "bc.") || g_strv_contains(tests, mnemonic);
    return conditional ? MAY_JUMP : GOES_ON;
}

/* The last operand, if it is an address: "jne 1290 <f+0x10>", "cbz x0, 0x4006f0 // ...". */
static const char *find_target(const char *operands)
{
    const char *end = operands + strcspn(operands, "</");
    while (end > operands && end[-1] == ' ')
        end--;
    const char *start = end;
    while (start > operands && start[-1] != ' ' && start[-1] != ',')
        start--;
    char *parsed = NULL;
    g_ascii_strtoull(start, &parsed, 16);
    return start < end && parsed == end && operands[strspn(operands, " ")] != '*' ? start : NULL;
}

static Decoded decode(const char *text)
{
    static const char *const prefixes[] = {"notrack", "bnd", "rep", "repz", "cs", "ds", NULL};
    char mnemonic[16];
    do {
        text += *text == ' ';
        size_t length = strcspn(text, " ");
        size_t kept = MIN(length, sizeof mnemonic - 1);
        memcpy(mnemonic, text, kept);
        mnemonic[kept] = '\0';
        text += length;
    } while (*text && g_strv_contains(prefixes, mnemonic));
    Effect effect = effect_of(mnemonic);
    bool has_target = effect == MAY_JUMP || effect == JUMPS;
    const char *target = has_target ? find_target(text) : NULL;
    return (Decoded){effect, target, target ? g_ascii_strtoull(target, NULL, 16) : 0,
                     g_str_hash(mnemonic)};
}

/* The set of addresses that some instruction jumps to. */
static GHashTable *find_targets(const GPtrArray *functions)
{
    GHashTable *targets = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    LNT_FOR_EACH_POINTER (const LntFunction, function, functions) {
        LNT_FOR_EACH (const LntInstruction, instruction, function->code) {
            Decoded decoded = decode(instruction->text);
            if (decoded.target)
                g_hash_table_add(targets, g_memdup2(&decoded.address, sizeof decoded.address));
        }
    }
    return targets;
}

static void cut_function(const LntFunction *function, GHashTable *targets, GArray *blocks)
{
    bool starts = true;
    for (guint i = 0; i < function->code->len; i++) {
        const LntInstruction *instruction = &g_array_index(function->code, LntInstruction, i);
        if (starts || g_hash_table_contains(targets, &instruction->address)) {
            LntBasicBlock block = {.code = instruction, .jump = LNT_NO_BLOCK};
            g_array_append_val(blocks, block);
        }
        Decoded decoded = decode(instruction->text);
        LntBasicBlock *block = &g_array_index(blocks, LntBasicBlock, blocks->len - 1);
        block->count++;
        block->shape |= G_GUINT64_CONSTANT(1) << (decoded.hash % 61); /* 61 is a prime below 64 */
        block->falls = decoded.effect <= MAY_JUMP && i + 1 < function->code->len;
        starts = decoded.effect != GOES_ON;
    }
}

static void link_jumps(LntBasicBlock *blocks, guint count)
{
    g_autoptr(GHashTable) starts = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < count; i++)
        g_hash_table_insert(starts, (gpointer)&blocks[i].code->address, &blocks[i]);
    for (LntBasicBlock *block = blocks; block < blocks + count; block++) {
        Decoded decoded = decode(block->code[block->count - 1].text);
        const LntBasicBlock *target =
            decoded.target ? g_hash_table_lookup(starts, &decoded.address) : NULL;
        if (target)
            block->jump = (guint)(target - blocks);
    }
}

/* A block in the search for strongly connected components (Tarjan, 1972). */
typedef struct {
    guint order, lowest; /* 0 until it is visited */
    guint parent, below; /* in the search, and on the stack */
    guint edges_done;
    bool on_stack;
} Visit;

/* Pops the component whose first block is `root`. Returns the new top of the stack. */
static guint close_component(LntBasicBlock *blocks, Visit *visits, guint root, guint top)
{
    bool is_loop = top != root || blocks[root].jump == root;
    for (guint end = visits[root].below; top != end; top = visits[top].below) {
        visits[top].on_stack = false;
        blocks[top].in_loop = is_loop;
    }
    return top;
}

static void mark_loops(LntBasicBlock *blocks, guint count)
{
    g_autofree Visit *visits = g_new0(Visit, count);
    guint order = 0, top = LNT_NO_BLOCK;
    for (guint start = 0; start < count; start++) {
        guint at = visits[start].order ? LNT_NO_BLOCK : start, parent = LNT_NO_BLOCK;
        while (at != LNT_NO_BLOCK) {
            Visit *visit = &visits[at];
            if (!visit->order) {
                order++;
                *visit = (Visit){order, order, parent, top, 0, true};
                top = at;
            }
            const guint edges[] = {blocks[at].jump, blocks[at].falls ? at + 1 : LNT_NO_BLOCK};
            if (visit->edges_done == G_N_ELEMENTS(edges)) {
                if (visit->lowest == visit->order)
                    top = close_component(blocks, visits, at, top);
                at = visit->parent;
                continue;
            }
            guint next = edges[visit->edges_done];
            if (next != LNT_NO_BLOCK && !visits[next].order) {
                parent = at; /* this edge is looked at again on the way back */
                at = next;
                continue;
            }
            if (next != LNT_NO_BLOCK && visits[next].on_stack)
                visit->lowest = MIN(visit->lowest, visits[next].lowest);
            visit->edges_done++;
        }
    }
}

GArray *lnt_flow_blocks(const GPtrArray *functions)
{
    g_autoptr(GHashTable) targets = find_targets(functions);
    GArray *blocks = lnt_array_new(LntBasicBlock);
    LNT_FOR_EACH_POINTER (const LntFunction, function, functions)
        cut_function(function, targets, blocks);
    if (blocks->len > 0) {
        link_jumps((LntBasicBlock *)blocks->data, blocks->len);
        mark_loops((LntBasicBlock *)blocks->data, blocks->len);
    }
    return blocks;
}

char *lnt_basic_block_text(const LntBasicBlock *block, guint index)
{
    const char *text = block->code[index].text;
    if (index + 1 < block->count || block->jump == LNT_NO_BLOCK)
        return g_strdup(text);
    return g_strdup_printf("%.*sB%u", (int)(decode(text).target - text), text, block->jump + 1);
}
