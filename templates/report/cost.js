// Draws what the runs have cost: over time, by agent and by model.

/** @import { Frame, Placed } from "./chart.js" */
/** @import { AgentCost, CostRow } from "./data.js" */
import { chart, chosenSeries, gridLine, shape } from "./chart.js";
import { count, el, empty, note, number, report, table } from "./common.js";
import { drawn, passes } from "./lists.js";

export function drawSpend() {
  return drawn(report.cost, ({ total, tokens, prices_date, caveat, agents, models }) => {
    if (agents.total === 0) return { body: [empty("No run has recorded its tokens yet.")] };
    const agentRows = agents.items.filter((it) => passes(it, [it.name])).map(agentCells);
    const modelRows = models.items.filter((it) => passes(it, [])).map(modelCells);
    const about = `${count(tokens, "token")}, at the API list prices of ${prices_date}. ${caveat ?? ""}`;
    const titles = ["Agent", "Runs", "Calls", "Errors", "Hidden failures", "Tokens", "Cost"];
    return {
      count: tokens > 0 ? total : undefined,
      body: [
        note(tokens > 0 ? about : "No run has recorded its tokens yet."),
        spendChart(),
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

/** Charts the cost, or the tokens if none of them has a price. */
function spendChart() {
  const series = chosenSeries();
  const periods = series?.spans.at(-1)?.periods ?? [];
  if (!series || !periods.some((it) => it.tokens > 0)) return null;
  const measure = periods.some((it) => it.usd > 0) ? "usd" : "tokens";
  const { tokens } = series.uncharted;
  const caveat = tokens > 0 ? ` ${count(tokens, "token")} of runs with no usable date cannot be charted.` : "";
  return chart(series.spans, {
    name: "Spend over time",
    height: 140,
    explain: (period) =>
      `A bar is ${measure === "usd" ? "the cost" : "the tokens"} of the runs that started within ${period}, in UTC.${caveat}`,
    titles: ["Tokens", "Cost"],
    has: (it) => it.tokens > 0,
    figures: (it) => [number(it.tokens), it.cost],
    plot: (placed, frame) => plotSpend(placed, frame, measure),
  });
}

/** @param {Placed[]} periods @param {Frame} frame @param {"usd" | "tokens"} measure */
function plotSpend(periods, frame, measure) {
  const { top, baseline, thickness } = frame;
  const most = Math.max(0, ...periods.map((it) => it[measure])) || 1;
  // The axis ends at the next number that has one significant digit.
  const unit = 10 ** Math.floor(Math.log10(most));
  const ceiling = Math.ceil(most / unit) * unit;
  const y = (/** @type {number} */ amount) => baseline - (amount / ceiling) * (baseline - top);
  const label = (/** @type {number} */ amount) =>
    (measure === "usd" ? "$" : "") + amount.toLocaleString("en", { notation: "compact" });
  const bars = periods.map(({ middle, [measure]: amount }) => {
    const end = y(amount);
    return shape("rect.spent", { x: middle - thickness / 2, y: end, width: thickness, height: baseline - end });
  });
  return [...[0, ceiling / 2, ceiling].flatMap((amount) => gridLine(frame, y(amount), label(amount))), ...bars];
}
