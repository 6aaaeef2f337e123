//! Gaia's own phases: grouping the points, proposing options and criteria, and drafting a statement.

use serde::{Deserialize, Serialize};

use super::lists;
use crate::call::{Failure, FailureKind, Reply};
use crate::party::agenda::Method;
use crate::party::plan::{MOST_CRITERIA, MOST_OPTIONS};
use crate::party::{Event, Line, Party, Point, PointKind, Task, moderator};
use crate::text;

/// The most points that Gaia is asked to sort.
const MOST_SORTED: usize = 300;
const LONGEST_NAME: usize = 160;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Answer {
    /// What the room hears.
    pub text: String,
    /// Options, criteria, or the directions that no idea has taken.
    pub items: Vec<String>,
    pub groups: Vec<Group>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Group {
    pub name: String,
    /// Numbers in the ledger.
    pub points: Vec<usize>,
}

impl Party {
    pub(in crate::party) fn read_answer(
        &self,
        phase: usize,
        said: &str,
        reply: Reply,
    ) -> Result<Event, Failure> {
        let method = self.workshop.phase(phase).map_or(Method::Answer, |phase| phase.method());
        let lacking =
            |what: &str| Failure::new(FailureKind::Rejected, format!("The reply held no {what}"));
        let answer = match method {
            Method::Cluster => self.read_groups(said).ok_or_else(|| lacking("groups"))?,
            Method::Options => read_list(said, 2, MOST_OPTIONS)
                .ok_or_else(|| lacking("two options").remedy("Name the options with --option."))?,
            Method::Criteria => {
                read_list(said, 1, MOST_CRITERIA).ok_or_else(|| lacking("criteria"))?
            }
            _ => Answer { text: said.to_owned(), ..Answer::default() },
        };
        Ok(Event::PhaseAnswered { phase, answer, reply })
    }

    pub(in crate::party) fn keep_answer(&mut self, phase: usize, answer: &Answer) {
        self.lines().push(Line::Summary(answer.text.clone()));
        self.workshop.answers.insert(phase, answer.clone());
        self.finish(&Task::Phase { index: phase });
    }

    /// Reads `GROUP: name | numbers` and `MISSING: direction`. A point is in the first group that has it.
    fn read_groups(&self, said: &str) -> Option<Answer> {
        let mut unplaced: Vec<_> = self.to_cluster().iter().map(|point| point.number).collect();
        let mut answer = Answer::default();
        for line in said.lines().map(moderator::unmarked) {
            let (tag, rest) = line.split_once([':', '：']).unwrap_or_default();
            match (text::fold(tag).as_str(), rest.rsplit_once(['|', '｜'])) {
                ("group", Some((title, numbers))) if !title.trim().is_empty() => {
                    let numbers = moderator::numbers_in(numbers);
                    let points: Vec<_> =
                        unplaced.extract_if(.., |number| numbers.contains(number)).collect();
                    answer
                        .groups
                        .extend((!points.is_empty()).then(|| Group { name: name(title), points }));
                }
                ("missing", _) if !rest.trim().is_empty() => answer.items.push(name(rest)),
                _ => {}
            }
        }
        let sizes: Vec<_> = answer
            .groups
            .iter()
            .map(|group| format!("- {} ({})", group.name, group.points.len()))
            .collect();
        answer.text = sizes.join("\n");
        answer.text.extend(
            (!answer.items.is_empty())
                .then(|| format!("\n\nStill missing: {}", answer.items.join("; "))),
        );
        (!answer.groups.is_empty()).then_some(answer)
    }

    /// The ideas of a workshop that lists ideas, and else every point that still stands.
    pub(in crate::party) fn to_cluster(&self) -> Vec<&Point> {
        let has_lists = self.plan.agenda.uses(Method::Ideas);
        let standing =
            self.ledger.points().iter().filter(|point| self.ledger.ended(point).is_none());
        standing
            .filter(|point| if has_lists { point.kind == PointKind::Idea } else { point.turn > 0 })
            .take(MOST_SORTED)
            .collect()
    }

    /// Gaia's group for a point. Without one, it is the direction or the phase that it came from.
    pub(super) fn group_of(&self, point: &Point) -> String {
        let mut groups = self.latest(Method::Cluster).into_iter().flat_map(|answer| &answer.groups);
        let origin = self.turn(point.turn).and_then(|turn| self.phase_of_turn(turn));
        match (groups.find(|group| group.points.contains(&point.number)), origin) {
            (Some(group), _) => group.name.clone(),
            (None, Some((phase, ""))) => phase.title.clone(),
            (None, Some((_, direction))) => text::capitalised(direction),
            (None, None) => "Other".to_owned(),
        }
    }

    fn latest(&self, method: Method) -> Option<&Answer> {
        let is_wanted =
            |index: usize| self.workshop.phase(index).is_some_and(|phase| phase.method() == method);
        self.workshop
            .answers
            .iter()
            .rfind(|(index, _)| is_wanted(**index))
            .map(|(_, answer)| answer)
    }

    /// The facilitator's own options or criteria, which Gaia then does not propose.
    pub(super) fn given(&self, method: Method) -> &[String] {
        match method {
            Method::Options => &self.plan.options,
            Method::Criteria => &self.plan.criteria,
            _ => &[],
        }
    }

    /// The options or the criteria, whoever gave them.
    pub(super) fn given_or_proposed(&self, method: Method) -> &[String] {
        match self.given(method) {
            [] => self.latest(method).map_or(&[], |answer| &answer.items),
            given => given,
        }
    }

    pub(super) fn missing_directions(&self) -> &[String] {
        self.given_or_proposed(Method::Cluster)
    }

    pub(in crate::party) fn statement(&self) -> Option<&str> {
        self.latest(Method::Statement).map(|answer| answer.text.as_str())
    }
}

fn name(words: &str) -> String {
    text::shorten(text::one_line(words).trim_end_matches('.'), LONGEST_NAME)
}

fn read_list(said: &str, fewest: usize, most: usize) -> Option<Answer> {
    let mut items = Vec::<String>::new();
    for item in lists::items(said).iter().map(|item| name(item)) {
        if items.len() < most && items.iter().all(|other| text::fold(other) != text::fold(&item)) {
            items.push(item);
        }
    }
    let text = (1..)
        .zip(&items)
        .map(|(number, item)| format!("{number}. {item}"))
        .collect::<Vec<_>>()
        .join("\n");
    (items.len() >= fewest).then(|| Answer { text, items, groups: Vec::new() })
}
