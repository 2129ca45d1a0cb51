/* Two functions are compared byte by byte, with no disassembler. Wherever they differ, the bytes
 * there must be an address, and both addresses must mean the same thing: the same place in the same
 * function or variable, or the same imported symbol. On x86-64 an address is four bytes, which are
 * relative or, in a program with a fixed place, absolute. On AArch64 it is a field of certain
 * instructions, which is not followed. */
#include "profile/binaries.h"

#include <elf.h>
#include <string.h>

#include "profile/binaries_map.h"
#include "profile/names.h"

struct LntBinaryPair {
    LntBinaryMap *maps[LNT_SIDES];
};

enum { ADDRESS_BYTES = 4 };

LntBinaryPair *lnt_binary_pair_new(const char *const paths[LNT_SIDES])
{
    g_autoptr(LntBinaryPair) pair = g_new(LntBinaryPair, 1);
    *pair =
        (LntBinaryPair){{lnt_binary_map_new(paths[LNT_OLD]), lnt_binary_map_new(paths[LNT_NEW])}};
    return pair->maps[LNT_OLD] && pair->maps[LNT_NEW] &&
                   pair->maps[LNT_OLD]->machine == pair->maps[LNT_NEW]->machine
               ? g_steal_pointer(&pair)
               : NULL;
}

void lnt_binary_pair_free(LntBinaryPair *pair)
{
    for (int side = 0; pair && side < LNT_SIDES; side++)
        lnt_binary_map_free(pair->maps[side]);
    g_free(pair);
}

static bool is_only_on(const LntBinaryPair *pair, int side, const LntMapSymbol *symbol)
{
    return !lnt_binary_map_named(pair->maps[!side], symbol->name);
}

static bool are_one_symbol(const LntBinaryPair *pair, const LntMapSymbol *old,
                           const LntMapSymbol *new)
{
    if (g_str_equal(old->name, new->name))
        return true;
    /* Several names may share an address, and each side may have found another of them. */
    for (const LntMapSymbol *same = lnt_binary_map_named(pair->maps[LNT_NEW], old->name); same;
         same = same->namesake) {
        if (same->address == new->address)
            return true;
    }
    g_autofree char *old_stem = lnt_symbol_stem(old->name), *new_stem = lnt_symbol_stem(new->name);
    return g_str_equal(old_stem, new_stem) ||
           (new->size == old->size &&is_only_on(pair, LNT_OLD, old) &&
            is_only_on(pair, LNT_NEW, new));
}

/* Data with no name, such as a string, has only its section to go by. Its content is compared
 * apart. */
static bool mean_the_same(const LntBinaryPair *pair, const guint64 addresses[LNT_SIDES])
{
    LntMapPlace old = lnt_binary_map_place(pair->maps[LNT_OLD], addresses[LNT_OLD]);
    LntMapPlace new = lnt_binary_map_place(pair->maps[LNT_NEW], addresses[LNT_NEW]);
    if (!old.section || !new.section)
        return false;
    if (old.import || new.import)
        return g_strcmp0(old.import, new.import) == 0;
    if (!old.symbol || !new.symbol)
        return new.symbol == old.symbol &&g_str_equal(old.section->name, new.section->name);
    guint64 offset = addresses[LNT_OLD] - old.symbol->address;
    return addresses[LNT_NEW] - new.symbol->address ==
           offset &&are_one_symbol(pair, old.symbol, new.symbol);
}

/* The same stretch of code or data on both sides. */
typedef struct {
    const guint8 *bytes[LNT_SIDES];
    guint64 addresses[LNT_SIDES];
    guint64 size;
} Stretch;

static bool find_stretch(const LntBinaryPair *pair, const guint64 addresses[LNT_SIDES],
                         guint64 size, Stretch *stretch)
{
    stretch->size = size;
    for (int side = 0; side < LNT_SIDES; side++) {
        stretch->addresses[side] = addresses[side];
        if (!(stretch->bytes[side] = lnt_binary_map_bytes(pair->maps[side], addresses[side], size)))
            return false;
    }
    return true;
}

static gint32 word_at(const guint8 *bytes)
{
    gint32 word;
    memcpy(&word, bytes, sizeof word);
    return GINT32_FROM_LE(word);
}

/* What four bytes at an offset are relative to. */
typedef enum { FROM_ZERO, FROM_START, FROM_NEXT } Origin;

static void read_addresses(const Stretch *stretch, guint64 at, Origin origin,
                           guint64 addresses[LNT_SIDES])
{
    for (int side = 0; side < LNT_SIDES; side++) {
        guint64 base = origin == FROM_ZERO ? 0 : stretch->addresses[side];
        base += origin == FROM_NEXT ? at + ADDRESS_BYTES : 0;
        addresses[side] = base + (guint64)(gint64)word_at(stretch->bytes[side] + at);
    }
}

