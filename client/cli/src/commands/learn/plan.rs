//! Which transcripts `learn` will read, and how that is put to the person.

use std::collections::{BTreeMap, BTreeSet};

use indicatif::DecimalBytes;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::{Value, json};
use tacit_agents::history::{self, Relocation, Transcript};
use tacit_api::v1::{FolderState, PlaceFoldersRequest, Switch};
use tacit_common::error::{ClientError, Result, cannot};
use tacit_common::output::{count, inert, note, wrapped};
use tacit_common::session::Session;

use super::LearnArgs;
use crate::commands::consent;

const MOST_NAMED: usize = 5;
const WHAT_IS_KEPT: &str = "It keeps what the hooks would have, with secrets masked: each command with its error lines, \
    the path of each edit, and of other tools only that they ran. Your messages are searched for corrections, and none \
    is stored unless you make it a rule. No transcript is copied or changed.";

#[derive(Default)]
pub struct Plan {
    pub(super) transcripts: Vec<Transcript>,
    pub(super) since: Option<Timestamp>,
    pub(super) all: bool,
    pub(super) unreadable_lines: u64,
    /// The conversations, by the checkout or folder that they count for.
    included: BTreeMap<String, BTreeSet<String>>,
    /// The conversations that are left out. Those whose folder is gone are listed by that folder.
    elsewhere: BTreeSet<String>,
    off: BTreeSet<String>,
    gone: BTreeMap<String, BTreeSet<String>>,
}

impl Plan {
    pub fn new(session: &Session, args: &LearnArgs) -> Result<Self> {
        let user = std::env::home_dir().ok_or_else(|| ClientError::new("there is no home folder", "set HOME"))?;
        let listing = history::list(&user, args.since);
        listing.problems.iter().for_each(|problem| note(&format!("cannot read {problem}")));
        let folders =
            Vec::from_iter(BTreeSet::from_iter(listing.transcripts.iter().map(|one| one.origin.folder.clone())));
        let moved_from = args.from.iter().map(|folder| Ok(std::path::absolute(folder)?.display().to_string()));
        let request = PlaceFoldersRequest {
            folder: session.folder.clone(),
            all: args.all,
            folders: folders.clone(),
            moved_from: moved_from
                .collect::<std::io::Result<_>>()
                .map_err(cannot("resolve --from", "give a full path"))?,
        };
        let placed = session.call(session.patient.history().place_folders(request))?.folders;
        let placed = BTreeMap::from_iter(folders.into_iter().zip(placed));

        let mut plan =
            Self { since: args.since, all: args.all, unreadable_lines: listing.unreadable_lines, ..Self::default() };
        for mut transcript in listing.transcripts {
            let (folder, conversation) = (transcript.origin.folder.clone(), transcript.origin.conversation.clone());
            let Some(placed) = placed.get(&folder) else { continue };
            let conversations = match placed.state() {
                FolderState::Included => {
                    transcript.relocation =
                        placed.former_root.clone().map(|from| Relocation { from, to: placed.root.clone() });
                    plan.transcripts.push(transcript);
                    plan.included.entry(placed.root.clone()).or_default()
                }
                FolderState::Off => &mut plan.off,
                FolderState::Gone => plan.gone.entry(folder).or_default(),
                FolderState::Elsewhere | FolderState::Unspecified => &mut plan.elsewhere,
            };
            conversations.insert(conversation);
        }
        Ok(plan)
    }

    pub fn is_empty(&self) -> bool {
        self.transcripts.is_empty()
    }

    pub(super) fn bytes(&self) -> u64 {
        self.transcripts.iter().map(|transcript| transcript.bytes).sum()
    }

    pub fn text(&self, session: &Session) -> Result<String> {
        let whose = if self.all { "" } else { " of this project" };
        if self.is_empty() {
            return Ok(format!("No past conversation{whose} was found.\n{}", self.left_out()));
        }
        let first = self.transcripts.iter().map(|transcript| transcript.origin.at).min().max(self.since);
        let first = first.unwrap_or_default().to_zoned_datetime(TimeZone::system()).date();
        let (conversations, size) = (count(total(&self.included), "conversation"), DecimalBytes(self.bytes()));
        let agents = self.by_agent().into_iter().map(|(agent, conversations)| format!("{conversations} with {agent}"));
        let mut text = format!(
            "Tacit will read {conversations}{whose} since {first} ({size}): {}.\n",
            Vec::from_iter(agents).join(", ")
        );
        if self.all {
            text += &by_folder(&self.included);
        }
        text += &(wrapped(WHAT_IS_KEPT, "") + "\n");
        let curate =
            consent::all(session)?.into_iter().find(|consent| consent.switch() == Switch::Curate && consent.on);
        text.extend(curate.map(|curate| wrapped(&curate.disclosure, "") + "\n"));
        Ok(text + &self.left_out())
    }

    pub(super) fn json(&self) -> Value {
        json!({
            "conversations": total(&self.included), "agents": self.by_agent(), "files": self.transcripts.len(),
            "bytes": self.bytes(),
            "left_out": {"elsewhere": self.elsewhere.len(), "off": self.off.len(), "gone": total(&self.gone)},
        })
    }

    fn by_agent(&self) -> BTreeMap<&'static str, usize> {
        let mut counts = BTreeMap::new();
        let conversations = self.transcripts.iter().map(|one| (one.agent_title, &one.origin.conversation));
        BTreeSet::from_iter(conversations).into_iter().for_each(|(agent, _)| *counts.entry(agent).or_default() += 1);
        counts
    }

    fn left_out(&self) -> String {
        let line = |number: usize, which: &str| match number {
            0 => String::new(),
            _ => format!("Left out: {} {which}\n", count(number, "conversation")),
        };
        line(self.elsewhere.len(), "in other projects (--all reads them too).")
            + &line(self.off.len(), "in projects that are off.")
            + &line(total(&self.gone), "in folders that are gone (--from DIR counts one as this project):")
            + &by_folder(&self.gone)
    }
}

fn total(folders: &BTreeMap<String, BTreeSet<String>>) -> usize {
    BTreeSet::from_iter(folders.values().flatten()).len()
}

/// A line for each of the folders with the most conversations.
fn by_folder(folders: &BTreeMap<String, BTreeSet<String>>) -> String {
    let mut folders = Vec::from_iter(folders.iter().map(|(folder, conversations)| (conversations.len(), folder)));
    folders.sort_by_key(|(conversations, _)| std::cmp::Reverse(*conversations));
    let line = |(conversations, folder): &(usize, &String)| {
        format!("{conversations:6}  {}\n", if folder.is_empty() { "(not recorded)".into() } else { inert(folder) })
    };
    let more = folders.len().saturating_sub(MOST_NAMED);
    let more = (more > 0).then(|| format!("{:8}and {} more\n", "", more));
    folders.iter().take(MOST_NAMED).map(line).chain(more).collect()
}
