//! Callers of every kind, and secrets that only some of them may see.

use tacit_api::v1::*;
use tacit_api::{Client, Identity};
use tacit_team::Invitation;

use crate::support::teams::{Node, connect, enrol};

/// What one organisation, member or node has planted.
#[derive(Default)]
pub struct Secret {
    /// In every text, beside words that requests ask for. No request has it, so no answer can echo it.
    pub marker: String,
    /// Of its learnings, reviews, receipts and tokens.
    pub ids: Vec<String>,
    pub streams: Vec<Cursor>,
    /// Of its banks, members and conversations.
    pub names: Vec<String>,
}

pub struct Holder {
    pub kind: String,
    pub token: String,
    pub is_person: bool,
    /// The markers that it may see.
    pub sees: Vec<String>,
}

#[derive(Default)]
pub struct Cast {
    pub secrets: Vec<Secret>,
    pub holders: Vec<Holder>,
    pub admins: Vec<Client>,
    pub door: Option<Invitation>,
}

impl Cast {
    pub const ERROR: &str = "Error: Cannot find module 'wombat'";

    /// With an admin and a member, who each have secrets and tokens of every kind. Returns the admin's connection.
    pub async fn organisation(&mut self, node: &Node, name: &str) -> Client {
        let (shared, mut invitation) = (marker(name), node.add(&marker(name), "admin"));
        let mut admin: Option<Client> = None;
        for role in ["admin", "member"] {
            let (who, token) = (format!("{name}{role}"), enrol(&invitation).await);
            let (person, own) = (connect(&invitation, &token, Identity::PERSON).await, marker(&who));
            if admin.is_none() {
                self.plant(&person, name, Scope::Org).await;
            }
            self.plant(&person, &who, Scope::User).await;
            let mut hold = |kind: &str, token, sees: &[&String]| {
                let (is_person, sees) = (kind == "person", sees.iter().copied().cloned().collect());
                self.holders.push(Holder { kind: format!("{who}'s {kind}"), token, is_person, sees })
            };
            hold("person", token, &[&shared, &own]);
            let all = [Switch::Use, Switch::Remember, Switch::Curate].map(i32::from);
            for (kind, scopes, lifetime_seconds) in
                [("agent", &all[..], 0), ("reader", &all[..1], 0), ("expired", &all[..], 1), ("revoked", &all[..], 0)]
            {
                let request = IssueTokenRequest { name: shared.clone(), scopes: scopes.into(), lifetime_seconds };
                let IssueTokenResponse { token, secret, .. } =
                    person.roster().issue_token(request).await.unwrap().into_inner();
                let id = token.unwrap().id;
                if kind == "revoked" {
                    person.roster().revoke_token(RevokeTokenRequest { id: id.clone() }).await.unwrap();
                }
                hold(kind, secret, &[&shared, &own][..if ["agent", "reader"].contains(&kind) { 2 } else { 0 }]);
                self.secrets.iter_mut().find(|secret| secret.marker == shared).unwrap().ids.push(id);
            }
            let request = InviteRequest { name: format!("after-{who}"), ..Default::default() };
            let invited = admin.get_or_insert(person).roster().invite(request).await.unwrap().into_inner();
            invitation = Invitation::parse(&invited.invitation).unwrap();
            self.secrets
                .iter_mut()
                .find(|secret| secret.marker == shared)
                .unwrap()
                .names
                .push(invitation.member.clone());
        }
        let token = invitation.token.clone();
        self.holders.push(Holder { kind: format!("{name}'s invitation"), token, is_person: true, sees: vec![shared] });
        self.door = Some(invitation);
        self.admins.extend(admin.clone());
        admin.unwrap()
    }

    /// A rule and facts; and for a user also a fix, its observations, a review and receipts.
    pub async fn plant(&mut self, person: &Client, who: &str, scope: Scope) {
        let (bank, chat) = (format!("bank-{who}"), format!("chat-{who}"));
        let mut secret = Secret { marker: marker(who), names: vec![bank.clone(), chat.clone()], ..Secret::default() };
        let marker = &secret.marker;
        for (text, bank) in [
            (format!("Always groom the wombat with {marker}."), None),
            (format!("The wombat queue drains hourly into {marker}."), None),
            (format!("The wombat queue has a module called {marker}."), Some(bank)),
            (format!("The wombat queue sleeps in {marker}."), Some(marker.clone())),
        ] {
            let statement = Statement { text, bank, scope: scope.into(), ..Statement::default() };
            let request = RememberRequest { statement: Some(statement), ..Default::default() };
            secret.ids.push(person.knowledge().remember(request).await.unwrap().into_inner().learning.unwrap().id);
        }
        if scope == Scope::User {
            let agent = person.with_identity(Identity::AGENT);
            let call = |input: String, error: Option<String>| Observation {
                tool: "shell".into(),
                ok: Some(error.is_none()),
                conversation: Some(chat.clone()),
                note: Some(marker.clone()),
                input: Some(input),
                error,
                ..Observation::default()
            };
            let observations = vec![
                call(format!("node {marker}.js"), Some(format!("{}\n at {marker}.js", Self::ERROR))),
                call(format!("npm i wombat {marker}"), None),
                call(format!("node {marker}.js"), None),
            ];
            agent.knowledge().observe(ObserveRequest { observations, ..Default::default() }).await.unwrap();
            agent.curation().curate(CurateRequest::default()).await.unwrap();
            let change =
                RequestChangeRequest { id: secret.ids[0].clone(), text: Some(marker.clone()), ..Default::default() };
            secret.ids.extend(agent.knowledge().request_change(change).await.unwrap().into_inner().review);
            let recall =
                RecallRequest { query: "the wombat queue".into(), agent: marker.clone(), ..Default::default() };
            secret.ids.push(agent.knowledge().recall(recall).await.unwrap().into_inner().receipt.unwrap().id);
        }
        let events = person.events().list_events(ListEventsRequest::default()).await.unwrap().into_inner().events;
        let own = events.into_iter().filter(|event| event.subjects.contains(&secret.ids[0]));
        secret.streams = own.filter_map(|event| Some(Cursor { position: 0, ..event.cursor? })).collect();
        self.secrets.push(secret);
    }
}

/// Not made of `who`, so that it is in none of the names that requests use.
fn marker(who: &str) -> String {
    let mut random = fastrand::Rng::with_seed(who.bytes().fold(0, |sum, byte| sum * 7 + u64::from(byte)));
    (0..10).map(|_| random.lowercase()).collect()
}
