//! A guest on an agent program may find this program among its tools. If it could hold a party,
//! so could that party's guests, without end.

use std::os::unix::process::parent_id;

use super::process::signals::parent_of;

/// Every program that speaks in a party has this variable.
pub(super) const MARK: &str = "GAIA_PARTY_CHILD";

/// Whether a party's turn has started this process. Codex keeps variables from the servers that it
/// starts, so on Linux the processes above this one are looked at too.
pub fn is_inside_a_party() -> bool {
    let is_marked = |id: libc::pid_t| {
        let variables = std::fs::read(format!("/proc/{id}/environ")).unwrap_or_default();
        variables
            .split(|byte| *byte == 0)
            .any(|pair| pair.strip_prefix(MARK.as_bytes()) == Some(b"=1"))
    };
    std::env::var_os(MARK).is_some_and(|value| value == "1")
        || std::iter::successors(Some(parent_id().cast_signed()), |id| parent_of(*id))
            .any(is_marked)
}
