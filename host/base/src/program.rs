//! The name by which this user runs the program. Packages install it as `gatehouse`, and Cargo builds it as `host`.

use std::borrow::Cow;
use std::env;
use std::io;
use std::path::{self, PathBuf};
use std::sync::LazyLock;

/// The file name that the program was started by.
pub fn name() -> String {
    let started_as = PathBuf::from(env::args_os().next().unwrap_or_default());
    started_as.file_stem().map_or("gatehouse".into(), |name| name.to_string_lossy().into_owned())
}

/// The absolute path that the program was started by. It may be a link, which outlives the release that it leads to.
pub fn path() -> io::Result<PathBuf> {
    let (ours, typed) = (env::current_exe()?, PathBuf::from(env::args_os().next().unwrap_or_default()));
    let candidates = match typed.components().count() {
        1 => env::split_paths(&env::var_os("PATH").unwrap_or_default()).map(|at| at.join(&typed)).collect(),
        _ => vec![typed],
    };
    let is_ours = |path: &PathBuf| path.is_file() && same_file::is_same_file(path, &ours).unwrap_or(false);
    candidates.into_iter().find(is_ours).map_or(Ok(ours), path::absolute)
}

/// What to type in a shell: the name if `PATH` leads from it to this program, or else the full path.
pub static COMMAND: LazyLock<String> = LazyLock::new(|| {
    let Ok(ours) = env::current_exe() else { return name() };
    let file = name() + env::consts::EXE_SUFFIX;
    let found = env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .map(|at| at.join(&file))
        .find(|it| it.is_file());
    match ours.display().to_string() {
        _ if found.is_some_and(|found| same_file::is_same_file(found, &ours).unwrap_or(false)) => name(),
        path if path.contains(' ') => format!("\"{path}\""),
        path => path,
    }
});

/// `text` with each command that it quotes, such as `` `gatehouse auth login` ``, as this user must type it.
pub fn with_program_name(text: &str) -> Cow<'_, str> {
    if text.contains("`gatehouse ") {
        text.replace("`gatehouse ", &format!("`{} ", *COMMAND)).into()
    } else {
        text.into()
    }
}
