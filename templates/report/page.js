// Draws the whole page: its header, its sections in order, and the filter that redraws them.

/** @import { Drawn } from "./common.js" */
import { drawAgents } from "./agents.js";
import { drawSuccess, runsIn, sum } from "./chart.js";
import {
  byId,
  count,
  report,
  el,
  filter,
  normalized,
  itemsOf,
  note,
  present,
  problem,
  rate,
  set,
  time,
} from "./common.js";
import { drawCost } from "./cost.js";
import { drawErrors, drawSuggestions } from "./lessons.js";
import { drawRuns } from "./runs.js";
import { drawFindings, drawGates, drawTasks, drawWaiting } from "./work.js";

/** @type {[id: string, title: string, draw: () => Drawn][]} */
const SECTIONS = [
  ["waiting", "Waiting for a person", drawWaiting],
  ["agents", "Agents", drawAgents],
  ["success", "Success over time", drawSuccess],
  ["cost", "Cost", drawCost],
  ["errors", "Recurring errors", drawErrors],
  ["suggestions", "Suggestions", drawSuggestions],
  ["gates", "Gates", drawGates],
  ["tasks", "Tasks", drawTasks],
  ["findings", "Watch findings", drawFindings],
  ["runs", "Runs", drawRuns],
];

const [textField, agentField, outcomeField] = /** @type {HTMLInputElement[]} */ (
  ["text", "agent", "outcome"].map(byId)
);

/** @param {(typeof SECTIONS)[number]} section */
function drawSection([id, title, draw]) {
  const { count: figure, body } = draw();
  const tally = () => figure && el("span.count", figure);
  byId(id).replaceChildren(el("h2", title, " ", tally()), ...present(body));
  byId(`to-${id}`).replaceChildren(...present([id, " ", tally()]));
}

function applyFilter() {
  filter.words = normalized(textField.value).split(/\s+/).filter(Boolean);
  filter.agent = agentField.value;
  filter.outcome = outcomeField.value;
  byId("clear").hidden = !(textField.value || filter.agent || filter.outcome);
  SECTIONS.forEach(drawSection);
}

function drawFrame() {
  const days = report.days.state === "read" ? report.days.data : [];
  const total = sum(days);
  const parts = [
    report.tenant && `for the tenant ${report.tenant}`,
    report.since && `since ${time(report.since)}`,
    days.length > 0 && count(runsIn(total), "run"),
    days.length > 0 && `success: ${rate(total)}`,
    `as of ${time(report.made)}`,
  ];
  document.title = `${report.project}: review desk`;
  document.querySelector("h1")?.prepend(el("bdi.project", report.project), " ");
  byId("about").append(...present(parts).map((it) => el("span", it)));
  if (report.since) {
    byId("about").after(note("Earlier runs are left out of the chart, the cost, the errors and the list. Stages rest on all runs."));
  }
  if (report.tenant) {
    byId("about").after(
      note(
        "Runs, errors and tasks are this tenant's. Stages, cost, suggestions, branches, gates and findings are the whole project's.",
      ),
    );
  }

  const agents = new Set([...itemsOf(report.agents).map((it) => it.id), ...days.map((it) => it.agent)]);
  for (const agent of [...agents].sort()) agentField.append(new Option(agent, agent));
  if (report.notices.length > 0) {
    byId("desk").append(
      el("div.notices", el("b", "Not everything could be read."), ...report.notices.map(problem)),
    );
  }
  for (const [id, title] of SECTIONS) {
    byId("desk").append(set(el("section"), { id, "aria-label": title }));
    byId("contents").append(set(el("a"), { id: `to-${id}`, href: `#${id}` }));
  }
}

function listen() {
  for (const field of [textField, agentField, outcomeField]) field.addEventListener("input", applyFilter);
  // The outcome filter only affects the runs, which are far down the page, so scroll to them.
  outcomeField.addEventListener("input", () => byId("runs").scrollIntoView());
  byId("clear").addEventListener("click", () => {
    for (const field of [textField, agentField, outcomeField]) field.value = "";
    applyFilter();
    textField.focus();
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === textField || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    textField.focus();
  });
  const dialog = /** @type {HTMLDialogElement} */ (byId("run"));
  dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
  // Only a change of width redraws the chart, since a phone's browser changes height as it scrolls.
  let width = innerWidth;
  addEventListener("resize", () => {
    if (width !== innerWidth) SECTIONS.filter(([id]) => id === "success").forEach(drawSection);
    width = innerWidth;
  });
}

drawFrame();
applyFilter();
listen();
