//! `#[derive(Protocol)]`.

use std::collections::HashSet;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::{Data, DeriveInput, Fields, Ident, Path, Type};

use crate::errors::Errors;
use crate::runtime;

/// After a mistake the sound variants are still emitted, so that the enum's uses add no errors.
pub(crate) fn derive(input: &DeriveInput) -> TokenStream {
    let mut errors = Errors::default();
    let runtime = runtime_path(input, &mut errors);
    let variants = variants(input, &mut errors);
    let (errors, sound) = (errors.to_compile_errors(), errors.count() == 0);
    let output = input.generics.params.is_empty().then(|| emit(input, &runtime, &variants, sound));
    quote!(#errors #output)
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
    let (mut variants, mut held) = (Vec::new(), HashSet::new());
    for variant in &data.variants {
        let name = &variant.ident;
        match &variant.fields {
            Fields::Unnamed(fields) if fields.unnamed.len() == 1 => {
                let ty = &fields.unnamed[0].ty;
                if held.insert(ty.to_token_stream().to_string()) {
                    variants.push((name, ty));
                } else {
                    errors.at(ty, "another variant holds this message; a reader could not choose");
                }
            }
            _ => errors.at(name, format!("a variant holds one message, as in `{name}({name})`")),
        }
    }
    variants
}

fn emit(
    input: &DeriveInput,
    runtime: &Path,
    variants: &[(&Ident, &Type)],
    sound: bool,
) -> TokenStream {
    let (name, visibility) = (&input.ident, &input.vis);
    let (variants, types): (Vec<&Ident>, Vec<&Type>) = variants.iter().copied().unzip();
    let items = [quote!(LAYOUT), quote!(TYPE_ID), quote!(write_variant), quote!(read_variant)];
    let [layouts, ids, writes, reads] = items.map(|item| {
        let of_type = |ty| runtime::item_of(ty, runtime, "Serializable", item.clone());
        Vec::from_iter(types.iter().copied().map(of_type))
    });
    let refused_variants = (!sound).then(|| quote!(_ => ::core::unreachable!(),));
    let distinct = ids_are_distinct(runtime, &variants, &ids);
    let (option, result) = (quote!(::core::option::Option), quote!(::core::result::Result));
    quote! {
        #[automatically_derived]
        #[allow(unused_variables, unreachable_patterns)]
        impl #runtime::Protocol for #name {
            #[inline]
            fn layout(this: &Self) -> &'static #runtime::derived::Layout {
                match *this { #(Self::#variants(_) => #layouts,)* #refused_variants }
            }

            #[inline]
            fn layout_by_id(id: u16) -> #option<&'static #runtime::derived::Layout> {
                match id {
                    #(#ids => #option::Some(#layouts),)*
                    _ => #option::None,
                }
            }

            #[inline]
            fn read_variant<__M: #runtime::derived::Mode, __R>(
                id: u16,
                bytes: &[u8],
                then: impl ::core::ops::Fn(#option<Self>) -> __R,
            ) -> __R {
                match id {
                    #(#ids => #reads::<_, __M, _>(bytes, Self::#variants, then),)*
                    _ => then(#option::None),
                }
            }

            #[inline]
            fn write_variant(
                this: &Self,
                out: &mut #runtime::Buffer,
                form: #runtime::Form,
            ) -> #result<(), #runtime::Error> {
                match *this {
                    #(Self::#variants(ref message) => #writes(message, out, form),)*
                    #refused_variants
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

        #distinct
    }
}

/// Only rustc knows the IDs. It blames the first variant that repeats one.
fn ids_are_distinct(runtime: &Path, variants: &[&Ident], ids: &[TokenStream]) -> TokenStream {
    let arms = variants.iter().enumerate().map(|(index, name)| {
        let message = format!("`{name}` has the same type ID as an earlier message");
        quote_spanned!(name.span()=> #index => ::core::panic!(#message),)
    });
    quote! {
        const _: () = match #runtime::derived::first_repeat(&[#(#ids),*]) {
            #(#arms)*
            _ => {}
        };
    }
}
