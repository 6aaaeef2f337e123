//! An agenda's file, as a facilitator types it. Nothing in it is passed over: whatever cannot be
//! used is an error with its line.

use crate::config::settings::entries::VERSION;
use crate::config::settings::switch;
use crate::error::{Error, Result};
use crate::party::agenda::{
    self, Agenda, EVERYONE, MODERATOR, Method, NO_SECTION, Order, Phase, SmallPhase,
};
use crate::roster::{Guest, suggest};
use crate::text;
use crate::yaml::{self, Node};

const FIELDS: [&str; 4] = ["version", "description", "order", "phases"];
const PHASE_FIELDS: [&str; 10] = [
    "title",
    "ask",
    "speakers",
    "blind",
    "step",
    "directions",
    "summary",
    "yields",
    "small",
    "name",
];
const MOST_PHASES: usize = 100;
const LONGEST_TEXT: usize = 4_000;
const EXAMPLE: &str = "A phase is written as: - {title: Roses, ask: What works today?}";

/// The lines of a file in which a fault can lie, each with its number.
#[derive(Clone, Copy)]
struct Place<'a> {
    file: &'a str,
    lines: &'a [(usize, &'a str)],
}

impl Place<'_> {
    /// An error on the line where `field` is written, or else on the first line.
    fn fault(&self, field: &str, message: impl AsRef<str>) -> Error {
        let has_field = |line: &str| {
            line.split([':', ',', '{', '}']).any(|part| yaml::key(part) == yaml::key(field))
        };
        let line = self
            .lines
            .iter()
            .find(|(_, line)| !field.is_empty() && has_field(line))
            .or(self.lines.first());
        Error::new(format!(
            "{}, line {}: {}",
            self.file,
            line.map_or(1, |(number, _)| *number),
            message.as_ref()
        ))
    }

    fn unknown(&self, field: &str, value: &Node, known: &[&str]) -> Error {
        let advice = if field.contains(' ') && *value == Node::Empty {
            "Between { and }, put a text that has a comma in quotation marks.".to_owned()
        } else if PHASE_FIELDS.contains(&yaml::key(field).as_str()) && known == FIELDS {
            format!("It belongs to a phase, under `phases:`. {EXAMPLE}")
        } else {
            suggest(field, known.iter().copied())
                .unwrap_or_else(|| format!("The fields are: {}", known.join(", ")))
        };
        self.fault(field, format!("there is no field `{}`", text::shorten(field, 80))).hint(advice)
    }

    /// The lines of the item at `index` in the list of phases, or all of them if it has no dashes.
    fn phase(self, index: usize) -> Self {
        let dash = |line: &str| {
            line.trim_start()
                .starts_with('-')
                .then(|| line.len() - line.trim_start().len())
                .filter(|_| !line.starts_with("---"))
        };
        let below = self
            .lines
            .iter()
            .position(|(_, line)| yaml::key(line).starts_with("phases:"))
            .unwrap_or(0);
        let outermost = self.lines[below..].iter().find_map(|(_, line)| dash(line));
        let mut starts = (below..self.lines.len())
            .filter(|at| outermost.is_some() && dash(self.lines[*at].1) == outermost)
            .skip(index);
        Self {
            lines: &self.lines
                [starts.next().unwrap_or(below)..starts.next().unwrap_or(self.lines.len())],
            ..self
        }
    }

    fn words(&self, field: &str, value: &Node) -> Result<String> {
        match (value, value.prose()) {
            (Node::Table(_) | Node::List(_), _) => Err(self
                .fault(field, format!("`{field}` must be one piece of text"))
                .hint("Put it in quotation marks, and give each question a phase of its own.")),
            (_, words) if words.chars().nth(LONGEST_TEXT).is_some() => Err(self
                .fault(field, format!("`{field}` is over the limit of {LONGEST_TEXT} characters"))
                .hint("Attach the detail with --context.")),
            (_, words) => Ok(words),
        }
    }

    fn switch(&self, field: &str, value: &Node) -> Result<bool> {
        switch(value).map_err(|wanted| {
            self.fault(field, format!("`{field}` must be {wanted}"))
                .hint(format!("Write `{field}: true`, or `{field}: false`."))
        })
    }

    fn choice<T: Copy>(&self, field: &str, value: &Node, choices: &[(&str, T)]) -> Result<T> {
        let (typed, names) =
            (self.words(field, value)?, choices.iter().map(|(name, _)| *name).collect::<Vec<_>>());
        choices
            .iter()
            .find(|(name, _)| *name == text::fold(&typed))
            .map(|(_, choice)| *choice)
            .ok_or_else(|| {
                let all = format!("Choose from: {}", names.join(", "));
                self.fault(
                    field,
                    format!("there is no {field} called '{}'", text::shorten(&typed, 80)),
                )
                .hint(suggest(&typed, names).unwrap_or(all))
            })
    }
}

