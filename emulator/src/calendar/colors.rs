//! The two palettes. A colour's id is its place, counted from 1.

use serde_json::{Value, json};

pub(super) const FOREGROUND: &str = "#1d1d1d";

const CALENDAR: &str = "#ac725e #d06b64 #f83a22 #fa573c #ff7537 #ffad46 #42d692 #16a765 #7bd148 #b3dc6c #fbe983 \
                        #fad165 #92e1c0 #9fe1e7 #9fc6e7 #4986e7 #9a9cff #b99aff #c2c2c2 #cabdbf #cca6ac #f691b2 \
                        #cd74e6 #a47ae2";
const EVENT: &str = "#a4bdfc #7ae7bf #dbadff #ff887c #fbd75b #ffb878 #46d6db #e1e1e1 #5484ed #51b749 #dc2127";

pub(super) fn palettes() -> Value {
    let palette = |colors: &str| -> Value {
        let describe = |color| json!({"background": color, "foreground": FOREGROUND});
        (1..).map(|id: u8| id.to_string()).zip(colors.split(' ').map(describe)).collect()
    };
    json!({
        "kind": "calendar#colors",
        "updated": "2012-02-14T00:00:00.000Z",
        "calendar": palette(CALENDAR),
        "event": palette(EVENT),
    })
}

pub(super) fn calendar(id: &str) -> Option<&'static str> {
    background(CALENDAR, id)
}

pub(super) fn event(id: &str) -> Option<&'static str> {
    background(EVENT, id)
}

fn background(palette: &'static str, id: &str) -> Option<&'static str> {
    palette.split(' ').nth(id.parse::<usize>().ok()?.checked_sub(1)?)
}
