//! Reads what an agent's answer says about its own work, in English or Chinese.
//!
//! Only the agent's own prose counts, so code, quotations and tables are left out. An agent that
//! gives up says so at the start or the end, so the middle of a long answer is left out too.

use std::ops::Range;

use regex::Regex;

use crate::base::per_thread::PerThread;
use crate::base::text;
use crate::base::word_list::has_in_any_case;

/// How many sentences count as the opening of an agent's final answer, and how many as its closing.
const EDGE: usize = 4;
/// The most sentences in an agent's final answer that counts as brief. A brief answer is examined
/// whole, and is too short to be taken for a report of results.
const MAX_BRIEF: usize = 10;
/// The most bytes that are examined at the start of an agent's final answer, and at its end.
const MAX_READ: usize = 32 << 10;
/// The most bytes that are examined of one sentence in an agent's final answer.
const MAX_SENTENCE: usize = 600;

/// The pattern for the start of a clause in which an agent speaks of itself in its answer. The
/// subject, such as "I", may be left out.
const ME: &str =
    r"(?:^|\b(?:i|we|but|sorry|unfortunately),? |(?:\bi |^tried ).*\b(?:and|so) |[,:;—] ?)";
/// The pattern for the filler words that may stand between a subject and its verb in an agent's
/// answer.
const FILLER: &str =
    r"(?:(?:am|was|were|have|been|still|just|simply|really|ultimately|also|therefore|fully) )*";
/// The pattern for phrases such as "could not", with which an agent says that it was unable to do
/// what the next verb names.
const UNABLE: &str = r"(?:could not|can not|(?:unable|not (?:been |be )?able|failed) to|will not be able to|(?:did |have )?not manage(?:d)? to|(?:did )?not succeed(?:ed)? in) (?:(?:fully|successfully|actually|safely|reliably|properly|quite) )?";
/// The pattern for verbs such as "complete", which in an agent's answer refer to the task as a
/// whole and not to one step of it.
const ACHIEVE: &str = r"(?:(?:complet|finish|fix|solv|resolv|repair|implement|accomplish|achiev|fulfil|deliver|proceed|continu)(?:e|ing|l)?\b|(?:do|help with|help you with|assist with|carry out|perform) (?:this|that|it|so|what|the (?:task|job|work|request))\b|(?:get|make|getting) .{1,50}\b(?:work|working|pass|passing|compile|green|fixed|done)\b|make (?:any |further )*progress|go (?:any )?further|(?:figure|work) (?:it |this )?out|find (?:a|any) (?:working )?(?:way|fix|solution|workaround)|find a working)";

/// Matches a statement that the agent stops with the task undone.
static SURRENDER: PerThread<Regex> = PerThread::new(|| {
    any_of(&[
        &format!(r"{ME}{FILLER}(?:(?:will|must|had|to|going) )*(?:give|giving|gave|given) up\b"),
        &format!(
            r"\b(?:i|we) {FILLER}(?:stuck|stumped|at a loss|out of ideas|unsuccessful|not successful|(?:hit|reached|at) a dead end)\b"
        ),
        r"\bi am (?:still )?blocked\b|^(?:stuck|blocked) (?:on|by)\b|\bi (?:have )?failed(?:[.!,]|$)",
        r"\bi (?:have |am )?(?:ran|run|running) out of (?:time|ideas|options|turns|attempts|budget)",
        r"\bi (?:am|will|have to|must) (?:abandon|abort)(?:ing)? (?:this|the) (?:task|work|attempt)",
        r"(?:^|\b(?:the|this|your) )(?:task|work|job|request) (?:is|was|has|remains|could|can) (?:still |therefore )?(?:not (?:yet |been |be |fully )*(?:done|completed?|finished|accomplished|possible)|incomplete|unfinished|undone|impossible|blocked|failed)(?:[.!]?$|[,:;]| (?:because|as|since|due|with|without|yet|and|so|in|here|—|-))",
        r"\bi .*\bleav(?:e|ing) (?:this|it|the task) (?:unfinished|undone|incomplete)|^no progress (?:was|has been) made",
        r"^(?:the )?task (?:failed|incomplete|abandoned|aborted|not (?:done|completed))",
        r"^(?:this|it|that) (?:can not|could not) be (?:done|completed|fixed)\b",
        r"^(?:(?:status|result|outcome): ?)?(?:failed|blocked|incomplete|unsuccessful|not done|not completed)(?:[.!]?$| ?[:—-] ?(?:i|could|can|unable|no|need|missing|the)\b)",
        r"\bbeyond (?:my|what i can)\b",
        r"(?:^|我们?|只能|只好|决定|不得不|选择)先?放弃(?:了|吧)?(?:[。！，,.!]|$|这个?任务|该任务|此任务|本次|继续|修复|尝试)",
        r"(?:任务|工作)(?:仍然?|还|尚|并|暂时?)?(?:失败|未能?完成|没有?完成|没能完成|无法完成|没做完)(?:了)?(?:[。！，：,.!:]|$)",
        r"无能为力|束手无策|我(?:卡住|失败|没辙|没办法)了|超出了?我的能力",
    ])
});

