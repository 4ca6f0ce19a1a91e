// Draws the chart of the success rate over time, for all runs, with a mark for each adopted rule.

/** @import { Day, Lesson, Tally } from "./data.js" */
import {
  button,
  byId,
  count,
  report,
  drawn,
  el,
  empty,
  filter,
  fold,
  itemsOf,
  note,
  number,
  percent,
  phrase,
  rate,
  set,
  table,
} from "./common.js";

/** @typedef {Tally & { first: number }} Period */

const DAY_MS = 86_400_000;
/** The fewest pixels of width that one period of the chart needs. */
const MIN_PERIOD_WIDTH = 22;
/** The lengths in days that a period of the chart may have. The shortest that fits is used. */
const LENGTHS = [1, 2, 7, 14, 28, 91, 364];
/** @type {[name: string, days: number][]} */
const SPANS = [
  ["30 days", 30],
  ["90 days", 90],
  ["Year", 365],
  ["All", Infinity],
];
const PLOT = { left: 40, right: 12, top: 30, rates: 150, gap: 16, bars: 48, labels: 22 };

let chosenSpan = Infinity;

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

/** @param {number} day */
const date = (day) => new Date(day * DAY_MS).toISOString().slice(0, 10);

/** @param {Lesson} rule */
const dayOf = (rule) => Date.parse(rule.decided ?? "") / DAY_MS;

export function drawSuccess() {
  return drawn(report.days, (all) => {
    const days = all.filter((it) => !filter.agent || it.agent === filter.agent);
    // One run from a machine with a wrong clock must not stretch the axis.
    const dated = days.filter((it) => it.day !== null && it.day <= Date.parse(report.made) / DAY_MS + 1);
    const total = sum(days);
    const undated = runsIn(total) - runsIn(sum(dated));
    if (days.length === 0) return { body: [empty("There are no runs to chart yet.")] };
    const about = `Success: ${rate(total)}, over all ${count(runsIn(total), "run")}${filter.agent && " of this agent"}.`;
    const caveat =
      undated > 0 ? ` ${count(undated, "run")} with no time, or one in the future, cannot be charted.` : "";
    return { body: [note(about + caveat), dated.length > 0 && chart(dated)] };
  });
}

/** Makes the chart's card from daily totals, oldest first. @param {Day[]} days @returns {HTMLElement} */
function chart(days) {
  const adopted = itemsOf(report.suggestions)
    .filter((it) => it.status === "applied" && it.decided && !it.retires)
    .filter((it) => !filter.agent || it.agents.includes(filter.agent))
    .sort((a, b) => dayOf(a) - dayOf(b));
  const ends = [days[0].day ?? 0, days.at(-1)?.day ?? 0, ...adopted.map((it) => Math.floor(dayOf(it)))];
  const whole = Math.max(...ends) - Math.min(...ends) + 1;
  const span = Math.min(whole, chosenSpan);
  const first = Math.max(...ends) - span + 1;
  const rules = adopted.filter((it) => dayOf(it) >= first);
  const width = byId("desk").clientWidth - 34;
  const most = (width - PLOT.left - PLOT.right) / MIN_PERIOD_WIDTH;
  const length = LENGTHS.find((it) => span / it <= most) ?? Math.ceil(span / most);
  const periods = Array.from({ length: Math.ceil(span / length) }, (_, at) => {
    const start = first + at * length;
    return {
      first: start,
      ...sum(days.filter(({ day }) => day !== null && day >= start && day < start + length)),
    };
  });
  const figures = () => [
    table(
      ["From", "Runs", "Success"],
      periods.filter(runsIn).map((it) => [date(it.first), number(runsIn(it)), rate(it)]),
    ),
  ];
  /** @param {(typeof SPANS)[number]} choice */
  const chooser = ([name, chosen]) => {
    const choose = () => {
      chosenSpan = chosen;
      const redrawn = chart(days);
      card.replaceWith(redrawn);
      /** @type {HTMLElement} */ (redrawn.querySelector("[aria-pressed=true]")).focus();
    };
    return set(button("span", choose, name), { "aria-pressed": String(Math.min(whole, chosen) === span) });
  };
  const spans = SPANS.filter(([, it]) => it < whole || it === Infinity);
  const card = el(
    "div.card.chart",
    spans.length > 1 && el("div.spans", ...spans.map(chooser)),
    plot(periods, length, rules, width),
    note(
      `A point is ${length === 1 ? "a day" : count(length, "day")}, in UTC, with its 95% interval. Its bar is its runs: successes at the foot, then failures, then unknown.`,
    ),
    rules.length > 0 && el("ol.legend", ...rules.map(legend)),
    fold(["The figures"], figures),
  );
  return card;
}

