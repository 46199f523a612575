//! Rate-limits changes to settings. Some are slow to apply, so intermediate values of a drag are skipped.

use crate::scene::Override;
use std::time::{Duration, Instant};

/// The cooldown after a change, as a multiple of the time that it took. It also covers the uploads that follow.
const COOLDOWN_FACTOR: u32 = 3;

#[derive(Default)]
pub(crate) struct ChangeThrottle {
    pending: Vec<Override>,
    cooldown_end: Option<Instant>,
}

impl ChangeThrottle {
    /// Makes `changes` pending. Returns the previous pending changes if they have other keys, to be applied at once.
    pub(crate) fn replace_pending(&mut self, changes: Vec<Override>) -> Option<Vec<Override>> {
        let has_same_keys = changes.iter().map(|change| &change.key).eq(self.pending.iter().map(|change| &change.key));
        let displaced = self.take_pending().filter(|_| !has_same_keys);
        self.pending = changes;
        displaced
    }

    pub(crate) fn take_pending(&mut self) -> Option<Vec<Override>> {
        (!self.pending.is_empty()).then(|| std::mem::take(&mut self.pending))
    }

    pub(crate) fn take_if_due(&mut self) -> Option<Vec<Override>> {
        if self.cooldown_end.is_some_and(|end| Instant::now() < end) { None } else { self.take_pending() }
    }

    pub(crate) fn start_cooldown(&mut self, work_duration: Duration) {
        self.cooldown_end = Some(Instant::now() + COOLDOWN_FACTOR * work_duration);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_the_last_value_of_each_setting() {
        let create_change = |key: &str, value: f64| vec![Override::new(key, value)];
        let format_change = |changes: Option<Vec<Override>>| changes.map(|changes| changes[0].to_string());
        let mut throttle = ChangeThrottle::default();
        throttle.start_cooldown(Duration::from_secs(1000));
        assert!(throttle.replace_pending(create_change("a.b", 1.0)).is_none());
        assert!(throttle.replace_pending(create_change("a.b", 2.0)).is_none());
        assert!(throttle.take_if_due().is_none());
        assert_eq!(format_change(throttle.replace_pending(create_change("a.c", 3.0))).unwrap(), "a.b = 2");
        assert_eq!(format_change(throttle.take_pending()).unwrap(), "a.c = 3");
        assert!(throttle.take_pending().is_none());
    }
}
