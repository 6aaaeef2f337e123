//! Where a prompt is cut into blocks, so that a provider can cache its start.
//!
//! A cache is looked up only at the end of a block. The start that speakers share grows with the
//! discussion, so each place at which it once ended stays the end of a block.

#[derive(Debug, Default)]
pub struct Prefix {
    /// The shared start of the last prompt.
    text: String,
    cuts: Vec<usize>,
}

impl Prefix {
    /// The ends of the blocks of `shared`, the last of which is its own end.
    pub fn cuts(&mut self, shared: &str) -> Vec<usize> {
        if shared.trim().is_empty() {
            return Vec::new();
        }
        let same =
            self.text.bytes().zip(shared.bytes()).take_while(|(old, new)| old == new).count();
        self.cuts.retain(|cut| *cut <= same);
        // A resumed party starts with history, so its documents get their own block when that changes.
        let line_end = shared[..shared.floor_char_boundary(same)].rfind('\n').map(|at| at + 1);
        for cut in line_end.filter(|_| self.cuts.is_empty()).into_iter().chain([shared.len()]) {
            // Providers refuse a blank block.
            if !shared[self.cuts.last().copied().unwrap_or(0)..cut].trim().is_empty() {
                self.cuts.push(cut);
            }
        }
        shared.clone_into(&mut self.text);
        self.cuts.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_stay_as_they_were_while_the_history_grows() {
        let mut prefix = Prefix::default();
        assert_eq!(prefix.cuts("doc\none\n"), [8]);
        assert_eq!(prefix.cuts("doc\none\ntwo\n"), [8, 12]);
        assert_eq!(prefix.cuts(""), [0; 0]);
        assert_eq!(prefix.cuts("doc\none\ntwo\n"), [8, 12]);
        assert_eq!(prefix.cuts("doc\nin short\n"), [4, 13]);
    }
}
