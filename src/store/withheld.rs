//! Keys that this process uses, and that no process it starts may see. A dev worker's code runs in
//! the tests and the hooks, and with Paperclip's key it could answer the run's questions.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

static KEYS: Mutex<BTreeMap<&str, String>> = Mutex::new(BTreeMap::new());

/// Takes the variable out of the environment. Call it before any thread is started.
pub fn withhold(name: &'static str) {
    let Ok(value) = std::env::var(name) else { return };
    KEYS.lock().unwrap_or_else(PoisonError::into_inner).insert(name, value.trim().to_owned());
    // SAFETY: no other thread reads the environment, and `prctl` takes no pointers.
    unsafe {
        std::env::remove_var(name);
        // Otherwise /proc would still show the value to every process of this user's.
        #[cfg(target_os = "linux")]
        libc::prctl(libc::PR_SET_DUMPABLE, 0 as libc::c_ulong);
    }
}

/// The value of a variable that was withheld, unless it is blank.
pub fn key(name: &str) -> Option<String> {
    all().remove(name).filter(|value| !value.is_empty())
}

pub(super) fn all() -> BTreeMap<&'static str, String> {
    KEYS.lock().unwrap_or_else(PoisonError::into_inner).clone()
}
