//! Holds whom a request reaches against the limit, after finding out which of them the account knows.

use futures_util::future::try_join_all;
use gatehouse_base::{Failure, lock};
use gatehouse_google::{Effects, Recipient, known};

use crate::call::Call;

/// The most people that are looked up for one request. Any others count as unknown.
const MAX_LOOKUPS: usize = 200;

pub async fn admit(call: &Call, effects: &mut Effects) -> Result<(), Failure> {
    let guards = call.account().policy.guards();
    if guards.limits_reach() && !effects.reaches.is_empty() {
        let is_listed = |recipient| guards.recipients.is_set() && guards.recipients.allows(recipient, false);
        let address = match call.account().credentials.address() {
            None if !effects.reaches.iter().all(is_listed) => own_address(call).await?,
            address => address,
        };
        effects.own = address.as_deref().and_then(Recipient::address);
        let others = effects.reaches.iter().filter(|recipient| effects.own.as_ref() != Some(recipient));
        effects.known = known_among(call, others.filter(|other| guards.turns_on_knowing(other)).collect())
            .await?
            .into_iter()
            .collect();
    }
    guards.recipients.admit(effects)
}

async fn known_among(call: &Call, people: Vec<&Recipient>) -> Result<Vec<Recipient>, Failure> {
    if people.is_empty() {
        return Ok(Vec::new());
    }
    let learnt = &call.account().known_people;
    let mailbox = match learnt.mailbox.get() {
        Some(mailbox) => mailbox,
        None => match known::mailbox(call).await? {
            Some(mailbox) => learnt.mailbox.get_or_init(|| mailbox),
            None => return Ok(Vec::new()),
        },
    };
    let domain = known::workspace_domain(mailbox);
    let is_known = |person: &&Recipient| {
        domain.as_ref().is_some_and(|domain| domain.covers(person))
            || lock(&learnt.written_to).contains(*person)
    };
    let (mut found, mut doubtful): (Vec<_>, Vec<_>) = people.into_iter().partition(is_known);
    doubtful.truncate(MAX_LOOKUPS);
    let answers = try_join_all(doubtful.iter().map(|person| known::has_written_to(call, person))).await?;
    for (person, _) in doubtful.into_iter().zip(answers).filter(|(_, has_written)| *has_written) {
        lock(&learnt.written_to).insert(person.clone());
        found.push(person);
    }
    Ok(found.into_iter().cloned().collect())
}

/// The account's address in lower case. The operator's label is taken only if Google will not tell.
pub async fn own_address(call: &Call) -> Result<Option<String>, Failure> {
    let (credentials, asked) = (&call.account().credentials, &call.account().known_people.address);
    let address = match credentials.source.proven_address() {
        Some(address) => Some(address),
        None => asked.get_or_try_init(|| gatehouse_google::own_address(call)).await?.clone(),
    };
    Ok(address.or_else(|| credentials.address()).map(|address| address.to_lowercase()))
}
