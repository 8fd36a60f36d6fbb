//! Finds, reads and links schema files.

mod files;
#[cfg(feature = "avdl")]
mod idl;
mod report;
mod typos;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use avro_model::{Diagnostic, Graph, Json, Name, NodeId, Parser, Problem, Schema, Source, Style};

use self::files::File;
pub use self::files::schema_files;
pub use self::report::nearest;
use crate::Error;

/// Schema files without errors, and the types in them.
#[derive(Debug)]
pub struct Loaded {
    files: Vec<File>,
    graph: Arc<Graph>,
    sources: Vec<Source>,
    warnings: Vec<Diagnostic>,
    /// How many of the files were asked for; the rest were drawn in by references.
    requested: usize,
}

fn link<'f>(files: impl IntoIterator<Item = &'f File>) -> avro_model::Linked {
    let mut parser = Parser::new();
    files.into_iter().for_each(|file| parser.add_file(&file.text));
    parser.link()
}

impl Loaded {
    /// Loads `paths`, which must define every type that they use.
    pub fn all(paths: &[PathBuf]) -> Result<Self, Error> {
        Self::with_references(paths, &[])
    }

    /// Loads `paths`, and those files of `library` that define types which they use. Whatever else
    /// the library holds, broken files and other versions included, does not matter.
    pub fn with_references(paths: &[PathBuf], library: &[PathBuf]) -> Result<Self, Error> {
        let (mut files, mut unreadable) = (Vec::new(), Vec::new());
        for path in paths {
            match File::read(path) {
                Ok(file) => files.push(file),
                Err(error) => unreadable.push(error),
            }
        }
        let requested = files.len();
        if !library.is_empty() {
            draw_in(&mut files, library);
        }
        let linked = link(&files);
        let errors = report::errors(&files, &linked, !unreadable.is_empty());
        Error::check(unreadable.into_iter().chain(errors))?;
        Ok(Self {
            files,
            graph: Arc::new(linked.graph),
            sources: linked.sources,
            warnings: linked.diagnostics,
            requested,
        })
    }

    /// Every type.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// Every file that was read.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.iter().map(|file| &file.path).chain(self.imports())
    }

    pub(crate) fn imports(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.iter().flat_map(|file| &file.imports)
    }

    /// The top-level type of each file that was asked for and has one.
    pub fn roots(&self) -> impl Iterator<Item = (&PathBuf, NodeId)> {
        self.files
            .iter()
            .zip(&self.sources)
            .take(self.requested)
            .filter_map(|(file, source)| Some((&file.path, source.root?)))
    }

    /// The top-level type of the first file.
    pub fn first_root(&self) -> Option<NodeId> {
        self.sources.first()?.root
    }

    /// Whether `id` is not nested in another type, in a file that was asked for.
    pub(crate) fn is_top_level(&self, id: NodeId) -> bool {
        let source = self.graph[id].span.source;
        let holds = |root: NodeId| root == id || self.graph[root].name().is_none();
        source < self.requested && self.sources[source].root.is_none_or(holds)
    }

    /// The file that defines `id`, as messages name it.
    pub fn file_of(&self, id: NodeId) -> &str {
        &self.files[self.graph[id].span.source].label
    }

    /// The text of the file whose top-level type is `id`, as strict and compact JSON.
    pub(crate) fn file_text(&self, id: NodeId) -> Option<String> {
        let source = self.graph[id].span.source;
        let text = (self.sources[source].root == Some(id)).then(|| &self.files[source].text)?;
        Some(Json::parse(text).ok()?.to_string())
    }

    /// The self-contained text of `id`: its file's, where that is one.
    pub fn text(&self, id: NodeId) -> String {
        let is_self_contained = self.sources[self.graph[id].span.source].is_self_contained;
        self.file_text(id)
            .filter(|_| is_self_contained)
            .unwrap_or_else(|| self.graph.text(id, Style::Full))
    }

    /// The schema whose top-level type is `id`.
    pub fn schema(&self, id: NodeId) -> Schema {
        Schema::from_graph(self.graph.clone(), id, None)
    }

    /// What is sloppy in the files: a few lines for each kind of problem.
    pub fn warnings(&self) -> Vec<String> {
        report::warnings(&self.files, &[self.warnings.clone(), typos::find(&self.graph)].concat())
    }
}

/// Adds to `files` the files of `library` that define the types which they lack, transitively.
fn draw_in(files: &mut Vec<File>, library: &[PathBuf]) {
    let needs = |linked: &avro_model::Linked| -> Vec<Name> {
        let unknown =
            linked.diagnostics.iter().filter_map(|diagnostic| match &diagnostic.problem {
                Problem::UnknownType(name) => Some(Name::from(name.as_str())),
                _ => None,
            });
        unknown.collect()
    };
    let own = link(&*files);
    let mut wanted = needs(&own);
    if wanted.is_empty() {
        return;
    }
    let mut shelf: Vec<_> = library
        .iter()
        .filter_map(|path| File::read(path).ok())
        .map(|f| Some((link([&f]), f)))
        .collect();
    // A file about a type outranks one that nests it, and one near the top outranks one in `old/`.
    let mut definers: HashMap<Name, ((bool, usize), usize)> = HashMap::new();
    for (index, (linked, file)) in shelf.iter().flatten().enumerate() {
        for (id, name) in linked.graph.named_types() {
            let candidate =
                ((linked.sources[0].root != Some(id), file.path.components().count()), index);
            definers
                .entry(name.clone())
                .and_modify(|best| *best = candidate.min(*best))
                .or_insert(candidate);
        }
    }
    let mut defined: HashSet<Name> =
        own.graph.named_types().map(|(_, name)| name.clone()).collect();
    while let Some(name) = wanted.pop() {
        let name = if defined.contains(&name) || definers.contains_key(&name) {
            name
        } else {
            Name::from(name.short())
        };
        let definer = definers.get(&name).filter(|_| !defined.contains(&name));
        if let Some((linked, file)) = definer.and_then(|&(_, index)| shelf[index].take()) {
            defined.extend(linked.graph.named_types().map(|(_, name)| name.clone()));
            wanted.extend(needs(&linked));
            files.push(file);
        }
    }
}