/* An operand is relative to the next instruction, and up to four bytes of a constant may lie before
 * that. An absolute one, as in table[i - 1], may point just beside its variable. */
static bool is_address_in_code(const LntBinaryPair *pair, const Stretch *code, guint64 at)
{
    static const gint64 slips[] = {0, 1, 2, 4, 8, -1};
    for (int relative = pair->maps[LNT_OLD]->is_fixed ? 0 : 1; relative < 2; relative++) {
        guint64 read[LNT_SIDES];
        read_addresses(code, at, relative ? FROM_NEXT : FROM_ZERO, read);
        /* A call has no such slip, and the padding beside any two functions looks alike. */
        LntMapPlace target = lnt_binary_map_place(pair->maps[LNT_OLD], read[LNT_OLD]);
        size_t n_slips = target.section && target.section->is_code ? 1 : G_N_ELEMENTS(slips);
        for (size_t i = 0; i < n_slips; i++) {
            if (mean_the_same(pair, (guint64[]){read[LNT_OLD] + (guint64)slips[i],
                                                read[LNT_NEW] + (guint64)slips[i]}))
                return true;
        }
    }
    return false;
}

/* B and BL, ADR and ADRP, and the ADD, load or store that completes an ADRP's address. */
static bool differs_in_address_field(guint32 old, guint32 new, guint32 *paged_registers)
{
    enum { REGISTER = 0x1f, BASE_SHIFT = 5 };
    bool is_branch = (old & 0x7c000000) == 0x14000000, is_page = (old & 0x1f000000) == 0x10000000;
    bool has_offset = (old & 0x7f800000) == 0x11000000 || (old & 0x3b000000) == 0x39000000;
    *paged_registers |= is_page ? 1U << (old & REGISTER) : 0;
    guint32 field = is_branch ? 0x03ffffff
                    : is_page ? 0x60ffffe0
                    : has_offset && *paged_registers >> (old >> BASE_SHIFT & REGISTER) & 1
                        ? 0x003ffc00
                        : 0;
    return ((old ^ new) & ~field) == 0;
}

static bool is_same_code(const LntBinaryPair *pair, const Stretch *code)
{
    guint32 paged_registers = 0;
    for (guint64 at = 0; at < code->size; at++) {
        if (pair->maps[LNT_OLD]->machine == EM_AARCH64 && at + ADDRESS_BYTES <= code->size) {
            if (!differs_in_address_field((guint32)word_at(code->bytes[LNT_OLD] + at),
                                          (guint32)word_at(code->bytes[LNT_NEW] + at),
                                          &paged_registers))
                return false;
            at += ADDRESS_BYTES - 1;
        } else if (code->bytes[LNT_OLD][at] != code->bytes[LNT_NEW][at]) {
            guint64 start = at + 1, first = at - MIN(at, ADDRESS_BYTES - 1);
            while (start-- > first &&
                   !(start + ADDRESS_BYTES <= code->size && is_address_in_code(pair, code, start)))
                continue;
            if (start + 1 == first)
                return false;
            at = start + ADDRESS_BYTES - 1;
        }
    }
    return true;
}

/* Data may hold pointers, and a table for a `switch` holds distances from its start. */
static bool is_same_data(const LntBinaryPair *pair, const Stretch *data)
{
    for (guint64 at = 0; at < data->size; at += ADDRESS_BYTES) {
        guint64 size = MIN(ADDRESS_BYTES, data->size - at), pointers[LNT_SIDES], targets[LNT_SIDES];
        if (memcmp(data->bytes[LNT_OLD] + at, data->bytes[LNT_NEW] + at, size) == 0)
            continue;
        if (size < ADDRESS_BYTES)
            return false;
        read_addresses(data, at, FROM_ZERO, pointers);
        read_addresses(data, at, FROM_START, targets);
        if (!mean_the_same(pair, pointers) &&
            !(mean_the_same(pair, targets) &&
              lnt_binary_map_place(pair->maps[LNT_OLD], targets[LNT_OLD]).section->is_code))
            return false;
    }
    return true;
}

/* How many bytes of its section begin at this address. */
static guint64 room_at(const LntBinaryMap *map, guint64 address)
{
    const LntMapSection *section = lnt_binary_map_place(map, address).section;
    return section ? section->address + section->size - address : 0;
}

/* A constant with no name is a string, or else is taken to have the size of a double. */
static bool is_same_constant(const LntBinaryPair *pair, const guint64 addresses[LNT_SIDES])
{
    Stretch constant;
    guint64 room = MIN(room_at(pair->maps[LNT_OLD], addresses[LNT_OLD]),
                       room_at(pair->maps[LNT_NEW], addresses[LNT_NEW]));
    if (!find_stretch(pair, addresses, room, &constant))
        return true;
    const guint8 *bytes = constant.bytes[LNT_OLD];
    guint64 length = 0;
    while (length < room && (g_ascii_isprint(bytes[length]) || g_ascii_isspace(bytes[length])))
        length++;
    bool is_string = length > 0 && length < room && !bytes[length];
    constant.size = is_string ? length + 1 : MIN(room, sizeof(double));
    return is_same_data(pair, &constant);
}

