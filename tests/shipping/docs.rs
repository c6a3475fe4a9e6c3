//! The docs say what the program does.

use std::fmt::Write;
use std::fs;

use gatehouse_harness::packer::{Field, Manifest, Type};
use gatehouse_harness::{ALLOW_ALL, Rig, Value};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn kind(ty: &Type) -> String {
    match ty {
        Type::Bool => "boolean".into(),
        Type::String => "string".into(),
        Type::F64 => "number".into(),
        Type::Json(_) => "JSON".into(),
        Type::Path(_) => "local path".into(),
        Type::List(item) => format!("list of {}", kind(item)),
        Type::Enum(cases) => cases.iter().map(|(name, _)| format!("`{name}`")).collect::<Vec<_>>().join(", "),
        Type::Record(_) => "object".into(),
        _ => "integer".into(),
    }
}

fn rows(page: &mut String, fields: &[Field], path: &str) {
    for field in fields {
        let bound =
            |bound: Option<i64>, word| bound.map(|bound| format!(", {word} {bound}")).unwrap_or_default();
        let ty = format!("{}{}{}", kind(&field.ty), bound(field.min, "min"), bound(field.max, "max"));
        let default = field.default.as_ref().map(|value| format!("`{value}`"));
        let default = default.unwrap_or(if field.optional { "" } else { "required" }.into());
        let name = format!("{path}{}", field.name);
        writeln!(page, "| `{name}` | {ty} | {default} | {} |", field.description.replace('|', "\\|"))
            .unwrap();
        let mut ty = &field.ty;
        while let Type::List(item) = ty {
            ty = item;
        }
        if let Type::Record(record) = ty {
            rows(page, &record.fields, &format!("{name}."));
        }
    }
}

fn reference(manifest: &Manifest, listed: &[Value]) -> String {
    let mut page = format!(
        "# Tools: {}\n\nGenerated from the plugin's manifest; see [the overview](../tools.md).\n",
        manifest.name
    );
    for tool in &manifest.tools {
        let entry = listed.iter().find(|entry| entry["name"] == *tool.name).unwrap();
        let class = entry.get("capability").unwrap_or(&entry["risk"]).as_str().unwrap();
        let sometimes: String = tool.may_need.iter().map(|class| format!(", sometimes `{class}`")).collect();
        let methods = [&tool.uses[..], &tool.may_use].concat().join("`, `");
        write!(
            page,
            "\n## {}\n\n{}\n\nClass `{class}`{sometimes}. Calls `{methods}`.",
            tool.name, tool.description
        )
        .unwrap();
        page += if tool.saves { " Takes `dest_path`.\n" } else { "\n" };
        if let Some(args) = &tool.args {
            page += "\n| Argument | Type | Default | |\n|---|---|---|---|\n";
            rows(&mut page, &args.fields, "");
        }
    }
    page
}

#[test]
fn the_tool_reference_matches_the_manifests() {
    let rig = Rig::new();
    let plugins = fs::read_dir(format!("{ROOT}/plugins")).unwrap().flatten();
    let plugins = plugins.filter(|entry| entry.path().join("wit").is_dir());
    let names: Vec<_> = plugins.map(|entry| entry.file_name().display().to_string()).collect();
    let with = &format!("--with={}", names.join(","));
    rig.run(&["plugin", "export", ".", with]).ok();
    let listed = rig.run(&[ALLOW_ALL, &["--list-tools", with]].concat()).json();
    for name in names {
        let manifest =
            Manifest::read(&fs::read(rig.directory("cwd").join(format!("{name}.wasm"))).unwrap()).unwrap();
        let (page, path) = (
            reference(&manifest, listed["tools"].as_array().unwrap()),
            format!("{ROOT}/docs/tools/{name}.md"),
        );
        if std::env::var_os("UPDATE_DOCS").is_some() {
            fs::write(&path, &page).unwrap();
        }
        assert!(fs::read_to_string(&path).unwrap() == page, "run UPDATE_DOCS=1 scripts/test --test shipping");
    }
}
