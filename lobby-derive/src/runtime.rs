//! Where the output finds `lobby_protocol`.

use syn::meta::ParseNestedMeta;
use syn::{LitStr, Path, parse_quote};

pub(crate) fn default_path() -> Path {
    parse_quote!(::lobby_protocol)
}

/// Reads the value of `crate = "path"`.
pub(crate) fn parse_path(meta: &ParseNestedMeta<'_>) -> syn::Result<Path> {
    meta.value()?.parse::<LitStr>()?.parse()
}
