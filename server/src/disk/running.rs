//! Whether Claude Code is running on a conversation. It neither locks the file nor holds it open, but leaves a record.

use std::path::Path;

use anyhow::{Result, bail};
use serde::Deserialize;
use serde_json::Value;
use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

use super::claude_home::{ClaudeHome, entries};

/// `sessions/<pid>.json`, which a killed client leaves behind.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Client {
    pid: u32,
    session_id: String,
    proc_start: Option<Value>,
}

pub fn refuse_if_running(transcript: &Path) -> Result<()> {
    let Some(home) = ClaudeHome::around(transcript) else { return Ok(()) };
    let transcript = transcript.canonicalize()?;
    for record in entries(&home.0.join("sessions"))? {
        // The `.key` files beside them are private.
        if record.extension().is_some_and(|extension| extension == "json")
            && let Ok(client) = serde_json::from_slice::<Client>(&std::fs::read(&record).unwrap_or_default())
            && transcript.file_stem().is_some_and(|id| *id == *client.session_id)
            && client.is_alive()
        {
            bail!("Claude Code is running on this conversation (process {}); quit it first", client.pid);
        }
    }
    Ok(())
}

impl Client {
    fn is_alive(&self) -> bool {
        // Where the system will not tell, the record is believed.
        let Ok(mut system) = System::new() else { return true };
        let pid = Pid::from_u32(self.pid);
        system.refresh_processes_specifics(
            ProcessesToUpdate::Some(&[pid]),
            false,
            ProcessRefreshKind::nothing(),
        );
        let exists = system.process(pid).is_some_and(|process| process.status() != ProcessStatus::Zombie);
        let recorded = self.proc_start.as_ref().map(|start| start.to_string().replace('"', ""));
        exists && recorded.zip(started(self.pid)).is_none_or(|(recorded, started)| recorded == started)
    }
}

/// On Linux, when a process started, which tells a client from a later process with its id.
fn started(pid: u32) -> Option<String> {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    // It is field 22. The second is a name in brackets, which may hold anything.
    Some(stat.rsplit_once(')')?.1.split_whitespace().nth(19)?.to_owned())
}
