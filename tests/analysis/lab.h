/* A made-up machine for tests of the analysis: tests t00, t01, ... with one time each. */
#pragma once

#include "analysis/detector.h"

enum { LAB_MOST = 40 };

typedef struct {
    double level;
    int binary; /* 0 for no hash */
    LntStatus status;
    bool absent;
} LabTest;

typedef struct {
    LntCatalog *catalog;
    LntSettings *settings;
    LntDetector *detector;
    GRand *random;
    GArray *findings; /* of the last night */
    int n_tests, n_samples;
    double noise;  /* between runs, and again between samples */
    bool reversed; /* ids and samples run backwards */
    LabTest tests[LAB_MOST];
} Lab;

Lab *lab_new(int n_tests, bool reversed);
void lab_free(Lab *lab);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lab, lab_free)

/* The id of a test, and of its series. */
LntId lab_id(const Lab *lab, int test);

/* Rebuilds a test, which multiplies its time by `factor`. */
void lab_change(Lab *lab, int test, double factor);

LntResults *lab_measure(Lab *lab);

/* Measures and steps one night. `step` holds anything but the results. */
void lab_night(Lab *lab, LntStep step);

/* Steps some nights, and returns how many findings other than suspects they raised. */
guint lab_nights(Lab *lab, int count);

/* The only finding with this verdict in an array; NULL if there is none, or several. */
const LntFinding *lab_only(const GArray *findings, LntVerdict verdict);

GArray *lab_open(const Lab *lab);
