//! Finds API tokens by their provider's prefix, wherever they occur.

use std::ops::Range;

use super::placeholder::is_placeholder;
use super::shape::{has_digit, has_lowercase, has_uppercase, looks_generated};
use crate::base::text;

/// The format of a group of API tokens that have the same kind of body after their prefixes.
pub struct Format {
    /// The prefixes with which the API tokens of this format start, separated by spaces.
    pub prefixes: &'static str,
    /// The fewest bytes that an API token of this format has after its prefix.
    length: usize,
    /// The characters, besides letters and digits, that an API token of this format may have after
    /// its prefix.
    symbols: &'static str,
    prefix: Prefix,
}

/// How distinctive the prefix of an API token is, which decides what other evidence is needed
/// before the token is redacted.
#[derive(PartialEq)]
enum Prefix {
    /// The prefix, like `ghp_`, occurs only in API tokens.
    Distinct,
    /// The prefix also occurs in words or Base64, so the token must start a word and its body must
    /// look generated.
    Common,
    /// An API token with this prefix must start a word, and the rest of it must be in capitals and
    /// have the exact length of its format.
    Capitals,
}

const fn distinct(prefixes: &'static str, length: usize, symbols: &'static str) -> Format {
    Format { prefixes, length, symbols, prefix: Prefix::Distinct }
}

const fn common(prefixes: &'static str, length: usize, symbols: &'static str) -> Format {
    Format { prefixes, length, symbols, prefix: Prefix::Common }
}

pub static FORMATS: [Format; 20] = [
    // GitHub, Stripe, Shopify, SettleMint
    distinct("ghp_ gho_ ghu_ ghs_ ghr_ whsec_ shpat_ shpca_ shppa_ shpss_", 20, ""),
    distinct(
        "sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_ sm_aat_ sm_pat_ sm_sat_",
        16,
        "",
    ),
    // npm, Hugging Face, Groq, xAI, Perplexity, Replicate, Linear, age, Notion, Supabase, Netlify,
    // RubyGems, DigitalOcean, Prefect, ReadMe, Shippo, Clojars, PostHog, Buildkite
    distinct(
        "npm_ hf_ api_org_ gsk_ xai- pplx- r8_ lin_api_ AGE-SECRET-KEY-1 ntn_ sbp_ nfp_ rubygems_ \
         doo_v1_ dop_v1_ dor_v1_ pnu_ rdme_ shippo_live_ shippo_test_ CLOJARS_ phx_ bkua_",
        30,
        "",
    ),
    // GitHub, GitLab, PyPI, Docker, Google, Anthropic, OpenAI, OpenRouter, Square, Vault
    distinct(
        "github_pat_ glpat- glrt- gldt- glptt- glcbt- glft- glffct- glimt- glagent- gloas- glsoat- \
         GR1348941 pypi-AgE dckr_pat_ dckr_oat_ GOCSPX- sk-ant- sk-proj- sk-svcacct- sk-admin- \
         sk-or-v1- sq0atp- sq0csp- hvs. hvb. hvr.",
        20,
        "_-",
    ),
    // Google, Figma, Supabase, Grafana, Postman, Tailscale, NVIDIA, Tavily, LangSmith, Pinecone,
    // Heroku, OpenShift, Brevo, Sourcegraph, Fly.io, Scalingo, Frame.io, Duffel, CircleCI, SonarQube
    distinct(
        "AIza figd_ sb_secret_ glsa_ PMAK- tskey- nvapi- tvly- lsv2_ pcsk_ HRKU- sha256~ xkeysib- \
         xsmtpsib- sgp_ fo1_ tk-us- fio-u- duffel_live_ duffel_test_ CCIPAT_ sqp_ squ_ sqa_",
        30,
        "_-",
    ),
    // Slack
    distinct("xoxa- xoxb- xoxc- xoxe- xoxo- xoxp- xoxr- xoxs- xapp-1-", 10, "-"),
    // Google, Doppler, PlanetScale, Dynatrace, Terraform Cloud, Mapbox
    distinct(
        "ya29. dp.pt. dp.st. dp.sa. dp.ct. pscale_tkn_ pscale_pw_ pscale_oauth_ dt0c01. .atlasv1. sk.eyJ",
        20,
        "_-.",
    ),
    // Atlassian, Sentry, Grafana, 1Password, Fly.io, Amazon Bedrock
    distinct(
        "ATATT3 sntrys_ sntryu_ glc_ eyJrIjoi ops_eyJ fm1a_ fm1r_ fm2_ bedrock-api-key-",
        30,
        "_-+/=",
    ),
    // Webhooks of Slack, Discord, Feishu, Teams and Zapier
    distinct(
        "hooks.slack.com/services/ hooks.slack.com/workflows/ hooks.slack.com/triggers/ \
         discord.com/api/webhooks/ discordapp.com/api/webhooks/ open-apis/bot/v2/hook/ \
         webhook.office.com/webhookb2/ hooks.zapier.com/hooks/catch/",
        20,
        "_-/@",
    ),
    // AWS
    Format { prefixes: "AKIA ASIA ABIA ACCA", length: 16, symbols: "", prefix: Prefix::Capitals },
    // Alibaba
    common("LTAI", 12, ""),
    // Tencent, Twilio, Databricks, Atlassian, Pulumi, Infracost, Mailgun, Adobe, Octopus, New Relic
    common("AKID SK dapi ATBB pul- ico- key- p8e- API- NRAK- rnd_", 26, ""),
    // JFrog, EasyPost, Meta, Square
    common("AKCp cmVmd EZAK EZTK EAAA EAAB EAAC EAAG EAAM", 54, "_-"),
    // Amazon Bedrock
    common("ABSK", 100, "+/="),
    // OpenAI, and the many providers that imitate it
    common("sk- sk_", 20, "_-"),
    // Notion, and the plain prefixes of many others
    common("secret_ pat_ tok_ api_live_ key_live_", 30, ""),
    // SendGrid
    common("SG.", 33, "_-."),
    // Google's refresh tokens, and Dropbox
    common("1//0 sl.", 40, "_-."),
    // Resend
    common("re_", 30, "_"),
    // 1Password's secret keys
    common("A3-", 36, "-"),
];

