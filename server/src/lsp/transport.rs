//! Feeds tower-lsp's service one message at a time.
//!
//! tower-lsp's own transport runs handlers concurrently, dies on one bad frame and outlives `exit`.

use std::io::{BufReader, Read, Write};
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures::{FutureExt, SinkExt, StreamExt};
use rustc_hash::FxHashSet;
use serde::Serialize;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tower_lsp::LspService;
use tower_lsp::jsonrpc::{Error, Id, Request, Response};
use tower_service::Service;

use super::backend::Backend;
use super::buffer::Lint;
use super::frames::{self, Incoming};
use super::lock::locked;

/// How often an idle server looks at `turnlint.toml`, since not every client watches files.
const SETTINGS_POLL: Duration = Duration::from_secs(1);

#[derive(Debug, PartialEq, Eq)]
pub enum Ending {
    Orderly,
    /// `exit` came without `shutdown`.
    Abrupt,
}

struct Outbox<W> {
    output: W,
    /// The requests that the client has yet to answer. tower-lsp panics on any other reply.
    awaited: FxHashSet<Id>,
}

impl<W: Write> Outbox<W> {
    fn send(&mut self, message: &impl Serialize) {
        let Ok(body) = serde_json::to_string(message) else { return };
        let frame = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        // A client that is gone also closes the input, which ends the server.
        let _ = self.output.write_all(frame.as_bytes()).and_then(|()| self.output.flush());
    }
}

pub fn serve(
    input: impl Read + Send + 'static,
    output: impl Write + Send + 'static,
    lint: Lint,
) -> std::io::Result<Ending> {
    let (sender, inbox) = unbounded_channel();
    std::thread::Builder::new().spawn(move || {
        let mut input = BufReader::with_capacity(64 << 10, input);
        while frames::read(&mut input).is_some_and(|message| sender.send(message).is_ok()) {}
    })?;
    let outbox = Outbox { output, awaited: FxHashSet::default() };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    Ok(runtime.block_on(main_loop(inbox, outbox, lint)))
}

async fn main_loop(
    mut inbox: UnboundedReceiver<Incoming>,
    outbox: Outbox<impl Write + Send + 'static>,
    lint: Lint,
) -> Ending {
    let (mut service, socket) = LspService::new(|client| Backend::new(client, lint));
    let (mut outgoing, mut replies) = socket.split();
    let shared = Arc::new(Mutex::new(outbox));
    let for_writer = Arc::clone(&shared);
    let outbox = || locked(&shared);
    tokio::spawn(async move {
        while let Some(message) = outgoing.next().await {
            let mut outbox = locked(&for_writer);
            outbox.awaited.extend(message.id().cloned());
            outbox.send(&message);
        }
    });
    let mut is_shut_down = false;
    loop {
        let Ok(message) = tokio::time::timeout(SETTINGS_POLL, inbox.recv()).await else {
            service.inner().reload_settings().await;
            continue;
        };
        // Changes in a burst are linted once, but never later than whatever asks about them.
        if !matches!(&message, Some(Incoming::Request(next)) if next.id().is_none() && next.method() != "exit")
        {
            service.inner().publish_pending().await;
        }
        match message {
            None => return Ending::Orderly,
            Some(Incoming::Request(request)) if request.method() == "exit" => {
                return if is_shut_down { Ending::Orderly } else { Ending::Abrupt };
            }
            Some(Incoming::Request(request)) => {
                is_shut_down |= request.method() == "shutdown";
                if let Some(response) = call(&mut service, request).await {
                    outbox().send(&response);
                }
            }
            Some(Incoming::Response(reply)) => {
                if outbox().awaited.remove(reply.id()) {
                    replies.send(reply).await.ok();
                }
            }
            Some(Incoming::Refused(response)) => outbox().send(&response),
        }
        if inbox.is_empty() {
            service.inner().publish_pending().await;
        }
    }
}

async fn call(service: &mut LspService<Backend>, request: Request) -> Option<Response> {
    let id = request.id().cloned();
    match AssertUnwindSafe(async { service.call(request).await }).catch_unwind().await {
        Ok(response) => response.ok().flatten(),
        Err(_) => id.map(|id| Response::from_error(id, Error::internal_error())),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_panic_in_a_rule_costs_only_that_lint() {
        let lint: Lint = |analysis| {
            assert!(!analysis.text().whole().contains("boom"), "a rule failed");
            analysis.lint()
        };
        let request = |word| {
            format!(
                r#"{{"model": "claude-x", "max_tokens": 1, "max_tokens": 2, "messages": [], "system": "{word}"}}"#
            )
        };
        let document = |version| json!({"uri": "untitled:a", "languageId": "json", "version": version, "text": request("boom")});
        let barrier = |id| json!({"id": id, "method": "unknown/request"});
        let script = [
            json!({"id": 1, "method": "initialize", "params": {"capabilities": {}}}),
            json!({"method": "textDocument/didOpen", "params": {"textDocument": document(1)}}),
            barrier(2),
            json!({"method": "textDocument/didChange", "params": {"textDocument": document(2), "contentChanges": [{"text": request("calm")}]}}),
            json!({"id": 3, "method": "shutdown"}),
            json!({"method": "exit"}),
        ];
        let input: String = script
            .iter()
            .map(|message| format!("Content-Length: {}\r\n\r\n{message}", message.to_string().len()))
            .collect();
        let output = tempfile::NamedTempFile::new().unwrap();

        let ending = serve(std::io::Cursor::new(input), output.reopen().unwrap(), lint).unwrap();

        let output = std::fs::read_to_string(output.path()).unwrap();
        assert_eq!(ending, Ending::Orderly);
        assert!(output.contains("a bug in turnlint") && output.contains("duplicate-key"), "{output}");
    }
}
