//! An `[[expect]]` that is written in Rust.

use expect::Examiner;
use settings::{Expectation, Flag, Located, Operation};

use super::{Error, Server, Tests};
use crate::testing::TestRun;

/// An expectation, with a method for each key of `[[expect]]`. All that is stated must hold.
///
/// ```
/// # let server = wholoads::Server::open(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))?;
/// server.expect_class("/blog", "greeting.*").loader("/blog").jar("greeting-2.*.jar").assert();
/// server.expect_class("/shop", "shop.Main").resolves("accounts.Accounts.signIn").throws("LinkageError").assert();
///
/// let missed = server.expect_class("/shop", "model.User").same_as("/admin").run()?;
/// assert!(!missed.passed());
/// # Ok::<(), wholoads::Error>(())
/// ```
#[derive(Debug)]
#[must_use = "an expectation does nothing until `assert` or `run` is called"]
pub struct Expect<'a> {
    server: &'a Server,
    stated: Expectation,
}

fn text(text: &str) -> Option<Located<String>> {
    Some(text.to_owned().into())
}

fn list(items: &[&str]) -> Option<Located<Vec<Located<String>>>> {
    Some(items.iter().filter_map(|item| text(item)).collect::<Vec<_>>().into())
}

impl<'a> Expect<'a> {
    pub(super) fn new(server: &'a Server, webapp: &str, class: Option<&str>, resource: Option<&str>) -> Self {
        let stated = Expectation {
            webapp: text(webapp),
            class: class.and_then(text),
            resource: resource.and_then(text),
            ..Expectation::default()
        };
        Self { server, stated }
    }

    fn stating(mut self, state: impl FnOnce(&mut Expectation)) -> Self {
        state(&mut self.stated);
        self
    }

    /// It comes from this loader or webapp.
    pub fn loader(self, loader: &str) -> Self {
        self.stating(|it| it.loader = text(loader))
    }

    /// It comes from the jar or class folder whose path ends so. `*` is a wildcard.
    pub fn jar(self, jar: &str) -> Self {
        self.stating(|it| it.jar = text(jar))
    }

    /// The search finds it, or does not.
    pub fn visible(self, visible: bool) -> Self {
        self.stating(|it| it.visible = Some(Flag(visible).into()))
    }

    /// The own sources of exactly these loaders are searched, in this order.
    pub fn searches(self, loaders: &[&str]) -> Self {
        self.stating(|it| it.searches = list(loaders))
    }

    /// The search takes exactly these steps, written as `wholoads which` prints them.
    pub fn steps(self, steps: &[&str]) -> Self {
        self.stating(|it| it.steps = list(steps))
    }

    /// The other webapp gets the very same class.
    pub fn same_as(self, webapp: &str) -> Self {
        self.stating(|it| it.same_as = text(webapp))
    }

    /// The other webapp gets a class of its own.
    pub fn distinct_from(self, webapp: &str) -> Self {
        self.stating(|it| it.distinct_from = text(webapp))
    }

    /// The class loads.
    pub fn loads(self) -> Self {
        self.stating(|it| it.operation = Some(Operation::Load.into()))
    }

    /// The class is verified and links.
    pub fn links(self) -> Self {
        self.stating(|it| it.operation = Some(Operation::Link.into()))
    }

    /// The class's static initialiser completes.
    pub fn initialises(self) -> Self {
        self.stating(|it| it.operation = Some(Operation::Initialise.into()))
    }

    /// The class's reference to this field or method, written `a.B.name` or `a.B.name(I)V`, resolves.
    pub fn resolves(self, member: &str) -> Self {
        self.resolves_all().stating(|it| it.member = text(member))
    }

    /// All that the class's code refers to resolves.
    pub fn resolves_all(self) -> Self {
        self.stating(|it| it.operation = Some(Operation::Resolve.into()))
    }

    /// The operation, or else loading, fails with exactly this exception, whose package may be left out.
    pub fn throws(self, exception: &str) -> Self {
        self.stating(|it| it.throws = text(exception))
    }

    /// The message of the exception holds this text.
    pub fn message(self, part: &str) -> Self {
        self.stating(|it| it.message = text(part))
    }

    /// Judges the expectation, on the platform that the server was opened with.
    pub fn run(self) -> Result<Tests, Error> {
        let Server { opened, deployment, .. } = self.server;
        let result = Examiner::new(opened, &opened.settings)?.examine(&self.stated.into())?;
        Ok(Tests(TestRun::single(opened, deployment, result)))
    }

    /// # Panics
    ///
    /// With expected beside actual, unless the expectation holds. Also if it has a mistake.
    #[track_caller]
    pub fn assert(self) {
        match self.run() {
            Ok(tests) => tests.assert_passed(),
            Err(error) => panic!("{error}"),
        }
    }
}
