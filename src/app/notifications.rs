//! The messages that the window shows. Each is printed too.

use anstream::eprintln;
use std::time::{Duration, Instant};

const MIN_DURATION: Duration = Duration::from_millis(2500);
const DURATION_PER_BYTE: Duration = Duration::from_millis(45);
/// The user needs time to note where a backup is.
const BACKUP_DURATION: Duration = Duration::from_secs(20);

struct Notification {
    text: String,
    expiry: Instant,
}

impl Notification {
    /// A longer text is shown for longer.
    fn new(text: String) -> Self {
        Self { expiry: Instant::now() + MIN_DURATION + DURATION_PER_BYTE * text.len() as u32, text }
    }
}

#[derive(Default)]
pub(crate) struct Notifications {
    /// The next notification replaces it.
    latest: Option<Notification>,
    /// The reason why an action has failed. Only another such reason replaces it.
    error: Option<Notification>,
    /// No other message replaces these.
    backups: Vec<Notification>,
}

impl Notifications {
    /// Shows `text` without printing it.
    pub(crate) fn show_silently(&mut self, text: impl Into<String>) {
        self.latest = Some(Notification::new(text.into()));
    }

    pub(crate) fn show_error(&mut self, error: &anyhow::Error) {
        eprintln!("{}", self.error.insert(Notification::new(format!("{error:#}"))).text);
    }

    pub(crate) fn show_message(&mut self, text: impl Into<String>) {
        let text = text.into();
        eprintln!("{text}");
        self.show_silently(text);
    }

    pub(crate) fn show_backups(&mut self, texts: Vec<String>) {
        for text in texts {
            eprintln!("{text}");
            self.backups.retain(|other| other.text != text);
            self.backups.push(Notification { text, expiry: Instant::now() + BACKUP_DURATION });
        }
    }

    /// Returns true if the message on screen contains `text`.
    pub(crate) fn mentions_text(&self, text: &str) -> bool {
        self.latest.as_ref().is_some_and(|notification| notification.text.contains(text))
    }

    pub(crate) fn clear_message(&mut self) {
        self.latest = None;
    }

    pub(crate) fn remove_expired(&mut self) {
        let now = Instant::now();
        self.latest.take_if(|notification| now > notification.expiry);
        self.error.take_if(|notification| now > notification.expiry);
        self.backups.retain(|notification| now <= notification.expiry);
    }

    /// The most urgent text comes first, because a small view cuts off the last ones.
    pub(crate) fn iter_texts(&self) -> impl Iterator<Item = &str> {
        self.error
            .iter()
            .chain(&self.latest)
            .chain(self.backups.iter().rev())
            .map(|notification| notification.text.as_str())
    }
}

/// Stores `error` in `current`, and prints it if it is new.
pub(crate) fn print_if_changed(current: &mut Option<String>, error: Option<impl ToString>) {
    let latest = error.map(|error| error.to_string());
    if latest != *current
        && let Some(text) = &latest
    {
        eprintln!("{text}");
    }
    *current = latest;
}
