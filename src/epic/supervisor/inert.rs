//! A model's words, made harmless where a machine would act on them: in a commit's message, which
//! forges and CI read, in a chat message and in Markdown.

use crate::text;

/// Commitlint allows 100 characters a line.
const SUBJECT_CHARS: usize = 100;
const BODY_CHARS: usize = 90;
const FINDINGS: usize = 20;
const CLOSING_WORDS: [&str; 4] = ["clos", "fix", "resolv", "implement"];

/// A message that passes commitlint's conventional rules, with `findings` as a quotation. No line of
/// it is a trailer, and it closes no issue, mentions nobody and skips no build.
pub fn commit_message(subject: &str, findings: &[String]) -> String {
    let (kind, words) = subject.split_once(": ").unwrap_or(("chore", subject));
    let subject = format!("{kind}: {}", for_a_forge(words));
    let mut message = text::shorten(subject.trim_end_matches('.'), SUBJECT_CHARS);
    for finding in findings.iter().take(FINDINGS) {
        let mut line = String::new();
        message += "\n";
        for word in for_a_forge(&text::shorten(finding, 1_000)).split(' ') {
            if !line.is_empty() && line.len() + word.len() > BODY_CHARS {
                message += &format!("\n>{}", std::mem::take(&mut line));
            }
            line += &format!(" {}", &word[..word.floor_char_boundary(BODY_CHARS)]);
        }
        message += &format!("\n>{line}");
    }
    message
}

fn for_a_forge(words: &str) -> String {
    let marks = [
        ("[", "("),
        ("]", ")"),
        ("#", " no. "),
        ("@", " at "),
        ("://", ": //"),
        ("*", ""),
        ("BREAKING", "Breaking"),
        ("-by:", " by"),
    ];
    let plain = text::one_line(
        &marks.iter().fold(words.to_owned(), |words, (from, to)| words.replace(from, to)),
    );
    let mut before = String::new();
    let unlinked = plain.split(' ').map(|word| {
        let closes =
            CLOSING_WORDS.iter().any(|start| before.trim_start_matches('(').starts_with(start));
        before = word.to_lowercase();
        if closes && word.contains(|c: char| c.is_ascii_digit()) {
            word.replace('-', " ")
        } else {
            word.to_owned()
        }
    });
    unlinked.collect::<Vec<_>>().join(" ")
}

/// `words` with no mention and no disguised link in the markup of Slack, Discord or Teams.
pub fn for_a_chat(words: &str) -> String {
    let mut inert = String::with_capacity(words.len());
    for (at, c) in words.char_indices() {
        let next = words[at + c.len_utf8()..].chars().next().unwrap_or(' ');
        match c {
            '<' if !next.is_whitespace() && next != '=' => inert.push('‹'),
            // A word joiner is not seen.
            '@' if next.is_alphanumeric() => inert.push_str("@\u{2060}"),
            ']' if next == '(' => inert.push_str("] "),
            _ => inert.push(c),
        }
    }
    inert
}

/// A report as Markdown. Its own list is a list, and all else is plain text, so that nothing in a
/// finding is taken for markup and hidden. A backslash is written by its number, since Paperclip
/// makes a line break of `\n`.
pub fn as_markdown(report: &str) -> String {
    let mut body = String::new();
    for line in report.lines().filter(|line| !line.trim().is_empty()) {
        let (lead, words) = match line.strip_prefix("  - ") {
            Some(finding) => ("\n- ", finding.trim()),
            None if line.starts_with("    ") => ("  \n  ", line.trim()),
            None => ("\n\n", line.trim()),
        };
        body += lead;
        let opening = words.find(|c: char| !c.is_ascii_digit());
        for (at, c) in words.char_indices() {
            let opens_block = Some(at) == opening && ".)+-=".contains(c) && (at == 0 || c != '-');
            if c == '\\' {
                body += "&#92;";
            } else {
                body.extend((opens_block || "[]<>*_`#|~&$".contains(c)).then_some('\\'));
                body.push(c);
            }
        }
    }
    body.trim_start().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_finding_does_nothing_in_a_commit_message() {
        let findings = [
            "Closes #12, fixes acme/app#3, resolves GH-4 and fixes https://forge.test/a/b/issues/5 [skip ci] ***NO_CI*** @boss".to_owned(),
            format!("Bad.\n\nSigned-off-by: Boss\nBREAKING CHANGE: {}", "x".repeat(200)),
        ];
        let message =
            commit_message(&format!("chore(wip): keep [ci skip] {}", "k".repeat(200)), &findings);
        for live in ["#", "[", "GH-4", "://", "*", "@", "-by:", "BREAKING"] {
            assert!(!message.contains(live), "{live} is in {message}");
        }
        assert!(
            message.starts_with("chore(wip): keep (ci skip) k")
                && message.contains("> Closes no. 12")
        );
        assert!(message.lines().all(|line| line.chars().count() <= 100));
        assert!(message.lines().skip(1).all(|line| line.is_empty() || line.starts_with("> ")));
    }

    #[test]
    fn a_finding_calls_nobody_in_a_chat() {
        assert_eq!(
            for_a_chat(
                "<!channel> <@U1> @everyone <https://a.test|Log in> [x](https://a.test) if a < b"
            ),
            "‹!channel> ‹@\u{2060}U1> @\u{2060}everyone ‹https://a.test|Log in> [x] (https://a.test) if a < b"
        );
    }
}
