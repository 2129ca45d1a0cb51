// The small pictures in a row: a track's newest runs, and the interval of a change.

const SPARK = { width: 200, height: 38, runs: 40, leastRange: 0.04 };

// The newest runs or, for an older finding, those around it, back to the last value before it.
function sparkPoints({ points, first }, finding) {
  if (!finding) return points.slice(-SPARK.runs);
  const start = finding.start - first;
  if (start < 0) return [];
  const end = Math.min(points.length, Math.max(SPARK.runs, start + SPARK.runs / 2));
  const before = points.findLastIndex((point, i) => i < start && point.value !== null);
  return points.slice(Math.max(0, Math.min(end - SPARK.runs, before - SPARK.runs / 8)), end);
}

function sparkline(track, finding) {
  const points = track ? sparkPoints(track, finding) : [];
  const { width, height } = SPARK;
  const picture = svg("svg", { class: "spark", viewBox: `0 0 ${width} ${height}`,
                               preserveAspectRatio: "none", "aria-hidden": true });
  if (!points.length) return picture;
  // With two runs to compare, it is their samples that tell.
  const few = points.length <= 2;
  const values = points.flatMap((point) => (few ? point.samples : [point.value]));
  const range = padRange(extent(values), SPARK.leastRange, 0);
  const frame = makeFrame(points, { left: 0, right: width, top: 5, bottom: height - 5 }, range);
  const x = finding && !few ? markX(frame, finding) : null;
  const tone = finding?.tone ?? "";
  const last = points.findLast((point) => point.value !== null);
  return setChildren(picture,
    binaryBands(track, frame).map((band) => bandRect(band, 0, height, "band")),
    x !== null && path(`mark ${tone}`, [`M${at(x, 0)}V${height}`]),
    few ? sampleDots(frame) : medianLine(frame),
    failureCrosses(frame, 4),
    last && !few && path(`last ${finding?.start === last.run ? tone : ""}`,
                         [dotStep(frame.x(last.run), frame.y(last.value))]));
}

// The change and its interval on a scale that the rows of a list share. The scale is that of
// the logarithm, with `reach` at either end.
function intervalBar(finding, reach) {
  const [width, middle] = [120, 10];
  const picture = svg("svg", { class: `interval ${finding.tone}`,
                               viewBox: `0 0 ${width} ${2 * middle}`, "aria-hidden": true });
  if (finding.change === null) return picture;
  const x = (change) => {
    const place = Math.log1p(Math.max(change ?? finding.change, -1)) / reach;
    return width / 2 + Math.max(-1, Math.min(1, place)) * (width / 2 - 5);
  };
  return setChildren(picture,
    path("axis", [`M0 ${middle}H${width}M${width / 2} 2V${2 * middle - 2}`]),
    path("whisker", [`M${at(x(finding.low), middle)}H${x(finding.high)}`]),
    path("estimate", [dotStep(x(finding.change), middle)]));
}

// One huge change is left at the end of the scale, and does not flatten the others.
function intervalReach(findings) {
  const sizes = findings.flatMap(({ change, low, high }) => [change, low, high])
    .filter((change) => change !== null && change > -1)
    .map((change) => Math.abs(Math.log1p(change)));
  return Math.max(0.05, Math.min(extent(sizes)[1], 5 * median(sizes)));
}
