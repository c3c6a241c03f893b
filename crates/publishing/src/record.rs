//! The record: the guards and citations of the published lines, as JSON Lines.
//!
//! It has one row for each line and each gap of the section, in the same order. So two changes that merge in the
//! section also merge here. A row that has not changed is written back as it was read.

use serde::{Deserialize, Serialize};
use tacit_access::Result;
use tacit_documents::published::GAPS;
use tacit_intake::vet_guards;
use tacit_knowledge::identity::published_mark;
use tacit_knowledge::{Guard, GuardCondition, GuardFields, limits};

use crate::citations::RecordedCitation;
use crate::publication::Fault;

pub const RECORD: &str = ".tacit/published.jsonl";
const FORMAT: u64 = 1;
const ABOUT: &str =
    "The guards and citations of the lines that `tacit publish` wrote. No guard holds until you accept it.";
const MOST_BYTES: usize = 1 << 20;
pub const MOST_ENTRIES: usize = 500;

/// What is recorded of one published line.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    pub id: String,
    /// A person has deleted its line.
    #[serde(skip_serializing_if = "is_default")]
    pub deleted: bool,
    /// The instruction file, if it is not one that agents load by its name.
    #[serde(skip_serializing_if = "is_default")]
    pub file: String,
    #[serde(skip_serializing_if = "is_default")]
    pub rule: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub paths: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) guards: Vec<RecordedGuard>,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) cites: Vec<RecordedCitation>,
    /// The marks of the words and of the guards that its publisher wrote. What differs from them is a person's edit.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) words_mark: String,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) guards_mark: String,
}

/// [`GuardFields`], as the record has them. An unknown field is kept, and makes the guard unusable.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct RecordedGuard {
    #[serde(skip_serializing_if = "is_default")]
    never: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    on_branch: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    never_edit: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    never_write: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    in_files: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    before: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    require: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    require_change: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    remind_at: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    remind_at_files: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    before_finishing: Option<String>,
    #[serde(flatten)]
    unknown: serde_json::Map<String, serde_json::Value>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl From<&GuardCondition> for RecordedGuard {
    fn from(condition: &GuardCondition) -> Self {
        let GuardFields {
            never,
            on_branch,
            never_edit,
            never_write,
            in_files,
            before,
            require,
            require_change,
            remind_at,
            remind_at_files,
            before_finishing,
        } = condition.fields();
        let unknown = Default::default();
        Self {
            never,
            on_branch,
            never_edit,
            never_write,
            in_files,
            before,
            require,
            require_change,
            remind_at,
            remind_at_files,
            before_finishing,
            unknown,
        }
    }
}

impl RecordedGuard {
    fn guard(self) -> Result<Guard> {
        let Self {
            never,
            on_branch,
            never_edit,
            never_write,
            in_files,
            before,
            require,
            require_change,
            remind_at,
            remind_at_files,
            before_finishing,
            unknown,
        } = self;
        if !unknown.is_empty() {
            return Err(
                tacit_knowledge::Refusal::BadGuard("it has a field that this version does not know".into()).into()
            );
        }
        let fields = GuardFields {
            never,
            on_branch,
            never_edit,
            never_write,
            in_files,
            before,
            require,
            require_change,
            remind_at,
            remind_at_files,
            before_finishing,
        };
        Ok(Guard { condition: GuardCondition::from_fields(fields)?, is_paused: false, script_folder: None })
    }
}

impl Entry {
    pub fn has_guards(&self) -> bool {
        self.rule && !self.guards.is_empty()
    }

    /// It fails if any of them is one that a caller could not give.
    pub fn guards(&self) -> Result<Vec<Guard>> {
        limits::count("guards", self.guards.len(), limits::GUARDS)?;
        let guards = self.guards.iter().filter(|_| self.rule).cloned().map(RecordedGuard::guard);
        let mut guards = Guard::merged(&[], guards.collect::<Result<Vec<_>>>()?);
        vet_guards(&mut guards)?;
        Ok(guards)
    }

    /// The mark of the guards that it has now. It is empty if there are none.
    pub(crate) fn mark_of_guards(&self) -> String {
        let id = |guard: &RecordedGuard| guard.clone().guard().map(|guard| guard.condition.id().0).unwrap_or_default();
        let ids = Vec::from_iter(self.guards.iter().take(limits::GUARDS + 1).map(id));
        if ids.is_empty() { String::new() } else { published_mark(&ids) }
    }

    pub(crate) fn are_guards_edited(&self) -> bool {
        self.mark_of_guards() != self.guards_mark
    }

