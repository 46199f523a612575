//! Ctrl-C, SIGTERM and SIGHUP.

use std::sync::atomic::{AtomicBool, Ordering};

/// By the shell's convention, 128 plus SIGINT's number.
pub(crate) const INTERRUPTED_EXIT_CODE: u8 = 130;

static IS_DEFERRING: AtomicBool = AtomicBool::new(false);
static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Runs no exit handlers, because those of a GL driver crash while another thread is inside it.
#[cfg(unix)]
fn exit_immediately() {
    signal_hook::low_level::exit(INTERRUPTED_EXIT_CODE.into())
}

/// Windows ends every other thread before it runs exit handlers.
#[cfg(windows)]
fn exit_immediately() {
    std::process::exit(INTERRUPTED_EXIT_CODE.into())
}

fn handle_signal() {
    if !IS_DEFERRING.swap(false, Ordering::Relaxed) {
        crate::io::remove_temporary_files_and_exit(exit_immediately);
    }
    IS_INTERRUPTED.store(true, Ordering::Relaxed);
}

/// Makes a signal delete any temporary files and exit.
#[cfg(unix)]
pub(crate) fn install_handler() -> std::io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    use std::io::IsTerminal;
    // `nohup` redirects stderr and ignores SIGHUP, which a handler would undo.
    let hangup = std::io::stderr().is_terminal().then_some(SIGHUP);
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM].into_iter().chain(hangup))?;
    std::thread::spawn(move || signals.forever().for_each(|_| handle_signal()));
    Ok(())
}

#[cfg(windows)]
pub(crate) fn install_handler() -> Result<(), ctrlc::Error> {
    ctrlc::set_handler(handle_signal)
}

/// Makes the next signal only set [`is_interrupted`], for a command that has work to keep.
pub(crate) fn defer_next_signal() {
    IS_DEFERRING.store(true, Ordering::Relaxed);
}

pub(crate) fn is_interrupted() -> bool {
    IS_INTERRUPTED.load(Ordering::Relaxed)
}
