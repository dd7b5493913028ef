//! An image or a document, as far as its headers show it.

mod payload;
mod pdf;

pub use payload::{PDF, Payload};
use pdf::Pdf;

use crate::syntax::json::Node;

/// A JPEG gives its size only after all its metadata.
const HEADER_BYTES: [usize; 4] = [48, 4 << 10, 128 << 10, 2 << 20];

/// Every figure is 0 where it is not known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Media {
    pub is_image: bool,
    /// The length of its base64 text.
    pub bytes: u32,
    /// The longer one, in pixels.
    pub side: u32,
    pub pages: u32,
    pub is_encrypted: bool,
}

impl Media {
    /// The base64 data of an image or a document.
    pub fn data(block: Node) -> Option<Node> {
        block.get("source").filter(|source| source.tag() == Some("base64"))?.get("data")
    }

    pub fn read(block: Node) -> Media {
        let mut media = Media { is_image: block.tag() == Some("image"), ..Media::default() };
        let Some(data) = Media::data(block).and_then(Node::as_str) else { return media };
        let payload = Payload::new(data);
        media.bytes = data.len() as u32;
        match payload.format() {
            Some(PDF) if !media.is_image => {
                Pdf { pages: media.pages, is_encrypted: media.is_encrypted } = Pdf::read(payload)
            }
            // imagesize would take any bytes behind the signature for the header.
            Some("image/png")
                if !payload.head(16).get(12..).is_some_and(|chunk| chunk.starts_with(b"IHDR")) => {}
            Some(format) if format != PDF && media.is_image => {
                let size = HEADER_BYTES
                    .into_iter()
                    .find_map(|bytes| imagesize::blob_size(&payload.head(bytes)).ok());
                media.side = size.map_or(0, |size| size.width.max(size.height) as u32);
            }
            _ => {}
        }
        media
    }

    pub fn noun(self) -> &'static str {
        if self.is_image { "image" } else { "document" }
    }
}
