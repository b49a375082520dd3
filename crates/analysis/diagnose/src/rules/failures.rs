//! Rules for what the JVM throws. Each is an error, a warning or a note, by how surely it is reached.

use super::Rule;

pub(super) const ALL: &[&Rule] = &[
    &MISSING_CLASS,
    &MISSING_MEMBER,
    &LOADER_CONSTRAINT,
    &CLASS_CAST,
    &INCOMPATIBLE_CLASS,
    &UNIMPLEMENTED_METHOD,
    &ILLEGAL_ACCESS,
    &MODULE_ACCESS,
    &CLASS_VERSION,
    &BAD_CLASS_FILE,
    &VERIFICATION,
    &PACKAGE_CONFLICT,
    &FAILED_INITIALISER,
    &SERVICE_PROVIDER,
    &JDBC_DRIVER,
    &OTHER_FAILURE,
];

pub(crate) const MISSING_CLASS: Rule = Rule {
    id: "missing-class",
    summary: "Code needs a class that its loader cannot find.",
    explanation: "A class is looked for through the loader of the class that names it. That loader sees its own jars \
        and its parents', but never a child's or a sibling's. A miss is a `ClassNotFoundException` when the class is \
        asked for by name, and a `NoClassDefFoundError` when bytecode refers to it. Libraries often refer to optional \
        ones that are absent, which is harmless as long as nothing reaches that code.",
    example: "A framework in `lib` calls a class that only `WEB-INF/lib` has.",
    fix: "Add the jar where the code that needs it can see it, or move that code to where the jar is.",
};

pub(crate) const MISSING_MEMBER: Rule = Rule {
    id: "missing-member",
    summary: "Code uses a method or field that the loaded version of a class does not have.",
    explanation: "The code was compiled against one version of a library and runs with another. The JVM notices when \
        it first executes the instruction, and throws `NoSuchMethodError` or `NoSuchFieldError`.",
    example: "The webapp brings Guava 33, but `delegate` is true and `lib` has Guava 18, which wins.",
    fix: "Make the right version win: remove the other copy, change `delegate`, or align the versions in the build.",
};

pub(crate) const LOADER_CONSTRAINT: Rule = Rule {
    id: "loader-constraint",
    summary: "Two loaders each have their own copy of a class that is passed between them.",
    explanation: "To the JVM, two copies of a class in two loaders are different classes, even if their bytes are the \
        same. When code calls or overrides a method across loaders, both sides must mean the same class by every name \
        in its signature. If they do not, the JVM throws a `LinkageError`.",
    example: "`model.jar` is in both `lib` and `WEB-INF/lib`. The webapp passes its own `model.User` to a library in \
        `lib`, which expects the other.",
    fix: "Keep one copy: remove the webapp's, or move the library that uses it into the webapp too.",
};

pub(crate) const CLASS_CAST: Rule = Rule {
    id: "class-cast",
    summary: "An object is used as a type that its class does not have.",
    explanation: "When the message says that X cannot be cast to X, two loaders have each defined the class, and an \
        object of one copy has reached code that knows the other. Otherwise a class has lost a supertype between \
        versions, or is declared in a role that it does not implement.",
    example: "A cache in `lib` returns a `model.User` as an `Object`. The webapp, which has its own `model.jar`, \
        casts it.",
    fix: "Keep one copy of the type, in a loader that both sides see.",
};

pub(crate) const INCOMPATIBLE_CLASS: Rule = Rule {
    id: "incompatible-class",
    summary: "A class or member is not of the kind that the code was compiled against.",
    explanation: "Between two versions a class became an interface, abstract or final, or a member became static or \
        final. Code that was compiled against the other version gets an `IncompatibleClassChangeError` or an \
        `InstantiationError`.",
    example: "A library extends `ClassVisitor`, which is a class since ASM 4, and ASM 3 is loaded.",
    fix: "Deploy the version that the code was compiled against, or recompile the code.",
};

pub(crate) const UNIMPLEMENTED_METHOD: Rule = Rule {
    id: "unimplemented-method",
    summary: "A method is called on an object whose class has no body for it.",
    explanation: "An interface or abstract class gained a method after its implementation was compiled. The class \
        loads and links, and the first call of that method throws `AbstractMethodError`.",
    example: "A pool calls `Connection.isValid` on a driver that was written for JDBC 3.",
    fix: "Upgrade the implementation to match the interface.",
};

