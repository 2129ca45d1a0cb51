/* Tells which of a machine's findings have been mailed, though late imports move them. */
#pragma once

#include "engine/view.h"
#include "store/store.h"

typedef struct LntMailedIndex LntMailedIndex;

/* Pairs the LntMailed of the section's machine with the section's findings.
 *
 * A record stands for the finding of its series and verdict that has its start. A record that no
 * finding has any more stands for one that has moved there: the oldest that began no later than the
 * record was raised, and was raised near or after its start. So a second regression of a series is
 * news, however soon it follows the first. */
LntMailedIndex *lnt_mailed_index_new(const LntSection *section, const GArray *mailed);
void lnt_mailed_index_free(LntMailedIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntMailedIndex, lnt_mailed_index_free)

bool lnt_mailed_index_has(const LntMailedIndex *index, const LntEntry *entry);

/* Appends the record of an entry, whose strings it borrows. */
void lnt_mailed_add(LntDeliveries *deliveries, const char *machine, const LntEntry *entry);
