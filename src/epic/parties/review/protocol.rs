//! The review on a model that can keep to a format: `FINDING:`, `SAME:` and `RESULT:` lines.

use super::{Panel, Reviewer, Stance};
use crate::epic::parties::floor::{Floor, Material, Said, Stage, render, voices};
use crate::epic::parties::report::Voice;
use crate::epic::parties::{Answer, Verdict, answer, window};
use crate::party::{Cue, Failure};
use serde_json::json;
use std::collections::BTreeSet;

pub async fn read(
    floor: &mut Floor<'_, impl Stage>,
    panel: &mut Panel,
    title: &str,
    material: &[Material],
    in_parts: bool,
) -> Result<(), Failure> {
    let task: String = render("read", json!({"key": panel.key, "in_parts": in_parts}))?;
    for (at, said, answer) in ask(floor, panel, title, |floor, reviewer| {
        floor.cue(&reviewer.label, material, &task)
    })
    .await?
    {
        let reviewer: &mut Reviewer = &mut panel.reviewers[at];
        match (said.reply, answer.verdict) {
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

pub async fn deliberate(
    floor: &mut Floor<'_, impl Stage>,
    panel: &mut Panel,
    read: &[Material],
    parts: usize,
) -> Result<(), Failure> {
    let reading = |reviewer: &Reviewer| match (parts, reviewer.objected) {
        (_, 0) => {
            "You have read all of the change on your own, and did not ask for rework.".to_owned()
        }
        (1, _) => "You have read all of the change on your own, and asked for rework.".to_owned(),
        (_, objected) => format!(
            "You have read all {parts} parts of the change on your own, and asked for rework in {objected}."
        ),
    };
    let mut material: Vec<Material> = read.to_vec();
    let mut discussion: Vec<Voice> = Vec::new();
    let disputed: bool = !panel.findings.all.is_empty()
        || panel.reviewers.iter().any(|reviewer| reviewer.objected > 0);
    if panel.reading().len() > 1 || disputed {
        material.push(listed(floor, panel));
        let cue = |floor: &Floor<'_, _>, reviewer: &Reviewer| {
            let task: String = render("discuss", json!({"reading": reading(reviewer)}))?;
            Ok(Cue {
                hears: true,
                ..floor.cue(&reviewer.label, &material, &task)?
            })
        };
        let said: Vec<Said> = ask(floor, panel, "Discussion", cue)
            .await?
            .into_iter()
            .map(|(_, said, _)| said)
            .collect();
        discussion = voices(&said);
        material.pop();
    }

    material.extend([
        listed(floor, panel),
        floor.talk("The discussion", &[&discussion]),
    ]);
    let (key, findings): (String, usize) = (panel.key.clone(), panel.findings.all.len());
    let cue = |floor: &Floor<'_, _>, reviewer: &Reviewer| {
        let task: String = render(
            "vote",
            json!({"key": key, "findings": findings, "reading": reading(reviewer)}),
        )?;
        floor.cue(&reviewer.label, &material, &task)
    };
    for (at, said, answer) in ask(floor, panel, "Vote", cue).await? {
        let reviewer: &mut Reviewer = &mut panel.reviewers[at];
        reviewer.same = same(said.continuation(), findings);
        reviewer.stance = match (&said.reply, answer.verdict) {
            (Err(failure), _) => Stance::Failed(failure.clone()),
            (_, Some(Verdict::Approved)) => Stance::Approved,
            (_, Some(Verdict::NeedsRework)) => Stance::NeedsRework,
            _ => Stance::NoVerdict,
        };
        let reasons = voices(&[said]).into_iter();
        discussion.extend(reasons.map(|voice| Voice {
            speaker: format!("{}, voting", voice.speaker),
            ..voice
        }));
    }
    panel.discussion = discussion;
    Ok(())
}

/// One act of those still reading. A finding counts whenever it is made.
async fn ask<'a, S: Stage>(
    floor: &mut Floor<'a, S>,
    panel: &mut Panel,
    title: &str,
    cue: impl Fn(&Floor<'a, S>, &Reviewer) -> Result<Cue, Failure>,
) -> Result<Vec<(usize, Said, Answer)>, Failure> {
    let places: Vec<usize> = panel.reading();
    let cues: Vec<Cue> = places
        .iter()
        .map(|at| cue(floor, &panel.reviewers[*at]))
        .collect::<Result<_, _>>()?;
    let mut answers: Vec<(usize, Said, Answer)> = Vec::new();
    for (at, said) in places.into_iter().zip(floor.act(title, cues).await?) {
        let answer: Answer = Answer::read(said.continuation(), &said.cue.prompt, &panel.key);
        answer
            .findings
            .iter()
            .for_each(|finding| panel.report(at, finding.clone()));
        answers.push((at, said, answer));
    }
    Ok(answers)
}

/// The findings by number, the gravest first, in a quarter of the room.
fn listed(floor: &mut Floor<'_, impl Stage>, panel: &Panel) -> Material {
    let mut numbered: Vec<_> = (1..).zip(&panel.findings.all).collect();
    numbered.sort_by_key(|(_, one)| one.finding.severity);
    let lines = numbered
        .iter()
        .map(|(number, one)| format!("#{number} {} ({})\n", one.finding, one.found_by.join(", ")));
    let all: String = lines.collect();
    let shown: &str = window::start(&all, floor.room / 4);
    if shown != all {
        floor.note(
            "Only the gravest findings fitted into the discussion; all of them count.".to_owned(),
        );
    }
    Material::new(
        "The findings so far",
        if all.is_empty() { "None." } else { shown },
    )
}

/// The groups of a reply's `SAME: 2, 5` lines, among the numbers that the reviewer was shown.
fn same(reply: &str, shown: usize) -> Vec<BTreeSet<usize>> {
    let lists = reply
        .lines()
        .filter_map(|line| answer::labelled(line, "same"));
    let numbers = |list: &str| {
        // A number in a remark after the list is no finding's.
        let list: String = list.replace(" and ", ",");
        let bare: &str = list
            .split(|c: char| c.is_alphabetic() || "(;".contains(c))
            .next()
            .unwrap_or_default();
        let numbers = bare
            .split(|c: char| !c.is_ascii_digit())
            .filter_map(|number| number.parse().ok());
        numbers
            .filter(|number| (1..=shown).contains(number))
            .collect()
    };
    lists.map(numbers).collect()
}
