//! Credentials in a text: tokens of a known format, passwords in URLs, and values given to secret names.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::pattern;

/// What stands in a published text where a credential was.
const REDACTED: &str = "[redacted]";
/// A value that is shorter, or all letters, could be an ordinary word.
const LEAST_DISTINCTIVE_BYTES: usize = 8;
/// A shorter value is redacted only beside its name, or it would be cut out of other words.
const LEAST_SEARCHED_BYTES: usize = 6;

/// Each service's tokens, by the prefix that it gives them.
const TOKEN_FORMATS: [&str; 20] = [
    r"gh[pousr]_[A-Za-z0-9]{20,}",                     // GitHub
    r"github_pat_\w{20,}",                             // GitHub
    r"gl(?:pat|dt|rt|ptt)-[\w.-]{16,}",                // GitLab
    r"sk-(?:ant|proj|svcacct|admin|or)-[\w-]{20,}",    // Anthropic, OpenAI, OpenRouter
    r"sk-[A-Za-z0-9]{20,}",                            // OpenAI
    r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}", // Stripe
    r"(?:xox[a-z]|xapp)-[A-Za-z0-9-]{10,}",            // Slack
    r"hooks\.slack\.com/services/[\w/]{20,}",          // Slack
    r"discord(?:app)?\.com/api/webhooks/[\w/-]{20,}",  // Discord
    r"(?:AKIA|ASIA)[A-Z0-9]{16}",                      // AWS
    r"(?:AIza|ya29\.|GOCSPX-)[\w-]{24,}",              // Google
    r"(?:npm|hf|gsk|r8|lin_api|ntn)_[A-Za-z0-9]{30,}", // npm, Hugging Face, Groq, Replicate, Linear, Notion
    r"pypi-Ag[\w-]{30,}",                              // PyPI
    r"SG\.[\w-]{16,}\.[\w-]{16,}",                     // SendGrid
    r"(?:do[opr]_v1|shp(?:at|ca|ss))_[a-f0-9]{32,}",   // DigitalOcean, Shopify
    r"dckr_pat_[\w-]{20,}",                            // Docker Hub
    r"hv[sb]\.[\w-]{24,}",                             // Vault
    r"ATATT3[\w=-]{30,}",                              // Atlassian
    r"AGE-SECRET-KEY-1[A-Z0-9]{40,}",                  // age
    r"[0-9]{8,10}:AA[\w-]{30,}",                       // Telegram
];

static TOKEN: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"\b(?:{})", TOKEN_FORMATS.join("|"))));

/// Forms that are credentials in a request, but are common in tests. The first group is the secret part.
static IN_CONTEXT: LazyLock<[Regex; 10]> = LazyLock::new(|| {
    [
        r"\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)",
        r"://[^\s/:@]*:([^\s/]*[^\s/0-9][^\s?]*|[0-9]+)@",
        r#"(?i)--[a-z-]*(?:password|token|secret|api-key)[ \t]+["']?([^\s"'`]*[0-9][^\s"'`]*)"#,
        r#"[ \t](?:-u|--user)[ \t=]+["']?[^\s:]+:([^\s"'`]{6,})"#,
        r#"\bmysql\w*\b[^\n]*?[ \t]-p([^\s"'`]{4,})"#,
        r"(?i)\bauthorization\W{1,5}(?:bearer|basic|token)[ \t]+([\w.~+/-]{8,}=*)",
        // In prose, only a value that mixes letters and digits is told from the next word.
        concat!(
            r#"(?i)\b(?:password|passphrase|secret|token|(?:api|access|secret)[ _-]?key)\b(?:[*`"':= \t]|\bis\b)+"#,
            r"((?:[a-z]+[0-9]+[a-z]|[0-9]+[a-z]+[0-9])[\w+/!@#%^~-]{4,}=*)"
        ),
        r"https?://([\w.-]{16,})@",
        r"(?i)\b(?:bearer|basic|token)[ \t]+([a-z._~+/-]*[0-9][\w.~+/-]{15,}=*)",
        r"(?s)(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*-----|$))",
    ]
    .map(pattern)
});

