//! The ledger where the moderator cannot keep one: the guests' own sentences, sorted by the words
//! that mark a proposal or an objection. Those are English. In another language a turn gives its
//! longest sentence, whose kind follows from the round's question.

use super::point;
use crate::party::{Party, Point, PointKind, Turn, figures, words};
use crate::text;

/// A sentence that makes a point has this many words of substance beyond the topic's own.
const FEWEST_WORDS: usize = 4;
/// A sentence with this many words of one of its speaker's convictions is their own knowledge.
const OWN_KNOWLEDGE: usize = 2;
const COURTESIES: [&str; 14] = [
    "you raise",
    "that's a valid",
    "i understand",
    "i appreciate",
    "i agree",
    "i hear",
    "i see",
    "i get",
    "i know you",
    "thank",
    "you're right",
    "you are right",
    "you make",
    "you've",
];
/// What a sentence starts with only to follow on from the one before.
const CONNECTIVES: [&str; 23] = [
    "fact:",
    "specifically,",
    "however,",
    "but ",
    "furthermore,",
    "additionally,",
    "moreover,",
    "also,",
    "firstly,",
    "secondly,",
    "instead,",
    "therefore,",
    "so,",
    "and ",
    "what you're missing is that ",
    "you're missing that ",
    "you are missing that ",
    "you're missing the fact that ",
    "you're missing the point that ",
    "i believe that ",
    "i think that ",
    "i believe ",
    "i think ",
];
/// What a speaker says before the thing that they will do.
const PROMISING: [&str; 6] =
    ["I will ", "I'll ", "I’ll ", "I plan to ", "I intend to ", "I'm going to "];
const PROPOSING: [&str; 22] = [
    "i plan to ",
    "i intend to ",
    "i'm going to ",
    "would be prudent",
    "way forward",
    "one solution",
    "propos",
    "my suggestion",
    "i suggest",
    "i'd suggest",
    "would suggest",
    "recommend",
    "we should ",
    "we could ",
    "let's",
    "what if",
    "how about",
    "i will",
    "i'll",
    "why don't we",
    "one way",
    "perhaps we",
];
const OBJECTING: [&str; 32] = [
    "worr",
    "concern",
    "risk",
    "afraid",
    "fear",
    "can't",
    "cannot",
    "won't",
    "wouldn't",
    "shouldn't",
    "problem",
    "disaster",
    "lose",
    "losing",
    "loss",
    "too ",
    "burn",
    "strain",
    "jeopard",
    "expensive",
    "danger",
    "difficult",
    "could lead",
    "already",
    "hurt",
    "harm",
    "suffer",
    "detriment",
    "stretched",
    "not feasible",
    "not enough",
    "unable",
];
/// A sentence with one of these agrees or reassures, whatever worry it names.
const ASSENTING: [&str; 13] = [
    "can't wait",
    "is right",
    "are right",
    "valid",
    "exactly",
    "agree",
    "your concern",
    "to address",
    "to mitigate",
    "will ensure",
    "will help",
    "risk assess",
    "weigh",
];
/// These mark an objection only in a sentence of the speaker's own knowledge.
const LIMITING: [&str; 9] =
    ["not ", "don't", "doesn't", "isn't", "only ", "no ", "nobody", "stop", "more than"];

/// A turn's sentences, without their courtesies and connectives. Words are left out, never changed.
fn statements<'a>(party: &Party, turn: &'a Turn) -> Vec<&'a str> {
    let without = |sentence: &'a str, start: &str| {
        let (head, rest) = sentence.split_at_checked(start.len())?;
        head.eq_ignore_ascii_case(start).then_some(rest.trim_start())
    };
    let statement = |mut sentence: &'a str| {
        sentence = sentence.trim_matches('"');
        // A small model often writes a name, and then its own words in quotation marks.
        sentence = party
            .guests()
            .find_map(|guest| without(sentence, &format!("{},", guest.name)))
            .map_or(sentence, |rest| rest.trim_start_matches('"'));
        if COURTESIES.iter().any(|courtesy| without(sentence, courtesy).is_some()) {
            sentence = sentence.split_once(" but ")?.1;
        }
        Some(
            CONNECTIVES
                .iter()
                .fold(sentence, |rest, connective| without(rest, connective).unwrap_or(rest)),
        )
    };
    text::sentences(&turn.text).filter_map(statement).collect()
}

