//! Software that we did not write agrees with us. `.ci/run` installs it and runs these tests.
