//! The English words that shape a clause, whatever it is about.

use crate::gate::classify::rules::table::Words;

pub static COURTESY: Words = Words::opening(
    "please|pls|plz|kindly|(?:can|could|would|will) (?:you|u|we|someone|somebody)(?: mind| be able \
     to)?|do you mind|mind|(?:do you think|any chance|is there any (?:way|chance)|i was wondering if|\
     i wonder if|it(?: would|'d) be [a-z]+ if|i(?: would|'d) appreciate it if) (?:you|we)(?: could| \
     can)?|would it be possible (?:for you )?to|are you able to|(?:i|we)(?: need| want|'d like| would \
     like| have)(?: you)? to|(?:you|we) (?:should|must|need to)|need to|help(?: me| us)?(?: to)?|\
     let's|lets|let us|how about(?: you| we)?|why (?:don't|not)(?: you| we)?|(?:it's )?time to|\
     (?:don't forget|remember|make sure|be sure|try|feel free) to|your (?:task|job) is to",
);
pub static FILLER: Words = Words::opening(
    "hey|hi|hello|ok|okay|so|now|and|but|then|also|just|first|next|finally|quickly|maybe|possibly|\
     go ahead and|go ahead$|yes|actually|simply|manually|immediately|permanently|safely|briefly|\
     temporarily|gracefully|urgent|asap|btw|quick question|question|out of curiosity|curious|if so|\
     real quick|when you (?:get a chance|can|have a [a-z]+)|roughly|automatically|fully|force",
);
pub static REQUEST: Words = Words::nouns("please|(?:can|could|would|will) you|for me|go ahead");

pub static ASIDE: Words = Words::opening(
    "(?:thanks|thank you|thx|cheers|sorry)(?: a lot| in advance)?$|(?:don't|do not|never|no need to|\
     without|no) .*|nothing else|that's all",
);
pub static CONDITION: Words = Words::opening(
    "if|when|whenever|once|after|before|while|since|because|unless|until|as|in|on|for|at|per|from|\
     given|with|by|during|according to|regarding|about|now that|especially|including|like|e[.]g",
);

pub static QUESTION: Words = Words::opening(
    "(?:(?:in|on|at|for|to|from|since|by|under|roughly|about) )?(?:what|which|who|whom|whose|where|\
     why|how)(?:'s|'re|s)?|when(?:'s| (?:is|are|was|were|do|does|did|will|should|would|can|has))|\
     (?:is|are|was|were|does|did|has|should|would|could|can|will|am|may)(?:n't)?|\
     (?:do|have) (?:i|we|you|they|these|those|our|any|all)|do the (?:[a-z]+ )?[a-z]+s|whether|\
     any (?:idea|clue|recommendation|reason|news|updates?)s?|(?:i'm|i am|i was) (?:curious|wondering|confused|not sure|\
     trying to understand)|i wonder|wondering|i (?:don't|do not) (?:understand|get|know)|\
     (?:the )?(?:differences? between|meaning of|status of|pros)|any .* (?:today|right now|yet)$",
);
pub static HOW_TO: Words = Words::anywhere(
    "^(?:how (?:to|(?:do|does|can|should|would|did) )|(?:when |where )?should (?:i|we) |\
     what(?:'s| is| are) the (?:[a-z]+ )?(?:ways?|steps|command|difference)|what happens |\
     is it (?:safe|ok|better) )|differences? between ",
);
/// A question in form that wants an artefact.
pub static PROPOSAL: Words = Words::anywhere(
    "^(?:(?:can|could|may) i (?:get|have) an? |(?:can|could) .* be (?:re)?(?:written|factored|fixed|\
     made|added|changed|updated|improved|translated|simplified|converted)|what about [a-z]+ing |\
     (?:can|could) (?:the|this|it) .*be (?:a bit|a little|more|less|[a-z]+er$)|\
     is it possible to (?:add|make|write|change|fix|have)|how (?:would|do) you (?:re)?(?:write|word|\
     phrase|factor|design|implement))",
);
pub static PASSIVE: Words = Words::anywhere(
    "^(?:get|have|(?:i|we) (?:need|want)|i'd like) ((?:the|this|that|these|my|our|pr) ?.*?) \
     ([a-z]+ed)(?: (?:to|into|on|in|by|before|up|back|today|now|please)(?: .*)?)?$|\
     ^((?:the|this|that|these|my|our) .*?) (?:needs?(?: to be| an?)?|should be|must be|has to be) \
     ([a-z]+)(?: (?:up|today|now|please))?$",
);

