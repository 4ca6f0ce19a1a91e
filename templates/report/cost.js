// Draws what the runs have cost, by agent and by model.

/** @import { CostRow } from "./data.js" */
import { drawn, el, empty, note, number, passes, report, table } from "./common.js";

export function drawCost() {
  return drawn(report.cost, ({ total, prices_date, caveat, agents, models }) => {
    if (agents.total === 0) return { body: [empty("No run has recorded its tokens yet.")] };
    const ofAgents = agents.items.filter((it) => passes(it, [it.name]));
    const ofModels = models.items.filter((it) => passes(it, []));
    return {
      count: total,
      body: [
        note(`All agents' runs, at the API list prices of ${prices_date}. ${caveat ?? ""}`),
        el("div.costs", costTable("Agent", ofAgents), costTable("Model", ofModels)),
      ],
    };
  });
}

/** @param {string} title @param {CostRow[]} costs */
function costTable(title, costs) {
  const cells = costs.map((it) => [el("bdi", it.name), number(it.tokens), it.cost]);
  return costs.length > 0 && el("div.card", table([title, "Tokens", "Cost"], cells));
}
