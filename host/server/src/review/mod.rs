//! The page on which a person answers held calls, sees what was changed and undoes it.
//!
//! [`routes`] serves the pages for a `Visit`, which a gate in front of them supplies: [`LocalReview`] on loopback, or
//! the team server's sign-in.

mod changes;
mod file;
mod held;
mod local;
mod overview;
mod routes;
mod undo;
mod view;
mod visit;

pub use local::LocalReview;
pub use routes::{ROOT, routes};
pub use view::Problem;
pub use visit::{Reviewed, Visit};
