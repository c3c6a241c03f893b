//! Streams the planned transcripts to the daemon. Each batch is kept as it is sent, so an interruption loses nothing.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use prost::Message;
use serde_json::{Value, json};
use tacit_agents::history::History;
use tacit_api::v1::{PastStep, PossibleCorrection, ReportHistoryRequest};
use tacit_api::{MOST_ITEMS, MOST_REQUEST_BYTES};
use tacit_common::error::Result;
use tacit_common::output::{count, note};
use tacit_common::session::Session;

use super::Plan;

/// Small batches let the hooks write in between.
const BATCH_STEPS: usize = MOST_ITEMS / 4;
const BATCH_BYTES: usize = 1 << 20;
/// The likeliest are kept. Together they fit in one request.
const MOST_CORRECTIONS: usize = 10_000;

#[derive(Default)]
pub struct ReadSummary {
    added: u32,
    known: u32,
    left_out: u32,
    unreadable_lines: u64,
    pub corrections: Vec<PossibleCorrection>,
}

pub fn read(session: &Session, plan: Plan) -> Result<ReadSummary> {
    let style = ProgressStyle::with_template(
        "{bar:36} {decimal_bytes} of {decimal_total_bytes}; Ctrl-C stops, and loses nothing",
    );
    let bar = ProgressBar::new(plan.bytes()).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    let mut summary = ReadSummary { unreadable_lines: plan.unreadable_lines, ..ReadSummary::default() };
    let mut history = History::new(plan.transcripts, plan.since);
    loop {
        let steps = summary.next_batch(&mut history);
        if steps.is_empty() {
            break;
        }
        let answer = session.call(session.patient.history().report_history(ReportHistoryRequest { steps }))?;
        summary.added += answer.added;
        summary.known += answer.known;
        summary.left_out += answer.left_out;
        summary.unreadable_lines += u64::from(answer.rejected);
        summary.corrections.extend(answer.corrections);
        if summary.corrections.len() > MOST_CORRECTIONS {
            summary.corrections.sort_by(|a, b| b.chance.total_cmp(&a.chance));
            summary.corrections.truncate(MOST_CORRECTIONS - MOST_ITEMS);
        }
        bar.set_position(history.bytes_read());
    }
    bar.finish_and_clear();
    history.counts.problems.iter().for_each(|problem| note(&format!("cannot read all of {problem}")));
    summary.unreadable_lines += history.counts.unreadable_lines;
    Ok(summary)
}

pub fn spinner(message: &'static str) -> ProgressBar {
    let spinner = ProgressBar::new_spinner().with_message(message);
    spinner.enable_steady_tick(Duration::from_millis(120));
    spinner
}

impl ReadSummary {
    fn next_batch(&mut self, history: &mut History) -> Vec<PastStep> {
        let (mut steps, mut bytes) = (Vec::new(), 0);
        while steps.len() < BATCH_STEPS
            && bytes < BATCH_BYTES
            && let Some(step) = history.next()
        {
            let length = step.encoded_len();
            if length > MOST_REQUEST_BYTES - 2 * BATCH_BYTES {
                self.unreadable_lines += 1;
                continue;
            }
            bytes += length;
            steps.push(step);
        }
        steps
    }

    pub fn json(&self) -> Value {
        let Self { added, known, left_out, unreadable_lines, .. } = self;
        json!({"observed": added, "known": known, "steps_left_out": left_out, "unreadable_lines": unreadable_lines})
    }

    pub fn text(&self) -> String {
        let mut parts = vec![format!("Observed {}", count(self.added, "new call"))];
        parts.extend((self.known > 0).then(|| format!("knew {} already", self.known)));
        parts
            .extend((self.left_out > 0).then(|| format!("left out {} in folders that are off or gone", self.left_out)));
        parts.extend(
            (self.unreadable_lines > 0).then(|| format!("could not read {}", count(self.unreadable_lines, "line"))),
        );
        parts.join(", ") + ".\n"
    }
}
