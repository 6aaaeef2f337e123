//! What is ordinary typing but not YAML, rewritten as YAML: a code fence copied along, tabs as
//! indentation, no space after a key, and a value with a colon in it (`role: Lead: Nights`).

/// A private-use character that stands for a `#` of free text while YAML is parsed.
pub const SHIELDED_HASH: char = '\u{f8f0}';
/// The fields that hold sentences, by their [`key`](super::key).
const FREE_TEXT: [&str; 10] = [
    "name",
    "role",
    "expertise",
    "personality",
    "perspective",
    "blindspot",
    "scene",
    "description",
    "title",
    "ask",
];

/// In a free-text field, a `#` starts a comment only when a space follows it. This hides every
/// other one from the parser, so that `Station #4 is too hot` keeps its words.
pub fn shield_hashes(source: &str) -> String {
    let mut shielded = String::with_capacity(source.len());
    // The depth of the free-text field whose value may go on below.
    let mut field = None;
    for line in source.split_inclusive('\n') {
        let (depth, content) = indented(line, 2);
        let (lead, item) = content.split_at(if content.starts_with("- ") { 2 } else { 0 });
        let goes_on =
            field.is_some_and(|above| depth > above || (depth == above && !lead.is_empty()));
        let value =
            match pair(item).filter(|(name, _)| FREE_TEXT.contains(&super::key(name).as_str())) {
                Some((_, value)) if !goes_on && !item.starts_with('#') => {
                    field = Some(depth + lead.len());
                    value
                }
                // A line that is commented out stays so, unless it starts with a number such as `#4`.
                _ if content.is_empty()
                    || content
                        .strip_prefix('#')
                        .is_some_and(|rest| !rest.starts_with(char::is_numeric)) =>
                {
                    ""
                }
                _ if goes_on => item,
                _ => {
                    field = None;
                    ""
                }
            };
        shielded.push_str(&line[..line.len() - value.len()]);
        let words = value.trim_start();
        // After a closing quotation mark or bracket, or the sign of a block, a `#` is a comment.
        let end = match words.chars().next() {
            Some('|' | '>') => 0,
            Some(open @ ('"' | '\'' | '[')) => {
                let close = value.rfind(if open == '[' { ']' } else { open }).unwrap_or(0);
                if value[close..].split('#').next().is_some_and(|rest| rest.trim().len() > 1) {
                    value.len()
                } else {
                    close
                }
            }
            _ => value.len(),
        };
        for (at, c) in value.char_indices() {
            let is_text = c == '#'
                && at < end
                && value[at + 1..].starts_with(|next: char| !next.is_whitespace());
            shielded.push(if is_text { SHIELDED_HASH } else { c });
        }
    }
    shielded
}

/// Lines keep their numbers, so that a fault that remains is reported where it is.
pub fn repair(source: &str, tab_width: usize) -> String {
    let lines: Vec<_> = source.lines().map(|line| indented(line, tab_width)).collect();
    let mut mended = String::with_capacity(source.len());
    let mut at = 0;
    while let Some(&(depth, content)) = lines.get(at) {
        at += 1;
        mended.push_str(&" ".repeat(depth));
        let Some((name, value)) = pair(content) else {
            mended.push_str(&format!("{content}\n"));
            continue;
        };
        let bare = value.split(" #").next().unwrap_or_default().trim();
        let block = bare.starts_with(['|', '>']);
        // The lines that go on with the value. A field that is merely indented too far does not.
        let below: Vec<_> = (lines[at..].iter())
            .take_while(|(deeper, line)| {
                if block {
                    *deeper > depth || line.is_empty()
                } else {
                    *deeper > depth && !bare.is_empty() && !is_field(line) && !line.starts_with('#')
                }
            })
            .collect();
        at += below.len();
        let whole = below.iter().fold(bare.to_owned(), |whole, (_, line)| whole + " " + line);
        if needs_quotes(whole.trim_end()) {
            mended.push_str(&format!("{name}: '{}'", whole.trim_end().replace('\'', "''")));
            mended.push_str(&"\n".repeat(below.len() + 1));
        } else {
            mended.push_str(&format!("{name}: {value}\n"));
            mended.extend(
                below.iter().map(|(deeper, line)| format!("{}{line}\n", " ".repeat(*deeper))),
            );
        }
    }
    mended
}

/// A line's depth, and the rest of it.
fn indented(line: &str, tab_width: usize) -> (usize, &str) {
    if line.starts_with("```") {
        return (0, "");
    }
    let content = line.trim_start();
    (line[..line.len() - content.len()].replace('\t', &" ".repeat(tab_width)).len(), content)
}

/// Whether the line starts with one word and a colon.
fn is_field(line: &str) -> bool {
    line.split_once([':', '：']).is_some_and(|(name, value)| {
        name.starts_with(char::is_alphabetic)
            && name.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-')
            && !value.starts_with('/')
    })
}

/// The key and the value on a line that has both.
fn pair(line: &str) -> Option<(&str, &str)> {
    if is_field(line) {
        return line.split_once([':', '：']);
    }
    // A table between braces is no key with a value.
    if line.trim_start_matches("- ").starts_with('{') || line.starts_with(['#', '"', '\'']) {
        None
    } else {
        line.split_once(": ")
    }
}

fn needs_quotes(value: &str) -> bool {
    match value.chars().next() {
        // BMAD's placeholder: `{project-root}/docs`.
        Some('{') => value.contains("}/") && !value.contains(':'),
        // `[Acting] Head Chef` only starts with a bracket, and `"Doc" Lee` with a quotation.
        Some('[') => value.contains("] ") && value.ends_with(char::is_alphanumeric),
        Some(quote @ ('"' | '\'')) => value.matches(quote).count() == 2 && !value.ends_with(quote),
        None | Some('|' | '>' | '&' | '!' | '#') => false,
        Some('@' | '`' | '%') => true,
        Some('*') => value.contains(' '),
        Some(_) => value.contains(": ") || value.ends_with(':'),
    }
}
