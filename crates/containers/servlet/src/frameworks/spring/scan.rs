//! Component scanning.

use classfile::{ClassFile, Instruction};
use loader::{ClassVersion, Name};
use regex::Regex;

use super::Context;
use crate::annotations::Annotation;
use crate::classes::Class;
use crate::files::Pattern;
use crate::scanner::{ILLEGAL_ARGUMENT, When, items, thrown};

const COMPONENTS: [&str; 5] = [
    "org/springframework/stereotype/Component",
    "javax/inject/Named",
    "jakarta/inject/Named",
    "javax/annotation/ManagedBean",
    "jakarta/annotation/ManagedBean",
];

const CONFIGURATION_PROPERTIES: &str = "org/springframework/boot/context/properties/ConfigurationProperties";

/// The filters of `@SpringBootApplication`, which exclude nothing that is not added in another way.
const HARMLESS_FILTERS: [&str; 2] = [
    "org/springframework/boot/context/TypeExcludeFilter",
    "org/springframework/boot/autoconfigure/AutoConfigurationExcludeFilter",
];
const CLASS_READER: &str = "org/springframework/asm/ClassReader";
/// On Java 24 and later, Spring 7 reads class files with the JDK's own parser.
const JDK_CLASS_READER: &str = "org/springframework/core/type/classreading/ClassFileMetadataReader";
const IGNORE_CLASS_FORMAT: &str = "spring.classformat.ignore";

pub(super) enum Filter {
    Annotated(Name),
    Assignable(Name),
    Named(Regex),
    /// AspectJ, or the application's own code.
    Unknown,
}

impl Filter {
    pub(super) fn regex(pattern: &str) -> Self {
        Regex::new(&format!("^(?:{pattern})$")).map_or(Self::Unknown, Self::Named)
    }
}

#[derive(Default)]
pub(super) struct Filters {
    pub(super) skips_defaults: bool,
    pub(super) is_lazy: bool,
    pub(super) include: Vec<Filter>,
    pub(super) exclude: Vec<Filter>,
}

impl Context<'_, '_> {
    /// Adds the components in some lists of packages, and below them.
    pub(super) fn scan(&mut self, packages: &[String], filters: &Filters, when: &When) {
        self.reads_annotations = true;
        let packages = packages.iter().flat_map(|list| items(list));
        let patterns: Vec<_> = packages.map(|it| Pattern::new(&format!("{}/**", it.replace('.', "/")), '/')).collect();
        let classes = self.scanner.classes.in_packages(|package| patterns.iter().any(|it| it.matches(package)));
        self.report_unreadable(&classes, when);
        let is_unsure = filters.exclude.iter().any(|filter| matches!(filter, Filter::Unknown));
        let when = if is_unsure { when.only_if("the component scan's filter admits the class") } else { when.clone() };

        for class in classes {
            let is_inner = class.fields.iter().any(|field| field.name.starts_with("this$"));
            let matches = |filters: &[Filter]| filters.iter().any(|filter| self.matches(filter, &class));
            let is_included =
                !filters.skips_defaults && self.is_annotated(class.name, &COMPONENTS) || matches(&filters.include);
            if class.is_concrete() && !is_inner && is_included && !matches(&filters.exclude) {
                self.register_class(class.name, Some(class.place()), &when, filters.is_lazy);
            }
        }
    }

    fn matches(&self, filter: &Filter, class: &Class) -> bool {
        match filter {
            Filter::Annotated(annotation) => self.is_annotated(class.name, &[annotation]),
            Filter::Assignable(supertype) => self.scanner.classes.is_subtype(class.name, *supertype),
            Filter::Named(regex) => regex.is_match(&class.name.dotted()),
            Filter::Unknown => false,
        }
    }

