//! One translation unit: a page or tag file with the files that it includes.

use std::rc::Rc;

use deployment::{Action, Call, InputError, Place, ProblemKind};
use loader::Name;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Compilation;
use super::libraries::{Libraries, Library};
use super::page::{self, Item, Kind};
use crate::files::File;
use crate::scanner::{Scanner, Subject, When, class_named, thrown};
use deployment::xml::Element;

const MAX_INCLUDE_DEPTH: usize = 64;
const TAG_METHODS: [&str; 5] = ["doStartTag", "doInitBody", "doAfterBody", "doEndTag", "doTag"];

/// What a prefix stands for.
#[derive(Clone)]
enum Tags {
    Library(Rc<Library>),
    Folder(String),
}

struct Unit<'s, 'a> {
    scanner: &'s mut Scanner<'a>,
    compilation: &'s mut Compilation,
    libraries: &'s Libraries,
    when: &'s When,
    prefixes: FxHashMap<String, Tags>,
    included: FxHashSet<File>,
    imports: Vec<(String, Place)>,
    /// The identifiers in the unit's Java code.
    words: FxHashSet<String>,
}

pub(super) fn compile(
    scanner: &mut Scanner<'_>,
    compilation: &mut Compilation,
    libraries: &Libraries,
    file: &File,
    when: &When,
) {
    let (prefixes, included, imports, words) = Default::default();
    let mut unit = Unit { scanner, compilation, libraries, when, prefixes, included, imports, words };
    unit.read(file, 0);
    unit.list_imports();
}

fn items_of(file: &File) -> Result<Vec<Item>, InputError> {
    if file.path.ends_with(".jspx") || file.path.ends_with(".tagx") {
        return Ok(page::parse_document(&file.xml()?));
    }
    // The markup is ASCII in any encoding that has no byte order mark.
    Ok(page::parse(&encoding_rs::UTF_8.decode(&file.bytes()?).0))
}

impl Unit<'_, '_> {
    fn read(&mut self, file: &File, depth: usize) {
        if depth > MAX_INCLUDE_DEPTH {
            let summary = format!("this file is not checked, since includes nest deeper than {MAX_INCLUDE_DEPTH}");
            return self.scanner.report(ProblemKind::Unchecked, summary, Some(file.place(1)));
        }
        if !self.included.insert(file.clone()) {
            return;
        }
        for item in self.scanner.understood(items_of(file)).unwrap_or_default() {
            let place = file.place(item.line);
            match &item.kind {
                Kind::Directive(name) if name == "include" => {
                    if let Some(included) = item.attribute("file").and_then(|path| self.file_at(path, file)) {
                        self.read(&included, depth + 1);
                    }
                }
                Kind::Directive(name) if name == "taglib" => self.declare_library(&item, file),
                Kind::Directive(_) => {
                    let lists = item.attributes.iter().filter(|(name, _)| name == "import");
                    let imports = lists.flat_map(|(_, list)| list.split([',', ';']));
                    self.imports.extend(imports.map(|import| (import.trim().to_owned(), place.clone())));
                    self.list_type(
                        "JSP type",
                        item.attribute("extends").or(item.attribute("type")),
                        Action::Load,
                        &place,
                    );
                }
                Kind::Tag { prefix, name } if prefix == "jsp" => self.standard_action(name, &item, file),
                Kind::Tag { prefix, name } => self.custom_tag(prefix, name, &item, &place),
                Kind::Function { prefix, name } => self.function(prefix, name, &place),
                Kind::Code(code) => {
                    self.words.extend(code.split(|c: char| !c.is_alphanumeric() && c != '_').map(str::to_owned));
                }
            }
        }
    }

    /// Each use is listed once, at the first page that has it.
    fn list(&mut self, role: &'static str, class: Name, action: Action, place: &Place) {
        if self.compilation.listed.insert((role, class, format!("{action:?}"))) {
            self.scanner.add(&Subject::new(role, class, place.clone()), action, self.when);
        }
    }

    /// A name without a package may come from an import, and is left out.
    fn list_type(&mut self, role: &'static str, name: Option<&str>, action: Action, place: &Place) {
        if let Some(class) = name.filter(|name| name.contains('.')).and_then(|name| self.source_name(name)) {
            self.list(role, class, action, place);
        }
    }

    /// The class that Java source means by a name, in which a dot may also mark a nested class.
    fn source_name(&self, text: &str) -> Option<Name> {
        let plain = class_named(text)?;
        let nest = |name: &Name| name.rsplit_once('/').map(|(outer, inner)| Name::new(&format!("{outer}${inner}")));
        Some(std::iter::successors(Some(plain), nest).find(|&name| self.scanner.classes.exists(name)).unwrap_or(plain))
    }

    /// The compiler needs every import to exist, but the JVM loads only those that the code uses.
    fn list_imports(&mut self) {
        for (import, place) in std::mem::take(&mut self.imports) {
            let owner = import.strip_prefix("static ").and_then(|member| member.rsplit_once('.'));
            let Some(class) = self.source_name(owner.map_or(&import, |(owner, _)| owner)) else { continue };
            let is_used = import.rsplit('.').next().is_some_and(|name| self.words.contains(name));
            if is_used || !self.scanner.classes.exists(class) {
                self.list("JSP import", class, Action::Load, &place);
            }
        }
    }

