//! The Google methods that a plugin may call, and the class of each.
//!
//! Only the host describes Google's APIs, since a plugin's own description could send the token elsewhere.

use gatehouse_packer::Class;

/// Sorted by id.
static METHODS: &[Method] = include!("table.in");

#[derive(Debug)]
pub struct Method {
    /// The Discovery id, such as `drive.files.get`.
    pub id: &'static str,
    /// The least that a request of this method can do. An inspector may raise it.
    pub class: Class,
    pub verb: &'static str,
    pub origin: &'static str,
    /// With `{name}` for each path parameter.
    pub path: &'static str,
    /// The Discovery schema of the JSON body, if it takes one.
    pub body: Option<&'static str>,
    pub uploads: bool,
    pub downloads: bool,
    /// The scope that sign-in asks for.
    pub scope: &'static str,
    /// Every scope under which Google accepts the method, for some requests at least.
    pub accepted_scopes: &'static [&'static str],
    pub params: &'static [Param],
}

#[derive(Debug)]
pub struct Param {
    pub name: &'static str,
    pub in_path: bool,
    pub repeated: bool,
    /// The only values allowed, if there is such a list.
    pub choices: &'static [&'static str],
    /// Values that would turn the path into another method's.
    pub reserved: &'static [&'static str],
}

impl Method {
    pub fn find(id: &str) -> Option<&'static Self> {
        METHODS.binary_search_by_key(&id, |method| method.id).ok().map(|index| &METHODS[index])
    }

    /// The API's name in Discovery, such as `driveactivity`.
    pub fn api(&self) -> &'static str {
        self.id.split('.').next().unwrap_or_default()
    }

    /// The service that an operator switches on or off to get this method.
    pub fn service(&self) -> &'static str {
        match self.api() {
            "driveactivity" => "drive",
            api => api,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_matches_its_source() {
        let source = include_str!("classes.txt").lines().filter(|line| !line.starts_with('#'));
        let rows: Vec<Vec<_>> = source.map(|line| line.split_whitespace().collect()).collect();
        assert_eq!(rows.len(), METHODS.len());
        for row in rows {
            let method = Method::find(row[0]).unwrap();
            assert!(method.class.name() == row[1] && method.scope.ends_with(row[2]), "{row:?}");
        }
    }

    #[test]
    fn reads_ask_for_read_only_scopes_and_nothing_else_does() {
        for method in METHODS {
            assert_eq!(method.class == Class::Read, method.scope.ends_with(".readonly"), "{}", method.id);
        }
    }

    #[test]
    fn a_method_outside_the_table_is_unknown() {
        assert!(Method::find("drive.revisions.update").is_none());
    }
}