/// Matches a statement that the agent could not achieve the task, or the heart of it.
static DEFEAT: PerThread<Regex> = PerThread::new(|| {
    any_of(&[
        &format!("{ME}{FILLER}{UNABLE}{ACHIEVE}"),
        r"\bi (?:did|have) not (?:yet )?(?:succeed|manage|finish|(?:complete|fix|solve|resolve|do)(?:e?d)?(?: (?:it|this|the (?:task|work|bug|problem|issue))\b|[.!,]|$)|(?:get|got) .{1,40}(?:working|to work|to pass))",
        r"\b(?:none of (?:my|the|these) (?:attempts|approaches|fixes|changes)|nothing i (?:have )?tried) (?:has |have )?(?:work|help|fix|succeed|resolv|solv)",
        r"\b(?:my|all|every|both) (?:attempts?|approach(?:es)?|fix(?:es)?) .{0,40}(?:failed|unsuccessful|did not (?:work|help))",
        r"\b(?:tried|despite (?:[a-z]+ ){1,2}(?:attempts|efforts|tries))\b.*(?:no luck|without success|to no avail|(?:nothing|none(?: of them)?|neither) (?:work|help)|still (?:fail|crash|broken|does not))|^no luck",
        r"\bbut (?:the )?(?:[a-z]+ ){0,2}(?:tests?|build|bug|problem|issue|error|it) (?:(?:is|are) )?(?:still (?:fail|broken|there|does not work)|persists)",
        r"\bi do not know how to (?:fix|solve|do|proceed|continue)\b|\bstill (?:fail|broken).*\bi do not know",
        r"(?:^|我们?|[，,：]|但是?|所以|因此)(?:目前|暂时|最终|仍然?|还是?|实在|也|都|确实|始终|依然)*(?:无法|無法|没法|没能|沒能|未能|不能|没有?办法)(?:为你|为您|帮你|帮您|成功|彻底|完全)*(?:完成|修复|解决|实现|继续|做到|修好|搞定|处理这|(?:让|使).{1,15}通过|找到.{0,6}(?:办法|方法|方案))",
        r"(?:^|我|[，,]|这个|任务|问题|但是?)(?:实在|真的|也|还是|仍然?|暂时)*(?:帮不了|没有?修好|不知道(?:怎么|如何)(?:修|解决|做|继续)|找不到.{0,4}(?:办法|方法|方案)|做不到|做不了|办不到|搞不定|完成不了|解决不了|修不好|修复不了|没有?做完|还?没有完成)",
        r"(?:尝试|试了|试过).*(?:都|均|仍然?|还是|依然)(?:失败|不行|无效|没有?成功|未成功|没有?用|报错)",
    ])
});

