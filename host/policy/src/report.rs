//! The permissions in force that no flag or variable spells out, for `gatehouse config show`.

use gatehouse_google::fence::List;
use gatehouse_packer::Class;

use crate::assistant;
use crate::budget::Budget;
use crate::flags::granting;
use crate::guards::Guards;
use crate::policy::Policy;
use crate::profile::LOCKABLE_FLAGS;
use crate::rules::Rules;

/// The flag that stands for a setting, its value, and where that comes from.
type Row = [String; 3];

const PRESET: &str = "--assistant";

fn row(flag: &str, value: impl ToString, source: &str) -> Row {
    [flag.to_owned(), value.to_string(), source.to_owned()]
}

impl Rules {
    /// What a configured policy, the preset or a profile decides in `policy`, which is that of `address`.
    pub fn report(&self, address: Option<&str>, policy: &Policy) -> Vec<Row> {
        [gates(policy), self.guard_rows(address, policy.guards()), locks(policy)].concat()
    }

    /// Guards add up, so each level gets a row with the entries that it adds.
    fn guard_rows(&self, address: Option<&str>, in_force: &Guards) -> Vec<Row> {
        let configured = [Some(&self.global), address.and_then(|address| self.own(address))];
        let configured = configured.into_iter().flatten();
        let levels = configured.filter_map(|grant| Some((&grant.guards, grant.origin.as_deref()?)));
        let (mut rows, mut told) = (Vec::new(), entries(&self.guards));
        for (guards, source) in levels.chain([(in_force, PRESET)]) {
            for ((flag, mut added), (_, told)) in entries(guards).into_iter().zip(&mut told) {
                added.retain(|entry| !told.contains(entry));
                if !added.is_empty() {
                    rows.push(row(flag, added.join(","), source));
                }
                told.extend(added);
            }
        }
        if in_force.assistant {
            rows.extend(assistant::rules().map(|(name, value)| row(name, value, PRESET)));
        }
        rows
    }
}

fn gates(Policy { grant, limits }: &Policy) -> Vec<Row> {
    let mut rows = Vec::new();
    for class in Class::ALL.into_iter().filter(|class| *class != Class::Read) {
        let (flag, is_granted) = (granting(class), grant.classes.contains(&class));
        let is_preset = grant.guards.assistant && assistant::CLASSES.contains(&class);
        if is_granted && limits.readonly {
            rows.push(row(&flag, false, "--readonly"));
        } else if let Some(source) = grant.origin.as_deref().or(is_preset.then_some(PRESET)) {
            rows.push(row(&flag, is_granted, source));
        }
    }
    rows.extend(
        grant.tools.iter().zip(&grant.origin).map(|(tools, origin)| row("--allow-tool", tools, origin)),
    );
    rows.extend(limits.only_gog.map(|reason| row("--all-tools", false, reason)));
    rows
}

fn entries(guards: &Guards) -> [(&'static str, Vec<String>); 8] {
    let budgets = |budgets: &[Budget]| budgets.iter().map(ToString::to_string).collect();
    let lists = |lists: &[List]| lists.iter().map(ToString::to_string).collect();
    let classes = guards.confirm.iter().map(ToString::to_string);
    [
        (PRESET, Vec::from_iter(guards.assistant.then(|| true.to_string()))),
        ("--allow-recipient", guards.recipients.lists()),
        ("--confirm", classes.chain(guards.confirm_tools.iter().cloned()).collect()),
        ("--budget", budgets(&guards.budgets)),
        ("--item-budget", budgets(&guards.item_budgets)),
        ("--within", lists(&guards.fence.within)),
        ("--never", lists(&guards.fence.never)),
        ("--write-within", lists(&guards.fence.write_within)),
    ]
}

fn locks(policy: &Policy) -> Vec<Row> {
    let mut rows = Vec::new();
    for profile in &policy.limits.profiles {
        let source = format!("safety profile {:?}", profile.name);
        let locked = LOCKABLE_FLAGS.iter().filter(|(name, value)| profile.locks.get(*name) == Some(value));
        rows.extend(
            locked.map(|(name, value)| row(&format!("--{}", name.replace('_', "-")), value, &source)),
        );
    }
    rows
}