pub fn agenda(name: &str, file: &str, source: &str, guests: &[&Guest]) -> Result<Agenda> {
    let cleaned = text::clean(source);
    let lines: Vec<_> = (1..)
        .zip(cleaned.lines())
        .filter(|(_, line)| !line.trim().is_empty() && !line.trim_start().starts_with('#'))
        .collect();
    let place = Place { file, lines: &lines };
    let table = match yaml::parse(source) {
        Ok(Node::Table(table)) => table,
        Ok(_) => return Err(place.fault("", "an agenda needs a list under `phases:`").hint(EXAMPLE)),
        Err(fault) => return Err(Error::new(format!("{file} is not valid YAML: {fault}")).hint("Check the indentation, and put a text that has a colon or a bracket in quotation marks.")),
    };
    let mut agenda = Agenda {
        name: name.to_owned(),
        description: String::new(),
        order: Order::Sequence,
        phases: Vec::new(),
    };
    for (field, value) in &table {
        match (yaml::key(field).as_str(), value) {
            (known, Node::Empty) if FIELDS.contains(&known) => {}
            ("version", version) if version.prose().parse() == Ok(f64::from(VERSION)) => {}
            ("version", version) => {
                return Err(place
                    .fault(
                        field,
                        format!(
                            "the version is '{}', and this program reads version {VERSION}",
                            text::shorten(&version.prose(), 20)
                        ),
                    )
                    .hint("Update gaia-party, or mend the `version` line."));
            }
            ("description", value) => {
                agenda.description = text::shorten(&place.words(field, value)?, 300)
            }
            ("order", value) => {
                agenda.order = place.choice(
                    "order",
                    value,
                    &[("sequence", Order::Sequence), ("moderated", Order::Moderated)],
                )?
            }
            ("phases", Node::List(phases)) if phases.len() <= MOST_PHASES => {
                agenda.phases = (0..)
                    .zip(phases)
                    .map(|(index, one)| phase(place.phase(index), one, guests))
                    .collect::<Result<_>>()?;
            }
            ("phases", _) => {
                return Err(place
                    .fault(field, format!("`phases` must be a list of at most {MOST_PHASES}"))
                    .hint(EXAMPLE));
            }
            _ => return Err(place.unknown(field, value, &FIELDS)),
        }
    }
    check_course(&agenda, place).map(|()| agenda)
}

/// Refuses phases that are sound by themselves, and cannot be held in this order.
fn check_course(agenda: &Agenda, place: Place) -> Result<()> {
    if !agenda.phases.iter().any(|phase| phase.method().has_rounds()) {
        return Err(place
            .fault("phases", "the agenda has no phase in which guests speak")
            .hint(EXAMPLE));
    }
    for (index, phase) in agenda.phases.iter().enumerate() {
        if agenda.order == Order::Moderated
            && (phase.method() != Method::Talk || phase.speakers() != EVERYONE)
        {
            return Err(place
                .phase(index)
                .fault("", "in a moderated order, a phase has no step and no speakers of its own")
                .hint("Remove the line `order: moderated`."));
        }
        if let Some(needed) = phase.method().needs().filter(|needed| {
            agenda.phases[..index].iter().all(|earlier| earlier.method() != *needed)
        }) {
            return Err(place
                .phase(index)
                .fault("step", format!("the step {} has nothing to work on", phase.method().name()))
                .hint(format!("Put a phase with `step: {}` before it.", needed.name())));
        }
    }
    Ok(())
}

