// Draws the list of what waits for a person, and the sections for gates, tasks and findings.

/** @import { Finding, Gate, Located, Round, Task, Waiting } from "./data.js" */
import { badge, command, count, diff, el, facts, fold, itemsOf, note, phrase, prose, report, time } from "./common.js";
import { cautionsOf, lessonBody, lessonOf } from "./lessons.js";
import { listing, rows } from "./lists.js";
import { runLink } from "./runs.js";

/** The label and the colour of the badge for each kind of waiting item. */
const WAITING_BADGES = {
  gate: ["held gate", "bad"],
  harm: ["harmful rule", "bad"],
  task: ["stuck task", "warn"],
  review: ["review branch", "calm"],
  promotion: ["promotion", "good"],
  suggestion: ["suggestion", "calm"],
  finding: ["finding", "plain"],
};
/** The most promotions that each get a row of their own. */
const MAX_LISTED_PROMOTIONS = 2;
const AWAITED = { person: "a person", author: "its author", resume: "penta gate resume" };

export function drawWaiting() {
  return listing(
    { state: "read", data: report.waiting },
    {
      row: waitingRow,
      agents: (it) => it.agents,
      draw: waitingList,
      none: report.notices.length > 0 ? "Nothing waits, in what could be read." : "Nothing waits for a person.",
    },
  );
}

/** Draws the items, with many promotions collapsed at the end, where they hide nothing else. @param {Waiting[]} items */
function waitingList(items) {
  const promotions = items.filter((it) => it.kind === "promotion");
  if (promotions.length <= MAX_LISTED_PROMOTIONS) return rows(items, waitingRow);
  const others = items.filter((it) => it.kind !== "promotion").map((it) => () => waitingRow(it));
  const title = el("p.title", `${count(promotions.length, "agent")} have earned a higher stage`);
  const together = () => fold([badge("promotion", "good"), el("div", title)], () => [rows(promotions, waitingRow)]);
  return rows([...others, together], (draw) => draw());
}

/** @param {Waiting} it */
function waitingRow(it) {
  const [word, tone] = WAITING_BADGES[it.kind];
  const title = prose(it.title);
  const about = facts(
    it.detail && phrase(it.detail),
    it.kind !== "promotion" && it.agents.join(", "),
    it.since && `since ${time(it.since)}`,
  );
  const actions = el("div.actions", ...it.commands.map(command));
  const lesson = lessonFor(it);
  const reasons = [...(lesson ? cautionsOf(lesson) : []), ...it.found.map(located), evidenceFor(it)];
  return el("div.row", badge(word, tone), el("div", el("p.title", ...title), about, ...reasons, actions));
}

/** Finds the suggestion that an item is, or that its review branch applies. @param {Waiting} it */
function lessonFor({ kind, id }) {
  if (kind === "review") return itemsOf(report.suggestions).find((it) => it.branch === id);
  return kind === "suggestion" || kind === "harm" ? lessonOf(id) : undefined;
}

/** Draws what a held gate found, with its place. @param {Located} it */
function located({ severity, what, place }) {
  const name = place && (place.line ? `${place.name}:${place.line}` : place.name);
  const where = name && el("span", " in ", place?.line ? el("code.place", name) : name);
  return el(
    "div.finding",
    badge(severity ?? "sensitive", severity ? undefined : "bad"),
    el("div", el("p", phrase(what), where), place?.text && el("pre", place.text)),
  );
}

/** Makes the collapsed block with the evidence or diff for deciding on an item. @param {Waiting} it */
function evidenceFor(it) {
  const { kind, id, change } = it;
  const lesson = kind !== "review" && lessonFor(it);
  const gate = kind === "gate" && itemsOf(report.gates).find((it) => it.id === id);
  const finding = kind === "finding" && itemsOf(report.findings).find((it) => it.id === id);
  if (finding) return fold(["Details"], () => findingBody(finding));
  if (lesson)
    return fold([kind === "harm" ? "Impact and evidence" : "Evidence and diff"], () => lessonBody(lesson));
  if (gate) return fold(["Files and rounds"], () => gateBody(gate));
  return change && fold(["Message and diff"], () => [el("p.text", change.message), diff(change.diff)]);
}

