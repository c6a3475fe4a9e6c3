use gatehouse_harness::{Emulator, Finished};

#[test]
#[ignore = "needs Python"]
fn interop_googles_python_client_reads_our_emulator() {
    let google = Emulator::demo();
    let seen = Finished::of(crate::python().args(["google_client.py", google.url(), google.token()])).json();
    let count = |key: &str| seen[key].as_array().unwrap().len();
    assert_eq!((count("snippets"), count("rows"), &seen["missing"]), (4, 2, &404.into()));
    assert!(count("events") > 0 && seen["title"] != "" && seen["export"].as_str().unwrap().len() > 100);
    assert!(google.requests_to("gmail.users.messages.get").iter().all(|request| request.in_batch));
}
