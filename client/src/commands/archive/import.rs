//! Sends an export to the daemon in parts, without holding it in memory.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use serde_json::{Value, json};
use tacit_api::v1::{ImportRequest, ImportResponse};
use tacit_api::{MOST_ITEMS, MOST_REQUEST_BYTES};

use super::other_memories;
use crate::arguments::Import;
use crate::failure::{Failure, Result};
use crate::input;
use crate::jsonl::Rejections;
use crate::output::{Report, count};
use crate::session::Session;

const BATCH_BYTES: usize = 1 << 20;
/// Leaves room for the header, and for the rest of the batch that a line ends.
const LINE_BYTES: usize = MOST_REQUEST_BYTES - 4 * BATCH_BYTES;
/// An export names its format within so many bytes.
const OPENING_BYTES: u64 = 4 << 10;
const NOT_AN_EXPORT: &str =
    "`tacit export` writes one. For notes use `tacit remember --jsonl`, and for another program's memory `--from`";

/// What tells an export's first and last lines from the others.
#[derive(Default, serde::Deserialize)]
struct Marks {
    format: Option<String>,
    end: Option<u64>,
}

pub fn import(session: &Session, import: Import) -> Result<Report> {
    if let Some(from) = import.from {
        return other_memories::import(session, from, &import);
    }
    let mut sender =
        Sender { session, request: ImportRequest::default(), numbers: Vec::new(), bytes: 0, total: Total::default() };
    let (mut is_whole, mut trouble) = (false, None);
    let (mut found, mut missing) = (0_u64, 0);
    for (number, line) in (1..).zip(lines(&import.file)?) {
        let Ok(line) = line.map_err(|error| trouble = Some(error)) else { break };
        let Ok(line) = String::from_utf8(line) else {
            sender.total.rejected.add(number, "it is not UTF-8; save the file as UTF-8".into());
            continue;
        };
        let line = line.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        match serde_json::from_str(line).unwrap_or_default() {
            _ if line.is_empty() => {}
            // Several exports may have been joined.
            Marks { format: Some(_), .. } => {
                sender.send()?;
                (sender.request.header, is_whole, found) = (line.into(), false, 0);
            }
            _ if sender.request.header.is_empty() => break,
            Marks { end: Some(written), .. } => (is_whole, missing) = (true, missing + written.saturating_sub(found)),
            _ => {
                found += 1;
                sender.add(number, line)?;
            }
        }
    }
    is_whole &= trouble.is_none();
    let (file, trouble) = (import.file.display(), trouble.map(|error| format!(" ({error})")).unwrap_or_default());
    if sender.request.header.is_empty() {
        return Err(Failure::new(
            format!("{file} does not begin as an export of Tacit's does{trouble}"),
            NOT_AN_EXPORT,
        ));
    }
    sender.send()?;
    let hint = "what came before was imported; import a whole copy for the rest";
    let cut_short = (!is_whole).then(|| Failure::new(format!("{file} is cut short{trouble}"), hint));
    // A line that could not be read has been reported as that.
    let has_gaps = (missing > 0 && sender.total.rejected.count() == 0).then(|| {
        let cause = format!("{file} lacks {} of the export; the others were imported", count(missing, "line"));
        Failure::new(cause, "import a whole copy for the rest")
    });
    Ok(sender.total.report(cut_short.or(has_gaps)))
}

