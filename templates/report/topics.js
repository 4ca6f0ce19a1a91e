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
  if (!section) return { body: [empty("Topics come from the team's own runs, and are not a tenant's. `penta report` without `--user` shows them.")] };
  return drawn(section, (topics) => {
    const conversations = count(topics.conversations, "conversation");
    const leftOut = [
      topics.weak > 0 && `${count(topics.weak, "weak topic")} (\`penta gepa candidates --all\`)`,
      topics.rejected > 0 && count(topics.rejected, "rejected topic"),
      topics.older_runs > 0 && count(topics.older_runs, "older run"),
    ].filter(Boolean);
    const summaries = topics.note_on_summaries ? ` ${topics.note_on_summaries}` : "";
    const rest = summaries + (leftOut.length > 0 ? ` Left out: ${leftOut.join(", ")}.` : "");
    return listing(section, {
      row: (it) => topicRow(it, topics),
      agents: (it) => it.agents,
      none: `No topic needs a rule, in ${conversations}.${rest}`,
      all: "penta gepa candidates",
      about: `What keeps coming up in ${conversations}, best first. The bars show the trend, over equal numbers of conversations. ${topics.note_on_cost ?? ""}${rest}`,
    });
  });
}

/** Says where a topic stands whose rule, if it has one, is not on the page. @param {Topic} it */
function stateWithoutRule({ rule, already_said, contradicts }) {
  return rule?.state ?? (already_said && !contradicts ? `said in ${already_said}` : "no rule yet");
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
    it.cost && `cost ${it.cost}`,
    it.last_seen && `${it.stopped ? "not seen since" : "last"} ${date(it.last_seen)}`,
    rule ? el("span", "rule ", stateBadge(rule), " ", it.verdict && verdictBadge(it.verdict)) : stateWithoutRule(it),
    el("code", it.id),
  );
  return fold([badge(it.kind), el("div.topic", el("div", title, about), trendPicture(it, all))], () => topicBody(it));
}

/** @param {Topic} it @param {Topics} all */
function trendPicture(it, all) {
  const { width, height } = TREND;
  const sharesOf = (/** @type {Topic} */ { trend }) => trend.map((period) => period.came_up / period.conversations);
  const shares = sharesOf(it);
  // All topics have one scale, so that their pictures can be compared.
  const [step, most] = [width / shares.length, Math.max(...all.items.flatMap(sharesOf))];
  const bars = it.trend.map(({ from, conversations, came_up }, at) => {
    const [x, tall] = [at * step, shares[at] && Math.max(2, (height * shares[at]) / most)];
    const words = `${number(came_up)} of ${count(conversations, "conversation")}${from ? ` from ${date(from)}` : ""}`;
    return shape(
      "g",
      {},
      shape("title", {}, words),
      shape("rect.track", { x, y: 0, width: step - 2, height }),
      shape("rect.seen", { x, y: height - tall, width: step - 2, height: tall }),
    );
  });
  return shape("svg.trend", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": it.trend_in_words ?? "No trend yet" }, ...bars);
}

/** @param {Topic} it */
function topicBody(it) {
  const rule = it.rule && lessonOf(it.rule.id);
  const lines = it.instruction_lines.map(({ place, text }) => el("p.bullet", el("code", place), " ", phrase(text)));
  return [
    it.trend_in_words && el("p", it.trend_in_words),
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
