//! The changes to a checkout's published files, worked out in memory so that they can be shown before they are made.

use tacit_access::{Error, Result};
use tacit_knowledge::identity::published_mark;
use tacit_knowledge::{Anchor, Digest, Id, Kind, limits};
use tacit_sources::CheckoutView;

use crate::draft::Draft;
use crate::instruction_file::InstructionFile;
use crate::placing::place_for_lines;
use crate::publication::Publication;
use crate::record::{Entry, MOST_ENTRIES, RECORD, Record};
use crate::target::{self, is_untracked_on_purpose};
use crate::text_file::TextFile;
use crate::written_files::WrittenFiles;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum LineOutcome {
    Added,
    Updated,
    Unchanged,
    /// A person has changed its words or its guards, which stay as they are.
    Edited,
    /// A person has deleted it, and it is not put back.
    Deleted,
    Removed,
    Confirmed,
}

/// What becomes of one line.
#[derive(Clone, Debug)]
pub struct LineChange {
    pub id: String,
    pub outcome: LineOutcome,
    /// These are as they will be, and empty if there will be no line.
    pub path: String,
    pub words: String,
    pub kind: Kind,
    /// A description of each guard.
    pub guards: Vec<String>,
}

pub struct Plan<'a> {
    view: CheckoutView<'a>,
    /// The files as they were.
    pub publication: Publication,
    record: Record,
    record_file: TextFile,
    /// The file that new lines go in, and then the others that have published lines.
    files: Vec<InstructionFile>,
    is_file_named: bool,
    /// Tells this person's choice of a place for new lines from another's.
    seed: String,
    /// The key of the part after which the next new line goes.
    place: Option<String>,
    pub changes: Vec<LineChange>,
    pub notices: Vec<String>,
}

impl<'a> Plan<'a> {
    /// `file` is from the checkout's root. Without it, the project's own instruction file is used.
    pub fn new(view: CheckoutView<'a>, file: Option<&str>, user: Id) -> Result<Self> {
        let (root, publication) = (&view.root.path, Publication::read(view)?);
        let target = file.map_or_else(|| target::choose(view, &publication), String::from);
        let mut files = vec![InstructionFile::open(root, &target)?];
        for line in &publication.lines {
            if files.iter().all(|known| known.file.path != line.path) {
                files.push(InstructionFile::open(root, &line.path)?);
            }
        }
        let record_file = TextFile::open(root, RECORD)?;
        if record_file.path != RECORD {
            return Err(Error::PublishedFile { place: RECORD.into(), why: "it is a link".into() });
        }
        let (record, is_file_named, seed) = (Record::parse(&record_file.text)?, file.is_some(), user.to_string());
        let (place, changes, notices) = Default::default();
        Ok(Self { view, publication, record, record_file, files, is_file_named, seed, place, changes, notices })
    }

    /// The file that new lines go in.
    pub fn target(&self) -> &str {
        &self.files[0].file.path
    }

    /// The id of the one line or entry that starts with `prefix`.
    pub fn line_id(&self, prefix: &str) -> Option<String> {
        let prefix = prefix.trim().trim_start_matches("tacit:").to_lowercase();
        let ids = self.publication.distinct_lines().map(|line| line.id.as_str()).chain(self.publication.deleted());
        match Vec::from_iter(ids.filter(|id| !prefix.is_empty() && id.starts_with(&prefix)))[..] {
            [id] => Some(id.into()),
            _ => None,
        }
    }

    fn words_of(&self, id: &str) -> Vec<String> {
        self.files.iter().flat_map(|file| file.words_of(id)).map(String::from).collect()
    }

    /// Publishes a learning that was named. With `overwrite`, also over what a person has edited or deleted.
    pub fn publish(&mut self, draft: &Draft, overwrite: bool) -> Result<()> {
        let is_new = self.words_of(&draft.id).is_empty();
        if is_new && self.record.entry(&draft.id).is_some() && !overwrite {
            self.note(&draft.id, LineOutcome::Deleted);
            return Ok(());
        }
        let twin = self.publication.lines.iter().find(|line| line.words == draft.words).map(|line| line.id.clone());
        if let Some(twin) = twin.filter(|_| is_new && draft.guards.is_empty() && !self.is_file_named) {
            self.note(&twin, LineOutcome::Unchanged);
            return Ok(());
        }
        let is_added = is_new || (self.is_file_named && self.files[0].words_of(&draft.id).next().is_none());
        if is_added {
            self.add(draft)?;
        }
        let outcome = self.update(draft, overwrite || is_new)?;
        self.note(&draft.id, if is_added { LineOutcome::Added } else { outcome });
        self.notices.extend(draft.notices.iter().cloned());
        Ok(())
    }

