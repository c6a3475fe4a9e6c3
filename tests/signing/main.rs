//! Third-party plugins: what authors make, what operators accept, and what such a plugin can reach.

mod authors;
mod consent;
mod refusals;
mod released;
mod web;

use gatehouse_harness::packer::Manifest;
use gatehouse_harness::{Finished, Rig, plugins};

/// A demo account, and the keys `author` and `stranger` in the working directory.
struct Shop(Rig);

impl Shop {
    fn new() -> Self {
        let shop = Self(Rig::demo());
        shop.run("plugin keygen author --no-password").ok();
        shop.run("plugin keygen stranger --no-password").ok();
        shop
    }

    fn run(&self, line: &str) -> Finished {
        self.0.run(&line.split(' ').collect::<Vec<_>>())
    }

    /// Puts the Tasks example, its manifest changed, in `dist/tasks.wasm` and signs it.
    fn publish(&self, key: &str, change: impl FnOnce(&mut Manifest)) {
        self.0.write("cwd/dist/tasks.wasm", plugins::repacked(plugins::TASKS, change));
        self.run(&format!("plugin sign dist/tasks.wasm --key {key}.key")).ok();
    }

    /// With version 1.0.0 installed.
    fn installed() -> Self {
        let shop = Self::new();
        shop.publish("author", |_| {});
        shop.run("plugin install dist/tasks.wasm --key author.pub --yes").ok();
        shop
    }

    fn offers_tasks(&self, flags: &[&str]) -> bool {
        self.0.start(flags).tool_names().contains(&"tasks_list".into())
    }
}
