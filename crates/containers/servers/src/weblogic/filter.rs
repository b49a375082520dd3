//! What a descriptor keeps a loader's parents from supplying: the `FilteringClassLoader`.

use deployment::Packages;
use deployment::Problem;
use deployment::problem::not_understood;
use deployment::xml::Element;
use loader::Location;

/// `prefer-application-packages` and `prefer-application-resources`.
#[derive(Clone, Default, Debug)]
pub(super) struct Filter {
    packages: Packages,
    /// Paths, or with a final `*` the starts of paths.
    resources: Vec<String>,
}

impl Filter {
    /// The filter among the children of `parent`.
    pub(super) fn read(parent: &Element) -> Self {
        let items =
            |list, item| parent.children_named(list).flat_map(move |it| it.children_named(item)).map(Element::text);
        Self {
            packages: Packages::new(items("prefer-application-packages", "package-name")),
            resources: items("prefer-application-resources", "resource-name").map(str::to_owned).collect(),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.packages.is_empty() && self.resources.is_empty()
    }

    /// No filter can keep `java.*` from a loader, which could then define nothing.
    pub(super) fn blocks_class(&self, class: &str) -> bool {
        self.packages.contains(class) && !class.starts_with("java/")
    }

    pub(super) fn blocks_resource(&self, path: &str) -> bool {
        self.resources.iter().any(|it| it.strip_suffix('*').map_or(it == path, |start| path.starts_with(start)))
    }
}

/// The parts of a descriptor that change class loading in ways that are not modelled.
pub(super) fn unmodelled(root: &Element, file: &Location) -> Vec<Problem> {
    let describe = |element: &Element| {
        let summary = match element.name() {
            "library-ref" => {
                let name = element.child_text("library-name").unwrap_or_default();
                format!("the shared library `{name}` is left out: list its jars under [weblogic] domain")
            }
            "classloader-structure" => "classloader-structure is left out: modules have their usual loaders".to_owned(),
            _ => return None,
        };
        Some(not_understood(summary, Some(element.place(file))))
    };
    root.children().iter().filter_map(describe).collect()
}
