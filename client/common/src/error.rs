//! A failure has a cause and a next step. The daemon gives the cause; the next step is added here, where the commands
//! are known.

use std::fmt::Display;
use std::io::Write;

use tacit_api::Reason;
use tonic::{Code, Status};

use crate::output::{BAD, DIM, inert, paint};

#[derive(Debug)]
pub struct ClientError {
    pub cause: String,
    pub hint: String,
}

pub type Result<T> = std::result::Result<T, ClientError>;

impl ClientError {
    pub fn new(cause: impl ToString, hint: impl ToString) -> Self {
        Self { cause: cause.to_string(), hint: hint.to_string() }
    }

    pub fn is_timeout(&self) -> bool {
        self.hint == TOO_SLOW
    }

    pub fn print(&self) {
        let (cause, hint) = (inert(&self.cause), inert(&self.hint));
        let _ = writeln!(anstream::stderr(), "{} {cause}\n{} {hint}", paint(BAD, "error:"), paint(DIM, "hint:"));
    }
}

/// For `map_err`. The cause reads "cannot `what`: the error".
pub fn cannot<E: Display>(what: impl Display, hint: impl ToString) -> impl FnOnce(E) -> ClientError {
    move |error| ClientError::new(format!("cannot {what}: {error}"), hint)
}

const TOO_SLOW: &str = "a write may still have been made; see `tacit status`, or try again with a longer --timeout";

impl From<Status> for ClientError {
    fn from(status: Status) -> Self {
        match (Reason::of(&status), status.code()) {
            (Some(reason), _) => Self::new(status.message(), hint(reason)),
            (None, Code::Cancelled | Code::DeadlineExceeded) if status.message().contains("Timeout") => {
                Self::new("the daemon did not answer in time", TOO_SLOW)
            }
            (None, Code::Unimplemented) => {
                Self::new("the daemon is of another version", "restart it: `tacit stop`, then `tacit start`")
            }
            (None, Code::OutOfRange) => Self::new(status.message(), "send less at a time"),
            (None, _) => Self::new(
                format!("the connection to the daemon broke: {}", status.message()),
                "run `tacit start`; a write that was under way may or may not have been made",
            ),
        }
    }
}

