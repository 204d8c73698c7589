//! Signal handling for a graceful stop, and a watchdog for an unresponsive GPU.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use crate::gpu::stall;
use crate::io::Output;
use crate::stderr::print_diagnostic;

/// `timeout`, a service manager and a closing terminal all send their signals in bursts, which are one request.
const SIGNAL_BURST_DURATION: Duration = Duration::from_millis(500);

static FIRST_SIGNAL_TIME: OnceLock<Instant> = OnceLock::new();

/// A first Ctrl-C, SIGTERM or SIGHUP then sets `is_interrupted` and calls `on_interrupt`; a second exits the process.
/// Also starts the GPU watchdog.
pub(super) fn install_signal_handler(on_interrupt: impl Fn() + Send + 'static) {
    let on_signal = move || match FIRST_SIGNAL_TIME.get() {
        Some(time) if time.elapsed() < SIGNAL_BURST_DURATION => {}
        Some(_) => abort_process(),
        None => {
            FIRST_SIGNAL_TIME.get_or_init(Instant::now);
            print_diagnostic("Stopping and finishing the files. Press Ctrl-C again to discard them.");
            on_interrupt();
        }
    };
    std::thread::spawn(run_gpu_watchdog);
    #[cfg(unix)]
    let was_hangup_ignored = ignore_hangup();
    // Without a handler the signal terminates the process, and existing files stay intact.
    ctrlc::set_handler(on_signal).ok();
    // `nohup` starts a process with SIGHUP ignored, which the handler has just undone.
    #[cfg(unix)]
    if was_hangup_ignored {
        ignore_hangup();
    }
}

/// Returns whether SIGHUP was ignored already.
#[cfg(unix)]
fn ignore_hangup() -> bool {
    // SAFETY: `SIG_IGN` installs no handler code.
    unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) == libc::SIG_IGN }
}

fn abort_process() -> ! {
    Output::remove_unfinished();
    std::process::exit(1)
}

/// Returns how long the GPU may be unresponsive after an interrupt before the outputs are discarded. Submitted work
/// cannot be cancelled, and a slow step looks like an infinite loop, so the timeout grows with the work to be lost.
fn compute_timeout_seconds(longest_wait_seconds: u64, run_seconds: u64) -> u64 {
    (run_seconds / 2).clamp(4, 60).max(4 * longest_wait_seconds)
}

fn run_gpu_watchdog() {
    const HINT: &str = "a step is very slow, or one of the model's loops never ends";
    let start_time = Instant::now();
    loop {
        std::thread::sleep(Duration::from_secs(1));
        let [wait_seconds, longest_wait_seconds] = stall::get_call_durations().map(|duration| duration.as_secs());
        let run_seconds = start_time.elapsed().as_secs().saturating_sub(wait_seconds);
        if is_interrupted() && wait_seconds >= compute_timeout_seconds(longest_wait_seconds, run_seconds) {
            print_diagnostic(format!(
                "error: the GPU has not responded for {wait_seconds} s, so no more files can be written; {HINT}"
            ));
            abort_process();
        } else if wait_seconds == 16 * longest_wait_seconds.max(1) {
            print_diagnostic(format!(
                "warning: the GPU has not responded for {wait_seconds} s; {HINT}. Ctrl-C ends the run"
            ));
        }
    }
}

pub(super) fn is_interrupted() -> bool {
    FIRST_SIGNAL_TIME.get().is_some()
}
