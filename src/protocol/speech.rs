//! The payload of `say`.

/// The text of a `say` command, up to 32 bytes. The default `say_msg_size` is 10.
pub type Speech = arrayvec::ArrayString<32>;

/// The server's grammar for `say`, by byte.
static IS_SPEECH_BYTE: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0_u8;
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric()
            || matches!(
                byte,
                b' ' | b'(' | b')' | b'.' | b'+' | b'-' | b'*' | b'/' | b'?' | b'<' | b'>' | b'_'
            );
        byte += 1;
    }
    table
};

/// Whether the server's grammar allows `character` in a `say` command.
pub(super) fn is_speech_character(character: char) -> bool {
    u8::try_from(character).is_ok_and(|byte| IS_SPEECH_BYTE[usize::from(byte)])
}

/// Whether the server's grammar allows `text` in a `say` command.
pub(crate) fn is_valid_speech(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| is_speech_character(byte.into()))
}
