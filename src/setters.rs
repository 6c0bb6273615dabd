//! A struct that may gain fields cannot be written as `Name { field, ..other }` outside this crate.

/// Declares, inside an `impl`, a method for each field that gives the same value with that field changed.
macro_rules! setters {
    ($($method:ident => $field:ident: $type:ty,)+) => {
        $(
            #[doc = concat!("The same with another [`", stringify!($field), "`](field@Self::", stringify!($field), ").")]
            #[must_use]
            pub fn $method(self, $field: $type) -> Self {
                Self { $field, ..self }
            }
        )+
    };
}
pub(crate) use setters;
