//! `export` and `import`.

mod export;
mod import;
mod markdown;
mod other_memories;

pub use export::export;
pub use import::import;
