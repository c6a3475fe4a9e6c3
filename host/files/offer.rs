//! What the file policy means for the list of tools.

use gatehouse_packer::{Record, Type};

use super::maintenance::Maintenance;
use crate::catalog::Tool;

#[derive(Clone, Copy, Debug, Default)]
pub struct Offer {
    pub(super) off: bool,
    pub(super) maintenance: Maintenance,
}

impl Offer {
    /// Why `tool` is hidden, if it is.
    pub fn admit(self, tool: &Tool) -> Result<(), &'static str> {
        if Maintenance::needed_by(tool) > self.maintenance {
            Err("it needs FILE_MAINTENANCE_TOOLS=info, or =full for files_cleanup")
        } else if self.off && (Self::is_only_grant(tool) || tool.spec.args.iter().any(requires_path)) {
            Err("it needs local files; start the server with --file-access roots")
        } else {
            Ok(())
        }
    }

    /// The maintenance tools touch nothing at Google, so they need none of the `--allow` flags.
    pub fn is_only_grant(tool: &Tool) -> bool {
        Maintenance::needed_by(tool) > Maintenance::Off
    }
}

/// Whether a caller cannot fill in `record` without naming a file.
fn requires_path(record: &Record) -> bool {
    fn always_names_one(ty: &Type) -> bool {
        match ty {
            Type::Path(_) => true,
            Type::List(item) => always_names_one(item),
            Type::Record(record) => requires_path(record),
            _ => false,
        }
    }
    record.fields.iter().any(|field| field.required() && always_names_one(&field.ty))
}
