use std::fs;

use gatehouse_harness::{Finished, Host, json};

use crate::{Desk, download, names, upload};

#[test]
fn a_path_works_inside_any_root_and_nowhere_else() {
    let desk = Desk::new();
    desk.rig.write("root/sub/a.txt", "first");
    let second = desk.rig.write("second/b.txt", "second");
    let secret = desk.rig.write("root-not/secret.txt", "secret");
    let roots = std::env::join_paths([&desk.root, &desk.rig.directory("second")]).unwrap();
    let host = &mut Host::start(desk.command(&[]).env("LOCAL_FILE_ROOTS", roots));
    upload(host, "sub/../sub/a.txt").ok();
    upload(host, second).ok();
    assert_eq!([desk.uploaded("a.txt"), desk.uploaded("b.txt")].concat(), [&b"first"[..], b"second"]);
    for path in [secret.to_str().unwrap(), "../root-not/secret.txt", "sub/../../root-not/absent", "~/x"] {
        let error = upload(host, path).fails(2, "outside the allowed directories");
        assert!(error["hint"].as_str().unwrap().contains(desk.root.to_str().unwrap()));
    }
    download(host, &desk.in_drive(b"x"), "../root-not/new.txt").fails(2, "outside");
    upload(host, "absent.txt").fails(5, "absent.txt");
    upload(host, "sub").fails(2, "is a directory");
    assert_eq!(desk.rig.google.writes().len(), 2);
}

#[cfg(unix)]
#[test]
fn a_symbolic_link_is_followed_only_while_it_stays_inside() {
    use std::os::unix::fs::symlink;

    let desk = Desk::new();
    let outside = desk.rig.write("outside/secret.txt", "secret");
    symlink(desk.rig.write("root/real.txt", "real"), desk.root.join("inner")).unwrap();
    symlink(&outside, desk.root.join("file")).unwrap();
    symlink("../outside", desk.root.join("directory")).unwrap();
    symlink("../outside/planted", desk.root.join("dangling")).unwrap();
    let (host, id) = (&mut desk.start(&[]), desk.in_drive(b"x"));
    upload(host, "inner").ok();
    upload(host, "file").fails(2, "outside");
    upload(host, "directory/secret.txt").fails(2, "outside");
    download(host, &id, "directory/new.txt").fails(2, "outside");
    download(host, &id, "dangling").fails(2, "symbolic link");
    assert_eq!(names(outside.parent().unwrap()), ["secret.txt"]);
}

#[cfg(unix)]
#[test]
fn a_directory_swapped_for_a_link_during_the_call_leads_nowhere() {
    use gatehouse_harness::Fault;

    let desk = Desk::new();
    let (inner, outside) = (desk.rig.directory("root/inner"), desk.rig.directory("outside"));
    let (moved, target) = (desk.root.join("moved"), outside.clone());
    desk.rig.google.inject(Fault::hook(move |_| {
        fs::rename(&inner, &moved).unwrap();
        std::os::unix::fs::symlink(&target, &inner).unwrap();
    }));
    download(&mut desk.start(&[]), &desk.in_drive(b"content"), "inner/a.txt").ok();
    assert!(names(&outside).is_empty());
    assert_eq!(desk.read("moved/a.txt"), "content");
}

#[test]
fn credentials_and_the_hosts_files_are_refused_in_every_mode_and_under_every_name() {
    let desk = Desk::new();
    let key = desk.rig.write("keys/account.json", "{}");
    let protected = [
        desk.rig.write("gatehouse/config/config.json", "{}"),
        desk.rig.write("gatehouse/data/tokens/deep/down/me", "token"),
        desk.rig.write("gatehouse/state/audit.log", ""),
        desk.rig.write("user/.config/gcloud/application_default_credentials.json", "{}"),
        desk.rig.write("gog/data/keyring/token", "token"),
        desk.rig.write("cwd/unsigned/notes.txt", ""),
        desk.rig.write("user/.config/gogcli/credentials.json", "{}"),
        key.clone(),
    ];
    let (scratch, id) = (desk.root.parent().unwrap(), desk.in_drive(b"x"));
    for mode in ["roots", "full"] {
        let mut command = desk.command(&["--file-access", mode, "--file-root", scratch.to_str().unwrap()]);
        let host =
            &mut Host::start(command.env("GOG_HOME", scratch.join("gog")).env("CREDENTIALS_PATH", &key));
        for (number, path) in protected.iter().enumerate() {
            upload(host, path).fails(2, "protected");
            let link = desk.root.join(format!("{mode}-{number}.txt"));
            fs::hard_link(path, &link).unwrap();
            upload(host, &link).fails(2, "protected");
        }
        download(host, &id, "gatehouse/config/.env").fails(2, "protected");
        download(host, &id, "gog/config/config.json").fails(2, "protected");
        upload(host, desk.rig.write("keys/other.txt", "")).ok();
    }
    assert_eq!(desk.rig.google.writes().len(), 2);
}

