/* Stored triage, as a list and as the answer of a command. Each array holds LntTriage. */
#pragma once

#include "model/triage.h"
#include "report/output.h"

/* In out->format, which is not HTML. `now` tells which mutes have expired. */
void lnt_write_decisions(const GPtrArray *triage, gint64 now, LntOutput *out);

/* What has just been stored, in one go, and how to undo it. */
void lnt_write_decided(const GPtrArray *triage, gint64 now, LntOutput *out);

void lnt_write_undone(const GPtrArray *triage, gint64 now, LntOutput *out);
