//! What a workshop has to show: the sections of its memo, and the part of them that speakers are given.

use crate::party::agenda::{Method, Phase, owned_risk_count};
use crate::party::moderator::{ClaimedAction, extractive};
use crate::party::state::Status;
use crate::party::{Party, Point, PointKind, Tally, Turn, memo};
use crate::text;
use crate::transcript::{self, Idea, Section};

const SHORTLIST: usize = 8;
/// How many points of one turn stand in its phase's section.
const POINTS_A_TURN: usize = 2;
const YES: [&str; 8] = [
    "no-objection",
    "no-objections",
    "no-problem",
    "no-concerns",
    "yes",
    "i-agree",
    "i-support",
    "agreed",
];
const NO: [&str; 7] =
    ["no", "i-disagree", "i-oppose", "i-do-not", "i-don-t", "i-cannot", "i-can-t"];

impl Party {
    /// The sections that the phases have yielded so far, in their order, and last the board of ideas.
    pub(in crate::party) fn results(&self) -> Vec<Section> {
        let mut sections = Vec::new();
        for (index, phase) in self.workshop.agenda() {
            match (phase.method(), phase.section()) {
                (_, None) => {}
                (Method::Score, _) => sections.extend(self.decision_section()),
                (Method::Support, Some(title)) => sections.extend(self.support(index, title)),
                (_, Some(title)) => sections
                    .push(Section { title: title.to_owned(), body: self.body_of(index, phase) }),
            }
        }
        if self.plan.agenda.uses(Method::Ideas) {
            sections.push(Section {
                title: transcript::IDEAS.to_owned(),
                body: self.grouped(self.ledger.standing(PointKind::Idea)),
            });
        }
        sections.retain(|section| !section.body.is_empty());
        sections
    }

    fn body_of(&self, index: usize, phase: &Phase) -> String {
        match phase.method() {
            Method::Talk => bullets(self.turns_of(index).flat_map(|turn| self.gist(turn))),
            Method::Facts => {
                bullets(self.turns_of(index).flat_map(|turn| self.points_of(turn)).map(|point| {
                    match (point.kind, &point.source) {
                        (PointKind::Claim, _) => {
                            format!("{} ({}; nothing bears it out yet)", point.text, point.speaker)
                        }
                        _ => format!("{} ({})", point.text, point.speaker),
                    }
                }))
            }
            Method::Risks => self.risk_table(),
            Method::Vote => self
                .workshop
                .tallies
                .get(&index)
                .map(|tally| self.shortlist(tally))
                .unwrap_or_default(),
            Method::Cluster
                if !self.plan.agenda.uses(Method::Ideas)
                    && self.workshop.started.contains(&index) =>
            {
                self.grouped(self.to_cluster().into_iter())
            }
            Method::Answer | Method::Statement => self
                .workshop
                .answers
                .get(&index)
                .map(|answer| answer.text.clone())
                .unwrap_or_default(),
            _ => String::new(),
        }
    }

    fn points_of(&self, turn: &Turn) -> impl Iterator<Item = &Point> {
        let number = turn.number;
        self.ledger
            .points()
            .iter()
            .filter(move |point| point.turn == number && self.ledger.ended(point).is_none())
    }

    /// What a turn said: its points in the ledger or, where it has none, its own first sentences.
    fn gist(&self, turn: &Turn) -> Vec<String> {
        let mut said: Vec<_> =
            self.points_of(turn).take(POINTS_A_TURN).map(|point| point.text.clone()).collect();
        if said.is_empty() && turn.status != Status::Copy {
            said.push(self.first_sentences(turn, 2));
        }
        said.iter().map(|words| format!("{words} ({})", turn.speaker)).collect()
    }

    fn first_sentences(&self, turn: &Turn, count: usize) -> String {
        text::one_line(
            &text::sentences(&extractive::substance(self, turn))
                .take(count)
                .collect::<Vec<_>>()
                .join(" "),
        )
    }