#[cfg(unix)]
#[test]
fn a_config_file_that_is_linked_in_from_elsewhere_is_protected_there() {
    let desk = Desk::new();
    let real = desk.rig.write("root/dotfiles/gatehouse.json", "{}");
    std::os::unix::fs::symlink(&real, desk.rig.directory("gatehouse/config").join("config.json")).unwrap();
    upload(&mut desk.start(&[]), real).fails(2, "protected");
}

#[test]
fn full_access_reaches_outside_the_roots_but_only_regular_files() {
    let desk = Desk::new();
    let host = &mut desk.start(&["--file-access", "full"]);
    upload(host, desk.rig.write("elsewhere/a.txt", "far")).ok();
    assert_eq!(desk.uploaded("a.txt"), [b"far"]);
    #[cfg(unix)]
    {
        let socket = desk.root.join("socket");
        let _listener = std::os::unix::net::UnixListener::bind(&socket).unwrap();
        upload(host, socket).fails(2, "not a regular file");
    }
}

#[test]
fn the_default_root_is_an_exchange_directory_that_is_made_on_first_use() {
    let desk = Desk::new();
    let exchange = desk.rig.home().canonicalize().unwrap().join("data").join("exchange");
    let host = &mut Host::start(&mut desk.command(&[]));
    assert!(host.info["instructions"].as_str().unwrap().contains(exchange.to_str().unwrap()));
    assert!(!exchange.exists());
    assert_eq!(download(host, &desk.in_drive(b"x"), "a.txt").ok()["path"], json!(exchange.join("a.txt")));
    upload(host, "a.txt").ok();
    upload(host, desk.rig.write("gatehouse/data/token", "")).fails(2, "outside");
}

#[test]
fn off_hides_the_tools_that_need_files_and_refuses_an_optional_path() {
    let desk = Desk::new();
    let host = &mut Host::start(desk.command(&[]).env("LOCAL_FILE_ACCESS", "OFF"));
    assert!(host.info["instructions"].as_str().unwrap().contains("Local file access is off"));
    assert!(!host.tool_names().contains(&"probe_upload".to_owned()));
    assert!(upload(host, "a.txt").not_offered().contains("--file-access"));
    let arguments = json!({"spreadsheet_id": "s", "range": "A1", "dest_path": "a.json"});
    host.call("sheets_read_range", arguments).fails(2, "local file access is off");
}

#[test]
fn gogs_form_has_no_files_until_the_operator_asks() {
    let desk = Desk::new();
    let told = |arguments: &[&str]| desk.rig.start(arguments).info["instructions"].to_string();
    assert!(told(&["mcp"]).contains("access is off"));
    assert!(told(&["mcp", "--file-root", desk.root.to_str().unwrap()]).contains("must be inside"));
}

#[test]
fn a_bad_mode_or_a_missing_root_stops_the_server() {
    let desk = Desk::new();
    let started = |name, value| Finished::of(desk.rig.command(&[]).env(name, value));
    started("LOCAL_FILE_ACCESS", "some").fails(2, "use one of off, roots, full");
    started("FILE_ROOT", "absent").fails(2, "the file root absent is not a directory");
    started("FILE_MAINTENANCE_TOOLS", "yes").fails(2, "use one of off, info, full");
}
