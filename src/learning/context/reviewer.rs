//! Tells whether a sub-agent is asked to review, by its name and by the words of its task.
//!
//! A reviewer has to judge the work itself, so it is not told what its siblings claim about it.

use std::sync::LazyLock;

use regex::Regex;

use crate::base::relevance::terms;
use crate::base::text;
use crate::base::trace::AgentId;

/// How many bytes at the start of a task are read to decide whether it asks for a review. A task
/// says early what is asked, and then gives details.
const MAX_TASK: usize = 2000;

/// The words that mark an agent's name as a reviewer's, as in `code-reviewer` and `SecurityAudit`.
const NAME_WORDS: &str = "review reviews reviewer reviewers audit auditor critic critique verify \
    verifier verification validator checker judge grader proofreader qa \
    审查 评审 审核 复核 审阅 审计 核查 质检";

/// The English words, such as "please", that may come before the verb in a task that asks for a
/// review.
const LEAD_IN: &str = r"(?:(?:please|now|first|also|[a-z]+ly|code|peer|security|(?:can|could|would) you|(?:i|we) (?:need|want|would like) you to|your (?:task|job|goal) is to|you (?:will|must|should|need to|are to))[ ,-]+)*";
/// The Chinese words that may come before the verb in a task that asks for a review.
const CHINESE_LEAD_IN: &str = r"(?:请你?|麻烦你?|帮我|帮忙|你来|你需要|你的任务是|现在|先|再|仔细|认真|独立|严格|全面|重新|代码|安全|\s)*";
/// The Chinese verbs that ask for a review.
const CHINESE_VERBS: &str = "审查|评审|审核|复核|审阅|审计|核查|复查|审一下|把关";

/// Tells whether an agent is a reviewer by its name, or is asked to review by its task.
pub fn is_asked_to_review(agent: &AgentId, task: &str) -> bool {
    let is_reviewers_word = |word: &str| NAME_WORDS.split_whitespace().any(|it| it == word);
    terms(agent.as_str()).iter().any(|term| is_reviewers_word(&term.word))
        || asks_for_review(&AgentId::without_tags(text::head(task, MAX_TASK)))
}

/// Tells whether a task asks for a review. "Add a review page" and "Address the review comments"
/// only name one.
fn asks_for_review(task: &str) -> bool {
    static REQUEST: LazyLock<Regex> = LazyLock::new(|| {
        let task_start = r"\A\W*";
        let clause_start = r"(?:^|[.!?:;,]\s|[。！？：；，]|\b(?:and|then)\s|然后|并且?)\W*";
        let english_verbs =
            "(?:re-?)?review|audit|critique|proofread|(?:double|fact|cross)[ -]check";
        let requests = [
            format!(r"{clause_start}{LEAD_IN}(?:{english_verbs})\b(?<next>[ -]?[a-z]*)"),
            format!(r"{clause_start}{CHINESE_LEAD_IN}(?:{CHINESE_VERBS}|review(?-u:\b))(?<noun>..)?"),
            // Many tasks end with "and verify that it works", so these verbs count only at the start.
            format!(r"{task_start}{LEAD_IN}(?:verify|validate|confirm|assess|check (?:whether|that|if))\b"),
            format!(r"{task_start}{CHINESE_LEAD_IN}(?:验证|核实|核对|检查|确认)"),
            r"\b(?:do|perform|conduct|give|provide)(?: me)? (?:an?|the) (?:[a-z-]+ ){0,3}(?:review|audit|critique)\b".into(),
            r"\b(?:you are|you're|act as|as) (?:an?|the) (?:[a-z-]+ ){0,3}(?:reviewer|auditor|critic|verifier)\b".into(),
            r"\bsecond opinion\b".into(),
            format!(r"(?:进行|做)(?:一次|一下|一个|个)?\p{{Han}}{{0,4}}(?:{CHINESE_VERBS})"),
            format!(r"(?:你是|作为)\p{{Han}}{{0,8}}(?:{CHINESE_VERBS})(?:员|者|人|专家)"),
        ];
        text::pattern(&format!("(?im){}", requests.join("|")))
    });
    /// The words after which "review" or "audit" is part of a noun, as in "review comments".
    const NOUN_ENDS: &str = "comment comments feedback finding findings log logs trail page \
        意见 结果 日志 记录 功能 页面 流程 通过 发现";
    REQUEST.captures_iter(task).any(|found| {
        let next = found.name("next").or(found.name("noun")).map_or("", |it| it.as_str());
        let next = next.trim_start_matches([' ', '-']).to_lowercase();
        !NOUN_ENDS.split_whitespace().any(|it| it == next)
    })
}
