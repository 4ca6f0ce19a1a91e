// Holds what every section of the page shares: the data, the filter, and helpers that make elements.
// Text from the data only ever becomes text nodes, never markup.

/** @import { Bounded, PageData, Problem, Section, Tally } from "./data.js" */
/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {{ count?: string, body: Child[] }} Drawn */

/** How many items a list shows at first. */
const FIRST = 12;
/** How many items each click on "Show more" adds to a list. */
const MORE = 100;

/** The words that give a badge each of its colours. @type {Record<string, string[]>} */
const TONES = {
  good: ["success", "pass", "done", "helped", "adopted"],
  bad: ["failure", "fail", "failed", "harmed", "ignored", "high", "P0", "P1"],
  warn: ["waiting", "degraded", "blocked", "pending", "no_effect", "not_needed", "not_given", "medium", "P2"],
  calm: ["running", "queued", "scheduled"],
};

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** All the data that `penta report` embedded in the page. @type {PageData} */
export const report = JSON.parse(byId("data").textContent);

export const filter = { words: /** @type {string[]} */ ([]), agent: "", outcome: "" };

/**
 * Makes an element, leaving out any child that is empty or false.
 * @param {string} spec A tag with its classes, such as `p.dim`.
 * @param {Child[]} children
 */
export function el(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...present(children));
  return element;
}

/** Drops the children that are empty or false. @param {Child[]} children */
export const present = (children) => /** @type {(Node | string)[]} */ (children.filter(Boolean));

/** @template {Element} E @param {E} element @param {Record<string, string | number>} attributes */
export function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}

/** @param {string} spec @param {() => void} act @param {Child[]} children */
export function button(spec, act, ...children) {
  const element = set(el(`button.${spec}`, ...children), { type: "button" });
  element.addEventListener("click", act);
  return element;
}

/** @param {number} n */
export const number = (n) => n.toLocaleString("en");

/** @param {number} n @param {string} noun */
export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

/**
 * Formats a share as a percentage. It is rounded down, as in the terminal, so that a rate just below
 * a threshold never looks as if it had reached the threshold.
 * @param {number} share
 */
export const percent = (share) => `${Math.floor(share * 1000 + 1e-6) / 10}%`;

/** Formats a success rate, always together with its sample size. @param {Tally} tally */
export function rate({ successes, failures, unverified }) {
  const decided = successes + failures;
  if (decided === 0) return "no known outcome";
  const caveat = unverified > 0 ? ` (${number(unverified)} unverified)` : "";
  return `${percent(successes / decided)} of ${number(decided)}${caveat}`;
}

/** Formats a time to the minute, in the reader's time zone. @param {string | null | undefined} moment */
export const time = (moment) =>
  moment ? new Date(moment).toLocaleString("sv", { dateStyle: "short", timeStyle: "short" }) : "";

/** @param {string} word @param {string} [tone] */
export function badge(word, tone = Object.keys(TONES).find((it) => TONES[it].includes(word))) {
  return el(`span.badge.${tone ?? "plain"}`, word.replaceAll("_", " "));
}

/** Makes a line of short facts in small print. @param {Child[]} parts */
export const facts = (...parts) => el("p.facts", ...present(parts).map((it) => el("span", it)));

/** Turns a text's Markdown code spans into code, and leaves the rest as plain text. @param {string} text */
export function prose(text) {
  const parts = text.split(/(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)/);
  const unfenced = parts.filter((_, at) => at % 3 !== 1);
  return unfenced.map((part, at) => (at % 2 ? el("code", part.trim()) : part));
}

/** @param {string} text */
export const phrase = (text) => el("bdi", ...prose(text));

/** @param {string} text */
export const note = (text) => el("p.note", ...prose(text));

/** @param {string} text */
export const empty = (text) => el("p.empty", ...prose(text));

/** @param {Problem} it */
export function problem({ path, line, message, hint }) {
  const place = path && el("code", line ? `${path}:${line}` : path);
  return el("p.problem", place, " ", ...prose(message), hint && el("span.dim", " — ", ...prose(hint)));
}

/** Shows a short message for two seconds, which screen readers announce. @param {string} text */
export function announce(text) {
  const words = el("span", text);
  byId("said").replaceChildren(words);
  setTimeout(() => words.remove(), 2000);
}

/** Makes a button that shows a command and copies it when clicked. @param {string} line */
export function command(line) {
  const code = el("code", line);
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(line);
      announce("Copied");
    } catch {
      getSelection()?.selectAllChildren(code);
      announce("Selected, for you to copy");
    }
  };
  return set(button("command", copy, code), { title: "Copy" });
}

