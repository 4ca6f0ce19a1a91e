// Draws the suggested rules, each with how far it has come, its evidence, its diff and its impact.

/** @import { Comparison, Impact, ImpactFigures, Lesson, NextStep } from "./data.js" */
import {
  badge,
  command,
  count,
  date,
  diff,
  el,
  facts,
  fold,
  itemsOf,
  note,
  prose,
  report,
  table,
} from "./common.js";
import { listing } from "./lists.js";
import { linkedRuns, runLink } from "./runs.js";

const MEASURES = {
  recurrence: "Met the error",
  recovery: "Got over it",
  calls_to_recover: "Calls to recover",
  success: "Succeeded",
};

/** @param {string} id */
export const lessonOf = (id) => itemsOf(report.suggestions).find((it) => it.id === id);

export function drawRules() {
  return listing(report.suggestions, {
    row: lessonRow,
    agents: (it) => it.agents,
    none: "There is no suggestion yet. `penta gepa run` words the best topics as rules.",
    all: "penta gepa history",
  });
}

/** @param {Lesson} it */
function lessonRow(it) {
  const about = facts(
    it.retires ? "takes this rule out" : (it.topic?.kind ?? it.kind),
    it.evidence?.early && "early lead",
    it.agents.join(", "),
    it.status === "rejected" && date(it.decided),
    it.reverted_on && el("span", "waits to be taken out by ", el("code", it.reverted_on)),
    el("code", it.id),
  );
  const title = el("p.title", ...prose(it.impact?.rule ?? it.rule));
  return fold([stateBadge(it), el("div", title, ...cautionsOf(it), about, progressOf(it))], () => lessonBody(it));
}

/** @param {Lesson} it */
export function stateBadge({ status, branch, impact, retires }) {
  if (status === "pending") return badge(branch ? "in review" : "pending");
  if (status === "rejected") return badge("rejected");
  if (retires) return badge("retired");
  return badge(impact || report.topics?.state === "failed" ? "adopted" : "removed");
}

/** @param {Impact["verdict"]} verdict */
export const verdictBadge = (verdict) => badge(verdict === "too_early" ? "too early to tell" : verdict);

/** @param {Lesson} it */
export const cautionsOf = (it) => it.cautions.map((caution) => el("p.caution", ...prose(caution)));

/** Draws the steps that a rule has taken from being suggested to having helped. @param {Lesson} it */
function progressOf({ status, retires, impact, figures }) {
  if (status === "rejected" || retires || (status === "applied" && !impact)) return null;
  const step = (/** @type {boolean} */ isReached, /** @type {string | HTMLElement} */ words) =>
    el(`li.${isReached ? "reached" : "ahead"}`, words);
  if (!impact || !figures) return el("ol.way", step(true, "Suggested"), step(false, "Not adopted yet"));
  const isJudged = impact.followed > 0 || impact.not_followed > 0;
  const unjudged = impact.followed_unknown > 0 ? "Unknown if followed" : "Not needed so far";
  return el(
    "ol.way",
    step(true, "Suggested"),
    step(true, `Adopted ${date(impact.adopted)}`),
    step(impact.given > 0, impact.given > 0 ? `Given in ${count(impact.given, "run")}` : "Not given so far"),
    impact.given > 0 && step(figures.is_followed, isJudged ? figures.followed : unjudged),
    step(impact.verdict === "helped", verdictBadge(impact.verdict)),
  );
}

/** @param {Lesson} it */
export function lessonBody(it) {
  const { id, explanation, cautions, rejected, impact, figures, target, diff: change } = it;
  const lines = (explanation || "None was given.").trim().split("\n");
  const topic = itemsOf(report.topics).find(({ rule }) => rule?.id === id);
  return [
    rejected &&
      el(
        "p",
        `Rejected${rejected.by ? ` by ${rejected.by}` : ""}${rejected.reason ? `: ${rejected.reason}` : "."}`,
      ),
    ...(impact && figures ? impactOf(impact, figures) : []),
    ...(impact && !it.reverted_on ? impact.next.map(nextStep) : []),
    el("h4", "Evidence"),
    el("div", ...lines.filter((line) => !cautions.includes(line)).map((line) => evidenceLine(line, id))),
    ...(topic ? linkedRuns(topic.id, topic.links, topic.search) : []),
    el("h4", "File ", el("code", target)),
    change && diff(change),
  ];
}

/**
 * Draws a line of a rule's evidence as a list item or a paragraph, with run ids as links.
 * @param {string} line
 * @param {string} rule
 */
function evidenceLine(line, rule) {
  const linked = (/** @type {string | HTMLElement} */ part) =>
    typeof part === "string"
      ? part.split(/\b([0-9a-f]{10})\b/).map((it, at) => (at % 2 ? runLink(it, rule) : it))
      : part;
  const isItem = line.startsWith("- ");
  return el(isItem ? "p.bullet" : "p.spaced", ...prose(line.slice(isItem ? 2 : 0)).flatMap(linked));
}

/** @param {Impact} it @param {ImpactFigures} figures */
function impactOf(it, figures) {
  const { reason, given, applied, measures, together_with, topic } = it;
  const others = together_with.length > 0 ? ` The same runs got ${together_with.join(", ")}.` : "";
  const isCompared = topic === null && given > 0;
  const isSampled = report.suggestions.state === "read" && report.suggestions.data.sampled;
  return [
    el("h4", "Impact"),
    el("p", `So far, ${reason}.`),
    (given > 0 || applied > 0) && el("p", figures.counts),
    figures.cost &&
      table(
        ["Cost", "Conversations", "Calls", "Tokens"],
        figures.cost.map((cells, at) => [at === 0 ? "Before" : "Since", ...cells]),
      ),
    isCompared &&
      table(
        ["Measure", "Without", "With", "Like for like (95%)"],
        measures.map((measure, at) => comparison(measure, figures.measures[at])),
      ),
    given > 0 &&
      note(`These are associations: whatever else changed at the same time is in them too.${others}`),
    isSampled && note("Only the newest runs with it and without it are counted. `penta gepa impact` reads them all."),
  ];
}

/** @param {NextStep} step */
function nextStep({ what, command: line, file, comment }) {
  if (line) return el("p", `${what}: `, command(line));
  const trigger = comment ? [", with ", el("code", comment), " as its line's only trigger"] : [];
  return el("p", `${what} in `, el("code", file ?? ""), ...trigger, ".");
}

/** @param {Comparison} it @param {string[]} figures */
function comparison({ measure, better }, [without, having, change]) {
  const verdict = better !== null && (better ? badge("better", "good") : badge("worse", "bad"));
  return [MEASURES[measure], without, having, el("span", change, " ", verdict)];
}
