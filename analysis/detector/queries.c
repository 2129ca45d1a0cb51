/* What the detector can say about the last run that it stepped. */
#include <math.h>

#include "analysis/detector/robust.h"
#include "analysis/detector/stages.h"
#include "analysis/detector/state.h"
#include "analysis/totals.h"

/* Fewer runs than this say too little about noise. */
enum { RUNS_TO_KNOW_NOISE = 5 };

void lnt_detector_open(const LntDetector *detector, GArray *findings)
{
    lnt_roster_open(detector->roster, detector->catalog, findings);
    for (guint i = 0; i < detector->metrics->len; i++) {
        const LntMetric *metric = lnt_detector_metric(detector, i);
        if (metric->overall)
            lnt_ledger_open(metric->overall, 0, findings);
        for (guint slot = 0; slot < metric->suite->tracks->len; slot++) {
            LntId test = lnt_suite_track(metric->suite, slot)->test;
            if (g_array_index(detector->roster, LntMember, test).present)
                lnt_ledger_open(metric->suite, slot, findings);
        }
    }
}

/* The deviation of one run as it is measured, with the machine left in; NAN if unknown. */
static double measured_noise(const LntTrack *track)
{
    float moves[LNT_WINDOW];
    int count = (int)track->n_points - 1;
    if (count + 1 < RUNS_TO_KNOW_NOISE)
        return NAN;
    for (int age = 0; age < count; age++)
        moves[age] = lnt_track_point(track, age)->cost - lnt_track_point(track, age + 1)->cost;
    return fmax(lnt_spread(moves, count) / G_SQRT2, track->noise);
}

double lnt_detector_noise(const LntDetector *detector, LntId series)
{
    const LntPlace *place = lnt_detector_place(detector, series);
    const LntTrack *track = place ? lnt_suite_track(place->suite, place->slot) : NULL;
    return !track ? NAN : track->exact ? 0 : measured_noise(track);
}

void lnt_detector_totals(const LntDetector *detector, GArray *totals)
{
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(LntMover));
    bool is_first = detector->n_runs == 1;
    for (guint i = 0; i < detector->metrics->len; i++) {
        const LntMetric *metric = lnt_detector_metric(detector, i);
        bool all_exact = true;
        g_array_set_size(values, 0);
        for (guint slot = 0; metric->overall && slot < metric->suite->tracks->len; slot++) {
            const LntTrack *track = lnt_suite_track(metric->suite, slot);
            if (!track->present || !(track->was_present || is_first))
                continue;
            bool measured = track->run + 1 == detector->n_runs;
            double before = measured ? track->previous_median : track->median;
            LntMover value = {track->series, is_first ? NAN : before, track->median};
            g_array_append_val(values, value);
            all_exact &= track->exact;
        }
        if (values->len == 0)
            continue;
        LntTotal total = lnt_total_of(detector->catalog, detector->settings, values);
        total.noise = all_exact ? 0 : G_SQRT2 * measured_noise(lnt_suite_track(metric->overall, 0));
        g_array_append_val(totals, total);
    }
}

LntCoverage lnt_detector_coverage(const LntDetector *detector)
{
    LntCoverage coverage = {0};
    for (guint i = 0; i < detector->metrics->len; i++) {
        const LntSuite *suite = lnt_detector_metric(detector, i)->suite;
        for (guint slot = 0; slot < suite->tracks->len; slot++) {
            const LntTrack *track = lnt_suite_track(suite, slot);
            bool measured = track->n_runs > 0 && track->run + 1 == detector->n_runs;
            bool skipped = track->present && !measured;
            coverage.measured += measured;
            coverage.unchanged +=
                measured && track->follows_hash && track->binary == LNT_BINARY_SAME;
            coverage.skipped += skipped;
            coverage.compared += skipped || (measured && track->n_runs > 1);
        }
    }
    return coverage;
}

