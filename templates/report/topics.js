// Draws the topics, each with its cost, its trend, its evidence and its rule.

/** @import { Counted, Topic, Topics } from "./data.js" */
import { shape } from "./chart.js";
import { badge, command, count, date, el, empty, facts, fold, note, number, phrase, prose, report } from "./common.js";
import { cautionsOf, lessonOf, stateBadge, verdictBadge } from "./lessons.js";
import { drawn, listing } from "./lists.js";
import { linkedRuns } from "./runs.js";

/** The size of a trend's picture, in pixels. */
const TREND = { width: 120, height: 30 };

export function drawTopics() {
  const section = report.topics;
  if (!section) return { body: [empty("Topics are the whole project's. `penta report` without `--user` shows them.")] };
  return drawn(section, (topics) => {
    const conversations = count(topics.conversations, "conversation");
    const leftOut = [
      topics.weak > 0 && `${count(topics.weak, "weak topic")} (\`penta gepa candidates --all\`)`,
      topics.rejected > 0 && count(topics.rejected, "rejected topic"),
      topics.older_runs > 0 && count(topics.older_runs, "older run"),
    ].filter(Boolean);
    const rest = leftOut.length > 0 ? ` Left out: ${leftOut.join(", ")}.` : "";
    return listing(section, {
      row: (it) => topicRow(it, topics),
      agents: (it) => it.agents,
      none: `No topic needs a rule, in ${conversations}.${rest}`,
      all: "penta gepa candidates",
      about: `What keeps coming up in ${conversations}, best first. The bars show the trend, over equal numbers of conversations. \`penta insights\` prices the wasted calls.${rest}`,
    });
  });
}

/** @param {Topic} it @param {Topics} all */
function topicRow(it, all) {
  const rule = it.rule && lessonOf(it.rule.id);
  const title = it.title
    ? el("p.title", ...prose(it.title))
    : el("p.title.dim", "Something that people keep asking for. Their words are not on this page.");
  const about = facts(
    `in ${number(it.sessions)} of ${count(all.conversations, "conversation")}`,
    it.wasted_calls > 0 && count(it.wasted_calls, "wasted call"),
    it.last_seen && `${it.stopped ? "not seen since" : "last"} ${date(it.last_seen)}`,
    rule ? el("span", "rule ", stateBadge(rule), " ", it.verdict && verdictBadge(it.verdict)) : (it.rule?.state ?? "no rule yet"),
    el("code", it.id),
  );
  return fold([badge(it.kind), el("div.topic", el("div", title, about), trendPicture(it, all))], () => topicBody(it, all));
}

/** Says in how many earlier and later conversations a topic came up. @param {Topic} it @param {Topics} all */
function trendInWords({ trend }, { periods }) {
  const middle = Math.floor(periods.length / 2);
  const added = (/** @type {number[]} */ all) => number(all.reduce((total, it) => total + it, 0));
  const sizes = periods.map((it) => it.conversations);
  const earlier = `${added(trend.slice(0, middle))} of the earlier ${added(sizes.slice(0, middle))} conversations`;
  return `It came up in ${earlier}, and in ${added(trend.slice(middle))} of the later ${added(sizes.slice(middle))}.`;
}

/** @param {Topic} it @param {Topics} all */
function trendPicture(it, all) {
  const { width, height } = TREND;
  const sharesOf = (/** @type {Topic} */ { trend }) => all.periods.map((period, at) => trend[at] / period.conversations);
  const shares = sharesOf(it);
  // All topics have one scale, so that their pictures can be compared.
  const [step, most] = [width / shares.length, Math.max(...all.items.flatMap(sharesOf))];
  const bars = all.periods.map(({ from, conversations }, at) => {
    const [x, tall] = [at * step, shares[at] && Math.max(2, (height * shares[at]) / most)];
    const words = `${number(it.trend[at])} of ${count(conversations, "conversation")}${from ? ` from ${date(from)}` : ""}`;
    return shape(
      "g",
      {},
      shape("title", {}, words),
      shape("rect.track", { x, y: 0, width: step - 2, height }),
      shape("rect.seen", { x, y: height - tall, width: step - 2, height: tall }),
    );
  });
  return shape("svg.trend", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": trendInWords(it, all) }, ...bars);
}

/** @param {Topic} it @param {Topics} all */
function topicBody(it, all) {
  const rule = it.rule && lessonOf(it.rule.id);
  const lines = it.instruction_lines.map(({ place, text }) => el("p.bullet", el("code", place), " ", phrase(text)));
  return [
    el("p", trendInWords(it, all)),
    it.contradicts && el("p", "The history contradicts ", el("code", it.contradicts), "."),
    !it.contradicts && it.already_said && el("p", el("code", it.already_said), " says so already, and it still came up."),
    !it.title && note("`penta report --private` writes a page for this machine that quotes them."),
    ...titled("Its rule", rule ? [el("p.title", ...prose(rule.impact?.rule ?? rule.rule)), ...cautionsOf(rule)] : []),
    ...titled("What worked", it.cure ? [el("p.title", ...prose(it.cure))] : []),
    ...titled("It came up with", it.commands.map(countedCommand)),
    ...titled("The work went on with", it.went_on_with.map(countedCommand)),
    ...titled("What the instruction files say", lines),
    el("h4", count(it.links.total, "run")),
    ...linkedRuns(it.id, it.links, it.search),
    el("div.actions", command(`penta gepa show ${it.id}`), !it.rule && command(`penta gepa suggest ${it.id}`)),
  ];
}

/** Puts a heading above some lines, if there are any. @param {string} heading @param {HTMLElement[]} lines */
const titled = (heading, lines) => (lines.length > 0 ? [el("h4", heading), el("div", ...lines)] : []);

/** @param {Counted} it */
const countedCommand = (it) =>
  el("p.bullet", el("code", it.command), el("span.dim", ` in ${count(it.sessions, "conversation")}`));
