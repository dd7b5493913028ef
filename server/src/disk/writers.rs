//! Other programs that hold a file open for writing. One that does not append would go on from its old offset.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Result, bail};
use rustc_hash::FxHashMap;

/// Each file that is open for writing, with a process that has it. Only Linux tells.
static WRITERS: LazyLock<FxHashMap<PathBuf, u32>> = LazyLock::new(|| {
    let entries = |folder: &Path| std::fs::read_dir(folder).into_iter().flatten().flatten();
    let processes = entries(Path::new("/proc")).filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    let mut writers = FxHashMap::default();
    for process in processes.filter(|&process: &u32| process != std::process::id()) {
        // The link's own permissions show how the descriptor was opened.
        let descriptors = entries(Path::new(&format!("/proc/{process}/fd")));
        let writable =
            descriptors.filter(|link| link.metadata().is_ok_and(|link| !link.permissions().readonly()));
        writers.extend(writable.filter_map(|link| Some((link.path().read_link().ok()?, process))));
    }
    writers
});

pub fn refuse_if_being_written(path: &Path) -> Result<()> {
    if let Some(process) = WRITERS.get(&path.canonicalize()?) {
        bail!("another program (process {process}) has it open for writing");
    }
    Ok(())
}
