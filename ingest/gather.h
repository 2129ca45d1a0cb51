/* Gathers one run from several files, for harnesses that write a file for each benchmark or class
 * and name no revision that could join them. */
#pragma once

#include "ingest/submission.h"

typedef struct {
    const char *run;  /* files with the same text here are one run, which it may come to name */
    const char *part; /* a file is left out if an earlier one of the run had the same text here */
    gint64 time;      /* the run gets the latest of its files' times; may be LNT_NO_TIME */
    void (*add)(LntSubmission *submission, gconstpointer data);
    gconstpointer data;
} LntPiece;

/* Adds the results of `input` to their run. The piece is borrowed for this call only. */
void lnt_gather(LntInput *input, LntPiece piece);

/* Submits the runs, in the order in which they began. Is called after the last file. */
bool lnt_gather_finish(LntIngestCall *call, GError **error);