/// A turn without its courtesies, which a small model would otherwise take for its point, or copy.
pub fn substance(party: &Party, turn: &Turn) -> String {
    let statements: Vec<_> = statements(party, turn).into_iter().map(text::capitalised).collect();
    if statements.is_empty() { turn.text.clone() } else { statements.join(" ") }
}

/// Whether a sentence is worded as a proposal.
pub fn proposes(sentence: &str) -> bool {
    has(sentence, &PROPOSING) > 0 && has(sentence, &["not forget", "your propos", "this way"]) == 0
}

/// What a sentence promises that its speaker will do, from the verb on.
pub fn promise(sentence: &str) -> Option<&str> {
    let (_, deed) = PROMISING.iter().find_map(|words| sentence.split_once(words))?;
    let deed = ["personally ", "also ", "definitely "]
        .iter()
        .fold(deed, |deed, adverb| deed.trim_start_matches(adverb));
    // After these words comes an attitude, and nothing that could be ticked off.
    [
        "not ",
        "never ",
        "be ",
        "do my ",
        "take ",
        "continue ",
        "keep ",
        "have to ",
        "disagree",
        "argue ",
    ]
    .iter()
    .all(|start| !deed.starts_with(start))
    .then_some(deed)
}

/// How many of these marks start a word of the sentence.
fn has(sentence: &str, marks: &[&str]) -> usize {
    let words = format!(" {}", sentence.to_lowercase().replace('’', "'"));
    marks.iter().filter(|mark| words.contains(&format!(" {mark}"))).count()
}

/// The turn's last proposal, its weightiest objection, and whatever only its speaker knows.
pub fn points(party: &Party, turn: &Turn) -> Vec<Point> {
    let topic = words::stems(party.topic());
    let mut said = statements(party, turn);
    said.retain(|sentence| words::stems(sentence).difference(&topic).count() >= FEWEST_WORDS);

    let own = |sentence: &str| party.own_knowledge(&turn.speaker, sentence);
    let quoted = |kind: PointKind, sentence: &str| point(kind, turn, &text::capitalised(sentence));

    // What only this guest knows is an objection where they have brought it against something.
    let is_against = has(&turn.text, &["however", "worr", "concerned"]) > 0;
    let objects = |sentence: &str| {
        let is_own = own(sentence) > OWN_KNOWLEDGE && (is_against || has(sentence, &LIMITING) > 0);
        is_own || (has(sentence, &OBJECTING) > 0 && has(sentence, &ASSENTING) == 0)
    };

    let idea = said.iter().copied().rfind(|sentence| proposes(sentence));
    // "This will lower the risk" is a proposal's benefit.
    let is_benefit = |sentence: &str| {
        let starts = |starts: &[&str]| starts.iter().any(|start| sentence.starts_with(start));
        starts(&["By ", "This would allow", "This will allow"])
            || (idea.is_some() && starts(&["This w", "That w", "This approach"]))
    };
    let objections = said
        .iter()
        .copied()
        .filter(|sentence| objects(sentence) && !is_benefit(sentence) && !proposes(sentence));
    let objection =
        objections.rev().max_by_key(|sentence| own(sentence) * 2 + has(sentence, &OBJECTING));
    let rest = said.iter().copied().filter(|sentence| {
        Some(*sentence) != objection && Some(*sentence) != idea && !sentence.ends_with('?')
    });
    // A figure that the facilitator gave is nobody's claim.
    let given =
        [party.remarks(), vec![party.topic(), party.plan.scene.as_deref().unwrap_or_default()]]
            .concat()
            .join("\n");
    let known = rest.filter(|sentence| {
        own(sentence) > OWN_KNOWLEDGE || !figures::has_figures_of(&given, sentence)
    });

    let mut points: Vec<_> =
        objection.map(|sentence| quoted(PointKind::Objection, sentence)).into_iter().collect();
    points.extend(known.map(|sentence| {
        quoted(
            if objects(sentence) && !is_benefit(sentence) {
                PointKind::Objection
            } else {
                PointKind::Fact
            },
            sentence,
        )
    }));
    points.extend(idea.map(|sentence| quoted(PointKind::Idea, sentence)));
    if points.is_empty()
        && let Some(longest) = said.iter().max_by_key(|sentence| sentence.len())
    {
        let is_challenging = party
            .rounds
            .iter()
            .any(|round| round.number == turn.round && round.plan.focus == "challenge");
        points.push(quoted(
            if is_challenging && !party.is_in_english() {
                PointKind::Objection
            } else {
                PointKind::Idea
            },
            longest,
        ));
    }
    points
}
