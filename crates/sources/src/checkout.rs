//! Finds the checkout that holds a folder, and what its project can be recognised by.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use git2::Repository;
use tacit_knowledge::{Checkout, Machine};

use crate::git::Git;

/// The top of a Git working tree, or a plain folder.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Root {
    pub path: PathBuf,
    /// See [`Checkout::mark`].
    pub mark: Option<String>,
}

/// What is checked out.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Head {
    pub commit: Option<String>,
    pub branch: Option<String>,
}

impl From<&Checkout> for Root {
    fn from(checkout: &Checkout) -> Self {
        Self { path: checkout.root.clone(), mark: checkout.mark.clone() }
    }
}

impl Root {
    /// The nearest working tree or watched folder at or above `folder`, which must be canonical.
    pub fn holding(folder: &Path, machine: &Machine) -> Option<Self> {
        folder.ancestors().find_map(|path| {
            let mark = mark(path);
            let is_watched = || machine.checkout_at(path).is_some_and(|checkout| checkout.mark.is_none());
            (mark.is_some() || is_watched()).then(|| Self { path: path.into(), mark })
        })
    }

    pub fn plain(folder: PathBuf) -> Self {
        Self { path: folder, mark: None }
    }

    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or(self.path.as_os_str()).to_string_lossy().into_owned()
    }

    /// What this checkout has in common with its worktrees and clones. Walks the history, so keep the answer.
    pub fn aliases(&self) -> Vec<String> {
        let git = self.git();
        let (folder, origin, first) = match self.repository() {
            // Other remotes are often other projects, such as one that is vendored as a subtree.
            Some(repository) => (
                Some(repository.commondir().to_owned()),
                repository.find_remote("origin").ok().and_then(|origin| origin.url().ok().map(String::from)),
                root_commit(&repository),
            ),
            None if self.mark.is_some() => (git.common_folder(), git.origin(), git.root_commit()),
            None => (Some(self.path.clone()), None, None),
        };
        // A folder's birth stays the same when it is moved.
        let folder = folder.and_then(|folder| birth(&folder)).filter(|birth| !birth.ends_with(".0"));
        let aliases = [("folder", folder), ("remote", origin.and_then(|url| remote_name(&url))), ("root", first)];
        aliases.into_iter().filter_map(|(sort, name)| Some(format!("{sort}:{}", name?))).collect()
    }

    pub fn head(&self) -> Head {
        match self.repository() {
            Some(repository) => {
                let head = repository.find_reference("HEAD").ok();
                let name = head.as_ref().and_then(|head| head.symbolic_target_bytes()).map(String::from_utf8_lossy);
                Head {
                    commit: repository.refname_to_id("HEAD").ok().map(|commit| commit.to_string()),
                    branch: name.and_then(|name| name.strip_prefix("refs/heads/").map(String::from)),
                }
            }
            None if self.mark.is_some() => Head { commit: self.git().commit("HEAD"), branch: self.git().branch() },
            None => Head::default(),
        }
    }

    /// Git's own folder for this working tree.
    pub fn git_folder(&self) -> Option<PathBuf> {
        let entry = self.path.join(".git");
        if entry.is_file() {
            self.path.join(std::fs::read_to_string(entry).ok()?.strip_prefix("gitdir:")?.trim()).canonicalize().ok()
        } else {
            entry.is_dir().then_some(entry)
        }
    }

    /// Whether a merge, a rebase or the like is under way, so that the files are nobody's final word.
    pub fn is_mid_operation(&self) -> bool {
        const SIGNS: [&str; 5] = ["rebase-merge", "rebase-apply", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"];
        self.git_folder().is_some_and(|folder| SIGNS.iter().any(|sign| folder.join(sign).exists()))
    }

    pub fn git(&self) -> Git<'_> {
        Git::at(self)
    }

    /// `None` also for what libgit2 cannot read, such as SHA-256 and reftable. The `git` command is asked instead.
    fn repository(&self) -> Option<Repository> {
        self.mark.as_ref().and_then(|_| Repository::open(&self.path).ok())
    }
}

/// Whether the checkout is still there, and not some other repository in its place.
pub fn is_present(checkout: &Checkout) -> bool {
    if checkout.mark.is_some() { mark(&checkout.root) == checkout.mark } else { checkout.root.is_dir() }
}

fn mark(root: &Path) -> Option<String> {
    birth(&root.join(".git"))
}

/// Differs between a file and a later one with the same path.
fn birth(path: &Path) -> Option<String> {
    let metadata = path.metadata().ok()?;
    let created = metadata.created().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
    Some(format!("{}.{}", metadata.ino(), created.as_nanos()))
}

fn root_commit(repository: &Repository) -> Option<String> {
    // A shallow clone's first commit is only where the history was cut.
    if repository.is_shallow() {
        return None;
    }
    let mut commit = repository.head().ok()?.peel_to_commit().ok()?;
    while commit.parent_count() > 0 {
        commit = commit.parent(0).ok()?;
    }
    Some(commit.id().to_string())
}

/// `host/path`, the same over SSH and HTTPS, without credentials. `None` for a remote that is a local folder.
pub fn remote_name(url: &str) -> Option<String> {
    let (authority, path) = match url.split_once("://") {
        Some((_, rest)) => rest.rsplit_once('@').map_or(rest, |(_, rest)| rest).split_once('/')?,
        None => url.split_once(':').filter(|(host, _)| !host.contains('/'))?,
    };
    let host = authority.rsplit('@').next()?.split(':').next().filter(|host| !host.is_empty())?;
    let path = path.split('?').next()?.trim_matches('/').trim_end_matches(".git");
    Some(format!("{host}/{path}").to_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_remote_has_one_name_and_no_credentials() {
        for url in
            ["git@git.test:Acme/app.git", "ssh://git@git.test:22/acme/app", "https://me:pa/ss@git.test/acme/app.git/"]
        {
            assert_eq!(remote_name(url).as_deref(), Some("git.test/acme/app"), "{url}");
        }
        assert_eq!(["/srv/app.git", "../app", "file:///srv/app"].map(remote_name), [None, None, None]);
    }
}
