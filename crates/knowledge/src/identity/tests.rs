use super::*;
use crate::{Globs, Time};

const PROJECT: Id = Id([7; 16]);

fn strings(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|text| text.to_string()).collect()
}

#[test]
fn the_key_that_links_a_calls_incidents_stays_the_same() {
    assert_eq!(next_incident_key(PROJECT), Id::derive(&[b"next incident", &[7; 16]]));
}

/// The right-hand sides are what release 0.1.0 gave. A value that has to change needs a migration, not a new line here.
#[test]
fn the_encodings_are_those_of_version_1() {
    let (bank, signature) = (Bank::general(), &strings(&["can't", "\"a\\b\"", "é\u{301}\u{a0}鷺\t"])[..]);
    let (steps, when) = (&strings(&["npm ci", "npm i zod"])[..], &BTreeMap::from([("wall".into(), "thin".into())]));
    let anywhere = TopicContext { bank: &bank, project: None, version: None };
    let confined = TopicContext { bank: &bank, project: Some(PROJECT), version: Some("4.2") };
    let topic = |topic: Digest| Id(topic.0).to_string();
    let paths = Reach::Paths(PROJECT, Globs::parse(strings(&["src/**", "*.sql"])).unwrap());
    let guard = GuardFields { never: Some("git push".into()), on_branch: Some("main".into()), ..Default::default() };
    let revision = Revision {
        guards: None,
        text: Some("a \"b\"".into()),
        kind: Some(Kind::Rule),
        reach: Some(Reach::Bank),
        bank: Some(bank.clone()),
        at: Some(Time(5)),
    };
    let review = |other, change| review_id(PROJECT, &Review { change, ..Review::new(ReviewKind::Request, other, "") });
    let all = [
        (topic(TopicKey::Steps { signature, steps }.topic(anywhere)), "2aqztv3q95x63czj1psppz5drr"),
        (topic(TopicKey::Steps { signature, steps }.topic(confined)), "679k1zf33txcpr7avn2hw0x2xg"),
        (topic(TopicKey::Change { signature, wrong: "", right: "-b" }.topic(anywhere)), "537883v08cknfakztphhtaermr"),
        (topic(TopicKey::Change { signature, wrong: "-a", right: "" }.topic(anywhere)), "texg9kc502va3wpmc7w7da573r"),
        (topic(TopicKey::Change { signature, wrong: "-a", right: "-b" }.topic(anywhere)), "2rq90ta11pkxd5t4kpyzmkqakc"),
        (topic(TopicKey::Program { signature, right: "python3" }.topic(anywhere)), "nhgjb7q9kty0ps79zd65p3n7d8"),
        (topic(TopicKey::Cure(steps).topic(confined)), "7j2mpxfcq98e0dq19g0yf106xw"),
        (topic(TopicKey::Workflow { steps, when }.topic(confined)), "2kbsgvn4z52f1hndh2qyxqv9dc"),
        (topic(TopicKey::TrackRecord { tool: "render", signature }.topic(confined)), "azkk7v5vbjjwwvcantee2e185m"),
        (topic(TopicKey::Note("use tabs").topic(anywhere)), "szmdcw16cr6rkd0d536dvrv6cg"),
        (topic(handed_in_topic(Some(PROJECT), "Use tabs.")), "mt7c5f48808stbzxh1dz9cs1cm"),
        (topic(principle_topic("stale-build", "testing", None)), "wd281hjr0fd5kfwk517bdyp8zm"),
        (topic(shift_topic(PROJECT, "pnpm")), "41ft1msy2egvf5kq27ytpprhh0"),
        (topic_text(Digest([7; 16])), "topic 0w3ge1r70w3ge1r70w3ge1r70w"),
        (study_key(PROJECT, "a.md", &Reach::Everywhere, "Text."), "study:kr98s6f0b2arh0pj14a7p200p8"),
        (study_key(PROJECT, "a.md", &Reach::Project(PROJECT), "Text."), "study:77fzrmz9kxjbyf9gws74q9rz1g"),
        (study_key(PROJECT, "a.md", &paths, "Text."), "study:xdj0qfs7b9ada804wcadeyrn4r"),
        (topic(guard_id(&guard)), "jjv1dp9n94kjnb3mscjervayp8"),
        (review(Some(PROJECT), None).to_string(), "j3h3vt93es3kpmwzs79532t7dg"),
        (review(None, Some(RequestedChange::Forget)).to_string(), "b997vh081aavp9bz7q39614kr8"),
        (review(None, Some(RequestedChange::Revise(revision))).to_string(), "nfemqd3qxhez5w93kpyj0bjhr0"),
    ];
    assert_eq!(all.each_ref().map(|(value, _)| value.as_str()), all.each_ref().map(|(_, golden)| *golden));
}

#[test]
fn the_terms_of_consent_are_those_of_version_1() {
    let terms = |service, model: Option<&str>| {
        consent_terms(Switch::Curate, &AssessorIdentity::Outside { service, model: model.map(String::from) })
    };
    let built_in = Switch::ALL.map(|switch| consent_terms(switch, &AssessorIdentity::BuiltIn));
    assert_eq!(
        built_in,
        ["kept on this machine", "assessor: built-in; evidence goes nowhere", "handed to agents that ask"]
    );
    assert_eq!(
        terms(Service::OpenAi { url: "http://a/v1".into() }, Some("m")),
        "assessor: openai; evidence goes to http://a/v1 (model m)"
    );
    assert_eq!(
        terms(Service::Claude { program: "claude".into() }, None),
        "assessor: claude; evidence goes to the provider that claude is logged in to"
    );
    assert_eq!(
        terms(Service::Codex { program: "codex".into(), url: None }, Some("m")),
        "assessor: codex; evidence goes to OpenAI (model m), through codex, which adds its own AGENTS.md,"
    );
}
