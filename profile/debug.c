/* An address is looked up in three steps: its compilation unit, the function within that, and the
 * inlined calls within that. The units' ranges come from their own first entries, because clang
 * writes no .debug_aranges. */
#include "profile/debug.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <unistd.h>

#include "profile/debug_names.h"
#include "profile/names.h"

/* Real code nests far less deeply. The limit keeps a damaged file from exhausting the stack. */
enum { MAX_NESTING = 256 };

/* Some addresses that belong to a unit or a function. */
typedef struct {
    Dwarf_Addr start, end;
    Dwarf_Die die;
} Range;

struct LntDebug {
    int fd; /* libdw finds the file's folder through it, and from there the .dwo files */
    Dwarf *dwarf;
    GArray *units;         /* Range by rising address */
    GHashTable *functions; /* Dwarf_CU -> Range of its functions, by rising address */
    GHashTable *paths;     /* libdw's name of a file -> its interned path */
    LntDebugNames *names;
};

static void add_ranges(GArray *ranges, Dwarf_Die *die)
{
    Range range = {.die = *die};
    Dwarf_Addr base = 0;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &range.start, &range.end)) > 0;) {
        /* A linker gives the address 0 or 1 to code that it discards. */
        if (range.start > 1 && range.start < range.end)
            g_array_append_val(ranges, range);
    }
}

static gint by_start(gconstpointer a, gconstpointer b)
{
    return LNT_COMPARE(((const Range *)a)->start, ((const Range *)b)->start);
}

static Dwarf_Die *find_range(GArray *ranges, Dwarf_Addr address)
{
    Range *all = (Range *)ranges->data;
    guint low = 0, high = ranges->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (all[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 && address < all[low - 1].end ? &all[low - 1].die : NULL;
}

/* NULL unless this very file describes some code. */
static LntDebug *open_file(const char *path)
{
    LntDebug *debug = g_new(LntDebug, 1);
    *debug = (LntDebug){
        .fd = lnt_binary_open(path),
        .units = lnt_array_new(Range),
        .functions = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
        .paths = g_hash_table_new(NULL, NULL),
        .names = lnt_debug_names_new(),
    };
    debug->dwarf = debug->fd >= 0 ? dwarf_begin(debug->fd, DWARF_C_READ) : NULL;
    Dwarf_Die die;
    for (Dwarf_CU *unit = NULL;
         debug->dwarf && dwarf_get_units(debug->dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0;)
        add_ranges(debug->units, &die);
    g_array_sort(debug->units, by_start);
    if (debug->units->len == 0)
        g_clear_pointer(&debug, lnt_debug_free);
    return debug;
}

/* valgrind brings the C library's debug files to most machines. Unpacking them takes longer than
 * all other work, and time that is spent there is their callers' doing. */
static bool is_c_library(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    return g_regex_match_simple("^(libc\\.so|libm\\.so|ld-linux)", name, 0, 0);
}

LntDebug *lnt_debug_open(const char *path)
{
    LntDebug *debug = open_file(path);
    g_autofree char *separate = debug || is_c_library(path) ? NULL : lnt_debug_file_find(path);
    return separate ? open_file(separate) : debug;
}

void lnt_debug_free(LntDebug *debug)
{
    if (!debug)
        return;
    lnt_debug_names_free(debug->names);
    g_hash_table_unref(debug->paths);
    g_hash_table_unref(debug->functions);
    g_array_unref(debug->units);
    dwarf_end(debug->dwarf);
    if (debug->fd >= 0)
        close(debug->fd);
    g_free(debug);
}

/* A function may be defined anywhere: gcc puts a lambda's inside the function that has it. */
static void add_functions(GArray *ranges, Dwarf_Die *parent, int nesting)
{
    Dwarf_Die die;
    if (nesting == MAX_NESTING || dwarf_child(parent, &die) != 0)
        return;
    do {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_subprogram)
            add_ranges(ranges, &die);
        if (tag != DW_TAG_inlined_subroutine)
            add_functions(ranges, &die, nesting + 1);
    } while (dwarf_siblingof(&die, &die) == 0);
}

static GArray *functions_of(LntDebug *debug, Dwarf_Die *unit)
{
    GArray *ranges = g_hash_table_lookup(debug->functions, unit->cu);
    if (ranges)
        return ranges;
    ranges = lnt_array_new(Range);
    /* With -gsplit-dwarf the entries are in another file. */
    Dwarf_Die split = {0};
    dwarf_cu_info(unit->cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
    add_functions(ranges, split.addr ? &split : unit, 0);
    g_array_sort(ranges, by_start);
    g_hash_table_insert(debug->functions, unit->cu, ranges);
    return ranges;
}

/* Moves `scope` to the block or inlined call inside it that holds the address, if there is one. */
static bool enter_scope(Dwarf_Die *scope, Dwarf_Addr address)
{
    Dwarf_Die die;
    if (dwarf_child(scope, &die) != 0)
        return false;
    do {
        int tag = dwarf_tag(&die);
        if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) &&
            dwarf_haspc(&die, address) > 0) {
            *scope = die;
            return true;
        }
    } while (dwarf_siblingof(&die, &die) == 0);
    return false;
}

static const char *full_path(LntDebug *debug, Dwarf_Die *unit, const char *file)
{
    const char *path = file ? g_hash_table_lookup(debug->paths, file) : NULL;
    if (path || !file)
        return path;
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    bool has_folder = folder && g_path_is_absolute(folder);
    g_autofree char *full = has_folder || g_path_is_absolute(file)
                                ? g_canonicalize_filename(file, has_folder ? folder : NULL)
                                : g_strdup(file);
    path = lnt_name_intern(full);
    g_hash_table_insert(debug->paths, (gpointer)file, (gpointer)path);
    return path;
}

/* 0 if the entry lacks the attribute. */
static guint number_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &value) == 0 ? (guint)value
                                                                                     : 0;
}