    pub(crate) fn is_as_written(&self, words: &str) -> bool {
        published_mark(&[words]) == self.words_mark
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Row {
    /// An entry's id or a gap's number.
    key: String,
    pub text: String,
    /// Where it was read, counted from 1.
    pub line: u32,
    pub entry: Option<Entry>,
}

#[derive(Clone, Debug)]
pub(crate) struct Record {
    pub rows: Vec<Row>,
}

impl Record {
    /// An empty text gives a record with no entries.
    pub fn parse(text: &str) -> std::result::Result<Self, Fault> {
        let fault = |line, why: &str| Fault { path: RECORD.into(), line, why: why.into() };
        if text.len() > MOST_BYTES {
            return Err(fault(1, "it is larger than 1 MB"));
        }
        let mut rows = Vec::<Row>::new();
        for (text, line) in text.lines().zip(1..).filter(|(text, _)| !text.trim().is_empty()) {
            let row = Row::parse(text, line).map_err(|why| fault(line, &why))?;
            // A merge may leave a row twice.
            match rows.iter().find(|earlier| earlier.key == row.key) {
                Some(earlier) if earlier.entry != row.entry => {
                    return Err(fault(line, &format!("it differs from line {}, which has the same id", earlier.line)));
                }
                Some(_) => {}
                None if rows.len() > MOST_ENTRIES + GAPS as usize => {
                    return Err(fault(line, "it has too many entries"));
                }
                None => rows.push(row),
            }
        }
        if rows.is_empty() {
            let plain =
                |key: String, value: serde_json::Value| Row { key, text: value.to_string(), line: 0, entry: None };
            rows.push(plain(String::new(), serde_json::json!({"format": FORMAT, "about": ABOUT})));
            rows.extend((1..=GAPS).map(|number| plain(number.to_string(), serde_json::json!({"gap": number}))));
        }
        Ok(Self { rows })
    }

    pub fn text(&self, line_end: &str) -> String {
        self.rows.iter().flat_map(|row| [row.text.as_str(), line_end]).collect()
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.rows.iter().filter_map(|row| row.entry.as_ref())
    }

    pub fn row(&self, id: &str) -> Option<&Row> {
        self.rows.iter().find(|row| row.key == id)
    }

    pub fn entry(&self, id: &str) -> Option<&Entry> {
        self.row(id)?.entry.as_ref()
    }

    /// A new entry goes after the row with the key `after`, which is empty for the first row.
    pub fn set(&mut self, entry: Entry, after: &str) {
        let text = serde_json::to_string(&entry).expect("plain data can be serialised");
        let new = Row { key: entry.id.clone(), text, line: 0, entry: Some(entry) };
        let position = |key: &str| self.rows.iter().position(|row| row.key == key);
        match (position(&new.key), position(after)) {
            (Some(at), _) if self.rows[at].entry == new.entry => {}
            (Some(at), _) => self.rows[at] = new,
            (None, before) => self.rows.insert(before.map_or(self.rows.len(), |at| at + 1), new),
        }
    }

    pub fn remove(&mut self, id: &str) {
        self.rows.retain(|row| row.key != id);
    }
}

impl Row {
    fn parse(text: &str, line: u32) -> std::result::Result<Self, String> {
        if text.starts_with("<<<<<<< ") {
            return Err("it has a merge conflict".into());
        }
        let value: serde_json::Value = serde_json::from_str(text).map_err(|_| "it is not one JSON object a line")?;
        let row = |key, entry| Ok(Self { key, text: text.into(), line, entry });
        match (value.get("format"), value["gap"].as_u64()) {
            (Some(format), _) if *format == FORMAT => return row(String::new(), None),
            (Some(_), _) => return Err("it has the format of a later version of Tacit".into()),
            (None, Some(number @ ..100)) => return row(number.to_string(), None),
            (None, _) => {}
        }
        let entry: Entry = serde_json::from_value(value).map_err(|_| "a field of the entry has the wrong type")?;
        let is_id = entry.id.len() == tacit_knowledge::Id::SHORT && entry.id.bytes().all(|c| c.is_ascii_alphanumeric());
        if is_id { row(entry.id.clone(), Some(entry)) } else { Err("the entry has no id of eight characters".into()) }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Repositories hold these, so a value that has to change needs a new format.
    #[test]
    fn the_first_format_is_read_and_its_marks_are_the_same() {
        let text = r#"{"id":"3f9k2m1x","rule":true,"guards":[{"never":"git commit","on_branch":"main"}],"later":1}"#;
        let mut record = Record::parse(text).unwrap();
        let entry = record.entry("3f9k2m1x").unwrap().clone();
        assert_eq!(entry.guards().unwrap()[0].condition.to_string(), "stops `git commit` on the branch main");
        assert_eq!([entry.mark_of_guards(), published_mark(&["Commit on a branch."])], ["sy822r6p", "2wt745ke"]);
        record.set(entry, "");
        assert_eq!(record.text(""), text);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_text_is_refused_or_written_back_the_same(
            text in r#"((\{"id":"0000000[01]"(,"rule":true|,"guards":\[\{("never":"a"|"never_write":"\("|"a":1)?\}\]|,"cites":\[\{"path":"\.\./a"\}\]|,"paths":1){0,2}\}|\{"gap":[12]\}|\{"format":[12]\}|\[\]|é)?\r?\n){0,5}"#,
        ) {
            if let Ok(record) = Record::parse(&text) {
                record.entries().for_each(|entry| drop((entry.guards(), entry.anchors())));
                prop_assert_eq!(Record::parse(&record.text("\r\n")).unwrap().text("\n"), record.text("\n"));
            }
        }
    }
}
