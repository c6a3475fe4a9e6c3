//! Which tools are offered and which requests may leave.

use std::collections::BTreeSet;
use std::sync::Arc;

use gatehouse_packer::Class;

use crate::catalog::{Catalog, Tool};
use crate::failure::Failure;
use crate::google::Method;

pub struct Policy {
    pub allowed: BTreeSet<Class>,
}

impl Policy {
    pub fn offered<'a>(&'a self, catalog: &'a Catalog) -> impl Iterator<Item = &'a Arc<Tool>> {
        catalog.tools().iter().filter(|tool| tool.needs.is_subset(&self.allowed))
    }

    /// The offered tool of this name, or why there is none.
    pub fn find<'a>(&self, catalog: &'a Catalog, name: &str) -> Result<&'a Arc<Tool>, Failure> {
        let tool = catalog.find(name).filter(|tool| tool.needs.is_subset(&self.allowed));
        tool.ok_or_else(|| Failure::usage(format!("no tool named {name:?} is offered")))
    }

    /// The guards that stop an offered tool before it runs.
    pub fn admit_call(&self, _tool: &Tool) -> Result<(), Failure> {
        Ok(())
    }

    /// Whether `tool` may send a request of `method` that has `class`.
    pub fn admit_request(&self, tool: &Tool, method: &Method, class: Class) -> Result<(), Failure> {
        if tool.declares(class) && self.allowed.contains(&class) {
            return Ok(());
        }
        Err(Failure::refused(format!(
            "this {} request needs --allow-{}",
            method.id,
            class.name().replace('_', "-")
        )))
    }
}