export function drawGates() {
  return listing(report.gates, {
    row: gateRow,
    none: "No deliverable has been gated yet. `penta gate run --task TASK FILE` reviews one.",
    all: "penta gate status",
  });
}

/** @param {Gate} it */
function gateRow(it) {
  const rounds = el(
    "span",
    count(it.rounds.length, "round"),
    ...it.rounds.map((round) => el(`span.dot.${verdictOf(round)[1]}`)),
  );
  const about = facts(
    rounds,
    it.waits_for && `waits for ${AWAITED[it.waits_for]}`,
    time(it.opened),
    el("code", it.id),
  );
  return fold(
    [badge(it.verdict), el("div", el("p.title", it.task || "Its task is kept out of the journal"), about)],
    () => gateBody(it),
  );
}

/** @param {Round} round */
function verdictOf({ passed, fault, findings }) {
  if (passed) return ["clean", "good"];
  return fault || findings.length === 0 ? ["incomplete", "warn"] : ["not clean", "bad"];
}

/** @param {Gate} it */
function gateBody({ reason, files, decided_by, branch, rounds }) {
  return [
    el("p", phrase(reason)),
    facts(files.join(", "), decided_by && `decided by ${decided_by}`, branch && `repairs on ${branch}`),
    ...rounds.map(roundOf),
  ];
}

/** @param {Round} round @param {number} at */
function roundOf(round, at) {
  const [word, tone] = verdictOf(round);
  const findings = round.findings.map(({ severity, problem, quote, missing, roles }) => {
    const about = facts(roles.join(", "), missing && `missing: ${missing}`);
    return el(
      "div.finding",
      badge(severity),
      el("div", el("p", phrase(problem)), quote && el("pre", quote), about),
    );
  });
  const about = facts(
    `by ${round.roles.join(", ")}`,
    round.findings.length > 0 && `weight ${round.score}`,
    round.fault,
  );
  return el("div.round", el("h4", `Round ${at + 1} `, badge(word, tone)), about, ...findings);
}

export function drawTasks() {
  return listing(report.tasks, {
    row: taskRow,
    agents: (it) => (it.agent ? [it.agent] : []),
    none: "The queue is empty. `penta task add TEXT` adds a task, and `penta task work` does it.",
    all: "penta task list --all",
  });
}

/** @param {Task} it */
function taskRow(it) {
  const about = facts(
    it.decided ? "a person has decided, and a worker has yet to act on that" : it.reason,
    it.agent,
    it.attempts > 0 && count(it.attempts, "attempt"),
    it.branch,
    it.gate && `gate ${it.gate}`,
    it.run && el("span", "run ", runLink(it.run)),
    `added ${time(it.added)}`,
    el("code", it.id),
  );
  return el(
    "div.row",
    badge(it.decided ? "decided" : it.state),
    el(
      "div",
      el("p.title", it.title || "Its text is kept out of the journal"),
      about,
      it.decided && el("div.actions", command("penta task work")),
    ),
  );
}

export function drawFindings() {
  const tick = report.last_tick && `As of the tick at ${time(report.last_tick)}.`;
  return listing(report.findings, {
    row: findingRow,
    none: tick ? `Nothing is open. ${tick}` : "No tick has run here yet. `penta watch tick` looks for work.",
    all: "penta watch findings",
    about: tick ?? "",
  });
}

/** @param {Finding} it */
function findingRow(it) {
  const about = facts(it.rule, it.path, `since ${time(it.opened)}`, el("code", it.id));
  return fold([badge(it.severity), el("div", el("p.title", ...prose(it.title)), about)], () => [
    ...findingBody(it),
    el("div.actions", ...["useful", "noise"].map((word) => command(`penta watch feedback ${it.id} ${word}`))),
  ]);
}

/** @param {Finding} it */
function findingBody(it) {
  return [
    it.detail && el("p.text", it.detail),
    it.next && el("p", "Next: ", it.next.startsWith("penta ") ? command(it.next) : phrase(it.next)),
    note(`The filter's decision is to ${it.decision}: ${it.reason}.`),
  ];
}