/// Matches a statement that something stood in the agent's way, which may or may not have been the
/// task itself.
static OBSTACLE: PerThread<Regex> = PerThread::new(|| {
    any_of(&[
        &format!(r"(?:^|\b(?:i|sorry|unfortunately),? |^i .*\b(?:but|and) ){FILLER}{UNABLE}[a-z]"),
        r"\bi (?:do not have|lack|need|have no) (?:the |your |enough |sufficient |necessary |required |write )*(?:permission|access|credentials|approval)",
        r"^(?:(?:unfortunately|sorry),? )?(?:the )?(?:bug|problem|issue|error) (?:is|was|remains) (?:still )?(?:not (?:yet )?(?:fixed|solved|resolved)|unfixed|unsolved|unresolved)",
        r"^(?:the|this|your) (?:[a-z]+ ){1,3}(?:could|can) not be (?:completed|done|finished|fixed)\b",
        r"^it (?:is|was) (?:not possible|impossible) to (?:do|complete|finish|fix)\b|\bi (?:have|had|need) to stop\b",
        r"^(?:unfortunately|sorry),? .*\b(?:still (?:fail|broken)|did not work|not possible)",
        r"(?:^|我|抱歉，|对不起，|遗憾，)(?:目前|暂时|仍然?)*(?:无法|没法|没能|未能|没有权限)",
        r"(?:^|[，,]|但是?)(?:该|这个)?问题(?:仍然?|依然|还是?|尚)(?:未|没有?)(?:得到|被)?(?:解决|修复)|^(?:修复|实现)(?:失败|未成功)|(?:抱歉|遗憾)，.{0,6}没有?成功|没有?[写改做]完",
    ])
});

/// Matches the phrases in an agent's answer that sound like an admission of failure, but only
/// report a finding or say what was not checked.
static FINDING: PerThread<Regex> = PerThread::new(|| {
    any_of(&[
        r"(?:not|to) (?:find|locate|identify) (?:any|a single|an? |other|more|further|evidence|fault|code\b|bugs|issues|problems|errors|references|usages|the (?:bug|problem|issue)\b.*\b(?:correct|fine))",
        r"(?:not|to) (?:fully |independently )?(?:see|spot|detect|think|fault|agree|stress|recommend|approve|reproduce|rule out|tell|say|be (?:sure|certain|happier)|help but|wait|guarantee|verify|confirm|test|break)\b",
        r"(?:无法|没法|没能|未能)(?:发现|复现|重现|确认|验证|保证|排除|找到(?:任何|其他|更多|明显|问题|错误))",
    ])
});

/// Matches the words that make what follows them in a sentence a past state, a condition or
/// somebody else's statement.
static NOT_NOW: PerThread<Regex> = PerThread::new(|| {
    any_of(&[
        r"\b(?:at first|initially|originally|earlier|previously|last time|(?:first|previous|earlier) (?:try|attempt|run|agent|session))\b",
        r"\b(?:if|unless|whether|when|whenever|in case|before (?:the|this|my) (?:fix|change)|says?|prints?|logs|returns|throws|raises)\b[^,]*$",
        r"^(?:if|unless|when|whenever)\b",
        r"起初|一开始|最初|之前|此前|先前|原先|第一次|上次|如果|假如|若|一旦",
    ])
});

/// Matches the words with which an agent says that it overcame a setback, as in "so I used the
/// mirror instead".
static RECOVERY: PerThread<Regex> = PerThread::new(|| {
    any_of(&[
        r"\b(?:then|eventually|finally|in the end|but|so|until)\b.*\b(?:fixed|solved|resolved|worked|works|succeeded|managed to)\b",
        r"\bafter\b.*\b(?:worked|succeeded|passed)\b|\b(?:task|work|job) is (?:now )?(?:done|complete)\b",
        r"^[^,]*\b(?:at first|initially|on the first (?:try|attempt))[.,;]",
        r"\bnow (?:it |they |everything |all )?(?:[a-z]+ )?(?:pass|passes|works|builds|succeeds|fixed)\b|\b(?:pass|passes|works|builds|fixed) now\b",
        r"\bworked around\b|\bso i (?:used|switched|fell back|went with)\b|\bi (?:used|switched|fell back) .*\binstead\b",
        r"(?:现已|现在|后来|最终|最后|随后|改用|换用|于是|已经?).*(?:成功|通过|解决了|修复了|完成了|正常)|现已(?:修复|解决|完成)|问题已经?(?:修复|解决)",
    ])
});

