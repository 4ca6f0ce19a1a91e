// Draws the whole page: its header, its sections in order, and the filter that redraws them.

/** @import { Drawn } from "./lists.js" */
import { drawAgents } from "./agents.js";
import { badge, byId, count, el, itemsOf, link, note, number, present, problem, rate, report, set, time } from "./common.js";
import { drawSpend } from "./cost.js";
import { drawErrors } from "./errors.js";
import { drawRules } from "./lessons.js";
import { filterFields, followHistory, saveFilter } from "./navigation.js";
import { drawRuns, runDialog } from "./runs.js";
import { drawSuccess } from "./success.js";
import { drawTopics } from "./topics.js";
import { drawFindings, drawGates, drawTasks, drawWaiting } from "./work.js";

/** @type {[id: string, title: string, draw: () => Drawn][]} */
const SECTIONS = [
  ["waiting", "Waiting for a person", drawWaiting],
  ["topics", "Topics", drawTopics],
  ["rules", "Rules", drawRules],
  ["spend", "Spend", drawSpend],
  ["errors", "Repeated errors", drawErrors],
  ["runs", "Runs", drawRuns],
  ["success", "Success over time", drawSuccess],
  ["agents", "Agents", drawAgents],
  ["gates", "Gates", drawGates],
  ["tasks", "Tasks", drawTasks],
  ["findings", "Watch findings", drawFindings],
];

const [textField, agentField, outcomeField] = filterFields;

/** @param {(typeof SECTIONS)[number]} section */
function drawSection([id, title, draw]) {
  const { count: figure, body } = draw();
  const tally = () => figure && el("span.count", figure);
  byId(id).replaceChildren(el("h2", title, " ", tally()), ...present(body));
  byId(`to-${id}`).replaceChildren(...present([id, " ", tally()]));
}

const drawSections = () => SECTIONS.forEach(drawSection);

function applyFilter() {
  saveFilter();
  drawSections();
}

/** Draws how many topics there are to act on, and how many rules have reached each step. */
function loopSummary() {
  const { topics, suggestions } = report;
  if (topics?.state !== "read" || suggestions.state !== "read") return null;
  const { suggested, adopted, given, followed, helped } = suggestions.data.reached;
  /** @type {[section: string, figure: number, words: string][]} */
  const steps = [
    ["topics", topics.data.strong, topics.data.strong === 1 ? "topic to act on" : "topics to act on"],
    ["rules", suggested, suggested === 1 ? "rule suggested" : "rules suggested"],
    ["rules", adopted, "adopted"],
    ["rules", given, "given"],
    ["rules", followed, "followed"],
    ["rules", helped, "helped"],
  ];
  const tiles = steps.map(([id, figure, words]) => el("li", link("card", `#${id}`, el("b", number(figure)), " ", words)));
  return set(el("ol.loop", ...tiles), { "aria-label": "From topics to rules that helped" });
}

function drawFrame() {
  const charts = report.charts.state === "read" ? report.charts.data : null;
  const total = charts && charts.all.total.runs > 0 ? charts.all.total : null;
  const parts = [
    report.tenant && `for the tenant ${report.tenant}`,
    report.since && `since ${time(report.since)}`,
    total && count(total.runs, "run"),
    total && `success: ${rate(total.rate?.words)}`,
    `as of ${time(report.made)}`,
  ];
  const remarks = [
    report.private && "This page quotes what people typed. `penta report` writes one to share.",
    report.since && "Earlier runs are left out of the topics, the spend, the errors and the counts of runs. Stages and the impact of rules rest on all runs.",
    report.tenant && "The lists of runs, errors and tasks are this tenant's. Totals, spend, stages, rules, branches, gates and findings are the whole project's.",
  ];
  document.title = `${report.project}: review desk`;
  document.querySelector("h1")?.prepend(el("bdi.project", report.project), " ");
  if (report.private) document.querySelector("h1")?.append(" ", badge("private", "warn"));
  byId("about").append(...present(parts).map((it) => el("span", it)));
  byId("about").after(...remarks.flatMap((it) => (it ? note(it) : [])));

  const agents = new Set([...itemsOf(report.agents).map((it) => it.id), ...Object.keys(charts?.agents ?? {})]);
  for (const agent of [...agents].sort()) agentField.append(new Option(agent, agent));
  const notices =
    report.notices.length > 0 && el("div.notices", el("b", "Not everything could be read."), ...report.notices.map(problem));
  byId("desk").append(...present([notices, loopSummary()]));
  for (const [id, title] of SECTIONS) {
    byId("desk").append(set(el("section"), { id, "aria-label": title }));
    byId("contents").append(set(el("a"), { id: `to-${id}`, href: `#${id}` }));
  }
}

function listen() {
  for (const field of filterFields) field.addEventListener("input", applyFilter);
  // The outcome filter only affects the runs, which are far down the page, so scroll to them.
  outcomeField.addEventListener("input", () => byId("runs").scrollIntoView());
  byId("clear").addEventListener("click", () => {
    for (const field of filterFields) field.value = "";
    applyFilter();
    textField.focus();
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === textField || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    textField.focus();
  });
  runDialog.addEventListener("click", (event) => event.target === runDialog && runDialog.close());
  // Only a change of width redraws the charts, since a phone's browser changes height as it scrolls.
  let width = innerWidth;
  addEventListener("resize", () => {
    if (width !== innerWidth) SECTIONS.filter(([id]) => id === "spend" || id === "success").forEach(drawSection);
    width = innerWidth;
  });
}

drawFrame();
followHistory(drawSections);
listen();
