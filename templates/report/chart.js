// Draws what the charts over time share: the dates, the choice of span, a mark for each adopted rule,
// and the table of figures. `src/overview/report/charts.rs` has worked out the periods and their figures.

/** @import { Lesson, Period, Span } from "./data.js" */
import { button, byId, count, el, fold, itemsOf, note, phrase, report, set, table } from "./common.js";
import { filter } from "./lists.js";

/** @typedef {{ left: number, right: number, top: number, baseline: number, thickness: number }} Frame */
/** @typedef {Period & { middle: number }} Placed A period, with the horizontal position of its middle. */
/**
 * What one chart draws within the shared frame.
 * @typedef {object} Drawing
 * @property {string} name
 * @property {number} height
 * @property {(period: string) => string} explain Says how to read the chart, given a period's length.
 * @property {string[]} titles The titles of a period's figures.
 * @property {(period: Period) => boolean} [has] Tells whether a period has anything to draw.
 * @property {(period: Period) => string[]} figures
 * @property {(periods: Placed[], frame: Frame) => Element[]} plot
 */

const DAY_MS = 86_400_000;
const MARGINS = { left: 48, right: 12, top: 30, bottom: 22 };

/** The name of the span that the reader has chosen, by the chart's name. @type {Map<string, string>} */
const chosenSpans = new Map();

/** @param {number} day */
const utcDate = (day) => new Date(day * DAY_MS).toISOString().slice(0, 10);

/** @param {Lesson} rule */
const dayOf = (rule) => Date.parse(rule.impact?.adopted ?? "") / DAY_MS;

/** Returns the figures of the agent that the filter names, or of all runs. There are none without runs. */
export function chosenSeries() {
  if (report.charts.state !== "read") return null;
  const { all, agents } = report.charts.data;
  if (!filter.agent) return all.total.runs > 0 ? all : null;
  return Object.hasOwn(agents, filter.agent) ? agents[filter.agent] : null;
}

/**
 * Makes a chart's card, for the span that the reader has chosen or else the longest.
 * @param {Span[]} spans
 * @param {Drawing} drawing
 * @returns {HTMLElement}
 */
export function chart(spans, drawing) {
  const adopted = itemsOf(report.suggestions)
    .filter((it) => it.impact?.adopted)
    .filter((it) => !filter.agent || it.agents.includes(filter.agent))
    .sort((a, b) => dayOf(a) - dayOf(b));
  const span = spans.find((it) => it.name === chosenSpans.get(drawing.name)) ?? spans[spans.length - 1];
  const { first, length } = span;
  const rules = adopted.filter((it) => dayOf(it) >= first);

  const width = byId("desk").clientWidth - 34;
  const { left, top } = MARGINS;
  const [right, baseline] = [width - MARGINS.right, top + drawing.height];
  const starts = Array.from({ length: Math.ceil(span.days / length) }, (_, at) => first + at * length);
  const step = (right - left) / starts.length;
  const x = (/** @type {number} */ day) => left + ((day - first) / length) * step;
  const middleOf = (/** @type {number} */ start) => x(start) + step / 2;
  const filled = span.periods
    .filter((it) => drawing.has?.(it) ?? true)
    .map((it) => ({ ...it, middle: middleOf(it.first) }));

  const dates = starts
    .filter((it, at) => at % Math.ceil(96 / step) === 0 && middleOf(it) < width - 36)
    .map((it) => shape("text.centre", { x: middleOf(it), y: baseline + MARGINS.bottom - 5 }, utcDate(it)));
  const tooltips = filled.map((it) => {
    const figures = drawing.figures(it).map((figure, at) => `${drawing.titles[at]}: ${figure}`);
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

  /** @param {Span} choice */
  const chooser = ({ name }) => {
    const choose = () => {
      chosenSpans.set(drawing.name, name);
      const redrawn = chart(spans, drawing);
      card.replaceWith(redrawn);
      /** @type {HTMLElement} */ (redrawn.querySelector("[aria-pressed=true]")).focus();
    };
    return set(button("span", choose, name), { "aria-pressed": String(name === span.name) });
  };
  const cells = () => filled.map((it) => [utcDate(it.first), ...drawing.figures(it)]);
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
