//! The API's messages as JSON for programs, and as text for people.

mod cited;
pub mod explanation;
pub mod guards;
pub mod json;
pub mod text;

pub fn timestamp(time: Option<prost_types::Timestamp>) -> Option<jiff::Timestamp> {
    time.and_then(|time| jiff::Timestamp::new(time.seconds, time.nanos).ok())
}
