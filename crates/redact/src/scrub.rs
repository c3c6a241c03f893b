//! Takes a project's name, paths and hosts out of a text that is going to be used elsewhere.

use std::path::Path;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::patterns::regex;

/// Generic account names. They identify nobody and are ordinary words in many commands, so they are kept.
const COMMON_LOGINS: [&str; 12] =
    ["root", "user", "admin", "ubuntu", "runner", "node", "git", "dev", "test", "app", "docker", "postgres"];

/// The names and paths that are removed from a text before it leaves its project, besides hosts and personal paths.
#[derive(Default)]
pub struct ProjectIdentifiers<'a> {
    /// The names of the projects.
    pub names: Vec<&'a str>,
    /// The roots of their checkouts.
    pub roots: Vec<&'a Path>,
    /// The person's account on this machine.
    pub login: Option<&'a str>,
}

impl ProjectIdentifiers<'_> {
    /// The text as it may be shown elsewhere.
    pub fn scrub(&self, text: &str) -> String {
        let text = self.roots.iter().fold(text.to_owned(), |text, root| with_root_as(&text, Some(root), ""));
        let names = self.names.iter().copied().chain(self.roots.iter().filter_map(|root| root.file_name()?.to_str()));
        let text =
            names.filter(|name| name.len() >= 3).fold(without_places(&text), |text, name| without_name(&text, name));
        self.scrub_login(text)
    }

    /// The text as it may be written into the project's own repository: without the checkouts' roots, the login, and
    /// paths in anyone's home. `home` is the person's own, which may be anywhere.
    pub fn scrub_machine(&self, text: &str, home: Option<&Path>) -> String {
        static IN_A_HOME: LazyLock<Regex> = LazyLock::new(|| {
            regex(
                r#"(^|[^\w./-]|file://|\s-[A-Z])(?:<home>|(?:/(?:home|Users|root|var/folders)|[A-Z]:\\Users)[/\\])(?:[^\s'"`:)]*[^\s'"`:).,;])?"#,
            )
        });
        let text = self.roots.iter().fold(text.to_owned(), |text, root| with_root_as(&text, Some(root), ""));
        let text = with_root_as(&text, home, "<home>");
        self.scrub_login(IN_A_HOME.replace_all(&text, "$1<path>").into_owned())
    }

    fn scrub_login(&self, text: String) -> String {
        let login = self.login.filter(|login| login.len() >= 3 && !COMMON_LOGINS.contains(login));
        login.into_iter().fold(text, |text, login| without_login(&text, login))
    }

    /// Whether the text has one of the names, or a path or a host that may be a project's own.
    pub fn are_in(&self, text: &str) -> bool {
        let scrubbed = self.scrub(text);
        ["<project>", "<host>", "<path>", "<root>"].iter().any(|mark| scrubbed.contains(mark))
    }
}

/// The text with `name` in place of the checkout's root. An empty name makes the paths under it relative.
pub fn with_root_as(text: &str, root: Option<&Path>, name: &str) -> String {
    root.and_then(Path::to_str)
        .filter(|root| root.len() > 1)
        .map_or_else(|| text.into(), |root| without_root(text, root, name))
}

/// Makes the paths under `root` start at `name`. Those of `/src/app-billing` and `/usr/src/app` are not under `/src/app`.
fn without_root(text: &str, root: &str, name: &str) -> String {
    let in_name = |c: char| c.is_alphanumeric() || "-_".contains(c);
    let (mut relative, mut copied) = (String::new(), 0);
    for (at, _) in text.match_indices(root) {
        let (before, after) = (&text[..at], &text[at + root.len()..]);
        let word = before.rsplit([' ', '\t', '\n', '"', '\'', '=']).next().unwrap_or_default();
        // A flag may be joined to its path, as in `-I/src/app`.
        let is_deeper = before.ends_with(in_name) && (word.contains('/') || !word.starts_with('-'));
        if at >= copied && !is_deeper && !after.strip_prefix('.').unwrap_or(after).starts_with(in_name) {
            let has_more = after.starts_with('/') && name.is_empty();
            relative.extend([&text[copied..at], if has_more || !name.is_empty() { name } else { "." }]);
            copied = at + root.len() + usize::from(has_more);
        }
    }
    relative + &text[copied..]
}

