//! `team token`.

use serde_json::{Value, json};
use tacit_api::Word;
use tacit_api::v1::{IssueTokenRequest, ListTokensRequest, RevokeTokenRequest, Switch, Token};

use crate::arguments::TokenAction;
use crate::failure::Result;
use crate::output::{Report, aside, inert};
use crate::session::Session;
use crate::show::{json, text};

pub fn run(session: &Session, action: Option<TokenAction>) -> Result<Report> {
    let mut roster = session.client.roster();
    match action {
        None => {
            let tokens = session.call(roster.list_tokens(ListTokensRequest {}))?.tokens;
            Ok(Report::new(json!({"tokens": json::each(&tokens, as_json)}), text::columns(tokens.iter().map(row))))
        }
        Some(TokenAction::Issue { name, scopes, read_only, lasts }) => {
            let scopes = if read_only { vec![Switch::Use] } else { scopes }.into_iter().map(Into::into).collect();
            let request = IssueTokenRequest { name, scopes, lifetime_seconds: lasts.unwrap_or_default() };
            let issued = session.call(roster.issue_token(request))?;
            let token = issued.token.unwrap_or_default();
            let trust =
                issued.authority.as_ref().map_or("", |_| " With --json, `authority` is the certificate to trust.");
            aside(format_args!(
                "{}Send it to {} as `authorization: Bearer SECRET`. It is not shown again.{trust}",
                text::columns([row(&token)]),
                inert(&issued.servers.join(" or ")),
            ));
            let more = json!({"secret": issued.secret, "servers": issued.servers, "authority": issued.authority});
            Ok(Report::new(json::with(as_json(&token), more), inert(&issued.secret)))
        }
        Some(TokenAction::Revoke { id }) => {
            session.call(roster.revoke_token(RevokeTokenRequest { id: id.clone() }))?;
            Ok(Report::new(json!({"id": id, "revoked": true}), "Revoked."))
        }
    }
}

fn scopes(token: &Token) -> Vec<String> {
    token.scopes().map(Word::word).collect()
}

fn row(token: &Token) -> [String; 6] {
    let until = format!("until {}", text::time(token.expire_time));
    [text::id(&token.id), inert(&token.member), token.role().word(), inert(&token.name), scopes(token).join(","), until]
}

fn as_json(token: &Token) -> Value {
    json!({
        "id": token.id, "name": token.name, "member": token.member, "role": token.role().word(),
        "scopes": scopes(token), "expires": json::time(token.expire_time),
    })
}
