// Draws sections as lists, and holds the filter that narrows them.

/** @import { Child } from "./common.js" */
/** @import { Bounded, Section } from "./data.js" */
/** @typedef {{ count?: string, body: Child[] }} Drawn */
import { button, el, empty, note, number, problem, set } from "./common.js";

/** How many items a list shows at first. */
const FIRST = 12;
/** How many items each click on "Show more" adds to a list. */
const MORE = 100;

export const filter = { words: /** @type {string[]} */ ([]), agent: "", outcome: "" };

/** Normalizes a text, so that the filter ignores case and character width. @param {string} text */
export const normalized = (text) => text.normalize("NFKC").toLowerCase();

/** @param {unknown} value @returns {string} */
function wordsOf(value) {
  if (typeof value === "string") return value;
  return value && typeof value === "object" ? Object.values(value).map(wordsOf).join("\n") : "";
}

/** @param {Node} node @returns {string} */
const wordsIn = (node) => node.nodeValue ?? [...node.childNodes].map(wordsIn).join(" ");

/** The searchable text of each item, kept once it has been worked out. @type {WeakMap<object, string>} */
const searchTexts = new WeakMap();

/**
 * Tells whether an item matches the filter, by its data or by any word that its row shows. An item
 * that names no agent matches every agent.
 * @template {object} T
 * @param {T} item
 * @param {string[]} agents
 * @param {(item: T) => HTMLElement} [row]
 */
export function passes(item, agents, row) {
  if (filter.agent && agents.length > 0 && !agents.includes(filter.agent)) return false;
  return filter.words.every((word) => {
    if (!searchTexts.has(item))
      searchTexts.set(item, normalized(`${wordsOf(item)}\n${row ? wordsIn(row(item)) : ""}`));
    return searchTexts.get(item)?.includes(word);
  });
}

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
 * @param {number} first How many rows are shown at first.
 */
export function rows(items, row, first = FIRST) {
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
  grow(first);
  return el("div.card", list, more);
}

/**
 * Draws a section as a filtered list, and says why the list is empty or what it leaves out.
 * @template {object} T
 * @param {Section<Bounded<T>>} section
 * @param {object} how
 * @param {(item: T) => HTMLElement} how.row
 * @param {(item: T) => string[]} [how.agents] The agents that an item concerns.
 * @param {(item: T) => boolean} [how.keep] A further condition on the items.
 * @param {(items: T[]) => Child} [how.draw] Draws the items in another way than as rows.
 * @param {string} how.none What to say if there is nothing at all.
 * @param {string} [how.all] The command that lists what the page leaves out.
 * @param {string} [how.about]
 */
export function listing(section, { row, agents, keep, draw = (kept) => rows(kept, row), none, all, about }) {
  return drawn(section, ({ total, items }) => {
    if (total === 0) return { count: "0", body: [empty(none)] };
    const kept = items.filter((it) => (keep?.(it) ?? true) && passes(it, agents?.(it) ?? [], row));
    const rest = all ? ` \`${all}\` has the rest.` : "";
    const bound = `This page holds, and filters, the first ${number(items.length)} of ${number(total)}.${rest}`;
    const said = [about, total > items.length && bound].filter(Boolean).join(" ");
    return {
      count: kept.length === total ? number(total) : `${number(kept.length)} of ${number(total)}`,
      body: [said && note(said), kept.length > 0 ? draw(kept) : empty("Nothing here matches the filter.")],
    };
  });
}
