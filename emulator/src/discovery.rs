//! What Google's Discovery documents say about each API, and which method a path means.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use percent_encoding::percent_decode_str;
use serde::Deserialize;

/// The paths in a revision's `exportLinks` and a file's `thumbnailLink`, which reach Drive like any method.
pub const LINKS: &[Link] = &[
    Link { id: "drive.exportLinks.document", path: "/feeds/download/documents/export/Export" },
    Link { id: "drive.exportLinks.spreadsheet", path: "/spreadsheets/export" },
    Link { id: "drive.thumbnailLink", path: "/drive-storage/{token}" },
];

/// One of Google's APIs. Its document is parsed on first use.
pub struct Api {
    /// The first word of its method ids.
    pub name: &'static str,
    /// The Discovery document, without prose.
    pub document: &'static str,
    prefix: &'static str,
    parsed: OnceLock<Parsed>,
}

const fn api(name: &'static str, prefix: &'static str, document: &'static str) -> Api {
    Api { name, document, prefix, parsed: OnceLock::new() }
}

/// Every emulated API.
pub static APIS: [Api; 10] = [
    api("calendar", "/calendar/v3/", include_str!("../../host/google/src/calendar/discovery.json")),
    api("docs", "/v1/documents", include_str!("../../host/google/src/docs/discovery.json")),
    api("drive", "/drive/v3/", include_str!("../../host/google/src/drive/discovery.json")),
    api("driveactivity", "/v2/", include_str!("../../host/google/src/driveactivity/discovery.json")),
    api("forms", "/v1/forms", include_str!("../../host/google/src/forms/discovery.json")),
    api("gmail", "/gmail/v1/", include_str!("../../host/google/src/gmail/discovery.json")),
    api("people", "/v1/", include_str!("../../host/google/src/people/discovery.json")),
    api("sheets", "/v4/", include_str!("../../host/google/src/sheets/discovery.json")),
    api("slides", "/v1/presentations", include_str!("../../host/google/src/slides/discovery.json")),
    api("tasks", "/tasks/v1/", include_str!("../../host/google/src/tasks/discovery.json")),
];

/// A GET path that Google serves outside Discovery. It takes any query parameters, and needs the scopes of an export.
pub struct Link {
    /// The method id that the service, the log and faults see.
    pub id: &'static str,
    /// The path from the origin, which may hold `{parameters}`.
    pub path: &'static str,
}

/// A type in a body or a parameter.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Schema {
    #[serde(rename = "$ref")]
    pub reference: Option<String>,
    #[serde(rename = "type")]
    pub kind: String,
    pub format: String,
    #[serde(rename = "enum")]
    pub choices: Vec<String>,
    pub properties: BTreeMap<String, Schema>,
    pub additional_properties: Option<Box<Schema>>,
    pub items: Option<Box<Schema>>,
    pub location: String,
    pub pattern: String,
    pub required: bool,
    pub repeated: bool,
    pub default: Option<String>,
    pub minimum: Option<String>,
    pub maximum: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Method {
    pub id: String,
    pub http_method: String,
    pub path: String,
    pub parameters: BTreeMap<String, Schema>,
    pub request: Option<Schema>,
    pub response: Option<Schema>,
    pub scopes: Vec<String>,
    pub media_upload: Option<MediaUpload>,
    pub supports_media_download: bool,
    #[serde(skip)]
    pub is_link: bool,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct MediaUpload {
    pub accept: Vec<String>,
    pub max_size: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Resource {
    service_path: String,
    parameters: BTreeMap<String, Schema>,
    schemas: BTreeMap<String, Schema>,
    methods: BTreeMap<String, Method>,
    resources: BTreeMap<String, Resource>,
}

impl Resource {
    fn into_methods(self) -> Vec<Method> {
        let nested = self.resources.into_values().flat_map(Self::into_methods);
        self.methods.into_values().chain(nested).collect()
    }
}

struct Parsed {
    parameters: BTreeMap<String, Schema>,
    schemas: BTreeMap<String, Schema>,
    methods: Vec<Method>,
}

impl Api {
    /// The API of a method id, or of that name.
    pub fn of(method_id: &str) -> Option<&'static Api> {
        APIS.iter().find(|api| Some(api.name) == method_id.split('.').next())
    }

    fn links(&self) -> &'static [Link] {
        if self.name == "drive" { LINKS } else { &[] }
    }

    fn parsed(&self) -> &Parsed {
        self.parsed.get_or_init(|| {
            let mut root: Resource = serde_json::from_str(self.document).expect("bundled facts parse");
            let base = std::mem::take(&mut root.service_path);
            let parameters = std::mem::take(&mut root.parameters);
            let schemas = std::mem::take(&mut root.schemas);
            let mut methods = root.into_methods();
            for method in &mut methods {
                method.path = format!("/{base}{}", method.path);
            }
            for link in self.links() {
                let export = methods.iter().find(|method| method.id == "drive.files.export");
                methods.push(Method {
                    id: link.id.to_owned(),
                    http_method: "GET".to_owned(),
                    path: link.path.to_owned(),
                    scopes: export.expect("only Drive has links").scopes.clone(),
                    is_link: true,
                    ..Method::default()
                });
            }
            Parsed { parameters, schemas, methods }
        })
    }

    pub(crate) fn has_scope(&self, scope: &str) -> bool {
        self.methods().iter().any(|method| method.scopes.iter().any(|known| known == scope))
    }

    pub(crate) fn methods(&self) -> &[Method] {
        &self.parsed().methods
    }

    /// A parameter that every method takes, such as `fields`.
    pub(crate) fn common_parameter(&self, name: &str) -> Option<&Schema> {
        self.parsed().parameters.get(name)
    }

    pub(crate) fn schema(&self, name: &str) -> Option<&Schema> {
        self.parsed().schemas.get(name)
    }

    /// Follows a `$ref`.
    pub(crate) fn resolve<'a>(&'a self, schema: &'a Schema) -> &'a Schema {
        schema.reference.as_deref().and_then(|name| self.schema(name)).unwrap_or(schema)
    }

    /// Whether its errors carry the `errors` list, which the newer APIs dropped.
    pub(crate) fn gives_reasons(&self) -> bool {
        !matches!(self.name, "docs" | "forms" | "people" | "sheets" | "slides" | "driveactivity")
    }
}

