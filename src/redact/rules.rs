//! Secrets that can be told by their own shape, or by the syntax that carries them.
//!
//! Word boundaries are ASCII ones, so a key directly after Chinese text is still found.

use std::sync::{LazyLock, OnceLock};

use regex::{Regex, RegexSet};

use super::placeholder::{has_digit, is_placeholder, looks_generated};
use super::secret::Secret;
use crate::kit::text;

struct Rule {
    kind: &'static str,
    /// Literals, one of which every match holds. The pattern is not compiled until one turns up.
    cue: &'static str,
    /// Where it has groups, the one that matched is the secret. A branch that can read far and then
    /// fail needs a rule of its own, or every match of another branch would repeat that reading.
    pattern: &'static str,
    /// Whether a match is a secret indeed.
    confirm: fn(&str) -> bool,
    compiled: OnceLock<Regex>,
}

const fn rule(kind: &'static str, cue: &'static str, pattern: &'static str) -> Rule {
    Rule { kind, cue, pattern, confirm: |_| true, compiled: OnceLock::new() }
}

impl Rule {
    const fn only_if(mut self, confirm: fn(&str) -> bool) -> Self {
        self.confirm = confirm;
        self
    }
}

/// The cue that every text holds. An empty one would match, slowly, at every byte.
const ALWAYS: &str = "^";

