// Draws the agents by stage, each with its progress towards the next stage.

/** @import { Agent, Requirement } from "./data.js" */
import { badge, count, el, facts, fold, number, rate, report, set } from "./common.js";
import { listing } from "./lists.js";

/** How many agents each stage shows before the rest are collapsed. */
const CARDS = 6;
const STAGES = ["transient", "candidate", "permanent", "evolved"];
const NEVER_PROMOTED = "never promoted";
const REQUIRED = {
  successes: "Successes",
  high_quality: "High-quality runs",
  adopted: "Adopted rules",
};

export function drawAgents() {
  return listing(report.agents, {
    row: agentCard,
    agents: (it) => [it.id],
    draw: byStage,
    none: "No agent has been seen yet. `penta library import` archives the history that your hosts already have.",
    all: "penta cluster list",
  });
}

/** Returns the heading that an agent stands under. The main conversation has no stage to earn. @param {Agent} agent */
const headingOf = (agent) => (agent.id === "main" ? NEVER_PROMOTED : agent.stage);

/** @param {Agent[]} agents */
function byStage(agents) {
  const stage = (/** @type {string} */ name) => {
    const here = agents.filter((it) => headingOf(it) === name);
    const title = el("h3", name, " ", el("span.count", number(here.length)));
    const first = here.slice(0, CARDS);
    const rest = here.slice(CARDS);
    const cards = (/** @type {Agent[]} */ some) => el("div.cards", ...some.map(agentCard));
    const more = rest.length > 0 && fold([`${number(rest.length)} more`], () => [cards(rest)]);
    return el(
      "div.stage",
      title,
      first.length > 0 ? el("div", cards(first), more) : el("p.vacant", "Nobody"),
    );
  };
  const others = ["retired", NEVER_PROMOTED].filter((name) => agents.some((it) => headingOf(it) === name));
  const stages = [...STAGES].reverse().concat(others);
  return el("div.ladder", ...stages.map(stage));
}

/** @param {Agent} agent */
function agentCard(agent) {
  return el(
    "article.card.agent",
    el("h4", el("bdi", agent.id), agent.due && badge(`${agent.earned} is due`, "warn")),
    facts(count(agent.runs, "run"), `success: ${rate(agent.success)}`),
    agent.override && facts(`Set by ${agent.override.by}: ${agent.override.reason}`),
    agent.next && el("p.towards", `${agent.due ? "After that, towards" : "Towards"} ${agent.next}`),
    ...agent.requirements.map((it) => requirement(it, agent.rated_runs)),
  );
}

/** @param {Requirement} it @param {number} ratedRuns */
function requirement({ measure, has, needs, met, figures }, ratedRuns) {
  const name = measure === "rate" ? `Rate, in ${count(ratedRuns, "run")}` : REQUIRED[measure];
  const bar = set(el("progress"), { value: met ? 1 : has / needs });
  const figure = el("span", `${met ? "✓ " : ""}${figures.join(" / ")}`);
  return el(`label.requirement.${met ? "met" : "unmet"}`, el("span", name), figure, bar);
}
