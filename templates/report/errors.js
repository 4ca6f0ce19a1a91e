// Draws the errors that `penta library stats` counts as repeated, each with its runs.

/** @import { RepeatedError } from "./data.js" */
import { badge, count, el, facts, fold, report, time } from "./common.js";
import { listing } from "./lists.js";
import { linkedRuns } from "./runs.js";

export function drawErrors() {
  const runs = report.runs.state === "read" ? report.runs.data : null;
  const scope = runs && runs.total > runs.items.length ? `, in the newest ${count(runs.items.length, "run")}` : "";
  return listing(report.errors, {
    row: errorRow,
    agents: (it) => it.agents,
    none: `No error has come up twice${scope}.`,
    all: "penta library stats --all-errors",
    about: `Errors by their text${scope}, as \`penta library stats\` counts them. Topics group them by cause, and leave out routine ones.`,
  });
}

/** @param {RepeatedError} it */
function errorRow(it) {
  const about = facts(count(it.times, "time"), it.agents.join(", "), it.last && `last ${time(it.last)}`);
  const latest = it.links.items[0].quote;
  const example = latest !== it.error && el("p.note.clamped", "Last: ", el("bdi", latest));
  return fold([badge(count(it.runs, "run")), el("div", el("p.title", el("code.bare", it.error)), example, about)], () =>
    linkedRuns(it.id, it.links, it.search),
  );
}