    fn grouped<'a>(&self, points: impl Iterator<Item = &'a Point>) -> String {
        let idea = |point: &Point| Idea {
            text: point.text.clone(),
            speaker: Some(point.speaker.clone()),
            cluster: Some(self.group_of(point)),
        };
        transcript::board(&points.map(idea).collect::<Vec<_>>())
    }

    fn shortlist(&self, tally: &Tally) -> String {
        let (listed, ideas) =
            (tally.standings.len(), self.ledger.standing(PointKind::Idea).count());
        let mut body = tally.bars().into_iter().take(SHORTLIST).collect::<Vec<_>>().join("\n");
        body.extend(
            (listed < ideas && self.plan.agenda.uses(Method::Ideas))
                .then(|| format!("\n\nThe ballot held {listed} of the {ideas} ideas.")),
        );
        body
    }

    /// The risks, the worst first by the agenda's latest vote.
    fn ranked_risks(&self) -> Vec<(&Point, Option<u32>)> {
        let standings =
            self.workshop.tallies.values().next_back().map_or(&[][..], |tally| &tally.standings);
        let percent = |risk: &Point| {
            standings
                .iter()
                .find(|standing| standing.idea.number == risk.number)
                .map(|standing| standing.percent)
        };
        let mut risks: Vec<_> =
            self.ledger.standing(PointKind::Risk).map(|risk| (risk, percent(risk))).collect();
        risks.sort_by_key(|(_, percent)| std::cmp::Reverse(*percent));
        risks
    }

    /// The worst risks, each with its owner: whoever named it, unless another guest owns fewer.
    pub(super) fn owned_risks(&self) -> Vec<(&Point, &str)> {
        let mut owned = Vec::<(&Point, &str)>::new();
        for (risk, _) in
            self.ranked_risks().into_iter().take(owned_risk_count(self.guests().count()))
        {
            let labels = self.guests().map(|guest| guest.label.as_str());
            let owner = labels.min_by_key(|label| {
                (owned.iter().filter(|(_, owner)| owner == label).count(), *label != risk.speaker)
            });
            owned.extend(owner.map(|owner| (risk, owner)));
        }
        owned
    }

    /// The turns of this method, each with the risk that it is about.
    fn answers_about_risks(&self, method: Method) -> impl Iterator<Item = (&Turn, &str)> {
        self.counted().filter_map(move |turn| {
            self.phase_of_turn(turn)
                .filter(|(phase, _)| phase.method() == method)
                .map(|(_, risk)| (turn, risk))
        })
    }

    fn risk_table(&self) -> String {
        let risks = self.ranked_risks();
        let (worst, others) =
            risks.split_at(risks.len().min(owned_risk_count(self.guests().count())));
        let row = |(risk, percent): &(&Point, Option<u32>)| {
            let answer = |method: Method| {
                self.answers_about_risks(method)
                    .find(|(_, about)| *about == risk.text)
                    .map(|(turn, _)| turn)
            };
            let (sign, mitigation) = (answer(Method::Signs), answer(Method::Mitigations));
            let words = |turn: Option<&Turn>| turn.map(|turn| self.first_sentences(turn, 2));
            let cells = [
                Some(risk.text.clone()),
                percent.map(|percent| format!("{percent}%")),
                words(sign),
                words(mitigation),
                mitigation.or(sign).map(|turn| turn.speaker.clone()),
            ];
            cells.to_vec()
        };
        if worst.is_empty() {
            return String::new();
        }
        let mut body = transcript::table(
            &["Risk", "Vote", "Early sign", "Mitigation", "Owner"],
            worst.iter().map(row),
        );
        let rest =
            bullets(others.iter().map(|(risk, _)| format!("{} ({})", risk.text, risk.speaker)));
        body.extend(
            (!rest.is_empty()).then(|| format!("\n\nThese risks have no owner yet:\n\n{rest}")),
        );
        body
    }

    /// What the owners of risks have said that they will do.
    pub(in crate::party) fn mitigations(&self) -> Vec<ClaimedAction> {
        let action = |(turn, _): (&Turn, &str)| {
            let said = self.first_sentences(turn, 1);
            ClaimedAction {
                turns: vec![turn.number],
                owner: turn.speaker.clone(),
                text: text::capitalised(extractive::promise(&said).unwrap_or(&said)),
            }
        };
        self.answers_about_risks(Method::Mitigations).map(action).collect()
    }

    /// The count of a vote on the statement, and the whole reply of everyone who did not say yes.
    fn support(&self, index: usize, title: &str) -> Vec<Section> {
        let asked = self.asked_in(index);
        let lines = [("For", Some(true)), ("Against", Some(false)), ("No clear answer", None)].map(
            |(name, wanted)| {
                let theirs = |label: &&&String| {
                    self.turns_of(index).find(|turn| turn.speaker == ***label).and_then(stance)
                        == wanted
                };
                let names: Vec<_> = asked.iter().filter(theirs).collect();
                (!names.is_empty()).then(|| {
                    format!(
                        "{name}: {} of {} ({})",
                        names.len(),
                        asked.len(),
                        text::listed(&names, "and")
                    )
                })
            },
        );
        let minority = self
            .turns_of(index)
            .filter(|turn| stance(turn) != Some(true))
            .map(|turn| format!("{} ({})", text::one_line(&turn.text), turn.speaker));
        vec![
            Section { title: title.to_owned(), body: bullets(lines.into_iter().flatten()) },
            Section { title: memo::MINORITY.to_owned(), body: bullets(minority) },
        ]
    }

    /// What the room has before it, as headings and texts. It has nothing of an unfinished blind phase.
    pub(in crate::party) fn on_the_table(&self) -> Vec<(&'static str, String)> {
        let has_scored = self.workshop.agenda().any(|(index, phase)| {
            phase.method() == Method::Score && !self.workshop.queue.contains(&index)
        });
        let parts = [
            ("The options", self.options().join("; ")),
            ("The criteria", self.given_or_proposed(Method::Criteria).join("; ")),
            (
                "The scores favour",
                if has_scored { self.leading_options().join("; ") } else { String::new() },
            ),
            ("The statement", self.statement().unwrap_or_default().to_owned()),
        ];
        parts.into_iter().filter(|(_, words)| !words.is_empty()).collect()
    }

    /// The agenda's own result in a sentence or two, where it has one. It stands in place of a small
    /// model's recommendation, which could contradict it.
    pub(in crate::party) fn outcome(&self) -> Option<String> {
        let ballot = self
            .workshop
            .agenda()
            .filter(|(index, phase)| {
                phase.method() == Method::Support && self.turns_of(*index).next().is_some()
            })
            .last();
        if let Some((index, _)) = ballot {
            let (asked, ayes) = (
                self.asked_in(index).len(),
                self.turns_of(index).filter(|turn| stance(turn) == Some(true)).count(),
            );
            return Some(match ayes {
                _ if ayes == asked => {
                    "Adopt the statement below. Every guest can live with it.".to_owned()
                }
                _ if ayes * 2 > asked => format!(
                    "{ayes} of {asked} guests can live with the statement below. Read the minority report before you adopt it."
                ),
                _ => format!(
                    "The guests did not agree, so do not adopt the statement below as it stands. It has the support of {ayes} of {asked}."
                ),
            });
        }
        let worst = self.owned_risks().first().map(|(risk, _)| risk.text.trim_end_matches('.'));
        let warning = worst.map(|risk| format!("Before you go ahead, deal with the risks in the table below. It starts with this one: {risk}."));
        self.outcome_of_scores().or(warning)
    }

    /// The guests who were given a turn in a phase.
    fn asked_in(&self, phase: usize) -> Vec<&String> {
        self.participants()
            .map(|guest| &guest.label)
            .filter(|label| self.rounds_of(phase).any(|round| round.plan.speakers.contains(label)))
            .collect()
    }
}

/// Whether a reply starts with a yes or with a no, if it is either.
fn stance(turn: &Turn) -> Option<bool> {
    let words = text::slug(&turn.text) + "-";
    let starts = |openings: &[&str]| {
        openings.iter().any(|opening| words.starts_with(&format!("{opening}-")))
    };
    (starts(&YES) || starts(&NO)).then(|| starts(&YES))
}

fn bullets(lines: impl Iterator<Item = String>) -> String {
    lines.map(|line| format!("- {line}")).collect::<Vec<_>>().join("\n")
}
