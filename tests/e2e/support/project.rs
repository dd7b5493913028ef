//! A temporary folder in which to run the real binary.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub struct Project {
    folder: TempDir,
}

pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    pub fn new() -> Project {
        Project { folder: tempfile::tempdir().unwrap() }
    }

    pub fn with(name: &str, contents: impl AsRef<[u8]>) -> Project {
        let project = Project::new();
        project.write(name, contents);
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(super::BINARY);
        command.args(arguments).current_dir(self.folder.path()).env("NO_COLOR", "1");
        command.env("CLAUDE_CONFIG_DIR", self.path("claude")).env_remove("CLAUDE_CODE_PROJECT_DIR_NAME");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        self.pipe("", arguments)
    }

    pub fn pipe(&self, input: &str, arguments: &[&str]) -> Run {
        let mut child = self.command(arguments).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run {
            status: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    /// `check` with the JSON report.
    pub fn check(&self, arguments: &[&str]) -> Run {
        self.run(&[&["check", "--output-format", "json"], arguments].concat())
    }
}

impl Run {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|_| panic!("not JSON: {}{}", self.stdout, self.stderr))
    }

    /// One field of every diagnostic in the JSON report.
    pub fn each(&self, field: &str) -> Vec<String> {
        let report = self.json();
        report["diagnostics"]
            .as_array()
            .unwrap()
            .iter()
            .map(|item| item[field].as_str().unwrap().replace('\\', "/"))
            .collect()
    }
}
