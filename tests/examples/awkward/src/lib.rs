//! Whatever the compiler accepts must build, document and pass doctests, all without a warning.
//!
//! ```
//! let _: Option<awkward_example::prelude_names::Message_> = None;
//! ```
#![deny(warnings)]
#![doc(test(attr(deny(warnings))))]

include!(concat!(env!("OUT_DIR"), "/modules.rs"));
