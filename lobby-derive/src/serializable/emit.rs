//! The `Serializable` impl: a layout, and four lists of the fields. The runtime does the rest.

use proc_macro2::{Literal, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;

use super::accessors;
use super::model::{Field, Object};
use crate::runtime;

/// `<T as Field>::item`, for the field's type.
pub(super) fn field_item(object: &Object<'_>, field: &Field<'_>, item: TokenStream) -> TokenStream {
    runtime::item_of(&field.source.ty, &object.runtime, "Field", item)
}

pub(super) fn object(object: &Object<'_>) -> TokenStream {
    let (name, runtime) = (&object.input.ident, &object.runtime);
    let (Some(header), Some(flags)) = (object.headers.first(), object.flag_type()) else {
        return TokenStream::new();
    };
    let header = header.name;
    let names = Vec::from_iter(object.fields.iter().map(|field| field.name));
    let items = [quote!(build), quote!(visit), quote!(visit_mut), quote!(visit_pair)];
    let [build, visit, visit_mut, visit_pair] = items.map(|item| {
        Vec::from_iter(object.fields.iter().map(|field| field_item(object, field, item.clone())))
    });
    let index = Vec::from_iter((0..names.len()).map(Literal::usize_unsuffixed));
    let layout = layout(object, &quote!(#flags));
    let bounds = object.fields.iter().filter_map(|field| bound_applies(object, field));
    let accessors = accessors::emit(object);
    quote! {
        #accessors

        #[automatically_derived]
        #[diagnostic::do_not_recommend]
        impl #runtime::Serializable for #name {
            type Flags = #flags;
            const LAYOUT: &'static #runtime::derived::Layout = &#layout;

            #[inline]
            fn header_of(this: &Self) -> &#runtime::Header<#flags> {
                &this.#header
            }

            #[inline]
            fn header_of_mut(this: &mut Self) -> &mut #runtime::Header<#flags> {
                &mut this.#header
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn build_fields<__S: #runtime::derived::Source>(
                header: #runtime::Header<#flags>,
                _source: &mut __S,
            ) -> ::core::result::Result<Self, __S::Stop> {
                ::core::result::Result::Ok(Self {
                    #header: header,
                    #(#names: #build(_source, #index)?,)*
                })
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn visit_fields<__V: #runtime::derived::Visit>(
                _this: &Self,
                _other: &Self,
                _visitor: &mut __V,
            ) -> ::core::result::Result<(), __V::Stop> {
                #(#visit(_visitor, #index, &_this.#names, &_other.#names)?;)*
                ::core::result::Result::Ok(())
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn visit_fields_mut<__V: #runtime::derived::VisitMut>(
                _this: &mut Self,
                _visitor: &mut __V,
            ) {
                #(#visit_mut(_visitor, #index, &mut _this.#names);)*
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn visit_field_pairs<__V: #runtime::derived::VisitPair>(
                _this: &mut Self,
                _new: &mut Self,
                _visitor: &mut __V,
            ) {
                #(#visit_pair(_visitor, #index, &mut _this.#names, &mut _new.#names);)*
            }
        }

        // Evaluating the layout refuses a type that contains itself, which could nest without end.
        const _: u16 = <#name as #runtime::Serializable>::TYPE_ID;
        #(#bounds)*
    }
}

fn layout(object: &Object<'_>, flags: &TokenStream) -> TokenStream {
    let Object { runtime, standalone, .. } = object;
    let name = object.input.ident.unraw().to_string();
    let id = object.id.as_ref().map(number);
    let fields = object.fields.iter().map(|field| {
        let name = field.name.unraw().to_string();
        let shape = field_item(object, field, quote!(SHAPE));
        let max_len = match field.max_len.as_ref().map(number) {
            Some(max_len) => quote!(::core::option::Option::Some(#max_len)),
            None => quote!(::core::option::Option::None),
        };
        quote!(#runtime::derived::FieldLayout { name: #name, shape: #shape, max_len: #max_len })
    });
    quote! {
        #runtime::derived::Layout {
            name: #name,
            id: #id,
            standalone: #standalone,
            flag_bytes: ::core::mem::size_of::<#flags>(),
            fields: &[#(#fields),*],
        }
    }
}

/// A checked literal, without the suffix that it may have had.
fn number(literal: &syn::LitInt) -> u16 {
    literal.base10_parse().unwrap_or_default()
}

fn bound_applies(object: &Object<'_>, field: &Field<'_>) -> Option<TokenStream> {
    let shape = field_item(object, field, quote!(SHAPE));
    let message = "`max_len` bounds a string or a vector; remove it from this field";
    Some(quote_spanned! {field.max_len.as_ref()?.span()=>
        const _: () = if !#shape.has_length() { ::core::panic!(#message) };
    })
}

/// What stands in after an error, so that the type's uses add no errors of their own.
pub(super) fn stub(object: &Object<'_>) -> TokenStream {
    let (name, runtime) = (&object.input.ident, &object.runtime);
    let (parameters, arguments, bounds) = object.input.generics.split_for_impl();
    let bounds = bounds.map(|clause| &clause.predicates);
    let flags = object.flag_type().map_or(quote!(u8), |flags| quote!(#flags));
    let never = quote!({ ::core::unreachable!() });
    let accessors = accessors::stubs(object);
    quote! {
        #accessors

        impl #parameters #runtime::Serializable for #name #arguments where Self: 'static, #bounds {
            type Flags = #flags;
            const LAYOUT: &'static #runtime::derived::Layout = &#runtime::derived::Layout {
                name: "", id: 0, standalone: true, flag_bytes: 1, fields: &[],
            };
            fn header_of(_: &Self) -> &#runtime::Header<#flags> #never
            fn header_of_mut(_: &mut Self) -> &mut #runtime::Header<#flags> #never
            fn build_fields<__S: #runtime::derived::Source>(_: #runtime::Header<#flags>, _: &mut __S)
                -> ::core::result::Result<Self, __S::Stop> #never
            fn visit_fields<__V: #runtime::derived::Visit>(_: &Self, _: &Self, _: &mut __V)
                -> ::core::result::Result<(), __V::Stop> #never
            fn visit_fields_mut<__V: #runtime::derived::VisitMut>(_: &mut Self, _: &mut __V) {}
            fn visit_field_pairs<__V: #runtime::derived::VisitPair>(
                _: &mut Self, _: &mut Self, _: &mut __V,
            ) {}
        }
    }
}
