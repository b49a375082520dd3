//! What a library's code does that is harmless in a webapp, and not in a loader that webapps share.

use classfile::{ClassFile, Instruction, MemberIndex};
use loader::{Name, Source};

/// Libraries that keep their state in objects behind constants, where no instruction shows it: by package.
const STATEFUL: [(&str, &[&str]); 3] = [
    (
        "its logging configuration",
        &[
            "ch/qos/logback",
            "org/apache/commons/logging",
            "org/apache/log4j",
            "org/apache/logging/log4j",
            "org/jboss/logging",
            "org/slf4j",
        ],
    ),
    (
        "its caches",
        &[
            "com/fasterxml/jackson/databind",
            "freemarker",
            "io/netty",
            "net/sf/ehcache",
            "ognl",
            "org/ehcache",
            "org/springframework/core",
            "tools/jackson/databind",
        ],
    ),
    (
        "its registries",
        &[
            "com/hazelcast",
            "com/opensymphony/xwork2",
            "io/micrometer",
            "io/prometheus",
            "org/apache/cxf",
            "org/apache/ibatis",
            "org/apache/struts2",
            "org/hibernate",
            "org/jboss/weld",
            "org/quartz",
        ],
    ),
];

/// The methods by which maps, collections and atomic values change.
const MUTATORS: [&str; 9] = [
    "add",
    "addAndGet",
    "compareAndSet",
    "computeIfAbsent",
    "getAndIncrement",
    "incrementAndGet",
    "put",
    "putIfAbsent",
    "set",
];

/// Static state that changes as the jar is used, in words that follow "share". Only the classes `in_use` count.
pub(super) fn static_state(jar: &Source, in_use: impl Fn(Name) -> bool) -> Option<String> {
    let has =
        |known: &&str| jar.packages().iter().any(|package| format!("{package}/").starts_with(&format!("{known}/")));
    if let Some((words, _)) = STATEFUL.iter().find(|(_, packages)| packages.iter().any(has)) {
        return Some((*words).to_owned());
    }
    find_in(jar, in_use, changed_field).map(|(_, field)| format!("the static field {field}"))
}

/// A class that asks its own loader for classes whose names it is given, and words that follow its name.
pub(super) fn loads_by_own_loader(jar: &Source, in_use: impl Fn(Name) -> bool) -> Option<(Name, &'static str)> {
    find_in(jar, in_use, |file| {
        let calls = || (0..file.methods.len()).flat_map(|method| calls_in(file, method));
        // A class that asks the context loader too falls back on its own only for what that lacks.
        if calls().any(|(call, _)| call.name == "getContextClassLoader") {
            return None;
        }
        calls().find_map(|(call, follows_constant)| match (&*call.class, &*call.name) {
            ("java/lang/Class", "forName") if call.descriptor.contains("String;)") && !follows_constant => {
                Some("loads by name")
            }
            ("java/io/ObjectInputStream", "<init>") if file.name().is_ok_and(|it| !it.ends_with("Stream")) => {
                Some("deserialises")
            }
            _ => None,
        })
    })
}

/// The first by name of the classes `in_use` in which `search` finds something.
fn find_in<T>(
    jar: &Source,
    in_use: impl Fn(Name) -> bool,
    search: impl Fn(&ClassFile) -> Option<T>,
) -> Option<(Name, T)> {
    let mut classes: Vec<_> = jar.class_names().iter().copied().filter(|&class| in_use(class)).collect();
    classes.sort_unstable();
    classes.into_iter().find_map(|class| Some((class, search(&ClassFile::parse(&jar.class_bytes(class)?).ok()?)?)))
}

struct Reference {
    class: String,
    name: String,
    descriptor: String,
}

impl Reference {
    fn at(file: &ClassFile, member: MemberIndex) -> Option<Self> {
        let (_, class, name_and_type) = file.pool.member_indexes(member).ok()?;
        let (name, descriptor) = file.pool.name_and_type(name_and_type).ok()?;
        let text = |index| Some(file.pool.text(index).ok()?.into_owned());
        Some(Self {
            class: file.pool.class(class).ok()?.into_owned(),
            name: text(name)?,
            descriptor: text(descriptor)?,
        })
    }
}

fn instructions<'a>(file: &ClassFile<'a>, method: usize) -> Vec<Instruction<'a>> {
    let code = file.code(&file.methods[method]).ok().flatten();
    code.into_iter().flat_map(|code| code.instructions().map_while(Result::ok)).map(|(_, it)| it).collect()
}

/// Each call, and whether its last argument is a constant.
fn calls_in(file: &ClassFile, method: usize) -> Vec<(Reference, bool)> {
    use Instruction::*;
    let code = instructions(file, method);
    let call = |(at, instruction): (usize, &Instruction)| match *instruction {
        InvokeVirtual(member) | InvokeSpecial(member) | InvokeStatic(member) | InvokeInterface(member) => {
            Some((Reference::at(file, member)?, at > 0 && matches!(code[at - 1], PushConstant(_))))
        }
        _ => None,
    };
    code.iter().enumerate().filter_map(call).collect()
}

/// A static field that the class assigns, or whose map or collection it fills, after its initialiser has run.
fn changed_field(file: &ClassFile) -> Option<String> {
    const PRIVATE: u16 = 0x0002;
    let name_of = |method: usize| file.pool.text(file.methods[method].name).unwrap_or_default();
    let all = || (0..file.methods.len()).filter(|&method| name_of(method) != "<clinit>");
    let called: Vec<_> = all().flat_map(|method| calls_in(file, method)).map(|(call, _)| call.name).collect();
    // A private method that only the initialiser calls is a part of that.
    let runs_later = |&method: &usize| {
        let name = name_of(method);
        file.methods[method].access & PRIVATE == 0 || name.starts_with("lambda$") || called.iter().any(|it| *it == name)
    };
    all().filter(runs_later).find_map(|method| {
        let calls = calls_in(file, method);
        let is_filled = |field: &Reference| {
            let fills = |(call, _): &(Reference, _)| {
                MUTATORS.contains(&&*call.name) && field.descriptor == format!("L{};", call.class)
            };
            field.descriptor.starts_with("Ljava/util/") && calls.iter().any(fills)
        };
        let changed = instructions(file, method).into_iter().filter_map(|instruction| match instruction {
            Instruction::PutStatic(member) => Reference::at(file, member),
            Instruction::GetStatic(member) => Reference::at(file, member).filter(is_filled),
            _ => None,
        });
        // Compilers keep class literals and switch tables in fields with a `$`.
        let field = changed.into_iter().find(|field| !field.name.contains('$'))?;
        Some(format!("{}.{}", field.class.replace('/', "."), field.name))
    })
}
