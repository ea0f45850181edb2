//! Parses the short decimals that fill most data files, eight bytes at a time.
//!
//! A general parser branches on each number's sign and length. Those branches are unpredictable,
//! and cost half of a training run.

/// A 1 in each byte. Multiplying it by a byte broadcasts that byte.
const ONES: u64 = u64::MAX / 0xff;
const TOP_BITS: u64 = ONES * 0x80;
/// By the byte index of the decimal point in a right-aligned number. Index 8 means no point.
const DIVISORS: [f64; 9] = [1e7, 1e6, 1e5, 1e4, 1e3, 1e2, 1e1, 1e0, 1e0];

/// The value and length of `-?DIGITS[.DIGITS]`, if it has at most eight bytes after the sign and
/// a space follows. Both the digits and the power of ten are exact, so their quotient is
/// correctly rounded.
#[inline(always)]
pub(super) fn parse_short_decimal(text: &[u8]) -> Option<(f64, usize)> {
    let negative = *text.first()? == b'-';
    let unsigned = &text[usize::from(negative)..];
    let word = u64::from_le_bytes(*unsigned.first_chunk()?);
    // The next token's address depends on `length`, so it is computed first, in few operations: the
    // lowest byte that borrows in this subtraction is the first space or control character.
    let separators = word.wrapping_sub(ONES * u64::from(b' ' + 1)) & TOP_BITS;
    let length = separators.trailing_zeros() as usize / 8;
    if length == 0 || *unsigned.get(length)? != b' ' {
        return None;
    }
    // Digits become 0 to 9. The last character moves to the highest byte, after leading zeros.
    let bytes = (word ^ (ONES * u64::from(b'0'))) << (8 * (8 - length));
    // Adding 0x76 carries into a byte's top bit exactly when it is above 9. Only a byte that is not
    // ASCII, and is rejected below, can carry into the next one.
    let non_digits = (bytes.wrapping_add(ONES * 0x76) | bytes) & TOP_BITS;
    // A 1 in the byte of the decimal point, which must be the only character that is not a digit.
    let point = non_digits.isolate_lowest_one() >> 7;
    let has_point = point != 0;
    let digits = bytes ^ (point * u64::from(b'.' ^ b'0'));
    if non_digits != point << 7 || digits & (point * 0xff) != 0 || length == usize::from(has_point)
    {
        return None;
    }
    // The digits before the point move up by one byte, into its position.
    let before_point = point - u64::from(has_point);
    let packed = digits + (digits & before_point) * 0xff;
    // Merge adjacent digits into numbers of two, four and eight digits.
    let twos = (packed.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    let eights = (fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32;
    let magnitude = f64::from(eights) / DIVISORS[non_digits.trailing_zeros() as usize / 8];
    let value = f64::from_bits(magnitude.to_bits() | (u64::from(negative) << 63));
    Some((value, usize::from(negative) + length))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_decimal_matches_std_for_all_character_sequences() {
        let alphabet = ['0', '9', '.', '-', ' '];
        let mut accepted = 0;
        for code in 0..alphabet.len().pow(9) {
            let get_character =
                |position| alphabet[code / alphabet.len().pow(position) % alphabet.len()];
            let text: String = (0..9).map(get_character).chain([' ']).collect();
            if let Some((value, length)) = parse_short_decimal(text.as_bytes()) {
                assert_eq!(text.find(' '), Some(length), "{text}");
                assert_eq!(text[..length].parse().map(f64::to_bits), Ok(value.to_bits()), "{text}");
                accepted += 1;
            }
        }
        assert!(accepted > 0);
        assert_eq!(parse_short_decimal(b"-1234.567 "), Some((-1234.567, 9)));
        for byte in (0..=u8::MAX).filter(|byte| !b"0123456789. ".contains(byte)) {
            let text = [b"1", &[byte][..], b"2 3:4567"].concat();
            assert_eq!(parse_short_decimal(&text), None, "byte {byte}");
        }
        assert_eq!(parse_short_decimal(b"87654321 "), Some((87_654_321.0, 8)));
    }
}
