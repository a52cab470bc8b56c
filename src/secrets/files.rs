//! Files that hold secrets, told by their name or by their content.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::credentials::{holds_real_token, is_example, is_reference, is_secret_name};
use super::pattern;

/// Patterns for the end of a path, in lower case. Names such as `.npmrc` or `cert.pem` are as often
/// harmless, so their content decides.
const SECRET_NAMES: [&str; 8] = [
    "{.env,.env.*,.env-*,.env_*,*.env,.envrc.local,.dev.vars}",
    "id_{rsa,dsa,ecdsa,ed25519,ecdsa_sk,ed25519_sk}",
    "*.{p12,pfx,jks,keystore,ppk,kdbx,tfstate,tfstate.backup}",
    "{.netrc,_netrc,.pgpass,.git-credentials,.htpasswd,.vault-token,.pypirc,kubeconfig,*.kubeconfig,.s3cfg}",
    "{.aws/credentials,.kube/config,.docker/config.json,.cargo/credentials.toml,.streamlit/secrets.toml}",
    "config/{master.key,credentials/*.key}",
    "{.secrets,.credentials.json,client_secret*.json}",
    "{*.secret,*.secrets}",
];
/// A part of a name that marks a file as one to be shared, as in `.env.example`.
const SHARED_PARTS: [&str; 12] =
    ["example", "sample", "template", "tmpl", "tpl", "dist", "defaults", "schema", "md", "js", "ts", "pub"];
/// Variables that a shell or a login sets, and that nobody writes into a file of settings.
const SESSION_VARIABLES: &str = "HOME|PATH|PWD|OLDPWD|SHLVL|SHELL|USER|LOGNAME|TERM|LANG|HOSTNAME|TMPDIR|_";
const LEAST_SESSION_VARIABLES: usize = 4;

/// A private key with its body, which may be inside a string; or a login in a package manager's settings.
static KEY_OR_LOGIN: LazyLock<Regex> = LazyLock::new(|| {
    let body = r#"(?:\\[rn]|[\s"',+]|[A-Z][\w-]+: [^\n]*\n)*[A-Za-z0-9+/]{40}"#;
    let forms = [
        &format!("-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----{body}"),
        r"PuTTY-User-Key-File-[0-9]: [\w-]+\r?\n",
        r"(?m)^\S*_auth(?:Token)?[ \t]*=[ \t]*[\w+/=-]{16}",
        r"(?im)^aws_secret_access_key[ \t]*=[ \t]*[A-Za-z0-9+/]{40}",
    ];
    pattern(&forms.map(|form| format!("(?:{form})")).join("|"))
});

/// A session variable as `env`, `export -p`, `set`, or a dump in JSON, Python or Node prints it.
static SESSION_VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
    let as_in_a_shell =
        format!(r#"(?m:^|\x00)(?:declare -x |export )?({SESSION_VARIABLES})=["']?([^\s\x00]*)"#);
    let as_in_a_map = format!(r#"[{{,]\s*["']?({SESSION_VARIABLES})["']?: ?["']([^"'\n]*)"#);
    pattern(&format!("{as_in_a_shell}|{as_in_a_map}"))
});

pub fn has_secret_name(path: &Path) -> bool {
    let path = path.to_string_lossy().to_lowercase();
    !is_template(&path)
        && SECRET_NAMES.iter().any(|secret| fast_glob::glob_match(format!("**/{secret}"), &path))
}

/// Whether a file is a `.env` under another name: nothing but `NAME=value`, with a value for a secret.
pub fn is_env_file_with_secrets(path: &Path, content: &[u8]) -> bool {
    let text = String::from_utf8_lossy(content);
    let lines = text.lines().map(|line| line.trim_start_matches('\u{feff}').trim());
    let settings: Option<Vec<_>> =
        lines.filter(|line| !line.is_empty() && !line.starts_with('#')).map(variable).collect();
    let is_secret = |(name, value): &(&str, &str)| {
        is_secret_name(name) && !value.is_empty() && !is_reference(value) && !is_example(value)
    };
    !is_template(&path.to_string_lossy().to_lowercase())
        && settings.is_some_and(|settings| settings.iter().any(is_secret))
}

/// The name and the value in a line such as `export NAME="value"`.
fn variable(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.trim_start_matches("export ").split_once('=')?;
    let is_name = name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_');
    is_name.then_some((name, value.trim_matches(['"', '\''])))
}

