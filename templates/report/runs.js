// Draws the list of the newest runs, and the dialog that shows one run's timeline.

/** @import { TimelineEntry, Run } from "./data.js" */
import {
  badge,
  button,
  byId,
  count,
  report,
  el,
  empty,
  facts,
  filter,
  itemsOf,
  listing,
  note,
  number,
  passes,
  present,
  rows,
  time,
} from "./common.js";

const short = (/** @type {string} */ id) => id.slice(0, 10);
const runs = new Map(itemsOf(report.runs).map((it) => [short(it.id), it]));

export function drawRuns() {
  const timelines = [...runs.values()].filter((it) => it.timeline).length;
  const which = timelines < runs.size ? ` The newest ${number(timelines)} have their timelines here.` : "";
  return listing(report.runs, {
    keep: (it) => (!filter.outcome || it.outcome === filter.outcome) && passes(it, [it.agent]),
    draw: (kept) => rows(kept, runRow),
    none: "No run is archived yet. `penta library import` takes in past runs, and `penta install HOST` the new ones.",
    all: "penta library list",
    about: `Newest first.${which}`,
  });
}

/** Shows a run's short id, as a link to its timeline if the run is on the page. @param {string} id */
export function runLink(id) {
  const run = runs.get(short(id));
  const name = el("code", short(id));
  return run ? button("link", () => openRun(run), name) : name;
}

/** @param {Run} run */
function taskOf({ task, conversation, text_withheld }) {
  if (task) return el("bdi", task);
  return el(
    "span.dim",
    conversation || text_withheld ? "Its words are kept out of the journal" : "No task was recorded",
  );
}

/** @param {Run} run */
const sizeOf = (run) => [
  count(run.tool_calls, "call"),
  run.tool_errors > 0 && count(run.tool_errors, "error"),
];

/** @param {Run} run */
const unverifiedLabel = (run) => !run.verified && run.outcome !== "unknown" && "unverified";

/** @param {Run} run */
function runRow(run) {
  const about = facts(el("bdi", run.agent), time(run.started), ...sizeOf(run), unverifiedLabel(run));
  return button("row", () => openRun(run), badge(run.outcome), el("div", el("p.title", taskOf(run)), about));
}

/** @param {Run} run */
function openRun(run) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("run"));
  const head = el(
    "header",
    el("h2", badge(run.outcome), " ", el("bdi", run.agent)),
    button("close", () => dialog.close(), "Close"),
  );
  const about = facts(
    time(run.started),
    ...sizeOf(run),
    run.duration_ms !== undefined && `${(run.duration_ms / 1000).toFixed(1)} s`,
    run.tokens !== undefined && count(run.tokens, "token"),
    run.model,
    run.user && `tenant ${run.user}`,
    run.marked_by && `marked by ${run.marked_by}`,
    unverifiedLabel(run),
  );
  const steps = run.timeline?.length
    ? el("ol.timeline", ...run.timeline.flatMap(timelineEntry))
    : empty(run.timeline ? "The journal has no steps of this run." : "Its timeline is not on this page.");
  const whole = note(
    `\`penta library show ${short(run.id)} --full\` prints the full trace, where there is one.`,
  );
  dialog.replaceChildren(head, el("div.body", ...present([el("p.title", taskOf(run)), about, steps, whole])));
  dialog.showModal();
  dialog.scrollTop = 0;
}

/**
 * Tells whether a step is drawn as a check mark on the call before it. That is so for a successful
 * result with no output that follows a single call.
 * @param {TimelineEntry[]} all
 * @param {number} at
 */
const isCheckMark = (all, at) =>
  all[at]?.kind === "ok" && !all[at].text && all[at - 1]?.kind === "calls" && all[at - 2]?.kind !== "calls";

/** @param {TimelineEntry} it @param {number} at @param {TimelineEntry[]} all */
function timelineEntry({ kind, tool, text }, at, all) {
  if (isCheckMark(all, at)) return [];
  const words = el(
    "p",
    tool && el("b", tool),
    " ",
    el("bdi", text),
    isCheckMark(all, at + 1) && el("span.tick", " ✓"),
  );
  return el(`li.${kind}`, el("span.kind", kind === "cut" ? "…" : kind), words);
}
