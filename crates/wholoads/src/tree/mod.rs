//! The loaders of a deployment, as data, as text and as a graph.

mod graph;

use deployment::Deployment;
use loader::{Loader, LoaderId, Source};
use schemars::JsonSchema;
use serde::Serialize;

use crate::output::{Output, Text, counted, style};
use crate::report::{Basis, JarOrder, PlaceReport, ProblemReport};

/// The most lines of sources that a loader gets without `--all`.
const LISTED: usize = 12;

/// The output of `wholoads tree --format json`.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "TreeReport")]
pub(crate) struct Report {
    #[serde(flatten)]
    basis: Basis,
    problems: Vec<ProblemReport>,
    /// In the order of their creation.
    loaders: Vec<LoaderReport>,
}

#[derive(Serialize, JsonSchema)]
struct LoaderReport {
    name: String,
    /// Null for the bootstrap loader.
    parent: Option<String>,
    /// The loader's own Java class.
    class: String,
    /// The order of its search, in words.
    policy: String,
    /// The context path, if this is a webapp's loader.
    #[serde(skip_serializing_if = "Option::is_none")]
    webapp: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    delegate: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    delegate_set_at: Option<PlaceReport>,
    /// In the order in which they are searched.
    sources: Vec<SourceReport>,
    #[serde(skip)]
    parent_index: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
struct SourceReport {
    source: String,
    owner: Owner,
    /// Present if its place among its neighbours depends on the order in which a disk lists them.
    #[serde(skip_serializing_if = "Option::is_none")]
    order: Option<JarOrder>,
}

/// Who brings a source.
#[derive(Serialize, JsonSchema, Clone, Copy, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
enum Owner {
    Jdk,
    Container,
    Deployment,
}

impl Report {
    pub(crate) fn new(deployment: &Deployment, basis: Basis) -> Self {
        let loaders = deployment.world.loaders().map(|(id, loader)| LoaderReport::new(deployment, id, loader));
        Self { basis, problems: ProblemReport::all(deployment, |_| true), loaders: loaders.collect() }
    }

    pub(crate) fn print(&self, all: bool, out: &mut Output) {
        self.basis.print(out);
        self.problems.iter().for_each(|problem| problem.print(out));
        out.line("");
        self.children(None).for_each(|root| self.print_loader(root, "", "", all, out));
    }

    fn children(&self, parent: Option<usize>) -> impl Iterator<Item = usize> {
        (0..self.loaders.len()).filter(move |&index| self.loaders[index].parent_index == parent)
    }

    /// `branch` starts the loader's own line, and `trunk` the lines below it.
    fn print_loader(&self, index: usize, branch: &str, trunk: &str, all: bool, out: &mut Output) {
        let loader = &self.loaders[index];
        let children: Vec<_> = self.children(Some(index)).collect();
        let name = Text::from(branch).then(Text::styled(style::STRONG, &loader.name));
        out.line(name.then("  ").then(Text::styled(style::FAINT, loader.behaviour())));
        for line in loader.source_lines(all) {
            out.line(format!("{trunk}{}   {line}", if children.is_empty() { " " } else { "│" }));
        }
        for &child in &children {
            let (branch, below) =
                if children.last() == Some(&child) { ("└─ ", "   ") } else { ("├─ ", "│  ") };
            self.print_loader(child, &format!("{trunk}{branch}"), &format!("{trunk}{below}"), all, out);
        }
    }
}

impl LoaderReport {
    fn new(deployment: &Deployment, id: LoaderId, loader: &Loader) -> Self {
        let world = &deployment.world;
        let root = &deployment.root;
        let application = deployment.application_with_loader(id);
        let describe = |(index, source): (usize, &Source)| {
            let run = loader.unordered.iter().find(|run| run.sources.len() > 1 && run.sources.contains(&index));
            let owner = match source {
                _ if source.is_jdk() => Owner::Jdk,
                _ if deployment.provided.contains(source) => Owner::Container,
                _ => Owner::Deployment,
            };
            SourceReport { source: source.location().relative_to(root), owner, order: run.map(JarOrder::of) }
        };
        Self {
            name: loader.name.clone(),
            parent: loader.parent.map(|parent| world.loader(parent).name.clone()),
            class: loader.java_class.clone(),
            policy: loader.policy.describe(),
            webapp: application.map(|application| application.path.clone()),
            delegate: application.and_then(|application| application.delegate),
            delegate_set_at: application.and_then(|it| Some(PlaceReport::new(it.delegate_set_at.as_ref()?, root))),
            sources: loader.sources().iter().enumerate().map(describe).collect(),
            parent_index: world.loaders().position(|(id, _)| Some(id) == loader.parent),
        }
    }

    fn behaviour(&self) -> String {
        match &self.delegate_set_at {
            Some(place) => format!("{}, set at {place}", self.policy),
            None => self.policy.clone(),
        }
    }

    /// The sources in order. Unless `all` are wanted, runs of the JDK's and the container's are only counted.
    fn source_lines(&self, all: bool) -> Vec<String> {
        let mut lines = Vec::new();
        for run in self.sources.chunk_by(|a, b| (a.owner, a.order) == (b.owner, b.order)) {
            let owner = run[0].owner;
            let order = run[0].order.filter(|_| run.len() > 1);
            if !all && owner != Owner::Deployment {
                let is_modules = run[0].source.starts_with("jrt:");
                let whose = if owner == Owner::Jdk { "JDK" } else { "container" };
                lines.push(format!("{} of the {whose}", counted(run.len(), if is_modules { "module" } else { "jar" })));
                continue;
            }
            lines.extend(order.map(|order| match order {
                JarOrder::Disk => "in the order of this disk:".to_owned(),
                JarOrder::Unknown => "in an order that the server's disk decides:".to_owned(),
            }));
            let indent = if order.is_some() { "  " } else { "" };
            let shown = if all || run.len() <= LISTED + 1 { run.len() } else { LISTED };
            lines.extend(run[..shown].iter().map(|source| format!("{indent}{}", source.source)));
            if shown < run.len() {
                lines.push(format!("{indent}and {} more (--all lists them)", run.len() - shown));
            }
        }
        lines
    }
}
