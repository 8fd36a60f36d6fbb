//! Namespaces as a tree of modules.

use std::collections::BTreeMap;

use proc_macro2::Ident;

use crate::names::{Case, Scope, ident};

/// Modules by index. The root, which the null namespace maps to, is 0.
#[derive(Debug)]
pub(crate) struct Modules(Vec<Module>);

#[derive(Debug, Default)]
struct Module {
    /// Its parent and its name; none for the root.
    place: Option<(usize, Ident)>,
    /// By their segment of the namespace.
    children: BTreeMap<String, usize>,
    scope: Scope,
}

fn segments(namespace: &str) -> impl Iterator<Item = &str> {
    namespace.split('.').filter(move |_| !namespace.is_empty())
}

impl Modules {
    pub(crate) const ROOT: usize = 0;

    pub(super) fn new<'n>(namespaces: impl IntoIterator<Item = &'n str>) -> Self {
        let mut modules = vec![Module::default()];
        for namespace in namespaces {
            segments(namespace).fold(Self::ROOT, |parent, segment| {
                let next = modules.len();
                let child = *modules[parent].children.entry(segment.to_owned()).or_insert(next);
                modules.resize_with(next.max(child + 1), Module::default);
                child
            });
        }
        for parent in 0..modules.len() {
            let (segments, children): (Vec<String>, Vec<usize>) =
                modules[parent].children.clone().into_iter().unzip();
            for (name, child) in
                modules[parent].scope.assign(Case::Snake, &segments).iter().zip(children)
            {
                modules[child].place = Some((parent, ident(name)));
            }
        }
        Self(modules)
    }

    /// The module of one of the namespaces that the tree was made from.
    pub(super) fn of(&self, namespace: &str) -> usize {
        segments(namespace).fold(Self::ROOT, |parent, segment| self.0[parent].children[segment])
    }

    pub(super) fn scope(&mut self, module: usize) -> &mut Scope {
        &mut self.0[module].scope
    }

    /// Whether `name` may mean something other than the prelude's item there. In the root, which is
    /// the user's own module, anything may.
    pub(crate) fn may_shadow(&self, module: usize, name: &str) -> bool {
        module == Self::ROOT || self.0[module].scope.contains(name)
    }

    /// The names of the modules from the root down to `module`.
    pub(crate) fn path(&self, module: usize) -> Vec<&Ident> {
        let places = std::iter::successors(self.0[module].place.as_ref(), |(parent, _)| {
            self.0[*parent].place.as_ref()
        });
        let mut path: Vec<&Ident> = places.map(|(_, name)| name).collect();
        path.reverse();
        path
    }

    pub(crate) fn children(&self, module: usize) -> impl Iterator<Item = (usize, &Ident)> {
        self.0[module]
            .children
            .values()
            .filter_map(|&child| Some((child, &self.0[child].place.as_ref()?.1)))
    }
}
