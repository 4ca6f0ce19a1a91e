//! Finds the words with which a task asks for something that only a person may allow.

use std::sync::LazyLock;

use regex::Regex;

use crate::base::text;
use crate::quality::gate::Class;

/// Returns the words with which a task asks for a sensitive operation, such as "deploy to
/// production". The task's class decides which words count.
pub fn find(task: &str, class: Class) -> Option<&str> {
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
    // These words are common in a request for code, so they count only in a task that asks for an
    // action.
    static ACTION_ORDER: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(concat!(
            r"(?i)\b(?:delete|remove|drop|purge)\b[^.\n]{0,40}\b(?:users|customers|records|rows|tables?|data)\b",
            r"|\b(?:pay|refund)\b|(?:删除|删掉|清空)[^。\n]{0,12}(?:用户|客户|数据|记录)|付款|支付|退款",
        ))
    });
    // A question about how something is done does not ask for it to be done.
    let mut order = ORDER.find(task).filter(|_| class != Class::Query);
    // Neither does a request to write about an operation, or about a thing that is named after it.
    while let Some(found) =
        order.filter(|it| class == Class::Generate && is_only_named(&task[..it.start()]))
    {
        let first_letter = found.as_str().chars().next().map_or(1, char::len_utf8);
        order = ORDER.find_at(task, found.start() + first_letter);
    }
    order
        .or_else(|| ACTION_ORDER.find(task).filter(|_| class == Class::Action))
        .map(|it| it.as_str())
}

/// Tells whether the words before a verb show that the verb is not an order, as in "how to deploy"
/// or "fix the deploy script".
fn is_only_named(before: &str) -> bool {
    static NAMING: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(concat!(
            r"(?i)(?:\bhow (?:to|we)|\b(?:add|write|fix|update|document|describe|test|refactor|implement|improve|for|in|about)",
            r" (?:an?|the|our|my))\s+$|(?:如何|怎么|怎样)$",
        ))
    });
    NAMING.is_match(text::tail(before, 40))
}