/**
 * Makes a collapsed block, whose body is built only when the reader first opens the block.
 * @param {Child[]} summary
 * @param {() => Child[]} body
 */
export function fold(summary, body) {
  const details = el("details", el("summary", ...summary));
  details.addEventListener("toggle", () => details.append(el("div.body", ...body())), { once: true });
  return details;
}

/** @param {string} text */
export function diff(text) {
  const kind = (/** @type {string} */ line) =>
    /^(\+\+\+ |--- |@@|diff |index )/.test(line)
      ? "dim"
      : ({ "+": "added", "-": "removed" }[line[0]] ?? "kept");
  const lines = text.trimEnd().split("\n");
  return el("pre.diff", ...lines.map((line) => el(`span.${kind(line)}`, `${line}\n`)));
}

/**
 * Makes a table, which a narrow screen shows as a list of labelled cells.
 * @param {string[]} titles
 * @param {Child[][]} rows
 */
export function table(titles, rows) {
  const cell = (/** @type {Child} */ it, /** @type {number} */ at) =>
    set(el("td", it), { "data-title": titles[at] });
  const head = el("thead", el("tr", ...titles.map((title) => el("th", title))));
  return el("table", head, el("tbody", ...rows.map((row) => el("tr", ...row.map(cell)))));
}

/** Normalizes a text, so that the filter ignores case and character width. @param {string} text */
export const normalized = (text) => text.normalize("NFKC").toLowerCase();

/** @param {unknown} value @returns {string} */
function wordsOf(value) {
  if (typeof value === "string") return value;
  return value && typeof value === "object" ? Object.values(value).map(wordsOf).join("\n") : "";
}

/** The searchable text of each item, kept once it has been worked out. @type {WeakMap<object, string>} */
const searchTexts = new WeakMap();

/**
 * Tells whether an item matches the filter. An item that names no agent matches every agent.
 * @param {object} item
 * @param {string[]} agents
 */
export function passes(item, agents) {
  if (filter.agent && agents.length > 0 && !agents.includes(filter.agent)) return false;
  return filter.words.every((word) => {
    if (!searchTexts.has(item)) searchTexts.set(item, normalized(wordsOf(item)));
    return searchTexts.get(item)?.includes(word);
  });
}

/** @template T @param {Section<Bounded<T>>} section */
export const itemsOf = (section) => (section.state === "read" ? section.data.items : []);

/**
 * Draws a section's data, or says that its module is off or that it could not be read.
 * @template T
 * @param {Section<T>} section
 * @param {(data: T) => Drawn} draw
 * @returns {Drawn}
 */
export function drawn(section, draw) {
  if (section.state === "read") return draw(section.data);
  if (section.state === "off")
    return { body: [empty("This module is off. `modules` in `.penta/config.md` turns it on.")] };
  return { count: "!", body: [el("div.notices", el("b", "This could not be read."), problem(section.data))] };
}

/**
 * Makes a list with a "Show more" button, which adds rows and moves the focus to the first new row.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => HTMLElement} row
 */
export function rows(items, row) {
  const list = el("ul.rows");
  const grow = (/** @type {number} */ by) => {
    const added = items
      .slice(list.childElementCount)
      .slice(0, by)
      .map((it) => el("li", row(it)));
    list.append(...added);
    more.textContent = `Show more (${number(items.length - list.childElementCount)} left)`;
    more.hidden = list.childElementCount === items.length;
    return added[0];
  };
  const more = button("more", () => set(grow(MORE), { tabindex: -1 }).focus());
  grow(FIRST);
  return el("div.card", list, more);
}

/**
 * Draws a section as a filtered list, and says why the list is empty or what it leaves out.
 * @template T
 * @param {Section<Bounded<T>>} section
 * @param {object} how
 * @param {(item: T) => boolean} how.keep
 * @param {(items: T[]) => Child} how.draw
 * @param {string} how.none What to say if there is nothing at all.
 * @param {string} [how.all] The command that lists what the page leaves out.
 * @param {string} [how.about]
 */
export function listing(section, { keep, draw, none, all, about }) {
  return drawn(section, ({ total, items }) => {
    if (total === 0) return { count: "0", body: [empty(none)] };
    const kept = items.filter(keep);
    const rest = all ? ` \`${all}\` has the rest.` : "";
    const bound = `This page holds, and filters, the first ${number(items.length)} of ${number(total)}.${rest}`;
    const said = [about, total > items.length && bound].filter(Boolean).join(" ");
    return {
      count: kept.length === total ? number(total) : `${number(kept.length)} of ${number(total)}`,
      body: [said && note(said), kept.length > 0 ? draw(kept) : empty("Nothing here matches the filter.")],
    };
  });
}
