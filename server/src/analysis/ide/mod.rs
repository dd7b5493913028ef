//! What an editor asks about a document, in byte ranges.

pub mod completion;
pub mod hover;
pub mod in_region;
pub mod links;
pub mod outline;
mod site;
