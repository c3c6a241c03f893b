//! Exports the user's own streams while writes go on. Copies of a team's stream and installed packs are left out.

use std::collections::HashMap;
use std::io::{self, Write};

use tacit_knowledge::{CurationEvent, Event, Id, ImportedCommand, LearningEvent, RecordedEvent, StreamId, Time};
use tacit_log::export;

use crate::{Error, Follower, LedgerReader, Result, Views};

/// How much an export holds.
#[derive(Default)]
pub struct ExportSummary {
    /// All learnings, whatever their status.
    pub learnings: u64,
    pub observations: u64,
}

impl Views {
    /// Whether the stream is the user's own, here or on their team's server.
    pub(crate) fn is_exported(&self, stream: StreamId) -> bool {
        matches!(stream, StreamId::User(_))
            || self.store.machine().user.is_some_and(|user| stream == StreamId::Org(user.org))
    }
}

impl LedgerReader {
    pub fn export(&self, out: &mut dyn Write, follower: &dyn Follower) -> Result<ExportSummary> {
        let (settings, mut streams) = (self.views().store.machine().settings(), self.log.streams()?);
        streams.retain(|stream| self.views().is_exported(*stream));
        writeln!(out, "{}", export::header(settings).map_err(io::Error::from)?)?;
        let mut lines =
            ExportWriter { out, summary: ExportSummary::default(), commands: 0, last: None, times: HashMap::new() };
        for stream in streams {
            self.log.each_event(stream, 0, |event| {
                if follower.is_stopping() { Err(Error::Stopping) } else { Ok(lines.add(event).map(|()| true)?) }
            })?;
        }
        lines.end_command()?;
        writeln!(lines.out, "{}", export::end(lines.commands))?;
        Ok(lines.summary)
    }
}

/// Gathers events into commands, and writes one line for each command.
struct ExportWriter<'a> {
    out: &'a mut dyn Write,
    summary: ExportSummary,
    commands: u64,
    last: Option<ImportedCommand>,
    /// The time of each learning's latest event. Exported times never go backwards for a learning, because an import
    /// would skip the earlier event as overtaken.
    times: HashMap<Id, Time>,
}

impl ExportWriter<'_> {
    fn add(&mut self, RecordedEvent { envelope, body }: RecordedEvent) -> io::Result<()> {
        // Positions mean nothing in another log.
        let is_local = |body: &Event| matches!(body, Event::Expired(_) | Event::Curation(CurationEvent::Progressed(_)));
        let Some(mut body) = body.filter(|body| !is_local(body)) else { return Ok(()) };
        if self.last.as_ref().is_some_and(|last| last.request != envelope.request) {
            self.end_command()?;
        }
        let command = self.last.get_or_insert_with(|| ImportedCommand {
            scope: envelope.cursor.stream.scope(),
            request: envelope.request,
            action: envelope.action,
            role: envelope.caller.role,
            channel: envelope.caller.channel,
            time: envelope.time,
            events: Vec::new(),
            erasure_digests: Vec::new(),
        });
        if let Event::Learning(id, change) = &mut body {
            let latest = self.times.entry(*id).or_default();
            command.time = command.time.max(*latest);
            *latest = command.time;
            match change {
                LearningEvent::Remembered(_) => self.summary.learnings += 1,
                // They are of no use without this log's key.
                LearningEvent::Erased(erasure) => erasure.digests.clear(),
                _ => {}
            }
        }
        self.summary.observations += u64::from(matches!(body, Event::Observed(_)));
        command.events.push(body);
        Ok(())
    }

    fn end_command(&mut self) -> io::Result<()> {
        let Some(command) = self.last.take() else { return Ok(()) };
        self.commands += 1;
        writeln!(self.out, "{}", export::command(&command)?)
    }
}
