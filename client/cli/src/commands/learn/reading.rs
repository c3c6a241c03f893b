//! Streams the planned transcripts to the daemon. Each batch is kept as it is sent, so an interruption loses nothing.

use std::sync::mpsc;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Value, json};
use tacit_agents::history::History;
use tacit_api::MOST_ITEMS;
use tacit_api::v1::{PossibleCorrection, ReportHistoryRequest, ReportHistoryResponse};
use tacit_common::error::Result;
use tacit_common::output::{count, note};
use tacit_common::session::Session;

use super::Plan;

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
    // The next batch is read while the daemon works on this one.
    let ((sender, batches), progress) = (mpsc::sync_channel(1), bar.clone());
    let reading = std::thread::spawn(move || {
        let mut history = History::new(plan.transcripts, plan.since);
        while let Some(steps) = history.next_batch()
            && sender.send(steps).is_ok()
        {
            progress.set_position(history.bytes_read());
        }
        history.counts
    });
    for steps in batches {
        let answer = session.call(session.patient.history().report_history(ReportHistoryRequest { steps }));
        summary.add(answer.inspect_err(|_| bar.finish_and_clear())?);
    }
    let counts = reading.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    bar.finish_and_clear();
    counts.problems.iter().for_each(|problem| note(&format!("cannot read all of {problem}")));
    summary.unreadable_lines += counts.unreadable_lines;
    Ok(summary)
}

pub fn spinner(message: &'static str) -> ProgressBar {
    let spinner = ProgressBar::new_spinner().with_message(message);
    spinner.enable_steady_tick(Duration::from_millis(120));
    spinner
}

impl ReadSummary {
    fn add(&mut self, answer: ReportHistoryResponse) {
        self.added += answer.added;
        self.known += answer.known;
        self.left_out += answer.left_out;
        self.unreadable_lines += u64::from(answer.rejected);
        self.corrections.extend(answer.corrections);
        if self.corrections.len() > MOST_CORRECTIONS {
            self.corrections.sort_by(|a, b| b.chance.total_cmp(&a.chance));
            self.corrections.truncate(MOST_CORRECTIONS - MOST_ITEMS);
        }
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
