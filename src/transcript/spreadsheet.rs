//! A transcript's ideas and action items as CSV, in which no cell is a formula.

use csv::{QuoteStyle, Terminator, WriterBuilder};

use super::Transcript;
use crate::error::{Context, Result};

const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

impl Transcript {
    pub fn to_csv(&self) -> Result<String> {
        let ideas = self.ideas().into_iter().map(|idea| {
            [Some("idea".to_owned()), Some(idea.text), idea.speaker, idea.cluster, None]
        });
        let actions = self.action_items.iter().map(|item| {
            [
                Some("action".to_owned()),
                Some(item.action.clone()),
                item.owner.clone(),
                None,
                Some(if item.done { "yes" } else { "no" }.to_owned()),
            ]
        });
        let mut writer = WriterBuilder::new()
            .quote_style(QuoteStyle::Necessary)
            .terminator(Terminator::CRLF)
            .from_writer(Vec::new());
        writer
            .write_record(["kind", "text", "person", "cluster", "done"])
            .context("Cannot write CSV")?;
        for row in ideas.chain(actions) {
            writer
                .write_record(row.map(|cell| inert(&cell.unwrap_or_default())))
                .context("Cannot write CSV")?;
        }
        let bytes =
            writer.into_inner().map_err(|error| error.into_error()).context("Cannot write CSV")?;
        String::from_utf8(bytes).context("Cannot write CSV")
    }
}

/// Puts an apostrophe before whatever a spreadsheet would work out. Where the list separator is a
/// semicolon, a cell also starts after each of those.
fn inert(cell: &str) -> String {
    let line = crate::text::one_line(cell);
    let guarded = |part: &str| {
        format!(
            "{}{part}",
            if part.trim_start_matches('"').starts_with(FORMULA_STARTS) { "'" } else { "" }
        )
    };
    line.split(';').map(guarded).collect::<Vec<_>>().join(";")
}
