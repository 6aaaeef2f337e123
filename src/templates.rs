//! The templates under `assets/`, built into the binary: prompts and pages.

use std::sync::LazyLock;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, Value};
use rust_embed::Embed;
use serde::Serialize;

use crate::error::{Context, Result};

#[derive(Embed)]
#[folder = "assets/"]
struct Assets;

static ENVIRONMENT: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    if let Ok(syntax) = SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build() {
        environment.set_syntax(syntax);
    }
    environment.set_loader(|name| Ok(source(name)));
    environment.add_filter("quoted", quoted);
    environment.add_filter("inline", inline);
    environment.add_filter("line", crate::text::one_line);
    environment
});

/// The text of `assets/{name}`.
pub fn source(name: &str) -> Option<String> {
    Assets::get(name).map(|file| String::from_utf8_lossy(&file.data).into_owned())
}

/// Renders `assets/{name}`. Values are escaped where the name ends in `.html`.
pub fn render(name: &str, values: impl Serialize) -> Result<String> {
    ENVIRONMENT
        .get_template(name)
        .and_then(|template| template.render(Value::from(Serde(values))))
        .context(format_args!("Cannot fill in the template {name}"))
}

/// Renders a template of the user's. The error says what is wrong, and on which line.
pub fn render_text(source: &str, values: impl Serialize) -> Result<String, String> {
    ENVIRONMENT
        .render_named_str("line", source, Value::from(Serde(values)))
        .map_err(|cause| cause.to_string().replace("(in line:", "(on line "))
}

/// Marks every line as a quotation, so that no line of it can pose as a part of the prompt.
fn quoted(text: &str) -> String {
    crate::text::chunks::quoted_lines(text.trim())
        .map(|line| format!("> {line}"))
        .collect::<Vec<_>>()
        .join("\n")
}

/// Puts a text on one line in quotation marks, so that it can neither start a line nor close them.
fn inline(text: &str) -> String {
    format!("\"{}\"", crate::text::one_line(text).replace('"', "'"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_kind_of_line_end_starts_a_quoted_line() {
        assert_eq!(super::quoted("a\r\nb\r## c\u{2028}d\n"), "> a\n> b\n> ## c\n> d");
    }
}
