/* Where one recording's events fell: by function, and by place within each function. */
#pragma once

#include "model/array.h"
#include "model/error.h"
#include "profile/symbols.h"

/* perf's name for code that has no symbol. */
#define LNT_UNKNOWN_SYMBOL "[unknown]"

/* `perf record -e 'syscalls:*'` records about 700 events, which must fit. */
enum { LNT_MAX_EVENTS = 1024 };

/* Some samples of one event. */
typedef struct {
    double count;    /* the sum of their periods */
    double variance; /* of `count`: the sum of the squared periods; NAN if the file does not say */
    double samples;  /* NAN likewise */
    /* The standard deviation that `count` has from one execution to the next, besides that of
     * sampling. A slow execution slows all of its parts, so this adds up as the count does. */
    double noise;
} LntTally;

typedef struct {
    char *name;
    LntTally total;
} LntEvent;

/* A binary that was sampled: in perf's words, a dynamic shared object. */
typedef struct {
    char *path;          /* as recorded; "" where the profile does not say */
    char *build_id;      /* as recorded, or NULL */
    char *file;          /* a file that holds the recorded code; NULL if there is none */
    char *problem;       /* why there is none */
    double share;        /* the sum of its functions' lnt_profile_share, once it is located */
    LntSymbols *symbols; /* of `file`; NULL until they are needed */
} LntDso;

typedef struct {
    guint64 offset; /* from the start of the function */
    guint32 event;
    LntTally tally;
} LntHit;

typedef struct {
    guint64 address;
    char *text;
} LntInstruction;

typedef struct {
    char *symbol; /* as recorded, so perhaps mangled */
    LntDso *dso;
    guint32 alignment; /* its address modulo LNT_LOAD_ALIGNMENT, to tell equal names apart */
    GArray *tallies;   /* LntTally by event; read it with lnt_function_tally */
    GArray *hits;      /* LntHit, in no order */
    GArray *code;      /* LntInstruction by rising address; empty until it is disassembled */
} LntFunction;

typedef struct LntStackTable LntStackTable;

typedef struct {
    char *label;          /* what the user calls it */
    GArray *events;       /* LntEvent */
    GPtrArray *functions; /* LntFunction */
    GHashTable *dsos;     /* path -> LntDso */
    GPtrArray *notes;     /* text that the user should see */
    bool lost_names;      /* a binary that matters was gone before its functions could be named */

    /* The stacks as they were read, where a frame may lack its name, and as lnt_profile_stacks has
     * completed them, or NULL. A function that only occurs as a caller has no tallies. */
    LntStackTable *recorded, *resolved;
} LntProfile;

LntProfile *lnt_profile_new(const char *label);
void lnt_profile_free(LntProfile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntProfile, lnt_profile_free)

/* Appends an event. Fails past LNT_MAX_EVENTS, or if `total` is not a count. */
bool lnt_profile_add_event(LntProfile *profile, const char *name, LntTally total, GError **error);

static inline LntEvent *lnt_profile_event(const LntProfile *profile, guint event)
{
    return &g_array_index(profile->events, LntEvent, event);
}

/* The index of the event with this very name; the number of events if there is none. */
guint lnt_profile_find_event(const LntProfile *profile, const char *name);

/* Appends a function without samples, and its binary if that is new. */
LntFunction *lnt_profile_add_function(LntProfile *profile, const char *symbol, const char *path);

/* Adds a note for the user, with the label in front. */
void lnt_profile_note(LntProfile *profile, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The function's largest share of any event, from 0 to 1. */
double lnt_profile_share(const LntProfile *profile, const LntFunction *function);

LntTally lnt_function_tally(const LntFunction *function, guint event);
void lnt_function_add_tally(LntFunction *function, guint event, LntTally tally);
/* Adds up the hits of one event at one offset. */
void lnt_function_join_hits(LntFunction *function);
void lnt_function_add_instruction(LntFunction *function, guint64 address, const char *text);

/* The index of the instruction that holds this offset. The function must have code. */
guint lnt_function_instruction_at(const LntFunction *function, guint64 offset);

/* A count that was not sampled, so that it has no variance. */
LntTally lnt_tally_exact(double count);
bool lnt_tally_is_exact(LntTally tally);

void lnt_tally_add(LntTally *sum, LntTally more);

/* From 0 to 1; and 0 if `whole` has no count. */
double lnt_tally_share(LntTally part, LntTally whole);

/* Whether a tally that a file gave could be real: not negative, and small enough to add up. */
bool lnt_tally_is_valid(LntTally tally);

/* The error domain for a file that is in no format of a profile. The caller may try others. */
#define LNT_NOT_A_PROFILE (g_quark_from_static_string("lnt-not-a-profile"))

/* Reads perf.data, the text of `perf script`, a file of callgrind or cachegrind, or one that
 * lnt_profile_from_bytes can read. The format is told from the content.
 *
 * A folder's files are read as by lnt_profile_read_all, but the counts are then their means, so
 * that it can be compared with any number of recordings. The numbers of samples remain sums. */
LntProfile *lnt_profile_read(const char *path, GError **error);

/* Reads several recordings of one build into one profile. `paths` ends with NULL. The counts are
 * their sums, and each tally's noise is how much the recordings differ among themselves. */
LntProfile *lnt_profile_read_all(const char *const *paths, const char *label, GError **error);

/* Reads the perf.data of a process that ran other programs one after the other, as a shell does.
 * Returns an LntProfile for each of those, with its own children. It changes the file. */
GPtrArray *lnt_profile_read_children(const char *path, GError **error);

/* Reads a profile that needs no other file: LNT's version 2, or what lnt_profile_pack wrote. */
LntProfile *lnt_profile_from_bytes(GBytes *bytes, const char *label, GError **error);

/* Disassembles the functions that have a noticeable share of any event, and notes where it can't.
 * Fails only if objdump is missing or fails. */
bool lnt_profile_capture_code(LntProfile *profile, GError **error);

/* The form in which a profile is stored: every function's counts, the code and hits of those that
 * have been disassembled, and the stacks of lnt_profile_stacks. Every later release can read it. */
GBytes *lnt_profile_pack(LntProfile *profile);
