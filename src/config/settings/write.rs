//! Changing one top-level setting in a file's text, and nothing else: no comment, order or line end.

use crate::yaml::{self, Node};

/// `source` with `name` set to `value`, or removed. `None` where the file is laid out in a way
/// that this edit would harm.
pub fn with_setting(source: &str, name: &str, value: Option<&str>) -> Option<String> {
    let end = crate::text::line_end(source);
    let mut new = value.map(|value| format!("{name}: {}", yaml::scalar(value)));
    let mut edited = String::new();
    let mut in_old_value = false;
    for line in source.split_inclusive('\n') {
        let indented = line.starts_with([' ', '\t']);
        if in_old_value && indented && !line.trim_start().starts_with('#') {
            continue;
        }
        let key = line.split_once(':').map(|(key, _)| yaml::key(key));
        in_old_value = !indented && key == Some(yaml::key(name));
        if !in_old_value {
            edited.push_str(line);
        } else if let Some(new) = new.take() {
            let comment = line.find(" #").map_or("", |at| line[at..].trim_end());
            edited.push_str(&format!("{new}{comment}{end}"));
        }
    }
    if let Some(new) = new {
        if !edited.is_empty() && !edited.ends_with('\n') {
            edited.push_str(end);
        }
        edited.push_str(&format!("{new}{end}"));
    }

    let (before, after) = (yaml::parse(source).ok()?, yaml::parse(&edited).ok()?);
    let others = |node: &Node| match node {
        Node::Table(entries) => {
            (entries.iter()).filter(|(key, _)| yaml::key(key) != yaml::key(name)).cloned().collect()
        }
        _ => Vec::new(),
    };
    let wanted = value.map(|value| Node::Text(value.to_owned()));
    (others(&before) == others(&after) && after.get(name) == wanted.as_ref()).then_some(edited)
}
