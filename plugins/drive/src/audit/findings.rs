//! The grants that reach outside, each at the item on which it is set.

use std::collections::{BTreeMap, BTreeSet};

use gatehouse_sdk::value::{items, text};
use gatehouse_sdk::{Value, json};

use super::survey::{Item, Survey};
use crate::api;

/// How many of the items that inherit a grant are named.
const MOST_NAMED: usize = 10;

/// Anyone can have an address here, so these are nobody's domain.
const PUBLIC_DOMAINS: [&str; 2] = ["gmail.com", "googlemail.com"];

/// The account, and the domains that count as inside.
pub struct Insiders {
    account: String,
    domains: BTreeSet<String>,
}

impl Insiders {
    pub fn new(account: &str, more: &[String]) -> Self {
        let account = account.to_lowercase();
        let own = account.rsplit('@').next().filter(|domain| !PUBLIC_DOMAINS.contains(domain));
        let domains = more.iter().map(|domain| domain.trim().trim_start_matches('@')).chain(own);
        Self {
            domains: domains.filter(|domain| !domain.is_empty()).map(str::to_lowercase).collect(),
            account,
        }
    }

    pub fn shown(&self) -> Vec<&String> {
        if self.domains.is_empty() { vec![&self.account] } else { self.domains.iter().collect() }
    }

    fn has_address(&self, address: &str) -> bool {
        let address = address.to_lowercase();
        address == self.account
            || address.rsplit_once('@').is_some_and(|(_, domain)| self.domains.contains(domain))
    }

    fn has(&self, grant: &Value) -> bool {
        match text(&grant["type"]) {
            "user" | "group" => self.has_address(text(&grant["emailAddress"])),
            "domain" => self.domains.contains(&text(&grant["domain"]).to_lowercase()),
            _ => false,
        }
    }

    /// Whether `item` is one of the insiders' own.
    fn hold(&self, item: &Item) -> bool {
        item.drive_id.is_some()
            || item.owners.iter().any(|owner| self.has_address(text(&owner["emailAddress"])))
    }
}

struct Finding<'a> {
    source: &'a Item,
    grant: &'a Value,
    heirs: Vec<&'a Item>,
}

/// The findings, public ones first, and the groups inside whose members Drive does not tell.
pub fn find(survey: &Survey, insiders: &Insiders) -> (Vec<Value>, BTreeSet<String>) {
    let (mut findings, mut groups) = (BTreeMap::new(), BTreeSet::new());
    // What an outsider has shared with the account is theirs to share, unless it lies in a folder of ours.
    let is_ours = |item: &&Item| survey.is_folder || survey.lineage(item).any(|above| insiders.hold(above));
    for item in survey.items.values().filter(|item| item.is_audited).filter(is_ours) {
        let opens = |grant: &&Value| grant["deleted"] != true && grant["view"] != "metadata";
        for grant in item.permissions.iter().flatten().filter(opens) {
            if insiders.has(grant) {
                groups.extend((grant["type"] == "group").then(|| text(&grant["emailAddress"]).to_owned()));
                continue;
            }
            for (source, grant) in sources(survey, item, grant) {
                let key = (grant["type"] != "anyone", &source.name, &source.id, text(&grant["id"]));
                let finding = findings.entry(key).or_insert(Finding { source, grant, heirs: Vec::new() });
                finding.heirs.extend((source.id != item.id).then_some(item));
            }
        }
    }
    (findings.into_values().map(|finding| row(survey, finding)).collect(), groups)
}

/// Each item from `item` up on which the grantee's access is set, and the last to show it if that is unknown.
fn sources<'a>(survey: &'a Survey, item: &'a Item, grant: &Value) -> Vec<(&'a Item, &'a Value)> {
    let of = |item: &'a Item| {
        Some((item, item.permissions.as_ref()?.iter().find(|other| other["id"] == grant["id"])?))
    };
    let chain: Vec<_> = survey.lineage(item).map_while(of).collect();
    let is_source = |(index, (_, grant)): &(usize, &(&Item, &Value))| match chain.get(index + 1) {
        Some((_, above)) => is_direct(grant).unwrap_or(grant["role"] != above["role"]),
        None => true,
    };
    chain.iter().enumerate().filter(is_source).map(|(_, link)| *link).collect()
}

/// Whether the grant is set on the item itself, if Drive says.
fn is_direct(grant: &Value) -> Option<bool> {
    let details = items(&grant["permissionDetails"]);
    (!details.is_empty()).then(|| details.iter().any(|detail| detail["inherited"] != true))
}

fn row(survey: &Survey, Finding { source, grant, mut heirs }: Finding) -> Value {
    heirs.sort_by_key(|item| &item.name);
    let drive = source
        .drive_id
        .as_ref()
        .map(|id| survey.items.get(id).map_or_else(|| json!({"id": id}), Item::reference));
    let details = items(&grant["permissionDetails"]);
    api::compact(json!({
        "fileId": source.id,
        "name": source.name,
        "mimeType": source.mime_type,
        "permissionId": grant["id"],
        "type": grant["type"],
        "emailAddress": grant["emailAddress"],
        "domain": grant["domain"],
        "role": grant["role"],
        "public": grant["type"] == "anyone",
        "searchable": grant["allowFileDiscovery"],
        "expirationTime": grant["expirationTime"],
        "sharedDrive": drive,
        "aboveFolder": !source.is_audited,
        "inherited": is_direct(grant) == Some(false),
        "inheritedFrom": details.iter().find_map(|detail| detail.get("inheritedFrom")).filter(|_| is_direct(grant) == Some(false)),
        "inheritedBy": (!heirs.is_empty()).then_some(heirs.len()),
        "items": heirs.iter().take(MOST_NAMED).map(|item| item.reference()).collect::<Value>(),
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_exact_domain_is_inside_and_a_personal_account_has_none() {
        let work = Insiders::new("Me@Example.com", &["@Partner.org".to_owned()]);
        assert!(work.has_address("ann@example.COM") && work.has_address("bo@partner.org"));
        for address in
            ["ann@example.com.evil.org", "ann@notexample.com", "ann@sub.example.com", "example.com", ""]
        {
            assert!(!work.has_address(address), "{address}");
        }
        let personal = Insiders::new("me@gmail.com", &[]);
        assert!(personal.has_address("me@gmail.com") && !personal.has_address("ann@gmail.com"));
    }
}