fn phase(place: Place, node: &Node, guests: &[&Guest]) -> Result<Phase> {
    let Node::Table(fields) = node else {
        return Err(place.fault("", "a phase needs a title and a question").hint(EXAMPLE));
    };
    let mut phase = Phase::default();
    for (field, value) in fields {
        match yaml::key(field).as_str() {
            known if *value == Node::Empty && PHASE_FIELDS.contains(&known) => {}
            "title" => phase.title = text::shorten(&place.words(field, value)?, 200),
            "name" => phase.name = Some(place.words(field, value)?),
            "ask" => phase.ask = place.words(field, value)?,
            "speakers" => phase.speakers = Some(speakers(place, value, guests)?),
            "blind" => phase.blind = place.switch(field, value)?,
            "summary" => phase.summary = Some(place.switch(field, value)?),
            "step" => {
                phase.step = Some(place.choice("step", value, &Method::STEPS)?.name().to_owned())
            }
            "directions" => phase.directions = value.items(),
            "yields" => {
                let title = place.words(field, value)?;
                phase.yields = Some(
                    if [NO_SECTION, "nothing", "no", "false"].contains(&text::fold(&title).as_str())
                    {
                        NO_SECTION.to_owned()
                    } else {
                        title
                    },
                );
            }
            "small" => phase.small = Some(small(place, value)?),
            _ => return Err(place.unknown(field, value, &PHASE_FIELDS)),
        }
    }
    let method = phase.method();
    let is_gaias = phase.speakers.as_deref().map(|speakers| speakers == MODERATOR);
    if phase.title.is_empty() {
        Err(place.fault("", "this phase has no `title`").hint(EXAMPLE))
    } else if phase.ask.is_empty() && method != Method::Score {
        Err(place
            .fault("", format!("the phase {} has no `ask`", phase.title))
            .hint("Add the question for its speakers, as in `ask: What works today?`"))
    } else if is_gaias.is_some_and(|is_gaias| is_gaias != method.is_gaias()) {
        Err(place
            .fault(
                "speakers",
                format!(
                    "the step {} is for {}",
                    method.name(),
                    if method.is_gaias() { "Gaia" } else { "guests" }
                ),
            )
            .hint("Leave `speakers` out."))
    } else if !phase.directions.is_empty() && method != Method::Ideas {
        Err(place
            .fault("directions", "only a list of ideas has directions")
            .hint("Add `step: ideas`, or leave them out."))
    } else {
        Ok(phase)
    }
}

fn speakers(place: Place, value: &Node, guests: &[&Guest]) -> Result<String> {
    match text::fold(&value.prose()).as_str() {
        EVERYONE | "everybody" | "all" => return Ok(EVERYONE.to_owned()),
        MODERATOR | "moderator" => return Ok(MODERATOR.to_owned()),
        count if count.parse::<usize>().is_ok_and(|count| count > 0) => return Ok(count.to_owned()),
        _ => {}
    }
    let entries = value.items();
    let stranger =
        entries.iter().find(|entry| !guests.iter().any(|guest| agenda::means(entry, guest)));
    if stranger.is_none() && !entries.is_empty() {
        return Ok(entries.join(", "));
    }
    let stranger = text::shorten(stranger.map_or("", String::as_str), 80);
    let known = guests.iter().map(|guest| guest.label.as_str()).chain([EVERYONE, MODERATOR]);
    let advice = suggest(&stranger, known).unwrap_or_else(|| {
        "Invite them, or write everyone, gaia, a number, or the names, roles or tags of guests."
            .to_owned()
    });
    Err(place
        .fault("speakers", format!("no guest has the name, role or tag '{stranger}'"))
        .hint(advice))
}

fn small(place: Place, value: &Node) -> Result<SmallPhase> {
    let Node::Table(fields) = value else {
        return Ok(SmallPhase { ask: place.words("small", value)?, ..SmallPhase::default() });
    };
    let mut small = SmallPhase::default();
    for (field, value) in fields {
        match yaml::key(field).as_str() {
            "ask" => small.ask = place.words(field, value)?,
            "opening" => small.opening = place.words(field, value)?,
            _ => return Err(place.unknown(field, value, &["ask", "opening"])),
        }
    }
    Ok(small)
}
