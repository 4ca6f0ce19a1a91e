// Draws the list of the newest runs, the links to runs, and the dialog that shows one run's timeline.

/** @import { Bounded, Link, Run, TimelineEntry } from "./data.js" */
import {
  badge,
  button,
  byId,
  command,
  count,
  el,
  empty,
  facts,
  itemsOf,
  link,
  note,
  number,
  report,
  set,
  time,
} from "./common.js";
import { filter, listing, rows } from "./lists.js";

/** How many of a topic's or an error's runs are shown at first. */
const FIRST_LINKS = 5;

const short = (/** @type {string} */ id) => id.slice(0, 10);
const linkedOnly = report.runs.state === "read" ? report.runs.data.linked : [];
const runs = new Map([...itemsOf(report.runs), ...linkedOnly].map((it) => [short(it.id), it]));

export const runDialog = /** @type {HTMLDialogElement} */ (byId("run"));

/** Makes the address of a run, at the step that shows a topic, an error or a rule. @param {string} id */
const addressOf = (id, subject = "") => `#run/${short(id)}${subject && `/${subject}`}`;

export function drawRuns() {
  const hasUndated = itemsOf(report.runs).some((it) => it.archived);
  return listing(report.runs, {
    row: runRow,
    agents: (it) => [it.agent],
    keep: (it) => !filter.outcome || it.outcome === filter.outcome,
    none: "No run is archived yet. `penta library import` takes in past runs, and `penta install HOST` the new ones.",
    all: "penta library list",
    about: `Newest first.${hasUndated ? " A run that has no date is placed by when it was archived." : ""}`,
  });
}

/** Shows a run's short id, as a link to its timeline if the run is on the page. @param {string} id */
export function runLink(id, subject = "") {
  const name = el("code", short(id));
  return runs.has(short(id)) ? link("run", addressOf(id, subject), name) : name;
}

/**
 * Lists the runs in which a topic or an error came up. A run is a link only if its timeline has that
 * step, and otherwise comes with the command that prints it.
 * @param {string} subject
 * @param {Bounded<Link>} links
 * @param {string | null} search The command that finds the subject in the whole archive.
 */
export function linkedRuns(subject, { total, items }, search) {
  const row = (/** @type {Link} */ { run, agent, started, times, quote }) => {
    const about = [
      quote && el("p.quote", el("bdi", quote)),
      facts(time(started), el("bdi", agent), times > 1 && count(times, "time"), el("code", short(run))),
    ];
    return runs.get(short(run))?.timeline?.some((it) => isMarked(it, subject))
      ? link("row", addressOf(run, subject), el("div", ...about))
      : el("div.row", el("div", ...about, el("div.actions", command(`penta library show ${short(run)}`))));
  };
  return [
    rows(items, row, FIRST_LINKS),
    total > items.length && note(`These are the newest ${number(items.length)} of ${number(total)}.`),
    search && el("p.note", "Search the whole archive: ", command(search)),
  ];
}

/** @param {TimelineEntry} entry @param {string} subject */
const isMarked = ({ marks }, subject) => marks !== undefined && Object.hasOwn(marks, subject);

/** @param {Run} run */
function taskOf({ task, conversation, text_withheld, timeline }) {
  if (task) return el("bdi", task);
  const answer = timeline?.findLast((it) => it.kind === "answers")?.text;
  if (conversation) return el("span", el("span.dim", `A conversation${answer ? ", which ended: " : ""}`), el("bdi", answer));
  return el("span.dim", text_withheld ? "Its words are kept out of the journal" : "No task was recorded");
}

/** @param {Run} run */
const factsOf = (run) => [
  run.archived ? `no date, archived ${time(run.archived)}` : time(run.started) || "no date",
  count(run.tool_calls, "call"),
  run.tool_errors > 0 && count(run.tool_errors, "error"),
  run.hidden_failures ? count(run.hidden_failures, "hidden failure") : null,
  run.cost,
  !run.verified && run.outcome !== "unknown" && "unverified",
];

/** @param {Run} run */
function runRow(run) {
  const about = facts(el("bdi", run.agent), ...factsOf(run));
  return link("row", addressOf(run.id), badge(run.outcome), el("div", el("p.title.clamped", taskOf(run)), about));
}

/**
 * Opens a run's timeline, at the first step that shows the subject. Returns whether the run is on the page.
 * @param {string} id
 * @param {string} subject
 */
export function openRun(id, subject) {
  const run = runs.get(id);
  if (!run) return false;
  const head = el(
    "header",
    el("h2", badge(run.outcome), " ", el("bdi", run.agent), " ", el("code.count", id)),
    button("close", () => runDialog.close(), "Close"),
  );
  const about = facts(
    ...factsOf(run),
    run.duration,
    run.tokens !== undefined && count(run.tokens, "token"),
    run.model,
    run.user && `tenant ${run.user}`,
    run.marked_by && `marked by ${run.marked_by}`,
  );
  const steps = run.timeline?.length
    ? el("ol.timeline", ...run.timeline.flatMap((_, at, all) => timelineEntry(all, at, subject)))
    : empty(run.timeline ? "No step of this run is recorded." : "Its timeline is not on this page.");
  const whole = el("p.note", "Print the whole run: ", command(`penta library show ${id} --full`));
  runDialog.replaceChildren(head, el("div.body", el("p.title", taskOf(run)), about, steps, whole));
  if (!runDialog.open) runDialog.showModal();
  runDialog.scrollTop = 0;
  const marked = /** @type {HTMLElement | null} */ (runDialog.querySelector(".marked"));
  marked?.scrollIntoView({ block: "center" });
  (marked ?? head.querySelector("button"))?.focus({ preventScroll: true });
  return true;
}

/** Tells whether a step is drawn as a check mark on its call. @param {TimelineEntry[]} all @param {number} at */
const isCheckMark = (all, at) => all[at]?.kind === "ok" && all[at - 1]?.kind === "calls";

/** @param {TimelineEntry[]} all @param {number} at @param {string} subject */
function timelineEntry(all, at, subject) {
  if (isCheckMark(all, at)) return [];
  const { kind, tool, text, marks } = all[at];
  const marked = isMarked(all[at], subject);
  // One output can hold several errors, so the one that the link is about comes first.
  const line = (marked && marks?.[subject]) || text;
  const isPersons = kind === "asked" || kind === "corrected";
  const words = el(
    "p",
    tool && el("b", tool),
    " ",
    line ? el("bdi", line) : isPersons && el("span.dim", "Not quoted on this page"),
    isCheckMark(all, at + 1) && el("span.tick", " ✓"),
    !text.includes(line) && !line.includes(text) && el("bdi.dim", text),
  );
  const entry = el(`li.${kind}${marked ? ".marked" : ""}`, el("span.kind", kind === "cut" ? "…" : kind), words);
  return marked ? set(entry, { tabindex: 0, "aria-current": "true" }) : entry;
}
