//! What counts as a secret, and how one is masked. Prompts, replies, findings, diffs, documents,
//! journals and commits all go by these rules.

use std::cmp::Reverse;
use std::sync::Arc;

pub const MASK: &str = "[key]";
/// A value shorter than this occurs in any text by chance.
const SHORTEST: usize = 6;
const SECRET_WORDS: [&str; 10] = [
    "TOKEN",
    "SECRET",
    "PASSWORD",
    "PASSWD",
    "PGPASSWORD",
    "PASS",
    "PASSPHRASE",
    "PAT",
    "APIKEY",
    "CREDENTIALS",
];
/// Before `KEY`, these words make a secret. Any other key may be a name, as in `STORY_KEY`.
const SECRET_KEYS: [&str; 7] =
    ["API", "ACCESS", "PRIVATE", "AUTH", "SIGNING", "ENCRYPTION", "MASTER"];
/// A variable whose name ends in one of these is about a secret, and does not hold it.
const ABOUT: [&str; 13] = [
    "FILE", "PATH", "DIR", "URL", "URI", "NAME", "ID", "LIMIT", "TTL", "TYPE", "HEADER",
    "ENDPOINT", "LENGTH",
];
const EXAMPLES: [&str; 7] =
    ["example", "examples", "sample", "template", "dist", "defaults", "tpl"];
const KEY_END: &str = "PRIVATE KEY-----";

/// The values of secret variables. A clone is cheap.
#[derive(Debug, Clone, Default)]
pub struct Secrets(Arc<Vec<Secret>>);

#[derive(Debug, Clone)]
struct Secret {
    variable: String,
    value: String,
    /// A value such as `postgres` or `ollama` is also a word that anyone may use.
    is_ordinary: bool,
}

impl Secrets {
    /// Takes note of an environment variable, if it holds a secret.
    pub fn add_variable(&mut self, name: &str, value: &str) {
        self.add_named(name, value, false);
    }

    /// Takes note of the secrets in a `.env` file. Plain words there are placeholders, such as
    /// `change-me-in-production`, which the project's examples repeat.
    pub fn add_dotenv(&mut self, file: &str) {
        for (name, value) in file.lines().filter_map(|line| line.split_once('=')) {
            let (name, value) = (name.trim().trim_start_matches("export "), value.trim());
            let quoted = ['"', '\''].into_iter().find_map(|quote| {
                let inside = value.strip_prefix(quote)?;
                let end =
                    inside.match_indices(quote).find(|(at, _)| !inside[..*at].ends_with('\\'));
                Some(end.map_or(inside, |(at, _)| &inside[..at]))
            });
            if !value.starts_with('$') {
                self.add_named(name, quoted.or(value.split(" #").next()).unwrap_or_default(), true);
            }
        }
    }

    /// Takes note of a value that is known to be a key, whatever its variable is called.
    pub fn add_key(&mut self, variable: &str, value: &str) {
        self.add(variable, value, false);
    }

    fn add_named(&mut self, name: &str, value: &str, words_are_ordinary: bool) {
        for password in url_passwords(value) {
            self.add(name, &value[password], words_are_ordinary);
        }
        let upper = name.to_uppercase();
        let words: Vec<_> = upper.split(['_', '-', '.']).collect();
        let has = |any: &[&str]| words.iter().any(|word| any.contains(word));
        if words.last().is_some_and(|last| ABOUT.contains(last)) || has(&["PUBLIC", "PUBLISHABLE"])
        {
            return;
        }
        let ends_secretly = ["TOKEN", "SECRET", "PASSWORD"].iter().any(|end| upper.ends_with(end));
        if ends_secretly || has(&SECRET_WORDS) || (has(&["KEY"]) && has(&SECRET_KEYS)) {
            self.add(name, value, words_are_ordinary || value.starts_with('/'));
        } else if (has(&["KEY"]) || upper.ends_with("KEY")) && !is_made_of_words(value) {
            self.add(name, value, false);
        }
    }

    fn add(&mut self, variable: &str, value: &str, words_are_ordinary: bool) {
        let value = value.trim();
        if value.len() < SHORTEST {
            return;
        }
        let is_number = value.bytes().all(|byte| byte.is_ascii_digit());
        let secrets = Arc::make_mut(&mut self.0);
        secrets.push(Secret {
            variable: variable.to_owned(),
            value: value.to_owned(),
            is_ordinary: (is_number && value.len() < 10)
                || (is_made_of_words(value) && (words_are_ordinary || value.len() < 16)),
        });
        // One key may be the start of another.
        secrets.sort_by_key(|secret| Reverse(secret.value.len()));
    }

