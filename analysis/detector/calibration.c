#include "analysis/detector/calibration.h"

#include <math.h>

#include "analysis/detector/machine.h"
#include "analysis/detector/noise.h"
#include "analysis/detector/robust.h"
#include "analysis/detector/sheet.h"

enum {
    GROWTH = 8,        /* calibrate when the history has grown by one part in this many */
    LONGEST_WAIT = 32, /* in runs */
    LEAN_PANEL = 96,   /* series, and */
    LEAN_RUNS = 24,    /* runs, on which the summaries are tried */
    LEANS = 3,
};

bool lnt_calibration_is_due(const LntModel *model)
{
    return model->n_runs - model->calibrated >= CLAMP(model->n_runs / GROWTH, 1, LONGEST_WAIT);
}

/* How badly a summary repeats between the points of two neighbouring ages, as a log-likelihood. */
static float unrest(const LntSuite *suite, float lean, int age)
{
    float moves[LEAN_PANEL], noises[LEAN_PANEL], sum = 0;
    int count = 0, n_tracks = (int)suite->tracks->len;
    for (int slot = 0; slot < n_tracks; slot += lnt_stride(n_tracks, LEAN_PANEL)) {
        LntTrack *track = lnt_suite_track(suite, (guint)slot);
        if (track->exact || (int)track->n_points < age + 2)
            continue;
        noises[count] = track->noise;
        moves[count++] = lnt_point_summary(lnt_track_point(track, age), lean) -
                         lnt_point_summary(lnt_track_point(track, age + 1), lean);
    }
    float common = count >= LNT_LEAST_TESTS ? lnt_middle(moves, count) : 0;
    for (int i = 0; i < count; i++)
        sum += logf(fabsf(moves[i] - common) + noises[i] / 2);
    return sum;
}

/* On a busy machine the best samples repeat better than the median; on a quiet one, worse. */
static void choose_lean(LntSuite *suite)
{
    float best = 0, least = INFINITY;
    for (int choice = 0; choice < LEANS; choice++) {
        float lean = (float)choice / (LEANS - 1), sum = 0;
        for (int age = 0; age < LEAN_RUNS; age++)
            sum += unrest(suite, lean, age);
        best = sum < least ? lean : best;
        least = lnt_min(least, sum);
    }
    for (guint slot = 0; best != suite->model.lean && slot < suite->tracks->len; slot++) {
        LntTrack *track = lnt_suite_track(suite, slot);
        float gaps[LNT_WINDOW] = {0};
        for (int age = 0; age < (int)track->n_points; age++)
            gaps[age] = lnt_point_gap(lnt_track_point(track, age));
        float shift = (suite->model.lean - best) * lnt_middle(gaps, MAX((int)track->n_points, 1));
        track->anchor += shift;
        track->recent += shift;
        for (int i = 0; i < LNT_KEPT_BINARIES; i++)
            track->binaries[i].level += shift;
    }
    suite->model.lean = best;
}

static void fill_row(LntRow *row, const LntModel *model, LntTrack *track)
{
    LntPast past;
    lnt_past_read(&past, model, track);
    lnt_past_fit(&past);
    *row = (LntRow){.track = track};
    /* Where a series has no value, the old fit stands in for it. */
    bool complete = past.count == LNT_WINDOW && lnt_model_remembers(model, past.run[0]);
    for (int t = 0; !complete && t < LNT_WINDOW; t++)
        row->machine[t] = lnt_machine_effect(&model->nights[t], track);
    unsigned calm_runs = 0;
    for (int i = 0; i < past.count; i++) {
        calm_runs = past.cause[i] == LNT_CAUSE_NONE ? calm_runs + 1 : 0;
        if (!lnt_model_remembers(model, past.run[i]))
            continue;
        LntPosition t = past.run[i] % LNT_WINDOW;
        row->machine[t] = past.machine[i];
        row->residual[t] = past.value[i] - past.level[i];
        row->trust[t] = (guint8)lnt_trust_after(calm_runs);
        row->cell[t] = past.freedom[i] > 0 ? LNT_CELL_USABLE : LNT_CELL_ALONE;
    }
}

/* Fits a run again, with today's levels and loadings, and writes the fit into the sheet. */
static void refit_run(LntModel *model, const LntSheet *sheet, LntPosition run, LntReading *readings)
{
    LntPosition t = run % LNT_WINDOW;
    int count = 0;
    for (const LntRow *row = sheet->rows; row < sheet->rows + sheet->count; row++) {
        if (row->cell[t] != LNT_CELL_USABLE)
            continue;
        readings[count++] =
            lnt_reading_of(row->track, row->machine[t] + row->residual[t], 1, row->trust[t]);
    }
    lnt_machine_fit(model, run, readings, count);
    const LntNight *night = lnt_model_night(model, run);
    for (LntRow *row = sheet->rows; row < sheet->rows + sheet->count; row++) {
        row->machine[t] = row->cell[t] == LNT_CELL_USABLE
                              ? row->track->offset + (readings++)->machine
                              : lnt_machine_effect(night, row->track);
    }
}

static void write_row(const LntRow *row, const LntModel *model, float shift)
{
    for (int age = 0; age < (int)row->track->n_points; age++) {
        LntPoint *point = lnt_track_point(row->track, age);
        LntPosition run = lnt_point_run(point, row->track);
        if (!lnt_model_remembers(model, run))
            break;
        point->machine = row->machine[run % LNT_WINDOW] - shift;
    }
}

/* Levels and common moves are known only up to a shift, and noises and widths up to a factor. The
 * first is held where it was, and the usual width at 1, or both would wander. */
static void refit_runs(LntModel *model, const LntSheet *sheet)
{
    g_autofree LntReading *readings = g_new(LntReading, (gsize)sheet->count);
    float shifts[LNT_WINDOW], widths[LNT_WINDOW], moves[LNT_WINDOW], last = 0;
    int count = 0;
    for (LntPosition run = model->now - MIN(model->now, LNT_WINDOW - 1); run <= model->now; run++) {
        const LntNight *night = lnt_model_night(model, run);
        float old = night->common;
        refit_run(model, sheet, run, readings);
        if (night->n_measured == 0)
            continue;
        shifts[count] = night->common - old;
        widths[count] = night->width;
        moves[count++] = night->common - last;
        last = night->common;
    }
    float shift = lnt_middle(shifts, count), width = lnt_middle(widths, count);
    for (LntNight *night = model->nights; night < model->nights + LNT_WINDOW; night++) {
        night->common -= shift;
        night->width = lnt_max(LNT_LEAST_WIDTH, night->width / width);
    }
    if (count > LNT_HORIZON / 2)
        model->usual_move = lnt_spread(moves + 1, count - 1);
    for (int i = 0; i < sheet->count; i++)
        write_row(&sheet->rows[i], model, shift);
}

void lnt_calibrate(LntSuite *suite)
{
    LntModel *model = &suite->model;
    model->calibrated = model->n_runs;
    choose_lean(suite);

    g_autofree LntRow *rows = g_new(LntRow, suite->tracks->len);
    LntSheet sheet = {rows, 0};
    for (guint slot = 0; slot < suite->tracks->len; slot++) {
        LntTrack *track = lnt_suite_track(suite, slot);
        if (track->n_points > 0 && lnt_track_feels_machine(track) &&
            lnt_model_remembers(model, track->run))
            fill_row(&rows[sheet.count++], model, track);
    }
    if (sheet.count >= LNT_LEAST_TESTS) {
        lnt_factors_learn(model, &sheet);
        refit_runs(model, &sheet);
    }
    lnt_noise_learn(suite);
}
