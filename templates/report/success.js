// Draws the chart of the success rate over time.

/** @import { Frame, Period } from "./chart.js" */
/** @import { Day, Tally } from "./data.js" */
import { chart, gridLine, isCharted, shape } from "./chart.js";
import { count, empty, note, number, percent, rate, report } from "./common.js";
import { drawn, filter } from "./lists.js";

/** The heights in pixels of the rates, of the bars of runs, and of the gap between them. */
const SUCCESS_PLOT = { rates: 150, gap: 16, bars: 48 };

/** @param {Tally[]} tallies @returns {Tally} */
export function sum(tallies) {
  const of = (/** @type {keyof Tally} */ key) => tallies.reduce((total, it) => total + it[key], 0);
  return {
    successes: of("successes"),
    failures: of("failures"),
    unknown: of("unknown"),
    unverified: of("unverified"),
  };
}

/** @param {Tally} it */
export const runsIn = (it) => it.successes + it.failures + it.unknown;

export function drawSuccess() {
  return drawn(report.days, (all) => {
    const days = all.filter((it) => !filter.agent || it.agent === filter.agent);
    if (days.length === 0) return { body: [empty("There are no runs to chart yet.")] };
    const dated = days.filter(isCharted);
    const total = sum(days);
    const undated = runsIn(total) - runsIn(sum(dated));
    const about = `Success: ${rate(total)}, over all ${count(runsIn(total), "run")}${filter.agent && " of this agent"}.`;
    const caveat =
      undated > 0 ? ` ${count(undated, "run")} with no time, or one in the future, cannot be charted.` : "";
    const card = () =>
      chart(dated, {
        name: "Success over time",
        height: SUCCESS_PLOT.rates + SUCCESS_PLOT.gap + SUCCESS_PLOT.bars,
        explain: (period) =>
          `A point is ${period}, in UTC, with its 95% interval. Its bar is its runs: successes at the foot, then failures, then unknown.`,
        titles: ["Runs", "Success"],
        figures: (some) => [number(runsIn(sum(some))), rate(sum(some))],
        plot: plotSuccess,
      });
    return { body: [note(about + caveat), dated.length > 0 && card()] };
  });
}

/** Computes the 95% Wilson interval, as `src/base/stats` does. @param {number} share @param {number} n */
function interval(share, n) {
  const z = 1.96;
  const spread = z * Math.sqrt((share * (1 - share)) / n + (z * z) / (4 * n * n));
  return [-spread, spread].map((it) => (share + (z * z) / (2 * n) + it) / (1 + (z * z) / n));
}

/** @param {Period<Day>[]} periods @param {Frame} frame */
function plotSuccess(periods, frame) {
  const { rates, bars } = SUCCESS_PLOT;
  const { top, baseline, thickness } = frame;
  const tallies = periods.map(({ middle, days }) => ({ middle, ...sum(days) }));
  const y = (/** @type {number} */ share) => top + (1 - share) * rates;
  const shareOf = (/** @type {Tally} */ it) => it.successes / (it.successes + it.failures);
  const busiest = Math.max(1, ...tallies.map(runsIn));
  const decided = tallies.filter((it) => it.successes + it.failures > 0);

  const stacks = tallies.flatMap((it) => {
    let base = baseline;
    return /** @type {const} */ (["successes", "failures", "unknown"]).map((key) => {
      const height = (bars * it[key]) / busiest;
      base -= height;
      return shape(`rect.${key}`, { x: it.middle - thickness / 2, y: base, width: thickness, height });
    });
  });
  const points = decided.flatMap((it) => {
    const [low, high] = interval(shareOf(it), it.successes + it.failures);
    return [
      shape("line.interval", { x1: it.middle, x2: it.middle, y1: y(low), y2: y(high) }),
      shape("circle.point", { cx: it.middle, cy: y(shareOf(it)), r: 3.5 }),
    ];
  });
  const most = busiest.toLocaleString("en", { notation: "compact" });
  return [
    ...[0, 0.5, 1].flatMap((share) => gridLine(frame, y(share), percent(share))),
    shape("text.end", { x: frame.left - 6, y: baseline - bars + 8 }, most),
    shape("polyline.rate", { points: decided.map((it) => `${it.middle},${y(shareOf(it))}`).join(" ") }),
    ...stacks,
    ...points,
  ];
}