fn hint(reason: Reason) -> &'static str {
    match reason {
        Reason::Empty => "give it a value, in quotes if it has spaces",
        Reason::TooLarge => "keep a learning to one point: split it up, or cite the file that has the rest",
        Reason::BadField => "correct the value; `--help` shows what each flag takes",
        Reason::BadBank => "name a bank after its application, as in `--bank blender`",
        Reason::BadProfile => "`tacit bank profiles` and `tacit bank set --help` show what can be chosen",
        Reason::EmptyBank => "`tacit bank` lists those that have some",
        Reason::NotAReference => "`tacit used` lists the references; `tacit edit` narrows or pauses any learning",
        Reason::BadPattern => "write it from the project's root, as in `--paths 'src/api/**'`",
        Reason::BadGuard => "give one program with its words and flags, as in `--never 'git push --force'`; see --help",
        Reason::NotTheirWords => "a rule that you did not just type can be made with `tacit remember --rule`",
        Reason::BadFolder => "go to a folder that exists, and try again",
        Reason::SecretName => "choose a name without the secret",
        Reason::NeedsPerson => "run the command yourself, in a terminal",
        Reason::NeedsRememberConsent => "`tacit consent grant remember` shows what it does, and turns it on",
        Reason::NeedsCurateConsent => "`tacit consent grant curate` shows what it does, and turns it on",
        Reason::NeedsUseConsent => "`tacit consent grant use` turns it on; `tacit search` works without it",
        Reason::OtherTerms => "run the command again, and read the new terms",
        Reason::ReadOnly => "use `--scope user` or `--scope org`",
        Reason::UnknownId => "`tacit list` and `tacit search` show ids",
        Reason::AmbiguousId => "type more of the id",
        Reason::UnknownProject => "`tacit status` lists the projects",
        Reason::UnknownObservation => "give the \"id\" and \"conversation\" that the earlier call was observed with",
        Reason::UnknownReview => "`tacit review --json` lists the reviews with their ids",
        Reason::ProjectOff => "`tacit project on` or `tacit project private` turns it on again",
        Reason::Covered => "run `tacit project on` in that folder, or `tacit project on 'PATTERN'`",
        Reason::UnknownPattern => "`tacit project` lists the patterns",
        Reason::CannotRegroup => "`tacit status` lists the projects with their folders",
        Reason::PrivateKey => "choose another key",
        Reason::Forgotten => "`tacit forget ID --undo` brings it back",
        Reason::Superseded => "`tacit why ID` names its successor, and `tacit edit ID --resume` brings it back",
        Reason::NotForgotten => "there is nothing to undo; `tacit why ID` shows its history",
        Reason::Erased => "to have it back, say it by itself with `tacit remember`",
        Reason::CannotSupersede => "to change the learning itself, use `tacit edit`",
        Reason::NoSuchSource => "cite a file by its path from the current folder, as in `--cite src/main.rs:10-20`",
        Reason::OutsideCheckout => {
            "run the command in the checkout that holds the file; `tacit watch DIR` makes a plain folder one"
        }
        Reason::BadSpan => "cite PATH, PATH:LINE or PATH:FIRST-LAST, with lines counted from 1",
        Reason::UnknownName => {
            "cite a symbol, a heading or a dotted key that the file has, or its lines: PATH:FIRST-LAST"
        }
        Reason::AmbiguousName => "cite one of those, in quotes if it has spaces",
        Reason::SourceGone => {
            "cite what it rests on now: `tacit confirm ID --cite PATH#NAME`, or `cites` in the `confirm` tool; or forget it"
        }
        Reason::GitFailed => {
            "`git status` there says more. If another user owns it and you trust it, run `git config --global --add \
             safe.directory PATH`"
        }
        Reason::UnknownRevision => "name a branch or a commit that is here; in CI, fetch the whole history first",
        Reason::NoDocuments => "name a .md, .txt or .pdf file, or a folder that has some",
        Reason::ForeignCursor => "follow the log again without --resume",
        Reason::UnknownModel => "choose `default`, `multilingual`, `none`, or a folder that exists",
        Reason::DownloadFailed => {
            "check the network, HTTPS_PROXY and HF_ENDPOINT, and run the command again: it resumes. Or name a folder \
             that has the model, or `none` for keywords only"
        }
        Reason::UnusableModel => {
            "a model's folder needs config.json, tokenizer.json and model.safetensors; or choose `default`"
        }
        Reason::BadConfiguration => "mend the file; `tacitd --defaults` prints every key",
        Reason::PortTaken => "choose another port above 1023, or leave out `--port` for any free one",
        Reason::Deadline => TOO_SLOW,
        Reason::Busy => "try again in a moment",
        Reason::Stopping => "run `tacit start`",
        Reason::WriteFailed => "check that the disk has room, and try again; `tacit status` shows what is unfinished",
        Reason::NewerData => "upgrade Tacit",
        Reason::DamagedLog => "`tacit verify` lists the damage, and `tacit salvage` goes on with what can be read",
        Reason::DamagedView => "try again: the views are being made anew from the log, as `tacit rebuild` does",
        Reason::DiskFull => "make room on the disk, and try again; reading and `tacit consent revoke` still work",
        Reason::BadExport => "import a file as `tacit export` wrote it, with this version of Tacit or a later one",
        Reason::CannotPublish => "`tacit why ID` shows how it stands, and `tacit publish` lists what can be published",
        Reason::UnknownLine => "a line's id is in the comment at its end, after `tacit:`",
        Reason::BadPublishedFile => "mend the file and try again, or choose another instruction file with --file",
        Reason::CannotShare => "`tacit why ID` shows how it stands, and `tacit project` shows a project's privacy",
        Reason::BadToken => "ask an admin for a new invitation, and use it with `tacit team join`",
        Reason::NeedsScope => "`tacit team token issue` makes a token with the scopes that it needs",
        Reason::NeedsAdmin => "ask one; `tacit team members` shows who they are",
        Reason::NotOnServer => "do that on a laptop that has joined the team",
        Reason::RateLimited => "try again in a moment; the server's operator can raise that with `tacit server limit`",
        Reason::OverAllowance => "make room, or ask the server's operator for more with `tacit server limit`",
        Reason::UnknownMember => "`tacit team members` lists them",
        Reason::UnknownToken => "`tacit team token` lists them with their ids",
        Reason::UnknownOrganisation => "`tacit server` lists them",
        Reason::UnknownQueued => "`tacit team` shows the outbox",
        Reason::NameTaken => "choose another name",
        Reason::LastAdmin => "first make someone else one, with `tacit team role NAME admin`",
        Reason::ChangedSince => "nothing was changed; `tacit why ID` shows what has happened to a learning",
        Reason::SourcesChanged => "nothing was changed; `tacit why ID` shows the code as it is now",
        Reason::NothingToUndo => "`tacit log` shows what was done lately; an erasure or a setting cannot be undone",
        Reason::Overtaken => "see `tacit why ID` for what changed, and try again if you still want to",
        Reason::NotContributing => "`tacit team share --here` has this project contribute",
        Reason::BadInvitation => "copy all of it, from `tacit-invite-` to its end",
        Reason::NotInTeam => "ask an admin for `tacit team invite NAME`, and give that to `tacit team join`",
        Reason::InTeam => "run `tacit team leave` first, or give the other team a TACIT_HOME of its own",
        Reason::OutboxNotEmpty => "`tacit team` shows them; wait for the server, or give them up with --discard",
        Reason::OutboxFull => "`tacit team` shows why the server is not reached",
        Reason::ServerUnreachable => "check the network and the server, and try again",
        Reason::DatabaseUnavailable => {
            "try again once PostgreSQL is back; `tacit server` on a node shows how it stands"
        }
        Reason::BadDatabase => "give the URL of a database that is Tacit's alone, as in postgres://tacit@host/tacit",
        Reason::NotAServer => "set `listen` under [server] in the configuration, and restart the daemon",
        Reason::BadPack => "`tacit pack build` makes a pack's file, and its `--help` shows what that takes",
        Reason::UnknownPack => "`tacit pack` lists those that are installed, and those that come with Tacit",
        Reason::PackInstalled => "`tacit pack update` goes to a later version; for an earlier one, remove it first",
        _ => "logs/tacitd.log in Tacit's home says more; please report it",
    }
}
