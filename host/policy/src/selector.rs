//! Selectors pick tools. They filter and never grant.

use std::fmt;

use anyhow::{Result, bail};
use gatehouse_base::entries;
use gatehouse_catalog::{Catalog, Tool};

use crate::{gog, names};

/// A list of selectors, each of which matches some tool.
#[derive(Clone, Debug)]
pub struct Filter {
    /// The flag, variable or key that gave it.
    pub source: String,
    selectors: Vec<String>,
}

impl Filter {
    pub fn new(source: &str, values: &[String], catalog: &Catalog) -> Result<Self> {
        let selectors: Vec<_> = entries(values).map(str::to_owned).collect();
        if selectors.is_empty() {
            bail!("{source} must contain at least one selector");
        }
        for selector in &selectors {
            if !catalog.tools().iter().any(|tool| matches(selector, tool)) {
                bail!("{source} selector {selector:?} matches no tool; {}", names::advice(catalog, selector));
            }
        }
        Ok(Self { source: source.to_owned(), selectors })
    }

    pub fn matches(&self, tool: &Tool) -> bool {
        self.selectors.iter().any(|selector| matches(selector, tool))
    }
}

impl fmt::Display for Filter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.selectors.join(","))
    }
}

fn matches(selector: &str, tool: &Tool) -> bool {
    match selector {
        "*" | "all" => true,
        "read" | "write" => selector == tool.risk(),
        "core" => gog::has(tool),
        _ => selector == tool.spec.name || selector.strip_suffix(".*").unwrap_or(selector) == tool.service,
    }
}
