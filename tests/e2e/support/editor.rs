//! A small editor that speaks LSP to the real binary over stdio.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::ops::Range;
use std::process::{Child, ChildStdin, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};
use tower_lsp::lsp_types::Url;

use super::project::Project;

/// Only so that a hang fails the test rather than the whole run.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Editor {
    pub project: Project,
    pub capabilities: Value,
    /// The last diagnostics published for each URI.
    pub published: HashMap<String, Value>,
    /// Every other message that was not the awaited reply.
    pub other: Vec<Value>,
    pub process: Child,
    input: ChildStdin,
    inbox: Receiver<Value>,
    last_id: u64,
    counts_bytes: bool,
}

pub struct Buffer {
    pub uri: String,
    pub text: String,
    pub version: i64,
}

impl Editor {
    pub fn start() -> Editor {
        Editor::start_in(Project::new(), json!({}))
    }

    pub fn start_in(project: Project, capabilities: Value) -> Editor {
        let mut process = project.command(&["server", "--stdio"]).stderr(Stdio::inherit()).spawn().unwrap();
        let (input, mut output) =
            (process.stdin.take().unwrap(), BufReader::new(process.stdout.take().unwrap()));
        let (sender, inbox) = channel();
        std::thread::spawn(move || {
            let mut header = String::new();
            while output.read_line(&mut header).unwrap() > 0 {
                let mut body =
                    vec![0; 2 + header["Content-Length:".len()..].trim().parse::<usize>().unwrap()];
                if output.read_exact(&mut body).is_err()
                    || sender.send(serde_json::from_slice(&body).unwrap()).is_err()
                {
                    return;
                }
                header.clear();
            }
        });
        let root = Url::from_directory_path(project.path("")).unwrap();
        let (published, other) = Default::default();
        let mut editor = Editor {
            project,
            capabilities: Value::Null,
            published,
            other,
            process,
            input,
            inbox,
            last_id: 0,
            counts_bytes: false,
        };
        editor.capabilities = editor
            .request("initialize", json!({"rootUri": root, "capabilities": capabilities}))["capabilities"]
            .take();
        editor.counts_bytes = editor.capabilities["positionEncoding"] == "utf-8";
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn send_raw(&mut self, bytes: &[u8]) {
        self.input.write_all(bytes).unwrap();
    }

    pub fn send_body(&mut self, body: &[u8]) {
        self.send_raw(&[format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send_body(json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string().as_bytes());
    }

    /// The whole reply, whether a result or an error.
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        self.send_body(
            json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params})
                .to_string()
                .as_bytes(),
        );
        loop {
            if let Some(reply) = self.receive() {
                return reply;
            }
        }
    }

    /// Takes in one message, and returns it if it answers the last request.
    pub fn receive(&mut self) -> Option<Value> {
        let mut message = self.inbox.recv_timeout(PATIENCE).expect("the server should answer");
        if message["method"] == "textDocument/publishDiagnostics" {
            self.published
                .insert(message["params"]["uri"].as_str().unwrap().to_owned(), message["params"].take());
        } else if message["id"] == self.last_id && message.get("method").is_none() {
            return Some(message);
        } else {
            self.other.push(message);
        }
        None
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let mut reply = self.ask(method, params);
        assert!(reply.get("error").is_none(), "{method}: {reply}");
        reply["result"].take()
    }

    /// Waits until the server has dealt with everything sent so far.
    pub fn settle(&mut self) {
        assert_eq!(self.ask("no/suchRequest", json!({}))["error"]["code"], -32601);
    }