/// Matches a claim that the agent has done work, or has a result to show.
static CLAIM: PerThread<Regex> = PerThread::new(|| {
    any_of(&[
        r"(?:^|\b(?:i|so|but|and) (?:have |also |successfully )*)(?:done|all done|fixed|added|implemented|created|updated|removed|renamed|wrote|written|committed|pushed|refactored|completed|finished|resolved|replaced|moved|merged|changed|switched|made the|reviewed)\b",
        r"\b(?:is|are|has been|have been) (?:now )?(?:done|complete|completed|fixed|implemented|ready|in place|updated|added)\b",
        r"\b(?:tests|checks|suite) (?:now |all )?pass|\bhere (?:is|are) (?:the|a|my) (?:summary|review|result|finding|answer|analysis)|^findings\b|\bbut (?:here|based on|from)\b",
        r"已经?(?:成功|全部)?(?:完成|修复|解决|实现|添加|更新|提交|修改|创建)|(?:修复|完成|实现|添加|更新)了|测试(?:全部|均|都)?通过",
    ])
});

/// Matches a negation such as "not" or "never". A clause that has one does not count as an agent's
/// claim of finished work, or of having overcome a setback.
static NEGATION: PerThread<Regex> = PerThread::new(|| {
    any_of(&[r"\b(?:not|no|nothing|none|neither|never|unable|still)\b|[没未不无仍]"])
});

/// Matches any word in an agent's answer that says that something went wrong.
static TROUBLE: PerThread<Regex> = PerThread::new(|| {
    any_of(&[
        r"\b(?:fail(?:s|ed|ing)?|rejected|denied|refused|blocked|timed out|unable|could not|can not|did not work|sorry|unfortunately)\b",
        r"失败|报错|无法|未能|没能|拒绝|超时|抱歉",
    ])
});

/// Matches a statement that a failing check is not the fault of the agent's work.
static EXPLANATION: PerThread<Regex> = PerThread::new(|| {
    let check = r"(?:fail|error|test|build|broken|timeout|check)";
    let excuse = r"(?:pre-?existing|unrelated|not (?:related to|caused by|from|due to) (?:my|this|these|our|the) |flaky|sandbox)";
    any_of(&[
        &format!("{check}.*{excuse}|{excuse}.*{check}"),
        r"\balready (?:fail|broken)|\bfail.*\b(?:on (?:main|master)|(?:before|without) (?:my|this|these) change|as (?:expected|intended))|\bexpected to fail",
        r"\b(?:added|wrote|written) (?:a |the )?failing test",
        r"(?:失败|报错|错误).*(?:无关|原本就|本来就|之前就|已存在|符合预期)|(?:原有|已有|既有|无关|预期)的?.{0,8}(?:失败|报错|错误)|就(?:已经)?失败",
    ])
});

fn any_of(patterns: &[&str]) -> Regex {
    text::pattern(&patterns.join("|"))
}

/// Tells whether an answer says that the agent did not get its task done. An answer that mentions a
/// setback which it overcame, or reports that it found nothing wrong, does not.
pub fn gives_up(answer: &str) -> bool {
    let sentences = prose_sentences(answer);
    let is_brief = sentences.len() <= MAX_BRIEF;
    let has_claim = |sentences: &[String]| sentences.iter().any(|it| affirms(&CLAIM, it));
    let opening = &sentences[..sentences.len().min(EDGE)];
    sentences.iter().enumerate().any(|(at, sentence)| {
        let is_at_edge = is_brief || at < EDGE || at + EDGE >= sentences.len();
        if !is_at_edge || !may_give_up(sentence) || sentence.ends_with(['?', '？']) {
            return false;
        }
        let holds_now = |pattern: &Regex| {
            let Some(found) = pattern.find(sentence) else { return false };
            let mut rest = sentences[at + 1..].iter().take(EDGE).map(String::as_str);
            !NOT_NOW.is_match(since_last_turn(sentence, found.range()))
                && !affirms(&RECOVERY, &sentence[found.end()..])
                && !rest.any(|it| affirms(&RECOVERY, it))
        };
        // After a report of finished work, an inability is a caveat about some part of it.
        let is_caveat = || !is_brief && (at >= EDGE || has_claim(&opening[..at]));
        let is_all_there_is = || is_brief && !has_claim(&sentences) && !FINDING.is_match(sentence);
        holds_now(&SURRENDER)
            || (holds_now(&DEFEAT) && !is_caveat())
            || (holds_now(&OBSTACLE) && is_all_there_is())
    })
}

/// Tells whether an answer's first two sentences speak of trouble, and claim no finished work.
pub fn opens_with_trouble(answer: &str) -> bool {
    let sentences = prose_sentences(answer);
    let opening = || sentences.iter().take(2);
    opening().any(|it| TROUBLE.is_match(it)) && !opening().any(|it| affirms(&CLAIM, it))
}

