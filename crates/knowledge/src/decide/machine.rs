//! Decisions on the machine's own stream.

use super::Decision;
use crate::{
    Assessor, Bank, BankChoice, Caller, Checkout, Event, Id, Machine, MachineEvent, Project, Refusal, StreamId, Switch,
    User,
};

pub fn decision(subject: Option<Id>, events: impl IntoIterator<Item = MachineEvent>) -> Decision {
    Decision::new(StreamId::Machine, subject, events.into_iter().map(Event::Machine).collect())
}

pub fn start(machine: &Machine, user: User) -> Decision {
    decision(None, machine.user.is_none().then_some(MachineEvent::Started(user)))
}

pub fn grant(
    machine: &Machine,
    caller: &Caller,
    switch: Switch,
    terms: String,
    assessor: &Assessor,
) -> Result<Decision, Refusal> {
    caller.must_be_person("give consent")?;
    if terms != crate::identity::consent_terms(switch, assessor) {
        return Err(Refusal::OtherTerms(switch));
    }
    Ok(decision(None, (!machine.consent.allows(switch, assessor)).then_some(MachineEvent::Granted { switch, terms })))
}

/// Any caller may turn a switch off: that can only make Tacit do less.
pub fn revoke(machine: &Machine, switch: Switch) -> Decision {
    decision(None, machine.consent.0.contains_key(&switch).then_some(MachineEvent::Revoked(switch)))
}

pub fn set_bank(machine: &Machine, caller: &Caller, bank: Bank, choice: BankChoice) -> Result<Decision, Refusal> {
    caller.must_be_person("change a bank")?;
    choice.check(&bank)?;
    for (other, taken) in machine.banks.0.iter().filter(|(other, _)| **other != bank) {
        if let Some(tool) = choice.tools.iter().find(|tool| taken.tools.contains(tool)) {
            return Err(Refusal::BadProfile(format!("`{tool}` leads to the bank {other} until that is reset")));
        }
    }
    Ok(decision(None, (*machine.banks.choice(&bank) != choice).then_some(MachineEvent::BankSet(bank, choice))))
}

pub fn watch(machine: &Machine, mut checkout: Checkout, found: Project) -> Decision {
    let earlier = machine.checkout_at(&checkout.root);
    let same_repository = earlier.filter(|earlier| earlier.mark == checkout.mark);
    let known = same_repository
        .and_then(|earlier| machine.projects.get(&earlier.project))
        .or_else(|| machine.project_for(&checkout.root, &found.aliases));

    let mut project = known.unwrap_or(&found).clone();
    project.add_aliases(found.aliases);
    checkout.project = project.id;
    if let Some(earlier) = earlier.filter(|earlier| earlier.project == project.id) {
        checkout.id = earlier.id;
    }

    let id = checkout.id;
    let watched = (earlier != Some(&checkout)).then_some(MachineEvent::Watched(checkout));
    let named = (machine.projects.get(&project.id) != Some(&project)).then_some(MachineEvent::ProjectNamed(project));
    decision(Some(id), named.into_iter().chain(watched))
}

/// Notes the id that the team has for one of this machine's projects.
pub fn pair(machine: &Machine, own: Id, teams: Id) -> Decision {
    let unpaired = machine.projects.get(&own).filter(|_| machine.own_id_of(teams) != own).cloned();
    let paired = unpaired.map(|mut project| {
        project.add_aliases([Project::team_alias(teams)]);
        MachineEvent::ProjectNamed(project)
    });
    decision(Some(own), paired)
}
