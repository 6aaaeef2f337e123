//! Whether anything bears out what a guest gave as a fact. A persona's invented experience must
//! never be recorded as a fact about the world.

use super::{Party, Point, PointKind, figures, words};
use crate::text::chunks;
use crate::transcript::FACILITATOR;

/// A fact has to be found within this many bytes of its source.
const PASSAGE_BYTES: usize = 700;

impl Party {
    /// A fact with the file that it is from, or as a claim where nothing that the user gave holds it.
    pub(super) fn checked_fact(&self, point: Point) -> Point {
        if point.kind != PointKind::Fact
            || point.speaker == FACILITATOR
            || self.is_person(&point.speaker)
        {
            return point;
        }
        let stems = words::stems(&point.text);
        // Matching figures are evidence in themselves, so fewer words need to match.
        let needed =
            stems.len().div_ceil(if figures::has_figure(&point.text) { 3 } else { 2 }).max(2);
        let holds = |source: &str| {
            let passages = chunks::split(source, PASSAGE_BYTES);
            passages.iter().any(|passage| {
                figures::has_figures_of(passage, &point.text)
                    && words::shared(&stems, passage) >= needed
            })
        };
        let own_file = self.seat(&point.speaker).and_then(|seat| {
            let briefing = format!(
                "{}\n\n{}",
                seat.guest.persona.convictions.join(" "),
                seat.body.as_deref().unwrap_or_default()
            );
            seat.guest.file().zip(holds(&briefing).then_some(())).map(|(file, ())| file)
        });
        let document = self.plan.documents.iter().find(|document| holds(&document.text));
        let is_given = || {
            self.remarks()
                .into_iter()
                .chain([self.topic.as_str()])
                .chain(self.plan.scene.as_deref())
                .any(holds)
        };
        match document.map(|document| document.name.as_str()).or(own_file) {
            Some(file) => Point { source: Some(file.to_owned()), ..point },
            None if is_given() => point,
            None => Point { kind: PointKind::Claim, ..point },
        }
    }
}
