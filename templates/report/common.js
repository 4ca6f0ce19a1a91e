// Holds what every section of the page shares: the data, and helpers that make elements.
// Text from the data only ever becomes text nodes, never markup.

/** @import { Bounded, PageData, Problem, Section } from "./data.js" */
/** @typedef {Node | string | null | undefined | false} Child */

/** The words that give a badge each of its colours. @type {Record<string, string[]>} */
const TONES = {
  good: ["success", "pass", "done", "helped", "adopted"],
  bad: ["failure", "conflict", "fail", "failed", "harmed", "ignored", "high", "P0", "P1"],
  warn: ["waiting", "degraded", "blocked", "pending", "no_effect", "not_needed", "not_given", "medium", "P2", "instruction"],
  calm: ["running", "queued", "scheduled", "decided", "in review", "command"],
};

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** All the data that `penta report` embedded in the page. @type {PageData} */
export const report = JSON.parse(byId("data").textContent);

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

/** @param {string} spec @param {string} href @param {Child[]} children */
export const link = (spec, href, ...children) => set(el(`a.${spec}`, ...children), { href });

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

/** Shows a success rate as penta has worded it. @param {string | null | undefined} words */
export const rate = (words) => words ?? "no known outcome";

/** Formats a time to the minute, in the reader's time zone. @param {string | null | undefined} moment */
export const time = (moment) =>
  moment ? new Date(moment).toLocaleString("sv", { dateStyle: "short", timeStyle: "short" }) : "";

/** Formats a time as a day, in the reader's time zone. @param {string | null | undefined} moment */
export const date = (moment) => time(moment).slice(0, 10);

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

/** On a tenant's page, adds `--user` to a command about runs, tasks or notes. @param {string} line */
const forTenant = (line) =>
  /^penta (library|task|memory)\b/.test(line) && !line.endsWith(report.tenant_option)
    ? line + report.tenant_option
    : line;

/** Draws one of the page's own sentences, whose commands are made to work for its tenant. @param {string} text */
const advice = (text) => prose(text).map((it) => (typeof it === "string" ? it : el("code", forTenant(it.textContent))));

/** @param {string} text */
export const note = (text) => el("p.note", ...advice(text));

/** @param {string} text */
export const empty = (text) => el("p.empty", ...advice(text));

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

/** Makes a button that shows a command and copies it when clicked. @param {string} words */
export function command(words) {
  const line = forTenant(words);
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

/** @template T @param {Section<Bounded<T>> | null} section */
export const itemsOf = (section) => (section?.state === "read" ? section.data.items : []);