    fn file_at(&self, path: &str, from: &File) -> Option<File> {
        match path.starts_with('/') {
            true if path.starts_with("/META-INF/") => File::find(&from.source, &path[1..]),
            true => self.scanner.web_file(path),
            false => File::find(&from.source, &from.sibling(path)),
        }
    }

    fn standard_action(&mut self, name: &str, item: &Item, file: &File) {
        let place = file.place(item.line);
        if name == "useBean" {
            self.list_type("JSP type", item.attribute("type"), Action::Load, &place);
            // A bean that another page or a servlet has made needs no constructor.
            let class = item.attribute("class").and_then(|name| self.scanner.classes.get(self.source_name(name)?));
            let is_made_here = class.is_some_and(|class| {
                class.is_concrete() && class.constructors().any(|constructor| &*constructor.descriptor == "()V")
            });
            let action = if is_made_here { Action::Use(Vec::new()) } else { Action::Load };
            self.list_type("JSP bean", item.attribute("class"), action, &place);
        } else if let Some(page) =
            item.attribute("page").filter(|page| page.ends_with(".jsp") || page.ends_with(".jspx"))
        {
            self.compilation.pending.extend(self.file_at(page, file));
        }
    }

    fn declare_library(&mut self, item: &Item, file: &File) {
        let Some(prefix) = item.attribute("prefix").filter(|&prefix| !self.prefixes.contains_key(prefix)) else {
            return;
        };
        if let Some(folder) = item.attribute("tagdir") {
            self.prefixes.insert(prefix.to_owned(), Tags::Folder(folder.to_owned()));
            return;
        }
        let Some(uri) = item.attribute("uri").or(item.attribute("xmlns")) else { return };
        let place = file.place(item.line);
        let Some(library) = self.library(uri, file) else {
            // In the XML syntax, an unknown namespace is plain markup.
            if item.attribute("uri").is_some() {
                self.report_missing_library(uri, place);
            }
            return;
        };
        // The compiler creates these for the whole library, whichever tags the page uses.
        for element in library.root.descendants() {
            if let ("tei-class" | "teiclass" | "validator-class", Some(class)) =
                (element.name(), class_named(element.text()))
            {
                self.list("JSP tag helper", class, Action::Use(Vec::new()), &place);
            }
        }
        self.prefixes.insert(prefix.to_owned(), Tags::Library(library));
    }

    fn library(&self, uri: &str, page: &File) -> Option<Rc<Library>> {
        if let Some(library) = self.libraries.by_uri.get(uri) {
            return Some(library.clone());
        }
        let file = self.scanner.library_file(&if uri.starts_with('/') { uri.to_owned() } else { page.sibling(uri) })?;
        let read = || Some(Rc::new(Library { root: file.xml().ok()?, file: file.clone() }));
        self.libraries.by_file.get(&file).cloned().or_else(read)
    }

    fn report_missing_library(&mut self, uri: &str, place: Place) {
        if !self.compilation.listed.insert(("tag library", Name::new(""), uri.to_owned())) {
            return;
        }
        let message = match uri.contains(':') {
            true => format!(
                "The absolute uri: [{uri}] cannot be resolved in either web.xml or the jar files deployed with this \
                 application"
            ),
            false => format!("Unable to find taglib for URI: [{uri}]"),
        };
        let mut problem = thrown(self.when.problem_kind(), "org.apache.jasper.JasperException", message, Some(place));
        problem.summary = format!("no scanned jar or file has the tag library {uri}");
        self.scanner.keep(problem);
    }

    fn custom_tag(&mut self, prefix: &str, name: &str, item: &Item, place: &Place) {
        match self.prefixes.get(prefix).cloned() {
            Some(Tags::Folder(folder)) => {
                let file = |extension| self.scanner.web_file(&format!("{folder}/{name}.{extension}"));
                self.compilation.pending.extend(file("tag").or_else(|| file("tagx")));
            }
            Some(Tags::Library(library)) => {
                let path = library.member("tag-file", name).and_then(|it| it.child_text("path"));
                self.compilation.pending.extend(path.and_then(|path| self.file_at(path, &library.file)));
                let class =
                    library.member("tag", name).and_then(|it| it.child_text("tag-class").or(it.child_text("tagclass")));
                if let Some(class) = class.and_then(class_named) {
                    let setters = item.attributes.iter().map(|(attribute, _)| crate::classes::setter(attribute));
                    let calls = setters.chain(TAG_METHODS.map(str::to_owned)).map(|method| Call::new(&method, None));
                    self.list("JSP tag", class, Action::Use(calls.collect()), place);
                }
            }
            None => {}
        }
    }

    fn function(&mut self, prefix: &str, name: &str, place: &Place) {
        let Some(Tags::Library(library)) = self.prefixes.get(prefix).cloned() else { return };
        let Some(function) = library.member("function", name) else { return };
        let signature = function.child_text("function-signature").and_then(|it| it.split('(').next());
        let method = signature.and_then(|head| head.split_whitespace().last());
        if let (Some(class), Some(method)) = (function.child_text("function-class").and_then(class_named), method) {
            self.list("JSP function", class, Action::CallStatic(vec![Call::new(method, None)]), place);
        }
    }
}

impl Library {
    fn member(&self, kind: &str, name: &str) -> Option<&Element> {
        self.root.children_named(kind).find(|member| member.child_text("name") == Some(name))
    }
}
