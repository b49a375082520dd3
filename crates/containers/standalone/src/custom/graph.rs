//! The names of the described loaders and layers, and an order in which they can be made.

use std::collections::HashMap;

use deployment::InputError;
use settings::{Located, Settings};

/// Delegation is followed by recursion.
const MOST_SECTIONS: usize = 1000;

/// A section, by its index among those of its kind.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Section {
    Loader(usize),
    Layer(usize),
}

pub(crate) struct Node<'a> {
    pub(crate) section: Section,
    pub(crate) name: &'a Located<String>,
    /// The loaders and layers that it refers to.
    pub(crate) references: Vec<&'a Located<String>>,
}

/// The section that makes the loader of this name: `layer/module` belongs to `layer`.
pub(crate) fn section_of(loader: &str) -> &str {
    loader.split('/').next().unwrap_or(loader)
}

/// Every section, after those that it refers to, and otherwise in the order of the file.
pub(crate) fn in_order(settings: &Settings) -> Result<Vec<Node<'_>>, InputError> {
    let loaders = settings.loaders.iter().enumerate().map(|(index, it)| Node {
        section: Section::Loader(index),
        name: &it.name,
        references: it.parent.iter().chain(it.imports.iter().map(|import| &import.from)).collect(),
    });
    let layers = settings.layers.iter().enumerate().map(|(index, it)| Node {
        section: Section::Layer(index),
        name: &it.name,
        references: it.parent.iter().chain(&it.parent_layer).collect(),
    });
    let mut nodes: Vec<_> = loaders.chain(layers).collect();
    nodes.sort_by_key(|node| node.name.span().map(|span| span.start));

    let mut sorter =
        Sorter { settings, nodes: &nodes, by_name: HashMap::new(), open: Vec::new(), rank: HashMap::new() };
    for (index, Node { name, .. }) in nodes.iter().enumerate() {
        if index == MOST_SECTIONS {
            return Err(
                settings.error(name, format!("there are more than {MOST_SECTIONS} loaders and layers, the limit"))
            );
        }
        if name.is_empty() || name.contains(|c: char| "/:=".contains(c) || c.is_whitespace() || c.is_control()) {
            let help = "a name is not empty, and has no spaces, `/`, `:` or `=`";
            return Err(settings.error(name, format!("`{}` cannot be a name", ***name)).with_help(help));
        }
        if sorter.by_name.insert(name.as_str(), index).is_some() {
            return Err(settings.error(name, format!("`{}` is described twice", ***name)));
        }
    }
    (0..nodes.len()).try_for_each(|index| sorter.visit(index))?;
    let rank = sorter.rank;
    let mut ranked: Vec<_> = nodes.into_iter().enumerate().collect();
    ranked.sort_by_key(|(index, _)| rank[index]);
    Ok(ranked.into_iter().map(|(_, node)| node).collect())
}

struct Sorter<'a> {
    settings: &'a Settings,
    nodes: &'a [Node<'a>],
    by_name: HashMap<&'a str, usize>,
    /// The nodes whose references are being followed.
    open: Vec<usize>,
    rank: HashMap<usize, usize>,
}

impl Sorter<'_> {
    fn visit(&mut self, index: usize) -> Result<(), InputError> {
        if self.rank.contains_key(&index) {
            return Ok(());
        }
        self.open.push(index);
        for reference in &self.nodes[index].references {
            let Some(&target) = self.by_name.get(section_of(reference)) else { continue };
            if let Some(start) = self.open.iter().position(|&open| open == target) {
                let names = self.open[start..].iter().chain([&target]).map(|&at| self.nodes[at].name.as_str());
                let message =
                    format!("these refer to each other in a cycle: {}", names.collect::<Vec<_>>().join(" -> "));
                return Err(self.settings.error(reference, message));
            }
            self.visit(target)?;
        }
        self.open.pop();
        self.rank.insert(index, self.rank.len());
        Ok(())
    }
}
