// Draws the recurring errors, and the suggestions with their evidence, diff and impact.

/** @import { Comparison, Cost, Impact, Lesson, NextStep, RecurringError, Side } from "./data.js" */
import {
  badge,
  count,
  report,
  diff,
  el,
  facts,
  fold,
  itemsOf,
  listing,
  note,
  number,
  passes,
  percent,
  prose,
  rows,
  table,
  time,
} from "./common.js";
import { runLink } from "./runs.js";

const STATUS_LABELS = { pending: "pending", applied: "adopted", rejected: "rejected" };
const MEASURES = {
  recurrence: "Met the error",
  recovery: "Got over it",
  calls_to_recover: "Calls to recover",
  success: "Succeeded",
};

/** @param {string} id */
export const lessonOf = (id) => itemsOf(report.suggestions).find((it) => it.id === id);

export function drawErrors() {
  const searched = count(itemsOf(report.runs).length, "run");
  return listing(report.errors, {
    keep: (it) => passes(it, it.agents),
    draw: (kept) => rows(kept, errorRow),
    none: `No error has been met in two different tasks, in the newest ${searched}.`,
    about: `In the newest ${searched}, counted once for each task.`,
  });
}

/** @param {RecurringError} it */
function errorRow(it) {
  const statuses = new Set(it.suggestions.flatMap((id) => lessonOf(id)?.status ?? []));
  const answer = [...statuses].map((status) => `a rule is ${STATUS_LABELS[status]}`).join(", ") || "no rule yet";
  return el(
    "div.row",
    badge(count(it.tasks, "task")),
    el(
      "div",
      el("p.title", el("code.bare", it.error)),
      facts(
        `recovered in ${number(it.recovered)} of ${number(it.tasks)}`,
        answer,
        it.agents.join(", "),
        it.last && `last ${time(it.last)}`,
      ),
      facts(el("span", "Runs", ...it.examples.flatMap((id) => [" ", runLink(id)]))),
    ),
  );
}

export function drawSuggestions() {
  return listing(report.suggestions, {
    keep: (it) => passes(it, it.agents),
    draw: (kept) => rows(kept, lessonRow),
    none: "There is no suggestion yet. `penta gepa run` mines the archive, and `penta gepa candidates` lists its topics.",
    all: "penta gepa history",
  });
}

/** @param {Lesson} it */
function lessonRow(it) {
  const verdict = it.impact && badge(impactBadge(it.impact));
  const about = facts(
    verdict,
    it.retires ? "takes this rule out" : (it.topic?.kind ?? it.kind),
    it.agents.join(", "),
    time(it.decided),
    el("code", it.id),
  );
  return fold([badge(STATUS_LABELS[it.status]), el("div", el("p.title", ...prose(it.rule)), about)], () =>
    lessonBody(it),
  );
}

/** Puts an adopted rule's verdict into words. @param {Impact} it */
function impactBadge({ verdict }) {
  return verdict === "too_early" ? "too early to tell" : verdict;
}

/** @param {Lesson} it */
export function lessonBody({ explanation, rejected, impact, sampled, target, diff: change }) {
  return [
    rejected &&
      el(
        "p",
        `Rejected${rejected.by ? ` by ${rejected.by}` : ""}${rejected.reason ? `: ${rejected.reason}` : "."}`,
      ),
    ...(impact ? impactOf(impact, sampled) : []),
    el("h4", "Evidence"),
    el("div", ...(explanation || "None was given.").split("\n").map(evidenceLine)),
    el("h4", "File ", el("code", target)),
    change && diff(change),
  ];
}

/** Draws a line of evidence as a list item or a paragraph, with run ids as links. @param {string} line */
function evidenceLine(line) {
  const linked = (/** @type {string | HTMLElement} */ part) =>
    typeof part === "string"
      ? part.split(/\b([0-9a-f]{10})\b/).map((it, at) => (at % 2 ? runLink(it) : it))
      : part;
  const isItem = line.startsWith("- ");
  return el(isItem ? "p.bullet" : "p.spaced", ...prose(line.slice(isItem ? 2 : 0)).flatMap(linked));
}

/** @param {Impact} it @param {boolean} sampled */
function impactOf(it, sampled) {
  const { reason, given, cost, measures, together_with, topic } = it;
  const others = together_with.length > 0 ? ` The same runs got ${together_with.join(", ")}.` : "";
  const isCompared = topic === null && given > 0;
  return [
    el("h4", "Impact"),
    el("p", `So far, ${reason}.`),
    given + it.applied > 0 && el("p", countsOf(it)),
    cost &&
      table(
        ["Cost", "Conversations", "Calls", "Tokens"],
        [costRow("Before", cost.before), costRow("Since", cost.since)],
      ),
    isCompared && table(["Measure", "Without", "With", "Like for like (95%)"], measures.map(comparison)),
    ...it.next.map(nextStep),
    given > 0 &&
      note(`These are associations: whatever else changed at the same time is in them too.${others}`),
    sampled && note("Only the newest runs with it and without it are counted. `penta gepa impact` reads them all."),
  ];
}

/** Says how often a rule applied, was given and was followed. @param {Impact} it */
function countsOf({ applied, given, followed, not_followed, followed_unknown }) {
  const unknown = followed_unknown > 0 ? `, and unknown in ${number(followed_unknown)}` : "";
  const judged = `${number(followed)} of ${number(followed + not_followed)}`;
  return `Applied in ${count(applied, "run")}. Given in ${number(given)}. Followed in ${judged}${unknown}.`;
}

/** @param {string} side @param {Cost} cost */
function costRow(side, { conversations, came_up, calls, tokens }) {
  return [side, `${number(came_up)} of ${number(conversations)}`, number(calls), tokens === null ? "–" : number(tokens)];
}

/** @param {NextStep} step */
function nextStep({ what, command, file, comment }) {
  if (command) return el("p", `${what}: `, el("code", command));
  const trigger = comment ? [", with ", el("code", comment), " as its line's only trigger"] : [];
  return el("p", `${what} in `, el("code", file ?? ""), ...trigger, ".");
}

/** @param {Comparison} it */
function comparison({ measure, without, with: having, effect, better }) {
  const isShare = measure !== "calls_to_recover";
  const side = (/** @type {Side} */ { mean, runs }) =>
    mean === null
      ? "–"
      : isShare
        ? `${percent(mean)} of ${number(runs)}`
        : `${mean.toFixed(1)} in ${count(runs, "run")}`;
  const signed = (/** @type {number} */ it) =>
    (isShare ? 100 * it : it).toLocaleString("en", {
      signDisplay: "exceptZero",
      maximumFractionDigits: isShare ? 0 : 1,
    });
  const range = (/** @type {{low: number, high: number}} */ { low, high }) =>
    low === high ? "in every task" : `${signed(low)} to ${signed(high)}`;
  const change = effect && `${signed(effect.estimate)}${isShare ? " points" : ""} (${range(effect.interval)}) `;
  const verdict = better !== null && (better ? badge("better", "good") : badge("worse", "bad"));
  return [MEASURES[measure], side(without), side(having), el("span", change ?? "–", verdict)];
}