/* The newest change within the horizon that was reported, or else the likeliest one. */
static LntCandidate find_change(const LntWeighing *weighing)
{
    const LntPast *past = &weighing->past;
    for (int i = past->count - 1; i >= weighing->first; i--) {
        if (past->mark[i] <= LNT_MARK_LIKELY)
            continue;
        LntWeighing unreported = *weighing;
        unreported.past.mark[i] = LNT_MARK_NONE;
        bool worse = past->mark[i] == LNT_MARK_WORSE;
        bool settled = past->mark[i] == LNT_MARK_SETTLED;
        return (LntCandidate){i,
                              settled ? 1 : lnt_decision_candidate(&unreported, worse).probability};
    }
    LntCandidate better = lnt_decision_candidate(weighing, LNT_JUMP_BETTER);
    LntCandidate worse = lnt_decision_candidate(weighing, LNT_JUMP_WORSE);
    return worse.probability >= better.probability ? worse : better;
}

static void explain_reference(const LntTrack *track, const LntPast *past, int end,
                              LntEvidence *evidence)
{
    int first = lnt_past_start(past, end - 1);
    evidence->reference_first = past->run[first];
    evidence->reference_last = past->run[end - 1];
    evidence->reference_runs = (guint32)(end - first);
    for (int i = first; i < end; i++) {
        evidence->reference_samples += lnt_track_point(track, past->count - 1 - i)->samples;
        evidence->same_binary_runs += past->count - 1 - i <= track->calm_runs;
    }
    evidence->level = lnt_change_median(track, first, end);
}

static void explain_change(const LntPlace *place, LntEvidence *evidence)
{
    const LntModel *model = &place->suite->model;
    const LntTrack *track = lnt_suite_track(place->suite, place->slot);
    LntWeighing weighing;
    lnt_evidence_weigh(&weighing, model, track);
    lnt_evidence_reweigh(&weighing, model, track);
    const LntPast *past = &weighing.past;
    LntCandidate candidate = find_change(&weighing);
    const float worth_naming = 0.01F;
    bool named = candidate.probability >= (track->exact ? 1 : worth_naming);
    int index = named ? candidate.index : past->count - 1;
    explain_reference(track, past, index, evidence);
    evidence->prior = track->exact ? NAN : weighing.chance[index - weighing.first];
    if (!named)
        return;
    evidence->since = past->run[index];
    evidence->needed = lnt_decision_needed(track, past->count - 1 - index);
    evidence->figures = lnt_change_at(model, track, place->slot, past, index).finding.figures;
    evidence->figures.confidence = candidate.probability;
    /* A finding of this run is explained by its own figures, which calibration has since moved. */
    const LntVerdict verdicts[] = {LNT_VERDICT_SUSPECT, LNT_VERDICT_IMPROVED,
                                   LNT_VERDICT_REGRESSED};
    for (size_t i = 0; i < G_N_ELEMENTS(verdicts); i++) {
        const LntRecord *record = lnt_ledger_newest(place->suite, place->slot, verdicts[i]);
        if (record && record->finding.since == evidence->since &&
            (record->finding.raised == model->now || i == 0 || track->exact))
            evidence->figures = record->finding.figures;
    }
}

bool lnt_detector_explain(const LntDetector *detector, LntId series, LntEvidence *evidence)
{
    const LntPlace *place = lnt_detector_place(detector, series);
    const LntTrack *track = place ? lnt_suite_track(place->suite, place->slot) : NULL;
    if (!track || track->n_points == 0)
        return false;
    const LntModel *model = &place->suite->model;
    bool measured = track->run == model->now;
    float machine = lnt_track_point(track, 0)->machine;
    float machines[LNT_WINDOW];
    for (int age = 0; age < (int)track->n_points; age++)
        machines[age] = lnt_track_point(track, age)->machine;
    machine -= lnt_middle(machines, (int)track->n_points);
    *evidence = (LntEvidence){
        .series = series,
        .reference_first = LNT_NO_POSITION,
        .reference_last = LNT_NO_POSITION,
        .binary = track->binary,
        .exact = track->exact,
        .level = NAN,
        .value = measured ? track->median : NAN,
        .noise = track->exact          ? 0
                 : track->n_points > 1 ? track->noise
                                       : NAN,
        .machine = measured && lnt_track_feels_machine(track) ? expm1f(track->sign * machine) : NAN,
        .prior = NAN,
        .needed = lnt_decision_needed(track, 0),
        .since = LNT_NO_POSITION,
        .figures = lnt_figures_none(),
    };
    if (track->n_points > 1)
        explain_change(place, evidence);
    return true;
}
