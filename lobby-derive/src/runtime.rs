//! Where the output finds `lobby_protocol`.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::meta::ParseNestedMeta;
use syn::{LitStr, Path, Type, parse_quote};

pub(crate) fn default_path() -> Path {
    parse_quote!(::lobby_protocol)
}

/// Reads the value of `crate = "path"`.
pub(crate) fn parse_path(meta: &ParseNestedMeta<'_>) -> syn::Result<Path> {
    meta.value()?.parse::<LitStr>()?.parse()
}

/// `<ty as runtime::Name>::item`, blamed on `ty`.
pub(crate) fn item_of(ty: &Type, runtime: &Path, name: &str, item: TokenStream) -> TokenStream {
    let name = format_ident!("{name}");
    blamed_on(ty, quote!(<#ty as #runtime::#name>::#item))
}

/// Places `code` to start and end where `ty` does. If `ty` lacks a trait, each such piece of code
/// then gives the very same error, which rustc prints once.
pub(crate) fn blamed_on(ty: &Type, code: TokenStream) -> TokenStream {
    let (ty, mut code) = (Vec::from_iter(ty.to_token_stream()), Vec::from_iter(code));
    if let ([first, .., last], Some(start), Some(end)) = (&mut code[..], ty.first(), ty.last()) {
        first.set_span(start.span());
        last.set_span(end.span());
    }
    code.into_iter().collect()
}
