/* What a file states beside its results, and what must be equal for two runs to be comparable. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The usual properties of a setup. A reader may state others. */
#define LNT_SETUP_CPU "cpu"
#define LNT_SETUP_ARCH "arch"
#define LNT_SETUP_KERNEL "kernel"
#define LNT_SETUP_COMPILER "compiler" /* or the interpreter, or the virtual machine */
/* It places a run (model/branches.h), and is never a difference between two. */
#define LNT_SETUP_BRANCH "branch"

/* In a table, a column with this before its name holds that property of the setup. */
#define LNT_SETUP_COLUMN_PREFIX "setup."

/* Both tables map text to text, and are NULL if they would be empty. Once a batch has a table it
 * never changes, and batches that state the same share it. */
typedef struct {
    GHashTable *setup;     /* a property of the machine or the harness -> its value */
    GHashTable *versions;  /* a test's name, as it was submitted -> the version of its source */
    bool has_own_versions; /* lnt_facts_add made that table, and may add to it; private */
} LntFacts;

/* Sets a key in a table that is not shared yet, and makes the table if it is NULL. */
void lnt_facts_set(GHashTable **table, const char *key, const char *value);

/* The value of a key, or NULL. The table may be NULL. */
const char *lnt_facts_get(GHashTable *table, const char *key);

/* Whether two tables, each of which may be NULL, have the same content. */
bool lnt_facts_equal(GHashTable *a, GHashTable *b);

LntFacts lnt_facts_ref(LntFacts facts);
void lnt_facts_clear(LntFacts *facts);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LntFacts, lnt_facts_clear)

/* Adds the facts of a later batch. Its versions replace the earlier ones. A property of the setup
 * keeps all of its values, a line for each, since one run may have used several interpreters. */
void lnt_facts_add(LntFacts *facts, LntFacts later);

/* Something that two runs both state, but not alike. */
typedef struct {
    const char *test; /* NULL if it is about the whole run */
    const char *name, *before, *after;
} LntDifference;

/* Appends the LntDifference between two runs, those of the setup first. `text` gets their strings.
 * A run that has only some of the other's values of a property does not differ from it. */
void lnt_facts_compare(LntFacts before, LntFacts after, GArray *differences, GStringChunk *text);
