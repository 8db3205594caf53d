//! Named tests that each need something, and what happens when it is missing.

use std::collections::BTreeSet;
use std::fmt::Display;

use libtest_mimic::{Arguments, Trial};
use teamblas::Result;

/// Why a group of tests cannot run here.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Missing {
    /// Its name in `TEAMBLAS_REQUIRE`.
    what: &'static str,
    why: String,
}

impl Missing {
    pub fn new(what: &'static str, why: impl Display) -> Self {
        Self { what, why: why.to_string() }
    }

    fn is_required(&self) -> bool {
        let required = std::env::var("TEAMBLAS_REQUIRE").unwrap_or_default();
        required.split(',').any(|name| name == "all" || name == self.what)
    }
}

#[derive(Default)]
pub struct Suite {
    trials: Vec<Trial>,
    skipped: BTreeSet<Missing>,
}

impl Suite {
    pub fn group<S>(&mut self, name: impl Display, subject: Result<S, Missing>) -> Group<'_, S> {
        Group { suite: self, name: name.to_string(), subject }
    }

    pub fn run(self) -> ! {
        let arguments = Arguments::from_args();
        let conclusion = libtest_mimic::run(&arguments, self.trials);
        for Missing { what, why } in self.skipped.iter().filter(|_| !arguments.list) {
            eprintln!("SKIPPED the tests that need `{what}`: {why}");
        }
        conclusion.exit()
    }
}

/// The tests of one subject, which is usually an executor.
pub struct Group<'a, S> {
    suite: &'a mut Suite,
    name: String,
    subject: Result<S, Missing>,
}

impl<S: Clone + Send + 'static> Group<'_, S> {
    pub fn add(
        &mut self,
        name: impl Display,
        test: impl FnOnce(&S) -> Result<()> + Send + 'static,
    ) {
        let subject = self.subject.clone();
        let skipped = subject.clone().err().filter(|missing| !missing.is_required());
        let run = move || Ok(test(&subject.map_err(|missing| missing.why)?)?);
        let trial = Trial::test(format!("{}::{name}", self.name), run);
        self.suite.trials.push(trial.with_ignored_flag(skipped.is_some()));
        self.suite.skipped.extend(skipped);
    }

    /// Adds a test that needs one thing more than the subject.
    #[allow(dead_code)] // Not every program that has this harness has such a test.
    pub fn add_needing<N>(
        &mut self,
        need: Result<N, Missing>,
        name: impl Display,
        test: impl FnOnce(&S) -> Result<()> + Send + 'static,
    ) {
        let subject = self.subject.clone().and_then(|subject| need.map(|_| subject));
        self.suite.group(&self.name, subject).add(name, test);
    }
}

/// Adds functions to a group under their own names.
macro_rules! add_tests {
    ($group:ident: $($test:ident),+ $(,)?) => {
        $($group.add(stringify!($test), $test);)+
    };
}
pub(crate) use add_tests;

/// Asserts that a call fails with an error of this kind, whose message has all these parts.
macro_rules! assert_refused {
    ($result:expr, $kind:ident $(, $part:expr)*) => {{
        let error = $result.map(drop).expect_err("the call was accepted");
        assert_eq!(error.kind(), teamblas::ErrorKind::$kind, "{error}");
        $(assert!(error.to_string().contains($part), "{:?} is not in: {error}", $part);)*
    }};
}
pub(crate) use assert_refused;
