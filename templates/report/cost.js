// Draws what the runs have cost: over time, by agent and by model.

/** @import { Frame, Period } from "./chart.js" */
/** @import { AgentCost, CostRow, DayCost } from "./data.js" */
import { chart, gridLine, isCharted, shape } from "./chart.js";
import { count, dollars, el, empty, note, number, report, table } from "./common.js";
import { drawn, filter, passes } from "./lists.js";

/** @param {DayCost[]} days @param {"usd" | "tokens"} measure */
const spent = (days, measure) => days.reduce((total, it) => total + it[measure], 0);

export function drawSpend() {
  return drawn(report.cost, ({ total, tokens, prices_date, caveat, days, agents, models }) => {
    if (agents.total === 0) return { body: [empty("No run has recorded its tokens yet.")] };
    const agentRows = agents.items.filter((it) => passes(it, [it.name])).map(agentCells);
    const modelRows = models.items.filter((it) => passes(it, [])).map(modelCells);
    const about = `${count(tokens, "token")}, at the API list prices of ${prices_date}. ${caveat ?? ""}`;
    const titles = ["Agent", "Runs", "Calls", "Errors", "Hidden failures", "Tokens", "Cost"];
    return {
      count: tokens > 0 ? total : undefined,
      body: [
        note(tokens > 0 ? about : "No run has recorded its tokens yet."),
        spendChart(days.filter((it) => !filter.agent || it.agent === filter.agent)),
        el(
          "div.costs",
          agentRows.length > 0 && el("div.card", table(titles, agentRows)),
          modelRows.length > 0 && el("div.card", table(["Model", "Tokens", "Cost"], modelRows)),
        ),
      ],
    };
  });
}

/** @param {AgentCost} it */
function agentCells({ name, runs, tool_calls, tool_errors, hidden_failures, tokens, cost }) {
  return [el("bdi", name), ...[runs, tool_calls, tool_errors, hidden_failures, tokens].map(number), cost || "–"];
}

/** @param {CostRow} it */
const modelCells = (it) => [el("bdi", it.name), number(it.tokens), it.cost];

/** Charts the cost, or the tokens if none of them has a price. @param {DayCost[]} days */
function spendChart(days) {
  const dated = days.filter(isCharted);
  if (dated.length === 0) return null;
  const measure = spent(dated, "usd") > 0 ? "usd" : "tokens";
  const undated = spent(days, "tokens") - spent(dated, "tokens");
  const caveat = undated > 0 ? ` ${count(undated, "token")} of runs with no usable date cannot be charted.` : "";
  return chart(dated, {
    name: "Spend over time",
    height: 140,
    explain: (period) =>
      `A bar is ${measure === "usd" ? "the cost" : "the tokens"} of the runs that started within ${period}, in UTC.${caveat}`,
    titles: ["Tokens", "Cost"],
    figures: (some) => [number(spent(some, "tokens")), spent(some, "usd") > 0 ? dollars(spent(some, "usd")) : "no price"],
    plot: (periods, frame) => plotSpend(periods, frame, measure),
  });
}

/** @param {Period<DayCost>[]} periods @param {Frame} frame @param {"usd" | "tokens"} measure */
function plotSpend(periods, frame, measure) {
  const { top, baseline, thickness } = frame;
  const most = Math.max(0, ...periods.map((it) => spent(it.days, measure))) || 1;
  // The axis ends at the next number that has one significant digit.
  const unit = 10 ** Math.floor(Math.log10(most));
  const ceiling = Math.ceil(most / unit) * unit;
  const y = (/** @type {number} */ amount) => baseline - (amount / ceiling) * (baseline - top);
  const label = (/** @type {number} */ amount) =>
    (measure === "usd" ? "$" : "") + amount.toLocaleString("en", { notation: "compact" });
  const bars = periods.map(({ middle, days }) => {
    const end = y(spent(days, measure));
    return shape("rect.spent", { x: middle - thickness / 2, y: end, width: thickness, height: baseline - end });
  });
  return [...[0, ceiling / 2, ceiling].flatMap((amount) => gridLine(frame, y(amount), label(amount))), ...bars];
}
