//! What of a reply is the speaker's own. Words are only ever left out, never changed, and the
//! journal keeps them all.

use pulldown_cmark::{Event, Options, Parser, Tag};

use super::{GAIA, Turn, words};
use crate::roster::Guest;
use crate::text;
use crate::transcript::FACILITATOR;

/// Fewer runs of three words than this can match by chance: "I agree with that plan."
const SHORTEST_COPY: usize = 12;
const COPIED_SHARE: f64 = 0.85;
const LONGEST_TITLE: usize = 80;
const THINKING: [&str; 3] = ["think", "thinking", "reasoning"];
const END_MARKS: [&str; 6] = [
    "<|im_end|>",
    "<|im_start|>",
    "<|eot_id|>",
    "<|endoftext|>",
    "<|end|>",
    "<end_of_turn>",
];

/// A reply without the model's thinking, its chat marks, or a label or preamble at its head.
pub fn unwrapped<'a>(reply: &'a str, names: &[&str]) -> &'a str {
    let mut rest = reply.trim();
    for tag in THINKING {
        let (open, close) = (format!("<{tag}>"), format!("</{tag}>"));
        rest = match rest.split_once(&close) {
            // Some servers drop the opening tag; a closing one in mid-sentence is only talk of tags.
            Some((thought, said))
                if rest.starts_with(&open)
                    || (thought.ends_with('\n')
                        && !thought.contains(&open)
                        && !is_in_code(thought)) =>
            {
                said.trim_start()
            }
            None if rest.starts_with(&open) => "",
            _ => rest,
        };
    }
    rest = rest.strip_prefix("<|im_start|>assistant").unwrap_or(rest);
    for mark in END_MARKS {
        let ends_turn = |at: &usize| {
            let (said, after) = (&rest[..*at], &rest[at + mark.len()..]);
            let line = after.lines().next().unwrap_or_default().trim();
            let is_mentioned = (said.is_empty() || said.ends_with([' ', '"', '\'', '“', '(']))
                && !line.is_empty()
                && !line.starts_with("<|");
            !is_mentioned && !said.ends_with('`') && !is_in_code(said)
        };
        rest = &rest[..rest
            .match_indices(mark)
            .map(|(at, _)| at)
            .find(ends_turn)
            .unwrap_or(rest.len())];
    }
    rest = rest.trim();
    if let Some((first, after)) = rest.split_once('\n')
        && is_preamble(first)
    {
        rest = after.trim_start();
    }
    if let Some(inside) = rest
        .strip_prefix("```markdown\n")
        .and_then(|rest| rest.strip_suffix("```"))
    {
        rest = inside.trim();
    }
    match labelled(rest) {
        Some((label, said))
            if label == "assistant" || names.iter().any(|name| text::fold(name) == label) =>
        {
            said.trim_start()
        }
        _ => rest,
    }
}

/// Whether what follows these words is inside a code block.
fn is_in_code(before: &str) -> bool {
    before
        .lines()
        .filter(|line| line.trim_start().starts_with("```"))
        .count()
        % 2
        == 1
}

/// Whether a line only announces the reply: "Sure, here is my response as Mary:".
fn is_preamble(line: &str) -> bool {
    let line = text::fold(line)
        .replace('’', "'")
        .replace("here's", "here is");
    let Some((before, after)) = line
        .strip_suffix(':')
        .and_then(|line| line.split_once("here is "))
    else {
        return false;
    };
    let announces = |noun: &str| {
        after.split_once(noun).is_some_and(|(whose, rest)| {
            let how = rest.trim_start_matches([',', ' ']);
            let is_owned = ["my ", "a ", "the "]
                .iter()
                .any(|word| whose.starts_with(word))
                || whose.ends_with("'s ");
            is_owned
                && whose.split(' ').count() <= 3
                && (how.is_empty()
                    || ["as ", "in character"]
                        .iter()
                        .any(|word| how.starts_with(word)))
        })
    };
    before.len() < 20 && (announces("response") || announces("reply"))
}

