//! The macros behind `lobby-protocol`. Use them through that crate, which re-exports them and has
//! examples that run.

mod errors;
mod protocol;
mod runtime;
mod serializable;
mod wire_enum;

use proc_macro::TokenStream;
use syn::parse_macro_input;

/// Makes a struct with named, private fields a message.
///
/// Besides the `Serializable` trait it adds `new`, which takes every field in order, and for each
/// field `x` the getter `x()` and the setter `set_x()`. A nested object, vector, array or optional
/// also gets `x_mut()`, to change it in place. All have the struct's visibility.
///
/// | Attribute | On | Meaning |
/// |---|---|---|
/// | `#[serializable(id = 40)]` | the struct | Its type ID: 1 to 65,535, but not 8 or 9. Required. |
/// | `#[serializable(standalone = false)]` | the struct | A `Protocol` enum refuses it alone. |
/// | `#[serializable(crate = "path")]` | the struct | Where `lobby_protocol` is, if renamed. |
/// | `#[serializable(header)]` | a field | The `Header`. Exactly one is required. |
/// | `#[serializable(max_len = 32)]` | a field | Bounds a string's bytes or a vector's elements. |
///
/// A struct cannot be generic, and cannot contain itself.
#[proc_macro_derive(Serializable, attributes(serializable))]
pub fn derive_serializable(input: TokenStream) -> TokenStream {
    serializable::derive(&parse_macro_input!(input)).into()
}

/// Lets an enum whose variants each hold one `Serializable` struct decode any of them.
///
/// It adds the `Protocol` trait, `decode` and `encode` as the enum's own functions, and `From` for
/// each struct. `#[protocol(crate = "path")]` says where `lobby_protocol` is, if renamed.
#[proc_macro_derive(Protocol, attributes(protocol))]
pub fn derive_protocol(input: TokenStream) -> TokenStream {
    protocol::derive(&parse_macro_input!(input)).into()
}

/// Makes an enum a field type that keeps values which it does not know.
///
/// `#[wire_enum(u8)] enum Team { Red = 1 }` becomes `struct Team(pub u8)` with the constant
/// `Team::Red`, and derives `Clone`, `Copy`, `Debug`, `Default` (zero), comparison and `Hash`.
/// Two names may share a value.
///
/// With `#[wire_enum(u8, flags)]` the values combine: it also gets `|`, `&`, `!`, `contains` and
/// `is_empty`. `crate = "path"` says where `lobby_protocol` is, if renamed.
#[proc_macro_attribute]
pub fn wire_enum(arguments: TokenStream, input: TokenStream) -> TokenStream {
    wire_enum::expand(arguments.into(), &parse_macro_input!(input)).into()
}
