//! What is ordinary typing but not YAML, rewritten as YAML: a code fence copied along, tabs as
//! indentation, no space after a key, and a value with a colon in it (`role: Lead: Nights`).

/// Lines keep their numbers, so that a fault that remains is reported where it is.
pub fn mend(source: &str) -> String {
    let lines: Vec<(usize, &str)> = source.lines().map(indented).collect();
    let mut mended: String = String::with_capacity(source.len());
    let mut at: usize = 0;
    while let Some(&(depth, content)) = lines.get(at) {
        at += 1;
        mended.push_str(&" ".repeat(depth));
        let Some((name, value)) = pair(content) else {
            mended.push_str(&format!("{content}\n"));
            continue;
        };
        let bare: &str = value.split(" #").next().unwrap_or_default().trim();
        let block: bool = bare.starts_with(['|', '>']);
        // The lines that go on with the value. A field that is merely indented too far does not.
        let below: Vec<&(usize, &str)> = (lines[at..].iter())
            .take_while(|(deeper, line)| match block {
                true => *deeper > depth || line.is_empty(),
                false => {
                    *deeper > depth && !bare.is_empty() && !is_field(line) && !line.starts_with('#')
                }
            })
            .collect();
        at += below.len();
        let whole: String = below
            .iter()
            .fold(bare.to_owned(), |whole, (_, line)| whole + " " + line);
        if needs_quotes(whole.trim_end()) {
            mended.push_str(&format!(
                "{name}: '{}'",
                whole.trim_end().replace('\'', "''")
            ));
            mended.push_str(&"\n".repeat(below.len() + 1));
        } else {
            mended.push_str(&format!("{name}: {value}\n"));
            mended.extend(
                below
                    .iter()
                    .map(|(deeper, line)| format!("{}{line}\n", " ".repeat(*deeper))),
            );
        }
    }
    mended
}

/// A line's depth, and the rest of it.
fn indented(line: &str) -> (usize, &str) {
    if line.starts_with("```") {
        return (0, "");
    }
    let content: &str = line.trim_start();
    (
        line[..line.len() - content.len()].replace('\t', "  ").len(),
        content,
    )
}

/// Whether the line starts with one word and a colon.
fn is_field(line: &str) -> bool {
    line.split_once([':', '：']).is_some_and(|(name, value)| {
        name.starts_with(char::is_alphabetic)
            && name
                .chars()
                .all(|c| c.is_alphanumeric() || c == '_' || c == '-')
            && !value.starts_with('/')
    })
}

/// The key and the value on a line that has both.
fn pair(line: &str) -> Option<(&str, &str)> {
    if is_field(line) {
        return line.split_once([':', '：']);
    }
    line.split_once(": ")
        .filter(|_| !line.starts_with(['#', '"', '\'']))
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
