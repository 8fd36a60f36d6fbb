//! The options that apply by name, parsed, with a note of which ones matched.

use std::cell::Cell;

use syn::parse::{Parse, Parser};

use crate::config::Rule;
use crate::{Config, Error};

/// Parses Rust text that a user gave as an option.
pub(crate) fn parse_rust<T: Parse>(text: &str, what: &str) -> Result<T, Error> {
    syn::parse_str(text)
        .map_err(|error| Error::new(format_args!("`{text}` is not a Rust {what}: {error}")))
}

/// The rules of one option.
pub(super) struct Rules<'c, T> {
    option: &'static str,
    /// Each selector, its value, and whether it has matched.
    rules: Vec<(&'c str, T, Cell<bool>)>,
}

impl<'c, T> Rules<'c, T> {
    fn parse<V>(
        option: &'static str,
        rules: &'c [Rule<V>],
        parse: impl Fn(&V) -> Result<T, Error>,
    ) -> Result<Self, Error> {
        let rules =
            rules.iter().map(|rule| Ok((&*rule.selector, parse(&rule.value)?, Cell::new(false))));
        Ok(Self { option, rules: rules.collect::<Result<_, Error>>()? })
    }

    fn matching(&self, matches: impl Fn(&str) -> bool) -> impl Iterator<Item = (&'c str, &T)> {
        self.rules.iter().filter(move |(selector, ..)| matches(selector)).map(
            |(selector, value, has_matched)| {
                has_matched.set(true);
                (*selector, value)
            },
        )
    }

    /// The rules for the type `full_name`: for it, for a namespace around it, or for all.
    pub(super) fn of_type(&self, full_name: &str) -> impl Iterator<Item = (&'c str, &T)> {
        self.matching(move |selector| {
            selector == "*"
                || full_name
                    .strip_prefix(selector)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        })
    }

    /// The rules whose selector is exactly `name`.
    pub(super) fn named(&self, name: &str) -> impl Iterator<Item = &T> {
        self.matching(move |selector| selector == name).map(|(_, value)| value)
    }

    fn unmatched(&self) -> impl Iterator<Item = Error> {
        let unmatched = self.rules.iter().filter(|(.., has_matched)| !has_matched.get());
        unmatched.map(|(selector, ..)| {
            Error::new(format_args!(
                "`{}({selector:?}, …)` matches nothing in the schemas",
                self.option
            ))
        })
    }
}

pub(super) struct AllRules<'c> {
    pub(super) externs: Rules<'c, syn::Path>,
    pub(super) derives: Rules<'c, syn::Path>,
    pub(super) attributes: Rules<'c, Vec<syn::Attribute>>,
    pub(super) custom_types: Rules<'c, (syn::Type, syn::Type)>,
}

impl<'c> AllRules<'c> {
    pub(super) fn parse(config: &'c Config) -> Result<Self, Error> {
        let attributes = |text: &String| {
            let parsed = syn::Attribute::parse_outer.parse_str(text);
            parsed.map_err(|error| {
                Error::new(format_args!("`{text}` is not a Rust attribute such as `#[…]`: {error}"))
            })
        };
        Ok(Self {
            externs: Rules::parse("extern_path", &config.externs, |text| parse_rust(text, "path"))?,
            derives: Rules::parse("derive", &config.derives, |text| parse_rust(text, "path"))?,
            attributes: Rules::parse("attribute", &config.attributes, attributes)?,
            custom_types: Rules::parse(
                "custom_type",
                &config.custom_types,
                |(rust, converter)| Ok((parse_rust(rust, "type")?, parse_rust(converter, "type")?)),
            )?,
        })
    }

    pub(super) fn check_all_matched(&self) -> Result<(), Error> {
        let Self { externs, derives, attributes, custom_types } = self;
        Error::check(
            externs
                .unmatched()
                .chain(derives.unmatched())
                .chain(attributes.unmatched())
                .chain(custom_types.unmatched()),
        )
    }
}
