/* The remembered runs of a suite as one table: a row for each series that feels the machine, and a
 * column for each run, at its position modulo LNT_WINDOW. Calibration works on it. */
#pragma once

#include "analysis/detector/suite.h"

typedef struct {
    LntTrack *track;
    float machine[LNT_WINDOW];  /* what is put down to the machine */
    float residual[LNT_WINDOW]; /* what is left, around the level */
    guint8 trust[LNT_WINDOW];   /* LntTrust */
    /* A run that is alone at its level says nothing about the machine. */
    enum __attribute__((packed)) {
        LNT_CELL_EMPTY,
        LNT_CELL_ALONE,
        LNT_CELL_USABLE
    } cell[LNT_WINDOW];
} LntRow;

typedef struct {
    LntRow *rows;
    int count;
} LntSheet;

/* Finds the factors that stand out from the noise, and each row's loadings and offset. */
void lnt_factors_learn(LntModel *model, const LntSheet *sheet);
