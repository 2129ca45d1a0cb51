// The commands that a reader may want to run next, ready to paste in any folder.

function shellWord(word) {
  return /^[\w@%+:,./][\w@%+=:,./-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

// `command` is shell text, and `options` are by name. A word with a backslash may be shown otherwise
// than it is typed, so it makes no command.
function commandLine(page, command, options, operand) {
  const values = Object.entries({ ...page.options, ...options });
  if ([operand, ...values.flat()].some((word) => /\\/.test(word))) return null;
  return ["lnt-analyze", command, ...values.map(([name, value]) => `--${name} ${shellWord(value)}`),
          operand?.startsWith("-") && "--", operand && shellWord(operand)].filter(Boolean).join(" ");
}

// This way of copying also works on a page that a CI server gives out without https.
function copyButton(code) {
  const node = button("Copy", () => {
    getSelection().selectAllChildren(code);
    if (document.execCommand("copy")) node.textContent = "Copied";
  }, { class: "copy", onblur: () => (node.textContent = "Copy") });
  return node;
}

// From [purpose, line, help]. Those that are false, or whose line is, are left out.
function commandList(commands) {
  const rows = commands.filter((command) => command?.[1]).map(([purpose, line, help]) => {
    const code = html("code", {}, line.split(" ").map((word, i) => [i > 0 && " ", span("part", breakable(word))]));
    return [span("faint", purpose), div("", code, help && div("faint", help)), copyButton(code)];
  });
  return rows.length > 0 && div("commands", rows);
}

// `good` and `bad` are the ends of a range in which the finding began.
function bisectCommand({ machine, test, metric }, good, bad, page) {
  const options = { good, bad, machine: machine.name, metric };
  const own = page.measures ? "" : ' --build "${BUILD:?}" --exec "${MEASURE:?}"';
  return good && ["Find the commit", commandLine(page, `bisect${own}`, options, test),
    own && "Set BUILD to a command that builds {revision} and prints the binary's path, and " +
           "MEASURE to one that prints a value of {binary}."];
}

// Whether commands apply to a finding. All but bisect also need its machine to be `current`: in a
// store that has this run as its newest.
function isActionable({ machine, list }, page) {
  return page.kind === "report" && !machine.trial && list !== "triaged";
}

function isRegressedTest({ test, verdict }) {
  return verdict === "regressed" && test !== "(total)";
}

function findingCommands(finding, page) {
  const { id, machine, test, metric, verdict, lastGood, since, culprit } = finding;
  const series = { machine: machine.name, metric };
  const line = (...words) => machine.current && commandLine(page, ...words);
  const rerun = page.measures ? ["Measure it again", line("rerun", series, test)]
    : ["What would settle it", line("rerun", { machine: machine.name })];
  return isActionable(finding, page) && commandList([
    isRegressedTest(finding) && !culprit && bisectCommand(finding, lastGood, since, page),
    isRegressedTest(finding) && page.measures && ["Find the cause", line("why", series, test)],
    verdict === "suspect" && test !== "(total)" && rerun,
    verdict === "regressed" && ["Accept it", line("triage accept", {}, id)],
  ]);
}

function incidentCommands({ id, members, lastGood, since, hasCulprit }, page) {
  const regressions = members.filter((f) => isActionable(f, page) && f.verdict === "regressed");
  const worst = regressions.find(isRegressedTest);
  return commandList([
    worst && !hasCulprit && bisectCommand(worst, lastGood, since, page),
    regressions.some(({ machine }) => machine.current) &&
      ["Accept all of it", commandLine(page, "triage accept", {}, id)],
  ]);
}
