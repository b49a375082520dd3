//! Finds the code that would compute the name of a lost class, which no class file spells out.

use std::cell::OnceCell;
use std::sync::LazyLock;

use classfile::{ClassFile, Constant, Instruction};
use loader::{Name, Source};
use logs::Order;
use regex::Regex;
use rustc_hash::FxHashSet;

use super::comparison::Comparison;
use super::handlers::{Method, Thrown, is_swallowed_above, swallows};
use super::mentions::{callee, instructions, with_class_file};

/// A larger file is data, and no list of classes.
const LARGEST_FILE: u64 = 1 << 20;
const SHORTEST_WORD: usize = 2;

/// A method that loads a class by a name that is not a constant.
pub(super) struct Site {
    pub(super) method: Method,
    /// Whether it, or a caller, carries on if there is no such class.
    pub(super) is_probe: bool,
}

struct DynamicLoad {
    method: Method,
    is_swallowed: bool,
    /// The string constants of its class.
    strings: Vec<String>,
}

pub(super) struct ByName<'a> {
    comparison: &'a Comparison<'a>,
    loads: OnceCell<Vec<DynamicLoad>>,
    /// The application's configuration files, and the string constants of its in-house classes.
    texts: OnceCell<Texts>,
}

struct Texts {
    /// With their dots.
    names_in_files: FxHashSet<String>,
    /// In lower case.
    words: FxHashSet<String>,
}

impl<'a> ByName<'a> {
    pub(super) fn new(comparison: &'a Comparison<'a>) -> Self {
        Self { comparison, loads: OnceCell::new(), texts: OnceCell::new() }
    }

    /// The site that would still ask for the class at `position`. If one of several is a probe, it is that one.
    pub(super) fn site_for(&self, position: usize) -> Option<Site> {
        let comparison = self.comparison;
        let loads = self.loads.get_or_init(|| dynamic_loads(comparison)).iter();
        let fitting = loads.filter(|it| comparison.may_precede(it.method.class, position) && self.fits(it, position));
        let sites = fitting.map(|load| {
            let is_probe =
                load.is_swallowed || is_swallowed_above(comparison, load.method, Thrown::ClassNotFound, position);
            Site { method: load.method, is_probe }
        });
        sites.max_by_key(|site| site.is_probe)
    }

    fn fits(&self, load: &DynamicLoad, position: usize) -> bool {
        let comparison = self.comparison;
        let Some(site) = comparison.working_copy(load.method.class) else { return false };
        let lost = comparison.load(position);
        let name = lost.class.dotted();
        let texts = self.texts.get_or_init(|| Texts::of(comparison));
        let own_words: FxHashSet<_> = load.strings.iter().flat_map(|text| words(text)).collect();
        let is_spelt = |text: &str| {
            words(text).all(|it| is_made_of(&it, &|it| own_words.contains(it) || texts.words.contains(it)))
        };

        // `Class.forName("shop.plugins." + name + "Plugin")`
        if load.strings.iter().any(|text| has_package_of(text, lost.class)) {
            return is_spelt(&name[lost.class.package().len()..]);
        }
        let is_in_house = comparison.is_in_house(&site.source);
        // `Class.forName(properties.getProperty("handler"))`
        if texts.names_in_files.contains(&name) {
            return is_in_house || self.ran_just_before(&site.source, position);
        }
        // A webapp loses classes of its own in most releases, and its words spell them all.
        is_in_house && lost.jar.is_none_or(|jar| jar.as_str() != logs::OWN_CLASSES) && is_spelt(&name)
    }

    fn ran_just_before(&self, source: &Source, position: usize) -> bool {
        let comparison = self.comparison;
        let previous = (0..position).rev().find_map(|earlier| comparison.working_copy(earlier));
        comparison.run.order != Order::None && previous.is_some_and(|found| found.source == *source)
    }
}