/// The folded name at the head of `**Name:** words`, `Name (title): words` and the like, and the words.
fn labelled(line: &str) -> Option<(String, &str)> {
    let (head, said) = line.split_once([':', '：'])?;
    if head.len() > 120 || head.contains('\n') {
        return None;
    }
    let bold = head.matches("**").count() == 1;
    let said = if bold { said.strip_prefix("**")? } else { said };
    let head = head.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '[');
    Some((text::fold(&head.replace("**", "")), said))
}

/// The reply up to where it starts to speak another's part, and whose part that is.
pub fn own_part<'a>(reply: &'a str, others: &[&Guest]) -> (&'a str, Option<String>) {
    let mut at = 0;
    let mut fenced = false;
    for line in reply.split_inclusive('\n') {
        fenced ^= line.trim_start().starts_with("```");
        // A list or a quotation that names people reports them, and does not play them.
        let reported =
            fenced || line.trim_start().starts_with(['-', '>', '|', '@']) || line.starts_with("* ");
        if let Some((label, said)) = labelled(line).filter(|_| !reported)
            && let Some(other) = whose(&label, others)
            && !addresses(said)
        {
            return (reply[..at].trim_end(), Some(other));
        }
        at += line.len();
    }
    (reply, None)
}

fn whose(label: &str, others: &[&Guest]) -> Option<String> {
    let bare = label.split(" (").next().unwrap_or(label);
    let guest = others
        .iter()
        .find(|guest| text::fold(&guest.label) == label || text::fold(&guest.name) == bare);
    let host = [GAIA, FACILITATOR, "Moderator", "Moderator summary"]
        .into_iter()
        .find(|name| text::fold(name) == bare);
    guest
        .map(|guest| guest.label.clone())
        .or(host.map(str::to_owned))
}

/// "Amelia: Your test would miss this" and "Amelia: fair point" speak to Amelia, not for her.
fn addresses(said: &str) -> bool {
    said.trim_start().starts_with(char::is_lowercase)
        || (text::fold(said).split(' ').take(4)).any(|word| word.starts_with("you"))
}

/// Whether this is one short line that is a heading, or all emphasis: `**Costs**`, `*sighs*`.
pub fn is_title(text: &str) -> bool {
    let line = text.trim();
    let inner = line.trim_end_matches(':').trim_matches(['*', '_']);
    let emphasised = line.starts_with(['*', '_'])
        && line.trim_end_matches(':').ends_with(['*', '_'])
        && !inner.contains('*')
        && !inner.starts_with(' ')
        && !inner.ends_with(['.', '!', '?', '。']);
    let heading = line.starts_with('#') && line.trim_start_matches('#').starts_with(' ');
    (heading || emphasised) && !line.contains('\n') && line.chars().count() <= LONGEST_TITLE
}

/// The first `most` paragraphs. A list, a table or code belongs to the paragraph before it, and
/// a title to the one after.
pub fn paragraphs(reply: &str, most: usize) -> &str {
    let mut depth = 0;
    let mut seen = 0;
    let mut heading = None;
    for (event, range) in Parser::new_ext(reply, Options::ENABLE_TABLES).into_offset_iter() {
        match event {
            Event::Start(tag) => {
                match tag {
                    _ if depth > 0 => {}
                    Tag::Heading { .. } => heading = heading.or(Some(range.start)),
                    Tag::Paragraph if is_title(&reply[range.clone()]) => {
                        heading = heading.or(Some(range.start))
                    }
                    Tag::Paragraph if seen == most => {
                        return reply[..heading.unwrap_or(range.start)].trim_end();
                    }
                    Tag::Paragraph => (seen, heading) = (seen + 1, None),
                    _ => heading = None,
                }
                depth += 1;
            }
            Event::End(_) => depth -= 1,
            _ => {}
        }
    }
    reply
}

/// The earlier turn of which this reply is a copy, almost word for word.
pub fn original<'a>(reply: &str, mut earlier: impl Iterator<Item = &'a Turn>) -> Option<&'a Turn> {
    let runs = words::trigrams(reply);
    if runs.len() < SHORTEST_COPY {
        return None;
    }
    earlier.find(|turn| {
        let theirs = words::trigrams(&turn.text);
        let shared = runs.iter().filter(|run| theirs.binary_search(run).is_ok());
        shared.count() as f64 >= COPIED_SHARE * runs.len() as f64
    })
}
