//! Writes transcripts the way Claude Code does: one block a line, each the child of the line before.

use serde_json::{Value, json};

use super::build::*;

#[derive(Clone, Default)]
pub struct Session {
    pub records: Vec<Value>,
    tail: Option<String>,
}

impl Session {
    pub fn add(&mut self, uuid: &str, fields: Value) -> &mut Session {
        let minute = self.records.len();
        let envelope = json!({
            "uuid": uuid, "parentUuid": self.tail.replace(uuid.to_owned()), "sessionId": "s", "isSidechain": false,
            "version": "2.1.358", "cwd": "/work", "timestamp": format!("2027-01-01T{:02}:{:02}:00.000Z", minute / 60, minute % 60),
        });
        self.records.push(with(envelope, fields));
        self
    }

    pub fn user(&mut self, uuid: &str, content: Value) -> &mut Session {
        self.add(uuid, json!({"type": "user", "message": {"role": "user", "content": content}}))
    }

    pub fn say(&mut self, uuid: &str) -> &mut Session {
        self.user(uuid, json!(format!("prompt {uuid}")))
    }

    /// A prompt with its number along the conversation.
    pub fn turn(&mut self, uuid: &str, number: u32) -> &mut Session {
        self.say(uuid).line(uuid)["turnPosition"] = json!({"turnIndex": number});
        self
    }

    pub fn assistant(&mut self, uuid: &str, reply: &str, block: Value) -> &mut Session {
        self.add(uuid, json!({"type": "assistant", "message": with(assistant([block]), json!({"id": reply, "model": "claude-opus-4-8"}))}))
    }

    pub fn under(&mut self, parent: &str) -> &mut Session {
        self.tail = Some(parent.to_owned());
        self
    }

    pub fn point_to(&mut self, leaf: &str) -> &mut Session {
        self.records.push(json!({"type": "last-prompt", "leafUuid": leaf, "sessionId": "s"}));
        self
    }

    pub fn rejected(&mut self) -> &mut Session {
        self.failed("API Error: 400 due to tool use concurrency issues.", json!({}))
    }

    /// The client's note of a request that failed.
    pub fn failed(&mut self, words: &str, fields: Value) -> &mut Session {
        let message = with(assistant([text(words)]), json!({"model": "<synthetic>"}));
        let line = json!({"type": "assistant", "isApiErrorMessage": true, "message": message});
        self.add(&format!("error{}", self.records.len()), with(line, fields))
    }

    pub fn line(&mut self, uuid: &str) -> &mut Value {
        self.records.iter_mut().find(|record| record["uuid"] == uuid).unwrap()
    }

    /// Deletes a line as a person would, leaving its children dangling.
    pub fn delete(&mut self, uuid: &str) -> &mut Session {
        self.records.retain(|record| record["uuid"] != uuid);
        self
    }

    /// Deletes a line and links its children to its parent.
    pub fn unlink(&mut self, uuid: &str) -> &mut Session {
        let parent = self.line(uuid)["parentUuid"].clone();
        self.records
            .iter_mut()
            .filter(|record| record["parentUuid"] == uuid)
            .for_each(|child| child["parentUuid"] = parent.clone());
        self.delete(uuid)
    }

    pub fn written_by(&mut self, version: &str) -> &mut Session {
        self.records.iter_mut().for_each(|record| record["version"] = json!(version));
        self
    }

    pub fn text(&self) -> String {
        lines(&self.records)
    }
}

/// One call, then three in parallel whose results fork, then a last exchange.
pub fn healthy() -> Session {
    let mut session = Session::default();
    session
        .records
        .push(json!({"type": "api-request-blob", "message": user([without(result("ghost"), "content")])}));
    session.say("p1").add("note", json!({"type": "attachment"}));
    session.assistant("a", "m1", call("A")).user("ra", json!([result("A")])).assistant(
        "t1",
        "m2",
        text("One."),
    );
    session.say("p2").assistant("b", "m3", call("B")).assistant("c", "m3", call("C")).assistant(
        "d",
        "m3",
        call("D"),
    );
    session.under("d").user("rd", json!([result("D")])).under("b").user("rb", json!([result("B")]));
    session.under("c").user("rc", json!([result("C")])).assistant("t2", "m4", text("Two."));
    session.say("p3").assistant("t3", "m5", text("Three.")).point_to("t3");
    session
}
