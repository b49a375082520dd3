//! The two modes, as the decisions in which they differ. Nothing else in the crate knows which mode it is in.

/// What the machine does at a branch on an unknown value.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Mode {
    /// Follows both sides, and merges them where they meet.
    Merging,
    /// Halts: there is one path, and nothing is guessed.
    Exact,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Strategy {
    /// Where a branch, a receiver or an exception is not known, each possibility gets a path. Otherwise the run halts.
    pub(crate) forks: bool,
    /// Loops and repeated calls are cut short by merging their values, so that the work is bounded by the code's size.
    pub(crate) bounds_repetition: bool,
    /// No code of the program is passed over, so what was never seen to be set is surely not set.
    pub(crate) sees_every_write: bool,
    /// A library's settings are taken to be unset, and an unknown loader to be the context loader.
    pub(crate) presumes_defaults: bool,
    /// A hash table is iterated in the order of insertion. That changes what is printed, but not what can fail.
    pub(crate) ignores_hash_order: bool,
    /// Models are used that are right about which code runs, but not in every detail: streams, sorting, bundles.
    pub(crate) uses_approximate_models: bool,
    /// `System.out` is recorded, and the JDK's `toString` methods give their texts.
    pub(crate) computes_output: bool,
    /// `clone` checks for `Cloneable`, and a method that is called on an array is selected as for any object.
    pub(crate) checks_object_methods: bool,
    /// A `URLClassLoader` that the program has constructed can be used as a loader.
    pub(crate) uses_constructed_loaders: bool,
    /// The elements of a longer array are not tracked.
    pub(crate) longest_array: usize,
    pub(crate) tracks_nested_arrays: bool,
    /// Uncaught exceptions are reported even if class loading is not to blame.
    pub(crate) reports_every_exception: bool,
    /// What only explains or predicts a failure is noted: failed tests, unknown class names, references to loaders.
    pub(crate) diagnoses: bool,
}

impl Strategy {
    pub(crate) fn of(mode: Mode) -> Self {
        match mode {
            Mode::Merging => Self {
                forks: true,
                bounds_repetition: true,
                sees_every_write: false,
                presumes_defaults: true,
                ignores_hash_order: true,
                uses_approximate_models: true,
                computes_output: false,
                checks_object_methods: false,
                uses_constructed_loaders: false,
                longest_array: 256,
                tracks_nested_arrays: false,
                reports_every_exception: false,
                diagnoses: true,
            },
            Mode::Exact => Self {
                forks: false,
                bounds_repetition: false,
                sees_every_write: true,
                presumes_defaults: false,
                ignores_hash_order: false,
                uses_approximate_models: false,
                computes_output: true,
                checks_object_methods: true,
                uses_constructed_loaders: true,
                longest_array: 1 << 20,
                tracks_nested_arrays: true,
                reports_every_exception: true,
                diagnoses: false,
            },
        }
    }
}