    /// Brings a line that is there in step with its learning, unless a person has edited it.
    pub fn refresh(&mut self, draft: &Draft) -> Result<()> {
        if !self.has_decided(&draft.id) && self.update(draft, false)? == LineOutcome::Updated {
            self.note(&draft.id, LineOutcome::Updated);
        }
        Ok(())
    }

    pub fn has_decided(&self, id: &str) -> bool {
        self.changes.iter().any(|change| change.id == id)
    }

    fn add(&mut self, draft: &Draft) -> Result<()> {
        let (view, target) = (self.view, &mut self.files[0]);
        let after =
            self.place.take().unwrap_or_else(|| place_for_lines(view, &target.file.path, target.parts(), &self.seed));
        // A second file gets the words that the first has.
        let words = self.publication.line(&draft.id).map_or(&draft.words, |line| &line.words);
        target.add(&draft.id, words, &after)?;
        let mut entry = self.record.entry(&draft.id).cloned().unwrap_or_default();
        let is_usual =
            target.file.path == target::DEFAULT_FILE || target::usual_files(view).contains(&target.file.path);
        if !is_usual && ![&target.file.path, ""].contains(&entry.file.as_str()) {
            return Err(target
                .file
                .refuse(format!("{} is published in another file; remove it from there first", draft.id)));
        }
        entry.file = if is_usual { entry.file } else { target.file.path.clone() };
        self.record.set(Entry { id: draft.id.clone(), ..entry }, &after);
        self.place = Some(draft.id.clone());
        Ok(limits::count("published lines", self.record.entries().count(), MOST_ENTRIES)?)
    }

    fn update(&mut self, draft: &Draft, overwrite: bool) -> Result<LineOutcome> {
        let old = self.record.entry(&draft.id).cloned().unwrap_or_default();
        let old_words = self.words_of(&draft.id);
        // Whoever took a line up is not its publisher, so what they write counts as a person's edit.
        let is_untouched = |words: &str| !draft.is_copy && old.is_as_written(words);
        for file in &mut self.files {
            file.replace(&draft.id, Some(&draft.words), |words| overwrite || is_untouched(words))?;
        }
        let words = self.words_of(&draft.id);
        let has_words = words.contains(&draft.words);

        let mut entry = Entry { id: draft.id.clone(), deleted: false, ..old.clone() };
        let wanted = Entry { guards: draft.guards.iter().map(Into::into).collect(), ..Entry::default() };
        let is_accepted = !draft.is_copy || draft.kind == Kind::Rule;
        if is_accepted && (overwrite || draft.is_copy || !old.are_guards_edited()) {
            (entry.rule, entry.guards) = (draft.kind == Kind::Rule, wanted.guards.clone());
        }
        let has_guards = entry.guards == wanted.guards || !is_accepted;
        if !draft.is_copy {
            entry.words_mark = if has_words { published_mark(&[&draft.words]) } else { entry.words_mark };
            entry.guards_mark = if has_guards { wanted.mark_of_guards() } else { entry.guards_mark };
        }
        // Words that a person has changed may rest on other code, so their citations are left to `confirm`.
        if has_words {
            entry.paths.clone_from(&draft.paths);
            let is_cited_by_hand = draft.anchors.is_empty() && old_words == words && !overwrite;
            if !is_cited_by_hand {
                entry.cite(&draft.anchors);
            }
        }
        let is_changed = entry != old || words != old_words;
        self.record.set(entry, "");
        Ok(match () {
            () if is_changed => LineOutcome::Updated,
            () if has_words && has_guards => LineOutcome::Unchanged,
            () => LineOutcome::Edited,
        })
    }

    /// Takes a line and its entry out, so that it can be published again as if it never had been.
    pub fn remove(&mut self, id: &str) -> Result<()> {
        self.files.iter_mut().try_for_each(|file| file.replace(id, None, |_| true))?;
        self.record.remove(id);
        self.note(id, LineOutcome::Removed);
        Ok(())
    }

