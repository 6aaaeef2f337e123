//! What of a model's reply is the reply, as opposed to its thoughts, chat marks and preamble.

use super::fold;

/// How thoughts open and close. The last three are Gemma's channel, and gpt-oss's with and without
/// the start of its message.
const THOUGHT_TAGS: [(&str, &str); 7] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<reasoning>", "</reasoning>"),
    ("<|channel>", "<channel|>"),
    ("<|channel|>", FINAL_CHANNEL),
    ("<|start|>assistant", FINAL_CHANNEL),
];
const FINAL_CHANNEL: &str = "<|channel|>final<|message|>";
/// What is left of gpt-oss's channels where a server drops the special tokens.
const BARE_CHANNELS: (&str, &str) = ("analysis", "assistantfinal");

const END_MARKS: [&str; 7] = [
    "<|return|>",
    "<|im_end|>",
    "<|im_start|>",
    "<|eot_id|>",
    "<|endoftext|>",
    "<|end|>",
    "<end_of_turn>",
];

/// What follows the thoughts at the head of a reply. It is `None` while they have not ended, and
/// while the reply is so short that they may be about to begin.
pub fn after_thoughts(reply: &str) -> Option<&str> {
    let reply = reply.trim_start();
    for (open, close) in THOUGHT_TAGS {
        if reply.starts_with(open) || open.starts_with(reply) {
            return Some(reply.split_once(close)?.1);
        }
    }
    let (open, close) = BARE_CHANNELS;
    match reply.strip_prefix(open) {
        // The thought runs on from the channel's name, as no word of a sentence does.
        Some(rest) if !rest.starts_with([' ', ',', ':', '.', '-', '_', '/']) => {
            Some(rest.split_once(close)?.1)
        }
        None if open.starts_with(reply) => None,
        _ => Some(reply),
    }
}

/// What follows the thoughts of a reply that has ended.
pub fn without_thoughts(reply: &str) -> &str {
    if BARE_CHANNELS.0.starts_with(reply.trim()) {
        reply
    } else {
        after_thoughts(reply).unwrap_or_default()
    }
}

/// A reply without the model's thinking, its chat marks, or a label or preamble at its head.
pub fn unwrapped<'a>(reply: &'a str, names: &[&str]) -> &'a str {
    let mut rest = without_thoughts(reply).trim();
    for (open, close) in THOUGHT_TAGS {
        // Some servers drop the opening tag. A closing one in mid-sentence is only talk of tags.
        if let Some((thought, said)) = rest.split_once(close)
            && thought.ends_with('\n')
            && !thought.contains(open)
            && !is_in_code(thought)
        {
            rest = said.trim_start();
        }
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
        rest = &rest
            [..rest.match_indices(mark).map(|(at, _)| at).find(ends_turn).unwrap_or(rest.len())];
    }
    rest = rest.trim();
    if let Some((first, after)) = rest.split_once('\n')
        && is_preamble(first)
    {
        rest = after.trim_start();
    }
    if let Some(inside) =
        rest.strip_prefix("```markdown\n").and_then(|rest| rest.strip_suffix("```"))
    {
        rest = inside.trim();
    }
    match labelled(rest) {
        Some((label, said))
            if label == "assistant" || names.iter().any(|name| fold(name) == label) =>
        {
            said.trim_start()
        }
        _ => rest,
    }
}

/// Whether what follows these words is inside a code block.
fn is_in_code(before: &str) -> bool {
    before.lines().filter(|line| line.trim_start().starts_with("```")).count() % 2 == 1
}

/// Whether a line only announces the reply: "Sure, here is my response as Mary:".
fn is_preamble(line: &str) -> bool {
    let line = fold(line).replace('’', "'").replace("here's", "here is");
    let Some((before, after)) = line.strip_suffix(':').and_then(|line| line.split_once("here is "))
    else {
        return false;
    };
    let announces = |noun: &str| {
        after.split_once(noun).is_some_and(|(whose, rest)| {
            let how = rest.trim_start_matches([',', ' ']);
            let is_owned = ["my ", "a ", "the "].iter().any(|word| whose.starts_with(word))
                || whose.ends_with("'s ");
            is_owned
                && whose.split(' ').count() <= 3
                && (how.is_empty()
                    || ["as ", "in character"].iter().any(|word| how.starts_with(word)))
        })
    };
    before.len() < 20 && (announces("response") || announces("reply"))
}

/// The folded name at the head of `**Name:** words`, `Name (title): words` and the like, and the words.
pub fn labelled(line: &str) -> Option<(String, &str)> {
    let (head, said) = line.split_once([':', '：'])?;
    if head.len() > 120 || head.contains('\n') {
        return None;
    }
    let bold = head.matches("**").count() == 1;
    let said = if bold { said.strip_prefix("**")? } else { said };
    let head = head.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '[');
    Some((fold(&head.replace("**", "")), said))
}
