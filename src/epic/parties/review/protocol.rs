//! The review on a model that can keep to a format: `FINDING:`, `SAME:` and `RESULT:` lines.

use std::collections::BTreeSet;

use serde_json::json;

use super::{Panel, Reviewer, Stance};
use crate::call::Failure;
use crate::epic::parties::cast::focus_of;
use crate::epic::parties::report::Voice;
use crate::epic::parties::story_party::{Ask, Material, Said, StoryParty, render, voices};
use crate::epic::parties::{Answer, Verdict, answer};
use crate::party::Question;
use crate::text::chunks;

pub async fn read(
    party: &mut StoryParty<'_, impl Ask>,
    panel: &mut Panel,
    title: &str,
    material: &[Material],
) -> Result<(), Failure> {
    let (key, in_parts, earlier) = (panel.key.clone(), panel.parts > 1, !panel.earlier.is_empty());
    let question = |party: &StoryParty<'_, _>, reviewer: &Reviewer| {
        let focus = party.cast.iter().find(|guest| guest.label == reviewer.label).map(focus_of);
        let task = render(
            "read",
            json!({"key": key, "in_parts": in_parts, "earlier": earlier, "focus": focus}),
        )?;
        party.question(&reviewer.label, material, &task)
    };
    for (at, said, answer) in ask(party, panel, title, question).await? {
        // A first reading decides nothing, so a remark after its result does no harm.
        let verdict = answer.verdict.or(answer.misplaced);
        if answer.findings.is_empty() && verdict == Some(Verdict::NeedsRework) {
            panel.discussion.extend(spoken(&said, "reading alone"));
        }
        let reviewer = &mut panel.reviewers[at];
        reviewer.earlier.hear(said.continuation(), panel.earlier.len());
        match (said.reply, verdict) {
            (Err(failure), _) => reviewer.stance = Stance::Failed(failure),
            (_, Some(Verdict::Approved)) => {}
            (_, Some(Verdict::NeedsRework)) => reviewer.objected += 1,
            // Whatever they saw is in words that the policy cannot count.
            _ if answer.findings.is_empty() => reviewer.stance = Stance::NoVerdict,
            _ => {}
        }
    }
    Ok(())
}

/// What a reviewer is reminded of, since each call starts afresh.
fn reading(reviewer: &Reviewer, parts: usize) -> String {
    match (parts, reviewer.objected) {
        (_, 0) => {
            "You have read all of the change on your own, and did not ask for rework.".to_owned()
        }
        (1, _) => "You have read all of the change on your own, and asked for rework.".to_owned(),
        (_, objected) => format!(
            "You have read all {parts} parts of the change on your own, and asked for rework in {objected}."
        ),
    }
}

pub async fn discuss(
    party: &mut StoryParty<'_, impl Ask>,
    panel: &mut Panel,
    title: &str,
    read: &[Material],
) -> Result<(), Failure> {
    let is_disputed = !panel.findings.all.is_empty()
        || panel.reviewers.iter().any(|reviewer| reviewer.objected > 0);
    if panel.reading().len() < 2 && !is_disputed {
        return Ok(());
    }
    let material =
        [read, &[listed(party, panel), party.talk("Other objections", &panel.discussion)]].concat();
    let parts = panel.parts;
    let question = |party: &StoryParty<'_, _>, reviewer: &Reviewer| {
        let task = render("discuss", json!({"reading": reading(reviewer, parts)}))?;
        Ok(Question { hears: true, ..party.question(&reviewer.label, &material, &task)? })
    };
    let said: Vec<_> =
        ask(party, panel, title, question).await?.into_iter().map(|(_, said, _)| said).collect();
    panel.discussion.extend(voices(&said));
    Ok(())
}

pub async fn vote(
    party: &mut StoryParty<'_, impl Ask>,
    panel: &mut Panel,
    title: &str,
    read: &[Material],
) -> Result<(), Failure> {
    let material =
        [read, &[listed(party, panel), party.talk("The discussion", &panel.discussion)]].concat();
    let (key, findings, parts) = (panel.key.clone(), panel.findings.all.len(), panel.parts);
    for (title, again) in [(title, false), (&format!("{title}, once more"), true)] {
        let question = |party: &StoryParty<'_, _>, reviewer: &Reviewer| {
            let task = render(
                "vote",
                json!({"key": key, "findings": findings, "reading": reading(reviewer, parts), "again": again}),
            )?;
            party.question(&reviewer.label, &material, &task)
        };
        for (at, said, answer) in ask(party, panel, title, question).await? {
            let reviewer = &mut panel.reviewers[at];
            reviewer.same = same(said.continuation(), findings);
            reviewer.stance = match (&said.reply, answer.verdict) {
                (Err(failure), _) => Stance::Failed(failure.clone()),
                (_, Some(Verdict::Approved)) => Stance::Approved,
                (_, Some(Verdict::NeedsRework)) => Stance::NeedsRework,
                // A polite word after the result should not fail a change, nor a `but` pass one.
                _ if answer.misplaced.is_some() && !again => Stance::Reading,
                _ => Stance::NoVerdict,
            };
            panel.discussion.extend(spoken(&said, "voting"));
        }
    }
    Ok(())
}