    /// Records that a line holds for the code as it is now. `cited` replaces what is gone.
    pub fn confirm(&mut self, id: &str, cited: &[Anchor]) -> Result<()> {
        let line = self.publication.line(id).ok_or_else(|| Error::UnknownLine(id.into()))?;
        let old = self.publication.entry(line);
        let mut entry = old.clone();
        entry.confirm(self.view, self.record.row(id).map_or(0, |row| row.line), cited)?;
        let outcome = if entry == old { LineOutcome::Unchanged } else { LineOutcome::Confirmed };
        self.record.set(entry, "");
        self.note(id, outcome);
        Ok(())
    }

    fn note(&mut self, id: &str, outcome: LineOutcome) {
        let line =
            self.files.iter().find_map(|file| Some((file.file.path.clone(), file.words_of(id).next()?.to_owned())));
        let entry = self.record.entry(id).filter(|_| line.is_some());
        let guards = entry.and_then(|entry| entry.guards().ok()).unwrap_or_default();
        let guards = guards.iter().map(|guard| guard.condition.to_string()).collect();
        let kind = if entry.is_some_and(|entry| entry.rule) { Kind::Rule } else { Kind::Fact };
        let (path, words) = line.unwrap_or_default();
        self.changes.push(LineChange { id: id.into(), outcome, path, words, kind, guards });
    }

    /// Drops the guards and citations of the lines that people have deleted, and checks that all can be written.
    pub fn finish(&mut self) -> Result<()> {
        let is_due = |entry: &&Entry| !entry.deleted && self.words_of(&entry.id).is_empty();
        for id in Vec::from_iter(self.record.entries().filter(is_due).map(|entry| entry.id.clone())) {
            self.record.set(Entry { id: id.clone(), deleted: true, ..Entry::default() }, "");
            if !self.has_decided(&id) {
                self.note(&id, LineOutcome::Deleted);
            }
        }
        if !self.record.entries().eq(self.publication.record.entries()) {
            self.record_file.text = self.record.text(self.record_file.line_end());
            Record::parse(&self.record_file.text)?;
        }
        let ignored = self.changed_files().filter(|file| is_untracked_on_purpose(self.view, &file.path));
        let ignored =
            Vec::from_iter(ignored.map(|file| format!("Git ignores {}, so no clone will have it", file.path)));
        self.notices.extend(ignored);
        self.changed_files().try_for_each(|file| file.bytes().map(drop))
    }

    fn changed_files(&self) -> impl Iterator<Item = &TextFile> {
        self.files.iter().map(|file| &file.file).chain([&self.record_file]).filter(|file| file.is_changed())
    }

    pub fn changed_paths(&self) -> Vec<String> {
        self.changed_files().map(|file| file.path.clone()).collect()
    }

    pub fn diff(&self) -> String {
        self.changed_files().map(TextFile::diff).collect()
    }

    /// Equal for two plans that do the same to the same words and guards, whatever the ids of new lines.
    pub fn digest(&self) -> String {
        let described = |change: &LineChange| {
            let LineChange { outcome, path, words, kind, guards, .. } = change;
            format!("{outcome}\0{path}\0{words}\0{kind}\0{}\n", guards.join("\0"))
        };
        Id(Digest::of(self.changes.iter().map(described).collect::<String>()).0).to_string()
    }

    /// Neither file is replaced until both are on the disk. A line goes first, since an entry without one is a deletion.
    pub fn write(&self) -> Result<WrittenFiles> {
        let staged = self.changed_files().map(TextFile::stage).collect::<Result<Vec<_>>>()?;
        staged.into_iter().try_for_each(|file| file.commit())?;
        Ok(WrittenFiles { root: self.view.root.path.clone(), files: self.changed_files().cloned().collect() })
    }

    /// After a write: says which of the project's agents will not load the new lines.
    pub fn unread_notices(&self, view: CheckoutView) -> Vec<String> {
        let last = self.files[0].parts().iter().find(|part| Some(&part.key) == self.place.as_ref());
        last.map(|last| target::unread_by(view, self.target(), last.lines.last)).unwrap_or_default()
    }
}
