use tacit_knowledge::{Outcome, Refusal, Switch};

use crate::support::{TestHome, fact, id_of, refusal, texts};

const FACT: &str = "The staging database is in Frankfurt.";

#[test]
fn a_person_needs_no_consent_to_remember_but_an_agent_does() {
    let home = TestHome::new();
    let by_agent = home.engine().remembering.remember(&home.agent(), home.folder(), None, fact(FACT));
    assert_eq!(refusal(by_agent), Refusal::NeedsConsent(Switch::Remember));

    assert_eq!(home.remember(fact(FACT)).outcome, Outcome::Added);
    assert_eq!(texts(&home.active()), [FACT]);
}

#[test]
fn saying_it_again_adds_to_the_first_learning() {
    let home = TestHome::new();
    let first = home.remember(fact(FACT));
    let again = home.remember(fact(FACT));
    assert_eq!(again.outcome, Outcome::Repeated);
    assert_eq!(id_of(&again), id_of(&first));
    assert_eq!(texts(&home.active()), [FACT]);
}

#[test]
fn a_request_that_is_sent_twice_is_written_once() {
    let home = TestHome::new();
    let send = || home.engine().remembering.remember(&home.person(), home.folder(), Some("key"), fact(FACT)).unwrap();
    let first = send();
    let export = home.export();
    let retry = send();
    assert_eq!(retry.outcome, Outcome::Added);
    assert_eq!(id_of(&retry), id_of(&first));
    assert_eq!(home.export().lines().count(), export.lines().count());
}

#[test]
fn a_forgotten_learning_can_be_restored() {
    let home = TestHome::new();
    let id = id_of(&home.remember(fact(FACT)));
    home.engine().remembering.forget(&home.person(), home.folder(), None, &id, Default::default()).unwrap();
    assert!(home.active().is_empty());

    home.engine().remembering.restore(&home.person(), home.folder(), None, &id).unwrap();
    assert_eq!(texts(&home.active()), [FACT]);
}

#[test]
fn an_agent_may_not_forget() {
    let home = TestHome::consenting();
    let id = id_of(&home.remember(fact(FACT)));
    let forgotten = home.engine().remembering.forget(&home.agent(), home.folder(), None, &id, Default::default());
    assert!(matches!(refusal(forgotten), Refusal::NeedsPerson { .. }));
    assert_eq!(texts(&home.active()), [FACT]);
}

#[test]
fn a_secret_is_masked_before_it_is_stored() {
    let home = TestHome::new();
    let written = home.remember(fact("The database is at postgres://app:x7Kq92mZp4@db.example.com/app"));
    assert!(written.secrets > 0);
    let export = home.export();
    assert!(export.contains("The database is at") && !export.contains("x7Kq92mZp4"), "{export}");
}