/// A name, `=` or `:`, and a value that may be quoted.
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"([A-Za-z][\w.-]*)["']?([ \t]*[=:][ \t]*)(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"'`]+))"#)
});

/// The last words of the names that are given secrets.
const SECRET_WORDS: [&str; 15] = [
    "apikey",
    "auth",
    "credential",
    "credentials",
    "pass",
    "passphrase",
    "passwd",
    "password",
    "pat",
    "pw",
    "pwd",
    "secret",
    "sig",
    "signature",
    "token",
];
/// `key` alone is too common, as in `sort_key`, unless it is in capitals or follows one of these.
const KINDS_OF_KEY: [&str; 9] =
    ["access", "account", "api", "auth", "encryption", "license", "private", "secret", "signing"];
const HARMLESS_KEYS: [&str; 6] = ["cache", "foreign", "partition", "primary", "public", "sort"];

/// The credentials that one text holds, so that they can be found wherever they are copied to.
#[derive(Debug, Default)]
pub struct Credentials {
    secrets: Vec<String>,
    /// What gives each away in a file: itself, or if it could be an ordinary word, its name too.
    phrases: Vec<String>,
}

/// One credential in a text.
struct Found {
    secret: Range<usize>,
    /// The secret, with the name or the URL that marks it as one.
    whole: Range<usize>,
}

impl Credentials {
    pub fn in_text(text: &str) -> Self {
        let mut credentials = Self::default();
        for found in find(text) {
            let (Some(secret), Some(whole)) = (text.get(found.secret), text.get(found.whole)) else {
                continue;
            };
            credentials.secrets.push(secret.to_owned());
            credentials.phrases.push(if is_distinctive(secret) { secret } else { whole }.to_owned());
        }
        credentials
    }

    pub fn is_empty(&self) -> bool {
        self.secrets.is_empty()
    }

    /// For a name that was made from the text, in lower case and with dashes.
    pub fn occur_in_name(&self, name: &str) -> bool {
        let plain = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        let telling = self.secrets.iter().filter(|secret| is_distinctive(secret));
        telling
            .map(|secret| plain(secret))
            .any(|secret| plain(name).contains(secret.get(..12).unwrap_or(&secret)))
    }

    pub fn occur_in(&self, content: &[u8]) -> bool {
        self.phrases.iter().any(|phrase| memchr::memmem::find(content, phrase.as_bytes()).is_some())
    }

    /// `text` without these credentials, or any of its own.
    pub fn redact(&self, text: &str) -> String {
        self.replace(text, REDACTED)
    }

    /// Like [`Self::redact`], with nothing in their place.
    pub fn remove(&self, text: &str) -> String {
        self.replace(text, " ")
    }

    fn replace(&self, text: &str, filler: &str) -> String {
        let mut secrets: Vec<_> = find(text).into_iter().map(|found| found.secret).collect();
        for secret in self.secrets.iter().filter(|secret| secret.len() >= LEAST_SEARCHED_BYTES) {
            secrets.extend(text.match_indices(secret).map(|(start, _)| start..start + secret.len()));
        }
        secrets.sort_by_key(|secret| secret.start);

        let (mut replaced, mut done) = (String::new(), 0);
        for secret in secrets {
            if let Some(before) = text.get(done..secret.start) {
                replaced.extend([before, filler]);
            }
            done = done.max(secret.end);
        }
        replaced + text.get(done..).unwrap_or_default()
    }
}

/// Whether `content` holds a token that a service issued, and not an example of one.
pub(super) fn holds_real_token(content: &[u8]) -> bool {
    TOKEN.find_iter(content).any(|token| !is_example(&String::from_utf8_lossy(token.as_bytes())))
}

pub(super) fn is_example(token: &str) -> bool {
    const MARKS: [&str; 10] =
        ["example", "fake", "dummy", "sample", "placeholder", "your", "xxxx", "0000", "12345", "abcde"];
    let token = token.to_ascii_lowercase();
    let is_repetitive = token.as_bytes().windows(6).any(|run| run.iter().all(|byte| *byte == run[0]));
    is_repetitive || MARKS.iter().any(|mark| token.contains(mark))
}

fn find(text: &str) -> Vec<Found> {
    let bytes = text.as_bytes();
    let mut found: Vec<_> =
        TOKEN.find_iter(bytes).map(|token| Found { secret: token.range(), whole: token.range() }).collect();
    for groups in IN_CONTEXT.iter().flat_map(|form| form.captures_iter(bytes)) {
        let whole = groups.get_match().range();
        found.extend(groups.get(1).map(|secret| Found { secret: secret.range(), whole }));
    }
    found.extend(assignments(text));
    found.retain(|found| !is_reference(text.get(found.secret.clone()).unwrap_or_default()));
    found
}

fn assignments(text: &str) -> Vec<Found> {
    let (mut found, mut from) = (Vec::new(), 0);
    while let Some(groups) = ASSIGNMENT.captures_at(text.as_bytes(), from) {
        let Some(value) = (3..=5).find_map(|number| groups.get(number)) else { break };
        let name = String::from_utf8_lossy(&groups[1]);
        let secret = String::from_utf8_lossy(value.as_bytes());
        let secret = up_to_next_parameter(&secret).trim_end_matches([',', '.', ';', ')']);
        // Prose has colons too, as in "the token: refresh it", and code has `key=len`.
        let is_meant = match &groups[2] {
            b"=" if name != "key" => true,
            _ => is_distinctive(secret) || (is_constant(&name) && secret.len() >= LEAST_DISTINCTIVE_BYTES),
        };
        from = value.start();
        if is_meant && !secret.is_empty() && is_secret_name(&name) {
            from += secret.len();
            found.push(Found { secret: value.start()..from, whole: groups.get_match().start()..from });
        }
    }
    found
}

/// In a URL, `&name=` begins another parameter. Any other `&` is part of the value.
fn up_to_next_parameter(value: &str) -> &str {
    let next = value.match_indices('&').find(|(at, _)| value[*at..].contains('='));
    next.map_or(value, |(at, _)| &value[..at])
}

fn is_constant(name: &str) -> bool {
    !name.contains(|c: char| c.is_ascii_lowercase())
}

/// Whether a variable of this name is given a secret, as `DB_PASSWORD` or `apiKey` is.
pub(super) fn is_secret_name(name: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    let last_word = lower.rsplit(['_', '-', '.']).next().unwrap_or_default();
    if let Some(kind) = lower.strip_suffix("key").or(lower.strip_suffix("key_base")) {
        let kind = kind.trim_end_matches(['_', '-', '.']);
        let is_harmless = HARMLESS_KEYS.iter().any(|known| kind.ends_with(known));
        return (name.contains("KEY") && !is_harmless)
            || kind.is_empty()
            || KINDS_OF_KEY.iter().any(|known| kind.ends_with(known));
    }
    SECRET_WORDS.contains(&last_word)
        || ["password", "secret", "token"].iter().any(|end| lower.ends_with(end))
}

/// Whether a value only stands for a secret, as `$TOKEN` or `<your key>` does, or is a plain setting.
pub(super) fn is_reference(value: &str) -> bool {
    let is_variable = value.strip_prefix('$').is_some_and(|name| {
        name.starts_with(['{', '(']) || name.chars().all(|c| c.is_ascii_uppercase() || c == '_')
    });
    let is_setting = ["true", "false", "none", "null"].iter().any(|word| value.eq_ignore_ascii_case(word));
    // Code, such as `Optional[str]`, `getenv(` or `process.env.TOKEN`.
    let (name, rest) = value.split_at(value.find(['[', '(', '<']).unwrap_or(value.len()));
    let is_name = name.chars().all(|c| c.is_ascii_alphabetic() || "_.:".contains(c));
    let is_code =
        is_name && (name.contains('.') || (!rest.is_empty() && !rest.contains(|c: char| c.is_ascii_digit())));
    is_variable || is_setting || is_code || value.starts_with(['<', '{', '=']) || value.starts_with(REDACTED)
}

fn is_distinctive(secret: &str) -> bool {
    let is_word = secret.chars().all(|c| c.is_alphabetic() || "_-. ".contains(c));
    let is_number = secret.chars().all(|c| c.is_ascii_digit());
    secret.len() >= 3 * LEAST_DISTINCTIVE_BYTES
        || (secret.len() >= LEAST_DISTINCTIVE_BYTES && !is_word && !is_number)
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOISE: &str = "w8Hq2Ln5Zr7Tc4Vy9Bk3Xm6Df1Gs0JpRaUe";

    #[test]
    fn credentials_are_redacted_and_the_words_around_them_stay() {
        for (text, expected) in [
            ("Login with ghp_@@ fails", "Login with [redacted] fails"),
            ("(sk-ant-api03-@@).", "([redacted])."),
            ("xoxb-1-@@, glpat-@@", "[redacted], [redacted]"),
            ("Use postgres://app:p@ss@db/x now", "Use postgres://app:[redacted]@db/x now"),
            ("Clone https://@@@host/r.git", "Clone https://[redacted]@host/r.git"),
            (
                "GET https://h/a?page=2&access_token=abc&x=1",
                "GET https://h/a?page=2&access_token=[redacted]&x=1",
            ),
            ("Set DB_PASSWORD=swordfish, PORT=80", "Set DB_PASSWORD=[redacted], PORT=80"),
            ("STRIPE_KEY=\"a b\" and apiKey='c'", "STRIPE_KEY=\"[redacted]\" and apiKey='[redacted]'"),
            (r#"{"client_secret": "@@"}"#, r#"{"client_secret": "[redacted]"}"#),
            ("Authorization: Bearer @@", "Authorization: Bearer [redacted]"),
            ("--password=pässwörd é", "--password=[redacted] é"),
            ("PASSWORD=a&b c", "PASSWORD=[redacted] c"),
            ("run --password s3cret -v", "run --password [redacted] -v"),
            ("curl -u admin:letmein x", "curl -u admin:[redacted] x"),
            ("mysql -u root -pletmein db", "mysql -u root -p[redacted] db"),
            ("Authorization: Basic YWJjOmRlZg==", "Authorization: Basic [redacted]"),
            ("**API key**: @@.", "**API key**: [redacted]."),
            ("the password is @@", "the password is [redacted]"),
            ("API_KEY: qwertzuiopas", "API_KEY: [redacted]"),
            ("amqp://app:p@ss/w0rd@db/x", "amqp://app:[redacted]@db/x"),
            ("TOKEN=@@ is @@", "TOKEN=[redacted] is [redacted]"),
        ] {
            let text = text.replacen("@@", NOISE, 2);
            let redacted = Credentials::in_text(&text).redact(&text);
            assert_eq!(redacted, expected);
            assert_eq!(Credentials::in_text(&text).redact(&redacted), expected);
        }
    }

    #[test]
    fn ordinary_requests_hold_none() {
        for text in [
            "Refresh the token after commit 4f9a2c1d8e7b6a5f4f9a2c1d8e7b6a5f4f9a2c1d",
            "Fix password: reset mails are lost",
            "Use sort_key=created_at and max_tokens=4096 with auth=true",
            "Read TOKEN=$GITHUB_TOKEN or API_KEY=<your key>",
            "Clone ssh://git@host/r.git into task-list-of-the-sk-learn-experiments",
            "Add token: Optional[str], API_KEY=os.environ['K'] and secret=process.env.SECRET",
            "Open http://localhost:3000/users/@me, and the token OAuth2 gives",
            "if token == other, bypass=1",
        ] {
            assert_eq!(Credentials::in_text(text).redact(text), text);
        }
    }

    #[test]
    fn a_weak_password_is_found_only_beside_its_name() {
        let credentials = Credentials::in_text("Set DB_PASSWORD=postgres");
        assert!(credentials.occur_in(b"export DB_PASSWORD=postgres\n"));
        assert!(!credentials.occur_in(b"import postgres\n"));
    }
}
