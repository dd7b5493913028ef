//! What the two ends of a PDF say about it. Objects that are compressed, or in the middle, say nothing.

use memchr::memmem;

use super::Payload;

/// Room for a page tree with thousands of pages.
const WINDOW: usize = 64 << 10;

#[derive(Default)]
pub struct Pdf {
    pub pages: u32,
    pub is_encrypted: bool,
}

impl Pdf {
    pub fn read(payload: Payload) -> Pdf {
        let tail = if payload.is_within(WINDOW) { Vec::new() } else { payload.tail(WINDOW) };
        let mut pdf = Pdf::default();
        for dictionary in [&payload.head(WINDOW), &tail].into_iter().flat_map(|end| dictionaries(end)) {
            pdf.is_encrypted |= value(dictionary, "/Root").and(value(dictionary, "/Encrypt")).is_some();
            let is_page_tree = value(dictionary, "/Type").is_some_and(|kind| kind.starts_with(b"/Pages"));
            // An update appends a new root, which then counts.
            if is_page_tree && value(dictionary, "/Parent").is_none() {
                pdf.pages = value(dictionary, "/Count").and_then(number).unwrap_or(pdf.pages);
            } else if value(dictionary, "/Linearized").is_some() {
                pdf.pages = value(dictionary, "/N ").and_then(number).unwrap_or(pdf.pages);
            }
        }
        pdf
    }
}

/// Each object or trailer without its stream, since a page's text can hold any word. The first may be cut.
fn dictionaries(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    memmem::find_iter(bytes, "endobj").chain([bytes.len()]).filter_map(move |end| {
        let (is_first, object) = (start == 0, &bytes[std::mem::replace(&mut start, end)..end]);
        let is_whole = !is_first
            || memmem::find(object, b" obj").is_some()
            || memmem::find(object, b"trailer").is_some();
        is_whole.then(|| &object[..memmem::find(object, b"stream").unwrap_or(object.len())])
    })
}

fn value<'b>(dictionary: &'b [u8], key: &str) -> Option<&'b [u8]> {
    Some(dictionary[memmem::find(dictionary, key.as_bytes())? + key.len()..].trim_ascii_start())
}

fn number(value: &[u8]) -> Option<u32> {
    let digits = value.iter().take_while(|byte| byte.is_ascii_digit()).count();
    str::from_utf8(&value[..digits]).ok()?.parse().ok()
}