/// Whether a constant, or the recipe of a concatenation or a format, starts with the package of `class`.
fn has_package_of(text: &str, class: Name) -> bool {
    let start = text.split(['\u{1}', '\u{2}', '%', '{']).next().unwrap_or_default();
    !class.package().is_empty() && start.len() > class.package().len() && class.dotted().starts_with(start)
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

/// Whether `text` is known words in a row: `auditplugin`.
fn is_made_of(text: &str, is_known: &dyn Fn(&str) -> bool) -> bool {
    let mut word_ends = vec![0];
    for end in (1..=text.len()).filter(|&end| text.is_char_boundary(end)) {
        if word_ends.iter().any(|&start| end - start >= SHORTEST_WORD.min(text.len()) && is_known(&text[start..end])) {
            word_ends.push(end);
        }
    }
    word_ends.last() == Some(&text.len())
}

fn dynamic_loads(comparison: &Comparison) -> Vec<DynamicLoad> {
    let is_loading = |name: &str| ["forName", "loadClass"].contains(&name);
    let mut loads = Vec::new();
    for class in 0..comparison.states.len() {
        let summary = comparison.working_copy(class).and_then(|it| it.source.class(comparison.load(class).class)?.ok());
        if !summary.is_some_and(|it| it.references.members.iter().any(|(_, member)| is_loading(&member.name))) {
            continue;
        }
        with_class_file(comparison, class, |file| {
            for index in 0..file.methods.len() {
                let mut follows_constant = false;
                for (offset, instruction) in instructions(file, index) {
                    if let Some((name, descriptor)) = callee(file, instruction)
                        && is_loading(&name)
                        && descriptor.ends_with(")Ljava/lang/Class;")
                        && !follows_constant
                    {
                        let is_swallowed = swallows(file, index, offset, Thrown::ClassNotFound);
                        loads.push(DynamicLoad {
                            method: Method { class, index },
                            is_swallowed,
                            strings: strings(file),
                        });
                    }
                    follows_constant = matches!(instruction, Instruction::PushConstant(_));
                }
            }
        });
    }
    loads
}

fn strings(file: &ClassFile) -> Vec<String> {
    let text = |(_, constant)| match constant {
        Constant::String(text) => file.pool.text(text).ok().map(Into::into),
        _ => None,
    };
    file.pool.iter().filter_map(text).collect()
}

impl Texts {
    fn of(comparison: &Comparison) -> Self {
        static COMMENT: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?m)^\s*#.*$|(?s)<!--.*?-->").expect("the pattern is valid"));
        let mut texts = Self { names_in_files: FxHashSet::default(), words: FxHashSet::default() };
        for file in configuration_files(comparison) {
            let text = String::from_utf8_lossy(&file);
            let text = COMMENT.replace_all(&text, "");
            texts.names_in_files.extend(logs::words(&text).filter(|word| word.contains('.')));
            texts.words.extend(words(&text));
        }
        for class in 0..comparison.states.len() {
            if comparison.working_copy(class).is_some_and(|found| comparison.is_in_house(&found.source)) {
                let constants = with_class_file(comparison, class, strings).unwrap_or_default();
                texts.words.extend(constants.iter().flat_map(|text| words(text)));
            }
        }
        texts
    }
}

/// All but the code in the in-house jars and class folders, and in the rest of `WEB-INF`.
fn configuration_files(comparison: &Comparison) -> Vec<Vec<u8>> {
    let survey = comparison.survey;
    let sources = survey.world.lineage(comparison.loader).flat_map(|loader| survey.user_sources(loader));
    let mut sources: Vec<_> = sources.filter(|source| comparison.is_in_house(source)).cloned().collect();
    sources.extend(comparison.application.and_then(|index| survey.web_inf(index)));
    let mut files = Vec::new();
    for source in &sources {
        let is_code = |path: &str| [".class", ".jar", ".java", ".jsp"].iter().any(|suffix| path.ends_with(suffix));
        let is_small = |path: &str| source.fingerprint(path).is_some_and(|(_, size)| size <= LARGEST_FILE);
        let paths = source.entries().filter(|path| !is_code(path) && is_small(path));
        files.extend(paths.filter_map(|path| source.read(path).ok()?));
    }
    files
}
