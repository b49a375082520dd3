//! How the releases of HotSpot differ in what they throw, and in which words.

/// The habits of the releases from `since` on.
#[derive(Debug)]
pub(super) struct Dialect {
    since: u16,
    /// From this class file version on, the minor version must be zero or mark preview features.
    pub(super) first_strict_major: u16,
    /// Messages show descriptors, and say nothing of modules or of a loader's identity.
    pub(super) terse: bool,
    /// "B (wrong name: A)" when the file for A holds B.
    pub(super) wrong_name_comes_first: bool,
    /// Extending a final class or overriding a final method is a `VerifyError`.
    pub(super) final_is_verified: bool,
    /// A constraint on a field says whether a class or an interface declares it.
    pub(super) names_field_holder_kind: bool,
    /// `NoSuchFieldError` names the class and the type.
    pub(super) describes_missing_field: bool,
    /// The message about a sealed supertype says which check failed.
    pub(super) explains_sealing: bool,
    /// `invokeinterface` runs the stub that stands for a missing or ambiguous method, and throws in its words.
    pub(super) stubs_in_itables: bool,
    /// Such a stub ties the loaders of its class and of the interface.
    pub(super) constrains_stubs: bool,
    /// `invokeinterface` may name a private method, and passes over one when it selects.
    pub(super) has_nests: bool,
    /// A class does not link once the initialisation of a supertype has failed.
    pub(super) erroneous_supertype_stops_linking: bool,
    /// A class that is not in the nest that it claims is an error, and not the host of a nest of its own.
    pub(super) false_nest_is_error: bool,
    /// "Conflicting default methods" also lists those that others override.
    pub(super) lists_overridden_defaults: bool,
}

const JAVA_8: Dialect = Dialect {
    since: 0,
    first_strict_major: 56,
    terse: true,
    wrong_name_comes_first: false,
    final_is_verified: true,
    names_field_holder_kind: false,
    describes_missing_field: false,
    explains_sealing: false,
    stubs_in_itables: true,
    constrains_stubs: true,
    has_nests: false,
    erroneous_supertype_stops_linking: true,
    false_nest_is_error: true,
    lists_overridden_defaults: false,
};
const JAVA_11: Dialect = Dialect {
    since: 11,
    first_strict_major: 46,
    terse: false,
    wrong_name_comes_first: true,
    stubs_in_itables: false,
    constrains_stubs: false,
    has_nests: true,
    erroneous_supertype_stops_linking: false,
    ..JAVA_8
};
const JAVA_17: Dialect = Dialect {
    since: 17,
    first_strict_major: 56,
    wrong_name_comes_first: false,
    final_is_verified: false,
    names_field_holder_kind: true,
    false_nest_is_error: false,
    lists_overridden_defaults: true,
    ..JAVA_11
};
const JAVA_21: Dialect = Dialect { since: 21, describes_missing_field: true, ..JAVA_17 };
const JAVA_25: Dialect = Dialect { since: 25, explains_sealing: true, stubs_in_itables: true, ..JAVA_21 };

impl Dialect {
    pub(super) fn of(release: u16) -> &'static Self {
        [&JAVA_25, &JAVA_21, &JAVA_17, &JAVA_11].into_iter().find(|dialect| dialect.since <= release).unwrap_or(&JAVA_8)
    }
}
