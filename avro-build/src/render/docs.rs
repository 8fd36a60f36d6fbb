//! A schema's `doc` as a doc comment that shows that text, and nothing else: no doctest, link,
//! heading or HTML can come of it.

use proc_macro2::TokenStream;
use quote::quote;

pub(super) fn doc_comment(doc: Option<&str>) -> TokenStream {
    let doc = doc.unwrap_or_default().replace("\r\n", "\n");
    let lines = doc.trim().split(['\n', '\r']).filter(|_| !doc.trim().is_empty()).map(escape_line);
    quote!(#(#[doc = #lines])*)
}

/// Indentation goes, since it would make a code block, and so do the characters that rustc refuses
/// in comments because they reorder or hide text.
fn escape_line(line: &str) -> String {
    let is_unprintable =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let line = line.replace(is_unprintable, " ");
    let mut escaped = String::new();
    for (position, word) in line.split_whitespace().enumerate() {
        escaped.push(' ');
        escape_word(word, position == 0, &mut escaped);
    }
    escaped
}

fn escape_word(word: &str, starts_line: bool, out: &mut String) {
    let core = word.trim_end_matches(['.', ',', ';', ':', ')']);
    let is_code = core.len() > 2
        && core.starts_with('`')
        && core.ends_with('`')
        && core.matches('`').count() == 2;
    let is_url = (core.starts_with("http://") || core.starts_with("https://"))
        && core.bytes().all(|byte| byte.is_ascii_graphic() && !b"<>`".contains(&byte));
    if is_code {
        return out.push_str(word);
    } else if is_url {
        return out.extend(["<", core, ">", &word[core.len()..]]);
    }
    let is_list_number =
        starts_line && word.trim_start_matches(|c: char| c.is_ascii_digit()).len() == 1;
    for (index, c) in word.char_indices() {
        let is_inside_word = word[..index].ends_with(char::is_alphanumeric)
            && word[index + c.len_utf8()..].starts_with(char::is_alphanumeric);
        let is_markup = match c {
            '\\' | '`' | '*' | '[' | ']' | '<' | '>' | '~' | '|' | '&' => true,
            '_' => !is_inside_word,
            '#' | '-' | '+' | '=' | '!' | '%' => starts_line && index == 0,
            '.' | ')' => is_list_number,
            // What is left of a URL here would be reported as a bare one.
            ':' => word[index..].starts_with("://"),
            _ => false,
        };
        out.extend(is_markup.then_some('\\'));
        out.push(c);
    }
}
