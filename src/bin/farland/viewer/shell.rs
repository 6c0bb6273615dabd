//! Words of a command line, as the user's shell takes them literally.

#[derive(Clone, Copy)]
pub enum Shell {
    Posix,
    /// PowerShell and the Command Prompt.
    Windows,
}

impl Shell {
    pub const NATIVE: Self = if cfg!(windows) { Self::Windows } else { Self::Posix };

    pub fn quote(self, word: &str) -> String {
        let is_only = |marks: &str| word.chars().all(|letter| letter.is_alphanumeric() || marks.contains(letter));
        match self {
            Self::Posix if is_only("-_./=,") => word.into(),
            Self::Posix => format!("'{}'", word.replace('\'', r"'\''")),
            // To PowerShell a comma makes a list.
            Self::Windows if is_only("-_./=\\") => word.into(),
            // Both shells take double quotes, but expand these within them.
            Self::Windows if !word.contains(['"', '“', '”', '„', '$', '`', '%']) => format!("\"{word}\""),
            // No form suits both, so this is PowerShell's, where a quote of any shape is doubled.
            Self::Windows => {
                let doubled = |letter: char| vec![letter; if "'‘’‚‛".contains(letter) { 2 } else { 1 }];
                format!("'{}'", word.chars().flat_map(doubled).collect::<String>())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Shell::*;

    #[test]
    fn each_shell_gets_its_own_quotes() {
        for (word, posix, windows) in [
            ("terrain.height=5.0", "terrain.height=5.0", "terrain.height=5.0"),
            ("-1.5,2", "-1.5,2", "\"-1.5,2\""),
            (r"C:\My worlds\a.toml", r"'C:\My worlds\a.toml'", r#""C:\My worlds\a.toml""#),
            ("seed=it's", r"'seed=it'\''s'", "\"seed=it's\""),
            ("seed=it's $5", r"'seed=it'\''s $5'", "'seed=it''s $5'"),
        ] {
            assert_eq!([Posix.quote(word), Windows.quote(word)], [posix, windows]);
        }
    }
}
