//! Terminals disagree about the cells that a letter with marks takes, as in Hindi, Tamil and Thai.
//! Sending only the cells that changed would leave marks behind, so such rows are sent whole.

use std::mem;

use ratatui::buffer::{Buffer, CellDiffOption};

/// Which rows of the last frame held such a letter.
#[derive(Default)]
pub struct UncertainRows(Vec<bool>);

impl UncertainRows {
    /// Has every cell sent of each row that holds such a letter, or did in the last frame.
    pub fn repaint(&mut self, frame: &mut Buffer) {
        self.0.resize(frame.area.height.into(), false);
        for (row, before) in
            frame.content.chunks_mut(frame.area.width.max(1).into()).zip(&mut self.0)
        {
            let now = row.iter().any(|cell| cell.symbol().chars().nth(1).is_some());
            if mem::replace(before, now) || now {
                for cell in row {
                    cell.set_diff_option(CellDiffOption::AlwaysUpdate);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_cell_is_sent_of_a_row_that_held_marks_and_none_of_the_others() {
        for marked in ["लोगों", "காலை", "อาหารเช้า"] {
            let frame = |first: &str| {
                let mut frame = Buffer::with_lines([" ".repeat(12), "plain".to_owned()]);
                frame.set_string(0, 0, first, ratatui::style::Style::new());
                frame
            };
            let (mut rows, mut before, mut after) =
                (UncertainRows::default(), frame(marked), frame("a"));
            rows.repaint(&mut before);
            rows.repaint(&mut after);
            let sent: Vec<_> = before.diff(&after).iter().map(|(x, y, _)| (*x, *y)).collect();
            assert_eq!(sent, (0..12).map(|x| (x, 0)).collect::<Vec<_>>());
        }
    }
}
