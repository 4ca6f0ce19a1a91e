//! Gate 1: whether a deliverable is reviewed, and whether a person has to allow it.

use std::sync::LazyLock;

use regex::Regex;

use super::deliverable::{Deliverable, Part};
use super::step::{LookBack, Plan};
use super::{Class, Classification};
use crate::kit::text;

/// Who set the task.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Origin {
    #[default]
    Person,
    /// A schedule or a script, with nobody waiting for the result
    Unattended,
    /// penta's task queue, whose deliverables are never skipped as unattended
    Task,
    /// penta itself, as when a host serves as its model
    Platform,
}

pub struct Circumstances {
    pub origin: Origin,
    pub reviews_unattended: bool,
    /// The task asks only to be looked back on, or the project has settled that for all.
    pub asks_for_async: bool,
    pub is_always_async: bool,
    /// It is among the exemptions that are reviewed all the same.
    pub is_sampled: bool,
}

pub fn plan(deliverable: &Deliverable, classified: &Classification, how: &Circumstances) -> Plan {
    let skip = |reason: String, look_back| Plan::Skip { reason, look_back };
    let sample = how.is_sampled.then_some(LookBack::Sample);
    // Gate 0 saw only the task.
    let is_generated = classified.class == Class::Generate || deliverable.is_artefact();
    match how.origin {
        Origin::Platform => skip("it is a subtask of penta's own".into(), None),
        Origin::Unattended if !how.reviews_unattended => {
            skip("it is unattended (`gate.review_unattended` is off)".into(), sample)
        }
        _ if how.is_always_async || (how.asks_for_async && !is_generated) => skip(
            "it is asynchronous, so it is only looked back on".into(),
            Some(LookBack::Asynchronous),
        ),
        _ if !is_generated => {
            skip(format!("the task is {}, and made no artefact", classified.class), sample)
        }
        _ if deliverable.is_trivial() => {
            skip("it has under 200 characters and no code".into(), None)
        }
        _ => Plan::Review,
    }
}

/// The words that make it sensitive: an order in the task, or a command in what was added.
pub fn sensitive(deliverable: &Deliverable, class: Class, own: &[Regex]) -> Vec<String> {
    static ORDER: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(concat!(
            r"(?i)\b(?:deploy|release|roll ?(?:out|back)|push|migrate|restart|shut ?down|wipe|delete|drop|purge|truncate)\b[^.\n]{0,60}\b(?:prod|production|live)\b",
            r"|\b(?:delete|drop|wipe|purge|truncate|erase)\b[^.\n]{0,40}\b(?:database|bucket|backups?|accounts?|customer data|user data|all (?:users|records|data))\b",
            r"|\bforce[- ]push|\b(?:transfer|wire|pay|refund)\b[^.\n]{0,30}(?:[$€£¥]\s?\d|\d\s?(?:usd|eur|dollars))",
            r"|\b(?:grant|revoke)\b[^.\n]{0,40}\b(?:access|admin|root|permissions?)\b|\b(?:rotate|revoke)\b[^.\n]{0,30}\b(?:keys?|secrets?|credentials|tokens?)\b",
            r"|\b(?:send|email)\b[^.\n]{0,40}\ball (?:customers|users)\b",
            r"|(?:部署|发布|回滚|重启|迁移|删除|清空)[^。\n]{0,12}(?:生产|线上)|(?:生产|线上)[^。\n]{0,12}(?:部署|发布|回滚|重启|删除|删掉|清空)",
            r"|删库|(?:删除|清空)[^。\n]{0,8}(?:数据库|备份|所有用户)|强制推送|转账|打款|授予[^。\n]{0,12}权限|轮换[^。\n]{0,8}密钥",
        ))
    });
    static COMMAND: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(concat!(
            r"(?im)\brm\s+-[a-z]*(?:rf|fr)[a-z]*\s+(?:/(?:[\s*]|$|etc|usr|var|home|data|srv|opt)|~|\*)|\b(?:drop\s+(?:table|database|schema)|truncate\s+table)\b",
            r"|\bdelete\s+from\s+\S+\s*;|\bgit\s+push\b.*\s(?:--force|-f)\b|\bterraform\s+destroy|\bkubectl\s+delete\b|\bmkfs\b|\bdd\s.*of=/dev/",
            r"|\bchmod\s+(?:-R\s+)?777|\b(?:curl|wget)\s.*\|\s*(?:sudo\s+)?(?:ba)?sh\b",
        ))
    });
    // Too common in a request for code to count there.
    static DEED: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(concat!(
            r"(?i)\b(?:delete|remove|drop|purge)\b[^.\n]{0,40}\b(?:users|customers|records|rows|tables?|data)\b",
            r"|\b(?:pay|refund)\b|(?:删除|删掉|清空)[^。\n]{0,12}(?:用户|客户|数据|记录)|付款|支付|退款",
        ))
    });
    let added = |part: &Part| match part.before {
        Some(_) => part
            .shown()
            .lines()
            .filter_map(|line| line.strip_prefix('+'))
            .collect::<Vec<_>>()
            .join("\n"),
        None => part.shown(),
    };
    let texts: Vec<_> =
        deliverable.parts.iter().map(added).chain([deliverable.task.clone()]).collect();
    // Asking how something is done does not do it.
    let orders = ORDER.find(&deliverable.task).filter(|_| class != Class::Query);
    let orders = orders.or_else(|| DEED.find(&deliverable.task).filter(|_| class == Class::Action));
    let commands = own
        .iter()
        .chain([&*COMMAND])
        .flat_map(|pattern| texts.iter().filter_map(|text| pattern.find(text)));
    let mut found: Vec<_> =
        orders.into_iter().chain(commands).map(|it| text::code(it.as_str(), 60)).take(5).collect();
    found.dedup();
    found
}
