//! The closing memo. Gaia writes the recommendation, and its dissent comes from the ledger, so that
//! no model can leave an objection out. What does not fit the memo's length stays in the appendix.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::moderator::Report;
use super::{Action, Event, Ledger, Party, Point, PointKind, corrections, figures, words};
use crate::call::Reply;
use crate::text;
use crate::transcript::{FACILITATOR, Section};

/// The memo, with its headings and action items, stays under 450 words.
const MOST_WORDS: usize = 420;
/// The recommendation can have this many before anything else gets a share.
const RECOMMENDATION_WORDS: usize = 130;
pub(super) const GIVEN: &str = "Given by the facilitator";
pub(super) const DECISIONS: &str = "Decisions";
const VOTE: &str = "Vote";
pub(super) const DISSENT: &str = "Dissent";
pub(super) const MINORITY: &str = "Minority report";
pub(super) const MORE_IN_THE_LEDGER: &str = "The ledger has";
const CHECKS: &str = "Check with real people";

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Closing {
    /// The recommendation and its reasons.
    pub takeaways: String,
    pub actions: Vec<Action>,
    /// The memo's other sections. A version 1 closing has none, and gets those of its ledger.
    #[serde(default)]
    pub sections: Option<Vec<Section>>,
    /// The end of a recommendation that was too long for the memo.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub overflow: String,
}

/// A line that the memo would like to have. Those of a lower rank get in first.
struct Candidate {
    rank: usize,
    section: &'static str,
    line: String,
    /// Who holds it, if it is an objection.
    holders: Vec<String>,
}

pub fn word_count(text: &str) -> usize {
    text.split_whitespace().count()
}

/// A memo as the facilitator edits it: the recommendation, and then each section under `###`.
pub fn to_text(takeaways: &str, sections: &[Section]) -> String {
    let sections =
        sections.iter().map(|section| format!("\n\n### {}\n\n{}", section.title, section.body));
    takeaways.to_owned() + &sections.collect::<String>()
}

pub(super) fn from_text(edited: &str) -> (String, Vec<Section>) {
    let (mut takeaways, mut sections) = (String::new(), Vec::new());
    for part in text::chunks::sections(edited, "### ") {
        match part.strip_prefix("### ").map(|rest| rest.split_once('\n').unwrap_or((rest, ""))) {
            Some((title, body)) => sections
                .push(Section { title: text::one_line(title), body: body.trim().to_owned() }),
            None => takeaways = part.trim().to_owned(),
        }
    }
    (takeaways, sections)
}

impl Party {
    /// `reply` is `None` where the report was put together from parts.
    pub(super) fn closed(&self, report: Report, reply: Option<Reply>) -> Event {
        let (points, changes) = self.admitted(self.round(), &report);
        let mut ledger = self.ledger.clone();
        ledger.record(&points, &changes);
        let actions = if self.has_edited_actions {
            self.actions().to_vec()
        } else if report.actions.is_empty() {
            self.grounded(&self.mitigations())
        } else {
            self.grounded(&report.actions)
        };
        let left = MOST_WORDS
            .saturating_sub(actions.iter().map(|action| word_count(&action.text) + 5).sum());

        let corrections = self.corrections();
        let outdated: Vec<_> = text::sentences(&report.prose)
            .filter(|sentence| corrections::is_outdated(&corrections, sentence))
            .collect();
        let prose = outdated
            .iter()
            .fold(report.prose.clone(), |prose, sentence| prose.replacen(sentence, "", 1));
        let sections = fitted(
            self.candidates_for_memo(&ledger, &report),
            left.saturating_sub(word_count(&prose).min(RECOMMENDATION_WORDS)),
        );
        let (takeaways, overflow) =
            split_after(prose.trim(), left.saturating_sub(word_count(&to_text("", &sections))));
        let closing = Closing {
            takeaways: takeaways.to_owned(),
            overflow: overflow.to_owned(),
            actions,
            sections: Some([self.results(), sections].concat()),
        };
        Event::Closed { closing, points, changes, reply }
    }

