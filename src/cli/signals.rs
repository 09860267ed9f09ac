//! Stopping on a signal. Every published file is whole, so stopping needs no orderly retreat.

use std::path::Path;
use std::sync::Arc;

use crate::database::Folder;
use crate::error::Result;

/// A folder to write to. On SIGINT, SIGTERM or SIGHUP, its half-written files are removed and the
/// process ends.
pub(super) fn guarded(path: &Path) -> Result<Arc<Folder>> {
    let folder = Arc::new(Folder::new(path));
    #[cfg(unix)]
    unix::watch(Arc::clone(&folder)).map_err(|error| {
        crate::error::Error::Failed(format!("cannot watch for signals: {error}"))
    })?;
    Ok(folder)
}

/// Turns passing `ulimit -f` from sudden death into a failed write.
pub(super) fn survive_file_size_limit() {
    #[cfg(unix)]
    drop(signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default()));
}

#[cfg(unix)]
mod unix {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    use signal_hook::iterator::Signals;
    use signal_hook::low_level::signal_name;

    use super::{Arc, Folder};
    use crate::cli::output::remark;

    /// Whether the process was started with hang-ups ignored, as `nohup` does.
    fn ignores_hangups() -> bool {
        // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills it in.
        unsafe {
            let mut current: libc::sigaction = std::mem::zeroed();
            libc::sigaction(SIGHUP, std::ptr::null(), &raw mut current) == 0
                && current.sa_sigaction == libc::SIG_IGN
        }
    }

    pub(super) fn watch(folder: Arc<Folder>) -> std::io::Result<()> {
        let mut signals = Signals::new(
            [SIGINT, SIGTERM].into_iter().chain((!ignores_hangups()).then_some(SIGHUP)),
        )?;
        std::thread::Builder::new().spawn(move || {
            if let Some(signal) = signals.forever().next() {
                folder.publisher.abandon();
                let name = signal_name(signal).unwrap_or("a signal");
                remark!(
                    "\nStopped by {name}. Finished work is kept: run the same command to resume."
                );
                std::process::exit(1);
            }
        })?;
        Ok(())
    }
}