static RULES: [Rule; 14] = [
    rule(
        "private-key",
        "PRIVATE KEY",
        concat!(
            r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----",
            r"(?:(?:-?[^-])+-+END [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----",
            // Cut short: its headers, then lines that may be numbered, quoted or part of a diff.
            r"|(?:[ \r\n]+(?:Proc-Type|DEK-Info): [A-Z0-9,-]+)*",
            r#"(?:(?:[ \t\r\n0-9→"',>-]|\\+[rn])*[A-Za-z0-9+/=]{16,})+)"#,
        ),
    )
    // Code and documentation name both markers with no key between them.
    .only_if(|block| looks_generated(block) || !block.contains(['.', '…', '(', '<', '{', '"'])),
    rule(
        "token",
        ALWAYS,
        concat!(
            // GitHub, GitLab, npm, PyPI
            r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_[A-Za-z0-9_]{20,}|gl(?:pat|rt|dt|ptt)-[A-Za-z0-9_-]{20,}",
            r"|npm_[A-Za-z0-9]{30,}|pypi-AgE[A-Za-z0-9_-]{20,}|dckr_pat_[A-Za-z0-9_-]{20,}",
            // AWS, Google, Doppler, DigitalOcean, Vault, Databricks
            r"|(?:AKIA|ASIA)[A-Z0-9]{16}(?-u:\b)|AIza[A-Za-z0-9_-]{30,}|ya29\.[A-Za-z0-9_-]{20,}",
            r"|GOCSPX-[A-Za-z0-9_-]{20,}|dp\.(?:pt|st|sa)\.[A-Za-z0-9_.-]{40,}",
            r"|do[opr]_v1_[a-f0-9]{40,}|hv[sb]\.[A-Za-z0-9_-]{24,}|dapi[a-f0-9]{32,}",
            // Anthropic, OpenAI, OpenRouter, Hugging Face, Groq, xAI, Perplexity, Replicate
            r"|sk-(?:ant|proj|svcacct|admin|or-v1)-[A-Za-z0-9_-]{20,}|hf_[A-Za-z0-9]{30,}",
            r"|gsk_[A-Za-z0-9]{30,}|xai-[A-Za-z0-9]{30,}|pplx-[A-Za-z0-9]{30,}|r8_[A-Za-z0-9]{30,}",
            // Slack, Discord, Stripe, SendGrid, Shopify, Linear, age
            r"|xox[abeprs]-[A-Za-z0-9-]{10,}|xapp-[0-9]-[A-Za-z0-9-]{10,}",
            r"|hooks\.slack\.com/services/[A-Za-z0-9/]{20,}|discord\.com/api/webhooks/[A-Za-z0-9/_-]{30,}",
            r"|[sr]k_(?:live|test)_[A-Za-z0-9]{16,}|whsec_[A-Za-z0-9]{20,}",
            r"|SG\.[A-Za-z0-9_-]{16,}\.[A-Za-z0-9_-]{16,}|shp(?:at|ca|pa|ss)_[a-f0-9]{32}",
            r"|lin_api_[A-Za-z0-9]{30,}|AGE-SECRET-KEY-1[A-Z0-9]{50,}",
            // Atlassian, Notion, Figma, Supabase, Netlify, Grafana, Sentry, Postman, Tailscale
            r"|ATATT3[A-Za-z0-9_=-]{30,}|(?:ntn|sbp|nfp)_[A-Za-z0-9]{36,}|(?:figd|sb_secret|glsa)_[A-Za-z0-9_-]{30,}",
            r"|sntry[su]_[A-Za-z0-9+/=_]{30,}|(?:PMAK|tskey)-[A-Za-z0-9-]{30,}",
            // NVIDIA, Tavily, LangSmith, Pinecone, RubyGems, Square, Feishu
            r"|(?:nvapi-|tvly-|lsv2_|pcsk_)[A-Za-z0-9_-]{30,}|rubygems_[a-f0-9]{48}",
            r"|sq0(?:atp|csp)-[A-Za-z0-9_-]{22,}|open-apis/bot/v2/hook/[a-f0-9-]{30,}",
        ),
    ),
    // Short prefixes that also occur inside words and Base64. Escapes count as boundaries.
    rule(
        "token",
        "sk-|:AA|LTAI|AKID|SK|Q~",
        concat!(
            r"(?:(?-u:\b)|\\[nrt]|_|\[[0-9;]*m|%[0-9A-F]{2}|/bot)",
            // OpenAI and its imitators, Telegram, Alibaba, Tencent, Twilio, Azure
            r"(sk-[A-Za-z0-9_-]*[A-Za-z0-9]{20}[A-Za-z0-9_-]*|[0-9]{8,10}:AA[A-Za-z0-9_-]{33}",
            r"|LTAI[A-Za-z0-9]{12,}|AKID[A-Za-z0-9]{28,}|SK[a-f0-9]{32}",
            r"|[A-Za-z0-9_~.-]{3}[78]Q~[A-Za-z0-9_~.-]{31,})",
        ),
    ),
    rule("jwt", "eyJ", r"eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}(?:\.[A-Za-z0-9_-]+|\.)"),
    rule("password", "@", r#":(?://|\\/\\/)(?:[^\s/:@"'\[]*:([^\s/"']+)|([A-Za-z0-9_-]{20,}))@"#),
    rule(
        "credential",
        "uthorization|UTHORIZATION",
        concat!(
            r#"(?i-u:authorization)\\*["']?\]?[ \t]*(?:[:=,：]|=>)[ \t]*\\*["']?"#,
            r"(?i-u:bearer|basic|token|bot|api-?key|negotiate|ntlm) +([A-Za-z0-9._~+/=:-]{6,})",
        ),
    )
    .only_if(|value| !["auth", "token"].iter().any(|word| value.starts_with(word)) || has_digit(value)),
    rule(
        "credential",
        "uthorization|UTHORIZATION|earer ",
        r#"(?:(?i-u:authorization)\\*["']?\]?[ \t]*[:=：][ \t]*\\*["']?|[Bb]earer +)([A-Za-z0-9._~+/=-]{20,})"#,
    )
    .only_if(|value| has_digit(value) || !value.contains(['.', '_', '-', '/'])),
    rule(
        "credential",
        "ookie|OOKIE",
        r#"(?:(?i-u:cookie)\\*["']?[:：] *|--cookie[ =])\\*["']?([A-Za-z0-9_.-]+=[^\r\n"'`\\]{8,})"#,
    )
    .only_if(|cookies| {
        let mut values = cookies.split(';').filter_map(|cookie| cookie.split_once('='));
        values.any(|(_, value)| value.len() >= 6 && !is_placeholder(value))
    }),
    rule(
        "credential",
        "key=|sig=|ignature=",
        r"[?&](?:key|sig|(?:X-Amz-|X-Goog-)?[Ss]ignature)=([A-Za-z0-9%_-]{20,})",
    ),
    rule("password", "curl ", r#"curl (?:[^\n|;]|\\\r?\n)*?(?:-u ?|--user[ =])["']?[^\s:"'/]+:([^\s"'`]+)"#),
    rule(
        "password",
        "mysql|mariadb",
        r#"(?:mysql[a-z]*|mariadb)(?: [^\n|;&]*?)?? -p(?:'([^'\n]+)'|"([^"\n]+)"|([^\s"'`]+))"#,
    )
    // Not a container's published port.
    .only_if(|value| !value.contains(':') || value.contains(char::is_alphabetic)),
    rule("password", "sshpass| login ", r#"(?:sshpass|(?:docker|podman|az) login(?: [!-%'-:<-{]+){0,6}?) -p ?["']?([^\s"'`]+)"#),
    rule("password", "redis-cli", r#"redis-cli(?: [^\n|;&]*?)?? -a ["']?([^\s"'`]+)"#),
    // An entry of `.netrc`.
    rule("password", "machine ", r#"machine \S+\s+login \S+\s+password ([^\s"'`\\]+)"#),
];

pub fn find(text: &str) -> impl Iterator<Item = Secret> {
    static CUES: LazyLock<RegexSet> = LazyLock::new(|| {
        RegexSet::new(RULES.iter().map(|rule| rule.cue)).expect("the cues are valid patterns")
    });
    let cued = CUES.matches(text).into_iter().map(|at| {
        let rule = &RULES[at];
        (rule, rule.compiled.get_or_init(|| text::pattern(rule.pattern)))
    });
    cued.filter(|(_, pattern)| pattern.is_match(text)).flat_map(move |(rule, pattern)| {
        pattern.captures_iter(text).filter_map(|groups| {
            let secret = groups.iter().flatten().last()?;
            ((rule.confirm)(secret.as_str()) && !is_placeholder(secret.as_str()))
                .then(|| Secret { range: secret.range(), kind: rule.kind })
        })
    })
}
