//! What the command line, the agents' hooks and the language server share: reaching and starting the daemon, errors
//! with hints, and showing the API's messages.

pub mod error;
pub mod head_and_tail;
pub mod input;
pub mod output;
pub mod process;
pub mod session;
pub mod show;
pub mod uri;
