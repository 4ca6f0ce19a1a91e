// The page as a whole: its sections in order, and the filter that redraws them.

/** @import { Drawn } from "./common.js" */
import { drawAgents } from "./agents.js";
import { drawSuccess, runsIn, sum } from "./chart.js";
import {
  byId,
  count,
  desk,
  el,
  filter,
  folded,
  itemsOf,
  note,
  present,
  problem,
  rate,
  set,
  time,
} from "./common.js";
import { drawErrors, drawSuggestions } from "./lessons.js";
import { drawRuns } from "./runs.js";
import { drawFindings, drawGates, drawTasks, drawWaiting } from "./work.js";

/** @type {[id: string, title: string, draw: () => Drawn][]} */
const SECTIONS = [
  ["waiting", "Waiting for a person", drawWaiting],
  ["agents", "Agents", drawAgents],
  ["success", "Success over time", drawSuccess],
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
  filter.words = folded(textField.value).split(/\s+/).filter(Boolean);
  [filter.agent, filter.outcome] = [agentField.value, outcomeField.value];
  byId("clear").hidden = !(textField.value || filter.agent || filter.outcome);
  SECTIONS.forEach(drawSection);
}

function drawFrame() {
  const days = desk.days.state === "read" ? desk.days.data : [];
  const total = sum(days);
  const parts = [
    desk.tenant && `for the tenant ${desk.tenant}`,
    days.length > 0 && count(runsIn(total), "run"),
    days.length > 0 && `success: ${rate(total)}`,
    `as of ${time(desk.made)}`,
  ];
  document.title = `${desk.project}: review desk`;
  document.querySelector("h1")?.prepend(el("bdi.project", desk.project), " ");
  byId("about").append(...present(parts).map((it) => el("span", it)));
  if (desk.tenant) {
    byId("about").after(
      note(
        "Runs, errors and tasks are this tenant's. Stages, suggestions, branches, gates and findings are the whole project's.",
      ),
    );
  }

  const agents = new Set([...itemsOf(desk.agents).map((it) => it.id), ...days.map((it) => it.agent)]);
  for (const agent of [...agents].sort()) agentField.append(new Option(agent, agent));
  if (desk.notices.length > 0) {
    byId("desk").append(
      el("div.notices", el("b", "Not everything could be read."), ...desk.notices.map(problem)),
    );
  }
  for (const [id, title] of SECTIONS) {
    byId("desk").append(set(el("section"), { id, "aria-label": title }));
    byId("contents").append(set(el("a"), { id: `to-${id}`, href: `#${id}` }));
  }
}

function listen() {
  for (const field of [textField, agentField, outcomeField]) field.addEventListener("input", applyFilter);
  // Only runs have an outcome, and they are far down the page.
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
  // A phone's browser resizes its height at every scroll, which is no reason to draw again.
  let width = innerWidth;
  addEventListener("resize", () => {
    if (width !== innerWidth) SECTIONS.filter(([id]) => id === "success").forEach(drawSection);
    width = innerWidth;
  });
}

drawFrame();
applyFilter();
listen();
