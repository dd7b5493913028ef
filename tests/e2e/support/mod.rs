pub mod build;
pub mod editor;
pub mod harness;
pub mod project;
pub mod session;

pub const BINARY: &str = env!("CARGO_BIN_EXE_turnlint");

pub fn repository() -> &'static std::path::Path {
    std::path::Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}
