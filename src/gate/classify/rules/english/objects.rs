//! The English nouns that decide what a verb means: removing a cache, a user and a function differ.

use crate::gate::classify::rules::table::Words;

pub static ARTEFACT: Words = Words::nouns(
    "code|codebase|function|method|class|module|import|variable|parameter|argument|field|struct|\
     enum|interface|component|helper|wrapper|handler|logic|layer|statement|call|comment|line|todo|\
     docstring|test|assertion|script|regex|readme|doc|documentation|document|changelog|section|\
     paragraph|sentence|chapter|essay|article|draft|wording|typo|grammar|spelling|slide|diagram|\
     duplication|warning|bug|implementation|parser|endpoint|button|css|template|dockerfile|makefile|\
     config|configuration|support|plan|proposal|design|translation|diff|resume|contract|\
     [a-z0-9_/-]+[.](?:rs|py|[jt]sx?|go|java|rb|c|cpp|h|md|ya?ml|toml|json|html|css|sql|sh)",
);
pub static WRITING: Words = Words::nouns(
    "plan|report|script|function|regex|query|draft|outline|template|design|proposal|document|doc|\
     diagram|review|translation|implementation|test|snippet|code|essay|poem|story|checklist|\
     write-up|writeup|summary|feedback|version|spec|config|dockerfile|slogan|tagline|table|critique",
);
pub static NEW_WRITING: Words = Words::nouns(
    "an? (?:[a-z-]+ ){0,2}(?:summary|report|plan|write-up|proposal|review|analysis|apology|article|\
     blog post|explanation|patch|fix)|rewritten|revised|refactored|improved|\
     corrected|explaining|summari[sz]ing|describing|apologi[sz]ing",
);
pub static ANSWER: Words = Words::nouns(
    "overview|explanation|rundown|idea|sense|status|count|number|list|name|definition|example|\
     reason|hint|gist|difference|total|link|url|path|price|time|date|address|refresher",
);

/// What can be thrown away and made again.
pub static JUNK: Words = Words::nouns(
    "cache|log|logfile|(?:log|temp|tmp|temporary|cache|cached|scratch|swap|[.]?pyc|lock|junk|\
     coverage|trace|dump) (?:file|folder|dir|director(?:y|ie)|data|entrie|output)|tmp|temp|trash|\
     (?:build|dist|target|node_modules|__pycache__|output)(?: (?:artifact|artefact|output|folder|\
     dir|director(?:y|ie)|file|product))?/?|arti?e?fact|(?:dangling|unused|old|stale|stopped|exited|\
     untagged) (?:docker )?(?:image|container|volume|network|layer|worktree|package|trace|ref)|(?:disk )?space|\
     (?:merged|stale|tracking|remote-tracking) (?:local |git )?(?:branch|ref)|expired session|\
     core dump|workspace|disk|memory|[.]ds_store file",
);
pub static BACKUP: Words = Words::nouns("backup|back-up|snapshot|dump|health ?check|backup copy");
pub static DERIVED: Words = Words::nouns(
    "(?:search|memory|package|apt|penta|database|db) (?:index|indice|list)|cache|statistic|stat|\
     dependenc(?:y|ie)|dep|submodule|lock ?file|virtualenv|venv|(?:virus|antivirus) definition|mirror",
);
pub static CHECK: Words = Words::nouns(
    "test|suite|spec|lint|linter|linting|check|checker|type-?check|healthcheck|benchmark|build|scan|\
     scanner|audit|coverage|ci|backup|cleanup|clean-up|rotation|vacuum|gc|garbage collection|\
     maintenance|diagnostic|analysis|analy[sz]er|clippy|eslint|pytest|mypy|ruff|doctor|e2e|hook|\
     housekeeping|probe|compaction",
);
pub static HEALTH: Words = Words::nouns(
    "health|healthy|up|down|alive|running|reachable|responding|responsive|online|disk|space|memory|\
     cpu|load|uptime|usage|expir[a-z]+|cert|certificate|backup|outdated|vulnerab[a-z]+|integrity|\
     connectivity|connection|status|pass|passing|green|compile|build|lint|dependenc(?:y|ie)|update|\
     log|link|lag|checksum|service|server|pod|node|cluster|cron|queue|test|clean",
);
pub static IS_WELL: Words = Words::nouns(
    "healthy|up|alive|running|reachable|responding|online|completed|succeeded|ran|valid|installed|\
     tests (?:all )?pass|green|working|intact|still (?:pass|build|compile)",
);