/// Asks for an artefact from the middle of a clause.
pub static AUTHORS_TOO: Words = Words::nouns(
    "(?:fix|patch|rewrite|refactor|correct|implement|document|repair) (?:it|them|those|any|anything|\
     whatever)$|^(?:if|when|once) .* (?:fix|write|add|update|patch|draft|create) (?:it|them|an?|the)|\
     (?:after|before|by|while|once you've) (?:fix|writ|add|implement|refactor|draft|updat|rewrit|\
     edit|translat|generat|patch)(?:ing|ed|ten)|to (?:generate|produce|draft)|\
     ^(?:commit|backup|release|deploy|rollback|install|lint|restart|merge|email|cleanup) (?:message|\
     strategy|plan|script|policy|note|guide|checklist|template|procedure)|\
     ^tell (?:me|us) an? (?:[a-z]+ )?(?:story|poem|joke)|\
     with (?:a|an) (?:[a-z]+ )?(?:summary|write-up|report|explanation|apology)|auto-?fix",
);
pub static INTO_ARTEFACT: Words = Words::nouns(
    "(?:in|into|as) (?:a|an) (?:[a-z-]+ ){0,2}(?:doc|document|report|file|table|page|post|memo|\
     diagram|spreadsheet|csv|readme|essay|article|email|comment|guide|tutorial|postmortem|\
     write-up|deck|slide|one-pager|letter|note|faq|runbook|adr|rfc|chart)|in writing|\
     ^(?:explain|describe|list) .* (?:in|into|for) (?:the )?(?:readme|wiki|docs|changelog|\\S+[.]md)",
);
/// A statement that is a wish.
pub static DEMAND: Words = Words::nouns(
    "should|shouldn't|must|need|ought|ha(?:s|ve) to|want|would be|'d be|'d like|would like|\
     could use|missing|lack|todo",
);
pub static STATEMENT: Words = Words::nouns(
    "^(?:the|this|that|these|those|my|our|it|i|we|they|there|he|she|you)|is|are|was|were|ha(?:s|ve|d)|\
     [a-z]+n't|[a-z]+'(?:s|re|m|ve)|looks|seems|keeps|failed|fails|passed|left|got|went|approved",
);

pub static ALSO_NOUN: Words = Words::opening(
    "build|test|release|design|plan|report|review|code|log|backup|cache|merge|rebase|deploy|commit|\
     update|patch|draft|comment|format|model|email|message|type|style|port|index|archive|write|load",
);
pub static PREDICATE: Words = Words::opening(
    "(?:[a-z]+s )?(?:is|are|was|were|has|have|failed$|fails|passed|passes|looks|keeps|broke)",
);
pub static OBJECT_START: Words =
    Words::opening("the|an?|it|them|this|these|those|that|any|all|every|each|my|our|some|me|up");
pub static OBJECT_END: Words = Words::anywhere(
    " (?:in|on|at|for|from|to|of|with|under|into|onto|across|against|before|after|that|which|older|\
     over|by|as|so|if|when|because|since|using|via|we|i|you|left|is|are|now|again|please|first|\
     today|tonight|locally|too|real|one more|once)(?: |$)",
);

pub static FUNCTION_WORD: Words = Words::opening(
    "a|an|the|and|or|but|then|to|for|of|with|without|from|into|in|on|at|by|as|is|are|was|it|its|this|\
     that|these|my|our|your|me|we|i|you|if|when|after|before|once|since|because|while|so|why|how|\
     what|where|which|who|should|must|need|needs|does|has|have|can|not|[a-z]+n't|please|sure|ahead|vs",
);
pub static TROUBLE: Words = Words::opening(
    "fails?|failed|failing|broke|broken|breaks|crash(?:es|ed)?|hangs|throws|keeps|takes|returns|\
     shows|says|gives|slow|slower|faster|flaky|wrong|bugs|errors|write|rewrite|refactor|implement|\
     explain|summari[sz]e|document|documentation|tutorial|guide|alternatives|replacement|wrapper",
);