/* An operand whose bytes are the same, or that means the same section, may still lead to another
 * function or to another constant. Any four bytes that lead to a function or to data with no name
 * are taken for an operand. Others seldom do, since the numbers in code are either small or far
 * outside the file. */
static LntCodeChange compare_targets(const LntBinaryPair *pair, const Stretch *code)
{
    enum { CALL = 0xe8, JUMP = 0xe9 };
    const LntBinaryMap *old = pair->maps[LNT_OLD];
    LntCodeChange change = LNT_CODE_SAME;
    for (guint64 at = 1; old->machine == EM_X86_64 && at + ADDRESS_BYTES <= code->size; at++) {
        /* The byte before a relative operand says that it is one. */
        guint8 before = code->bytes[LNT_OLD][at - 1];
        bool is_branch = before == CALL || before == JUMP;
        bool is_relative = is_branch || (before & 0xc7) == 0x05;
        if (!is_relative && !old->is_fixed)
            continue;
        guint64 targets[LNT_SIDES];
        read_addresses(code, at, is_relative ? FROM_NEXT : FROM_ZERO, targets);
        LntMapPlace place = lnt_binary_map_place(old, targets[LNT_OLD]);
        bool is_call = place.import ? is_relative
                                    : is_branch && place.symbol && place.symbol->is_function &&
                                          place.symbol->address == targets[LNT_OLD];
        if (is_call && !mean_the_same(pair, targets))
            return LNT_CODE_CHANGED;
        if (!is_branch && place.section && g_str_has_prefix(place.section->name, ".rodata") &&
            !place.symbol && !is_same_constant(pair, targets))
            change = LNT_CODE_OTHER_DATA;
    }
    return change;
}

static LntCodeChange compare_symbols(const LntBinaryPair *pair, int side, const LntMapSymbol *own,
                                     const LntMapSymbol *other)
{
    guint64 addresses[LNT_SIDES];
    addresses[side] = own->address;
    addresses[!side] = other->address;
    Stretch code;
    if (own->size != other->size || !other->is_function ||
        !find_stretch(pair, addresses, own->size, &code) || !is_same_code(pair, &code))
        return LNT_CODE_CHANGED;
    return compare_targets(pair, &code);
}

static LntCodeChange find_counterpart(const LntBinaryPair *pair, int side, const LntMapSymbol *own)
{
    LntCodeChange best = LNT_CODE_CHANGED;
    const LntMapSymbol *other = lnt_binary_map_named(pair->maps[!side], own->name);
    if (other) {
        for (; other; other = other->namesake)
            best = MIN(best, compare_symbols(pair, side, own, other));
        return best;
    }
    LNT_FOR_EACH (const LntMapSymbol, renamed, pair->maps[!side]->symbols) {
        if (renamed->size == own->size && is_only_on(pair, !side, renamed))
            best = MIN(best, compare_symbols(pair, side, own, renamed));
    }
    return best;
}

LntCodeChange lnt_binary_pair_compare(LntBinaryPair *pair, int side, const char *symbol)
{
    const LntMapSymbol *own = lnt_binary_map_named(pair->maps[side], symbol);
    LntCodeChange worst = own ? LNT_CODE_SAME : LNT_CODE_UNKNOWN;
    /* Static functions of several files may share a name. */
    for (; own; own = own->namesake) {
        LntCodeChange change = find_counterpart(pair, side, own);
        worst = MAX(worst, change);
    }
    return worst;
}

static bool has_same_value(const LntBinaryPair *pair, const LntMapSymbol *old,
                           const LntMapSymbol *new)
{
    Stretch data;
    /* A variable that starts as zeros has no bytes in the file. */
    return old->size == new->size &&
           (!find_stretch(pair, (guint64[]){old->address, new->address}, old->size, &data) ||
            is_same_data(pair, &data));
}

bool lnt_binary_pair_has_same_data(const LntBinaryPair *pair)
{
    LNT_FOR_EACH (const LntMapSymbol, old, pair->maps[LNT_OLD]->symbols) {
        /* The names that start so are those of the compiler and the linker, such as __func__.3. */
        if (old->is_function || g_str_has_prefix(old->name, "__") ||
            g_str_equal(old->name, "_DYNAMIC") || g_str_equal(old->name, "_GLOBAL_OFFSET_TABLE_"))
            continue;
        const LntMapSymbol *first = lnt_binary_map_named(pair->maps[LNT_NEW], old->name),
                           *new = first;
        while (new && !has_same_value(pair, old, new))
            new = new->namesake;
        if (first && !new)
            return false;
    }
    return true;
}