    /// A scan reads every class of its packages with Spring's own copy of ASM, which refuses versions that it does not know.
    fn report_unreadable(&mut self, scanned: &[Class], when: &When) {
        let classes = &self.scanner.classes;
        let is_lenient = classes.exists(Name::new(JDK_CLASS_READER))
            || self.environment.get(IGNORE_CLASS_FORMAT).is_some()
            || self.scanner.files_at("classpath:spring.properties").iter().any(|it| it.mentions(IGNORE_CLASS_FORMAT));
        let Some(reader) = classes.get(Name::new(CLASS_READER)).filter(|_| !is_lenient) else { return };
        let Some(newest) = newest_version_read_by(&reader) else { return };
        let Some(class) = scanned.iter().find(|class| class.version.major > newest) else { return };
        let message = format!("Unsupported class file major version {}", class.version.major);
        let mut problem = thrown(when.problem_kind(), ILLEGAL_ARGUMENT, message, Some(class.place()));
        problem.summary = format!(
            "{} scans class files up to Java {}, and {} is for Java {}",
            reader.source.location().file_name(),
            newest - ClassVersion::RELEASE_OFFSET,
            class.name.dotted(),
            class.version.major - ClassVersion::RELEASE_OFFSET,
        );
        self.scanner.keep_at(problem, when);
    }

    /// `aliases` may set the packages for `scan`, as `@SpringBootApplication` does.
    pub(super) fn component_scan(&mut self, scan: &Annotation, aliases: &[Annotation], class: &Class, when: &When) {
        let packages = self.packages_of(scan, aliases, class);
        let filters = Filters {
            skips_defaults: scan.number("useDefaultFilters") == Some(0),
            is_lazy: scan.number("lazyInit") == Some(1),
            include: scan.nested("includeFilters").flat_map(filters).collect(),
            exclude: scan.nested("excludeFilters").flat_map(filters).collect(),
        };
        self.scan(&packages, &filters, when);
    }

    /// Boot's `@ConfigurationPropertiesScan`.
    pub(super) fn scan_properties_classes(&mut self, scan: &Annotation, class: &Class, when: &When) {
        let include = vec![Filter::Annotated(Name::new(CONFIGURATION_PROPERTIES))];
        let filters = Filters { skips_defaults: true, include, ..Filters::default() };
        self.scan(&self.packages_of(scan, &[], class), &filters, when);
    }

    fn packages_of(&self, scan: &Annotation, aliases: &[Annotation], class: &Class) -> Vec<String> {
        let mut packages = Vec::new();
        let mut take = |annotation: &Annotation, texts: &[&str], classes: &str| {
            packages.extend(texts.iter().flat_map(|it| annotation.texts(it)).map(|it| self.scanner.expand(it)));
            packages.extend(annotation.classes(classes).map(|class| class.package().to_owned()));
        };
        take(scan, &["value", "basePackages"], "basePackageClasses");
        aliases.iter().for_each(|alias| take(alias, &["scanBasePackages"], "scanBasePackageClasses"));
        if packages.is_empty() {
            packages.push(class.name.package().to_owned());
        }
        packages
    }
}

fn filters(filter: &Annotation) -> Vec<Filter> {
    let classes = filter.classes("value").chain(filter.classes("classes"));
    match filter.texts("type").next().unwrap_or("ANNOTATION") {
        "ANNOTATION" => classes.map(Filter::Annotated).collect(),
        "ASSIGNABLE_TYPE" => classes.map(Filter::Assignable).collect(),
        "REGEX" => filter.texts("pattern").map(Filter::regex).collect(),
        "CUSTOM" => classes.filter(|it| !HARMLESS_FILTERS.contains(&it.as_str())).map(|_| Filter::Unknown).collect(),
        _ => vec![Filter::Unknown],
    }
}

/// The limit in ASM's test `readShort(6) > Opcodes.V17`. Some releases of Spring have removed that test.
fn newest_version_read_by(reader: &Class) -> Option<u16> {
    let bytes = reader.source.class_bytes(reader.name)?;
    let file = ClassFile::parse(&bytes).ok()?;
    let constructors = file.methods.iter().zip(&reader.methods).filter(|(_, method)| &*method.name == "<init>");
    constructors.filter_map(|(method, _)| file.code(method).ok()?).find_map(|code| {
        let instructions: Vec<_> = code.instructions().map_while(Result::ok).map(|(_, it)| it).collect();
        instructions.windows(3).find_map(|window| match *window {
            [Instruction::InvokeVirtual(_), Instruction::PushInt(limit @ 50..), Instruction::IfCompare(..)] => {
                u16::try_from(limit).ok()
            }
            _ => None,
        })
    })
}