/// A method together with its API.
#[derive(Clone, Copy)]
pub(crate) struct Endpoint {
    pub api: &'static Api,
    pub method: &'static Method,
}

impl Endpoint {
    pub(crate) fn by_id(id: &str) -> Option<Self> {
        let api = Api::of(id)?;
        api.methods().iter().find(|method| method.id == id).map(|method| Self { api, method })
    }

    /// The method at a still-encoded path, with its decoded path parameters.
    pub(crate) fn route(verb: &str, path: &str) -> Option<(Self, Vec<(String, String)>)> {
        let serves = |api: &&Api| {
            path.starts_with(api.prefix) || api.links().iter().any(|link| capture(link.path, path).is_some())
        };
        // `files/generateIds` also fits `files/{fileId}`: the match that captures least is the one meant.
        APIS.iter()
            .filter(serves)
            .flat_map(|api| api.methods().iter().map(move |method| Self { api, method }))
            .filter(|endpoint| endpoint.method.http_method == verb)
            .filter_map(|endpoint| Some((endpoint, endpoint.method.capture(path)?)))
            .min_by_key(|(_, params)| params.iter().map(|(_, value)| value.len()).sum::<usize>())
    }
}

impl Method {
    /// A `{+name}` spans the segments of its pattern, such as `^people/[^/]+$`, and its slash is not encoded.
    fn capture(&self, path: &str) -> Option<Vec<(String, String)>> {
        let Some((before, rest)) = self.path.split_once("{+") else { return capture(&self.path, path) };
        let pattern = &self.parameters[rest.split('}').next()?].pattern;
        let collection = pattern.strip_prefix('^')?.strip_suffix("[^/]+$")?;
        let mut params = capture(&format!("{before}{collection}{{{rest}"), path)?;
        params[0].1.insert_str(0, collection);
        Some(params)
    }
}

fn capture(template: &str, path: &str) -> Option<Vec<(String, String)>> {
    let mut segments = path.split('/');
    let mut params = Vec::new();
    for pattern in template.split('/') {
        let segment = segments.next()?;
        match pattern.strip_prefix('{').and_then(|rest| rest.split_once('}')) {
            Some((name, suffix)) => {
                let value = segment.strip_suffix(suffix).filter(|value| !value.is_empty())?;
                params.push((name.to_owned(), percent_decode_str(value).decode_utf8().ok()?.into_owned()));
            }
            None if pattern == segment => {}
            None => return None,
        }
    }
    segments.next().is_none().then_some(params)
}