pub(crate) const ILLEGAL_ACCESS: Rule = Rule {
    id: "illegal-access",
    summary: "Code uses a class or member that it may not access.",
    explanation: "Either the member became less visible between versions, or it is package-private and the package \
        is split between two loaders. To the JVM, those halves are different packages.",
    example: "A patched class in `WEB-INF/classes` calls a package-private method of its library in `lib`.",
    fix: "Put the whole package into one loader, or align the versions.",
};

pub(crate) const MODULE_ACCESS: Rule = Rule {
    id: "module-access",
    summary: "Code reaches into a module's package that is closed to it.",
    explanation: "A named module must export a package before others link to it, and open it before they call \
        `setAccessible` on its private members. Since Java 16 the JDK enforces that for its own packages.",
    example: "A serialiser calls `setAccessible` on a field of `java.time.Duration`.",
    fix: "Upgrade the library, or start the JVM with `--add-opens`, `--add-exports` or `--add-reads`.",
};

pub(crate) const CLASS_VERSION: Rule = Rule {
    id: "class-version",
    summary: "A class was compiled for a newer Java than the one that runs.",
    explanation: "A JVM refuses class files of a later release, and those that use preview features unless it is of \
        the same release and has `--enable-preview`.",
    example: "The WAR is built with Java 21, and the server runs Java 17.",
    fix: "Run a newer Java, compile with `--release`, or use an older version of the library.",
};

pub(crate) const BAD_CLASS_FILE: Rule = Rule {
    id: "bad-class-file",
    summary: "A class file is damaged, is in the wrong folder, or is its own supertype.",
    explanation: "The JVM defines a class only from a well-formed file whose path matches the name inside it, and \
        whose supertypes do not lead back to it.",
    example: "Resource filtering in the build rewrote a class file as if it were text.",
    fix: "Rebuild the jar. Keep class files out of resource filtering, and in the folders of their packages.",
};

pub(crate) const VERIFICATION: Rule = Rule {
    id: "verification",
    summary: "The bytecode verifier rejects a class.",
    explanation: "Before a class runs, the JVM checks that its code uses every value as a type that it has. That \
        fails when a class lost a supertype between versions, or when a tool wrote invalid bytecode.",
    example: "Code passes a `Circle` as a `Shape`, and the deployed `Circle` no longer extends `Shape`.",
    fix: "Align the versions, or upgrade the tool that rewrote the class.",
};

pub(crate) const PACKAGE_CONFLICT: Rule = Rule {
    id: "package-conflict",
    summary: "A class may not join its package, which is sealed, signed by someone else, or reserved.",
    explanation: "Within one loader, the classes of a package must have the same signers, and those of a sealed \
        package must come from one jar. Only the JDK may define classes in `java.*`. A loader throws \
        `SecurityException` for the class that comes later.",
    example: "A signed and an unsigned jar both have classes in `org.bouncycastle.asn1`.",
    fix: "Take the whole package from one jar.",
};

pub(crate) const FAILED_INITIALISER: Rule = Rule {
    id: "failed-initialiser",
    summary: "The static initialiser of a class throws.",
    explanation: "The first use of the class gets an `ExceptionInInitializerError`. The class is never initialised \
        again, so every later use gets `NoClassDefFoundError: Could not initialize class`, even if the first error \
        was caught.",
    example: "A static field is set from a method that throws because a resource is missing.",
    fix: "Cure what the initialiser throws. In a log, look for the first error that names the class.",
};

pub(crate) const SERVICE_PROVIDER: Rule = Rule {
    id: "service-provider",
    summary: "A provider that a service file names is missing or unusable.",
    explanation: "`ServiceLoader` reads every visible file in `META-INF/services`, including the parents'. A provider \
        is \"not a subtype\" when it implements another loader's copy of the service interface.",
    example: "The interface is in both `lib` and `WEB-INF/lib`, and the provider is only in `lib`.",
    fix: "Keep the interface and its providers in one loader, or correct the service file.",
};

pub(crate) const JDBC_DRIVER: Rule = Rule {
    id: "jdbc-driver",
    summary: "`DriverManager` has no driver for a URL.",
    explanation: "`DriverManager` looks for drivers once. A container has it do so before any webapp starts, so a \
        driver in a webapp registers only when something initialises its class.",
    example: "`h2.jar` is in `WEB-INF/lib`, and the code calls `DriverManager.getConnection` straight away.",
    fix: "Move the driver to the container's `lib`, or call `Class.forName` on the driver's class first.",
};

pub(crate) const OTHER_FAILURE: Rule = Rule {
    id: "other-failure",
    summary: "Loading or using a class throws for a reason that no other rule covers.",
    explanation: "The exception and its message say what is known.",
    example: "A servlet's class has no constructor without parameters.",
    fix: "Follow the route to the code that throws.",
};