fn is_template(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or_default();
    name.split(['.', '-', '_']).any(|part| SHARED_PARTS.contains(&part))
}

pub fn has_secret_content(content: &[u8]) -> bool {
    KEY_OR_LOGIN.is_match(content) || is_environment_dump(content) || holds_real_token(content)
}

/// A script sets a few of these variables, mostly from others. A dump has many, with plain values.
fn is_environment_dump(content: &[u8]) -> bool {
    let mut names = BTreeSet::new();
    let mut has_search_path = false;
    for groups in SESSION_VARIABLE.captures_iter(content) {
        let mut matched = groups.iter().skip(1).flatten().map(|group| group.as_bytes());
        let (Some(name), Some(value)) = (matched.next(), matched.next()) else { continue };
        if !value.contains(&b'$') {
            has_search_path |= name == b"PATH" && value.contains(&b':');
            names.insert(name);
        }
    }
    has_search_path && names.len() >= LEAST_SESSION_VARIABLES
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_of_secrets_are_told_from_their_templates() {
        for name in [".env", "api/.env.production", ".ENV.local", "prod.env", "deploy/id_rsa", "a/b.p12"] {
            assert!(has_secret_name(Path::new(name)), "{name}");
        }
        for name in
            [".env.example", ".env.d.ts", "sample.env", "id_rsa.pub", "env.py", "secrets.rs", ".envrc"]
        {
            assert!(!has_secret_name(Path::new(name)), "{name}");
        }
    }

    #[test]
    fn a_file_of_variables_is_secret_if_it_sets_a_secret() {
        for (name, content, is_secret) in [
            (".envrc", "# Local\r\nexport DB_PASSWORD='swordfish'\r\nPORT=1", true),
            (".envrc", "export DB_PASSWORD=$(pass db)", false),
            (".env.example", "DB_PASSWORD=swordfish", false),
            ("versions", "NODE=20", false),
            ("test.sh", "DB_PASSWORD=swordfish\n./run", false),
        ] {
            assert_eq!(is_env_file_with_secrets(Path::new(name), content.as_bytes()), is_secret, "{content}");
        }
    }

    #[test]
    fn secrets_are_told_from_text_about_them() {
        let body = "Qm9keU9mQUtleTdUaGF0SXNNYWRlVXA5Rm9yVGhpc1Rlc3Q0T25seVp6";
        let header = |kind: &str| format!("-----BEGIN {kind}PRIVATE KEY-----");
        for content in [
            format!("{}\r\n{body}\r\n", header("OPENSSH ")),
            format!("{}\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES,1F\n\n{body}", header("RSA ")),
            format!(r#"{{"private_key": "{}\n{body}\n"}}"#, header("")),
            format!("token = 'ghp_{}'", &body[..36]),
            format!("//registry.example.com/:_authToken={body}"),
            "SHLVL=1\nHOME=/home/a\nPATH=/usr/bin:/bin\nPWD=/a\n".to_owned(),
            "SHLVL=1\0HOME=/home/a\0PATH=/usr/bin:/bin\0PWD=/a\0".to_owned(),
            "declare -x HOME=\"/a\"\ndeclare -x PATH=\"/a:/b\"\ndeclare -x PWD=\"/\"\ndeclare -x USER=\"a\""
                .to_owned(),
            "environ({'HOME': '/a', 'PATH': '/a:/b', 'LANG': 'C', 'USER': 'a'})".to_owned(),
            "{\n  HOME: '/a',\n  PATH: '/a:/b',\n  LANG: 'C',\n  USER: 'a'\n}".to_owned(),
        ] {
            assert!(has_secret_content(content.as_bytes()), "{content}");
        }
        for content in [
            format!("if text.starts_with(\"{}\") {{ parse(text) }}", header("RSA ")),
            format!("-----BEGIN CERTIFICATE-----\n{body}\n"),
            format!("token = 'ghp_{}'", "x".repeat(36)),
            "//registry.example.com/:_authToken=${NPM_TOKEN}".to_owned(),
            "export PATH=$HOME/bin:$PATH\nexport LANG=C\nexport TERM=dumb\nexport HOME=/a\nUSER=a".to_owned(),
            "SHELL=/bin/sh\nPATH=/usr/bin:/bin\n0 * * * * backup\n".to_owned(),
        ] {
            assert!(!has_secret_content(content.as_bytes()), "{content}");
        }
    }
}
