//! The operator's settings. A flag beats a variable, which beats `.env`, which beats `config.json`.
//!
//! `Flags`, `Variables` and `Config` resolve to `Settings`. The public modules turn those into what each library takes.

pub mod credentials;
mod env_file;
mod file;
pub mod files;
mod flags;
pub mod journal;
mod network;
pub mod origin;
mod paths;
mod peers;
pub mod plugins;
mod settings;
pub mod sign_in;
mod text_file;
mod variables;

pub use file::Config;
pub use flags::{Flags, Form, Format, GivenFlag};
pub use peers::Transport;
pub use settings::Settings;
pub use text_file::{absolute, read_file};
pub use variables::{Var, Variables, flag_or};