    fn distinctive(&self) -> impl Iterator<Item = &Secret> {
        self.0.iter().filter(|secret| !secret.is_ordinary)
    }

    /// `text` without the values of secret variables, passwords in URLs and private keys.
    pub fn mask(&self, text: &str) -> String {
        let mut text = self.mask_values(&without_private_keys(text));
        for secret in self.0.iter().filter(|secret| secret.is_ordinary) {
            text = masked_beside_its_name(&text, secret);
        }
        let mut masked = String::with_capacity(text.len());
        let mut from = 0;
        for password in url_passwords(&text) {
            masked.extend([&text[from..password.start], MASK]);
            from = password.end;
        }
        masked + &text[from..]
    }

    /// [`Self::mask`] for a back end's error, which may well repeat a key that reads like a phrase.
    pub fn mask_error(&self, text: &str) -> String {
        let phrases = self.0.iter().filter(|secret| !secret.value.chars().all(char::is_alphabetic));
        phrases.fold(self.mask(text), |text, secret| text.replace(&secret.value, MASK))
    }

    /// `text` without the values of secret variables. This is for a model's own words, in which a
    /// URL with a password is an example.
    pub fn mask_values(&self, text: &str) -> String {
        self.distinctive().fold(text.to_owned(), |text, secret| {
            if text.contains(&secret.value) { text.replace(&secret.value, MASK) } else { text }
        })
    }

    /// How many of the last bytes of a reply so far are the start of a secret.
    pub fn started_at_end(&self, text: &str) -> usize {
        self.distinctive()
            .flat_map(|secret| secret.value.char_indices().map(|(at, _)| &secret.value[..at]))
            .filter(|start| text.ends_with(start))
            .map(str::len)
            .max()
            .unwrap_or(0)
    }

    /// Names the secret that `text` holds, if it holds one: `the value of STRIPE_KEY`.
    pub fn found_in(&self, text: &str) -> Option<String> {
        match self.distinctive().find(|secret| text.contains(&secret.value)) {
            Some(secret) => Some(format!("the value of {}", secret.variable)),
            None => private_key(text).map(|_| "a private key".to_owned()),
        }
    }
}

/// Masks `NAME=value`, `NAME = 'value'`, `"NAME": "value"` and the like.
fn masked_beside_its_name(text: &str, secret: &Secret) -> String {
    let mut masked = String::with_capacity(text.len());
    let mut from = 0;
    for (at, value) in text.match_indices(&secret.value) {
        let before = text[..at].trim_end_matches([' ', '"', '\'', '\\']).strip_suffix(['=', ':']);
        if before.is_some_and(|name| {
            name.trim_end_matches([' ', '"', '\'', '\\']).ends_with(&secret.variable)
        }) {
            masked.extend([&text[from..at], MASK]);
            from = at + value.len();
        }
    }
    masked + &text[from..]
}

/// Whether a value reads as a name or a phrase: `1-3-password-reset`, `PROJ-123`, `changeme`.
fn is_made_of_words(value: &str) -> bool {
    value.split(['-', '_', '.', '/', ':', ' ']).all(|piece| {
        let letters = piece.trim_matches(|c: char| c.is_ascii_digit());
        let tail = || letters.chars().skip(1);
        let is_word = letters.len() <= 14
            && letters.chars().all(char::is_alphabetic)
            && (tail().all(char::is_lowercase) || letters.chars().all(char::is_uppercase));
        // A story's id has a letter beside its number, as in `4-6a` and `E8-S1`.
        is_word && piece.len() - letters.len() <= 4 && (letters.len() <= 1 || letters == piece)
    })
}

/// Where each password stands in URLs such as `postgres://app:password@host`.
fn url_passwords(text: &str) -> impl Iterator<Item = std::ops::Range<usize>> {
    text.match_indices("://").filter_map(|(at, mark)| {
        let start = at + mark.len();
        let authority =
            text[start..].split(|c: char| c.is_whitespace() || "/\"'`".contains(c)).next()?;
        let (user, password) = authority.rsplit_once('@')?.0.split_once(':')?;
        let is_placeholder = password.is_empty() || password.starts_with(['$', '{', '%', '<', '[']);
        let start = start + user.len() + 1;
        (!is_placeholder).then_some(start..start + password.len())
    })
}

