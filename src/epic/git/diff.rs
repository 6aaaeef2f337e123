//! A change as its reviewers get it: all of it that is text, with no secret in it, and notes that
//! name the rest.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::snapshot::{Difference, Object};
use super::{Git, output};
use crate::error::Result;
use crate::secrets::{self, Secrets};
use crate::store::files;
use crate::text;

/// A diff as a reviewer needs it, whatever the user's git settings say.
const DIFF: [&str; 7] = [
    "diff",
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--no-relative",
    "--unified=3",
    "--ignore-submodules=all",
];

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Diff {
    pub text: String,
    /// What the reviewers and the record must be told: each names something that is not in `text`.
    pub notes: Vec<String>,
    /// The files to which the change adds a secret, each with the name of that secret.
    pub leaks: Vec<(String, String)>,
}

impl Git {
    /// The change between two commits or snapshots, apart from what lies at or below `except`.
    pub fn diff(
        &self,
        from: &str,
        to: &str,
        except: &[PathBuf],
        secrets: &Secrets,
    ) -> Result<Diff> {
        let (mut diff, mut secrets) = (Diff::default(), secrets.clone());
        self.add_to(&mut diff, "", (from, to), except, &mut secrets)?;
        diff.text = secrets.mask(&diff.text);
        Ok(diff)
    }

    fn add_to(
        &self,
        diff: &mut Diff,
        prefix: &str,
        (from, to): (&str, &str),
        except: &[PathBuf],
        secrets: &mut Secrets,
    ) -> Result<()> {
        let differences = self.differences(from, to, except)?;
        let counts =
            self.fields(&["diff-tree", "-r", "-z", "--numstat", "--no-renames", from, to])?;
        let binary: HashSet<_> = counts
            .iter()
            .filter_map(|line| Some(line.to_str()?.strip_prefix("-\t-\t")?.to_owned()))
            .collect();
        let mut apart: Vec<_> =
            except.iter().map(|path| self.inside(path)).filter(|path| path.is_relative()).collect();
        let start = diff.text.len();
        let mut shown = Vec::new();
        for one in &differences {
            let name = format!("{prefix}{}", one.name());
            let is_dotenv = secrets::is_dotenv(&name);
            if is_dotenv {
                secrets.add_dotenv(&self.text_of(&one.old).unwrap_or_default());
                secrets.add_dotenv(&self.text_of(&one.new).unwrap_or_default());
            }
            // A `.env` file that the team tracks holds its defaults, so an edit to it is reviewed.
            let is_tracked_dotenv = is_dotenv && one.old.is_file() && one.new.is_file();
            if one.old.is_gitlink() || one.new.is_gitlink() {
                self.add_nested(diff, &name, one, secrets)?;
            } else if !is_tracked_dotenv
                && secrets::is_secret_file(&name, &files::head(&self.top.join(&one.path)))
            {
                let secret = if is_dotenv {
                    self.added_secret(one, secrets)
                } else {
                    one.new.is_file().then(|| "credentials".to_owned())
                };
                diff.leaks.extend(secret.map(|secret| (name.clone(), secret)));
                diff.text += &format!(
                    "diff --git a/{name} b/{name}\nThis file holds secrets, and is not shown.\n"
                );
                diff.notes.push(format!("Not read, as it holds secrets: {name}."));
                apart.push(&one.path);
            } else if binary.contains(&one.name()) {
                // Git also calls UTF-16 binary, and whatever .gitattributes tells it to.
                match self.text_of(&one.old).zip(self.text_of(&one.new)) {
                    Some((old, new)) => {
                        diff.text += &self.diff_texts(&name, &old, &new)?;
                        apart.push(&one.path);
                        shown.push(one);
                    }
                    None => diff.notes.push(format!("Not read, as it is not text: {name}.")),
                }
            } else {
                shown.push(one);
            }
        }
        let mut command = self.command(&DIFF);
        command.args([
            &format!("--src-prefix=a/{prefix}"),
            &format!("--dst-prefix=b/{prefix}"),
            from,
            to,
            "--",
            ".",
        ]);
        command.args(apart.iter().map(|path| format!(":(exclude,literal){}", path.display())));
        diff.text += &String::from_utf8_lossy(&output(command, b"")?);
        if secrets.found_in(&diff.text[start..]).is_some() {
            let leak = |one: &Difference| {
                Some((format!("{prefix}{}", one.name()), self.added_secret(one, secrets)?))
            };
            diff.leaks.extend(shown.into_iter().filter_map(leak));
        }
        Ok(())
    }

    fn add_nested(
        &self,
        diff: &mut Diff,
        name: &str,
        one: &Difference,
        secrets: &mut Secrets,
    ) -> Result<()> {
        let ids = |git: &Git| {
            let id = |side: &Object| {
                if side.is_gitlink() { git.resolve(&side.id) } else { git.empty_tree().ok() }
            };
            id(&one.old).zip(id(&one.new))
        };
        diff.text += &format!("Submodule {name} {:.7}..{:.7}\n", one.old.id, one.new.id);
        match self.nested(&one.path).and_then(|git| Some((ids(&git)?, git))) {
            Some(((from, to), git)) => {
                git.add_to(diff, &format!("{name}/"), (&from, &to), &[], secrets)?
            }
            None => diff.notes.push(format!(
                "Not read, as its commits are not on this machine: the submodule {name}."
            )),
        }
        Ok(())
    }

    /// The edits to a text, as a part of a diff. They are empty where there are none.
    pub fn diff_texts(&self, name: &str, before: &str, after: &str) -> Result<String> {
        let mut command = self.command(&DIFF);
        command.args(["--text", &self.store(before.as_bytes())?, &self.store(after.as_bytes())?]);
        let printed = String::from_utf8_lossy(&output(command, b"")?).into_owned();
        Ok(printed.find("\n@@").map_or_else(String::new, |hunks| {
            format!("diff --git a/{name} b/{name}\n--- a/{name}\n+++ b/{name}{}", &printed[hunks..])
        }))
    }

    /// `None` for a true binary, such as an image.
    fn text_of(&self, object: &Object) -> Option<String> {
        if !object.is_file() {
            return Some(String::new());
        }
        let whole = text::decode(&self.blob(&object.id).ok()?)?;
        // UTF-16 without a byte order mark is text with a NUL beside each letter.
        let words = whole.replace('\0', "");
        let controls = words.chars().filter(|c| c.is_control() && !c.is_whitespace()).count();
        (words.len() * 3 >= whole.len() && controls * 50 <= words.len()).then_some(words)
    }

    fn added_secret(&self, one: &Difference, secrets: &Secrets) -> Option<String> {
        let (old, new) = (self.text_of(&one.old).unwrap_or_default(), self.text_of(&one.new)?);
        let known: HashSet<_> = old.lines().collect();
        secrets.found_in(
            &new.lines().filter(|line| !known.contains(line)).collect::<Vec<_>>().join("\n"),
        )
    }

    /// What has changed in a story's own file, apart from its status, its ticks and our records.
    pub fn story_edits(&self, file: &Path, before: &str, after: &str) -> Result<String> {
        let essence = |story: &str| {
            crate::epic::story::own_words(story).replace("[x]", "[ ]").replace("[X]", "[ ]")
        };
        self.diff_texts(&self.inside(file).to_string_lossy(), &essence(before), &essence(after))
    }
}
