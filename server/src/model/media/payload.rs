//! The two ends of base64 data. A payload can be megabytes, and all that is asked of it stands near one of them.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

#[derive(Clone, Copy)]
pub struct Payload<'t>(&'t str);

/// How each format starts.
const SIGNATURES: [(&[u8], &str); 4] = [
    (b"\xff\xd8\xff", "image/jpeg"),
    (b"\x89PNG", "image/png"),
    (b"GIF8", "image/gif"),
    (b"RIFF", "image/webp"),
];
pub const PDF: &str = "application/pdf";

/// Readers allow this much ahead of a PDF's header, or behind an end mark.
const SLACK: usize = 1024;

impl<'t> Payload<'t> {
    /// It may be a `data:` URL.
    pub fn new(data: &'t str) -> Payload<'t> {
        Payload(&data[Payload::url_prefix(data).map_or(0, str::len)..])
    }

    pub fn url_prefix(data: &str) -> Option<&str> {
        data.starts_with("data:").then(|| data.find(',').map(|comma| &data[..=comma]))?
    }

    /// Whether it is base64 throughout, in either alphabet and with or without line breaks.
    pub fn is_sound(self) -> bool {
        // With no early exit within a chunk, the compiler tests many bytes at a time.
        let is_symbol = |byte: u8| {
            byte.is_ascii_alphanumeric() | matches!(byte, b'+' | b'/' | b'=' | b'-' | b'_' | b'\r' | b'\n')
        };
        self.0
            .as_bytes()
            .chunks(4096)
            .all(|chunk| chunk.iter().fold(true, |all, &byte| all & is_symbol(byte)))
    }

    pub fn is_within(self, bytes: usize) -> bool {
        self.0.len() <= symbols_for(bytes)
    }

    /// About so many bytes from the start. Empty if that is not base64.
    pub fn head(self, bytes: usize) -> Vec<u8> {
        decode(self.symbols().take(symbols_for(bytes)).collect())
    }

    /// The same from the end, which only padded data or data with no line breaks shows.
    pub fn tail(self, bytes: usize) -> Vec<u8> {
        let odd = if self.0.trim_end().ends_with('=') { 0 } else { self.0.trim_end().len() % 4 };
        let mut symbols: Vec<_> = self.symbols().rev().take(symbols_for(bytes) + odd).collect();
        symbols.reverse();
        decode(symbols)
    }

    /// The media type that it starts like.
    pub fn format(self) -> Option<&'static str> {
        let start = self.head(12);
        let image = SIGNATURES.iter().find(|(signature, _)| start.starts_with(signature));
        let is_pdf = |head: &[u8]| memchr::memmem::find(head, b"%PDF-").is_some();
        image
            .map(|(_, format)| *format)
            .or_else(|| (is_pdf(&start) || is_pdf(&self.head(SLACK))).then_some(PDF))
    }

    /// Whether it starts like a format that has an end mark, and lacks that.
    pub fn is_cut_short(self) -> bool {
        let end: &[u8] = match self.format() {
            Some("image/jpeg") => b"\xff\xd9",
            Some("image/png") => b"IEND",
            Some(PDF) => b"%%EOF",
            _ => return false,
        };
        memchr::memmem::find(&self.tail(SLACK), end).is_none()
    }

    fn symbols(self) -> impl DoubleEndedIterator<Item = u8> {
        self.0.bytes().filter(|byte| !byte.is_ascii_whitespace()).map(|byte| match byte {
            b'-' => b'+',
            b'_' => b'/',
            _ => byte,
        })
    }
}

fn symbols_for(bytes: usize) -> usize {
    bytes.div_ceil(3) * 4
}

fn decode(mut symbols: Vec<u8>) -> Vec<u8> {
    // The last group may be cut anywhere, so it is filled up with zeros.
    symbols.truncate(symbols.iter().position(|&symbol| symbol == b'=').unwrap_or(symbols.len()));
    let length = symbols.len() * 3 / 4;
    symbols.resize(symbols.len().next_multiple_of(4), b'A');
    let mut bytes = STANDARD_NO_PAD.decode(symbols).unwrap_or_default();
    bytes.truncate(length);
    bytes
}
