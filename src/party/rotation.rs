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
    // One is left over only when guests have come or gone.
    let size = size(due).max(2);
    let mut places: Vec<_> = (0..turns.len()).collect();
    places.sort_by_key(|place| turns[*place]);
    places.truncate(size);
    places.sort_unstable();
    places
}

/// How many speak in the next round, where this many are due.
pub fn size(due: usize) -> usize {
    if due == 4 { 2 } else { due.min(ROUND_SIZE) }
}

/// How many rounds it takes for this many guests to speak once each.
pub fn rounds_for(guests: usize) -> u32 {
    guests.div_ceil(ROUND_SIZE) as u32
}

/// How many of this many guests have spoken after these first rounds.
pub fn heard_after(guests: usize, rounds: u32) -> usize {
    let mut turns = vec![0; guests];
    for _ in 0..rounds.min(rounds_for(guests)) {
        speakers(&turns).into_iter().for_each(|place| turns[place] += 1);
    }
    turns.iter().filter(|turns| **turns > 0).count()
}

/// The speakers of a round for which Gaia has named some. They go first, and the `usual` speakers
/// fill the round. `waited` is how many rounds ago each guest last spoke. Where that choice would
/// keep someone waiting too long, now or later, those who have waited longest take its last seats.
pub fn with_named(named: &[usize], usual: &[usize], waited: &[u32]) -> Vec<usize> {
    let longest = rounds_for(waited.len()) + 1;
    let mut by_wait: Vec<_> = (0..waited.len()).collect();
    by_wait.sort_by_key(|place| std::cmp::Reverse(waited[*place]));
    let seat = |places: &mut dyn Iterator<Item = &usize>| {
        let mut seated = Vec::new();
        for place in places {
            if seated.len() < ROUND_SIZE && !seated.contains(place) {
                seated.push(*place);
            }
        }
        seated
    };
    let wanted = seat(&mut named.iter().chain(usual));
    let is_fair = |seated: &Vec<usize>| {
        let others = by_wait.iter().filter(|place| !seated.contains(place));
        others
            .enumerate()
            .all(|(queued, place)| waited[*place] + 1 + (queued / ROUND_SIZE) as u32 <= longest)
    };
    let mended =
        (0..=wanted.len()).rev().map(|kept| seat(&mut wanted[..kept].iter().chain(&by_wait)));
    [wanted.clone()]
        .into_iter()
        .chain(mended)
        .find(is_fair)
        .unwrap_or_else(|| seat(&mut by_wait.iter()))
}
