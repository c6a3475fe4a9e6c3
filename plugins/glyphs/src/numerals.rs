//! The numerals that every kind of list offers.

/// In capitals. There is no numeral for 0, nor from 4,000 on.
pub fn roman(mut number: u32) -> Option<String> {
    const VALUES: [u32; 13] = [1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1];
    if !(1..4000).contains(&number) {
        return None;
    }
    let mut text = String::new();
    for (value, letters) in VALUES.into_iter().zip("M CM D CD C XC L XL X IX V IV I".split(' ')) {
        text += &letters.repeat((number / value) as usize);
        number %= value;
    }
    Some(text)
}

/// In capitals, as the columns of a sheet run: Z is followed by AA and AB. There is none for 0.
pub fn letters(number: u32) -> Option<String> {
    number.checked_sub(1).map(column_name)
}

/// The letters of a sheet's column, counted from 0.
pub fn column_name(index: u32) -> String {
    let mut name = letters(index / 26).unwrap_or_default();
    name.push(char::from(b'A' + (index % 26) as u8));
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_spelled_if_it_has_a_numeral() {
        assert_eq!([4, 1994, 3999].map(|number| roman(number).unwrap()), ["IV", "MCMXCIV", "MMMCMXCIX"]);
        assert_eq!([1, 26, 28, 703].map(|number| letters(number).unwrap()), ["A", "Z", "AB", "AAA"]);
        assert_eq!([roman(0), roman(4000), letters(0)], [None, None, None]);
    }
}
