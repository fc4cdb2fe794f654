//! `#[derive(Protocol)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, Fields, Ident, Path, Type};

use crate::errors::Errors;
use crate::runtime;

pub(crate) fn derive(input: &DeriveInput) -> syn::Result<TokenStream> {
    let mut errors = Errors::default();
    let runtime = runtime_path(input, &mut errors);
    let variants = variants(input, &mut errors);
    errors.finish()?;
    Ok(emit(input, &runtime, &variants))
}

fn runtime_path(input: &DeriveInput, errors: &mut Errors) -> Path {
    let mut path = runtime::default_path();
    for attribute in input.attrs.iter().filter(|a| a.path().is_ident("protocol")) {
        errors.keep(attribute.parse_nested_meta(|meta| {
            if !meta.path.is_ident("crate") {
                return Err(meta.error("unknown attribute; `protocol` takes only `crate`"));
            }
            runtime::parse_path(&meta).map(|parsed| path = parsed)
        }));
    }
    path
}

fn variants<'a>(input: &'a DeriveInput, errors: &mut Errors) -> Vec<(&'a Ident, &'a Type)> {
    let Data::Enum(data) = &input.data else {
        errors.at(&input.ident, "`Protocol` needs an enum whose variants each hold one message");
        return Vec::new();
    };
    if !input.generics.params.is_empty() {
        errors.at(&input.generics, "a `Protocol` enum cannot be generic");
    }
    let mut variants = Vec::new();
    for variant in &data.variants {
        let name = &variant.ident;
        match &variant.fields {
            Fields::Unnamed(fields) if fields.unnamed.len() == 1 => {
                variants.extend(fields.unnamed.iter().map(|field| (name, &field.ty)));
            }
            _ => errors.at(name, format!("a variant holds one message, as in `{name}({name})`")),
        }
    }
    variants
}

fn emit(input: &DeriveInput, runtime: &Path, variants: &[(&Ident, &Type)]) -> TokenStream {
    let (name, visibility) = (&input.ident, &input.vis);
    let (variants, types): (Vec<&Ident>, Vec<&Type>) = variants.iter().copied().unzip();
    let objects = Vec::from_iter(types.iter().map(|ty| quote!(<#ty as #runtime::Serializable>)));
    let (option, result) = (quote!(::core::option::Option), quote!(::core::result::Result));
    let repeated = format!("two messages in `{name}` have the same type ID");
    quote! {
        #[automatically_derived]
        #[allow(unused_variables)]
        impl #runtime::Protocol for #name {
            #[inline]
            fn layout(this: &Self) -> &'static #runtime::derived::Layout {
                match *this { #(Self::#variants(_) => #objects::LAYOUT,)* }
            }

            #[inline]
            fn layout_by_id(id: u16) -> #option<&'static #runtime::derived::Layout> {
                match id {
                    #(#objects::TYPE_ID => #option::Some(#objects::LAYOUT),)*
                    _ => #option::None,
                }
            }

            #[inline]
            fn read_variant<__M: #runtime::derived::Mode>(
                id: u16,
                input: &mut &[u8],
            ) -> #option<Self> {
                match id {
                    #(#objects::TYPE_ID => {
                        #runtime::derived::read_variant::<_, _, __M>(input, Self::#variants)
                    })*
                    _ => #option::None,
                }
            }

            #[inline]
            fn write_variant(
                this: &Self,
                out: &mut #runtime::Buffer,
                form: #runtime::Form,
            ) -> #result<(), #runtime::Error> {
                match *this {
                    #(Self::#variants(ref message) => #objects::write_object(message, out, form),)*
                }
            }
        }

        #[automatically_derived]
        #[allow(dead_code)]
        impl #name {
            /// Reads the one message that fills `bytes`. A partial one has only the fields that
            /// it carried dirty.
            #[inline]
            #visibility fn decode(
                bytes: &[u8],
                form: #runtime::Form,
            ) -> #result<Self, #runtime::Error> {
                #runtime::Protocol::decode(bytes, form)
            }

            /// Appends the message to `out`.
            #[inline]
            #visibility fn encode(
                &self,
                out: &mut #runtime::Buffer,
                form: #runtime::Form,
            ) -> #result<(), #runtime::Error> {
                #runtime::Protocol::encode(self, out, form)
            }
        }

        #(
            #[automatically_derived]
            impl ::core::convert::From<#types> for #name {
                #[inline]
                fn from(message: #types) -> Self {
                    Self::#variants(message)
                }
            }
        )*

        const _: () = if !#runtime::derived::ids_are_distinct(&[#(#objects::TYPE_ID),*]) {
            ::core::panic!(#repeated)
        };
    }
}