/// Where the body of the first PEM private key stands. Code that only names the header has none.
fn private_key(text: &str) -> Option<std::ops::Range<usize>> {
    // `contains` is far quicker than a search for the place.
    text.contains(KEY_END).then_some(text)?.match_indices("-----BEGIN ").find_map(|(at, _)| {
        let header = &text[at..text.floor_char_boundary(at + 60)];
        let start = at + header.find(KEY_END)? + KEY_END.len();
        let rest = &text[start..text.floor_char_boundary(start + 16_384)];
        let body = rest.split_once("-----END ").map_or(rest, |(body, _)| body);
        let is_base64 = |c: char| c.is_ascii_alphanumeric() || "+/=".contains(c);
        let near = &body[..body.floor_char_boundary(200)];
        let has_data = near.split(|c| !is_base64(c)).any(|run| run.len() >= 40);
        has_data.then_some(start..start + body.len())
    })
}

fn without_private_keys(mut text: &str) -> String {
    let mut kept = String::new();
    while let Some(body) = private_key(text) {
        kept.extend([&text[..body.start], MASK]);
        text = &text[body.end..];
    }
    kept + text
}

/// Whether the file at `path` holds variables for one machine: `.env`, `.env.local`, `prod.env`.
pub fn is_dotenv(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path).to_lowercase();
    let is_example = name.split(['.', '-', '_']).any(|word| EXAMPLES.contains(&word));
    let is_code = [".js", ".ts", ".py", ".md"].iter().any(|end| name.ends_with(end));
    let is_named_so = name.ends_with(".env")
        || [".env.", ".env-", ".env_"].iter().any(|start| name.starts_with(start));
    is_named_so && !is_example && !is_code
}

/// Whether the file at `path`, which starts with `head`, exists to hold secrets.
pub fn is_secret_file(path: &str, head: &[u8]) -> bool {
    const NAMES: [&str; 8] = [
        "id_rsa",
        "id_dsa",
        "id_ecdsa",
        "id_ed25519",
        ".netrc",
        ".pgpass",
        ".git-credentials",
        "master.key",
    ];
    let name = path.rsplit('/').next().unwrap_or(path).to_lowercase();
    let has_extension = |any: &[&str]| any.iter().any(|extension| name.ends_with(extension));
    let head = String::from_utf8_lossy(head);
    let is_header = |line: &str| line.starts_with("-----BEGIN ") && line.contains("PRIVATE KEY");
    is_dotenv(&name)
        || NAMES.contains(&name.as_str())
        || has_extension(&[".p12", ".pfx", ".jks", ".ppk"])
        || head.trim_start().lines().next().is_some_and(is_header)
        || (has_extension(&[".pem", ".key", ".json"]) && private_key(&head).is_some())
}

/// A setting's value as a journal may hold it: without secrets, and without the query of a URL,
/// which may be a key. Where the result differs from `value`, the user must give the value again.
pub fn storable(value: &str, secrets: &Secrets) -> String {
    let words = value.split(' ').map(|word| match word.split_once('?') {
        Some((address, _)) if address.contains("://") => format!("{address}?{MASK}"),
        _ => word.to_owned(),
    });
    secrets.mask(&words.collect::<Vec<_>>().join(" "))
}

#[cfg(test)]
mod tests {
    use super::*;

    const PEM: &str = "-----BEGIN RSA PRIVATE KEY-----\nFAKEfakeFAKEfakeFAKEfakeFAKEfakeFAKEfake0123456789\n-----END RSA PRIVATE KEY-----";

    fn secrets(variables: &[(&str, &str)]) -> Secrets {
        let mut secrets = Secrets::default();
        for (name, value) in variables {
            secrets.add_variable(name, value);
        }
        secrets
    }

