//! Who speaks in the next round.

use crate::roster::Guest;

pub const ROUND_SIZE: usize = 3;

#[derive(Debug, Clone)]
pub struct Seat {
    pub guest: Guest,
    pub present: bool,
    /// Rounds in which this guest was given a turn. A latecomer starts level with the others.
    pub turns: u32,
    /// A stakeholder's, once it has been read.
    pub body: Option<String>,
    /// Whether a second asking has brought a second copy, so that more would be money wasted.
    pub copies: bool,
}

/// The places of the next round's speakers among guests who have had these numbers of turns.
///
/// Those with the fewest turns go next, in invitation order. Four of them split two and two, so
/// that a round never wraps from the end of the list to its start and nobody speaks alone.
pub fn speakers(turns: &[u32]) -> Vec<usize> {
    let fewest = turns.iter().min();
    let due = turns.iter().filter(|count| Some(*count) == fewest).count();
    let size = match due {
        // One is left over only when guests have come or gone.
        1 | 4 => 2,
        _ => due.min(ROUND_SIZE),
    };
    let mut places: Vec<_> = (0..turns.len()).collect();
    places.sort_by_key(|place| turns[*place]);
    places.truncate(size);
    places.sort_unstable();
    places
}
