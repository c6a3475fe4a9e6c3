//! Colour arguments.

use gatehouse_sdk::{Error, Result, Value, args, json};

/// Google's `ColorStyle` for `#rrggbb` or `#rgb`.
pub fn color(text: &str) -> Result<Value> {
    let digits: Option<Vec<u32>> =
        text.trim().trim_start_matches('#').chars().map(|sign| sign.to_digit(16)).collect();
    let levels = match digits.as_deref() {
        Some(&[red, green, blue]) => [red * 17, green * 17, blue * 17],
        Some(&[r, red, g, green, b, blue]) => [r * 16 + red, g * 16 + green, b * 16 + blue],
        _ => return Err(Error::usage(format!("{text:?} is not a colour")).with_hint("Write it as #rrggbb.")),
    };
    let [red, green, blue] = levels.map(|level| f64::from(level) / 255.0);
    Ok(json!({"rgbColor": {"red": red, "green": green, "blue": blue}}))
}

/// A colour argument for a `Patch`, in which `none` clears the colour.
pub fn color_change(text: &Option<String>) -> Result<Option<Value>> {
    args::given(text)
        .map(|text| if text.eq_ignore_ascii_case("none") { Ok(Value::Null) } else { color(text) })
        .transpose()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_are_hex_or_refused() {
        assert_eq!(color("#FF0033").unwrap(), json!({"rgbColor": {"red": 1.0, "green": 0.0, "blue": 0.2}}));
        assert_eq!(color("f03").unwrap(), color("#ff0033").unwrap());
        assert!(["red", "#12345", "#ééé", ""].iter().all(|text| color(text).is_err()));
    }
}
