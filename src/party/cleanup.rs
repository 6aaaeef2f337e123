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
    let host = [GAIA, FACILITATOR, "Moderator", "Moderator summary"]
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
