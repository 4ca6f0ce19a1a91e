//! Prints the one screen of `penta insights`: the totals, a chart and the first topics.

use super::chart::Chart;
use crate::base::text;
use crate::cli::page::{self, BOLD, DIM, PLAIN, Page, RED};
use crate::learning::topics::{Kind, Topic};
use crate::overview::insights::{Insights, ProjectTopic, Query, Row, Waste};

/// How many topics `penta insights` lists, so that its output fits on a screen.
const TOPICS_SHOWN: usize = 5;
const TITLE: usize = 110;
/// The most models or projects that `penta insights` names as the costliest.
const NAMED: usize = 3;
/// The width, in terminal columns, of the labels such as "Models" in the summary of `penta
/// insights`.
const LABEL: usize = 9;

/// Prints whose history was read, how much work it holds, and what was spent and lost.
pub fn totals(page: &mut Page, found: &Insights, query: &Query) {
    let subject = match &found.by.projects[..] {
        [only] if query.paths.is_empty() || query.all => page::brief(&only.name, 40),
        all if query.all => text::count(all.len(), "project"),
        _ => "Agent history".to_owned(),
    };
    let mut days = found.by.days.iter().filter_map(|day| day.name);
    let period = match (days.next(), days.next_back()) {
        (Some(first), Some(last)) => format!(", {first} to {last}"),
        (Some(only), None) => format!(", {only}"),
        (None, _) => String::new(),
    };
    page.span(BOLD, subject).line(period).blank();

    let calls = text::count(found.tool_calls, "tool call");
    let conversations = text::count(found.conversations, "conversation");
    label(page, "Work").line(match found.sub_agents {
        0 => format!("{conversations}, with {calls}"),
        all if all == found.runs => format!("{}, with {calls}", text::count(all, "run")),
        // A sub-agent whose parent is not in the history counts as a conversation too.
        some if some + found.conversations > found.runs => {
            let (runs, some) = (text::count(found.runs, "run"), text::number(some));
            format!("{runs} ({some} by sub-agents) in {conversations}, with {calls}")
        }
        some => format!("{conversations} and {}, with {calls}", text::count(some, "sub-agent")),
    });
    spent(label(page, "Spent"), found);
    lost(label(page, "Lost"), &found.waste);
}

/// Prints the costliest models and projects, the chart and the first topics.
pub fn details(page: &mut Page, found: &Insights, query: &Query) {
    costliest(page, "Models", &found.by.models);
    if query.all && found.by.projects.len() > 1 {
        costliest(page, "Projects", &found.by.projects);
    }
    if let Some(chart) = Chart::of(&found.by.days, page.width()) {
        chart.draw(page.blank());
    }
    topics(page.blank(), &found.waste.topics, query.all && found.by.projects.len() > 1);
}

fn label<'p>(page: &'p mut Page, name: &str) -> &'p mut Page {
    page.span(DIM, format_args!("{name:<LABEL$}"))
}

fn spent(page: &mut Page, found: &Insights) {
    let (tokens, cost) = (found.spending.tokens, &found.spending.cost);
    let mut amount = format!("{} tokens", text::rounded(tokens.total));
    if tokens.kinds.cache_read > 0 {
        let share = tokens.kinds.cache_read as f64 / tokens.total as f64;
        amount += &format!(" ({}% cache reads)", (share * 100.0).floor());
    }
    if tokens.total == 0 {
        page.line("Not known, since these transcripts record no tokens");
    } else if cost.unpriced_tokens == tokens.total {
        page.span(BOLD, amount).hanging(PLAIN, ", with no known price", LABEL);
    } else {
        page.span(BOLD, cost.brief()).hanging(
            PLAIN,
            &format!(" at API list prices, for {amount}"),
            LABEL,
        );
    }
}

fn lost(page: &mut Page, Waste { lost, searched, .. }: &Waste) {
    let failures = text::count(lost.failures, "recurring failure");
    let calls = text::count(lost.tool_calls, "tool call");
    let (amount, share, rest) = match lost.share.zip(lost.cost.brief()) {
        _ if lost.failures == 0 => {
            page.line("No recurring failure was found");
            return;
        }
        Some((share, cost)) => (cost, share, format!(", in {calls}")),
        _ => {
            let share = lost.tool_calls as f64 / searched.tool_calls.max(1) as f64;
            (calls, share, String::new())
        }
    };
    let share = if share < 0.001 { "<0.1%".into() } else { text::percent(share) };
    page.span(RED.bold(), format_args!("{amount} ({share})"));
    page.hanging(PLAIN, &format!(" to {failures}{rest}"), LABEL);
}

/// Prints one line that names the costliest models or projects with their cost, as many as fit.
fn costliest(page: &mut Page, name: &str, rows: &[Row<String>]) {
    if rows.iter().all(|row| row.spending.cost.cost_usd == 0.0) {
        return;
    }
    let line = |count: usize| {
        let named = rows.iter().take(count);
        let named =
            named.map(|it| format!("{} {}", text::line(&it.name, 40), it.spending.cost.brief()));
        let more = (rows.len() > count).then(|| format!("{} more", rows.len() - count));
        Vec::from_iter(named.chain(more)).join(", ")
    };
    let page = label(page, name);
    let fitting = (2..=NAMED).rev().map(line).find(|line| page.has_room_for(line));
    page.styled(PLAIN, fitting.unwrap_or_else(|| line(1)));
}

/// Returns a topic's title for `penta insights`. If the topic is an instruction that people keep
/// giving, the title is their words, and is shown as a quotation.
fn title_of(topic: &Topic) -> String {
    let title = page::brief(&topic.title, TITLE);
    if topic.kind == Kind::Instruction { format!("People keep saying: \"{title}\"") } else { title }
}

/// Prints a table of the highest-ranked topics that are worth acting on, sorted with the costliest
/// first.
fn topics(page: &mut Page, all: &[ProjectTopic], names_project: bool) {
    let mut strong = Vec::from_iter(all.iter().filter(|it| it.topic.strong));
    if strong.is_empty() {
        page.line("No topic needs a rule yet.");
        return;
    }
    let has_costs = strong.iter().any(|it| it.topic.cost.cost_usd > 0.0);
    let cells = |it: &&ProjectTopic| {
        let project = it.project.as_ref().filter(|_| names_project);
        let project = project.map(|name| format!("[{}] ", page::brief(name, 30)));
        [
            it.topic.cost_in_brief().filter(|_| has_costs).unwrap_or_default(),
            Some(it.topic.wasted_calls).filter(|&it| it > 0).map(text::number).unwrap_or_default(),
            text::number(it.topic.sessions),
            project.unwrap_or_default() + &title_of(&it.topic),
        ]
    };
    let title = match strong.len() {
        more if more > TOPICS_SHOWN => format!("WHAT KEEPS COMING UP ({TOPICS_SHOWN} OF {more})"),
        _ => "WHAT KEEPS COMING UP".to_owned(),
    };
    strong.truncate(TOPICS_SHOWN);
    strong.sort_by(|a, b| b.topic.cost.cost_usd.total_cmp(&a.topic.cost.cost_usd));
    let rows = strong.iter().map(cells);
    page.table(["?>COST", "?>CALLS", ">SEEN", &title], rows);
    page.styled(DIM, "CALLS counts the tool calls that a topic took, and SEEN its conversations.");
}