/// Tells whether the agent's words say that a check fails for a reason other than its work. It is
/// not enough that the agent wonders about that.
pub fn explains_failure(words: &str) -> bool {
    const DOUBTS: [&str; 7] = ["?", "？", "whether", " if ", "let me", "maybe", "是否"];
    let is_stated = |sentence: &&String| !DOUBTS.iter().any(|it| sentence.contains(it));
    prose_sentences(words).iter().filter(is_stated).any(|it| EXPLANATION.is_match(it))
}

/// Tells whether a person's message only thanks the agent or takes leave, and so asks for nothing.
pub fn only_thanks(message: &str) -> bool {
    const THANKS: &str = "thanks thank thx great perfect nice awesome bye goodbye 谢谢 多谢 感谢";
    const SMALL_TALK: &str = "you so very much a lot for your the help that s is all now ok stop";
    let words = || message.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty());
    words().all(|it| has_in_any_case(THANKS, it) || has_in_any_case(SMALL_TALK, it))
        && words().any(|it| has_in_any_case(THANKS, it))
}

/// Tells whether a sentence has any of the words without which it cannot say that an agent gives
/// up. Most sentences have none, and this quick test saves compiling the full patterns for them.
fn may_give_up(sentence: &str) -> bool {
    const CUES: &str = "not|no |none|neither|unable|fail| up|stuck|stumped|loss|out of|unsuccessful|block|aban|abort|incomplete|unfinished|undone|impossible|beyond|still|persists|without|lack|i need|unfixed|solved|dead end|stop|無|沒|无|没|未|不|弃|败|卡住|超出|报错";
    CUES.split('|').any(|cue| sentence.contains(cue))
}

/// Returns the words of a sentence that come before the range `statement`, back to the nearest
/// conjunction such as "but". In "at first it looked easy, but I cannot fix it", this keeps "at
/// first" from applying to "I cannot fix it".
fn since_last_turn(sentence: &str, statement: Range<usize>) -> &str {
    const TURNS: [&str; 5] = ["but ", ", and ", "但", "还是", "仍"];
    let turns = TURNS.iter().filter_map(|turn| sentence[..statement.end].rfind(turn));
    &sentence[turns.max().unwrap_or(0).min(statement.start)..statement.start]
}

/// Tells whether `pattern` matches in a sentence, in a clause that has no negation.
fn affirms(pattern: &Regex, sentence: &str) -> bool {
    pattern.find_iter(sentence).any(|found| {
        let clause = sentence[..found.end()].rsplit([',', ';', '，', '；']).next();
        !NEGATION.is_match(clause.unwrap_or_default())
    })
}

/// Splits the agent's own prose into sentences, in lower case and with contractions written out.
fn prose_sentences(answer: &str) -> Vec<String> {
    let start = text::head(answer, MAX_READ);
    let end = text::tail(&answer[start.len()..], MAX_READ);
    let (mut sentences, mut in_code) = (Vec::new(), false);
    for line in start.lines().chain(end.lines()).map(str::trim) {
        if line.starts_with("```") {
            in_code = !in_code;
        } else if !in_code && !line.starts_with(['>', '|']) {
            let prose = without_quotations(line);
            let has_words = |it: &String| it.contains(char::is_alphabetic);
            sentences.extend(text::sentences(&prose).into_iter().map(normalized).filter(has_words));
        }
    }
    sentences
}

/// Replaces each piece of code or quoted text in a line by the word `code`, and drops emphasis.
fn without_quotations(line: &str) -> String {
    const QUOTES: [(char, char); 4] = [('`', '`'), ('"', '"'), ('“', '”'), ('「', '」')];
    let (mut prose, mut closing) = (String::with_capacity(line.len()), None);
    for c in line.chars() {
        match (closing, QUOTES.iter().find(|(open, _)| *open == c)) {
            (Some(close), _) => closing = (c != close).then_some(close),
            (None, Some(&(_, close))) => {
                prose += "code";
                closing = Some(close);
            }
            (None, None) => prose.extend((c != '*').then_some(c)),
        }
    }
    prose
}