    pub fn open(&mut self, name: &str, text: &str) -> Buffer {
        let uri = if name.contains(':') {
            name.to_owned()
        } else {
            Url::from_file_path(self.project.path(name)).unwrap().into()
        };
        let document = json!({"uri": uri, "languageId": "json", "version": 1, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
        Buffer { uri, text: text.to_owned(), version: 1 }
    }

    pub fn close(&mut self, buffer: &Buffer) {
        self.notify("textDocument/didClose", json!({"textDocument": {"uri": buffer.uri}}));
    }

    pub fn position(&self, buffer: &Buffer, offset: usize) -> Value {
        let before = &buffer.text[..offset];
        let line = before.rsplit('\n').next().unwrap();
        let column = if self.counts_bytes { line.len() } else { line.encode_utf16().count() };
        json!({"line": before.matches('\n').count(), "character": column})
    }

    pub fn offset(&self, buffer: &Buffer, position: &Value) -> usize {
        let lines = buffer.text.split_inclusive('\n').take(position["line"].as_u64().unwrap() as usize);
        let mut offset = lines.map(str::len).sum();
        let mut column = position["character"].as_u64().unwrap() as usize;
        while column > 0 {
            let character = buffer.text[offset..].chars().next().unwrap();
            column -= if self.counts_bytes { character.len_utf8() } else { character.len_utf16() };
            offset += character.len_utf8();
        }
        offset
    }

    pub fn span(&self, buffer: &Buffer, range: &Value) -> Range<usize> {
        self.offset(buffer, &range["start"])..self.offset(buffer, &range["end"])
    }

    pub fn change(&mut self, buffer: &mut Buffer, changes: Value) {
        buffer.version += 1;
        let document = json!({"uri": buffer.uri, "version": buffer.version});
        self.notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": changes}));
    }

    pub fn edit(&mut self, buffer: &mut Buffer, range: Range<usize>, text: &str) {
        let positions =
            json!({"start": self.position(buffer, range.start), "end": self.position(buffer, range.end)});
        buffer.text.replace_range(range, text);
        self.change(buffer, json!([{"range": positions, "text": text}]));
    }

    pub fn replace(&mut self, buffer: &mut Buffer, old: &str, new: &str) {
        let start = buffer.text.find(old).unwrap();
        self.edit(buffer, start..start + old.len(), new);
    }

    pub fn apply(&mut self, buffer: &mut Buffer, edit: &Value) {
        for change in edit["changes"][&buffer.uri].as_array().unwrap().iter().rev() {
            self.edit(buffer, self.span(buffer, &change["range"]), change["newText"].as_str().unwrap());
        }
    }

    pub fn diagnostics(&mut self, buffer: &Buffer) -> Vec<Value> {
        self.settle();
        self.published
            .get(&buffer.uri)
            .map_or(Vec::new(), |published| published["diagnostics"].as_array().unwrap().clone())
    }

    pub fn codes(&mut self, buffer: &Buffer) -> Vec<String> {
        self.diagnostics(buffer)
            .iter()
            .map(|diagnostic| diagnostic["code"].as_str().unwrap().to_owned())
            .collect()
    }

    /// Asks about the place just inside the first occurrence of `landmark`.
    pub fn ask_at(&mut self, buffer: &Buffer, method: &str, landmark: &str, more: Value) -> Value {
        let position = self.position(buffer, buffer.text.find(landmark).unwrap() + landmark.len() - 1);
        let params =
            super::build::with(more, json!({"textDocument": {"uri": buffer.uri}, "position": position}));
        self.ask(&format!("textDocument/{method}"), params)
    }

    /// Opens `valid`, edits it into `typed`, and returns the completions at the `|` in that.
    pub fn completions(&mut self, name: &str, valid: &str, typed: &str) -> (Buffer, Vec<Value>) {
        let mut buffer = self.open(name, valid);
        buffer.text = typed.replacen('|', "", 1);
        let changes = json!([{"text": buffer.text}]);
        self.change(&mut buffer, changes);
        let params = json!({"textDocument": {"uri": buffer.uri}, "position": self.position(&buffer, typed.find('|').unwrap())});
        let items = self.request("textDocument/completion", params).as_array().cloned().unwrap_or_default();
        (buffer, items)
    }

    pub fn complete(&mut self, name: &str, valid: &str, typed: &str) -> Vec<String> {
        self.completions(name, valid, typed)
            .1
            .iter()
            .map(|item| item["label"].as_str().unwrap().to_owned())
            .collect()
    }

    pub fn hover(&mut self, buffer: &Buffer, landmark: &str) -> String {
        self.ask_at(buffer, "hover", landmark, json!({}))["result"]["contents"]["value"]
            .as_str()
            .unwrap_or_default()
            .to_owned()
    }

    pub fn actions(&mut self, buffer: &Buffer, offset: usize, kind: &str) -> Vec<Value> {
        let at = self.position(buffer, offset);
        let context = json!({"diagnostics": [], "only": [kind]});
        let params = json!({"textDocument": {"uri": buffer.uri}, "range": {"start": at, "end": at}, "context": context});
        self.request("textDocument/codeAction", params).as_array().unwrap().clone()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}
