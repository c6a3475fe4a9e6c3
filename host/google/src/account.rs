//! Whose a token is.

use gatehouse_base::Failure;

use crate::apis::APIS;
use crate::inspector::{Lookups, look_up_if_visible};

/// The account's address in lower case, from the first API that will tell.
pub async fn own_address(call: &dyn Lookups) -> Result<Option<String>, Failure> {
    // Gmail comes first, since it needs no further scope wherever mail is sent.
    for api in APIS.iter().rev() {
        let Some((params, pointer)) = api.probe.address_at else { continue };
        let answer = look_up_if_visible(call, api.probe.method, params).await?;
        if let Some(address) = answer.pointer(pointer).and_then(|address| address.as_str()) {
            return Ok(Some(address.to_lowercase()));
        }
    }
    Ok(None)
}
