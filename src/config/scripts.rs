//! The project's scripts that a command runs, so that consent to the command can cover them.

use std::path::Path;

use sha2::{Digest, Sha256};

use crate::store::files::{self, MIB};

const EXTENSIONS: [&str; 14] =
    ["sh", "bash", "zsh", "fish", "py", "js", "mjs", "cjs", "ts", "rb", "pl", "php", "lua", "awk"];
const INTERPRETERS: [&str; 11] =
    ["sh", "bash", "dash", "zsh", "source", ".", "python", "python3", "node", "ruby", "perl"];
/// Programs that run what a file of a fixed name says.
const RUNNERS: [(&str, &str); 9] = [
    ("make", "Makefile"),
    ("make", "makefile"),
    ("make", "GNUmakefile"),
    ("just", "justfile"),
    ("just", "Justfile"),
    ("npm", "package.json"),
    ("yarn", "package.json"),
    ("pnpm", "package.json"),
    ("bun", "package.json"),
];

/// The name and the SHA-256 of each script under `root` that the command names. A file that is
/// only data to the command is left out, since it may change with every run.
pub fn named_in(command: &str, root: &Path) -> Vec<(String, String)> {
    // The command may be for a shell, or hand a part of itself to one in quotation marks.
    let quoted = shell_words::split(command).unwrap_or_default();
    let bare: Vec<_> = command
        .split(|c: char| c.is_whitespace() || ";&|()<>\"'`=".contains(c))
        .filter(|word| !word.is_empty() && !word.starts_with('-'))
        .collect();
    let mut folders = vec![root.to_owned()];
    let mut scripts = Vec::new();
    let before = [""].into_iter().chain(bare.iter().copied());
    for (before, word) in
        before.zip(bare.iter().copied()).chain(quoted.iter().map(|word| ("", word.as_str())))
    {
        if before == "cd" {
            folders.push(root.join(word));
        }
        let program = before.rsplit('/').next().unwrap_or(before);
        let run_by_it =
            RUNNERS.iter().filter(|(runner, _)| *runner == word).map(|(_, file)| (*file, true));
        for (name, is_run) in run_by_it.chain([(word, INTERPRETERS.contains(&program))]) {
            for folder in &folders {
                let path = folder.join(name);
                if let Some(script) = fingerprint(&path, root)
                    && (is_run || is_script(&path))
                {
                    scripts.push(script);
                }
            }
        }
    }
    scripts.sort();
    scripts.dedup();
    scripts
}

fn is_script(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    EXTENSIONS.iter().any(|known| extension == *known)
        || files::head(path).starts_with(b"#!")
        || which::which(path).is_ok()
}

fn fingerprint(path: &Path, root: &Path) -> Option<(String, String)> {
    let name = path.strip_prefix(root).ok()?.display().to_string();
    let mut bytes = files::read_bytes(path, "script", 256 * MIB).ok()?;
    // A new dependency or version number does not change what is run.
    if path.ends_with("package.json")
        && let Some(Ok(package)) =
            crate::text::decode(&bytes).map(|text| text.parse::<serde_json::Value>())
    {
        bytes = package["scripts"].to_string().into_bytes();
    }
    let digest = Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect();
    Some((name, digest))
}

#[cfg(test)]
mod tests {
    #[test]
    fn consent_covers_a_packages_scripts_however_its_file_is_saved() {
        let folder = tempfile::tempdir().unwrap();
        let digest = |package: &str| {
            std::fs::write(folder.path().join("package.json"), package).unwrap();
            super::named_in("npm test", folder.path())
        };
        let package = r#"{"version": "1", "scripts": {"test": "jest"}}"#;
        for start in ["", "\u{feff}", "// not JSON\n"] {
            let saved = format!("{start}{package}");
            assert_ne!(digest(&saved), digest(&saved.replace("jest", "rm")), "{start:?}");
        }
        assert_eq!(digest(package), digest(&format!("\u{feff}{}", package.replace('1', "2"))));
    }
}
