//! The vote: which ideas stand, each voter's anonymous ballot, and the tally.

use fastrand::Rng;

use super::agenda::{Method, Phase};
use super::plan::MOST_OPTIONS;
use super::{Event, Party, Point, PointKind, Task, moderator};
use crate::error::{Error, Result};
use crate::text;
use crate::transcript::FACILITATOR;

/// More than this cannot be ranked with care.
pub(super) const MOST_IDEAS: usize = 8;
/// From a workshop's longer ballot, each voter picks only the best few.
const MOST_LISTED: usize = 100;
const BAR_CELLS: usize = 10;

#[derive(Debug, Clone, Default)]
pub(super) struct Vote {
    pub ideas: Vec<usize>,
    pub ballots: Vec<(String, Vec<usize>)>,
    pub open: bool,
    /// The workshop's phase that this vote is.
    pub phase: Option<usize>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Tally {
    pub voters: usize,
    /// The best first.
    pub standings: Vec<Standing>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Standing {
    pub idea: Point,
    /// Of the points that it could have had: 100 is first on every ballot that held it.
    pub percent: u32,
}

impl Tally {
    /// A line of a list for each idea, with its bar. A long ballot has none for those that nobody picked.
    pub fn bars(&self) -> Vec<String> {
        let line = |Standing { idea, percent }: &Standing| {
            let full = (*percent as usize * BAR_CELLS + 50) / 100;
            let bar = "█".repeat(full) + &"░".repeat(BAR_CELLS.saturating_sub(full));
            format!("- {bar} {percent}% {} ({})", idea.text, idea.speaker)
        };
        self.standings
            .iter()
            .filter(|standing| standing.percent > 0 || self.standings.len() <= MOST_OPTIONS)
            .map(line)
            .collect()
    }
}

impl Party {
    /// A vote on the facilitator's options, which become ideas in the ledger.
    pub(super) fn vote_on(&self, options: &[String]) -> Result<Event> {
        if options.len() < 2 {
            return Err(Error::new("A vote needs two different options")
                .hint("Put a semicolon between them: /vote A; B; C"));
        }
        let remarks = self.remarks_as_turn(self.round());
        let point = |(number, option): (usize, &String)| Point {
            number,
            ..moderator::point(PointKind::Idea, &remarks, option)
        };
        let options: Vec<_> = (self.ledger.points().len() + 1..).zip(options).map(point).collect();
        Ok(Event::VoteOpened {
            ideas: options.iter().map(|option| option.number).collect(),
            options,
            phase: None,
        })
    }

    pub(super) fn open_vote(&mut self, ideas: &[usize], phase: Option<usize>) {
        self.earlier_tallies.extend(self.tally());
        let open = ideas.len() > 1;
        self.vote = Some(Vote { ideas: ideas.to_vec(), ballots: Vec::new(), open, phase });
        let everyone = Phase::default();
        let mut voters = self.speakers_of(
            phase.and_then(|index| self.workshop.phase(index)).unwrap_or(&everyone),
            &[],
        );
        voters.retain(|voter| open && !self.ballot(voter).is_empty());
        self.asides.extend(voters.into_iter().map(|speaker| Task::Vote { speaker }));
    }

    pub(super) fn close_vote(&mut self) {
        let vote = self.vote.get_or_insert_default();
        vote.open = false;
        if let (Some(phase), Some(tally)) = (vote.phase, self.tally()) {
            self.workshop.keep_tally(phase, tally);
        }
    }

    /// The ideas on this topic, or a pre-mortem's risks, that would go to a vote. Speakers take turns, newest first, so
    /// that the most talkative does not fill the ballot.
    pub(super) fn candidates(&self) -> Vec<usize> {
        let mut ranked: Vec<(usize, &Point)> = Vec::new();
        let kind = if self.ledger.standing(PointKind::Risk).next().is_some() {
            PointKind::Risk
        } else {
            PointKind::Idea
        };
        let most = if kind == PointKind::Risk || self.plan.agenda.uses(Method::Ideas) {
            MOST_LISTED
        } else {
            MOST_IDEAS
        };
        for idea in self.ledger.standing(kind).rev().filter(|idea| idea.round > self.topic_after) {
            let before: usize =
                ranked.iter().filter(|(_, other)| other.speaker == idea.speaker).count();
            ranked.push((before, idea));
        }
        ranked.sort_by_key(|(before, _)| *before);
        let mut numbers: Vec<_> = ranked.iter().take(most).map(|(_, idea)| idea.number).collect();
        numbers.sort_unstable();
        numbers
    }

    /// The ideas that `voter` ranks, in their own order: none of them theirs.
    pub(super) fn ballot(&self, voter: &str) -> Vec<&Point> {
        let numbers = self.vote.iter().flat_map(|vote| &vote.ideas);
        let ideas = numbers.filter_map(|number| self.ledger.point(*number));
        let mut ideas: Vec<_> = ideas.filter(|idea| idea.speaker != voter).collect();
        Rng::with_seed(self.plan.seed ^ text::digest(voter.as_bytes())).shuffle(&mut ideas);
        ideas
    }

    /// A guest's idea with no guest's name in it. The facilitator's options stay as they were typed.
    pub(super) fn anonymous(&self, idea: &Point) -> String {
        if idea.speaker == FACILITATOR {
            return idea.text.clone();
        }
        let names = self.participants().flat_map(|guest| {
            let first = guest.name.split(' ').find(|word| !word.ends_with('.'));
            [guest.label.as_str(), &guest.name].into_iter().chain(first)
        });
        names.fold(idea.text.clone(), |words, name| without(&words, name))
    }

    /// The ledger's numbers for the places on the ballot that a reply names.
    pub(super) fn ranking(&self, voter: &str, reply: &str) -> Vec<usize> {
        let ballot = self.ballot(voter);
        let lines: Vec<_> = reply.lines().map(text::fold).collect();
        let tagged = lines.iter().enumerate().rev().find_map(|(at, line)| {
            let rest = line.trim_start_matches(['*', '#', '`', ' ']).strip_prefix("ranking")?;
            let below = lines[at + 1..].iter().find(|line| !line.is_empty());
            Some(
                if rest.contains(|c: char| c.is_ascii_digit()) {
                    rest
                } else {
                    below.map_or("", String::as_str)
                }
                .to_owned(),
            )
        });
        // Without the tag, only a short reply is safely a ranking and not prose with figures in it.
        let line = tagged.unwrap_or_else(|| {
            let first = reply
                .lines()
                .next()
                .and_then(|line| text::sentences(line).next())
                .unwrap_or_default();
            let length = |words: &str| {
                let words = words.split_whitespace();
                words.filter(|word| word.contains(char::is_alphabetic)).count()
            };
            // A small model names one idea and then recites it: "The best is 3: Open at 6."
            let (head, rest) = first.split_once([':', '.', ',']).unwrap_or((first, ""));
            let names_one = head.ends_with(|c: char| c.is_ascii_digit())
                && length(rest) > 2
                && !rest.trim_start().starts_with(|c: char| c.is_ascii_digit());
            let ranked = if names_one { head } else { first };
            if length(ranked) <= 12 { ranked.to_owned() } else { String::new() }
        });
        let mut ranking = Vec::new();
        for digits in line.split(|c: char| !c.is_ascii_digit()) {
            let idea =
                digits.parse::<usize>().ok().and_then(|place| ballot.get(place.checked_sub(1)?));
            if let Some(idea) = idea.filter(|idea| !ranking.contains(&idea.number)) {
                ranking.push(idea.number);
            }
        }
        ranking
    }

    /// The latest vote's result, once anyone has voted.
    ///
    /// First of `n` is worth all, and each place after it an `n`th less; an idea left unranked gets
    /// nothing. Nobody ranks their own, so an idea's score is the mean over the ballots that held it.
    pub fn tally(&self) -> Option<Tally> {
        let vote = self.vote.as_ref().filter(|vote| !vote.ballots.is_empty())?;
        let ideas = vote.ideas.iter().filter_map(|number| self.ledger.point(*number));
        let mut standings: Vec<_> = ideas
            .map(|idea| {
                let ballots = vote.ballots.iter().filter(|(voter, _)| *voter != idea.speaker);
                let scores: Vec<_> = ballots
                    .map(|(voter, ranking)| {
                        let place = ranking.iter().position(|number| *number == idea.number);
                        place.map_or(0.0, |place| {
                            1.0 - place as f64 / self.ballot(voter).len() as f64
                        })
                    })
                    .collect();
                let mean = scores.iter().sum::<f64>() / scores.len().max(1) as f64;
                Standing { idea: idea.clone(), percent: (mean * 100.0).round() as u32 }
            })
            .collect();
        standings.sort_by_key(|standing| std::cmp::Reverse(standing.percent));
        Some(Tally { voters: vote.ballots.len(), standings })
    }
}

/// `words` with "a guest" for `name`, except inside a longer word.
fn without(words: &str, name: &str) -> String {
    let mut kept = String::new();
    let mut from = 0;
    for (at, _) in words.match_indices(name).filter(|(_, found)| !found.is_empty()) {
        let joined = |c: char| c.is_lowercase() || c.is_uppercase();
        if !words[..at].ends_with(joined) && !words[at + name.len()..].starts_with(joined) {
            kept.push_str(&words[from..at]);
            kept.push_str("a guest");
            from = at + name.len();
        }
    }
    kept + &words[from..]
}
