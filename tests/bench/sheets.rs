//! Time and memory as a spreadsheet grows, within the default limits.

use std::time::Instant;

use gatehouse_harness::{Rig, Value, json};

const COLUMNS: usize = 20;

/// Each call runs in a fresh server, so that its peak memory is its own. Times include the emulator's.
#[test]
#[ignore = "a benchmark"]
fn bench_sheets_scale_linearly() {
    println!("{:>9}  {:<22}{:>8}{:>10}{:>9}", "cells", "tool", "ms", "ns/cell", "peak MB");
    for cells in [100_000, 300_000, 1_000_000] {
        let rig = Rig::new();
        let warm_up = || {
            let mut host = rig.start(&["--allow-write"]);
            host.call("sheets_create", json!({"title": "Warm-up"})).ok();
            host
        };
        // The first server may have to compile the plugin, which takes memory of its own.
        drop(warm_up());
        let measure = |tool: &str, arguments: Value| {
            let (mut host, started) = (warm_up(), Instant::now());
            let outcome = host.call(tool, arguments);
            let (elapsed, peak) = (started.elapsed(), host.peak_memory_mb().unwrap_or(0));
            let (total, each) = (elapsed.as_millis(), elapsed.as_nanos() / cells as u128);
            println!("{cells:>9}  {tool:<22}{total:>8}{each:>10}{peak:>9}");
            rig.google.clear_log();
            outcome.ok()
        };
        let field = |number: usize| {
            if number.is_multiple_of(2) { format!("{number}.5") } else { format!("\"item {number}\"") }
        };
        let line = |row: usize| (row * COLUMNS..(row + 1) * COLUMNS).map(field).collect::<Vec<_>>().join(",");
        let lines: Vec<_> = (0..cells / COLUMNS).map(line).collect();

        let id = measure("sheets_import_csv", json!({"title": "Large", "content": lines.join("\n")}))["spreadsheetId"].take();
        let read = measure("sheets_read_range", json!({"spreadsheet_id": id, "range": "Sheet1"}));
        assert_eq!(read["totalRows"], lines.len());
        let found = measure("sheets_find_cells", json!({"spreadsheet_id": id, "query": "item"}));
        assert_eq!(found["totalMatches"], cells / 2);
        let values = format!("[[{}]]", lines.join("],["));
        let written = measure(
            "sheets_update_range",
            json!({"spreadsheet_id": id, "range": "A1", "values_json": values}),
        );
        assert_eq!(written["updatedCells"], cells);
    }
}
