//! Calls every RPC in the descriptor as every kind of caller, with requests aimed at what that caller may not see.

mod cast;
pub mod raw;

use std::collections::BTreeSet;

use prost_reflect::{DescriptorPool, DynamicMessage, MethodDescriptor, Value};
use tacit_api::v1::*;
use tacit_api::{Client, Identity};
use tonic::Code;

pub use self::cast::Cast;
use self::cast::{Holder, Secret};
use super::teams::{Node, connect, enrol};

const ROUNDS: usize = 2;

pub async fn probe_every_rpc(node: &Node) {
    let mut cast = Cast::default();
    node.text(&["init", "--yes", "--enable", "remember,curate,use", "--model", "none"]);
    cast.plant(&node.client(Identity::PERSON).await, "operator", Scope::User).await;
    cast.organisation(node, "acme").await;
    cast.organisation(node, "rival").await;
    let foreign = enrol(&Node::start("").add("acme", "admin")).await;
    for (kind, token) in [("nobody", String::new()), ("another server's", foreign)] {
        cast.holders.push(Holder { kind: kind.into(), token, is_person: true, sees: Vec::new() });
    }
    tokio::time::sleep(std::time::Duration::from_secs(1)).await;

    let pool = DescriptorPool::decode(tacit_api::DESCRIPTORS).unwrap();
    let methods: Vec<MethodDescriptor> =
        pool.services().flat_map(|service| Vec::from_iter(service.methods())).collect();
    let (mut random, before) = (fastrand::Rng::with_seed(8), planted(&cast).await);
    for holder in &cast.holders {
        let identity = if holder.is_person { Identity::PERSON } else { Identity::AGENT };
        let client = connect(cast.door.as_ref().unwrap(), &holder.token, identity).await;
        let victims: Vec<&Secret> =
            cast.secrets.iter().filter(|secret| !holder.sees.contains(&secret.marker)).collect();
        let (mut seen, mut answered) = (BTreeSet::new(), BTreeSet::new());
        for method in &methods {
            let mut requests = vec![DynamicMessage::new(method.input())];
            let aimed = victims.iter().cycle().take(victims.len() * ROUNDS);
            requests.extend(aimed.map(|victim| raw::request(method.input(), victim, &mut random)));
            for request in requests {
                let (code, heard) = raw::call(&client, method, &request).await;
                let (heard, what) =
                    (String::from_utf8_lossy(&heard), format!("{} {} {request}", holder.kind, method.name()));
                for secret in cast.secrets.iter().filter(|secret| heard.contains(&secret.marker)) {
                    assert!(holder.sees.contains(&secret.marker), "{what} gave away {}: {heard}", secret.marker);
                    seen.insert(secret.marker.clone());
                }
                assert!(![Code::Internal, Code::Unknown].contains(&code), "{what}: {heard}");
                assert!(code == Code::Unauthenticated || !holder.sees.is_empty(), "{what}: {heard}");
                answered.extend((code == Code::Ok).then(|| method.name().to_owned()));
                if code != Code::Ok {
                    looks_like_no_id(&client, method, request, (code, &heard)).await;
                }
            }
            if answered.contains("RevokeConsent") {
                consent_again(&client).await;
            }
        }
        // A probe that was refused everywhere would prove nothing.
        assert_eq!(seen, holder.sees.iter().cloned().collect(), "{}", holder.kind);
        let needed = ["Search", "Recall", "Ask", "Subscribe", "SubmitTurn", "ListLearnings"];
        assert!(
            holder.sees.len() < 2 || needed.iter().all(|name| answered.contains(*name)),
            "{}: {answered:?}",
            holder.kind
        );
    }
    assert_eq!(planted(&cast).await, before);
}

/// The refusal is the same for an id that nothing has.
async fn looks_like_no_id(
    client: &Client,
    method: &MethodDescriptor,
    mut request: DynamicMessage,
    refusal: (Code, &str),
) {
    let id = request.get_field_by_name("id").and_then(|id| id.as_str().map(String::from));
    let Some(id) = id.filter(|id| !id.is_empty()) else { return };
    let other = format!("{}{}", if id.starts_with('0') { 1 } else { 0 }, &id[1..]);
    request.set_field_by_name("id", Value::String(other.clone()));
    let (code, heard) = raw::call(client, method, &request).await;
    assert_eq!(
        (code, String::from_utf8_lossy(&heard).replace(&other, &id)),
        (refusal.0, refusal.1.replace(&other, &id))
    );
}

async fn consent_again(admin: &Client) {
    let all = admin.daemon().get_consent(GetConsentRequest {}).await.unwrap().into_inner().consent;
    for Consent { switch, terms, .. } in all.into_iter().filter(|consent| !consent.on) {
        admin.daemon().grant_consent(GrantConsentRequest { switch, terms }).await.unwrap();
    }
}

/// How each planted learning stands, as those who may see it find it.
async fn planted(cast: &Cast) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for holder in cast.holders.iter().filter(|holder| holder.is_person && holder.sees.len() == 2) {
        let person = connect(cast.door.as_ref().unwrap(), &holder.token, Identity::PERSON).await;
        let request = ListLearningsRequest { page_size: 1000, ..Default::default() };
        let learnings = person.knowledge().list_learnings(request).await.unwrap().into_inner().learnings;
        let is_planted = |learning: &Learning| cast.secrets.iter().any(|secret| secret.ids.contains(&learning.id));
        found.extend(
            learnings.into_iter().filter(is_planted).map(|l| format!("{} {} {} {}", l.id, l.text, l.bank, l.unhelpful)),
        );
    }
    found
}