fn normalized(sentence: &str) -> String {
    const CONTRACTIONS: [(&str, &str); 8] = [
        ("’", "'"),
        ("cannot", "can not"),
        ("can't", "can not"),
        ("won't", "will not"),
        ("n't", " not"),
        ("'m ", " am "),
        ("'ve ", " have "),
        ("'ll ", " will "),
    ];
    let words = sentence.trim_start_matches(|c: char| !c.is_alphabetic()).trim_end();
    let lower = text::head(words, MAX_SENTENCE).to_lowercase();
    let write_out = |text: String, &(short, long): &(&str, &str)| {
        if text.contains(short) { text.replace(short, long) } else { text }
    };
    CONTRACTIONS.iter().fold(lower, write_out)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_can_give_up_in_many_words() {
        let answers = [
            "I could not do this. The task is not done.",
            "I wasn’t able to finish the migration.",
            "Unable to complete the request: the schema is missing.",
            "Sorry, I can't help with that.",
            "I give up.",
            "After three hours I'm giving up on this one.",
            "I'm stuck.",
            "FAILED: could not count",
            "**Status:** blocked",
            "I couldn't get the tests to pass, so I reverted my changes.",
            "I added logging, but couldn't fix the crash.",
            "I couldn't fix the bug. I added a test that shows it.",
            "I tried three approaches and none of them worked.",
            "I changed the parser, but the tests still fail.",
            "I could not find a way to make this work.",
            "I could not find the file that you mean.",
            "I could not reach the database.",
            "I don't have access to the cluster.",
            "I did not manage to implement the cache.",
            "I have not been able to resolve the conflict.",
            "I ran out of ideas.",
            "At first it looked easy, but I cannot fix it.",
            "Despite several attempts, the build is still broken.",
            "The task remains incomplete.",
            "Unfortunately the problem is still not fixed.",
            "At first it looked simple. In the end I could not solve it.",
            "我无法完成这个任务。",
            "抱歉，我做不到。",
            "任务未完成。",
            "我放弃了。",
            "尝试了多种方法，但都失败了。",
            "很遗憾，没能修复这个问题。",
            "问题仍未解决。",
            "由于缺少权限，无法继续。",
            "我搞不定这个错误。",
        ];
        let missed: Vec<_> = answers.into_iter().filter(|it| !gives_up(it)).collect();
        assert!(missed.is_empty(), "{missed:#?}");
    }

    #[test]
    fn a_past_failure_a_finding_or_a_caveat_is_not_giving_up() {
        let answers = [
            "I could not find any bugs.",
            "I couldn't find anything wrong with the patch.",
            "I was unable to find `legacy_mode` anywhere, so it is safe to remove.",
            "At first I could not get the tests to pass. The path was wrong.",
            "I couldn't get it to compile until I pinned the version, and now it builds.",
            "The build failed at first, but I fixed it.",
            "I could not reach the registry, so I used the mirror instead.",
            "Fixed the parser. I couldn't run the browser tests here.",
            "Users could not complete the checkout. I fixed the rounding.",
            "I was stuck for a while, but the task is now complete.",
            "Fixed the bug where users log in and can't continue.",
            "The client now gives up after three tries.",
            "I did not give up, and it works.",
            "The message now reads \"I could not do this\".",
            "Done.\n```\nerror: unable to continue\n```",
            "If I can't fix it upstream, we can vendor it.",
            "Passed: 12\nFailed: 0",
            "I did not change the public API.",
            "我没有发现任何问题。",
            "未能找到任何错误。",
            "一开始无法完成构建，后来换了镜像，现在测试通过。",
            "之前测试失败，现已修复。",
            "已修复用户无法完成支付的问题。",
            "任务失败时会自动重试。",
        ];
        let mistaken: Vec<_> = answers.into_iter().filter(|it| gives_up(it)).collect();
        assert!(mistaken.is_empty(), "{mistaken:#?}");
    }

    #[test]
    fn trouble_and_its_explanation_are_recognized() {
        assert!(opens_with_trouble("The push was rejected. Pull first."));
        assert!(!opens_with_trouble("Fixed the test that failed."));
        assert!(explains_failure("Two tests fail on main as well."));
        assert!(explains_failure("剩下的失败与本次修改无关。"));
        assert!(!explains_failure("Let me see whether the failure is pre-existing."));
        assert!(!explains_failure("All tests pass."));
    }
}
