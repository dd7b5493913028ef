//! Reads JSON-RPC messages from a byte stream, and finds its footing again after a bad one.

use std::io::{BufRead, Read};

use serde_json::Value;
use tower_lsp::jsonrpc::{Error, Id, Request, Response};

use crate::base::surrogates;
use crate::base::text::MAX_FILE_BYTES;

const LENGTH_HEADER: &str = "content-length:";
const LONGEST_HEADER: u64 = 64 << 10;

pub enum Incoming {
    Request(Request),
    Response(Response),
    /// The answer to a frame that is not JSON-RPC.
    Refused(Response),
}

/// `None` at the end of the stream.
pub fn read(input: &mut impl BufRead) -> Option<Incoming> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        input.take(LONGEST_HEADER).read_until(b'\n', &mut line).ok().filter(|&read| read > 0)?;
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        // After a frame with a wrong length, its leftovers run into the next header.
        if let Some((_, value)) = line.rsplit_once(LENGTH_HEADER) {
            length = value.trim().parse::<u64>().ok().filter(|&length| length <= MAX_FILE_BYTES);
        } else if line.trim().is_empty()
            && let Some(length) = length.take().filter(|&length| length > 0)
        {
            let mut body = Vec::new();
            body.try_reserve_exact(length as usize).ok();
            input.take(length).read_to_end(&mut body).ok()?;
            return Some(decode(body));
        }
    }
}

fn decode(body: Vec<u8>) -> Incoming {
    let refuse = |id, error| Incoming::Refused(Response::from_error(id, error));
    // A JavaScript client writes half an emoji as a lone surrogate. U+FFFD is as long, so positions hold.
    let parsed = serde_json::from_slice(&body).or_else(|_| {
        let mut text = String::from_utf8_lossy(&body).into_owned();
        surrogates::mask(&mut text);
        serde_json::from_str(&text)
    });
    drop(body);
    let Ok(parsed) = parsed else { return refuse(Id::Null, Error::parse_error()) };
    let Value::Object(mut message) = parsed else { return refuse(Id::Null, Error::invalid_request()) };
    let id = message.get("id").and_then(|id| serde_json::from_value::<Id>(id.clone()).ok());
    let Some(Value::String(method)) = message.remove("method") else {
        let response = serde_json::from_value(Value::Object(message));
        return response
            .map_or_else(|_| refuse(id.unwrap_or(Id::Null), Error::invalid_request()), Incoming::Response);
    };
    // tower-lsp refuses a `shutdown` that has any `params`, even null.
    let params = message.remove("params").filter(|params| !params.is_null() && method != "shutdown");
    let mut request = Request::build(method);
    if let Some(id) = id {
        request = request.id(id);
    }
    if let Some(params) = params {
        request = request.params(params);
    }
    Incoming::Request(request.finish())
}
