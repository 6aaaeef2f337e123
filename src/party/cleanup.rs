//! What of a reply is the speaker's own. Words are only ever left out, never changed, and the
//! journal keeps them all.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::{GAIA, Turn, words};
use crate::roster::Guest;
use crate::transcript::{FACILITATOR, MODERATOR_SUMMARY};
use crate::{templates, text};

/// Fewer runs of three words than this can match by chance: "I agree with that plan."
const SHORTEST_COPY: usize = 12;
const COPIED_SHARE: f64 = 0.85;
const SHORTEST_ECHO: usize = 5;
const MOST_CHARS: usize = 3_000;
const MOST_PARAGRAPHS: usize = 6;
const LONGEST_TITLE: usize = 80;

/// The reply up to where it starts to speak another's part, and whose part that is.
pub fn own_part<'a>(reply: &'a str, others: &[&Guest]) -> (&'a str, Option<String>) {
    let mut at = 0;
    let mut fenced = false;
    for line in reply.split_inclusive('\n') {
        fenced ^= line.trim_start().starts_with("```");
        // A list or a quotation that names people reports them, and does not play them.
        let reported =
            fenced || line.trim_start().starts_with(['-', '>', '|', '@']) || line.starts_with("* ");
        if let Some((label, said)) = text::reply::labelled(line)
            && !reported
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
    let host = [GAIA, FACILITATOR, "Moderator", MODERATOR_SUMMARY]
        .into_iter()
        .find(|name| text::fold(name) == bare);
    guest.map(|guest| guest.label.clone()).or(host.map(str::to_owned))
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

/// Whether a turn is more than twice the two or three short paragraphs that were asked for.
pub fn is_far_too_long(reply: &str) -> bool {
    let is_prose = |block: &&str| block.trim_start().starts_with(char::is_alphabetic);
    reply.chars().nth(MOST_CHARS).is_some()
        || reply.split("\n\n").filter(is_prose).count() > MOST_PARAGRAPHS
}

/// A reply without the quotation marks that some models put around all of it.
pub fn unquoted(reply: &str) -> &str {
    reply
        .strip_prefix('"')
        .map(|rest| rest.strip_suffix('"').unwrap_or(rest))
        .filter(|inside| !inside.contains('"'))
        .unwrap_or(reply)
}

/// Whether a sentence of the reply is one of the instructions that its speaker was given.
pub fn is_echo(reply: &str) -> bool {
    static INSTRUCTIONS: LazyLock<HashSet<u64>> = LazyLock::new(|| {
        let names = ["rules", "identity", "turn", "small/rules", "small/turn"];
        names
            .iter()
            .filter_map(|name| templates::source(&format!("prompts/{name}.md")))
            .flat_map(|source| words::trigrams(&source))
            .collect()
    });
    text::sentences(reply).any(|sentence| {
        let runs = words::trigrams(sentence);
        let echoed = runs.iter().filter(|run| INSTRUCTIONS.contains(run)).count();
        echoed >= SHORTEST_ECHO && echoed * 3 >= runs.len() * 2
    })
}

/// The other guest whose name or role a reply claims, as in "As the bookkeeper, I" or "I am Ben".
/// A reply that starts by addressing its own speaker is someone else's too.
pub fn role_taken(reply: &str, speaker: &Guest, others: &[&Guest]) -> Option<String> {
    let said = text::fold(reply).replace('’', "'");
    if said.starts_with(&format!("{}, i", text::fold(&speaker.name))) {
        return Some("another guest".to_owned());
    }
    let is_comparison = |before: &str| {
        before.ends_with(char::is_alphabetic)
            || ["same ", "well ", "much "].iter().any(|word| before.ends_with(word))
    };
    let claims = |name: &str| {
        if !said.contains(name) {
            return false;
        }
        let forms = [
            format!("as {name}, i "),
            format!("i am {name},"),
            format!("i am {name}."),
            format!("i'm {name},"),
            format!("i'm {name}."),
        ];
        forms.iter().any(|form| said.match_indices(form).any(|(at, _)| !is_comparison(&said[..at])))
    };
    let is_claimed = |other: &&&Guest| {
        let (name, title) = (text::fold(&other.name), text::fold(&other.title));
        let has_own_title = !title.is_empty() && !text::fold(&speaker.title).contains(&title);
        (name != text::fold(&speaker.name) && claims(&name))
            || (has_own_title
                && ["the", "a", "an", "your"]
                    .iter()
                    .any(|article| claims(&format!("{article} {title}"))))
    };
    others.iter().find(is_claimed).map(|other| other.label.clone())
}

/// The earlier turn of which this reply is a copy, almost word for word.
pub fn original<'a>(reply: &str, mut earlier: impl Iterator<Item = &'a Turn>) -> Option<&'a Turn> {
    let runs = words::trigrams(reply);
    if runs.len() < SHORTEST_COPY {
        return None;
    }
    earlier.find(|turn| {
        let theirs = turn.trigrams();
        let shared = runs.iter().filter(|run| theirs.binary_search(run).is_ok());
        shared.count() as f64 >= COPIED_SHARE * runs.len() as f64
    })
}