    /// What stands under the recommendation. Before a closing, and after one that failed, it is what
    /// the ledger alone gives.
    pub fn memo_sections(&self) -> Vec<Section> {
        let written = self.closing.as_ref().and_then(|closing| closing.sections.clone());
        written.unwrap_or_else(|| {
            [
                self.results(),
                fitted(self.candidates_for_memo(&self.ledger, &Report::default()), MOST_WORDS),
            ]
            .concat()
        })
    }

    fn candidates_for_memo(&self, ledger: &Ledger, report: &Report) -> Vec<Candidate> {
        let plain = |section: &'static str, rank: usize, line: String| Candidate {
            rank,
            section,
            line,
            holders: Vec::new(),
        };
        let cited =
            |point: &Point| format!("{} ({}, round {})", point.text, point.speaker, point.round);
        let is_facilitators = |point: &&Point| point.speaker == FACILITATOR;
        let given = ledger.standing(PointKind::Fact).rev().filter(is_facilitators);
        let mut all: Vec<_> = (0..)
            .zip(given)
            .map(|(place, point)| plain(GIVEN, place / 3 * 9, point.text.clone()))
            .collect();
        all.reverse();
        all.extend(
            (0..)
                .zip(ledger.standing(PointKind::Decision).rev())
                .map(|(place, point)| plain(DECISIONS, 2 + 4 * place, cited(point))),
        );
        // The agenda's own vote is among the workshop's results.
        let is_asked_for = self.vote.as_ref().is_some_and(|vote| vote.phase.is_none());
        let bars =
            self.tally().filter(|_| is_asked_for).map(|tally| tally.bars()).unwrap_or_default();
        all.extend((0..).zip(bars).map(|(place, bar)| {
            plain(VOTE, 1 + 3 * place, bar.trim_start_matches("- ").to_owned())
        }));
        all.extend(self.dissent(ledger, report));
        let checks =
            if report.checks.is_empty() { self.checks(ledger) } else { report.checks.clone() };
        all.extend(
            (0..)
                .zip(checks.into_iter().take(4))
                .map(|(place, check)| plain(CHECKS, 1 + 2 * place, check)),
        );
        all
    }

    /// Every objection that still stands: in Gaia's words where she has covered it, and else in the
    /// ledger's. Everyone's weightiest comes before anyone's second.
    fn dissent(&self, ledger: &Ledger, report: &Report) -> Vec<Candidate> {
        let corrections = self.corrections();
        let results = to_text("", &self.results());
        let mut open: Vec<_> =
            ledger.dissent().filter(|point| !results.contains(&point.text)).collect();
        let mut groups = Vec::new();
        for (numbers, words) in &report.dissent {
            let stems = words::stems(words);
            // Citing an objection does not cover it, unless the sentence has something of it too.
            let covered: Vec<_> = open
                .extract_if(.., |point| {
                    numbers.contains(&point.number) && words::shared(&stems, &point.text) > 0
                })
                .collect();
            groups.extend((!covered.is_empty()).then_some((words.as_str(), covered)));
        }
        open.sort_by_cached_key(|point| {
            std::cmp::Reverse(
                ledger.holders(point).len() * 4 + self.own_knowledge(&point.speaker, &point.text),
            )
        });
        let topic = words::stems(&self.topic);
        for point in open {
            // An objection that its speaker has only said again stands once, in its weightiest words.
            let stems = &words::stems(&point.text) - &topic;
            let is_said_again = |(words, points): &&mut (&str, Vec<&Point>)| {
                points[0].speaker == point.speaker
                    && words::shared(&stems, words) * 2 >= stems.len().max(5)
                    && figures::has_figures_of(words, &point.text)
            };
            match groups.iter_mut().find(is_said_again) {
                Some((_, points)) => points.push(point),
                None => groups.push((&point.text, vec![point])),
            }
        }
        let mut candidates = Vec::<Candidate>::new();
        for (words, points) in groups {
            let mut seen = HashSet::new();
            let holders: Vec<_> = points
                .iter()
                .flat_map(|point| ledger.holders(point))
                .filter(|holder| seen.insert(*holder))
                .cloned()
                .collect();
            let note = if corrections::is_outdated(&corrections, words) {
                ", before that figure was corrected"
            } else {
                ""
            };
            let line = format!(
                "{words} ({}, round {}{note})",
                text::listed(&holders, "and"),
                points[0].round
            );
            let before =
                candidates.iter().filter(|other| other.holders.first() == holders.first()).count();
            candidates.push(Candidate { rank: 1 + before, section: DISSENT, line, holders });
        }
        candidates
    }

    /// How much of a sentence is what only this guest knows, as words in common with one conviction.
    pub(super) fn own_knowledge(&self, speaker: &str, sentence: &str) -> usize {
        let stems = &words::stems(sentence) - &words::stems(&self.topic);
        let convictions =
            self.guest(speaker).into_iter().flat_map(|guest| &guest.persona.convictions);
        convictions.map(|conviction| words::shared(&stems, conviction)).max().unwrap_or(0)
    }

    /// What to check, where Gaia has named nothing: the objections, and what guests gave as facts.
    fn checks(&self, ledger: &Ledger) -> Vec<String> {
        let objectors = self.participants().filter(|guest| {
            !guest.is_person() && ledger.dissent().any(|point| point.speaker == guest.label)
        });
        let mut roles: Vec<_> = objectors
            .map(|guest| guest.title.as_str())
            .filter(|title| !title.is_empty())
            .take(6)
            .collect();
        let mut named = HashSet::new();
        roles.retain(|role| named.insert(*role));
        let ask = (!roles.is_empty()).then(|| {
            format!("Ask a real {} whether the objections above hold.", text::listed(&roles, "and"))
        });
        let mut claims: Vec<_> = ledger.standing(PointKind::Claim).collect();
        claims.sort_by_cached_key(|point| {
            std::cmp::Reverse(self.own_knowledge(&point.speaker, &point.text))
        });
        // A guest who has only said one of their own convictions again has claimed nothing.
        claims.retain(|point| {
            figures::has_figure(&point.text) || self.own_knowledge(&point.speaker, &point.text) < 3
        });
        let mut claimants = HashSet::new();
        claims.retain(|point| claimants.insert(&point.speaker));
        let claims = claims.into_iter().map(|point| {
            format!("{} claimed this, and nothing bears it out yet: {}", point.speaker, point.text)
        });
        ask.into_iter()
            .chain(claims)
            .chain(ledger.standing(PointKind::Question).map(|point| point.text.clone()))
            .collect()
    }
}

