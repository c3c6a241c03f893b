//! Converts between the API's messages and the engine's types.

pub mod bank;
pub mod conversation;
pub mod curation;
pub mod event;
mod failure;
pub mod guard;
pub mod history;
pub mod request;
pub mod response;
pub mod source;
pub mod team;
pub mod usage;

pub use failure::Failure;