/// How many bytes after an API token's prefix are examined. The limit keeps the search linear in a
/// text that consists only of such prefixes.
const WINDOW: usize = 256;

impl Format {
    /// Returns whether an API token of this format is recognized only at the start of a word.
    pub fn must_start_word(&self) -> bool {
        self.prefix != Prefix::Distinct
    }

    /// Returns the range of the API token that starts with the prefix at `prefix`, or `None` if no
    /// token starts there.
    pub fn read(&self, text: &str, prefix: Range<usize>) -> Option<Range<usize>> {
        let before = &text[..prefix.start];
        let rest = &text[prefix.end..];
        if self.must_start_word() && !starts_word(before, &text[prefix.clone()]) {
            return None;
        }
        let body = self.body(text::head(rest, WINDOW));
        let is_token = match self.prefix {
            Prefix::Distinct => has_digit(body) || has_uppercase(body),
            Prefix::Common => looks_generated(body),
            Prefix::Capitals => body.len() == self.length && !has_lowercase(body),
        };
        (body.len() >= self.length && is_token && !is_placeholder(body))
            .then(|| prefix.start..prefix.end + self.body(rest).len())
    }

    fn body<'a>(&self, text: &'a str) -> &'a str {
        let ends = |c: char| !c.is_ascii_alphanumeric() && !self.symbols.contains(c);
        text[..text.find(ends).unwrap_or(text.len())].trim_end_matches('.')
    }
}

/// Returns whether a token's prefix starts a word, and is not in the middle of a word, of Base64,
/// or of a name such as `cache-key-`.
fn starts_word(before: &str, prefix: &str) -> bool {
    match before.chars().next_back() {
        Some('_' | '-') => prefix.starts_with("sk") || prefix.starts_with("AKIA"),
        Some('+' | '/') => prefix.len() > 2 && !prefix.starts_with("EAA"),
        last => !last.is_some_and(|c| c.is_ascii_alphanumeric()),
    }
}
