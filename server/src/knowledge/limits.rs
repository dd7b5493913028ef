//! How much one request may hold.

use super::models::Model;

pub const MEGABYTE: u64 = 1 << 20;

/// A request with more images than this has a lower limit on their size.
pub const MANY_IMAGES: u64 = 20;

/// What Claude Platform on AWS, Microsoft Foundry and Anthropic's service on Google Cloud take. No body shows those.
pub const REQUEST_BYTES_ELSEWHERE: u64 = 32 * MEGABYTE;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Platform {
    #[default]
    Anthropic,
    Bedrock,
    Vertex,
}

#[derive(Clone, Copy)]
pub struct Limits {
    pub request_bytes: u64,
    /// Of its base64 text.
    pub image_bytes: u64,
    pub image_side: u64,
    pub side_among_many: u64,
    pub images: u64,
    /// Whether documents count towards the numbers of images.
    pub counts_documents: bool,
    pub pdf_pages: u64,
}

impl Platform {
    /// By the body's `anthropic_version`.
    pub fn named(version: &str) -> Platform {
        match version.split('-').next() {
            Some("bedrock") => Platform::Bedrock,
            Some("vertex") => Platform::Vertex,
            _ => Platform::Anthropic,
        }
    }
}

impl Limits {
    pub fn of(platform: Platform, model: Option<&Model>) -> Limits {
        let (request, image) = match platform {
            Platform::Anthropic => (128, 10),
            Platform::Bedrock => (20, 5),
            Platform::Vertex => (30, 10),
        };
        let most = if model.is_some_and(|model| model.has_small_window) { 100 } else { 600 };
        Limits {
            request_bytes: request * MEGABYTE,
            image_bytes: image * MEGABYTE,
            image_side: 8000,
            side_among_many: 3000,
            images: most,
            counts_documents: platform != Platform::Anthropic,
            pdf_pages: most,
        }
    }
}
