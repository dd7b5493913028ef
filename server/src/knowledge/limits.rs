//! How much one request may hold.

use super::models::Model;
use super::pasted::Pasted;

pub const MEGABYTE: u64 = 1 << 20;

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
    /// A request with more images than this has a lower limit on their sides.
    pub few_images: u64,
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
            few_images: 20,
            side_among_many: 3000,
            images: most,
            counts_documents: platform != Platform::Anthropic,
            pdf_pages: most,
        }
    }

    /// Limits change, and differ by account, so one that an error names outranks the table.
    pub fn heed(&mut self, error: &Pasted) {
        let heed = |limit: &mut u64, phrases: &[&str], unit: u64| {
            *limit = error.number_after(phrases).map_or(*limit, |number| (number * unit as f64) as u64);
        };
        if error.says("request_too_large") || error.says("request exceeds the maximum") {
            self.request_bytes = REQUEST_BYTES_ELSEWHERE;
        }
        heed(&mut self.request_bytes, &["request too large (max"], MEGABYTE);
        heed(&mut self.image_bytes, &["image exceeds"], MEGABYTE);
        heed(&mut self.image_bytes, &["image base64 size", "exceeds api limit ("], MEGABYTE);
        heed(&mut self.image_side, &["max allowed size:"], 1);
        heed(&mut self.side_among_many, &["many-image requests:"], 1);
        heed(&mut self.images, &["too many images", ">"], 1);
        heed(&mut self.images, &["too much media", ">"], 1);
        if error.says("pdf pages") {
            heed(&mut self.pdf_pages, &["a maximum of"], 1);
        }
        if error.says("many-image") {
            self.few_images = 0;
        }
        self.counts_documents |= error.says("images and documents");
    }
}
