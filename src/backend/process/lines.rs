//! A pipe's bytes, cut into lines.

use std::ops::ControlFlow;

/// A longer line is passed over: no event that matters comes near this.
const MAX_LINE_BYTES: usize = 32 << 20;

#[derive(Debug, Default)]
pub struct Lines {
    partial: Vec<u8>,
    overlong: bool,
}

impl Lines {
    /// Calls `each` with the lines that `bytes` complete. No bytes mean the end of the pipe.
    pub fn feed(
        &mut self,
        bytes: &[u8],
        mut each: impl FnMut(&[u8]) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let bytes: &[u8] = if bytes.is_empty() { b"\n" } else { bytes };
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            self.overlong |= self.partial.len() + piece.len() > MAX_LINE_BYTES;
            if !self.overlong {
                self.partial.extend_from_slice(piece);
            }
            if piece.ends_with(b"\n") {
                let line = std::mem::take(self);
                if !line.overlong && !line.partial.trim_ascii().is_empty() {
                    each(line.partial.trim_ascii())?;
                }
            }
        }
        ControlFlow::Continue(())
    }

    /// Whether the line under way is being passed over.
    pub fn is_overlong(&self) -> bool {
        self.overlong
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_span_reads_and_an_endless_one_is_dropped() {
        let long = vec![b'x'; MAX_LINE_BYTES];
        let (mut lines, mut seen) = (Lines::default(), Vec::new());
        for bytes in [&b"on"[..], b"e\r\n\ntwo\n", &long, b"x\nlast", b""] {
            let _ = lines.feed(bytes, |line| {
                seen.push(String::from_utf8_lossy(line).into_owned());
                ControlFlow::Continue(())
            });
        }
        assert_eq!(seen, ["one", "two", "last"]);
    }
}
