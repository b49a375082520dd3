//! What a module declares, or what the JDK derives for a jar that declares nothing.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use classfile::{ClassFile, ConstantIndex, PackageGrant};

use crate::name::package_of;
use crate::{Name, Source};

const KEYWORDS: &str = "abstract assert boolean break byte case catch char class const continue default do double else \
    enum extends final finally float for goto if implements import instanceof int interface long native new package \
    private protected public return short static strictfp super switch synchronized this throw throws transient try \
    void volatile while true false null _";

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Kind {
    Normal,
    Open,
    Automatic,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Requires {
    pub(super) module: Name,
    pub(super) is_transitive: bool,
    pub(super) is_static: bool,
}

/// A package, and the modules that get it: all, if none is named.
pub(super) type Directive = (Name, Vec<Name>);

/// Module names are dotted; packages and classes are in internal form.
#[derive(Clone, Debug)]
pub(crate) struct Descriptor {
    pub(super) name: Name,
    pub(crate) version: Option<String>,
    pub(super) kind: Kind,
    pub(super) requires: Vec<Requires>,
    pub(super) exports: Vec<Directive>,
    pub(super) opens: Vec<Directive>,
    pub(super) uses: Vec<Name>,
    pub(super) provides: Vec<(Name, Vec<Name>)>,
    /// Sorted.
    pub(super) packages: Vec<Name>,
    pub(super) main_class: Option<Name>,
    /// The modules whose hashes it records.
    pub(super) hashed: Vec<Name>,
    pub(super) is_root_by_default: bool,
    pub(super) is_incubating: bool,
}

/// A module that a finder has found.
#[derive(Clone, Debug)]
pub(crate) struct Observable {
    pub(crate) descriptor: Arc<Descriptor>,
    /// Its patches, then the module itself.
    pub(crate) sources: Vec<Source>,
}

impl Observable {
    pub(crate) fn name(&self) -> Name {
        self.descriptor.name
    }

    pub(super) fn is_automatic(&self) -> bool {
        self.descriptor.kind == Kind::Automatic
    }

    /// The module that the `module-info.class` of `source` declares.
    pub(crate) fn explicit(source: &Source) -> Result<Self, String> {
        let bytes = source.module_info().ok_or("module-info.class cannot be read")?;
        let descriptor = declared(&bytes).map_err(|error| format!("module-info.class: {error}"))?;
        let mut descriptor = descriptor.ok_or("module-info.class declares no module")?;
        if descriptor.packages.is_empty() && !source.is_jdk() {
            descriptor.packages = packages_of(source.entries())?;
            let granted = descriptor.exports.iter().chain(&descriptor.opens).map(|(package, _)| package.as_str());
            let providers = descriptor.provides.iter().flat_map(|(_, providers)| providers).map(|it| it.package());
            if let Some(absent) = granted.chain(providers).find(|package| !descriptor.contains(package)) {
                return Err(format!("Package {} not found in module", absent.replace('/', ".")));
            }
        }
        Ok(Self { descriptor: Arc::new(descriptor), sources: vec![source.clone()] })
    }

    /// The automatic module of a jar, as `ModuleFinder.of` specifies it.
    pub(super) fn automatic(jar: &Source) -> Result<Self, String> {
        let attribute = |name| jar.manifest().and_then(|manifest| manifest.get(name));
        let (derived, version) = name_and_version(jar.location().file_name());
        let name = attribute("Automatic-Module-Name").unwrap_or(&derived);
        if !is_qualified_name(name, '.') {
            return Err(format!("{name}: Invalid module name"));
        }
        let packages = packages_of(jar.entries().filter(|path| path.ends_with(".class")))?;
        let mut descriptor = Descriptor { version, kind: Kind::Automatic, packages, ..Descriptor::new(name) };
        let base = Requires { module: Name::new("java.base"), is_transitive: false, is_static: false };
        descriptor.requires.push(base);
        for service in jar.list("META-INF/services").iter().filter(|name| is_qualified_name(name, '.')) {
            let bytes = jar.read(&format!("META-INF/services/{service}")).map_err(|error| error.to_string())?;
            let text = String::from_utf8_lossy(bytes.as_deref().unwrap_or_default());
            let lines = text.lines().filter_map(|line| line.split('#').next()).map(str::trim);
            let providers: Vec<_> = lines.filter(|line| !line.is_empty()).map(Name::from_dotted).collect();
            if let Some(stranger) = providers.iter().find(|provider| !descriptor.contains(provider.package())) {
                return Err(format!("Provider class {} not in module", stranger.dotted()));
            }
            if !providers.is_empty() {
                descriptor.provides.push((Name::from_dotted(service), providers));
            }
        }
        let main_class = attribute("Main-Class").map(Name::from_dotted);
        descriptor.main_class = main_class.filter(|class| descriptor.contains(class.package()));
        Ok(Self { descriptor: Arc::new(descriptor), sources: vec![jar.clone()] })
    }

    /// Puts `patches` before the module's own source, and adds their packages.
    pub(super) fn patch(&mut self, patches: Vec<Source>) {
        let is_automatic = self.is_automatic();
        let paths = patches.iter().flat_map(Source::entries).filter(|path| !is_automatic || path.ends_with(".class"));
        let added = packages_of(paths.filter(|path| path.contains('/'))).unwrap_or_default();
        let packages = &mut Arc::make_mut(&mut self.descriptor).packages;
        packages.extend(added);
        packages.sort();
        packages.dedup();
        self.sources.splice(..0, patches);
    }
}

impl Descriptor {
    fn new(name: &str) -> Self {
        Self {
            name: Name::new(name),
            version: None,
            kind: Kind::Normal,
            requires: Vec::new(),
            exports: Vec::new(),
            opens: Vec::new(),
            uses: Vec::new(),
            provides: Vec::new(),
            packages: Vec::new(),
            main_class: None,
            hashed: Vec::new(),
            is_root_by_default: true,
            is_incubating: false,
        }
    }

    pub(super) fn contains(&self, package: &str) -> bool {
        self.packages.binary_search_by(|known| known.as_str().cmp(package)).is_ok()
    }

    /// The packages that the declaration exports to the module `reader`.
    pub(super) fn exported_to(&self, reader: Name) -> impl Iterator<Item = Name> {
        let all = if self.kind == Kind::Automatic { &self.packages[..] } else { &[] };
        let declared = self.exports.iter().filter(move |(_, to)| to.is_empty() || to.contains(&reader));
        all.iter().copied().chain(declared.map(|&(package, _)| package))
    }

    /// Whether class loaders give out the resource at `path`, which is in one of the module's packages.
    pub(super) fn reveals(&self, path: &str) -> bool {
        let is_open = |(package, to): &Directive| to.is_empty() && &**package == package_of(path);
        self.kind != Kind::Normal || path.ends_with(".class") || path.ends_with('/') || self.opens.iter().any(is_open)
    }
}

/// JVMS 4.7.25 to 4.7.27, and the JDK's own `ModuleResolution` and `ModuleHashes` attributes.
fn declared(bytes: &[u8]) -> classfile::Result<Option<Descriptor>> {
    const DO_NOT_RESOLVE_BY_DEFAULT: u16 = 1;
    const WARN_INCUBATING: u16 = 8;
    let names = |texts: &[Cow<'_, str>]| texts.iter().map(|text| Name::new(text)).collect::<Vec<_>>();
    let directives =
        |grants: &[PackageGrant<'_>]| grants.iter().map(|it| (Name::new(&it.package), names(&it.to))).collect();
    let file = ClassFile::parse(bytes)?;
    let Some(module) = file.module()? else { return Ok(None) };
    let resolution = file.attributes.find(&file.pool, "ModuleResolution").map_or(Ok(0), |mut it| it.u16())?;
    let mut packages = names(&file.module_packages()?.unwrap_or_default());
    packages.sort();
    let requires = module.requires.iter().map(|requires| Requires {
        module: Name::new(&requires.module),
        is_transitive: requires.is_transitive,
        is_static: requires.is_static,
    });
    Ok(Some(Descriptor {
        name: Name::new(&module.name),
        version: module.version.as_deref().map(str::to_owned),
        kind: if module.is_open { Kind::Open } else { Kind::Normal },
        requires: requires.collect(),
        exports: directives(&module.exports),
        opens: directives(&module.opens),
        uses: names(&module.uses),
        provides: module.provides.iter().map(|it| (Name::new(&it.service), names(&it.providers))).collect(),
        packages,
        main_class: file.module_main_class()?.map(|class| Name::new(&class)),
        hashed: hashed_modules(&file)?,
        is_root_by_default: resolution & DO_NOT_RESOLVE_BY_DEFAULT == 0,
        is_incubating: resolution & WARN_INCUBATING != 0,
    }))
}

fn hashed_modules(file: &ClassFile<'_>) -> classfile::Result<Vec<Name>> {
    let Some(mut reader) = file.attributes.find(&file.pool, "ModuleHashes") else { return Ok(Vec::new()) };
    let _algorithm = reader.u16()?;
    reader.list(|reader| {
        let (module, hash_size) = (ConstantIndex(reader.u16()?), reader.u16()?);
        reader.take(hash_size.into())?;
        Ok(Name::new(&file.pool.module(module)?))
    })
}

/// The folders of these files that have the name of a package.
fn packages_of<'a>(paths: impl Iterator<Item = &'a str>) -> Result<Vec<Name>, String> {
    let mut folders = BTreeSet::new();
    for path in paths.filter(|path| !path.ends_with('/') && *path != "module-info.class") {
        if !path.contains('/') && path.ends_with(".class") {
            return Err(format!("{path} found in top-level directory (unnamed package not allowed in module)"));
        }
        folders.insert(package_of(path));
    }
    Ok(folders.into_iter().filter(|folder| is_qualified_name(folder, '/')).map(Name::new).collect())
}

fn is_qualified_name(name: &str, separator: char) -> bool {
    name.split(separator).all(|part| {
        part.chars().next().is_some_and(|first| !first.is_numeric())
            && part.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '$')
            && !KEYWORDS.split(' ').any(|keyword| keyword == part)
    })
}

/// The version starts at the first hyphen that is followed by a number and then a dot or the end.
fn name_and_version(file_name: &str) -> (String, Option<String>) {
    let stem = file_name.strip_suffix(".jar").unwrap_or(file_name);
    let starts_version = |&at: &usize| {
        let number = stem[at + 1..].split('.').next().unwrap_or_default();
        !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit())
    };
    let hyphen = stem.match_indices('-').map(|(at, _)| at).find(starts_version);
    let words = stem[..hyphen.unwrap_or(stem.len())].split(|c: char| !c.is_ascii_alphanumeric());
    let name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(".");
    (name, hyphen.map(|at| stem[at + 1..].to_owned()))
}
