//! Splitting ARFF's lines into fields, with Weka's quotes, escapes and comments.

use std::borrow::Cow;

const QUOTES: [char; 2] = ['"', '\''];

/// What separates fields.
pub(super) const COMMAS: &[char] = &[','];
pub(super) const COMMAS_AND_TABS: &[char] = &[',', '\t'];
pub(super) const COMMAS_AND_BLANKS: &[char] = &[',', '\t', ' '];

/// The bytes of the quotation that `text` starts with, both quotes included, or 0 if there is none.
fn quotation_length(text: &str) -> usize {
    let Some(quote) = text.chars().next().filter(|first| QUOTES.contains(first)) else { return 0 };
    let bytes = text.as_bytes();
    let mut at = 1;
    while at < bytes.len() {
        if bytes[at] == quote as u8 {
            return at + 1;
        }
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    0
}

/// `text` up to any `%` that starts a word. One within quotes, or in a label such as `50%`, is no comment.
pub(super) fn without_comment(text: &str) -> &str {
    if !text.contains('%') {
        return text;
    }
    let mut rest = text;
    while !rest.is_empty() && !rest.starts_with('%') {
        let quoted = quotation_length(rest);
        let word = rest.find([',', ' ', '\t', '{', '}']).map_or(rest.len(), |end| end + 1);
        rest = &rest[if quoted > 0 { quoted } else { word }..];
    }
    &text[..text.len() - rest.len()]
}

/// The first field as it is written, and what follows it. A separator within quotes is part of the field.
pub(super) fn first_field<'a>(text: &'a str, separators: &[char]) -> (&'a str, &'a str) {
    let quoted = quotation_length(text);
    let unquoted = text[quoted..].find(separators).unwrap_or(text.len() - quoted);
    text.split_at(quoted + unquoted)
}

/// The fields as they are written. Blanks beside a comma do not separate.
pub(super) fn fields<'a>(list: &'a str, separators: &[char]) -> Vec<&'a str> {
    let mut fields = Vec::new();
    let mut unread = list.trim();
    loop {
        let (field, rest) = first_field(unread, separators);
        fields.push(field.trim_end());
        if rest.is_empty() {
            return fields;
        }
        let rest = rest.trim_start();
        unread = rest.strip_prefix(',').unwrap_or(rest).trim_start();
    }
}

/// What a field stands for: the text within its quotes, with its escapes undone.
pub(super) fn content(field: &str) -> Cow<'_, str> {
    if field.is_empty() || quotation_length(field) != field.len() {
        return field.into();
    }
    let mut inside = field[1..field.len() - 1].chars();
    let mut content = String::with_capacity(field.len());
    while let Some(c) = inside.next() {
        if c != '\\' {
            content.push(c);
            continue;
        }
        match inside.next() {
            Some('n') => content.push('\n'),
            Some('r') => content.push('\r'),
            Some('t') => content.push('\t'),
            Some(mark @ ('\\' | '"' | '\'' | '%')) => content.push(mark),
            other => content.extend(std::iter::once(c).chain(other)),
        }
    }
    content.into()
}
