//! Drives the real `tacit` and `tacitd`. Each test has a home, a daemon and a working folder of its own.
#![allow(clippy::unwrap_used)]

mod api;
mod assessors;
mod bad_input;
mod consent;
mod curation;
mod daemon;
mod erasure;
mod freshness;
mod graph;
mod learnings;
mod model;
mod observing;
mod passes;
mod recall;
mod replay;
mod support;
mod terminal;
