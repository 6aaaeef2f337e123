//! A Markdown file's two parts: the YAML between the `---` lines, and the body.

use gray_matter::engine::Engine;
use gray_matter::{Matter, ParsedEntity, Pod};

use crate::text;
use crate::yaml::{self, Node};

pub struct Parts {
    /// `None` where the file has no frontmatter, or never closes it.
    pub matter: Option<String>,
    pub body: String,
    /// Blank space that puts the frontmatter where it stood in the file.
    margin: String,
}

/// Leaves the YAML unread, so that its size can be weighed first and [`yaml`] can bound its cost.
struct Unread;

impl Engine for Unread {
    fn parse(_: &str) -> gray_matter::Result<Pod> {
        Ok(Pod::Null)
    }
}

pub fn split(source: &str) -> Parts {
    let source = unfenced(text::clean(source));
    let start = source.trim_start();
    let parsed: Option<ParsedEntity> = Matter::<Unread>::new().parse(start).ok();
    match parsed.filter(|parsed| !parsed.matter.is_empty()) {
        Some(parsed) => {
            let first = parsed.matter.lines().next().unwrap_or_default();
            let above = source.split_once(first).map_or("", |(above, _)| above);
            Parts {
                margin: above.replace('-', ""),
                matter: Some(parsed.matter),
                body: parsed.content,
            }
        }
        None => Parts { matter: None, body: start.to_owned(), margin: String::new() },
    }
}

/// A persona copied from a chat often comes inside its code fence.
fn unfenced(source: String) -> String {
    match source.trim().split_once('\n') {
        Some((fence, inner)) if fence.starts_with("```") && inner.starts_with("---") => {
            format!("\n{}", inner.trim_end_matches('`'))
        }
        _ => source,
    }
}

impl Parts {
    /// The frontmatter's fields. The error counts lines as the file does.
    pub fn fields(&self) -> Result<Node, String> {
        let Some(matter) = &self.matter else {
            return Err(if self.body.starts_with("---") {
                "The fields must stand between two `---` lines; the second is missing, or nothing is between them."
            } else {
                "The file must start with a `---` line, then `name:` and `role:`, then another `---` line."
            }
            .to_owned());
        };
        match yaml::parse(&format!("{}{matter}\n", self.margin))? {
            fields @ (Node::Table(_) | Node::Empty) => Ok(fields),
            _ => Err("Write each field as `name: value`, on a line of its own.".to_owned()),
        }
    }
}