/* The path in an attribute of an entry of `unit`; NULL if there is none. With link-time
 * optimisation the attribute is in another unit, which has its own list of files. A split unit has
 * the list of its skeleton, which is `unit`. */
static const char *path_of(LntDebug *debug, Dwarf_Die *unit, Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Die owner;
    Dwarf_Half version = 0;
    uint8_t type = 0;
    if (!dwarf_attr_integrate(die, name, &attribute) ||
        dwarf_cu_info(attribute.cu, &version, &type, &owner, NULL, NULL, NULL, NULL) != 0)
        return NULL;
    if (type == DW_UT_split_compile)
        owner = *unit;
    Dwarf_Files *files = NULL;
    guint index = number_of(die, name);
    /* Before DWARF 5, the number 0 means no file. */
    if ((index == 0 && version < 5) || dwarf_getsrcfiles(&owner, &files, NULL) != 0)
        return NULL;
    return full_path(debug, &owner, dwarf_filesrc(files, index, NULL, NULL));
}

static void set_function(LntDebug *debug, LntFrame *frame, Dwarf_Die *unit, Dwarf_Die *function)
{
    frame->home = path_of(debug, unit, function, DW_AT_decl_file);
    frame->name = lnt_debug_name(debug->names, function);
    frame->first_line = number_of(function, DW_AT_decl_line);
}

static void set_call_site(LntDebug *debug, LntFrame *frame, Dwarf_Die *unit, Dwarf_Die *call)
{
    frame->file = path_of(debug, unit, call, DW_AT_call_file);
    frame->line = frame->file ? number_of(call, DW_AT_call_line) : 0;
}

static void set_line(LntDebug *debug, LntFrame *frame, Dwarf_Die *unit, Dwarf_Addr address)
{
    Dwarf_Line *row = dwarf_getsrc_die(unit, address);
    int line = 0;
    /* clang gives the line 0, and any file, to code that it has merged from several lines. */
    if (!row || dwarf_lineno(row, &line) != 0 || line == 0)
        return;
    frame->file = full_path(debug, unit, dwarf_linesrc(row, NULL, NULL));
    frame->line = frame->file ? (guint)line : 0;
}

GArray *lnt_debug_frames(LntDebug *debug, guint64 address)
{
    GArray *frames = lnt_array_new(LntFrame);
    Dwarf_Die *unit = find_range(debug->units, address);
    if (!unit)
        return frames;
    LntFrame frame = {0};
    Dwarf_Die *function = find_range(functions_of(debug, unit), address);
    if (function) {
        set_function(debug, &frame, unit, function);
        for (Dwarf_Die scope = *function; enter_scope(&scope, address);) {
            if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine)
                continue;
            set_call_site(debug, &frame, unit, &scope);
            g_array_prepend_val(frames, frame);
            frame = (LntFrame){.is_inlined = true};
            set_function(debug, &frame, unit, &scope);
        }
    }
    set_line(debug, &frame, unit, address);
    return g_array_prepend_val(frames, frame);
}
