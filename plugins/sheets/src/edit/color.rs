//! Colour arguments.

use gatehouse_sdk::{Result, Value, args, json};

/// Google's `ColorStyle` for `#rrggbb` or `#rgb`.
pub fn color(text: &str) -> Result<Value> {
    let [red, green, blue] = args::color(text)?.map(|level| f64::from(level) / 255.0);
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
    fn levels_run_from_zero_to_one() {
        assert_eq!(color("#FF0033").unwrap(), json!({"rgbColor": {"red": 1.0, "green": 0.0, "blue": 0.2}}));
    }
}