/// What lives outside the repository's files.
pub static OUTSIDE: Words = Words::nouns(
    "prod|production|staging|live|server|instance|vm|cluster|pod|node|replica|namespace|bucket|s3|\
     volume|database|db|schema|table|record|row|data|account|user|customer|member|employee|contractor|\
     access|permission|role|privilege|right|key|token|secret|credential|password|certificate|cert|\
     branch|tag|repo|repository|release|deployment|environment|stack|queue|topic|dns|domain|cdn|\
     team|group|channel|org|organi[sz]ation|subscription|order|invoice|ticket|issue|email|message|\
     backup|snapshot|upload|container|load balancer|firewall|ip|traffic|calendar|meeting|webhook",
);
pub static PROVISIONED: Words = Words::nouns(
    "account|user|bucket|instance|vm|cluster|tag|release|branch|repo|repository|channel|meeting|\
     invite|call|(?:api|access|ssh) (?:key|token)|(?:dns|cname|mx|txt) record|refund|mailbox|\
     namespace|ticket|pr|pull request|payment|order",
);
pub static MEMBERSHIP: Words = Words::nouns(
    "(?:to|from) (?:the |our )?(?:[a-z#-]+ ){0,3}(?:team|group|channel|org|organi[sz]ation|\
     mailing list|rotation|workspace|calendar|firewall|allowlist|whitelist|blocklist)$|\
     (?:as )?(?:an? )?(?:admin|owner|maintainer|reviewer|collaborator|assignee)(?: (?:of|on|to|in) \
     .*)?$",
);
pub static ACCESS: Words =
    Words::nouns("access|permission|right|privilege|role|refund|credit|seat");
pub static SETTING_OUTSIDE: Words = Words::nouns(
    "(?:in|on) (?:prod|production|staging|stripe|jira|the (?:[a-z]+ )?(?:console|dashboard))|dns|\
     traffic|replica|password|quota|maintenance mode|feature flag|(?:ticket|issue|order) \\S+ (?:as|to)|\
     (?:ticket|issue|order) status|(?:ticket|card) to|instance size|\
     (?:prod|production) (?:database|db|cluster|server)|meeting|plan to|on-call|subscription",
);
pub static CREDENTIAL: Words =
    Words::nouns("key|secret|credential|password|token|cert|certificate");
pub static IN_CODE: Words = Words::nouns(
    "(?:in|into|from|to|inside) (?:the |this |our |a |an |one |its own )?(?:[a-z_-]+ ){0,2}\
     (?:code|codebase|function|method|class|module|component|readme|doc|document|script|file|\
     config|helper|parser|handler|paragraph|report|form|template|\\S+[.](?:rs|py|[jt]sx?|go|java|md|\
     ya?ml|toml|json))|conflict|dark mode|strict mode|lint rule",
);
/// Tells of how a program should behave, where the verb alone would be an action or a question.
pub static BEHAVIOUR: Words = Words::nouns(
    "button|spinner|modal|dialog|tooltip|dropdown|navbar|sidebar|header|footer|avatar|icon|logo|\
     checkbox|toast|logic|middleware|handler|next to|whenever|every time|each time|automatically|\
     when (?:an? |the )?(?:user|customer|visitor|request)|on (?:click|hover|submit|signup|error)|\
     should (?:support|return|accept|show|be)|new (?:[a-z]+ )?(?:project|module|crate|package)",
);
pub static CACHING: Words = Words::nouns("cache from|caching|logging");
pub static DELIVERED: Words =
    Words::nouns("(?:out|live|onto|to|into|on) (?:to )?(?:prod|production|staging)|live$|out$");
pub static UPSTREAM: Words = Words::nouns("upstream|fork|local (?:repo|clone|branch)|origin");
pub static CHAT: Words = Words::nouns("slack|teams|that|about|team|on-call");
pub static FAULTS: Words = Words::nouns(
    "bug|mistake|typo|grammar|spelling|flaw|smell|correctness|improvement|readability|my|this (?:code|\
     pr|diff|function|patch)|pull request",
);
pub static MIGRATION: Words = Words::nouns(
    "migration|deploy|deployment|release|rollback|rollout|payroll|payout|backfill|failover",
);
pub static FORMATTER: Words = Words::nouns("formatter|generator|codegen|codemod|fix|review");
pub static OUTCOME: Words = Words::nouns(
    "^back|result|failure|status|outcome|number|count|error|what|which|whether|how|if|any|usage",
);
pub static PROJECT: Words = Words::nouns(
    "^(?:the )?(?:project|workspace|crate|repo|solution|(?:docker )?image)(?: locally| to .*)?$",
);
pub static LOCAL: Words =
    Words::nouns("local|dev server|development server|language server|watcher");

/// What follows a word such as "build" when the two are one noun, or nothing does.
pub fn is_compound(rest: &str) -> bool {
    static SECOND: Words = Words::opening(
        "$|(?:arti?e?fact|output|cache|log|file|folder|suite|server|environment|check|status|time|\
         checker|queue|balancer|director(?:y|ie))s?",
    );
    SECOND.are_in(rest)
}

/// A check named with no verb, such as "nightly database backup".
pub fn is_a_check(text: &str) -> bool {
    static NAMED: Words = Words::anywhere(
        "^(?:(?:daily|nightly|weekly|routine|quick|full|database|db|disk|space|usage|service|server|\
         dependency) )*(?:health ?check|backup|log rotation|(?:log|cache|disk) cleanup|check)\
         (?: (?:on|of|for) .*| please| now)?$",
    );
    NAMED.are_in(text)
}