/// If the first line is not a JSON object, the file is taken for an array or for indented JSON, and its values are lines.
fn lines(file: &Path) -> Result<Box<dyn Iterator<Item = io::Result<Vec<u8>>>>> {
    let mut reader = BufReader::new(input::stream(file)?);
    let line = |reader: &mut dyn BufRead| {
        let mut line = Vec::new();
        match reader.take(LINE_BYTES as u64).read_until(b'\n', &mut line) {
            Ok(LINE_BYTES) => Some(Err(io::Error::other(format!("a line is longer than {} MB", LINE_BYTES >> 20)))),
            read => read.map(|length| (length > 0).then_some(line)).transpose(),
        }
    };
    let mut first = Vec::new();
    let read = reader.by_ref().take(LINE_BYTES as u64).read_until(b'\n', &mut first);
    read.map_err(|error| input::unreadable(file, error))?;
    let is_by_line =
        first.trim_ascii().is_empty() || serde_json::from_slice(&first).is_ok_and(|first: Value| first.is_object());
    reader.by_ref().take(OPENING_BYTES).read_to_end(&mut first).map_err(|error| input::unreadable(file, error))?;
    // Another program's array would be read whole before it could be refused.
    let opening = String::from_utf8_lossy(first.get(..OPENING_BYTES as usize).unwrap_or(&first));
    if !is_by_line && !opening.contains("\"format\"") {
        return Ok(Box::new(std::iter::empty()));
    }
    let mut reader = io::Cursor::new(first).chain(reader);
    if is_by_line {
        return Ok(Box::new(std::iter::from_fn(move || line(&mut reader))));
    }
    Ok(Box::new(serde_json::Deserializer::from_reader(reader).into_iter().flat_map(|value| match value {
        Ok(Value::Array(values)) => values.iter().map(|value| Ok(value.to_string().into())).collect(),
        Ok(value) => vec![Ok(value.to_string().into())],
        Err(error) => vec![Err(error.into())],
    })))
}

struct Sender<'a> {
    session: &'a Session,
    request: ImportRequest,
    numbers: Vec<usize>,
    bytes: usize,
    total: Total,
}

impl Sender<'_> {
    fn add(&mut self, number: usize, line: &str) -> Result<()> {
        self.bytes += line.len();
        self.numbers.push(number);
        self.request.lines.push(line.into());
        if self.numbers.len() == MOST_ITEMS || self.bytes >= BATCH_BYTES { self.send() } else { Ok(()) }
    }

    fn send(&mut self) -> Result<()> {
        if self.request.header.is_empty() {
            return Ok(());
        }
        let request =
            ImportRequest { header: self.request.header.clone(), lines: std::mem::take(&mut self.request.lines) };
        let (taken, counts) =
            (self.session.call(self.session.patient.archive().import(request))?, &mut self.total.counts);
        counts.learnings += taken.learnings;
        counts.observations += taken.observations;
        counts.changes += taken.changes;
        counts.erased += taken.erased;
        counts.passed_over += taken.passed_over;
        let numbered = |(at, why): (u32, String)| Some((*self.numbers.get(at as usize)?, why));
        taken.rejected.into_iter().filter_map(numbered).for_each(|(line, why)| self.total.rejected.add(line, why));
        (self.numbers, self.bytes) = Default::default();
        Ok(())
    }
}

#[derive(Default)]
struct Total {
    counts: ImportResponse,
    rejected: Rejections,
}

impl Total {
    fn report(self, cut_short: Option<Failure>) -> Report {
        let ImportResponse { learnings, observations, changes, erased, passed_over, .. } = self.counts;
        let [added, seen, changed] =
            [(learnings, "learning"), (observations, "observation"), (changes, "later change")]
                .map(|(number, noun)| count(number, noun));
        let mut said = format!("Imported {added}, {seen} and {changed}.");
        said.extend((erased > 0).then(|| format!(" Erased {}, as was done there.", count(erased, "learning"))));
        said.extend(
            (passed_over > 0)
                .then(|| format!(" Passed over {}: known, overtaken or erased here.", count(passed_over, "line"))),
        );
        let unsound = (self.rejected.count() > 0).then(|| {
            let cause = format!("{} could not be read; the others were imported", count(self.rejected.count(), "line"));
            Failure::new(cause, "mend them, or find a sound copy, and import again: nothing is made twice")
        });
        let fields = json!({
            "learnings": learnings, "observations": observations, "changes": changes, "erased": erased,
            "passed_over": passed_over,
        });
        Report::new(crate::show::json::with(fields, self.rejected.report()), said).failing(cut_short.or(unsound))
    }
}
