//! The name by which this user runs the program. Packages install it as `gatehouse`, and Cargo builds it as `host`.

use std::borrow::Cow;
use std::path::{self, Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;
use std::{env, fs, io};

use crate::private;

/// The script in the npm package that starts the program, which lies in or under the same directory.
const NPM_LAUNCHER: &str = "launcher.mjs";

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

/// Whether `path` is in the cache of `npx` or `uvx`, which may be emptied at any time.
pub fn is_cached(path: &Path) -> bool {
    let is_uvs = |name: &str| name.strip_prefix("archive-v").is_some_and(|rest| rest.parse::<u8>().is_ok());
    path.iter().filter_map(|name| name.to_str()).any(|name| name == "_npx" || is_uvs(name))
}

/// Keeps a copy of this program in `directory`, in place of any other release, and gives its path.
pub fn copy_into(directory: &Path) -> io::Result<PathBuf> {
    let _lock = private::lock_file(directory, ".lock", Duration::from_secs(60))?;
    let copy = directory.join("gatehouse").with_extension(env::consts::EXE_EXTENSION);
    let program = fs::read(env::current_exe()?)?;
    if !fs::read(&copy).is_ok_and(|old| old == program) {
        if cfg!(windows) && copy.exists() {
            // Windows lets a running program be renamed, but not replaced.
            fs::rename(&copy, copy.with_extension("old"))?;
        }
        private::write(&copy, &program)?;
    }
    #[cfg(unix)]
    fs::set_permissions(&copy, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    path::absolute(copy)
}

/// Whether running `file` runs the program at `ours`.
fn starts(file: &Path, ours: &Path) -> bool {
    let is_launcher =
        |file: PathBuf| file.ends_with(NPM_LAUNCHER) && file.parent().is_some_and(|at| ours.starts_with(at));
    same_file::is_same_file(file, ours).unwrap_or(false) || file.canonicalize().is_ok_and(is_launcher)
}

/// What to type in a shell: the name if `PATH` leads from it to this program, or else the full path.
pub static COMMAND: LazyLock<String> = LazyLock::new(|| {
    let Ok(ours) = env::current_exe() else { return name() };
    let file = name() + env::consts::EXE_SUFFIX;
    let found = env::split_paths(&env::var_os("PATH").unwrap_or_default())
        // `uvx` and `npx` add these for this process alone, so the user's shell lacks them.
        .filter(|at| !is_cached(at) && !at.ends_with("node_modules/.bin"))
        .map(|at| at.join(&file))
        .find(|it| it.is_file());
    match ours.display().to_string() {
        _ if found.is_some_and(|found| starts(&found, &ours)) => name(),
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