/// The sections that these lines make within `budget` words. Objections that do not fit are counted.
fn fitted(mut candidates: Vec<Candidate>, budget: usize) -> Vec<Section> {
    const COUNTING_LINE: usize = 16;
    let mut order: Vec<_> = (0..candidates.len()).collect();
    order.sort_by_key(|index| candidates[*index].rank);
    let (mut left, mut dropped, mut holders) =
        (budget.saturating_sub(COUNTING_LINE), 0, Vec::new());
    for index in order {
        let candidate = &mut candidates[index];
        match left.checked_sub(word_count(&candidate.line) + 1) {
            Some(rest) => left = rest,
            None => {
                candidate.line.clear();
                dropped += usize::from(candidate.section == DISSENT);
                holders.append(&mut candidate.holders);
            }
        }
    }
    holders.sort();
    holders.dedup();
    if dropped > 0 {
        let line = format!(
            "{MORE_IN_THE_LEDGER} {}, from {}.",
            text::count(dropped, "more objection"),
            text::some_of(&holders)
        );
        candidates.push(Candidate { rank: 0, section: DISSENT, line, holders });
    }
    let section = |title: &str| {
        let lines = candidates
            .iter()
            .filter(|candidate| candidate.section == title && !candidate.line.is_empty());
        let body =
            lines.map(|candidate| format!("- {}", candidate.line)).collect::<Vec<_>>().join("\n");
        (!body.is_empty()).then(|| Section { title: title.to_owned(), body })
    };
    [GIVEN, DECISIONS, VOTE, DISSENT, CHECKS].into_iter().filter_map(section).collect()
}

/// The whole sentences within the first `words` words, or at least the first, and the rest.
fn split_after(prose: &str, words: usize) -> (&str, &str) {
    let (mut end, mut count) = (0, 0);
    for sentence in text::sentences(prose) {
        count += word_count(sentence);
        if end > 0 && count > words {
            break;
        }
        end += prose[end..].find(sentence).unwrap_or(0) + sentence.len();
    }
    (&prose[..end], prose[end..].trim())
}
