//! Settings that take one of a few words.

/// A setting that takes one of a few words.
pub trait Choice {
    /// The words, in order.
    fn names(&self) -> &'static [&'static str];
    /// The current word.
    fn name(&self) -> &'static str;
    /// Takes a word, in any letter case.
    fn choose(&mut self, name: &str) -> Result<(), String>;
}

/// Declares an enum whose variants have names in world files and on the command line.
macro_rules! choice {
    ($(#[$doc:meta])* $type:ident { $($(#[$variant_doc:meta])* $variant:ident = $name:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $type {
            $($(#[$variant_doc])* $variant,)+
        }

        impl $type {
            /// The name of every variant.
            pub const NAMES: &[&str] = &[$($name),+];
        }

        impl std::str::FromStr for $type {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                match text.trim().to_lowercase().as_str() {
                    $($name => Ok(Self::$variant),)+
                    _ => Err(format!("`{text}` is not one of {}", Self::NAMES.join(", "))),
                }
            }
        }

        impl $crate::recipe::Choice for $type {
            fn names(&self) -> &'static [&'static str] {
                Self::NAMES
            }

            fn name(&self) -> &'static str {
                Self::NAMES[*self as usize]
            }

            fn choose(&mut self, name: &str) -> Result<(), String> {
                name.parse().map(|chosen| *self = chosen)
            }
        }
    };
}
pub(crate) use choice;