/// Replaces personal paths, hosts and email addresses with placeholders.
pub fn without_places(text: &str) -> String {
    static PERSONAL_PATH: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r#"(^|[\s'"`=(:])(?:(?:/(?:home|Users|root|tmp|private|var/folders|mnt|media|srv|work\w*)|[A-Z]:\\Users)[/\\][^\s'"`:)]*)"#,
        )
    });
    static HOST: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"(://(?:[^\s/@]*@)?)([\w.-]+)|([\w.+-]+@[\w-]+(?:\.[\w-]+)*\.[a-z]{2,})|\b((?:\d{1,3}\.){3}\d{1,3}|(?:[a-z0-9-]+\.)+(?:com|net|org|io|dev|cloud|internal|local|lan|corp|test|example))\b(\.\w)?",
        )
    });

    let text = PERSONAL_PATH.replace_all(text, "$1<path>");
    let is_local = |host: &str| ["localhost", "127.0.0.1", "0.0.0.0"].contains(&host);
    // `java.net`, `.env.local`, `config.example` and `app.test.js` are names of other things.
    let is_name = |found: &Captures| {
        let is_short = found[4].matches('.').count() == 1
            && [".example", ".test", ".dev", ".io"].iter().any(|end| found[4].ends_with(end));
        found.get(5).is_some() || is_short || ["java.", "env."].iter().any(|start| found[4].starts_with(start))
    };
    let text = HOST.replace_all(&text, |found: &Captures| match (found.get(2), found.get(3), found.get(4)) {
        (Some(host), ..) if !is_local(host.as_str()) => {
            format!("{}<host>", if found[1].contains('@') { "://<user>@" } else { "://" })
        }
        (_, Some(_), _) => "<address>".into(),
        (.., Some(host)) if !is_local(host.as_str()) && !is_name(found) => "<host>".into(),
        _ => found[0].to_owned(),
    });
    text.into_owned()
}

fn without_name(text: &str, name: &str) -> String {
    let (lower, name) = (text.to_ascii_lowercase().replace('_', "-"), name.to_ascii_lowercase().replace('_', "-"));
    let (mut scrubbed, mut copied) = (String::new(), 0);
    for (at, _) in lower.match_indices(&name) {
        let neighbours = [text[..at].chars().next_back(), text[at + name.len()..].chars().next()];
        if !neighbours.into_iter().flatten().any(|c| c.is_lowercase() || c == '<') {
            scrubbed.extend([&text[copied..at], "<project>"]);
            copied = at + name.len();
        }
    }
    scrubbed + &text[copied..]
}

fn without_login(text: &str, login: &str) -> String {
    let is_part = |c: char| c.is_alphanumeric() || "-_".contains(c);
    let scrubbed = |piece: &str| match piece.strip_prefix(login) {
        Some(rest) if !rest.starts_with(is_part) => format!("<user>{rest}"),
        _ => piece.to_owned(),
    };
    text.split_inclusive(|c| !is_part(c)).map(scrubbed).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_paths_under_the_root_become_relative() {
        let text = "cd /src/app && cc -I/src/app/lib '/src/app/a.c'";
        assert_eq!(without_root(text, "/src/app", ""), "cd . && cc -Ilib 'a.c'");
        for kept in ["ls /src/app-billing/a", "ls /usr/src/app/a", "tar xf /src/app.tgz"] {
            assert_eq!(without_root(kept, "/src/app", ""), kept);
        }
    }

    #[test]
    fn hosts_and_personal_paths_go_and_names_that_look_like_them_stay() {
        for (text, expected) in [
            ("ssh ci@build.acme.com -i /home/me/key", "ssh <address> -i <path>"),
            ("nc db.internal 5432; nc 10.1.2.3 80; nc 127.0.0.1 80", "nc <host> 5432; nc <host> 80; nc 127.0.0.1 80"),
            (
                "pip install -i https://me:[masked]@pkg.acme.io/simple x",
                "pip install -i https://<user>@<host>/simple x",
            ),
        ] {
            assert_eq!(without_places(text), expected);
        }
        for kept in [
            "cp settings.example.toml .env.local",
            "npm i socket.io react@18.2.0",
            "java.net.BindException in /etc/hosts",
        ] {
            assert_eq!(without_places(kept), kept);
        }
        assert_eq!(without_name("Acme_db, acme-api and acmeist", "acme"), "<project>_db, <project>-api and acmeist");
    }
}