    #[test]
    fn the_values_of_secret_variables_are_masked() {
        for (name, value) in [
            ("STRIPE_SECRET_KEY", "sk_live_FAKE0123456789"),
            ("STRIPE_KEY", "FAKE_not_a_real_key_123456"),
            ("SECRET_KEY_BASE", "0a1b2c3d4e5f"),
            ("db_password", "hunter2"),
            ("GITHUB_TOKEN", "ghp_FAKEfake\n"),
            ("ADMIN_PASSWORD", "correct-horse-battery-staple"),
        ] {
            let secrets = secrets(&[(name, value)]);
            assert_eq!(secrets.mask(&format!("got {}.", value.trim())), "got [key].", "{name}");
            assert_eq!(secrets.found_in(value), Some(format!("the value of {name}")));
        }
    }

    #[test]
    fn names_and_ordinary_words_are_left_alone() {
        for (name, value) in [
            ("STORY_KEY", "1-3-password-reset-flow"),
            ("STORY_KEY", "E8-S1-swap-shifts-4a"),
            ("SONAR_PROJECT_KEY", "acme-hotels-front-desk"),
            ("JIRA_KEY", "PROJ-1234"),
            ("POSTGRES_PASSWORD", "postgres"),
            ("OPENAI_API_KEY", "ollama"),
            ("MAX_TOKENS", "200000"),
            ("TOKEN_FILE", "/run/x9f8a7/token"),
            ("DATABASE_URL", "postgres://app:postgres@db/x"),
        ] {
            let (secrets, text) = (
                secrets(&[(name, value)]),
                "1-3-password-reset-flow E8-S1-swap-shifts-4a acme-hotels-front-desk PROJ-1234 postgres ollama 200000 /run/x9f8a7/token",
            );
            assert_eq!(secrets.mask(text), text, "{name}");
            assert_eq!(secrets.found_in(text), None, "{name}");
        }
    }

    #[test]
    fn an_ordinary_word_is_masked_beside_its_variable() {
        let secrets = secrets(&[("DB_PASSWORD", "swordfish")]);
        assert_eq!(
            secrets.mask("DB_PASSWORD=swordfish, a swordfish"),
            "DB_PASSWORD=[key], a swordfish"
        );
        for line in [
            "DB_PASSWORD=\"swordfish\"",
            "DB_PASSWORD = 'swordfish'",
            "{\"DB_PASSWORD\":\"swordfish\"}",
        ] {
            assert_eq!(secrets.mask(line), line.replace("swordfish", MASK));
        }
    }

    #[test]
    fn passwords_in_urls_and_private_keys_need_no_variable() {
        let none = Secrets::default();
        assert_eq!(
            none.mask("redis://:p@ss@cache:6379/0 https://a.test:8/x@y pg://u:${PW}@db"),
            "redis://:[key]@cache:6379/0 https://a.test:8/x@y pg://u:${PW}@db"
        );
        assert_eq!(
            none.mask(PEM),
            "-----BEGIN RSA PRIVATE KEY-----[key]-----END RSA PRIVATE KEY-----"
        );
        assert_eq!(none.found_in("if pem.startswith('-----BEGIN PRIVATE KEY-----'):"), None);
    }

    #[test]
    fn a_dotenv_file_gives_its_secrets_and_not_its_placeholders() {
        let mut secrets = Secrets::default();
        secrets.add_dotenv("export A_TOKEN=\"tok_FAKE99\" # mine\r\nJWT_SECRET=change-me-in-production\nPORT=808080\n");
        assert_eq!(
            secrets.mask("tok_FAKE99 change-me-in-production 808080"),
            "[key] change-me-in-production 808080"
        );
        for value in ["ab #c9Xk2Lm", "$aact_FAKE0123456789", "Zk9\\\"x7Lm2Qp4Rt"] {
            secrets.add_dotenv(&format!("DB_PASSWORD=\"{value}\" # mine"));
            assert_eq!(secrets.mask(&format!("got {value}")), "got [key]");
        }
    }

    #[test]
    fn secret_files_are_told_from_examples_and_source() {
        for path in
            [".env", "api/.env.local", "prod.env", ".ENV.production", "deploy/id_rsa", "a.p12"]
        {
            assert!(is_secret_file(path, b""), "{path}");
        }
        for path in
            [".env.example", ".env.local.sample", "env.js", ".env.d.ts", "id_rsa.pub", "ca.pem"]
        {
            assert!(!is_secret_file(path, b"-----BEGIN CERTIFICATE-----"), "{path}");
        }
        assert!(is_secret_file("deploy_key", PEM.as_bytes()));
        assert!(!is_secret_file("tls.py", format!("KEY = '''{PEM}'''").as_bytes()));
    }
}
