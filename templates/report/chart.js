// Draws what the charts over time share: the periods, the dates, the choice of span, a mark for each
// adopted rule, and the table of figures.

/** @import { Lesson } from "./data.js" */
import { button, byId, count, el, fold, itemsOf, note, phrase, report, set, table } from "./common.js";
import { filter } from "./lists.js";

/** @typedef {{ day: number | null }} Dated */
/** @typedef {{ left: number, right: number, top: number, baseline: number, thickness: number }} Frame */
/** @template D @typedef {{ first: number, middle: number, days: D[] }} Period */
/**
 * What one chart draws within the shared frame.
 * @template D
 * @typedef {object} Drawing
 * @property {string} name
 * @property {number} height
 * @property {(period: string) => string} explain Says how to read the chart, given a period's length.
 * @property {string[]} titles The titles of a period's figures.
 * @property {(days: D[]) => string[]} figures
 * @property {(periods: Period<D>[], frame: Frame) => Element[]} plot
 */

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
const MARGINS = { left: 48, right: 12, top: 30, bottom: 22 };

/** The span in days that the reader has chosen, by the chart's name. @type {Map<string, number>} */
const chosenSpans = new Map();

/** @param {number} day */
const utcDate = (day) => new Date(day * DAY_MS).toISOString().slice(0, 10);

/** @param {Lesson} rule */
const dayOf = (rule) => Date.parse(rule.impact?.adopted ?? "") / DAY_MS;

/** Tells whether a day is known and not in the future, where a wrong clock would stretch the axis. @param {Dated} it */
export const isCharted = ({ day }) => day !== null && day <= Date.parse(report.made) / DAY_MS + 1;

/**
 * Makes a chart's card from daily totals, oldest first.
 * @template {Dated} D
 * @param {D[]} days
 * @param {Drawing<D>} drawing
 * @returns {HTMLElement}
 */
export function chart(days, drawing) {
  const adopted = itemsOf(report.suggestions)
    .filter((it) => it.impact?.adopted)
    .filter((it) => !filter.agent || it.agents.includes(filter.agent))
    .sort((a, b) => dayOf(a) - dayOf(b));
  const last = days.at(-1)?.day ?? 0;
  const whole = last - (days[0].day ?? 0) + 1;
  const span = Math.min(whole, chosenSpans.get(drawing.name) ?? Infinity);
  const first = last - span + 1;
  const rules = adopted.filter((it) => dayOf(it) >= first);

  const width = byId("desk").clientWidth - 34;
  const { left, top } = MARGINS;
  const [right, baseline] = [width - MARGINS.right, top + drawing.height];
  const most = Math.max(1, (right - left) / MIN_PERIOD_WIDTH);
  const length = LENGTHS.find((it) => span / it <= most) ?? Math.ceil(span / most);
  const step = (right - left) / Math.ceil(span / length);
  const x = (/** @type {number} */ day) => left + ((day - first) / length) * step;
  const periods = Array.from({ length: Math.ceil(span / length) }, (_, at) => {
    const start = first + at * length;
    const within = days.filter(({ day }) => day !== null && day >= start && day < start + length);
    return { first: start, middle: x(start) + step / 2, days: within };
  });
  const filled = periods.filter((it) => it.days.length > 0);

  const dates = periods
    .filter((it, at) => at % Math.ceil(96 / step) === 0 && it.middle < width - 36)
    .map((it) => shape("text.centre", { x: it.middle, y: baseline + MARGINS.bottom - 5 }, utcDate(it.first)));
  const tooltips = filled.map((it) => {
    const figures = drawing.figures(it.days).map((figure, at) => `${drawing.titles[at]}: ${figure}`);
    const area = { x: x(it.first), y: top, width: step, height: drawing.height };
    return shape("rect.hover", area, shape("title", {}, [`From ${utcDate(it.first)}`, ...figures].join("\n")));
  });
  const picture = shape(
    "svg",
    {
      viewBox: `0 0 ${width} ${baseline + MARGINS.bottom}`,
      role: "img",
      "aria-label": `${drawing.name}. Its figures follow.`,
    },
    ...drawing.plot(filled, { left, right, top, baseline, thickness: Math.min(step * 0.7, 28) }),
    ...dates,
    ...tooltips,
    // A rule that was adopted after the last run is marked at the end of the axis.
    ...pins(rules.map((it) => Math.min(x(dayOf(it)), right)), baseline),
  );

  /** @param {(typeof SPANS)[number]} choice */
  const chooser = ([name, chosen]) => {
    const choose = () => {
      chosenSpans.set(drawing.name, chosen);
      const redrawn = chart(days, drawing);
      card.replaceWith(redrawn);
      /** @type {HTMLElement} */ (redrawn.querySelector("[aria-pressed=true]")).focus();
    };
    return set(button("span", choose, name), { "aria-pressed": String(Math.min(whole, chosen) === span) });
  };
  const spans = SPANS.filter(([, it]) => it < whole || it === Infinity);
  const cells = () => filled.map((it) => [utcDate(it.first), ...drawing.figures(it.days)]);
  const card = el(
    "div.card.chart",
    spans.length > 1 && el("div.spans", ...spans.map(chooser)),
    picture,
    note(drawing.explain(length === 1 ? "a day" : count(length, "day"))),
    rules.length > 0 && fold([count(rules.length, "adopted rule")], () => [el("ol.legend", ...rules.map(legend))]),
    fold(["The figures"], () => [table(["From", ...drawing.titles], cells())]),
  );
  return card;
}

/** @param {Lesson} rule @param {number} at */
function legend(rule, at) {
  const when = el("span.dim", `Adopted ${utcDate(dayOf(rule))}: `);
  return el("li", el("span.pin", String(at + 1)), el("p", when, phrase(rule.impact?.rule ?? rule.rule)));
}

/** @param {string} spec @param {Record<string, string | number>} attributes @param {(Node | string)[]} children */
export function shape(spec, attributes, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = set(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);
  element.classList.add(...classes);
  element.append(...children);
  return element;
}

/** Draws a line across a chart, with its label. @param {Frame} frame @param {number} y @param {string} label */
export const gridLine = ({ left, right }, y, label) => [
  shape("line.grid", { x1: left, x2: right, y1: y, y2: y }),
  shape("text.end", { x: left - 6, y: y + 4 }, label),
];

/**
 * Marks where rules were adopted. Rules that are close together share a pin, with the first one's number.
 * @param {number[]} places
 * @param {number} baseline
 */
function pins(places, baseline) {
  /** @type {{ at: number, numbers: number[] }[]} */
  const shared = [];
  for (const [index, at] of places.entries()) {
    const last = shared.at(-1);
    if (last && at - last.at < 26) last.numbers.push(index + 1);
    else shared.push({ at, numbers: [index + 1] });
  }
  const heads = shared.flatMap(({ at, numbers }) => [
    shape("circle.head", { cx: at, cy: 12, r: 11 }),
    shape("text.centre.number", { x: at, y: 16 }, `${numbers[0]}${numbers.length > 1 ? "+" : ""}`),
  ]);
  return [...places.map((at) => shape("line.adopted", { x1: at, x2: at, y1: 20, y2: baseline })), ...heads];
}
