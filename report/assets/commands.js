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
    const code = html("code", {}, line.split(" ").map((word, i) => [i > 0 && " ", span("part", word)]));
    return [span("faint", purpose), div("", code, help && div("faint", help)), copyButton(code)];
  });
  return rows.length > 0 && div("commands", rows);
}

// Only bisect can do without the store that has this run as its newest.
function findingCommands(finding, page) {
  const { machine, test, metric, verdict, list, lastGood, since, culprit } = finding;
  if (page.kind !== "report" || machine.trial || list === "triaged") return null;
  const series = { machine: machine.name, metric };
  const line = (...words) => commandLine(page, ...words);
  const regressed = verdict === "regressed";
  const measurable = test !== "(total)" && (regressed || verdict === "suspect");
  const range = { good: lastGood, bad: since, ...series };
  const bisect = page.measures ? ["Find the commit", line("bisect", range, test)]
    : ["Find the commit", line('bisect --build "${BUILD:?}" --exec "${MEASURE:?}"', range, test),
       "Set BUILD to a command that builds {revision} and prints the binary's path, and MEASURE " +
       "to one that prints a value of {binary}."];
  const rerun = page.measures ? ["Measure it again", line("rerun", series, test)]
    : ["What would settle it", line("rerun", { machine: machine.name })];
  return commandList([
    measurable && regressed && lastGood && !culprit && bisect,
    measurable && regressed && page.measures && machine.current &&
      ["Find the cause", line("why", series, test)],
    measurable && !regressed && machine.current && rerun,
    regressed && machine.current && ["Accept it", line("triage accept", series, test)],
  ]);
}
