// Draws the chart of the success rate over time.

/** @import { Frame, Placed } from "./chart.js" */
import { chart, chosenSeries, gridLine, shape } from "./chart.js";
import { count, empty, note, number, rate, report } from "./common.js";
import { drawn, filter } from "./lists.js";

/** The heights in pixels of the rates, of the bars of runs, and of the gap between them. */
const SUCCESS_PLOT = { rates: 150, gap: 16, bars: 48 };

export function drawSuccess() {
  return drawn(report.charts, () => {
    const series = chosenSeries();
    if (!series) return { body: [empty("There are no runs to chart yet.")] };
    const { total, uncharted, spans } = series;
    const about = `Success: ${rate(total.rate?.words)}, over all ${count(total.runs, "run")}${filter.agent && " of this agent"}.`;
    const caveat =
      uncharted.runs > 0 ? ` ${count(uncharted.runs, "run")} with no time, or one in the future, cannot be charted.` : "";
    const card = () =>
      chart(spans, {
        name: "Success over time",
        height: SUCCESS_PLOT.rates + SUCCESS_PLOT.gap + SUCCESS_PLOT.bars,
        explain: (period) =>
          `A point is ${period}, in UTC, with its 95% interval. Its bar is its runs: successes at the foot, then failures, then unknown.`,
        titles: ["Runs", "Success"],
        figures: (it) => [number(it.runs), rate(it.rate?.words)],
        plot: plotSuccess,
      });
    return { body: [note(about + caveat), spans.length > 0 && card()] };
  });
}

/** @param {Placed[]} periods @param {Frame} frame */
function plotSuccess(periods, frame) {
  const { rates, bars } = SUCCESS_PLOT;
  const { top, baseline, thickness } = frame;
  const y = (/** @type {number} */ share) => top + (1 - share) * rates;
  const busiest = Math.max(1, ...periods.map((it) => it.runs));
  const decided = periods.flatMap((it) => (it.rate ? { middle: it.middle, ...it.rate } : []));

  const stacks = periods.flatMap((it) => {
    let base = baseline;
    return /** @type {const} */ (["successes", "failures", "unknown"]).map((key) => {
      const height = (bars * it[key]) / busiest;
      base -= height;
      return shape(`rect.${key}`, { x: it.middle - thickness / 2, y: base, width: thickness, height });
    });
  });
  const points = decided.flatMap(({ middle, share, interval }) => [
    shape("line.interval", { x1: middle, x2: middle, y1: y(interval.low), y2: y(interval.high) }),
    shape("circle.point", { cx: middle, cy: y(share), r: Math.min(3.5, thickness / 2) }),
  ]);
  const most = busiest.toLocaleString("en", { notation: "compact" });
  return [
    ...[0, 50, 100].flatMap((percent) => gridLine(frame, y(percent / 100), `${percent}%`)),
    shape("text.end", { x: frame.left - 6, y: baseline - bars + 8 }, most),
    shape("polyline.rate", { points: decided.map((it) => `${it.middle},${y(it.share)}`).join(" ") }),
    ...stacks,
    ...points,
  ];
}