fn spoken(said: &Said, when: &str) -> Option<Voice> {
    voices(std::slice::from_ref(said))
        .pop()
        .map(|voice| Voice { speaker: format!("{}, {when}", voice.speaker), ..voice })
}

/// One act of those still reading. A finding counts whenever it is made.
async fn ask<'a, S: Ask>(
    party: &mut StoryParty<'a, S>,
    panel: &mut Panel,
    title: &str,
    question: impl Fn(&StoryParty<'a, S>, &Reviewer) -> Result<Question, Failure>,
) -> Result<Vec<(usize, Said, Answer)>, Failure> {
    let places = panel.reading();
    let questions =
        places.iter().map(|at| question(party, &panel.reviewers[*at])).collect::<Result<_, _>>()?;
    let mut answers = Vec::new();
    for (at, said) in places.into_iter().zip(party.ask(title, questions).await?) {
        let answer = Answer::read(said.continuation(), &said.question.prompt, &panel.key);
        answer.findings.iter().for_each(|finding| panel.report(at, finding.clone()));
        answers.push((at, said, answer));
    }
    Ok(answers)
}

/// The findings by number, the gravest first, in a quarter of the budget.
fn listed(party: &mut StoryParty<'_, impl Ask>, panel: &Panel) -> Material {
    let mut numbered: Vec<_> = (1..).zip(&panel.findings.all).collect();
    numbered.sort_by_key(|(_, one)| one.finding.severity);
    let lines = numbered
        .iter()
        .map(|(number, one)| format!("#{number} {} ({})\n", one.finding, one.found_by.join(", ")));
    let all: String = lines.collect();
    let shown = chunks::start(&all, party.budget / 4);
    if shown != all {
        party.note(
            "Only the gravest findings fitted into the discussion; all of them count.".to_owned(),
        );
    }
    Material::new("The findings so far", if all.is_empty() { "None." } else { shown })
}

/// The groups of a reply's `SAME: 2, 5` lines, among the numbers that the reviewer was shown.
fn same(reply: &str, shown: usize) -> Vec<BTreeSet<usize>> {
    let lists = reply.lines().filter_map(|line| answer::labelled(line, "same"));
    let groups = |list: &str| {
        // A number in a remark after the list is no finding's.
        let list = list.replace(" and ", "&");
        let bare = list.split(char::is_alphabetic).next().unwrap_or_default();
        let bare = bare.trim_matches(|c: char| !c.is_ascii_digit());
        let numbers = bare.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
        let gaps: Vec<_> = (bare.split(|c: char| c.is_ascii_digit()))
            .filter(|gap| !gap.is_empty())
            .map(|gap| gap.replace([' ', '#', '*', '`'], ""))
            .collect();
        // In `1, 5; 2, 7` and `1 & 5, 2 & 7` the first mark joins, and another one parts.
        let joins = |at: usize| {
            let gap: &str = &gaps[at];
            (gap == gaps[0] && !gap.contains(['(', ';', '-', '–', '—']))
                || (at + 1 == gaps.len() && gap.ends_with('&'))
        };
        let mut groups: Vec<BTreeSet<usize>> = Vec::new();
        for (at, number) in numbers.enumerate() {
            let number = number.parse().ok().filter(|number| (1..=shown).contains(number));
            match groups.last_mut() {
                Some(group) if joins(at - 1) => group.extend(number),
                _ => groups.push(number.into_iter().collect()),
            }
        }
        groups
    };
    lists.flat_map(groups).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_groups_on_one_line_stay_apart() {
        for (list, groups) in [
            ("1, 5; 2, 7", "[{1, 5}, {2, 7}]"),
            ("#1 and #5, #2 and #7", "[{1, 5}, {2, 7}]"),
            ("1, 5 and 2, 7", "[{1, 5}, {2, 7}]"),
            ("(1, 5), (2, 7)", "[{1, 5}, {2, 7}]"),
            ("1, 5 | 2, 7", "[{1, 5}, {2, 7}]"),
            ("1, 2, and 5 (line 7)", "[{1, 2, 5}]"),
            ("1, 5 — 3 is another", "[{1, 5}, {3}]"),
            ("none", "[]"),
        ] {
            assert_eq!(format!("{:?}", same(&format!("SAME: {list}"), 9)), groups);
        }
    }
}