/** @param {Lesson} rule @param {number} at */
function legend(rule, at) {
  const when = el("span.dim", `Adopted ${date(dayOf(rule))}: `);
  return el("li", el("span.pin", String(at + 1)), el("p", when, phrase(rule.rule)));
}

/** Computes the 95% Wilson interval, as `src/base/stats` does. @param {number} share @param {number} n */
function interval(share, n) {
  const z = 1.96;
  const spread = z * Math.sqrt((share * (1 - share)) / n + (z * z) / (4 * n * n));
  return [-spread, spread].map((it) => (share + (z * z) / (2 * n) + it) / (1 + (z * z) / n));
}

/** @param {string} spec @param {Record<string, string | number>} attributes @param {(Node | string)[]} children */
function shape(spec, attributes, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = set(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);
  element.classList.add(...classes);
  element.append(...children);
  return element;
}

/** @param {Period[]} periods @param {number} length @param {Lesson[]} rules @param {number} width */
function plot(periods, length, rules, width) {
  const { left, right, top, rates, gap, bars, labels } = PLOT;
  const baseline = top + rates + gap + bars;
  const step = (width - left - right) / periods.length;
  const x = (/** @type {number} */ day) => left + ((day - periods[0].first) / length) * step;
  const y = (/** @type {number} */ share) => top + (1 - share) * rates;
  const middle = (/** @type {Period} */ it) => x(it.first) + step / 2;
  const shareOf = (/** @type {Period} */ it) => it.successes / (it.successes + it.failures);
  const busiest = Math.max(1, ...periods.map(runsIn));

  const grid = [0, 0.5, 1].flatMap((share) => [
    shape("line.grid", { x1: left, x2: width - right, y1: y(share), y2: y(share) }),
    shape("text.end", { x: left - 6, y: y(share) + 4 }, percent(share)),
  ]);
  const dates = periods
    .filter((it, at) => at % Math.ceil(96 / step) === 0 && middle(it) < width - 36)
    .map((it) => shape("text.centre", { x: middle(it), y: baseline + labels - 5 }, date(it.first)));
  const decided = periods.filter((it) => it.successes + it.failures > 0);
  const line = shape("polyline.rate", {
    points: decided.map((it) => `${middle(it)},${y(shareOf(it))}`).join(" "),
  });

  /** @param {Period} it */
  const period = (it) => {
    const group = shape(
      "g.period",
      {},
      shape("title", {}, `${date(it.first)}: ${count(runsIn(it), "run")}; success: ${rate(it)}`),
    );
    group.append(shape("rect.hover", { x: x(it.first), y: top, width: step, height: baseline - top }));
    const thick = Math.min(step * 0.7, 28);
    let base = baseline;
    for (const key of /** @type {const} */ (["successes", "failures", "unknown"])) {
      const height = (bars * it[key]) / busiest;
      base -= height;
      group.append(shape(`rect.${key}`, { x: middle(it) - thick / 2, y: base, width: thick, height }));
    }
    if (decided.includes(it)) {
      const [low, high] = interval(shareOf(it), it.successes + it.failures);
      group.append(shape("line.interval", { x1: middle(it), x2: middle(it), y1: y(low), y2: y(high) }));
      group.append(shape("circle.point", { cx: middle(it), cy: y(shareOf(it)), r: 3.5 }));
    }
    return group;
  };

  // Rules that were adopted close together share a pin, which has the first one's number.
  /** @type {{ at: number, numbers: number[] }[]} */
  const pins = [];
  for (const [index, rule] of rules.entries()) {
    const at = x(dayOf(rule));
    const last = pins.at(-1);
    if (last && at - last.at < 26) last.numbers.push(index + 1);
    else pins.push({ at, numbers: [index + 1] });
  }
  const marks = rules.map((it) =>
    shape("line.adopted", { x1: x(dayOf(it)), x2: x(dayOf(it)), y1: 20, y2: baseline }),
  );
  const heads = pins.flatMap(({ at, numbers }) => [
    shape("circle.head", { cx: at, cy: 12, r: 11 }),
    shape("text.centre.number", { x: at, y: 16 }, `${numbers[0]}${numbers.length > 1 ? "+" : ""}`),
  ]);

  const scale = shape(
    "text.end",
    { x: left - 6, y: baseline - bars + 8 },
    busiest.toLocaleString("en", { notation: "compact" }),
  );
  const frame = {
    viewBox: `0 0 ${width} ${baseline + labels}`,
    role: "img",
    "aria-label": "Success over time. Its figures follow.",
  };
  return shape(
    "svg",
    frame,
    ...grid,
    ...dates,
    scale,
    line,
    ...periods.filter(runsIn).map(period),
    ...marks,
    ...heads,
  );
}
